"""Programs: kernel calls on publicly indexed cells, with public loops and constant-time selection.

A cell holds a pair of field elements. Flags and the status are secret; only `Reveal` branches on one.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal

from .kernel import Kernel


class Failure(IntEnum):
    ENCODING = -1
    SINGULAR = -2
    ORDER = -3
    POINT = -4


@dataclass(frozen=True)
class Var:
    """A public integer: a loop counter or a procedure's parameter, plus a constant."""

    name: str
    offset: int = 0

    def __str__(self) -> str:
        return self.name if not self.offset else f"{self.name} {'-+'[self.offset > 0]} {abs(self.offset)}"


Index = int | Var


def shifted(index: Index, offset: int) -> Index:
    return index + offset if isinstance(index, int) else replace(index, offset=index.offset + offset)


def value_of(index: Index, variables: Mapping[str, int]) -> int:
    return index if isinstance(index, int) else variables[index.name] + index.offset


@dataclass(frozen=True)
class Cell:
    """A lone cell, or one of an array. Each core has its own, unless it is shared."""

    name: str
    index: Index | None = None
    shared: bool = False

    def __str__(self) -> str:
        return "shared->" * self.shared + (self.name if self.index is None else f"{self.name}[{self.index}]")


@dataclass(frozen=True)
class Element:
    """An encoded field element in one of the caller's buffers."""

    buffer: str
    index: Index = 0

    def __str__(self) -> str:
        return f"{self.buffer}[{self.index}]"


@dataclass(frozen=True)
class Apply:
    """Outputs may be the same cells as inputs."""

    kernel: Kernel
    outputs: tuple[Cell, ...]
    inputs: tuple[Cell, ...]


@dataclass(frozen=True)
class Call:
    procedure: str
    arguments: tuple[Index, ...] = ()


@dataclass(frozen=True)
class Loop:
    """Counts from start up to stop - 1, or through the same values downwards."""

    counter: str
    start: Index
    stop: Index
    body: tuple["Statement", ...]
    downwards: bool = False


@dataclass(frozen=True)
class Each:
    """A loop over one kernel whose turns are independent, so that a backend may run several at once."""

    counter: str
    start: Index
    stop: Index
    apply: Apply


@dataclass(frozen=True)
class Copy:
    """With a flag, copies only if it is set, in constant time."""

    target: Cell
    source: Cell
    flag: str | None = None


@dataclass(frozen=True)
class Load:
    """target = (element, 1). An element that is not below p is the failure ENCODING."""

    target: Cell
    element: Element


@dataclass(frozen=True)
class Store:
    """Encodes a cell's first slot, which becomes public."""

    element: Element
    source: Cell


@dataclass(frozen=True)
class Test:
    """flag = whether a slot is zero."""

    flag: str
    source: Cell
    slot: int


@dataclass(frozen=True)
class Solve:
    """target = (x, 1), where x is the inverse or the even square root of a slot. flag = whether x exists."""

    function: Literal["inverse", "root"]
    flag: str
    target: Cell
    source: Cell
    slot: int


@dataclass(frozen=True)
class Require:
    """Records a failure unless the flag has this value. The first failure stays; the program goes on."""

    flag: str
    value: bool
    failure: Failure


@dataclass(frozen=True)
class Reveal:
    """Makes the status public, and ends the program if it is a failure."""


@dataclass(frozen=True)
class Signal:
    """Raises this core's flag, and so releases what it has written."""

    level: int


@dataclass(frozen=True)
class Wait:
    """Until that core's flag is at least this high."""

    core: int
    level: int


@dataclass(frozen=True)
class Prefetch:
    """A hint that this core will soon read or write a shared cell."""

    cell: Cell
    writing: bool


@dataclass(frozen=True)
class Note:
    text: str


_OnCells = Apply | Copy | Load | Store | Test | Solve
Statement = _OnCells | Call | Loop | Each | Require | Reveal | Signal | Wait | Prefetch | Note


@dataclass(frozen=True)
class Buffer:
    name: str
    writable: bool = False


@dataclass(frozen=True)
class Procedure:
    """One with buffers is an entry: C calls it, and it returns the status.

    Those with a core number run side by side as a team, and core 0 is the team's entry.
    """

    name: str
    summary: str
    parameters: tuple[str, ...]
    body: tuple[Statement, ...]
    buffers: tuple[Buffer, ...] = ()
    core: int | None = None


@dataclass(frozen=True)
class Program:
    """Procedures come before their callers."""

    procedures: tuple[Procedure, ...]
    array_sizes: tuple[tuple[str, int], ...]

    def procedure(self, name: str) -> Procedure:
        return next(procedure for procedure in self.procedures if procedure.name == name)

    def statements(self) -> Iterator[Statement]:
        for procedure in self.procedures:
            yield from walk(procedure.body)

    def kernels(self) -> tuple[Kernel, ...]:
        return tuple({s.kernel.name: s.kernel for s in self.statements() if isinstance(s, Apply)}.values())

    @property
    def team(self) -> tuple[Procedure, ...]:
        return tuple(procedure for procedure in self.procedures if procedure.core is not None)

    def cells(self) -> tuple[Cell, ...]:
        """Every cell that is written, as it is declared: an array's index is its size."""
        sizes = dict(self.array_sizes)
        written = {cell.name: cell.shared for s in self.statements() for cell in written_cells(s)}
        return tuple(Cell(name, sizes.get(name), shared) for name, shared in written.items())

    def flags(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(s.flag for s in self.statements() if isinstance(s, Test | Solve)))


def walk(body: tuple[Statement, ...]) -> Iterator[Statement]:
    """Every statement, nested ones included."""
    for statement in body:
        yield statement
        if isinstance(statement, Loop):
            yield from walk(statement.body)
        elif isinstance(statement, Each):
            yield statement.apply


def written_cells(statement: Statement) -> tuple[Cell, ...]:
    if isinstance(statement, Apply):
        return statement.outputs
    return (statement.target,) if isinstance(statement, Copy | Load | Solve) else ()


def apply(kernel: Kernel, *cells: Cell) -> Apply:
    """Takes the output cells, then the input cells, as the C functions do."""
    split = len(kernel.outputs)
    if len(cells) != split + len(kernel.inputs):
        raise ValueError(f"{kernel.name} takes {split + len(kernel.inputs)} cells, not {len(cells)}")
    return Apply(kernel, cells[:split], cells[split:])
