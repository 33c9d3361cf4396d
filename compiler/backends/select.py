"""Chooses each backend's limb layout for a program, and prices the program's kernels in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ..ir import statements as ir
from ..ir.packed import PackedKernel
from ..ir.program import Program
from ..passes.bounds import ABSORB, Overflow, StepBounds, bound_program
from ..passes.packing import gather_cost, pack
from ..passes.tally import Tallies, Tally
from .avx2 import Avx2
from .ifma import Ifma
from .layout import Layout, Shape
from .scalar import Scalar

BACKENDS: tuple[type[Layout], ...] = (Ifma, Avx2, Scalar)  # fastest first


@dataclass(frozen=True)
class Work:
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

    def work_of(self, tally: Tally) -> Work:
        layout, tally = self.layout, tally.copy()
        tally[ABSORB.name, 1] += layout.coefficients * sum(
            tally[name, 0] for name in ("Load", "Solve", "Draw")
        )
        cost = steps = multiplies = useful = 0
        for (name, width), calls in tally.items():
            if not width:
                cost += calls * layout.operation_cost(name)
                continue
            packed = self.kernels[name]
            carries = sum(operand.carry for step in self.bounds.get(name, ()) for operand in step.operands)
            cost += calls * layout.row_limbs * (gather_cost(packed) + 6 * carries + 4 * (width > 1))
            for step in packed.steps:
                summed = bool(packed.kernel.terms) and step is packed.steps[-1]
                step_cost, step_multiplies, step_useful = layout.step_work(
                    step, packed.width_of(step, width), summed
                )
                steps, cost = steps + calls, cost + calls * step_cost
                multiplies, useful = multiplies + calls * step_multiplies, useful + calls * step_useful
        return Work(cost, steps, multiplies, useful)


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
