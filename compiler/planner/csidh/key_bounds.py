"""The cheapest bounds for a key space of a given size.

With a separate cost for each prime this is a convex knapsack. What the primes share, the passes and the
strategies, enters through three parameters, and the planner itself judges each choice of those.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import islice, permutations
from math import inf, prod
from typing import NamedTuple

from .chances import CERTAIN, chances
from .prices import Prices, Unit
from .search import plan_action

_LOG_UNIT = 4096
_BUDGET = 5_000_000  # planning takes about the steps times the primes
_EXCHANGES_TRIED = 24

Bounds = tuple[int, ...]


@dataclass(frozen=True)
class Knapsack:
    """A prime with bound b has choices[b] exponents. The largest bounds must give enough keys."""

    costs: Sequence[Callable[[int], int]]
    choices: Sequence[int]
    keys: int

    def solve(self) -> Bounds:
        """Buys the cheapest bits first, then gives back or exchanges steps while enough keys remain."""
        bounds, most = [0] * len(self.costs), len(self.choices) - 1

        @cache
        def price_of_a_bit(unit: int, bound: int) -> Fraction:
            bits = _log(self.choices[bound + 1]) - _log(self.choices[bound])
            return Fraction(self.costs[unit](bound + 1) - self.costs[unit](bound), bits)

        while prod(self.choices[bound] for bound in bounds) < self.keys:
            open_units = (unit for unit, bound in enumerate(bounds) if bound < most)
            bounds[min(open_units, key=lambda unit: price_of_a_bit(unit, bounds[unit]))] += 1
        best = tuple(bounds)
        while self._cost(near := next(self.exchanges(best), best)) < self._cost(best):
            best = near
        return best

    def exchanges(self, bounds: Bounds) -> Iterator[Bounds]:
        """With one step less, or one moved to another prime, and enough keys; the cheapest first."""
        choices, count = self.choices, prod(self.choices[bound] for bound in bounds)

        def is_legal(move: dict[int, int]) -> bool:
            if not all(0 <= bound < len(choices) for bound in move.values()):
                return False
            before = prod(choices[bounds[unit]] for unit in move)
            return count * prod(choices[bound] for bound in move.values()) >= self.keys * before

        def extra_cost(move: dict[int, int]) -> int:
            return sum(
                self.costs[unit](bound) - self.costs[unit](bounds[unit]) for unit, bound in move.items()
            )

        moves = [{unit: bound - 1} for unit, bound in enumerate(bounds)]
        moves += [{u: bounds[u] - 1, v: bounds[v] + 1} for u, v in permutations(range(len(bounds)), 2)]
        for move in sorted(filter(is_legal, moves), key=extra_cost):
            yield tuple(move.get(unit, bound) for unit, bound in enumerate(bounds))

    def _cost(self, bounds: Bounds) -> int:
        return sum(cost(bound) for cost, bound in zip(self.costs, bounds, strict=True))


class _Guess(NamedTuple):
    passes: int  # a try after so many pays for fresh points
    share: int  # what any other try pays for them, in 128ths
    kept: int  # points that go through an isogeny, in quarters

    def neighbours(self, strides: "_Guess") -> Iterator["_Guess"]:
        for name, stride in strides._asdict().items():
            yield from (self._replace(**{name: getattr(self, name) + move}) for move in (stride, -stride))


def cheapest_bounds(
    prices: Prices, choices: Sequence[int], keys: int, progress: Callable[[], object] = lambda: None
) -> Bounds:
    spent = 0

    def knapsack(guess: _Guess) -> Knapsack:
        return Knapsack([_unit_cost(unit, prices.fresh, guess) for unit in prices.units], choices, keys)

    @cache
    def solution(guess: _Guess) -> Bounds:
        return knapsack(guess).solve()

    @cache
    def planned_cost(bounds: Bounds) -> float:
        nonlocal spent
        if spent > _BUDGET:
            return inf
        spent += max(sum(bounds) * len(bounds), _BUDGET // 300)
        progress()
        units = tuple(replace(unit, turns=bound) for unit, bound in zip(prices.units, bounds, strict=True))
        return plan_action(replace(prices, units=units), restarts=0).cost

    even = next(bound for bound, count in enumerate(choices) if count ** len(prices.units) >= keys)
    guess, most_kept = _Guess(2 * even + 1, 6, 4 * prices.sides), 4 * (len(prices.units[0].steps) - 1)
    for scale in (4, 2, 1):
        strides, before = _Guess(max(even * scale // 8, 1), scale, scale * prices.sides), None
        while guess != before and spent <= _BUDGET:
            legal = (near for near in guess.neighbours(strides) if min(near) >= 0 and near.kept < most_kept)
            before, guess = guess, min((guess, *legal), key=lambda each: planned_cost(solution(each)))
    best = min(solution(guess), (even,) * len(prices.units), key=planned_cost)
    while True:
        tried = islice(knapsack(guess).exchanges(best), _EXCHANGES_TRIED)
        if not (better := next((near for near in tried if planned_cost(near) < planned_cost(best)), None)):
            return best
        best = better


def _unit_cost(unit: Unit, fresh: int, guess: _Guess) -> Callable[[int], int]:
    kept, part = divmod(guess.kept, 4)
    step = (unit.steps[kept] * (4 - part) + unit.steps[kept + 1] * part) // 4
    attempt = unit.enter + 2 * unit.descend + fresh * guess.share // 128

    @cache
    def cost(bound: int) -> int:
        late = sum(chance.tried for chance in chances(bound, unit.odds)[guess.passes :])
        return bound * step + attempt * bound * unit.odds // (unit.odds - 1) + fresh * late // (4 * CERTAIN)

    return cost


@cache
def _log(n: int) -> int:
    return int(n**_LOG_UNIT).bit_length()
