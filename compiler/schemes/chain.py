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
from ..passes import moves
from ..passes.moves import Walk
from ..passes.prune import prune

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

    def program(self, walk: Walk, team: Walk | None = None) -> ir.Program:
        """The chain on one core, and on a team of cores if there is one."""
        slots = (
            max(walk.slots, team.slots if team else 0, REHEARSAL_ELEMENTS - 1) + 1
        )  # one for the order check
        sizes = [("point", slots), ("factors", slots)]
        buffers = (Buffer("a_out", True), Buffer("points_x", True), Buffer("a"), Buffer("kernel_x"))

        def body(core_moves: tuple[moves.Move, ...], leads: bool) -> tuple[Statement, ...]:
            middle = [statement for move in core_moves for statement in self._lower(move, slots - 1)]
            return (*self._enter(), *middle, *self._leave()) if leads else tuple(middle)

        summary = f"The {self.ell}^{self.e}-isogeny, as {self.leaves} steps."
        entries = [ir.Procedure("chain", summary, (), body(walk.cores[0], True), buffers), self._rehearsal()]
        if team:
            for kind in ("ring", "mail", "curve"):
                sizes += [(cell.name, team.boxes(kind)) for cell in self._cells_of(moves.Box(kind, 0))]
            for core, core_moves in enumerate(team.cores):
                summary = f"Core {core} of {len(team.cores)}: " + (
                    "it works on the points that it is lent." if core else "it leads."
                )
                entries.append(
                    ir.Procedure(
                        f"core_{core}", summary, (), body(core_moves, not core), () if core else buffers, core
                    )
                )
        return prune(ir.Program((*self.procedures, *entries), tuple(sizes)))

    def sketch(self) -> ir.Program:
        """The program of two isogenies. It has every plan's kernels and flows, so it fixes the layout."""
        steps = (
            (moves.Construct(c, 1), moves.Codomain(c), moves.Push(c, 0, 1)) for c in (0, self.leaves - 1)
        )
        return self.program(Walk((sum(steps, ()),)))

    def _rehearsal(self) -> ir.Procedure:
        """Runs each procedure on arbitrary elements, briefly whatever the degree: the self-test."""
        step, last = replace(self.step, multiples=min(self.step.multiples, 3)), REHEARSAL_ELEMENTS - 1
        body = (
            ir.Loop("i", 0, last, (ir.Load(_POINT, Element("seeds", Var("i"))),)),
            ir.Load(_A, Element("seeds", last)),
            apply(trace(montgomery.curve_of), CURVE, _A),
            self.multiply(last, 0, 1),
            step.start(last),
            *step.move_curve(),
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

    def _lower(self, move: moves.Move, spare_slot: int) -> Iterator[Statement]:
        match move:
            case moves.Multiply(target, source, times, from_root):
                yield self.multiply(target, source, times, from_root)
            case moves.Construct(0, kernel):
                step = self._step_from(0)
                yield ir.Note("The order is right if the first isogeny's kernel has its degree as order.")
                yield from self._check_order(step.degree, kernel, spare_slot)
                yield ir.Note("isogeny 1")
                yield from origin.start(step, kernel, _A) if self.prime == 2 else (step.start(kernel),)
            case moves.Construct(curve, kernel):
                yield from (ir.Note(f"isogeny {curve + 1}"), self._step_from(curve).start(kernel))
            case moves.Codomain(0) if self.prime == 2:
                pass  # origin.start has made it
            case moves.Codomain(curve):
                yield from self._step_from(curve).move_curve()
            case moves.Push(0, start, stop) if self.prime == 2:
                yield origin.push(self._step_from(0), start, stop, _A)
            case moves.Push(curve, start, stop):
                yield self._step_from(curve).push(start, stop)
            case moves.Send(_, ("ring", at)):
                yield self.step.publish(at)
            case moves.Receive(_, ("ring", at)):
                yield self.step.adopt(at)
            case moves.Send(_, box, slot) | moves.Receive(_, box, slot):
                own, (shared,) = CURVE if box.kind == "curve" else Cell("point", slot), self._cells_of(box)
                yield ir.Copy(shared, own) if isinstance(move, moves.Send) else ir.Copy(own, shared)
            case moves.Prefetch(box, writing):
                yield from (ir.Prefetch(cell, writing) for cell in self._cells_of(box))
            case moves.Signal(level):
                yield ir.Signal(level)
            case moves.Wait(core, level):
                yield ir.Wait(core, level)

    def _cells_of(self, box: moves.Box) -> tuple[Cell, ...]:
        if box.kind == "ring":
            return self.step.ring(box.number)
        return (Cell(f"{box.kind}_box", box.number, shared=True),)

    def _step_from(self, curve: int) -> isogeny.Degree:
        return self.last_step if curve == self.leaves - 1 else self.step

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
