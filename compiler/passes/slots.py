"""Gives each point of a one-core schedule a slot, and joins its tasks into runs."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import count

from .schedule import Schedule, Task


@dataclass(frozen=True)
class Multiply:
    """Takes a point from vertex (curve, start) to (curve, start + times)."""

    target: int
    source: int
    curve: int
    start: int
    times: int


@dataclass(frozen=True)
class Isogeny:
    """Leaves `curve` by the kernel in slot `kernel`, and maps each range [start, stop) of slots in place."""

    curve: int
    kernel: int
    ranges: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Walk:
    """The pushed points lie in the first slots, and the chain's kernel point starts in the one after."""

    moves: tuple[Multiply | Isogeny, ...]
    slots: int


def allocate(schedule: Schedule, leaves: int, points: int) -> Walk:
    """The schedule must finish each curve before it starts the next, as one-core plans do."""
    tasks = [task for tasks in schedule.rounds for task in tasks]
    readers = Counter(_source(task) for task in tasks)
    multiplications: list[list[Task]] = [[] for _ in range(leaves)]
    for task in tasks:
        if task.kind == "mul":
            multiplications[task.i].append(task)
    moves: list[Multiply | Isogeny] = []
    slot_of, slots = {0: points}, points + 1  # by j, for the live vertices of this curve
    for curve in range(leaves):
        for task in multiplications[curve]:
            source = target = slot_of[task.j - 1]
            if readers[_source(task)] > 1:
                target = next(slot for slot in count(points) if slot not in slot_of.values())
                slots = max(slots, target + 1)
            else:
                del slot_of[task.j - 1]
            slot_of[task.j] = target
            last = moves[-1] if moves else None
            if isinstance(last, Multiply) and last.target == source == target:
                moves[-1] = replace(last, times=last.times + 1)
            else:
                moves.append(Multiply(target, source, curve, task.j - 1, 1))
        kernel = slot_of.pop(leaves - 1 - curve)
        moves.append(Isogeny(curve, kernel, _ranges([*range(points), *sorted(slot_of.values())])))
    return Walk(tuple(moves), slots)


def _source(task: Task) -> tuple[int, int]:
    return (task.i, task.j - 1) if task.kind == "mul" else (task.i - 1, task.j)


def _ranges(slots: list[int]) -> tuple[tuple[int, int], ...]:
    ranges: list[tuple[int, int]] = []
    for slot in slots:
        start = ranges.pop()[0] if ranges and ranges[-1][1] == slot else slot
        ranges.append((start, slot + 1))
    return tuple(ranges)
