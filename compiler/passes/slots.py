"""Gives each point of a one-core schedule a slot, and joins its tasks into moves."""

from collections import Counter
from itertools import count

from .moves import Codomain, Construct, Move, Multiply, Push, Walk, append_move, runs
from .schedule import Schedule, Task


def allocate(schedule: Schedule, leaves: int, points: int) -> Walk:
    """The schedule must finish each curve before it starts the next, as one-core plans do."""
    tasks = [task for tasks in schedule.rounds for task in tasks]
    readers = Counter(task.source for task in tasks)
    multiplications: list[list[Task]] = [[] for _ in range(leaves)]
    for task in tasks:
        if task.kind == "mul":
            multiplications[task.i].append(task)
    moves: list[Move] = []
    slot_of = {0: points}  # by j, for the live vertices of this curve
    for curve in range(leaves):
        for task in multiplications[curve]:
            source = target = slot_of[task.j - 1]
            if readers[task.source] > 1:
                target = next(slot for slot in count(points) if slot not in slot_of.values())
            else:
                del slot_of[task.j - 1]
            slot_of[task.j] = target
            append_move(moves, Multiply(target, source, 1, from_root=task.j == 1))
        moves.append(Construct(curve, slot_of.pop(leaves - 1 - curve)))
        if curve == leaves - 1 or multiplications[curve + 1]:
            moves.append(Codomain(curve))
        moves += (Push(curve, *run) for run in runs([*range(points), *sorted(slot_of.values())]))
    return Walk((tuple(moves),))
