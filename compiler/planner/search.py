"""`best` on several cores: try many recipes, race the promising ones by annealing, and polish the winner."""

from dataclasses import dataclass, replace
from itertools import groupby
from math import isqrt
from typing import Any, NamedTuple

import numpy as np

from ..passes.schedule import Problem, Schedule, Task
from ..passes.strategy import trimmed
from .anneal import NEVER, NO_HORIZON, ROW, SEGMENT, STATE, WORK_DISCOUNT, anneal
from .effort import Effort, Generator
from .recipes import Cookbook, Recipe

_DEAREST = 4096  # costs are scaled to this, so that the plan does not depend on their unit
_RECIPES = 900
_RECIPE_LEAVES = 400_000  # over all recipes, so that long chains try fewer
_STAGES = 500
_STAGE_STEPS_PER_LEAF = 2400


class _Phase(NamedTuple):
    entrants: int
    stages: int  # for each entrant, in thousandths of the whole
    hot: int
    cold: int
    horizon: int


_RACE = (_Phase(8, 25, 400, 150, 6), _Phase(3, 80, 350, 120, 6), _Phase(1, 160, 300, 100, 6))
_POLISH = _Phase(1, 400, 170, 25, NO_HORIZON)


@dataclass(frozen=True)
class Candidate:
    """All that fixes a schedule, and the time and work that it comes to."""

    recipe: Recipe
    starts: list[int]
    tweaks: list[int] | None = None
    leaf_lags: list[int] | None = None
    time: int = 0
    work: int = 0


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
        self._state["random"] = 1 + generator.below(2**62)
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
        candidate: Candidate,
        steps: int = 0,
        heat: int = 0,
        horizon: int = NO_HORIZON,
    ) -> Candidate:
        """Anneal at `heat` thousandths of a typical task. Priorities are made anew unless lags are given."""
        state, recipe, starts = self._state, candidate.recipe, candidate.starts
        mul, cores, lanes = int(state["mul"]), int(state["cores"]), self.lane_choices[recipe.lanes]
        evaluation = int(self._batch_costs[lanes])
        state["eval"], state["lanes"] = evaluation, lanes
        state["bias"] = -recipe.bias * recipe.bias * evaluation // 2
        state["eager"] = cores if recipe.eager else len(starts) + 1
        state["mixed"] = recipe.mixed
        self._rows["tweak"] = candidate.tweaks or 0
        leaf_lags = candidate.leaf_lags or _leaf_lags(starts, mul, evaluation // 2)
        self._rows["start"], self._rows["leaf_lag"] = starts, leaf_lags
        temperature = heat * (mul + evaluation) // (20 * isqrt(10_000 * cores * lanes))
        anneal(self._states, (*self._arrays, self._no_log), steps, temperature, horizon)
        evals = int((np.arange(len(starts)) - self._rows["start"]).sum())
        muls = int((self._rows["parent"] - np.arange(len(starts))).sum())
        work = muls * mul + evals * evaluation // lanes
        return Candidate(
            recipe,
            self._rows["start"].tolist(),
            self._rows["tweak"].tolist(),
            leaf_lags,
            int(state["time"]),
            work // cores,
        )

    def schedule(self, candidate: Candidate) -> Schedule:
        self.run(candidate)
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
    field = _starting_field(problem, effort, annealer, generator)
    best = min(field, key=lambda candidate: candidate.time)
    stage_steps = _STAGE_STEPS_PER_LEAF * min(problem.leaves, 240 + problem.leaves // 32)
    lengths = {phase: max(effort.scaled(_STAGES) * phase.stages // 1000, 1) for phase in (*_RACE, _POLISH)}
    progress = effort.steps(sum(phase.entrants * length for phase, length in lengths.items()))

    def cool(candidate: Candidate, phase: _Phase) -> Candidate:
        nonlocal best
        length = lengths[phase]
        for stage in range(length):
            next(progress)
            heat = phase.hot * phase.cold * length // (phase.cold * (length - stage) + phase.hot * stage)
            if phase is not _POLISH:
                candidate = replace(candidate, leaf_lags=None)
            candidate = annealer.run(candidate, stage_steps, heat, phase.horizon)
            best = min(best, candidate, key=lambda candidate: candidate.time)
        return candidate

    for phase in _RACE:
        field = sorted((cool(candidate, phase) for candidate in field[: phase.entrants]), key=_promise)
    cool(best, _POLISH)
    return annealer.schedule(best)


def _promise(candidate: Candidate) -> int:
    return candidate.time + candidate.work // WORK_DISCOUNT


def _starting_field(
    problem: Problem, effort: Effort, annealer: Annealer, generator: Generator
) -> list[Candidate]:
    """The plain recipes, then the best of many others: random ones first, then variations of the leaders."""
    leaves, costs = problem.leaves, problem.costs
    slots = problem.cores * annealer.lane_choices[-1]
    cookbook = Cookbook(leaves, costs.mul, costs.eval[0], slots, len(annealer.lane_choices))

    def follow(recipe: Recipe) -> Candidate:
        return annealer.run(Candidate(recipe, cookbook.row_starts(recipe)))

    leaders = [follow(cookbook.all_evaluations())]
    trials = effort.scaled(min(_RECIPES, _RECIPE_LEAVES // leaves))
    for trial in effort.steps(trials):
        varied = cookbook.vary(generator.choice(leaders).recipe, generator)
        candidate = follow(cookbook.draw(generator) if 3 * trial < trials else varied)
        if all(_promise(candidate) != _promise(leader) for leader in leaders):
            leaders = sorted([*leaders, candidate], key=_promise)[:12]
    return [*map(follow, cookbook.plain_recipes(leaders[0].recipe)), *leaders]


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
