"""`best` on several cores: try many recipes, anneal the most promising, and polish the winner."""

from dataclasses import dataclass
from itertools import groupby
from math import isqrt
from typing import Any

import numpy as np

from ..passes.schedule import Problem, Schedule, Task
from ..passes.strategy import trimmed
from .anneal import NEVER, NO_HORIZON, ROW, SEGMENT, STATE, anneal
from .effort import Effort, Generator
from .recipes import Cookbook, Recipe

_DEAREST = 4096  # costs are scaled to this, so that the plan does not depend on their unit
P = dict(
    recipes=600,
    steps=1_200_000,
    race=6,
    rf=30,
    t0=450,
    tr=300,
    t1=120,
    t2=150,
    t3=30,
    hf=60,
    hz=8,
    stall=50,
    stage=2000,
)


@dataclass(frozen=True)
class Candidate:
    """All that fixes a schedule, and the time and work that it comes to."""

    recipe: Recipe
    starts: list[int]
    leaf_lags: list[int]
    time: int
    work: int


class Annealer:
    """Owns the arrays of the compiled loops, which hold one candidate at a time."""

    def __init__(self, problem: Problem, generator: Generator) -> None:
        leaves, costs = problem.leaves, problem.costs
        self.lane_choices = costs.useful_lanes()
        dearest = max(costs.mul, costs.eval[0])

        def scaled(cost: int) -> int:
            return min(-(-cost * _DEAREST // dearest), _DEAREST << 12)

        batch_costs = [scaled(cost) for cost in costs.batch_costs(leaves + problem.points + len(costs.eval))]
        self._states = np.zeros(1, STATE)
        self._state: Any = self._states[0]
        self._state["mul"], self._state["sync"] = scaled(costs.mul), scaled(costs.sync)
        self._state["cores"], self._state["points"] = problem.cores, problem.points
        self._state["random"] = generator.below(2**63)
        self._rows = np.zeros(leaves, ROW)
        self._rows["parent"] = self._rows["linked_parent"] = self._rows["last_branch"] = np.arange(leaves)
        self._batch_costs = np.array(batch_costs, np.int64)
        self._arrays = (
            self._rows,
            np.full((leaves, leaves), -1, np.int16),
            np.full((3, leaves + 2), NEVER, np.int64),
            np.zeros(leaves, np.int64),
            np.zeros((2, leaves, leaves + 1), np.int64),
            np.zeros((2, leaves), SEGMENT),
            self._batch_costs,
        )
        self._no_log = np.zeros((0, 4), np.int64)

    def run(
        self,
        recipe: Recipe,
        starts: list[int],
        leaf_lags: list[int] | None = None,
        steps: int = 0,
        heat: int = 0,
        horizon: int = NO_HORIZON,
    ) -> Candidate:
        """Anneal at `heat` thousandths of a typical task. Priorities are made anew unless lags are given."""
        state = self._state
        mul, cores, lanes = int(state["mul"]), int(state["cores"]), self.lane_choices[recipe.lanes]
        evaluation = int(self._batch_costs[lanes])
        state["eval"], state["lanes"] = evaluation, lanes
        state["bias"] = -recipe.bias * recipe.bias * evaluation // 2
        state["eager"] = cores if recipe.eager else len(starts) + 1
        state["mixed"] = recipe.mixed or mul >= evaluation
        leaf_lags = leaf_lags or _leaf_lags(starts, mul, evaluation * P["stall"] // 100)
        self._rows["start"], self._rows["leaf_lag"] = starts, leaf_lags
        temperature = heat * (mul + evaluation) // (20 * isqrt(10_000 * cores * lanes))
        anneal(self._states, (*self._arrays, self._no_log), steps, temperature, horizon)
        evals = int((np.arange(len(starts)) - self._rows["start"]).sum())
        muls = int((self._rows["parent"] - np.arange(len(starts))).sum())
        work = muls * mul + evals * evaluation // lanes
        return Candidate(recipe, self._rows["start"].tolist(), leaf_lags, int(state["time"]), work // cores)

    def schedule(self, candidate: Candidate) -> Schedule:
        self.run(candidate.recipe, candidate.starts, candidate.leaf_lags)
        leaves = len(candidate.starts)
        log = np.full((int((self._rows["parent"] - self._rows["start"]).sum()), 4), -1, np.int64)
        anneal(self._states, (*self._arrays, log), 0, 0, NO_HORIZON)
        entries = log[log[:, 0] >= 0][::-1].tolist()
        rounds = [[Task("mul", 0, j)] for j in range(1, leaves)]
        for _, tasks in groupby(entries, key=lambda entry: entry[0]):
            rounds.append([Task("mul" if is_mul else "eval", i, j) for _, is_mul, i, j in tasks])
        # Flexible rows can cross, and then make a vertex twice.
        return trimmed(rounds, leaves)


def plan_by_search(problem: Problem, effort: Effort) -> Schedule:
    generator = effort.generator()
    annealer = Annealer(problem, generator)
    starters = _try_recipes(problem, effort, annealer, generator)
    best = min(starters, key=lambda candidate: candidate.time)
    stage_steps = P["stage"] * min(problem.leaves, 1000)
    stages = effort.scaled(P["steps"] // P["stage"])
    progress = effort.steps(stages + P["race"] + 2)

    def cool(candidate: Candidate, percent: int, hot: int, cold: int, horizon: int) -> Candidate:
        nonlocal best
        count = max(stages * percent // 100, 1)
        for stage in range(count):
            next(progress, None)
            heat = hot * cold * count // (cold * (count - stage) + hot * stage)
            lags = candidate.leaf_lags if horizon == NO_HORIZON else None
            candidate = annealer.run(candidate.recipe, candidate.starts, lags, stage_steps, heat, horizon)
            best = min(best, candidate, key=lambda candidate: candidate.time)
        return candidate

    racers = [
        cool(starter, P["rf"] // P["race"], P["tr"], P["t1"], P["hz"]) for starter in starters[: P["race"]]
    ]
    cool(min(racers, key=_promise), P["hf"] - P["rf"], P["t0"], P["t1"], P["hz"])
    cool(best, 100 - P["hf"], P["t2"], P["t3"], NO_HORIZON)
    return annealer.schedule(best)


def _promise(candidate: Candidate) -> int:
    """Of two equally fast schedules, the one with more idle cores has more room to improve."""
    return candidate.time + candidate.work // 10


def _try_recipes(
    problem: Problem, effort: Effort, annealer: Annealer, generator: Generator
) -> list[Candidate]:
    """Random recipes, then variations of the best so far. Returns the most promising first."""
    leaves, costs = problem.leaves, problem.costs
    slots = problem.cores * annealer.lane_choices[-1]
    cookbook = Cookbook(leaves, costs.mul, costs.eval[0], slots, len(annealer.lane_choices))
    leaders = [annealer.run(Recipe(), [0] * leaves)]
    trials = effort.scaled(P["recipes"])
    for trial in effort.steps(trials):
        if 3 * trial < trials:
            recipe = cookbook.draw(generator)
        else:
            recipe = cookbook.vary(generator.choice(leaders).recipe, generator)
        candidate = annealer.run(recipe, cookbook.row_starts(recipe))
        if all(_promise(candidate) != _promise(leader) for leader in leaders):
            leaders = sorted([*leaders, candidate], key=_promise)[:12]
    return leaders


def _leaf_lags(starts: list[int], mul: int, stall: int) -> list[int]:
    """Each leaf's lag if cores were free, but every curve lost at least `stall`."""
    leaves = len(starts)
    parents = [leaves - 1] * leaves
    starting: list[list[int]] = [[] for _ in starts]
    for row in range(leaves - 2, -1, -1):
        parent = row + 1
        while starts[parent] > starts[row]:
            parent = parents[parent]
        parents[row] = parent
        starting[starts[row]].append(row)
    row_lags = [0] * leaves
    leaf_lags = []
    previous = 0
    for curve, rows in enumerate(starting):
        for row in rows:
            row_lags[row] = max(row_lags[parents[row]], previous) + (parents[row] - row) * mul
        previous = max(row_lags[curve], previous + stall)
        leaf_lags.append(previous)
    return leaf_lags
