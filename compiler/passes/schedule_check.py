"""Replays a schedule against the rules of the triangle and prices it, sharing no code with any search.

It sees rounds, not cores: which core holds a point, and where the point is stored, are beyond it.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from .schedule import Problem, Schedule, Task


class InvalidSchedule(Exception):
    """A schedule breaks a rule, which is a bug in whatever made it."""


def check_schedule(schedule: Schedule, problem: Problem) -> int:
    """The cost of the whole chain under `schedule`; raises InvalidSchedule if it breaks a rule."""
    top = problem.leaves - 1
    made = {(0, 0)}
    for number, tasks in enumerate(schedule.rounds):
        if not 0 < _cores_needed(tasks, problem) <= problem.cores:
            raise InvalidSchedule(f"round {number} is empty or needs more than {problem.cores} cores")
        for task in tasks:
            kind, i, j = task
            if kind not in ("mul", "eval") or min(i, j) < 0 or i + j > top:
                raise InvalidSchedule(f"round {number}: {task} is not in the triangle")
            inputs = [(i, j - 1)] if kind == "mul" else [(i - 1, j), (i - 1, top - i + 1)]
            if not made.issuperset(inputs):
                raise InvalidSchedule(f"round {number}: {task} runs before its inputs are made")
        for _, i, j in tasks:
            if (i, j) in made:
                raise InvalidSchedule(f"round {number}: vertex {(i, j)} is made twice")
            made.add((i, j))
    for curve in range(problem.leaves):
        if (curve, top - curve) not in made:
            raise InvalidSchedule(f"leaf {curve} is never reached")
    return sum(round_costs(schedule, problem)) + unscheduled_cost(problem)


def round_costs(schedule: Schedule, problem: Problem) -> list[int]:
    """Each round's cost. Pushed points join the first round that evaluates each isogeny."""
    costs = problem.costs
    batch_cost = costs.batch_costs(problem.leaves + problem.points)
    pushed: set[int] = set()
    result = []
    for tasks in schedule.rounds:
        counts = Counter(i for kind, i, _ in tasks if kind == "eval")
        muls = len(tasks) - counts.total()
        batches = [count + (0 if curve in pushed else problem.points) for curve, count in counts.items()]
        pushed.update(counts)
        on_one_core = muls * costs.mul + sum(batch_cost[count] for count in batches)
        spread = max(costs.mul if muls else 0, _spread_cost(batches, problem.cores - muls, batch_cost))
        result.append(min(on_one_core, spread + costs.sync))
    return result


def unscheduled_cost(problem: Problem) -> int:
    """What no round holds: every codomain, and the pushed points' last isogeny."""
    costs = problem.costs
    batch_cost = costs.batch_costs(problem.points)
    last_push = min(batch_cost[-1], batch_cost[-(-problem.points // problem.cores)] + costs.sync)
    return problem.leaves * costs.construct + last_push


def _cores_needed(tasks: Sequence[Task], problem: Problem) -> int:
    if len(problem.costs.eval) == 1:
        return len(tasks)
    return sum(kind == "mul" for kind, _, _ in tasks) + len({i for kind, i, _ in tasks if kind == "eval"})


def _spread_cost(batches: list[int], cores: int, batch_cost: list[int]) -> int:
    """The least time in which `cores` finish the batches, each core serving one of them."""
    if not batches:
        return 0
    shares = range(1, max(batches) + 1)
    least = bisect_left(shares, True, key=lambda share: sum(-(-n // share) for n in batches) <= cores)
    return batch_cost[shares[least]]
