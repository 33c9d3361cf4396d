"""The statements of a program, and the cells that they work on.

A cell holds a pair of field elements in each of the program's ways, which are the parts of a vector that
one call can use side by side. In a batch there is one way, and everything exists once for each instance.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from .field import Fp2
from .kernel import Kernel
from .numbers import Byte, Number, Public, Secret, Var


class Failure(IntEnum):
    """The values of the headers' ERROR macros."""

    ENCODING = -1
    SINGULAR = -2
    ORDER = -3
    POINT = -4
    BACKEND = -5
    SELFTEST = -6
    RANDOM = -7
    KEY = -8
    ORDINARY = -9
    ORBIT = -10
    SEED = -11


@dataclass(frozen=True)
class Cell:
    """A lone cell, or one of an array.

    Each core has its `own`. All cores see a `common` one. A `box` is for handing a lone row to another
    core: it can only be copied.
    """

    name: str
    index: Number | None = None
    scope: Literal["own", "common", "box"] = "own"

    def __getitem__(self, index: Number) -> "Cell":
        return Cell(self.name, index, self.scope)

    def __str__(self) -> str:
        place = "" if self.scope == "own" else "shared->"
        return place + (self.name if self.index is None else f"{self.name}[{self.index}]")


@dataclass(frozen=True)
class Element:
    """An encoded field element in one of the caller's buffers."""

    buffer: str
    index: Number = 0

    def __str__(self) -> str:
        return f"{self.buffer}[{self.index}]"


@dataclass(frozen=True)
class Elements:
    """A constant table. Its name must say which: no two different tables may share one."""

    name: str
    values: tuple[Fp2, ...] = field(hash=False)


@dataclass(frozen=True)
class Apply:
    """Runs a kernel in `width` ways, a power of two. Inputs must repeat after so many, and outputs do.

    Outputs may be the same cells as inputs.
    """

    kernel: Kernel
    outputs: tuple[Cell, ...]
    inputs: tuple[Cell, ...]
    width: int = 1


@dataclass(frozen=True)
class Each:
    """A loop over a kernel of width 1 whose turns are independent, so that two may run at once."""

    counter: str
    start: Number
    stop: Number
    apply: Apply


@dataclass(frozen=True)
class Sum:
    """Adds up a kernel's output over at least one turn, with a single reduction. See `trace.summed`."""

    counter: str
    start: Number
    stop: Number
    apply: Apply


@dataclass(frozen=True)
class Copy:
    """In each way where the flag is set, or in all, takes that way of the source or the one named."""

    target: Cell
    source: Cell
    flag: Number | None = None
    way: Number | None = None


@dataclass(frozen=True)
class Swap:
    """In each way where the flag is set."""

    first: Cell
    second: Cell
    flag: Number


@dataclass(frozen=True)
class Load:
    """target = (element, 1) in all ways. An element that is not below p is the failure ENCODING."""

    target: Cell
    element: Element


@dataclass(frozen=True)
class Fetch:
    """target = two entries of a table, in all ways."""

    target: Cell
    table: Elements
    first: Number
    second: Number


@dataclass(frozen=True)
class Store:
    """Encodes way 0's first slot, unless the instance has failed. Only an output may be declassified."""

    element: Element
    source: Cell
    declassify: bool = True


@dataclass(frozen=True)
class Test:
    """flag = whether a slot of way 0 is zero, or is a square other than zero; in all ways."""

    flag: Secret
    source: Cell
    slot: int
    question: Literal["zero", "square"] = "zero"


@dataclass(frozen=True)
class Solve:
    """target = (x, 1) in all ways, where x is the inverse or the even square root of a slot of way 0.

    flag = whether x exists; if not, it is zero. Only Fp2 has roots.
    """

    function: Literal["inverse", "root"]
    flag: Secret
    target: Cell
    source: Cell
    slot: int


@dataclass(frozen=True)
class Seed:
    """Starts the stream that `Draw` reads, from the first instance's 32 bytes in this buffer."""

    buffer: str


@dataclass(frozen=True)
class Draw:
    """A uniform (element, 1), or DRAWN_BITS uniform bits: the same in all ways, fresh in each instance."""

    target: Cell | Secret


DRAWN_BITS = 60


@dataclass(frozen=True)
class Set:
    """A byte is an output: way 0's value is declassified and written, unless the instance has failed."""

    target: Var | Public | Secret | Byte
    value: Number


@dataclass(frozen=True)
class Declassify:
    """target = in how many instances that have not failed the value is not zero in way 0.

    Costs are worked out as if it were `usually`.
    """

    target: Var | Public
    value: Number
    usually: int


@dataclass(frozen=True)
class Require:
    """Records a failure unless way 0's flag is set. The first failure stays; the program goes on."""

    flag: Number
    failure: Failure


@dataclass(frozen=True)
class Reveal:
    """Makes the status public, and leaves the procedure if every instance has failed."""


@dataclass(frozen=True)
class Call:
    procedure: str
    arguments: tuple[Number, ...] = ()


@dataclass(frozen=True)
class Loop:
    """Counts from start up to stop - 1, or through the same values downwards. The body keeps both fixed."""

    counter: str
    start: Number
    stop: Number
    body: tuple["Statement", ...]
    downwards: bool = False


@dataclass(frozen=True)
class If:
    condition: Number
    body: tuple["Statement", ...]
    otherwise: tuple["Statement", ...] = ()


@dataclass(frozen=True)
class While:
    condition: Number
    body: tuple["Statement", ...]


@dataclass(frozen=True)
class Fork:
    """Makes the call once for each task, with the task's number as an extra first argument.

    Tasks run on whichever cores there are, in any order, and hand over through common cells. Each starts
    with no cells of its own and a copy of the integers. Whatever of these it writes is undefined afterwards.
    """

    tasks: int
    call: Call


@dataclass(frozen=True)
class Team:
    """Runs one procedure on each core, the first on this one; the others start as a `Fork`'s tasks do.

    If no team can be had, or it stalls, `alone` runs in its place. So neither may spoil the other's inputs.
    """

    cores: tuple[str, ...]
    alone: Call


@dataclass(frozen=True)
class Signal:
    """Raises this core's flag, and so releases what it has written."""

    level: int


@dataclass(frozen=True)
class Wait:
    """Until that core's flag is at least this high. It stands only at the top level of a core's procedure."""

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


OnCells = Apply | Copy | Swap | Load | Fetch | Store | Test | Solve | Draw
_Flow = Call | Loop | Each | Sum | If | While | Fork | Team | Reveal
Statement = OnCells | _Flow | Seed | Set | Declassify | Require | Signal | Wait | Prefetch | Note


def apply(kernel: Kernel, *cells: Cell, width: int = 1) -> Apply:
    """Takes the output cells, then the input cells, as the C functions do."""
    split = len(kernel.outputs)
    if len(cells) != split + len(kernel.inputs):
        raise ValueError(f"{kernel.name} takes {split + len(kernel.inputs)} cells, not {len(cells)}")
    return Apply(kernel, cells[:split], cells[split:], width)
