"""A chain as straight-line moves on each core. Core 0 leads: it holds the inputs and the results.

Each core has its own slots for points. The leader starts with the pushed points in its first slots and
the kernel point in the next. Cores share only boxes: a ring of isogenies, mailboxes for points, and curves.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Multiply:
    """Takes a point `times` edges down the strategy, from the root's row if `from_root`. See `resumed`."""

    target: int
    source: int
    times: int
    from_root: bool
    resumes: bool = False


@dataclass(frozen=True)
class Construct:
    """Starts the isogeny that leaves `curve`, whose kernel is in a slot."""

    curve: int
    kernel: int


@dataclass(frozen=True)
class Codomain:
    """Computes the curve after `curve`. Only multiplications and the result need it."""

    curve: int


@dataclass(frozen=True)
class Push:
    """Maps the slots from `start` to `stop` - 1 in place, by the isogeny that leaves `curve`."""

    curve: int
    start: int
    stop: int


class Box(NamedTuple):
    kind: Literal["ring", "mail", "curve"]
    number: int


@dataclass(frozen=True)
class Send:
    """Copies a slot's point, the current isogeny or the current curve to a box of that kind.

    Signals are dear, so a quiet message counts as sent only with this core's next one that is not.
    """

    message: int
    box: Box
    slot: int = 0
    quiet: bool = False


@dataclass(frozen=True)
class Receive:
    """The reverse of the Send with the same message."""

    message: int
    box: Box
    slot: int = 0


@dataclass(frozen=True)
class Signal:
    """Raises this core's flag."""

    level: int


@dataclass(frozen=True)
class Wait:
    """Until that core's flag is at least this high."""

    core: int
    level: int


@dataclass(frozen=True)
class Prefetch:
    box: Box
    writing: bool


Move = Multiply | Construct | Codomain | Push | Send | Receive | Signal | Wait | Prefetch


@dataclass(frozen=True)
class Walk:
    cores: tuple[tuple[Move, ...], ...]

    @property
    def slots(self) -> int:
        """The most that a core uses."""
        return max(_slots(move) for moves in self.cores for move in moves)

    def boxes(self, kind: str) -> int:
        sent = (move.box for move in sum(self.cores, ()) if isinstance(move, Send))
        return max((box.number + 1 for box in sent if box.kind == kind), default=0)


def append_move(moves: list[Move], move: Move) -> None:
    """A multiplication that goes on in place joins the one before it."""
    last = moves[-1] if moves else None
    if (
        isinstance(move, Multiply)
        and isinstance(last, Multiply)
        and last.target == move.source == move.target
    ):
        moves[-1] = replace(last, times=last.times + move.times)
    else:
        moves.append(move)


def runs(slots: Iterable[int]) -> list[list[int]]:
    """The start and stop of each of the fewest pushes that cover these ascending slots."""
    found: list[list[int]] = []
    for slot in slots:
        if found and found[-1][1] == slot:
            found[-1][1] += 1
        else:
            found.append([slot, slot + 1])
    return found


def resumed(moves: Iterable[Move]) -> Iterator[Move]:
    """Marks each multiplication that goes on from the result of the one before, with no isogeny between."""
    result = None
    for move in moves:
        yield replace(move, resumes=move.source == result) if isinstance(move, Multiply) else move
        if not isinstance(move, Send | Signal | Wait | Prefetch):
            result = move.target if isinstance(move, Multiply) else None


def _slots(move: Move) -> int:
    match move:
        case Multiply(slot) | Construct(_, slot) | Receive(_, _, slot):
            return slot + 1
    return 0
