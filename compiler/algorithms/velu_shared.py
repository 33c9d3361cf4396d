"""The cells and tables that all parts of an odd-degree isogeny share."""

from dataclasses import dataclass, replace
from functools import cached_property

from ..formulas import pairs
from ..ir.numbers import Integers, Number, Public, Secret, Var
from ..ir.statements import Cell, Elements, Fetch
from ..ir.trace import trace
from .velu_multiples import Progression
from .velu_plan import Machine, Plan

DEGREE = Secret("velu_degree")
LONE = Public("velu_lone")  # whether the last cell has one point in all its ways, whatever the spread
# Bounds go by name: SCRATCH holds only products, PAIRS sums of two, and WORK sums of three.
SCRATCH, PAIRS = Cell("velu_scratch"), Cell("velu_pairs")
# What the kernel's multiples have brought so far to the codomain, and to each cell of points.
CURVE_FACTORS, FACTORS = Cell("velu_curve_factors"), Cell("velu_factors")
GIANTS = Cell("velu_giants")  # two rows for each giant step of a group
PRODUCT, SQUARES = trace(pairs.product), trace(pairs.squares)
CURVE_PRODUCT = replace(PRODUCT, name="curve_product")  # its operands are larger, and may need carries
JOB = ("task", "plan", "start", "count")
OF_JOB = TASK, PLAN, START, COUNT = tuple(map(Var, JOB))

_BITS = Elements("velu_bits", ((0, 0), (1, 0)))
_NO_FOREST = {"trees": 0, "pairs": 0, "depth": 0, "series": 0, "heap": 0}


def constant(target: Cell, first: int, second: int) -> Fetch:
    """Zeros and ones."""
    return Fetch(target, _BITS, first, second)


def _sizes(plan: Plan) -> dict[str, int]:
    if not plan.cluster:
        return _NO_FOREST | {"table": plan.babies * plan.powers, "polynomial": plan.group + 2}
    forest = plan.forest
    sizes = {"pairs": forest.pairs, "depth": forest.depth, "series": forest.series, "heap": forest.rows}
    return sizes | {"trees": 1, "table": 0, "polynomial": 0}


@dataclass(frozen=True)
class Setting:
    """The plans that a program can follow, each with the degrees that it is for."""

    machine: Machine
    plans: tuple[tuple[tuple[int, ...], Plan], ...]

    def __getitem__(self, name: str) -> Number:
        """A number of the plan at hand. One that all plans share is a constant, and its branches go."""
        values = self._columns[name]
        return values[0] if len(set(values)) == 1 else Integers(f"velu_plan_{name}", values)[PLAN]

    def most(self, name: str) -> int:
        return max(self._columns[name])

    @cached_property
    def _columns(self) -> dict[str, tuple[int, ...]]:
        rows = [
            plan._asdict()
            | _sizes(plan)
            | {"powers": plan.powers}
            | {"low": min(degrees), "high": max(degrees), "top": max(degrees).bit_length() - 1}
            | {"hidden": (min(degrees) ^ max(degrees)).bit_length()}
            for degrees, plan in self.plans
        ]
        return {name: tuple(row[name] for row in rows) for name in rows[0]}

    @property
    def progression(self) -> Progression:
        return Progression(self.machine.ways, self.machine.tasks)

    @property
    def lone(self) -> Number:
        return LONE if self.machine.spread > 1 else 0

    def shared(self, name: str) -> Cell:
        return Cell(f"velu_{name}", None, "common" if self.machine.tasks > 1 else "own")

    def point(self, number: Number) -> Cell:
        """One of those that are being pushed."""
        return self.shared("points")[number] if self.machine.tasks > 1 else Cell("point", START + number)
