"""A chain of isogenies of one prime degree, and the statements that carry out a planned walk along it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ..ir import statements as ir
from ..ir.program import Procedure
from ..ir.statements import Call, Cell, Statement
from ..passes import moves
from ..passes.moves import Walk
from . import isogeny
from .isogeny import CURVE
from .multiplication import Multiplication


@dataclass(frozen=True)
class Route:
    """Degree 2 runs as 4-isogenies, which cost less. If e is odd, one 2-isogeny comes last, or first."""

    ell: int
    e: int
    points: int
    short_step_first: bool = False
    ways: int = 1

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
    def _short_step(self) -> isogeny.Degree:
        return isogeny.degree(2) if self.ell == 2 and self.e % 2 else self.step

    def step_from(self, curve: int) -> isogeny.Degree:
        return self._short_step if curve == (0 if self.short_step_first else self.leaves - 1) else self.step

    @cached_property
    def multiplication(self) -> Multiplication:
        return Multiplication(self.prime, self.ways)

    @cached_property
    def procedures(self) -> tuple[Procedure, ...]:
        steps = dict.fromkeys(self.step.procedures() + self._short_step.procedures())
        return (*self.multiplication.procedures, *steps)

    def factors_in(self, times: int, from_root: bool) -> int:
        """Of the prime, in so many edges of the strategy. The root's edge has the last isogeny's degree."""
        if self.step.degree != 4:
            return times
        return 2 * times - (from_root and self.step_from(self.leaves - 1).degree == 2)

    def multiply(
        self, target: int, source: int, times: int, from_root: bool = False, resumes: bool = False
    ) -> Call:
        return self.multiplication.call(target, source, self.factors_in(times, from_root), resumes)

    def box_sizes(self, team: Walk) -> Iterator[tuple[str, int]]:
        for kind in ("ring", "mail", "curve"):
            yield from ((cell.name, team.boxes(kind)) for cell in self._cells_of(moves.Box(kind, 0)))

    def lower(self, move: moves.Move) -> Iterator[Statement]:
        match move:
            case moves.Multiply(target, source, times, from_root, resumes):
                yield self.multiply(target, source, times, from_root, resumes)
            case moves.Construct(curve, kernel):
                yield from (ir.Note(f"isogeny {curve + 1}"), self.step_from(curve).start(kernel))
            case moves.Codomain(curve):
                yield from self.step_from(curve).move_curve()
            case moves.Push(curve, start, stop):
                yield self.step_from(curve).push(start, stop)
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
        return (Cell(f"{box.kind}_box", box.number, "box"),)
