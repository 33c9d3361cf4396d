"""The cheapest bounds for a key space of a given size.

With a separate cost for each prime this is a convex knapsack. What the primes share, the passes and the
strategies, enters through three parameters, and the planner itself judges each choice of those.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import permutations
from math import prod
from typing import NamedTuple

from .chances import CERTAIN, chances
from .prices import Prices, Unit
from .search import plan_action

_LOG_UNIT = 4096


class _Guess(NamedTuple):
    passes: int  # a try after so many pays for fresh points
    share: int  # what any other try pays for them, in 128ths
    kept: int  # points that go through an isogeny, in quarters


def cheapest_bounds(
    prices: Prices, choices: Sequence[int], keys: int, progress: Callable[[], object] = lambda: None
) -> tuple[int, ...]:
    """A prime with bound b has choices[b] exponents. The largest bounds must give enough keys."""

    @cache
    def bounds_for(guess: _Guess) -> tuple[int, ...]:
        return knapsack([_unit_cost(unit, prices.fresh, guess) for unit in prices.units], choices, keys)

    @cache
    def planned_cost(bounds: tuple[int, ...]) -> int:
        progress()
        units = tuple(replace(unit, turns=bound) for unit, bound in zip(prices.units, bounds, strict=True))
        return plan_action(replace(prices, units=units), restarts=0).cost

    even = next(bound for bound, count in enumerate(choices) if count ** len(prices.units) >= keys)
    best, most_kept = _Guess(5 * even // 2 + 1, 6, 4), 4 * (len(prices.units[0].steps) - 1)
    for scale in (4, 2, 1):
        strides = _Guess(max(even * scale // 8, 1), scale, scale)
        while True:
            moves = [(name, sign * stride) for name, stride in strides._asdict().items() for sign in (1, -1)]
            near = (best._replace(**{name: getattr(best, name) + move}) for name, move in moves)
            legal = (guess for guess in near if min(guess) >= 0 and guess.kept < most_kept)
            better = min((best, *legal), key=lambda guess: planned_cost(bounds_for(guess)))
            if better == best:
                break
            best = better
    return bounds_for(best)


def _unit_cost(unit: Unit, fresh: int, guess: _Guess) -> Callable[[int], int]:
    kept, part = divmod(guess.kept, 4)
    step = (unit.steps[kept] * (4 - part) + unit.steps[kept + 1] * part) // 4
    attempt = unit.enter + 2 * unit.descend + fresh * guess.share // 128

    @cache
    def cost(bound: int) -> int:
        late = sum(chance.tried for chance in chances(bound, unit.odds)[guess.passes :])
        return bound * step + attempt * bound * unit.odds // (unit.odds - 1) + fresh * late // (4 * CERTAIN)

    return cost


def knapsack(costs: Sequence[Callable[[int], int]], choices: Sequence[int], keys: int) -> tuple[int, ...]:
    """Buys the cheapest bits first, then gives back or exchanges steps while enough keys remain."""
    bounds, most = [0] * len(costs), len(choices) - 1

    @cache
    def price_of_a_bit(unit: int, bound: int) -> Fraction:
        return Fraction(
            costs[unit](bound + 1) - costs[unit](bound), _log(choices[bound + 1]) - _log(choices[bound])
        )

    while (count := prod(choices[bound] for bound in bounds)) < keys:
        open_units = (unit for unit, bound in enumerate(bounds) if bound < most)
        bounds[min(open_units, key=lambda unit: price_of_a_bit(unit, bounds[unit]))] += 1

    def extra_cost(move: dict[int, int]) -> int:
        if not all(0 <= bound <= most for bound in move.values()):
            return 0
        before, after = prod(choices[bounds[unit]] for unit in move), prod(choices[b] for b in move.values())
        extra = sum(costs[unit](bound) - costs[unit](bounds[unit]) for unit, bound in move.items())
        return extra if count * after >= keys * before else 0

    while True:
        moves = [{unit: bound - 1} for unit, bound in enumerate(bounds)]
        moves += [{u: bounds[u] - 1, v: bounds[v] + 1} for u, v in permutations(range(len(bounds)), 2)]
        if extra_cost(move := min(moves, key=extra_cost)) >= 0:
            return tuple(bounds)
        bounds = [move.get(unit, bound) for unit, bound in enumerate(bounds)]
        count = prod(choices[bound] for bound in bounds)


@cache
def _log(n: int) -> int:
    return int(n**_LOG_UNIT).bit_length()
