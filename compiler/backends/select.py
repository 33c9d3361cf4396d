"""Chooses each backend's limb layout for a program, and prices the program's kernels in it."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..ir import program as ir
from ..ir.packed import PackedKernel
from ..passes.bounds import ABSORB, Overflow, StepBounds, bound_program
from ..passes.packing import gather_cost, pack
from ..passes.tally import tally
from .avx2 import Avx2
from .ifma import Ifma
from .layout import Layout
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
    program: ir.Program
    bounds: Mapping[str, tuple[StepBounds, ...]]

    @staticmethod
    def of(layout: Layout, program: ir.Program) -> "Target":
        return Target(layout, program, bound_program(program, layout))

    @property
    def kernels(self) -> dict[str, PackedKernel]:
        return {kernel.name: pack(kernel) for kernel in (ABSORB, *self.program.kernels())}

    def work(self, *body: ir.Statement) -> Work:
        layout, kernels = self.layout, self.kernels
        cost = steps = multiplies = useful = 0
        for (name, ways), calls in tally(self.program, body, layout.ways, layout.coefficients).items():
            packed = kernels[name]
            carries = sum(operand.carry for step in self.bounds[name] for operand in step.operands)
            cost += calls * layout.row_limbs * (gather_cost(packed) + 6 * carries + 4 * (ways - 1))
            for step in packed.steps:
                shape = step.right is None, ways, sum(product is not None for product in step.products)
                steps += calls
                cost += calls * layout.step_cost(*shape)
                multiplies += calls * layout.multiplies(*shape)
                useful += calls * layout.useful_lanes(*shape)
        return Work(cost, steps, multiplies, useful)


def choose_layout(
    backend: type[Layout], p: int, program: ir.Program, hot: tuple[ir.Statement, ...]
) -> Target:
    """The layout that runs the `hot` statements fastest, carries included, and cannot overflow."""

    def floor(layout: Layout) -> int:
        return layout.step_cost(True, 1, 2) + 2 * layout.step_cost(False, 1, 2)

    accepted: list[Target] = []
    for layout in sorted(backend.candidates(p), key=floor):
        # Carries add less than a quarter, so a layout this far behind cannot win.
        if accepted and 4 * floor(layout) > 5 * floor(accepted[0].layout):
            break
        try:
            accepted.append(Target.of(layout, program))
        except Overflow:
            continue
    return min(accepted, key=lambda target: target.work(*hot).cost)
