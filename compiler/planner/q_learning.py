"""The thesis's reinforcement learning (6.3): an agent learns to schedule one fixed strategy.

A state is the set of ready tasks and an action is a round. V(state) is the cheapest known way to finish.
"""

from dataclasses import dataclass, field
from math import comb
from typing import TypeAlias

from ..passes.schedule import Problem, Schedule
from ..passes.strategy import Strategy
from ..passes.task_graph import task_graph
from .effort import Effort

Tasks: TypeAlias = tuple[int, ...]

_ROUNDS_TO_PLAY = 600_000
_EXPLORATIONS_PER_EPISODE = 2


@dataclass(eq=False, slots=True)
class _State:
    ready: Tasks
    done: int  # a bit for each task
    value: int
    actions: dict[Tasks, tuple[int, "_State"]] = field(default_factory=dict)  # round -> (cost, next state)

    def greedy_action(self) -> Tasks:
        return min(self.actions, key=lambda action: self.actions[action][0] + self.actions[action][1].value)


class _Agent:
    def __init__(self, strategy: Strategy, problem: Problem, effort: Effort) -> None:
        self.graph = task_graph(strategy)
        self._cores, self._generator = problem.cores, effort.generator()
        mul, evaluation = problem.costs.mul, problem.costs.eval[0]
        self._costs = [mul if task.kind == "mul" else evaluation for task in self.graph.tasks]
        self._inputs = self.graph.predecessors()
        # An unexplored state is valued at its serial cost, so V is always a cost that can be had.
        self._start = _State((0,), 0, sum(self._costs))
        self._states: dict[Tasks, _State] = {}

    def play(self, explore_one_in: int, *, online: bool) -> tuple[int, list[Tasks]]:
        """One epsilon-greedy episode, learning as it goes or when it ends. Returns its cost and rounds."""
        state, left = self._start, sum(self._costs)
        path = []
        while state.ready:
            explore = not state.actions or not self._generator.below(explore_one_in)
            action = self._random_action(state.ready) if explore else state.greedy_action()
            left -= sum(self._costs[task] for task in action)
            if action not in state.actions:
                cost = max(self._costs[task] for task in action)
                state.actions[action] = (cost, self._after(state, action, left))
            path.append((state, action))
            if online:
                _update(state, action)
            state = state.actions[action][1]
        if not online:
            for step in reversed(path):
                _update(*step)
        return sum(state.actions[action][0] for state, action in path), [action for _, action in path]

    def _random_action(self, ready: Tasks) -> Tasks:
        """By Lemma 6.11, a round is as full as can be, of any tasks or else of the cheaper kind alone."""
        pool = list(ready)
        if not self._generator.below(1 + comb(len(pool), min(len(pool), self._cores))):
            cheapest = min(self._costs[task] for task in pool)
            pool = [task for task in pool if self._costs[task] == cheapest]
        while len(pool) > self._cores:
            pool.pop(self._generator.below(len(pool)))
        return tuple(pool)

    def _after(self, state: _State, action: Tasks, serial_cost: int) -> _State:
        done = state.done | sum(1 << task for task in action)
        woken = {successor for task in action for successor in self.graph.successors[task]}
        woken = {task for task in woken if all(done >> earlier & 1 for earlier in self._inputs[task])}
        ready = tuple(sorted(woken.union(state.ready).difference(action)))
        if ready not in self._states:
            self._states[ready] = _State(ready, done, serial_cost)
        return self._states[ready]


def _update(state: _State, action: Tasks) -> None:
    cost, following = state.actions[action]
    state.value = min(state.value, cost + following.value)


def learn_schedule(strategy: Strategy, problem: Problem, effort: Effort, *, online: bool) -> Schedule:
    """The cheapest episode that the agent plays."""
    agent = _Agent(strategy, problem, effort)
    best = agent.play(1, online=online)
    length = len(best[1])
    rounds = min(_ROUNDS_TO_PLAY, _ROUNDS_TO_PLAY * 2 * length // len(strategy.tasks))
    for _ in effort.steps(effort.scaled(min(rounds // length, 20 * length))):
        episode = agent.play(1 + length // _EXPLORATIONS_PER_EPISODE, online=online)
        best = min(best, episode, key=lambda played: played[0])
    return Schedule(tuple(tuple(agent.graph.tasks[task] for task in action) for action in best[1]))
