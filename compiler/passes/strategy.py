"""Strategies: which operations of the triangle a chain performs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .schedule import Task


@dataclass(frozen=True)
class Strategy:
    """A tree of tasks from (0, 0) to every leaf."""

    leaves: int
    tasks: tuple[Task, ...]


def from_row_starts(starts: Sequence[int]) -> Strategy:
    """The strategy whose line of evaluations into leaf t begins on curve starts[t].

    Any vector with 0 <= starts[t] <= t and a last entry of 0 is valid: row t branches, by multiplications,
    from the nearest later row that has begun by then.
    """
    top = len(starts) - 1
    tasks: list[Task] = []
    begun: list[int] = []
    for row in range(top, -1, -1):
        start = starts[row]
        while begun and starts[begun[-1]] > start:
            begun.pop()
        if begun:
            tasks += (Task("mul", start, j) for j in range(top - begun[-1] + 1, top - row + 1))
        tasks += (Task("eval", i, top - row) for i in range(start + 1, row + 1))
        begun.append(row)
    return Strategy(top + 1, tuple(tasks))


def canonical_row_starts(leaves: int, split: Callable[[int, int], int]) -> list[int]:
    """Row starts of the canonical strategy that gives split(size, rows above) leaves to each left part."""
    starts = [0] * leaves
    triangles = [(0, leaves, 0)]
    while triangles:
        first, size, above = triangles.pop()
        if size > 1:
            left = split(size, above)
            starts[first + left - 1] = first
            triangles += [(first + left, size - left, above), (first, left, above + 1)]
    return starts
