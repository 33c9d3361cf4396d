"""The program of a `chain` block: check the inputs, walk the isogenies, return to affine coordinates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

from ..algorithms import origin
from ..algorithms.addition_chain import DOUBLE
from ..algorithms.affine import make_affine
from ..algorithms.checks import require_zero
from ..algorithms.isogeny import CURVE
from ..algorithms.rehearsal import REHEARSAL_ELEMENTS, rehearsal
from ..algorithms.route import Route
from ..formulas import montgomery
from ..ir import statements as ir
from ..ir.numbers import Secret, Var
from ..ir.program import Procedure, Program
from ..ir.statements import Cell, Element, Failure, Require, Statement, Test, apply
from ..ir.trace import trace
from ..passes import moves
from ..passes.moves import Walk
from ..passes.prune import prune

_A, _PROBE, _POINT = Cell("a"), Cell("probe"), Cell("point", Var("i"))
_FINITE = Secret("finite")


@dataclass(frozen=True)
class Chain(Route):
    fused: ClassVar[bool] = False  # whether points can be pushed only together with making the codomain

    def isogeny(self, leaf: int, start: int, stop: int) -> tuple[Statement, ...]:
        """A whole step."""
        pushes = (self.step.push(start, stop),) if start < stop else ()
        return self.step.start(leaf), *self.step.move_curve(), *pushes

    def program(self, walk: Walk, team: Walk | None = None) -> Program:
        """The chain on one core, and on a team of cores if there is one."""
        # The order check takes one more slot.
        slots = max(walk.slots, team.slots if team else 0, REHEARSAL_ELEMENTS - 1) + 1
        steps, arrays = self._steps(slots)
        sizes = [("point", slots), *arrays, *(self.box_sizes(team) if team else ())]

        def body(core_moves: tuple[moves.Move, ...], leads: bool) -> tuple[Statement, ...]:
            return *(self._enter() if leads else ()), *self._walk(core_moves, slots - 1)

        walks = [Procedure("walk", f"The {self.leaves} steps on one core.", (), body(walk.cores[0], True))]
        cores = team.cores if team else ()
        for core, core_moves in enumerate(cores):
            role = "it works on the points that it is lent" if core else "it leads"
            summary = f"Core {core} of {len(cores)}: {role}."
            walks.append(Procedure(f"core_{core}", summary, (), body(core_moves, not core), core=core))
        start = ir.Team(tuple(p.name for p in walks[1:]), ir.Call("walk")) if team else ir.Call("walk")
        buffers = ("a_out", "points_x", "a", "kernel_x")
        entry = Procedure("chain", f"The {self.ell}^{self.e}-isogeny.", (), (start, *self._leave()), buffers)
        return prune(Program((*steps, *walks, entry, self._rehearsal()), tuple(sizes), self.ways))

    def sketch(self) -> Program:
        """The program of two isogenies. It has every plan's kernels and flows, so it fixes the layout."""
        steps = (
            (moves.Construct(c, 1), moves.Codomain(c), moves.Push(c, 0, 1)) for c in (0, self.leaves - 1)
        )
        return self.program(Walk((sum(steps, ()),)))

    def _steps(self, slots: int) -> tuple[tuple[Procedure, ...], tuple[tuple[str, int], ...]]:
        """The procedures that a walk calls, and the sizes of their arrays."""
        return self.procedures, (("factors", slots),)

    def _walk(self, core_moves: tuple[moves.Move, ...], spare_slot: int) -> Iterator[Statement]:
        for move in moves.resumed(core_moves):
            yield from self._lower(move, spare_slot)

    def _rehearsal(self) -> Procedure:
        """Runs each procedure, briefly whatever the degree."""
        step, last = replace(self.step, multiples=min(self.step.multiples, 3)), REHEARSAL_ELEMENTS - 1
        return rehearsal(self.multiply(last, 0, 1), step.start(last), *step.move_curve(), step.push(0, last))

    def _enter(self) -> Iterator[Statement]:
        yield ir.Load(_A, Element("a"))
        yield ir.Loop("i", 0, self.points, (ir.Load(_POINT, Element("points_x", Var("i"))),))
        yield ir.Load(Cell("point", self.points), Element("kernel_x"))
        yield apply(trace(montgomery.curve_of), CURVE, _A)
        yield apply(trace(montgomery.discriminant), discriminant := Cell("discriminant"), CURVE)
        yield from require_zero(discriminant, 0, False, Failure.SINGULAR)

    def _lower(self, move: moves.Move, spare_slot: int) -> Iterator[Statement]:
        match move:
            case moves.Construct(0, kernel):
                step = self.step_from(0)
                yield ir.Note("The order is right if the first isogeny's kernel has its degree as order.")
                yield from self._check_order(step.degree, kernel, spare_slot)
                yield ir.Note("isogeny 1")
                yield from origin.start(step, kernel, _A) if self.prime == 2 else (step.start(kernel),)
            case moves.Codomain(0) if self.prime == 2:
                pass  # origin.start has made it
            case moves.Push(0, start, stop) if self.prime == 2:
                yield origin.push(self.step_from(0), start, stop, _A)
            case _:
                yield from self.lower(move)

    def _check_order(self, degree: int, slot: int, spare_slot: int) -> Iterator[Statement]:
        leaf = Cell("point", slot)
        if degree == 4:
            yield apply(DOUBLE, _PROBE, leaf, CURVE)
            leaf = _PROBE
        if self.prime == 2:
            yield from require_zero(leaf, 1, False, Failure.ORDER)
            yield Test(origin.ABOVE_ORIGIN, leaf, 0)
            yield apply(DOUBLE, _PROBE, leaf, CURVE)
            yield from require_zero(_PROBE, 1, True, Failure.ORDER)
        else:
            yield self.multiply(spare_slot, slot, 1)
            yield from self._check_multiple(leaf, Cell("point", spare_slot))

    def _check_multiple(self, leaf: Cell, multiple: Cell) -> Iterator[Statement]:
        """A point of another order can turn an addition chain into (0 : 0), which is not infinity."""
        if self.e > 1:  # or else it is the caller's own finite point
            yield from require_zero(leaf, 1, False, Failure.ORDER)
        yield from require_zero(multiple, 1, True, Failure.ORDER)
        yield from require_zero(multiple, 0, False, Failure.ORDER)

    def _leave(self) -> Iterator[Statement]:
        coefficient = Cell("point", self.points)
        yield ir.Note("The curve joins the points, to share their inversion.")
        yield apply(trace(montgomery.coefficient), coefficient, CURVE)
        # Two 2-isogenies give (-A, -x) where one 4-isogeny gives (A, x).
        negated = self.ell == 2 and self.e % 2 == 0
        yield from make_affine("point", self.points + 1, _FINITE, negated)
        yield Require(_FINITE, Failure.POINT)
        yield ir.Reveal()
        yield ir.Store(Element("a_out"), coefficient)
        yield ir.Loop("i", 0, self.points, (ir.Store(Element("points_x", Var("i")), _POINT),))
