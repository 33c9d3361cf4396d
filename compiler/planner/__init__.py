"""Chooses a chain's strategy and schedules it."""

from dataclasses import dataclass

from ..passes.schedule import CostModel, Problem, Schedule
from ..passes.schedule_check import check_schedule, unscheduled_cost
from .canonical import plan_per_curve


@dataclass(frozen=True)
class Plan:
    method: str
    schedule: Schedule
    cost: int
    lower_bound: int


def plan_chain(e: int, costs: CostModel, cores: int = 1, points: int = 0, method: str = "best") -> Plan:
    """A checked schedule for a chain of `e` isogenies."""
    if method not in ("best", "pcp"):
        raise ValueError(f"unknown method '{method}'")
    problem = Problem(e, costs, cores, points)
    schedule = plan_per_curve(problem)
    cost = check_schedule(schedule, problem)
    critical_path = (e - 1) * (costs.mul + min(costs.eval)) + unscheduled_cost(problem)
    return Plan(method, schedule, cost, cost if cores == 1 else critical_path)
