"""Optimal canonical strategies when curves are worked one after another.

One recurrence, the thesis's 5.3.1, covers Algorithm 3.2 (serial), Algorithm 3.3 (PCP) and n-way costs:
    C(e, r) = min over n of  C(n, r + 1) + C(e - n, r) + (e - n) * mul + column(r + 1)
where r rows pass above the triangle and column(n) is the cost of n evaluations on one curve.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..passes.schedule import Problem, Schedule, Task
from ..passes.strategy import SplitRule, Strategy, canonical_strategy
from .effort import Generator


class SplitTable:
    """The recurrence solved for every triangle of up to len(column) leaves.

    A right part of more than one leaf opens a new run of multiplications, which may cost `opening` more.
    """

    def __init__(self, mul: int, column: Sequence[int], opening: int = 0) -> None:
        self.leaves = len(column)
        self._reaching = np.arange(self.leaves + 1, dtype=np.int64) * mul  # a right part, by its size
        self._reaching[2:] += opening
        self._splits: dict[tuple[int, int], list[int]] = {}
        self._column = np.array([*column, column[-1]], dtype=np.int64)
        self._states, self._period, self._rise = _periodic_tail(self._column[:-1])
        self._costs = np.zeros((self._states + 1, self.leaves + 1), dtype=np.int64)
        # C(n, r) + n * mul, stored backwards so that both terms of the sum are read forwards.
        right = np.full((self._states, self.leaves + 1), mul, dtype=np.int64)
        for size in range(2, self.leaves + 1):
            rows = self._states if self._period else self.leaves - size + 1
            sums = self._costs[1 : rows + 1, 1:size] + right[:rows, self.leaves - size + 1 : self.leaves]
            self._costs[:rows, size] = sums.min(axis=1) + self._column[1 : rows + 1]
            right[:rows, self.leaves - size] = self._costs[:rows, size] + self._reaching[size]
            if self._period:
                self._costs[rows, size] = self._costs[rows - self._period, size] + (size - 1) * self._rise

    @property
    def costs(self) -> NDArray[np.int64]:
        """The optimum for each number of leaves."""
        return self._costs[0, :]

    def best_splits(self, size: int, above: int) -> list[int]:
        """Every optimal size of the left part, ascending."""
        if above >= self._states:
            above = self._states - self._period + (above - self._states) % self._period
        if (size, above) not in self._splits:
            right = self._costs[above, size - 1 : 0 : -1] + self._reaching[size - 1 : 0 : -1]
            sums = self._costs[above + 1, 1:size] + right
            self._splits[size, above] = (np.flatnonzero(sums == sums.min()) + 1).tolist()
        return self._splits[size, above]

    def first_split(self, size: int, above: int) -> int:
        """The tie-break of the thesis's algorithms."""
        return self.best_splits(size, above)[0]

    def random_rule(self, generator: Generator) -> SplitRule:
        """Random tie-breaks. Each rule leans its own way, since large left parts often schedule better."""
        lean = generator.below(8)

        def split(size: int, above: int) -> int:
            tied = self.best_splits(size, above)
            return tied[-1] if generator.below(8) < lean else generator.choice(tied)

        return split


def _periodic_tail(column: NDArray[np.int64]) -> tuple[int, int, int]:
    """(states, period, rise), where column[n + period] = column[n] + rise for every n > states - period.

    `period` more rows above then add `rise` to every curve and change no choice, so only `states` values of r
    need solving. The period is 0 if there is none to exploit.
    """
    best = (len(column) - 1, 0, 0)
    for period in range(1, len(column) // 2):
        if period >= best[0]:
            break
        rises = column[1 + period :] - column[1:-period]
        irregular = np.flatnonzero(rises != rises[-1])
        states = period + (int(irregular[-1]) + 1 if irregular.size else 0)
        if states < best[0]:
            best = (states, period, int(rises[-1]))
    return best


def serial_table(leaves: int, mul: int, evaluation: int) -> SplitTable:
    return SplitTable(mul, range(0, leaves * evaluation, evaluation))


def per_curve_table(problem: Problem) -> SplitTable:
    """The optimum when the cores share each curve's evaluations and multiplications run alone."""
    costs, cores, points = problem.costs, problem.cores, problem.points
    batch_cost = costs.batch_costs(problem.leaves + points)

    def round_cost(count: int) -> int:
        return min(batch_cost[count], batch_cost[-(-count // cores)] + costs.sync)

    def column_cost(count: int) -> int:
        if len(costs.eval) > 1:
            return round_cost(count + points)
        full, first = divmod(count - 1, cores)
        return round_cost(first + 1 + points) + (full * round_cost(cores) if full else 0)

    return SplitTable(costs.mul, [0, *map(column_cost, range(1, problem.leaves))], costs.codomain)


def tasks_by_curve(strategy: Strategy) -> list[tuple[list[Task], list[Task]]]:
    """For each curve, its multiplications and the evaluations of its isogeny, both by ascending j."""
    curves: list[tuple[list[Task], list[Task]]] = [([], []) for _ in range(strategy.leaves)]
    for task in sorted(strategy.tasks):
        if task.kind == "mul":
            curves[task.i][0].append(task)
        else:
            curves[task.i - 1][1].append(task)
    return curves


def per_curve_schedule(table: SplitTable, width: int) -> Schedule:
    """Curve by curve: its multiplications one a round, then its evaluations, `width` a round."""
    rounds: list[tuple[Task, ...]] = []
    for muls, evals in tasks_by_curve(canonical_strategy(table.leaves, table.first_split)):
        rounds += ((task,) for task in muls)
        # The short round goes first, where pushed points can fill it.
        rounds += reversed([tuple(evals[at : at + width]) for at in range(0, len(evals), width)])
    return Schedule(tuple(rounds))


def plan_serial(problem: Problem) -> Schedule:
    return per_curve_schedule(serial_table(problem.leaves, problem.costs.mul, problem.costs.eval[0]), 1)


def plan_per_curve(problem: Problem) -> Schedule:
    width = problem.cores if len(problem.costs.eval) == 1 else problem.leaves
    return per_curve_schedule(per_curve_table(problem), width)
