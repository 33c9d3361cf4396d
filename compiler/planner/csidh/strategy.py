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
    descents = np.cumsum([0, *(leaf.descend for leaf in leaves)])
    # Each by [points kept, first leaf or end, length]. An earlier part has `descents` taken off.
    before_one, before_many = np.full((2, depths, count + 1, count + 1), _NEVER)
    last, splits = np.zeros_like(before_one), np.zeros_like(before_one)
    best = np.array([leaf.steps for leaf in leaves]).T
    for length in range(1, count + 1):
        starts = count - length + 1
        if length > 1:
            options = before_many[:, :starts, 1:length] + last[:, length:, length - 1 : 0 : -1]
            options[:, :, -1] = before_one[:, :starts, length - 1] + last[:, length:, 1]
            splits[:, :starts, length] = options.argmin(axis=2) + 1
            best = np.minimum(options.min(axis=2) + descents[length:], _NEVER)
        before_one[:-1, :starts, length] = best[1:] - descents[length:]
        before_many[:-sides, :starts, length] = best[sides:] - descents[length:]
        last[:, length:, length] = best

    def ranks(start: int, length: int, kept: int, level: int) -> list[int]:
        result: list[int] = []
        while length > 1:
            split = int(splits[kept, start, length])
            result += [*ranks(start, split, kept + min(length - split, sides), level + 1), level]
            start, length, level = start + split, length - split, level + 1
        return result

    totals, lengths = np.zeros(count + 1, np.int64), [0]
    for stop in range(1, count + 1):
        options = totals[stop - 1 :: -1] + last[0, stop, 1 : stop + 1]
        lengths.append(int(options.argmin()) + 1)
        totals[stop] = options.min() + fresh
    passes, stop = [], count
    while stop:
        start = stop - lengths[stop]
        passes.append(
            Pass(
                tuple(leaf.unit for leaf in leaves[start:stop]), (0, *ranks(start, stop - start, 0, 1)), sides
            )
        )
        stop = start
    return tuple(passes[::-1])
