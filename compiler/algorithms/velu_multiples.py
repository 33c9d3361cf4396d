"""Multiples of a kernel point in arithmetic progression, a row at a time, with one in each way.

`MULTIPLE` is the row at hand, `PREVIOUS` the one before it, and `STRIDE` their difference. Task c of C takes
the rows c, c + C .. by a stride of its own, so tasks need nothing from each other.
"""

from dataclasses import dataclass

from ..formulas import isogenies, velu
from ..ir.numbers import WAY, Number, Var, equal, less
from ..ir.program import Procedure
from ..ir.statements import Call, Cell, Copy, If, Loop, Set, Statement, While, apply
from ..ir.trace import trace
from .addition_chain import ADD, DOUBLE
from .isogeny import CURVE
from .ladder import ladder_step

PREVIOUS, MULTIPLE, STRIDE = Cell("velu_previous"), Cell("velu_multiple"), Cell("velu_stride")
WORK = Cell("velu_work")
_KEPT, _KEPT_PREVIOUS = Cell("velu_kept"), Cell("velu_kept_previous")


@dataclass(frozen=True)
class Progression:
    ways: int
    tasks: int = 1

    def first_row(self, count: Number) -> Call:
        """From Q in MULTIPLE to Q, 2Q .., of which only so many are needed."""
        return Call("velu_first_row", (count,))

    def second_row(self) -> Call:
        return Call("velu_second_row")

    def next_row(self) -> Statement:
        """After the second row, or after any row of odd multiples."""
        advance = trace(isogenies.next_multiple, "before", "after")
        return apply(advance, PREVIOUS, MULTIPLE, PREVIOUS, MULTIPLE, STRIDE, width=self.ways)

    def odd_row(self, task: Number, *keep_evens: Statement) -> tuple[Statement, ...]:
        """From Q in MULTIPLE to the task's first row of Q, 3Q ..  Meanwhile 2Q, 4Q .. pass through STRIDE."""
        return (
            self.first_row(self.ways),
            self.second_row(),
            *self._every_other(STRIDE, 1),
            *keep_evens,
            Call("velu_odd_row", (task,)),
        )

    def scale_stride(self, factor: Number) -> Call:
        """Spoils both rows."""
        return Call("velu_scale", (factor,))

    @property
    def procedures(self) -> tuple[Procedure, ...]:
        halves = [1 << level for level in range(self.ways.bit_length() - 1)]
        first = tuple(
            If(less(half, Var("count")), (*self._above(half), Copy(MULTIPLE, PREVIOUS, 1 - WAY // half % 2)))
            for half in halves
        )
        odd = (
            Copy(STRIDE, STRIDE, way=self.ways - 1),
            *self._every_other(PREVIOUS, 0),
            Copy(MULTIPLE, PREVIOUS),
            *(self._share() if self.tasks > 1 else (Copy(PREVIOUS, MULTIPLE, way=self._reversed),)),
        )
        return (
            Procedure(
                "velu_scale", "Multiplies the stride by a public factor.", ("factor",), _scale(self.ways)
            ),
            Procedure("velu_first_row", "The first multiples of a point.", ("count",), first),
            Procedure("velu_second_row", "The multiples after the first row.", (), self._above(self.ways)),
            Procedure("velu_odd_row", "From the first two rows to a task's odd multiples.", ("task",), odd),
        )

    @property
    def _reversed(self) -> Number:
        """Row -1 - r of the odd multiples is row r backwards, since x(-P) = x(P)."""
        return self.ways - 1 - WAY

    def _every_other(self, target: Cell, parity: int) -> tuple[Statement, ...]:
        """Of the first two rows."""
        if self.ways == 1:
            return (Copy(target, MULTIPLE),) * parity
        place = 2 * WAY + parity
        way = place % self.ways
        return Copy(target, PREVIOUS, way=way), Copy(target, MULTIPLE, place // self.ways, way)

    def _above(self, half: int) -> tuple[Statement, ...]:
        """From Q .. [half]Q, which move to PREVIOUS, to the next so many. The last is a doubling."""
        start = Copy(PREVIOUS, MULTIPLE), Copy(STRIDE, MULTIPLE, way=half - 1)
        if half == 1:
            return *start, apply(DOUBLE, MULTIPLE, MULTIPLE, CURVE)
        left, other, last, right = (WORK[k] for k in range(4))
        doubles = equal(WAY % half, half - 1)
        first = trace(velu.mixed_first, "adding", "doubling", "last")
        return (
            *start,
            apply(trace(velu.negated), left, STRIDE),
            Copy(left, STRIDE, doubles),
            apply(first, right, left, last, MULTIPLE, left, width=half),
            Copy(left, right, 1 - doubles),
            Copy(right, CURVE, doubles),
            apply(trace(velu.mixed_second, "adding", "doubling"), left, other, left, right, width=half),
            Copy(left, other, doubles),
            Copy(last, MULTIPLE, 1 - doubles, (2 * half - 2 - WAY % half) % half),
            apply(trace(velu.crossed_product), MULTIPLE, left, last, width=half),
        )

    def _share(self) -> tuple[Statement, ...]:
        row, task = Var("row"), Var("task")
        visit = (
            If(row, (self.next_row(),), (Copy(PREVIOUS, MULTIPLE, way=self._reversed),)),
            If(equal(row, task), (Copy(_KEPT, MULTIPLE),)),
            If(equal(row + task, self.tasks - 1), (Copy(_KEPT_PREVIOUS, MULTIPLE, way=self._reversed),)),
        )
        return (
            Loop("row", 0, self.tasks, visit),
            self.scale_stride(self.tasks),
            Copy(MULTIPLE, _KEPT),
            Copy(PREVIOUS, _KEPT_PREVIOUS),
        )


def _scale(ways: int) -> tuple[Statement, ...]:
    """Doublings, and then Montgomery's ladder for the odd part."""
    factor, top, bit = Var("factor"), Var("top"), Var("bit")

    rungs = (ladder_step(*pair, STRIDE, CURVE, ways) for pair in ((MULTIPLE, PREVIOUS), (PREVIOUS, MULTIPLE)))
    climb = If(factor >> bit & 1, *rungs)
    ladder = (
        Copy(PREVIOUS, STRIDE),
        apply(DOUBLE, MULTIPLE, STRIDE, CURVE),
        Set(top, 1),
        While(factor >> top + 1, (Set(top, top + 1),)),
        Loop("bit", 1, top, (climb,), downwards=True),
        apply(ADD, STRIDE, PREVIOUS, MULTIPLE, STRIDE),
    )
    halve = apply(DOUBLE, STRIDE, STRIDE, CURVE), Set(factor, factor // 2)
    return While(1 - factor % 2, halve), If(factor - 1, ladder)
