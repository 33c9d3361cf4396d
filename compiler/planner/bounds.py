"""A lower bound on the cost of every schedule of every strategy. docs/planner.md has the proof."""

from bisect import bisect_left
from functools import cache
from math import gcd

import numpy as np
from numpy.typing import NDArray

from ..passes.schedule import Problem
from ..passes.schedule_check import unscheduled_cost
from .canonical import per_curve_table, serial_table


def lower_bound(problem: Problem) -> int:
    if problem.cores == 1:
        return int(per_curve_table(problem).costs[-1]) + unscheduled_cost(problem)
    return _parallel_bound(problem) + unscheduled_cost(problem)


def critical_path(problem: Problem) -> int:
    """The first curve's multiplications, then one evaluation for each further curve."""
    return (problem.leaves - 1) * (problem.costs.mul + min(problem.costs.eval))


def _parallel_bound(problem: Problem) -> int:
    """Large groups of leaves lengthen the critical path, and small ones add work: take the best trade."""
    leaves, costs = problem.leaves, problem.costs
    lane_cost = min(cost // lanes for lanes, cost in enumerate(costs.eval, 1))
    if leaves < 3 or not lane_cost:
        return critical_path(problem)
    serial = serial_table(leaves, costs.mul, lane_cost).costs
    curves = np.arange(leaves)

    def by_path(group: int) -> int:
        return critical_path(problem) + (group - 1) * costs.mul

    @cache
    def by_work(group: int) -> int:
        work = _least_work(leaves, group, serial, lane_cost) + curves * problem.points * lane_cost
        finish = -(-work // problem.cores) + curves[::-1] * min(costs.eval)
        return (leaves - 1) * costs.mul + int(finish.max())

    groups = range(1, leaves)
    crossing = bisect_left(groups, True, key=lambda group: by_path(group) >= by_work(group))
    bound = min(max(by_path(group), by_work(group)) for group in groups[max(crossing - 1, 0) : crossing + 1])
    step = gcd(costs.mul, costs.sync, *costs.eval)
    return -(-bound // step) * step


def _least_work(leaves: int, group: int, serial: NDArray[np.int64], evaluation: int) -> NDArray[np.int64]:
    """For each curve b, the least work on curves 1 to b if no group has more than `group` leaves."""
    index = np.arange(leaves + 1)
    whole = np.zeros(leaves + 1, dtype=np.int64)  # whole[x]: complete groups that cover leaves 1 to x - 1
    for end in range(2, leaves + 1):
        first = index[max(1, end - group) : end]
        whole[end] = (whole[first] + first * evaluation + serial[end - first]).min()
    work = np.zeros(leaves, dtype=np.int64)
    for curve in range(1, leaves - 1):
        # The group of leaf curve + 1 counts up to this curve, and each later group has a point to carry.
        first = index[max(1, curve + 2 - group) : curve + 2]
        open_group = (first - 1) * evaluation + serial[curve + 2 - first]
        later_groups = (leaves - 1 - first) // group
        work[curve] = (whole[first] + open_group + later_groups * curve * evaluation).min()
    work[-1] = whole[-1]
    return work
