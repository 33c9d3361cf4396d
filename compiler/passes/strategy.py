"""Strategies: which operations of the triangle a chain performs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from .schedule import Schedule, Task

SplitRule: TypeAlias = Callable[[int, int], int]
"""(leaves of a triangle, rows passing above it) -> leaves of its left part."""


class Triangle(NamedTuple):
    first: int  # its first leaf, and so the curve of its corner
    size: int
    above: int
    left: int


@dataclass(frozen=True)
class Strategy:
    """A tree of tasks from (0, 0) to every leaf."""

    leaves: int
    tasks: tuple[Task, ...]


def triangles(leaves: int, rule: SplitRule) -> Iterator[Triangle]:
    """The triangles of a canonical strategy, left parts first. A rule that answers 0 leaves one unsplit."""
    pending = [(0, leaves, 0)]
    while pending:
        first, size, above = pending.pop()
        if size > 1:
            left = rule(size, above)
            yield Triangle(first, size, above, left)
            if left:
                pending += [(first + left, size - left, above), (first, left, above + 1)]


def linear_representation(leaves: int, rule: SplitRule) -> list[int]:
    """The table that SIKE implementations walk: the number of multiplications at each split."""
    return [triangle.size - triangle.left for triangle in triangles(leaves, rule)]


def canonical_strategy(
    leaves: int, rule: SplitRule, base_case: Callable[[int, int], Strategy] | None = None
) -> Strategy:
    """Split by `rule`; base_case(size, above) fills each triangle that it leaves unsplit."""
    tasks: list[Task] = []
    for first, size, above, left in triangles(leaves, rule):
        corner = leaves - first - size
        if left:
            tasks += (Task("mul", first, corner + step) for step in range(1, size - left + 1))
            tasks += (Task("eval", first + step, corner) for step in range(1, left + 1))
        else:
            assert base_case, "an unsplit triangle needs a base case"
            tasks += (Task(kind, first + i, corner + j) for kind, i, j in base_case(size, above).tasks)
    return Strategy(leaves, tuple(tasks))


def strategy_of(schedule: Schedule, leaves: int) -> Strategy:
    return Strategy(leaves, tuple(task for tasks in schedule.rounds for task in tasks))


def trimmed(rounds: Iterable[Iterable[Task]], leaves: int) -> Schedule:
    """The schedule without second makings of a vertex, tasks that lead to no leaf, and empty rounds."""
    makers: dict[tuple[int, int], tuple[int, Task]] = {}
    for number, tasks in enumerate(rounds):
        for task in tasks:
            makers.setdefault((task.i, task.j), (number, task))
    kept: defaultdict[int, list[Task]] = defaultdict(list)
    for curve in range(leaves):
        vertex = (curve, leaves - 1 - curve)
        while vertex in makers:
            number, task = makers.pop(vertex)
            kept[number].append(task)
            vertex = task.source
    return Schedule(tuple(tuple(kept[number]) for number in sorted(kept)))
