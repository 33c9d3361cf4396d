"""Bounds: tracks how large each value and limb can be, and carries only where a step would overflow."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import product as cartesian
from typing import ClassVar, Protocol

from ..formulas import fractions
from ..ir import statements as ir
from ..ir.kernel import Kernel
from ..ir.packed import Gather, PackedKernel, Step
from ..ir.program import Program, written_cells
from ..ir.trace import trace
from .packing import pack

# Every backend loads integers through this kernel.
ABSORB = trace(fractions.absorb)

_MOST_ROUNDS = 60
_PLAIN, _TABLE = "<plain>", "<table>"


class Overflow(Exception):
    """The layout is too tight for the program."""


@dataclass(frozen=True)
class Bound:
    """Each coefficient's largest magnitude, and the range of every limb but a coefficient's top one.

    Words have no range to track, so for `Scalar` it is the whole value's.
    """

    values: tuple[int, ...]
    low: int
    high: int

    def __add__(self, other: "Bound") -> "Bound":
        values = tuple(map(sum, zip(self.values, other.values, strict=True)))
        return Bound(values, self.low + other.low, self.high + other.high)

    def __neg__(self) -> "Bound":
        return Bound(self.values, -self.high, -self.low)

    def __or__(self, other: "Bound") -> "Bound":
        values = tuple(map(max, self.values, other.values))
        return Bound(values, min(self.low, other.low), max(self.high, other.high))

    @property
    def limb(self) -> int:
        return max(-self.low, self.high)


RowBound = tuple[Bound, Bound]


@dataclass(frozen=True)
class Operand:
    """Whether a step's operand is carried first, the multiple of p to add to it, and its bounds."""

    carry: int  # 2 if its value is trimmed before that
    bias: int
    bounds: RowBound


@dataclass(frozen=True)
class StepBounds:
    operands: tuple[Operand, ...]
    result: RowBound


class Arithmetic(Protocol):
    """A backend's contracts. The methods raise Overflow where one would be broken."""

    @property
    def slot_by_slot(self) -> bool: ...
    @property
    def carries_eagerly(self) -> bool: ...

    reduces_sums: ClassVar[bool]

    @property
    def zero(self) -> Bound: ...
    @property
    def chunk(self) -> Bound: ...
    @property
    def constant(self) -> Bound: ...
    def __hash__(self) -> int: ...
    def check_row(self, bound: Bound) -> None: ...
    def check_cell(self, bound: Bound) -> None: ...
    def carried(self, bound: Bound) -> Bound: ...
    def bias(self, bounds: RowBound, square: bool) -> int: ...
    def product(self, left: Operand, right: Operand | None, slot: int) -> Bound: ...
    def sum_of_products(self, left: Operand, right: Operand, slot: int, terms: int) -> Bound: ...


def bound_program(program: Program, arithmetic: Arithmetic) -> dict[str, tuple[StepBounds, ...]]:
    """Each kernel's steps, valid for all its calls: the cells' bounds grow until no statement raises them."""
    zero = (arithmetic.zero, arithmetic.zero)
    cells = {cell.name: zero for cell in program.cells()}
    imported = zero
    kernels = {kernel.name: kernel for kernel in program.kernels()}
    calls: dict[str, list[ir.Apply]] = {name: [] for name in kernels}
    moves: dict[tuple[str, str], None] = {}  # to a cell from another, from a table, or from a plain element
    for statement in program.statements():
        match statement:
            case ir.Apply(kernel):
                calls[kernel.name].append(statement)
            case ir.Copy(to, source):
                moves[to.name, source.name] = None
            case ir.Swap(one, other):
                moves[one.name, other.name] = moves[other.name, one.name] = None
            case _:
                origin = _TABLE if isinstance(statement, ir.Fetch) else _PLAIN
                moves |= {(cell.name, origin): None for cell in written_cells(statement)}

    flows = [
        (kernels[name], _names(site.inputs for site in sites), _names(site.outputs for site in sites))
        for name, sites in calls.items()
    ]
    for _ in range(_MOST_ROUNDS):
        before = (imported, dict(cells))
        given = imported, (arithmetic.chunk,) * 2, (arithmetic.constant,) * 2
        absorbing, (absorbed,) = _bound_once(ABSORB, given, arithmetic)
        imported = _union([imported, absorbed])
        steps = {ABSORB.name: absorbing}
        sources = {**cells, _PLAIN: imported, _TABLE: (arithmetic.constant, arithmetic.constant)}
        for target, name in moves:
            cells[target] = _union([cells[target], sources[name]])
        for kernel, read, written in flows:
            inputs = tuple(_union(cells[name] for name in names) for names in read)
            steps[kernel.name], outputs = _bound_once(kernel, inputs, arithmetic)
            for names, output in zip(written, outputs, strict=True):
                for name in names:
                    cells[name] = _union([cells[name], output])
        for first, second in set(cells.values()):
            arithmetic.check_cell(first | second)
        if before == (imported, cells):
            return steps
    raise Overflow


def _names(sites: Iterable[Sequence[ir.Cell]]) -> list[set[str]]:
    """Of the cells in each place of a kernel's calls."""
    return [{cell.name for cell in column} for column in zip(*sites, strict=True)]


@lru_cache(maxsize=1024)  # rounds repeat most inputs, and so do the sketches of one program
def _bound_once(
    kernel: Kernel, inputs: tuple[RowBound, ...], arithmetic: Arithmetic
) -> tuple[tuple[StepBounds, ...], list[RowBound]]:
    return bound_kernel(pack(kernel), inputs, arithmetic)


def bound_kernel(
    packed: PackedKernel, inputs: Sequence[RowBound], arithmetic: Arithmetic
) -> tuple[tuple[StepBounds, ...], list[RowBound]]:
    rows = {source.name: bounds for source, bounds in zip(packed.kernel.inputs, inputs, strict=True)}
    steps = []
    for step in packed.steps:
        gathered = [_gathered(gather, rows, arithmetic) for gather in step.operands]
        steps.append(
            _bound_step(step, gathered, arithmetic, packed.kernel.terms * (step is packed.steps[-1]))
        )
        rows[step.row] = steps[-1].result
    outputs = [_gathered(gather, rows, arithmetic) for gather in packed.outputs]
    return tuple(steps), [(arithmetic.chunk,) * 2] * len(outputs) if arithmetic.reduces_sums else outputs


def squared_slots(step: Step) -> tuple[int, ...]:
    return tuple(slot for slot, product in enumerate(step.products) if product and product.is_square)


def _bound_step(step: Step, gathered: list[RowBound], arithmetic: Arithmetic, terms: int) -> StepBounds:
    """`terms` is zero unless the step adds its products to a sum, which has no step for squares."""
    squared = () if terms else (0, 1) if not step.right else squared_slots(step) * arithmetic.slot_by_slot
    if terms and not step.right:
        gathered = gathered * 2

    # Some backends can make an operand's value small, by taking a multiple of p away.
    trimmed: Callable[[Bound], Bound] | None = getattr(arithmetic, "trimmed", None)

    def operand(bounds: RowBound, carry: int, square: bool) -> Operand:
        if trimmed and carry > 1:
            bounds = trimmed(bounds[0]), trimmed(bounds[1])
        if carry:
            bounds = arithmetic.carried(bounds[0]), arithmetic.carried(bounds[1])
        return Operand(carry, arithmetic.bias(bounds, square), bounds)

    choices = cartesian(range(3 if trimmed else 2), repeat=len(gathered))
    for carries in sorted(choices, key=lambda c: (2 in c, sum(c)), reverse=arithmetic.carries_eagerly):
        try:
            operands = tuple(map(operand, gathered, carries, (bool(squared), False)))
            left, right = operands[0], operands[-1]
            first, second = (
                arithmetic.sum_of_products(left, right, slot, terms)
                if terms
                else arithmetic.product(left, None if slot in squared else right, slot)
                for slot in (0, 1)
            )
            return StepBounds(operands, (first, second))
        except Overflow:
            continue
    raise Overflow


def _gathered(gather: Gather, rows: Mapping[str, RowBound], arithmetic: Arithmetic) -> RowBound:
    """Both ways of a wide step share their bounds."""
    slots = [
        sum(
            (rows[row][at % 2] if sign > 0 else -rows[row][at % 2] for row, at, sign in gather.picks(slot)),
            arithmetic.zero,
        )
        for slot in range(gather.size)
    ]
    first, second = _union(zip(slots[::2], slots[1::2], strict=True))
    arithmetic.check_row(first | second)
    return first, second


def _union(rows: Iterable[RowBound]) -> RowBound:
    return reduce(lambda a, b: a if a == b else (a[0] | b[0], a[1] | b[1]), rows)
