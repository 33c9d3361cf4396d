"""The cheapest strategies and SIMBA split for units in a given order, by dynamic programming."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...passes.rounds import Pass

_NEVER = 1 << 60


class Leaf(NamedTuple):
    """A unit's costs in one round, weighted by its chances."""

    unit: int
    descend: int
    steps: tuple[int, ...]


def cost_of(passes: Sequence[Pass], leaves: Sequence[Leaf], fresh: int) -> int:
    by_unit = {leaf.unit: leaf for leaf in leaves}
    return fresh * len(passes) + sum(
        by_unit[unit].descend * descents + by_unit[unit].steps[kept]
        for each in passes
        for unit, descents, kept in zip(each.units, each.descents, each.kept, strict=True)
    )


def best_passes(leaves: Sequence[Leaf], fresh: int, sides: int = 2) -> tuple[Pass, ...]:
    """Lanes make a step's cost uneven in the points kept, so their number is part of a subproblem."""
    count, depths = len(leaves), len(leaves[0].steps)
    descents = np.cumsum([0, *(leaf.descend for leaf in leaves)]).repeat(depths).reshape(-1, depths)
    # Each by [length, first leaf or end, points kept]. An earlier part has `descents` taken off.
    before_one, before_many, last = (np.full((count + 1, count + 1, depths), _NEVER) for _ in range(3))
    best = np.array([leaf.steps for leaf in leaves]) - descents[1:]
    for length in range(1, count + 1):
        starts = count - length + 1
        if length > 1:
            best = before_one[length - 1, :starts] + last[1, length:]
        if length > 2:
            options = before_many[1 : length - 1, :starts] + last[length - 1 : 1 : -1, length:]
            np.minimum(best, np.minimum.reduce(options, initial=_NEVER), out=best)
        before_one[length, :starts, :-1] = best[:, 1:]
        before_many[length, :starts, :-sides] = best[:, sides:]
        np.add(best, descents[length:], out=last[length, length:])

    def cheapest_pass(first: int, end: int) -> Pass:
        ranks, spans = [0] * count, [(first, end, 0, 1)]
        for start, stop, kept, level in spans:
            if (length := stop - start) > 1:
                split = start + 1
                if length > 2:
                    options = before_many[1:length, start, kept] + last[length - 1 : 0 : -1, stop, kept]
                    options[-1] = before_one[length - 1, start, kept] + last[1, stop, kept]
                    split += int(options.argmin())
                ranks[split] = level
                spans.append((start, split, kept + min(stop - split, sides), level + 1))
                spans.append((split, stop, kept, level + 1))
        return Pass(tuple(leaf.unit for leaf in leaves[first:end]), tuple(ranks[first:end]), sides)

    totals, lengths = np.zeros(count + 1, np.int64), [0]
    for stop in range(1, count + 1):
        options = totals[stop - 1 :: -1] + last[1 : stop + 1, stop, 0]
        lengths.append(int(options.argmin()) + 1)
        totals[stop] = options[lengths[-1] - 1] + fresh
    passes, stop = [], count
    while stop:
        passes.append(cheapest_pass(stop - lengths[stop], stop))
        stop -= lengths[stop]
    return tuple(passes[::-1])
