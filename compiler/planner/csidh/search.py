"""Deals the units' tries into rounds, and keeps the deal and the batch method that cost least."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from ...passes.rounds import Pass, Rounds
from .chances import CERTAIN, Chance, chances, is_patient, tolerances
from .expectation import expected_cost
from .order import best_round
from .prices import Prices, Unit
from .strategy import Leaf

METHODS = ("combined", "extra-dummy", "extra-infinity")

_GRAIN = CERTAIN // 16  # rounding the chances lets rounds that are nearly alike share one search
_LIKELY = CERTAIN // 8  # a less likely try waits for the sweep
_RESTARTS = 3
_MOST_TRIES_TO_SPREAD = 2500  # beyond this, rounds that are all different take too long to plan

_Deal = list[list[tuple[int, Chance]]]  # each round's units, with their chances


@dataclass(frozen=True)
class Plan:
    rounds: Rounds
    cost: int
    method: str


def plan_action(prices: Prices, methods: Sequence[str] = METHODS, restarts: int = _RESTARTS) -> Plan:
    """The methods are compared on the first one's best number of rounds."""
    first = _Search(prices, methods[0])
    count, best = first.best_count()
    for method in methods[1:] if prices.instances > 1 else ():
        if method != "extra-infinity" or all(is_patient(unit, prices.instances) for unit in prices.units):
            best = min(best, _Search(prices, method).plan(count), key=_cost)
    return min(best, _Search(prices, best.method).plan(count, restarts), key=_cost)


def _cost(plan: Plan) -> int:
    return plan.cost


class _Search:
    def __init__(self, prices: Prices, method: str) -> None:
        self.prices, self.method, self.tolerances = prices, method, tolerances(prices, method)
        self.tries = [
            chances(unit.turns, unit.odds, prices.instances, tolerance)
            for unit, tolerance in zip(prices.units, self.tolerances, strict=True)
        ]
        self.likely = [sum(chance.tried >= _LIKELY for chance in tries) for tries in self.tries]

    def best_count(self) -> tuple[int | None, Plan]:
        """SIMBA's splits of the unspread rounds tell how many passes pay. Spreading saves a few more."""
        unspread = self.plan(None)
        if sum(self.likely) > _MOST_TRIES_TO_SPREAD:
            return None, unspread
        plan = cache(self.plan)
        count = max(sum(map(len, unspread.rounds.rounds)) * 7 // 8, 1)
        stride = 1 + count // 12
        for step in (-stride, stride):
            while count + step > 0 and plan(count + step).cost < plan(count).cost:
                count += step
        return (count, plan(count)) if plan(count).cost < unspread.cost else (None, unspread)

    def plan(self, count: int | None, restarts: int = 0) -> Plan:
        deal = self._from_the_start() if count is None else self._spread(count)
        dealt = [0] * len(self.tries)
        for unit, _ in (entry for entries in deal for entry in entries):
            dealt[unit] += 1
        rounds = tuple(self._round(entries, restarts) for entries in deal if entries)
        plan = Rounds(rounds, self._round(list(self._leftovers(dealt)), restarts), self.tolerances)
        return Plan(plan, expected_cost(plan, self.prices), self.method)

    def _from_the_start(self) -> _Deal:
        """Round k has every unit that is likely to need a k-th try."""
        most = max(unit.turns for unit in self.prices.units)
        return [
            [(unit, tries[k]) for unit, tries in enumerate(self.tries) if k < self.likely[unit]]
            for k in range(most)
        ]

    def _spread(self, count: int) -> _Deal:
        """Each unit goes to the emptiest rounds, so that all get a like mix of cheap and dear ones."""
        deal: _Deal = [[] for _ in range(count)]
        loads = [0] * count
        for unit in sorted(range(len(self.tries)), key=lambda unit: -self.likely[unit]):
            emptiest = sorted(range(count), key=loads.__getitem__)[: self.likely[unit]]
            for index, chance in zip(sorted(emptiest), self.tries[unit], strict=False):
                deal[index].append((unit, chance))
                loads[index] += chance.tried
        return deal

    def _leftovers(self, dealt: Sequence[int]) -> Iterator[tuple[int, Chance]]:
        """The sweep has every unit that takes steps, however unlikely it is to be left."""
        for unit, tries in enumerate(self.tries):
            if tries:
                yield unit, tries[dealt[unit]] if dealt[unit] < len(tries) else Chance(0, 0, 0)

    def _round(self, entries: Sequence[tuple[int, Chance]], restarts: int) -> tuple[Pass, ...]:
        leaves = tuple(_leaf(unit, self.prices.units[unit], chance) for unit, chance in sorted(entries))
        return best_round(leaves, self.prices.fresh * (CERTAIN // _GRAIN), restarts, self.prices.sides)


def _leaf(number: int, unit: Unit, chance: Chance) -> Leaf:
    tried, runs, dropped = (-(-part // _GRAIN) for part in chance)
    steps = (max(runs, 1) * step + dropped * kept * unit.descend for kept, step in enumerate(unit.steps))
    return Leaf(number, max(tried, 1) * unit.descend, tuple(steps))
