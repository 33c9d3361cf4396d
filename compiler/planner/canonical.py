"""Optimal canonical strategies when curves are worked one after another.

One recurrence, the thesis's 5.3.1, covers Algorithm 3.2 (serial), Algorithm 3.3 (PCP) and n-way costs:
    C(e, r) = min over n of  C(n, r + 1) + C(e - n, r) + (e - n) * mul + column(r + 1)
where r rows pass above the triangle and column(n) is the cost of n evaluations on one curve.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..passes.schedule import Problem, Schedule, Task
from ..passes.strategy import Strategy, canonical_row_starts, from_row_starts


class SplitTable:
    """The recurrence solved for every triangle of up to len(column) leaves."""

    def __init__(self, mul: int, column: Sequence[int]) -> None:
        self.leaves = len(column)
        self._mul = mul
        self._column = np.array([*column, column[-1]], dtype=np.int64)
        self._states, self._period, self._rise = _periodic_tail(self._column[:-1])
        self._costs = np.zeros((self._states + 1, self.leaves + 1), dtype=np.int64)
        # C(n, r) + n * mul, stored backwards so that both terms of the sum are read forwards.
        right = np.full((self._states, self.leaves + 1), mul, dtype=np.int64)
        for size in range(2, self.leaves + 1):
            rows = self._states if self._period else self.leaves - size + 1
            sums = self._costs[1 : rows + 1, 1:size] + right[:rows, self.leaves - size + 1 : self.leaves]
            self._costs[:rows, size] = sums.min(axis=1) + self._column[1 : rows + 1]
            right[:rows, self.leaves - size] = self._costs[:rows, size] + size * mul
            if self._period:
                self._costs[rows, size] = self._costs[rows - self._period, size] + (size - 1) * self._rise

    @property
    def cost(self) -> int:
        return int(self._costs[0, self.leaves])

    def best_splits(self, size: int, above: int) -> list[int]:
        """Every optimal size of the left part, ascending."""
        if above >= self._states:
            above = self._states - self._period + (above - self._states) % self._period
        right = self._costs[above, size - 1 : 0 : -1] + np.arange(size - 1, 0, -1) * self._mul
        sums = self._costs[above + 1, 1:size] + right
        return [int(index) + 1 for index in np.flatnonzero(sums == sums.min())]

    def row_starts(self) -> list[int]:
        """The optimum that takes the smallest tied split, as the thesis's algorithms do."""
        return canonical_row_starts(self.leaves, lambda size, above: self.best_splits(size, above)[0])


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

    return SplitTable(costs.mul, [0, *map(column_cost, range(1, problem.leaves))])


def per_curve_schedule(strategy: Strategy, problem: Problem) -> Schedule:
    """Curve by curve: its multiplications one a round, then all its evaluations, the next leaf's row first."""
    muls: list[list[Task]] = [[] for _ in range(strategy.leaves)]
    evals: list[list[Task]] = [[] for _ in range(strategy.leaves)]
    for task in sorted(strategy.tasks):
        if task.kind == "mul":
            muls[task.i].append(task)
        else:
            evals[task.i - 1].append(task)
    rounds: list[tuple[Task, ...]] = []
    for curve_muls, curve_evals in zip(muls, evals, strict=True):
        rounds += ((task,) for task in curve_muls)
        width = problem.cores if len(problem.costs.eval) == 1 else strategy.leaves
        # The short round goes first, where pushed points can fill it.
        rounds += reversed(
            [tuple(curve_evals[at : at + width]) for at in range(0, len(curve_evals), width)],
        )
    return Schedule(tuple(rounds))


def plan_per_curve(problem: Problem) -> Schedule:
    return per_curve_schedule(from_row_starts(per_curve_table(problem).row_starts()), problem)
