"""Schedules of a chain's operations, and the model that prices them.

Vertex (i, j) is [ell^j]R on the i-th curve, with i + j < e. Vertex (0, 0) is given, and the leaf
(i, e - 1 - i) is the kernel of the i-th isogeny.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple


class Task(NamedTuple):
    """Makes vertex (i, j): "mul" from (i, j - 1); "eval" from (i - 1, j) and the leaf of curve i - 1."""

    kind: Literal["mul", "eval"]
    i: int
    j: int

    @property
    def source(self) -> tuple[int, int]:
        return (self.i, self.j - 1) if self.kind == "mul" else (self.i - 1, self.j)


@dataclass(frozen=True)
class CostModel:
    """Integer costs in any one unit; eval[n - 1] is n evaluations of one isogeny at once on one core.

    `codomain` is the part of `construct` that a walk pays only on a curve with multiplications.
    """

    mul: int
    eval: tuple[int, ...]
    construct: int = 0
    sync: int = 0
    codomain: int = 0

    def __post_init__(self) -> None:
        if not self.eval or min(self.mul, *self.eval) <= 0 or min(self.construct, self.sync) < 0:
            raise ValueError("mul and eval must be positive, and construct and sync not negative")

    def batch_costs(self, longest: int) -> list[int]:
        """The cost of 0 to `longest` evaluations on one core: the cheapest split, spare lanes allowed."""
        costs = [0]
        for count in range(1, longest + 1):
            costs.append(min(cost + costs[max(count - lanes, 0)] for lanes, cost in enumerate(self.eval, 1)))
        return costs

    def useful_lanes(self) -> list[int]:
        """The batch sizes that are cheaper, for each evaluation, than every smaller one."""
        useful = [1]
        for lanes, cost in enumerate(self.eval, 1):
            if cost * useful[-1] < self.eval[useful[-1] - 1] * lanes:
                useful.append(lanes)
        return useful


@dataclass(frozen=True)
class Problem:
    """A chain of `leaves` isogenies to run on `cores`, pushing `points` extra points through each."""

    leaves: int
    costs: CostModel
    cores: int = 1
    points: int = 0

    def __post_init__(self) -> None:
        if self.leaves < 1 or self.cores < 1 or self.points < 0:
            raise ValueError("a chain needs at least one leaf and one core, and no negative point count")


@dataclass(frozen=True)
class Schedule:
    """Rounds of tasks; a task's inputs come from earlier rounds.

    In a round a core does one multiplication or one evaluation; if `eval` is a list, a batch of evaluations
    of one isogeny, of any size.
    """

    rounds: tuple[tuple[Task, ...], ...]

    def __str__(self) -> str:
        return "\n".join(
            f"{number}: " + "  ".join(f"{kind}({i}, {j})" for kind, i, j in tasks)
            for number, tasks in enumerate(self.rounds)
        )
