"""The program of a `chain` block: check the inputs, walk the isogenies, return to affine coordinates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ..algorithms import isogeny, origin
from ..algorithms.addition_chain import DOUBLE
from ..algorithms.affine import make_affine
from ..algorithms.isogeny import CURVE
from ..formulas import montgomery
from ..ir import program as ir
from ..ir.program import Buffer, Call, Cell, Element, Failure, Require, Statement, Test, Var, apply
from ..ir.trace import trace
from ..passes.prune import prune
from ..passes.slots import Isogeny, Multiply, Walk

REHEARSAL_ELEMENTS = 4

_A, _PROBE, _POINT = Cell("a"), Cell("probe"), Cell("point", Var("i"))


@dataclass(frozen=True)
class Chain:
    """Degree 2 runs as 4-isogenies, which cost less, with one 2-isogeny last if e is odd."""

    ell: int
    e: int
    points: int

    @property
    def leaves(self) -> int:
        return (self.e + 1) // 2 if self.ell == 2 else self.e

    @property
    def prime(self) -> int:
        return 2 if self.ell == 4 else self.ell

    @cached_property
    def step(self) -> isogeny.Degree:
        return isogeny.degree(4 if self.ell == 2 and self.e > 1 else self.ell)

    @cached_property
    def last_step(self) -> isogeny.Degree:
        return isogeny.degree(2) if self.ell == 2 and self.e % 2 else self.step

    @cached_property
    def procedures(self) -> tuple[ir.Procedure, ...]:
        return (
            *isogeny.multiplication(self.prime),
            *dict.fromkeys(self.step.procedures() + self.last_step.procedures()),
        )

    def multiply(self, target: int, source: int, times: int, from_root: bool = False) -> Call:
        """`times` edges of the strategy. The edge that leaves the root has the last isogeny's degree."""
        if self.step.degree == 4:
            times = 2 * times - (from_root and self.last_step.degree == 2)
        return Call("multiply", (target, source, times))

    def program(self, walk: Walk) -> ir.Program:
        summary = f"The {self.ell}^{self.e}-isogeny, as {self.leaves} steps."
        body = (*self._enter(), *self._walk(walk), *self._leave())
        buffers = (Buffer("a_out", True), Buffer("points_x", True), Buffer("a"), Buffer("kernel_x"))
        entries = ir.Procedure("chain", summary, (), body, buffers), self._rehearsal()
        slots = max(walk.slots + 1, REHEARSAL_ELEMENTS)  # the order check needs one more
        return prune(ir.Program((*self.procedures, *entries), (("point", slots), ("factors", slots))))

    def sketch(self) -> ir.Program:
        """The program of a few isogenies. It has every plan's kernels and flows, so it fixes the layout."""
        curves = sorted({0, self.leaves - 1})
        return self.program(Walk(tuple(Isogeny(curve, 1, ((0, 1),)) for curve in curves), 2))

    def _rehearsal(self) -> ir.Procedure:
        """Runs each procedure on arbitrary elements, briefly whatever the degree: the self-test."""
        step, last = replace(self.step, multiples=min(self.step.multiples, 3)), REHEARSAL_ELEMENTS - 1
        body = (
            ir.Loop("i", 0, last, (ir.Load(_POINT, Element("seeds", Var("i"))),)),
            ir.Load(_A, Element("seeds", last)),
            apply(trace(montgomery.curve_of), CURVE, _A),
            self.multiply(last, 0, 1),
            step.start(last),
            step.move_curve(),
            step.push(0, last),
            apply(trace(montgomery.coefficient), Cell("point", last), CURVE),
            *make_affine("point", REHEARSAL_ELEMENTS, "finite"),
            ir.Loop("i", 0, REHEARSAL_ELEMENTS, (ir.Store(Element("results", Var("i")), _POINT),)),
        )
        summary = "One short step on arbitrary elements, for the self-test."
        return ir.Procedure("rehearse", summary, (), body, (Buffer("results", True), Buffer("seeds")))

    def _enter(self) -> Iterator[Statement]:
        yield ir.Load(_A, Element("a"))
        yield ir.Loop("i", 0, self.points, (ir.Load(_POINT, Element("points_x", Var("i"))),))
        yield ir.Load(Cell("point", self.points), Element("kernel_x"))
        yield apply(trace(montgomery.curve_of), CURVE, _A)
        yield apply(trace(montgomery.discriminant), discriminant := Cell("discriminant"), CURVE)
        yield from _require_zero(discriminant, 0, False, Failure.SINGULAR)

    def _walk(self, walk: Walk) -> Iterator[Statement]:
        for move, following in zip(walk.moves, (*walk.moves[1:], None), strict=True):
            if isinstance(move, Multiply):
                yield self.multiply(move.target, move.source, move.times, from_root=move.start == 0)
                continue
            step = self.last_step if move.curve == self.leaves - 1 else self.step
            if move.curve == 0:
                yield ir.Note("The order is right if the first isogeny's kernel has its degree as order.")
                yield from self._check_order(step.degree, move.kernel, walk.slots)
            yield ir.Note(f"isogeny {move.curve + 1}")
            if move.curve == 0 and self.prime == 2:
                yield from origin.first_step(step, move.kernel, move.ranges, _A)
                continue
            yield step.start(move.kernel)
            if step.multiples or not isinstance(following, Isogeny):
                yield step.move_curve()
            yield from (step.push(start, stop) for start, stop in move.ranges)

    def _check_order(self, degree: int, slot: int, spare_slot: int) -> Iterator[Statement]:
        leaf = Cell("point", slot)
        if degree == 4:
            yield apply(DOUBLE, _PROBE, leaf, CURVE)
            leaf = _PROBE
        yield from _require_zero(leaf, 1, False, Failure.ORDER)
        if self.prime == 2:
            yield Test(origin.ABOVE_ORIGIN, leaf, 0)
            yield apply(DOUBLE, _PROBE, leaf, CURVE)
            yield from _require_zero(_PROBE, 1, True, Failure.ORDER)
        else:
            # A point of another order can turn an addition chain into (0 : 0), which is not infinity.
            yield self.multiply(spare_slot, slot, 1)
            yield from _require_zero(Cell("point", spare_slot), 1, True, Failure.ORDER)
            yield from _require_zero(Cell("point", spare_slot), 0, False, Failure.ORDER)

    def _leave(self) -> Iterator[Statement]:
        coefficient = Cell("point", self.points)
        yield ir.Note("The curve joins the points, to share their inversion.")
        yield apply(trace(montgomery.coefficient), coefficient, CURVE)
        # Two 2-isogenies give (-A, -x) where one 4-isogeny gives (A, x).
        negated = self.ell == 2 and self.e % 2 == 0
        yield from make_affine("point", self.points + 1, "finite", negated)
        yield Require("finite", True, Failure.POINT)
        yield ir.Reveal()
        yield ir.Store(Element("a_out"), coefficient)
        yield ir.Loop("i", 0, self.points, (ir.Store(Element("points_x", Var("i")), _POINT),))


def _require_zero(cell: Cell, slot: int, zero: bool, failure: Failure) -> tuple[Statement, ...]:
    return Test("zero", cell, slot), Require("zero", zero, failure)
