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

    def tried(start: int, stop: int) -> list[int]:
        """The chances of no unit, of one, and of more."""
        none, one = CERTAIN, 0
        for leaf in leaves[start:stop]:
            idle = CERTAIN - leaf.tried
            none, one = none * idle // CERTAIN, (one * idle + none * leaf.tried) // CERTAIN
            if not none + one:
                break
        return [none, one, CERTAIN - none - one]

    yield Event("fresh"), (CERTAIN - tried(0, len(leaves))[0]) * CERTAIN
    # A subtree's figures stand at its first leaf until it branches.
    descents = [0] * len(leaves)
    kept = [[CERTAIN]] * len(leaves)  # the chance of each number of kept points
    for start, split, stop in strategy.branches():
        descents[split], kept[split] = descents[start], kept[start]
        if live[start] < live[split] < live[stop]:
            descents[split] += CERTAIN - tried(start, split)[0]
            none, one, more = tried(split, stop)
            if strategy.sides == 1:
                one, more = one + more, 0
            shifted = zip([*kept[start], 0, 0], [0, *kept[start], 0], [0, 0, *kept[start]], strict=True)
            kept[start] = [(a * none + b * one + c * more) // CERTAIN for a, b, c in shifted]
    for unit, chance, times, spread in zip(strategy.units, leaves, descents, kept, strict=True):
        if chance.tried:
            yield Event("enter", unit), chance.tried * CERTAIN
            dropped = sum(share * points for points, share in enumerate(spread))
            yield Event("descend", unit), chance.tried * times + chance.dropped * dropped
            for points, share in enumerate(spread):
                if share:
                    yield Event("step", unit, points), chance.runs * share
