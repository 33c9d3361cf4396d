"""Checked walks along a chain, as generated code follows them."""

from ..passes.moves import Walk
from ..passes.prices import Prices, duration
from ..passes.schedule import CostModel
from ..passes.slots import allocate
from ..passes.walk_check import check_walk
from . import plan_chain
from .team import plan_team


def one_core_walk(leaves: int, costs: CostModel, points: int) -> Walk:
    walk = allocate(plan_chain(leaves, costs, points=points).schedule, leaves, points)
    check_walk(walk, leaves, points)
    return walk


def team_walk(alone: Walk, leaves: int, prices: Prices, cores: int, points: int, budget: int) -> Walk | None:
    """None unless it beats the walk on one core."""
    if cores == 1:
        return None
    walk = plan_team(leaves, prices, cores, points, budget)
    check_walk(walk, leaves, points)
    return walk if len(walk.cores) > 1 and duration(walk, prices) < duration(alone, prices) else None
