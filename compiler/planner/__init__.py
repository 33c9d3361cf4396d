"""Chooses a chain's strategy and schedules it."""

from dataclasses import dataclass, replace

from ..passes.schedule import CostModel, Problem, Schedule
from ..passes.schedule_check import check_schedule
from ..passes.strategy import linear_representation
from .bounds import lower_bound
from .canonical import serial_table
from .effort import Effort
from .methods import METHODS

__all__ = ["METHODS", "Effort", "Plan", "PlanError", "plan_chain", "serial_strategy_table"]

_COST_BITS = 36  # sums over 2^25 tasks then fit in 64 bits


class PlanError(ValueError):
    """The method does not exist, or does not take a chain this long."""


@dataclass(frozen=True)
class Plan:
    method: str
    schedule: Schedule
    cost: int
    lower_bound: int  # on every schedule of this chain on these cores, by any method


def plan_chain(
    e: int,
    costs: CostModel,
    cores: int = 1,
    points: int = 0,
    method: str = "best",
    effort: Effort | None = None,
) -> Plan:
    """A checked schedule for a chain of `e` isogenies that also carries `points` pushed points."""
    if method not in METHODS:
        raise PlanError(f"unknown method '{method}'")
    most_leaves = METHODS[method].most_leaves
    if most_leaves and e > most_leaves:
        raise PlanError(f"{method} plans at most {most_leaves} isogenies, and this chain has {e}")
    problem = Problem(e, costs, cores, points)
    shift = _excess_bits(costs)
    coarse = replace(problem, costs=_shifted(costs, shift))
    bound = lower_bound(coarse)
    schedule = Schedule(())
    if e > 1:
        schedule, bound = METHODS[method].run(coarse, effort or Effort(), bound)
    if shift:
        # Shifting overstates a cost by at most one unit, and a schedule pays fewer costs than this.
        bound = max(bound - 2 * e * (e + points + 2), 0) << shift
    return Plan(method, schedule, check_schedule(schedule, problem), bound)


def serial_strategy_table(e: int, costs: CostModel) -> list[int]:
    """The `serial` method's strategy, as the e - 1 numbers that SIKE implementations take."""
    coarse = _shifted(costs, _excess_bits(costs))
    return linear_representation(e, serial_table(e, coarse.mul, coarse.eval[0]).first_split)


def _excess_bits(costs: CostModel) -> int:
    return max(max(costs.mul, costs.sync, costs.codomain, *costs.eval).bit_length() - _COST_BITS, 0)


def _shifted(costs: CostModel, shift: int) -> CostModel:
    evals = tuple(max(cost >> shift, 1) for cost in costs.eval)
    others = (cost >> shift for cost in (costs.construct, costs.sync, costs.codomain))
    return CostModel(max(costs.mul >> shift, 1), evals, *others)
