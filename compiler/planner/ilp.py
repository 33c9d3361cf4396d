"""Strategy and schedule at once, as an integer program for CP-SAT: the thesis's 4.2.1 with unequal costs."""

from math import gcd
from typing import Any, NamedTuple

from ..passes.schedule import Problem, Schedule, Task
from ..passes.schedule_check import round_costs
from ..passes.strategy import trimmed
from .bounds import critical_path, lower_bound
from .effort import Effort

_MOST_PLACEMENTS = 30_000
_DETERMINISTIC_SECONDS = 20  # CP-SAT's count of its own work, not time on a clock


class Solution(NamedTuple):
    schedule: Schedule
    bound: int


def solve(problem: Problem, known: Schedule, effort: Effort) -> Solution:
    """Look for a schedule cheaper than `known`, in the thesis's model. Too large a program is not tried."""
    leaves, mul, (evaluation,) = problem.leaves, problem.costs.mul, problem.costs.eval
    known_cost, bound = sum(round_costs(known, problem)), lower_bound(problem)
    vertices = leaves * (leaves - 1) // 2
    spare_rounds = min((known_cost - 1 - critical_path(problem)) // min(mul, evaluation), vertices)
    if bound == known_cost or vertices * (spare_rounds + 1) > _MOST_PLACEMENTS:
        return Solution(known, bound)

    from ortools.sat.python import cp_model

    model, first_column, unit = cp_model.CpModel(), (leaves - 1) * mul, gcd(mul, evaluation)
    rounds = _place_tasks(model, leaves, spare_rounds)
    cost = _price_rounds(model, rounds, problem.cores, {"mul": mul // unit, "eval": evaluation // unit})
    model.add_linear_constraint(cost, (bound - first_column) // unit, (known_cost - first_column) // unit - 1)
    model.minimize(cost)

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1  # several workers race, and the winner varies
    solver.parameters.linearization_level = 0
    solver.parameters.random_seed = effort.seed % 2**31
    solver.parameters.max_deterministic_time = float(_DETERMINISTIC_SECONDS * effort.scale)
    solver.parameters.catch_sigint_signal = False
    status = solver.solve(model)
    if status == cp_model.INFEASIBLE:
        return Solution(known, known_cost)
    if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return Solution(known, bound)
    found = [[Task("mul", 0, j)] for j in range(1, leaves)]
    found += ([task for task, runs in placed if solver.boolean_value(runs)] for placed in rounds)
    proved = first_column + solver.response_proto.inner_objective_lower_bound * unit
    return Solution(trimmed(found, leaves), max(bound, proved))


def _place_tasks(model: Any, leaves: int, spare_rounds: int) -> list[list[tuple[Task, Any]]]:
    """For each round after the first curve's multiplications, every task that might run then.

    Work on curve i needs i rounds before it and leaves - 1 - i after, so it runs in round i + delay.
    """
    top, delays = leaves - 1, range(spare_rounds + 1)
    rounds: list[list[tuple[Task, Any]]] = [[] for _ in range(top + spare_rounds)]
    made: dict[tuple[int, int, int], Any] = {(0, j, delay): True for j in range(leaves) for delay in delays}
    for i in range(1, leaves):
        for j in range(leaves - i):
            for delay in delays:
                inputs = {Task("eval", i, j): [made[i - 1, j, delay], made[i - 1, top - i + 1, delay]]}
                if j and delay:
                    inputs[Task("mul", i, j)] = [made[i, j - 1, delay - 1]]
                ways = [made[i, j, delay - 1]] if delay else []
                for task, needed in inputs.items():
                    runs = model.new_bool_var("")
                    model.add_bool_and(needed).only_enforce_if(runs)
                    rounds[i + delay - 1].append((task, runs))
                    ways.append(runs)
                made[i, j, delay] = model.new_bool_var("")
                model.add_exactly_one([*ways, ~made[i, j, delay]])
    model.add_bool_or([made[top, 0, spare_rounds]])
    return rounds


def _price_rounds(model: Any, rounds: list[list[tuple[Task, Any]]], cores: int, costs: dict[str, int]) -> Any:
    cheap, dear = sorted(costs.values())
    terms = []
    previous_used: Any = True
    for placed in rounds:
        used, is_dear = model.new_bool_var(""), model.new_bool_var("")
        model.add(sum(runs for _, runs in placed) <= cores)
        model.add_bool_or([~used, previous_used])
        for task, runs in placed:
            model.add_implication(runs, used)
            if costs[task.kind] > cheap:
                model.add_implication(runs, is_dear)
        terms.append(cheap * used + (dear - cheap) * is_dear)
        previous_used = used
    return sum(terms)
