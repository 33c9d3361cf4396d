"""The thesis's experiments: schedule many strategies that are optimal under PCP, and keep the cheapest."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from ..passes.schedule import CostModel, Problem, Schedule, Task
from ..passes.schedule_check import round_costs
from ..passes.strategy import SplitRule, Strategy, canonical_strategy, strategy_of
from ..passes.task_graph import TaskGraph, hu_labels, list_schedule, task_graph
from .canonical import per_curve_table, plan_per_curve, tasks_by_curve
from .effort import Effort
from .ilp import solve

_TASKS_TO_SCHEDULE = 500_000
_LARGEST_BASE_CASE = 11


def cheapest(schedules: Iterable[Schedule], problem: Problem) -> Schedule:
    return min(schedules, key=lambda schedule: sum(round_costs(schedule, problem)))


def plan_consecutive_curves(problem: Problem, effort: Effort) -> Schedule:
    strategies = _samples(problem, effort, with_base_cases=False)
    return cheapest((consecutive_curve_schedule(strategy, problem.cores) for strategy in strategies), problem)


def plan_pcs(
    problem: Problem, effort: Effort, labelling: Callable[[TaskGraph], list[int]] = hu_labels
) -> Schedule:
    def schedules() -> Iterator[Schedule]:
        for strategy in _samples(problem, effort, with_base_cases=problem.cores > 1):
            graph = task_graph(strategy)
            labels = labelling(graph)
            for lanes in problem.costs.useful_lanes():
                yield list_schedule(graph, labels, problem.cores, lanes)

    return cheapest(schedules(), problem)


def consecutive_curve_schedule(strategy: Strategy, cores: int) -> Schedule:
    """CCP (3.3.3): cores that one isogeny's evaluations leave free start on the next curve."""
    curves = tasks_by_curve(strategy)
    rounds: list[tuple[Task, ...]] = [(task,) for task in curves[0][0]]
    made = {(0, j) for j in range(strategy.leaves)}
    evals = curves[0][1]
    for curve, (muls, next_evals) in enumerate(curves[1:], 1):
        while evals or muls:
            chosen = [muls.pop(0)] if muls and muls[0].source in made else []
            while evals and len(chosen) < cores:
                chosen.append(evals.pop())
            if (curve, strategy.leaves - 1 - curve) in made:
                while next_evals and len(chosen) < cores and next_evals[-1].source in made:
                    chosen.append(next_evals.pop())
            made.update(task[1:] for task in chosen)
            rounds.append(tuple(chosen))
        evals = next_evals
    return Schedule(tuple(rounds))


def _samples(problem: Problem, effort: Effort, *, with_base_cases: bool) -> Iterator[Strategy]:
    """The largest tied splits, then random ones; if asked, every other sample has ILP base cases (4.2.2)."""
    table, generator = per_curve_table(problem), effort.generator()
    first = canonical_strategy(problem.leaves, lambda size, above: table.best_splits(size, above)[-1])
    yield first

    def base_case(size: int, above: int) -> Strategy:
        free_cores = problem.cores - above % problem.cores
        return _optimal_strategy(size, min(max(free_cores, 2), size - 1))

    work = (len(first.tasks) + 1) * len(problem.costs.useful_lanes())
    for sample in effort.steps(effort.scaled(min(_TASKS_TO_SCHEDULE // work, 4 * problem.leaves))):
        largest = 1 + generator.below(_LARGEST_BASE_CASE) if with_base_cases and sample % 2 else 1
        yield canonical_strategy(problem.leaves, _down_to(largest, table.random_rule(generator)), base_case)


def _down_to(largest: int, rule: SplitRule) -> SplitRule:
    return lambda size, above: rule(size, above) if size > largest else 0


@cache
def _optimal_strategy(leaves: int, cores: int) -> Strategy:
    """An optimum at unit costs, as in the thesis's base cases."""
    problem = Problem(leaves, CostModel(1, (1,)), cores)
    return strategy_of(solve(problem, plan_per_curve(problem), Effort()).schedule, leaves)
