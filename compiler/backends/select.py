"""Chooses each backend's limb layout for a program, and prices the program's kernels in it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ..ir import statements as ir
from ..ir.packed import PackedKernel
from ..ir.program import Program
from ..passes.bounds import ABSORB, Overflow, StepBounds, bound_program
from ..passes.packing import gather_cost, pack
from ..passes.tally import Counts, Tallies
from .avx2 import Avx2
from .ifma import Ifma
from .layout import Layout, Shape
from .scalar import Scalar

BACKENDS: tuple[type[Layout], ...] = (Ifma, Avx2, Scalar)  # fastest first
_ABSORBING = ("Load", "Solve", "Draw")


class Work(NamedTuple):
    cost: int
    steps: int
    multiplies: int
    useful_lanes: int


@dataclass(frozen=True)
class Target:
    """A program in a layout that the bounds pass has accepted."""

    layout: Layout
    program: Program
    bounds: Mapping[str, tuple[StepBounds, ...]]

    @staticmethod
    def of(layout: Layout, program: Program) -> "Target":
        return Target(layout, program, bound_program(program, layout))

    def with_program(self, program: Program) -> "Target":
        """One like this. Even a part of it may overflow: smaller values put off a carry, and then grow."""
        try:
            return Target.of(self.layout, program)
        except Overflow:
            return Target.of(replace(self.layout, carries_eagerly=True), program)

    @cached_property
    def kernels(self) -> dict[str, PackedKernel]:
        return {kernel.name: pack(kernel) for kernel in (ABSORB, *self.program.kernels())}

    @cached_property
    def widths(self) -> dict[str, list[int]]:
        """Of the C functions that each kernel needs."""
        asked = {(ABSORB.name, 1)}
        for statement in self.program.statements():
            if isinstance(statement, ir.Apply):
                asked.add((statement.kernel.name, statement.width))
            elif isinstance(statement, ir.Each):
                asked.add((statement.apply.kernel.name, min(self.layout.ways, 2)))
        step_width = self.layout.step_width
        return {name: sorted({step_width(w) for known, w in asked if known == name}) for name in self.kernels}

    @cached_property
    def tallies(self) -> Tallies:
        return Tallies(self.program)

    def work(self, *body: ir.Statement) -> Work:
        return self.work_of(self.tallies.of(*body))

    def work_of(self, tally: Counts) -> Work:
        total = [0, 0, 0, 0]
        for key, calls in tally.items():
            if key not in self._known_work:
                self._known_work[key] = self._work_of_one(*key)
            total = [so_far + calls * each for so_far, each in zip(total, self._known_work[key], strict=True)]
        return Work(*total)

    @cached_property
    def _known_work(self) -> dict[tuple[str, int], Work]:
        return {}

    def _work_of_one(self, name: str, width: int) -> Work:
        layout = self.layout
        if not width:
            absorbed = self.work_of({(ABSORB.name, 1): layout.coefficients * (name in _ABSORBING)})
            return absorbed._replace(cost=absorbed.cost + layout.operation_cost(name))
        packed = self.kernels[name]
        carries = sum(operand.carry for step in self.bounds.get(name, ()) for operand in step.operands)
        cost = layout.row_limbs * (gather_cost(packed) + 6 * carries + 4 * (width > 1))
        multiplies = useful = 0
        for step in packed.steps:
            summed = bool(packed.kernel.terms) and step is packed.steps[-1]
            step_cost, step_multiplies, step_useful = layout.step_work(
                step, packed.width_of(step, width), summed
            )
            cost, multiplies, useful = cost + step_cost, multiplies + step_multiplies, useful + step_useful
        return Work(cost, len(packed.steps), multiplies, useful)


def backends_up_to(vector: int) -> list[type[Layout]]:
    return [backend for backend in BACKENDS if backend.vector <= vector]


def choose_layout(
    backend: type[Layout], p: int, shape: Shape, program: Program, hot: tuple[ir.Statement, ...]
) -> Target:
    """The layout that runs the `hot` statements fastest, carries included, and cannot overflow."""

    def floor(layout: Layout) -> int:
        return layout.step_cost(True, 1, 2) + 2 * layout.step_cost(False, 1, 2)

    tally, first = Tallies(program).of(*hot), None
    best: tuple[int, Target] | None = None
    for layout in sorted(backend.candidates(p, shape), key=floor):
        # Carries add less than a quarter, so a layout this far behind cannot win.
        if first and 4 * floor(layout) > 5 * floor(first):
            break
        if best and Target(layout, program, {}).work_of(tally).cost >= best[0]:  # even with no carry at all
            continue
        try:
            target = Target.of(layout, program)
        except Overflow:
            continue
        first, cost = first or layout, target.work_of(tally).cost
        if not best or cost < best[0]:
            best = cost, target
    assert best, "one candidate is roomy enough for any program"
    return best[1]
