"""A chain of odd degree whose steps share one walk through the kernel between the codomain and all images."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ..algorithms.isogeny import CURVE, KERNEL
from ..algorithms.multiplication import SOURCE, TARGET, Multiplication
from ..algorithms.rehearsal import REHEARSAL_ELEMENTS, rehearsal
from ..algorithms.velu import CODOMAIN, Velu
from ..algorithms.velu_multiples import MULTIPLE, STRIDE, Progression
from ..algorithms.velu_plan import Machine, Plan, covering
from ..ir.numbers import Var
from ..ir.program import Procedure
from ..ir.statements import Call, Cell, Copy, Statement
from ..passes import moves
from .chain import Chain

# The self-test's points are arbitrary, so each backend must take the same multiples of them.
_REHEARSED_STEPS, _REHEARSED_BOX, _REHEARSED_PLAIN, _LEAST_BOXED = 4, 75, 11, 29
_MULTIPLIED = Cell("multiplied", None, "common")


@dataclass(frozen=True, kw_only=True)
class VeluChain(Chain):
    """Plan k is for k points, and the last for all counts from there on."""

    machine: Machine
    plans: tuple[Plan, ...]
    ladder: bool = True  # whether a ladder multiplies by ell, or else an addition chain

    fused = True

    def isogeny(self, leaf: int, start: int, stop: int) -> tuple[Statement, ...]:
        return (Call("isogeny", (self._entry(stop - start), leaf, start, stop)),)

    def forks(self, points: int) -> tuple[tuple[Call, ...], ...]:
        """The calls that run side by side in a step."""
        return self._velu(points).forks(self._entry(points), 0, points)

    def _entry(self, points: int) -> int:
        return min(points, len(self.plans) - 1)

    @property
    def _checks_aside(self) -> bool:
        """Whether the order check runs beside the baby steps."""
        return self.e == 1 and self.machine.tasks > 1

    @cached_property
    def _rehearsed(self) -> tuple[int, Plan]:
        if self.ell < _LEAST_BOXED:
            return (degree := min(self.ell, _REHEARSED_PLAIN)), covering((degree,), self.ways, 0, 0)
        rows, paired = _REHEARSED_STEPS // self.ways, max(plan.paired for plan in self.plans)
        box = covering((_REHEARSED_BOX,), self.ways, rows, rows)
        if any(plan.cluster for plan in self.plans):
            return _REHEARSED_BOX, box._replace(group=rows, cluster=rows // 2)
        return _REHEARSED_BOX, box._replace(group=2 + paired, paired=paired)

    def _velu(self, slots: int) -> Velu:
        degree, plan = self._rehearsed
        degrees = (*((self.ell,) for _ in self.plans), (degree,))
        scale = Progression(self.ways).scale_stride(self.ell)
        aside = (Copy(STRIDE, MULTIPLE), scale, Copy(_MULTIPLIED, STRIDE)) if self._checks_aside else ()
        return Velu(
            degrees, self.ways, slots, tasks=self.machine.tasks, aside=aside, plans=(*self.plans, plan)
        )

    def _steps(self, slots: int) -> tuple[tuple[Procedure, ...], tuple[tuple[str, int], ...]]:
        velu = self._velu(slots - 1)
        entry, leaf, start, stop = map(Var, parameters := ("entry", "leaf", "start", "stop"))
        body = Copy(KERNEL, Cell("point", leaf)), velu.call(entry, start, stop), Copy(CURVE, CODOMAIN)
        step = Procedure(
            "isogeny", "Moves the curve and point[start..stop) by point[leaf].", parameters, body
        )
        return (*velu.procedures, step, *self.multiplication.procedures), velu.array_sizes

    @cached_property
    def multiplication(self) -> Multiplication:
        ladder = Copy(STRIDE, SOURCE), Progression(self.ways).scale_stride(self.ell), Copy(TARGET, STRIDE)
        return Multiplication(self.ell, self.ways, ladder if self.ladder else ())

    def _rehearsal(self) -> Procedure:
        last = REHEARSAL_ELEMENTS - 1
        return rehearsal(self.multiply(last, 0, 1), Call("isogeny", (len(self.plans), last, 0, last)))

    def _walk(self, core_moves: tuple[moves.Move, ...], spare_slot: int) -> Iterator[Statement]:
        """A slot that lies between two runs of live points is pushed with them."""
        pushed: dict[int, list[int]] = {}
        for move in core_moves:
            if isinstance(move, moves.Push):
                pushed.setdefault(move.curve, []).extend((move.start, move.stop))
        for move in core_moves:
            if isinstance(move, moves.Multiply):
                yield from self.lower(move)
            elif isinstance(move, moves.Construct):
                ends = pushed.get(move.curve, [0])
                step = self.isogeny(move.kernel, min(ends), max(ends))
                if self._checks_aside:
                    yield from (*step, *self._check_multiple(Cell("point", move.kernel), _MULTIPLIED))
                else:
                    yield from self._check_order(self.ell, move.kernel, spare_slot) if not move.curve else ()
                    yield from step
