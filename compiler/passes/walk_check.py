"""Proves a walk right, with no knowledge of how it was planned.

It runs the cores once, on names in place of values, with a vector clock for each. That run shows that no
wait is stuck and that every move reads the value it needs. The clocks show that the waits order every two
uses of a box, one of them a write. So no interleaving can read another value, or get stuck.
It cannot see a mistake in the C that the moves are printed as.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from .moves import Box, Codomain, Construct, Move, Multiply, Push, Receive, Send, Signal, Wait, Walk


class WalkError(Exception):
    pass


class _Point(NamedTuple):
    curve: int
    row: int  # j for a multiple of the kernel point, and -1 - n for pushed point n


@dataclass
class _Core:
    clock: list[int]
    slots: dict[int, _Point] = field(default_factory=dict)
    isogeny: int | None = None  # the curve that it leaves
    constructed: bool = False  # whether this core made that isogeny itself
    curve: int | None = None
    started: int = 0  # isogenies that it has constructed
    signals: list[list[int]] = field(default_factory=list)  # the clock at each level


@dataclass
class _Content:
    value: _Point | int
    uses: list[tuple[int, int]]  # (core, its time): the write, then the reads


def in_some_order(walk: Walk) -> Iterator[tuple[int, Move]]:
    """(core, move) for every move, in an order that the waits allow."""
    positions, levels = [0] * len(walk.cores), [0] * len(walk.cores)
    while any(position < len(moves) for position, moves in zip(positions, walk.cores, strict=True)):
        before = list(positions)
        for core, moves in enumerate(walk.cores):
            while positions[core] < len(moves):
                move = moves[positions[core]]
                if isinstance(move, Wait) and levels[move.core] < move.level:
                    break
                if isinstance(move, Signal):
                    levels[core] = move.level
                positions[core] += 1
                yield core, move
        if positions == before:
            raise WalkError(f"deadlock: the cores are stuck at moves {positions}")


def check_walk(walk: Walk, leaves: int, points: int) -> None:
    cores = [_Core([0] * len(walk.cores)) for _ in walk.cores]
    leader = cores[0]
    leader.curve = 0
    leader.slots = {n: _Point(0, -1 - n) for n in range(points)} | {points: _Point(0, 0)}
    boxes: dict[Box, _Content] = {}
    for number, move in in_some_order(walk):
        cores[number].clock[number] += 1
        if not _allowed(move, number, cores, boxes, leaves):
            raise WalkError(f"core {number} cannot do {move}")
    if leader.curve != leaves or any(leader.slots.get(n) != (leaves, -1 - n) for n in range(points)):
        raise WalkError("the leader does not end with the last curve and the images")


def _allowed(move: Move, number: int, cores: list[_Core], boxes: dict[Box, _Content], leaves: int) -> bool:
    """Does the move, if what it reads is there."""
    core = cores[number]

    def after(uses: list[tuple[int, int]]) -> bool:
        return all(core.clock[other] >= time for other, time in uses)

    match move:
        case Multiply(target, source, times, from_root):
            point = core.slots.get(source)
            if not point or point.curve != core.curve or point.row < 0 or from_root != (point.row == 0):
                return False
            core.slots[target] = _Point(point.curve, point.row + times)
        case Construct(curve, kernel):
            # Velu's formulas carry the curve along from each isogeny to the next, on one core.
            in_turn = number == 0 and core.started == curve
            core.isogeny, core.constructed, core.curve, core.started = curve, True, None, curve + 1
            return in_turn and core.slots.get(kernel) == (curve, leaves - 1 - curve)
        case Codomain(curve):
            core.curve = curve + 1
            return core.isogeny == curve and core.constructed
        case Push(curve, start, stop):
            for slot in range(start, stop):
                if core.isogeny != curve or not (point := core.slots.get(slot)) or point.curve != curve:
                    return False
                core.slots[slot] = _Point(curve + 1, point.row)
        case Send(_, box, slot):
            value = {"ring": core.isogeny, "curve": core.curve, "mail": core.slots.get(slot)}[box.kind]
            if box.kind == "ring" and value in (0, leaves - 1):
                return False  # these two may have formulas of their own, which the ring does not carry
            if value is None or (box in boxes and not after(boxes[box].uses)):
                return False
            boxes[box] = _Content(value, [(number, core.clock[number])])
        case Receive(_, box, slot):
            if box not in boxes or not after(boxes[box].uses[:1]):
                return False
            boxes[box].uses.append((number, core.clock[number]))
            if isinstance(value := boxes[box].value, _Point):
                core.slots[slot] = value
            elif box.kind == "curve":
                core.curve = value
            else:
                core.isogeny, core.constructed = value, False
        case Signal(level):
            core.signals.append(list(core.clock))
            return level == len(core.signals)
        case Wait(other, level):
            if level < 1:
                return False
            core.clock = list(map(max, core.clock, cores[other].signals[level - 1]))
    return True
