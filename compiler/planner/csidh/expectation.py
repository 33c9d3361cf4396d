"""The work that a plan is expected to do, given that steps fail and that finished units are left out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ...passes.rounds import Pass, Rounds
from .chances import CERTAIN, NEVER, Chance, chances
from .prices import Event, Prices

ONCE = CERTAIN * CERTAIN  # an event that is expected once


def expected_events(plan: Rounds, prices: Prices) -> Counter[Event]:
    tries = [
        list(chances(unit.turns, unit.odds, prices.instances, tolerance))[::-1]
        for unit, tolerance in zip(prices.units, plan.tolerances, strict=True)
    ]
    events: Counter[Event] = Counter()

    def add(passes: Sequence[Pass]) -> None:
        for each in passes:
            for event, times in _of_pass(each, [tries[u].pop() if tries[u] else NEVER for u in each.units]):
                events[event] += times

    for passes in plan.rounds:
        add(passes)
    while any(tries):
        add(plan.sweep)
    return +events


def expected_cost(plan: Rounds, prices: Prices) -> int:
    return sum(prices.of(event) * times for event, times in expected_events(plan, prices).items()) // ONCE


def _of_pass(strategy: Pass, leaves: Sequence[Chance]) -> Iterator[tuple[Event, int]]:
    """Units fail independently, and a branch exists only if both its sides have a unit to try."""
    live = list(accumulate((leaf.tried > 0 for leaf in leaves), initial=0))

    def any_of(start: int, stop: int) -> int:
        none = CERTAIN
        for leaf in leaves[start:stop]:
            if not (none := none * (CERTAIN - leaf.tried) // CERTAIN):
                break
        return CERTAIN - none

    yield Event("fresh"), any_of(0, len(leaves)) * CERTAIN
    descents = [0] * len(leaves)
    kept = [[CERTAIN] for _ in leaves]  # for each leaf, the chance of each number of kept points
    for start, split, stop in strategy.branches():
        if live[start] < live[split] < live[stop]:
            first, second = any_of(start, split), any_of(split, stop)
            for leaf in range(split, stop):
                descents[leaf] += first
            for leaf in range(start, split):
                pairs = zip([*kept[leaf], 0], [0, *kept[leaf]], strict=True)
                kept[leaf] = [(same * (CERTAIN - second) + more * second) // CERTAIN for same, more in pairs]
    for unit, chance, times, spread in zip(strategy.units, leaves, descents, kept, strict=True):
        if chance.tried:
            yield Event("enter", unit), chance.tried * CERTAIN
            yield Event("descend", unit), chance.tried * times
            for points, share in enumerate(spread):
                if share:
                    yield Event("step", unit, points), chance.runs * share
                    yield Event("descend", unit), chance.dropped * share * points
