"""The planning methods by name. Those that need numba import it only when they run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from ..passes.schedule import CostModel, Problem, Schedule
from ..passes.schedule_check import check_schedule, unscheduled_cost
from ..passes.strategy import strategy_of
from ..passes.task_graph import coffman_graham_labels
from .canonical import plan_per_curve, plan_serial
from .effort import Effort
from .ilp import solve
from .q_learning import learn_schedule
from .sampling import cheapest, plan_consecutive_curves, plan_pcs


@dataclass(frozen=True)
class Method:
    run: Callable[[Problem, Effort, int], tuple[Schedule, int]]  # takes a lower bound, and may raise it
    most_leaves: int | None = None


def _heuristic(plan: Callable[[Problem, Effort], Schedule], most_leaves: int | None = None) -> Method:
    return Method(lambda problem, effort, bound: (plan(problem, effort), bound), most_leaves)


def _best(problem: Problem, effort: Effort, bound: int) -> tuple[Schedule, int]:
    per_curve = plan_per_curve(problem)
    if problem.cores == 1 or problem.leaves < 3 or check_schedule(per_curve, problem) == bound:
        return per_curve, bound

    from .search import plan_by_search

    return cheapest([per_curve, plan_by_search(problem, effort)], problem), bound


def _ilp(problem: Problem, effort: Effort, bound: int) -> tuple[Schedule, int]:
    costs = problem.costs
    plain = replace(problem, costs=CostModel(costs.mul, costs.eval[:1]), points=0)
    schedule, proved = solve(plain, plan_pcs(plain, effort), effort)
    # Points and hand-overs only add to the cost, but batches can undercut what the program proved.
    return schedule, max(bound, proved + unscheduled_cost(problem)) if len(costs.eval) == 1 else bound


def _genetic(problem: Problem, effort: Effort, alleles: int) -> Schedule:
    from .genetic import plan_genetic

    return plan_genetic(problem, effort, alleles)


def _q_learning(problem: Problem, effort: Effort, online: bool) -> Schedule:
    strategy = strategy_of(plan_pcs(problem, effort), problem.leaves)
    return learn_schedule(strategy, problem, effort, online=online)


_MOST_LEAVES_TO_LEARN = 512  # genomes and explored states both grow with the square of the length

METHODS = {
    "best": Method(_best),
    "serial": _heuristic(lambda problem, _: plan_serial(problem)),
    "pcp": _heuristic(lambda problem, _: plan_per_curve(problem)),
    "ccp": _heuristic(plan_consecutive_curves),
    "hu": _heuristic(plan_pcs),
    "coffman-graham": _heuristic(partial(plan_pcs, labelling=coffman_graham_labels)),
    "ilp": Method(_ilp),
    "genetic": _heuristic(partial(_genetic, alleles=2), _MOST_LEAVES_TO_LEARN),
    "genetic-3": _heuristic(partial(_genetic, alleles=3), _MOST_LEAVES_TO_LEARN),
    "q-learning": _heuristic(partial(_q_learning, online=False), _MOST_LEAVES_TO_LEARN),
    "q-learning-online": _heuristic(partial(_q_learning, online=True), _MOST_LEAVES_TO_LEARN),
}
