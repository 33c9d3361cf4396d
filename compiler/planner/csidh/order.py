"""The cheapest order of a round's units on given strategies, and the search that alternates the two."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from ...passes.rounds import Pass
from .strategy import Leaf, best_passes, cost_of

_COST_BITS, _TIE_BITS = 20, 20


def best_round(leaves: Sequence[Leaf], fresh: int, restarts: int, sides: int = 2) -> tuple[Pass, ...]:
    """Starts from the best shape for units that are all alike, and then from shuffled orders."""
    found = (_from_start(tuple(leaves), fresh, sides, seed) for seed in (None, *range(restarts)))
    return min(found, key=itemgetter(0))[1]


@lru_cache(maxsize=1024)
def _from_start(
    leaves: tuple[Leaf, ...], fresh: int, sides: int, seed: int | None
) -> tuple[int, tuple[Pass, ...]]:
    """With its cost."""
    if seed is None:
        columns = zip(*(leaf.steps for leaf in leaves), strict=True)
        steps = tuple(sum(column) // len(leaves) for column in columns)
        descend = sum(leaf.descend for leaf in leaves) // len(leaves)
        order = [Leaf(leaf.unit, descend, steps) for leaf in leaves]
    else:
        order = [leaves[k] for k in np.argsort(np.random.PCG64(seed).random_raw(len(leaves)))]
    passes = best_passes(order, fresh, sides)
    cost = cost_of(passes, leaves, fresh)
    while (reordered := best_order(passes, leaves)) != order:
        better = best_passes(reordered, fresh, sides)
        if (lower := cost_of(better, leaves, fresh)) >= cost:
            break
        order, passes, cost = reordered, better, lower
    return cost, passes


def best_order(passes: Sequence[Pass], leaves: Sequence[Leaf]) -> list[Leaf]:
    """The linear program over permutation matrices, which is an assignment of units to places."""
    descents, kept = (sum((getattr(each, name) for each in passes), ()) for name in ("descents", "kept"))
    costs = np.outer(descents, [leaf.descend for leaf in leaves])
    costs += np.array([leaf.steps for leaf in leaves]).T[list(kept)]
    return [leaves[k] for k in assignment(costs)]


def assignment(costs: NDArray[np.int64]) -> list[int]:
    """Each row's column. Seeded noise breaks the ties, so the answer does not depend on the solver."""
    costs = costs - costs.min(axis=0)
    # OR-Tools needs 3 n^2 times the largest cost to fit in 63 bits.
    bits = min(_COST_BITS, 63 - _TIE_BITS - (3 * len(costs) ** 3).bit_length())
    costs = costs >> max(int(costs.max()).bit_length() - bits, 0)
    for seed in count():
        noise = (np.random.PCG64(seed).random_raw(costs.shape) >> np.uint64(64 - _TIE_BITS)).astype(np.int64)
        untied = (costs * len(costs) << _TIE_BITS) + noise
        columns = _solved(untied)
        if (gain := cheapest_exchange(untied, columns)) < 0:
            raise RuntimeError("OR-Tools returned an assignment that is not optimal")
        if gain > 0:
            break
    return columns


def cheapest_exchange(costs: NDArray[np.int64], columns: Sequence[int]) -> int:
    """What the best cycle of exchanges adds: positive just if this assignment is the only optimal one."""
    taken = costs[:, list(columns)]
    paths = taken - taken.diagonal()[:, None]
    np.fill_diagonal(paths, 1 << 61)
    for via in range(len(paths)):
        if paths[via, via] <= 0:
            break
        np.minimum(paths, paths[:, via, None] + paths[via], out=paths)
    return int(paths.diagonal().min())


def _solved(costs: NDArray[np.int64]) -> list[int]:
    from ortools.graph.python import linear_sum_assignment  # type: ignore[import-untyped]

    solver = linear_sum_assignment.SimpleLinearSumAssignment()
    rows, columns = np.indices(costs.shape, np.int32)
    solver.add_arcs_with_cost(rows.ravel(), columns.ravel(), costs.ravel())
    if solver.solve() != solver.OPTIMAL:
        raise RuntimeError("OR-Tools found no assignment")
    return [solver.right_mate(row) for row in range(len(costs))]
