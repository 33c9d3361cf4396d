"""A strategy's task graph, and precedence-constrained scheduling (PCS) of it: the thesis's section 4.1."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import heappop, heappush

from .schedule import Schedule, Task
from .strategy import Strategy


@dataclass(frozen=True)
class TaskGraph:
    """Tasks in (i, j) order, which is topological, and for each the indices of those that wait for it."""

    tasks: tuple[Task, ...]
    successors: tuple[tuple[int, ...], ...]

    def predecessors(self) -> list[list[int]]:
        result: list[list[int]] = [[] for _ in self.tasks]
        for number, successors in enumerate(self.successors):
            for successor in successors:
                result[successor].append(number)
        return result


def task_graph(strategy: Strategy) -> TaskGraph:
    """The dependencies of the tasks, without transitive edges."""
    top = strategy.leaves - 1
    tasks = sorted(strategy.tasks, key=lambda task: task[1:])
    index = {task[1:]: number for number, task in enumerate(tasks)}
    # For each curve, the least j from which multiplications alone lead to its leaf.
    chain_start = [top - curve for curve in range(strategy.leaves)]
    for kind, i, j in reversed(tasks):
        if kind == "mul" and j == chain_start[i]:
            chain_start[i] = j - 1
    successors: list[list[int]] = [[] for _ in tasks]
    for number, (kind, i, j) in enumerate(tasks):
        if kind == "eval":
            successors[index[i - 1, top - i + 1]].append(number)
        source = tasks[number].source
        if source in index and (kind == "mul" or j < chain_start[i - 1]):
            successors[index[source]].append(number)
    return TaskGraph(tuple(tasks), tuple(map(tuple, successors)))


def hu_labels(graph: TaskGraph) -> list[int]:
    """The number of tasks on the longest path from each task."""
    labels = [1] * len(graph.tasks)
    for number in reversed(range(len(labels))):
        for successor in graph.successors[number]:
            labels[number] = max(labels[number], labels[successor] + 1)
    return labels


def coffman_graham_labels(graph: TaskGraph) -> list[int]:
    """Labels from 1 up: next is the task whose successors' labels, sorted downwards, come first."""
    predecessors = graph.predecessors()
    labels = [0] * len(graph.tasks)
    seen: list[list[int]] = [[] for _ in graph.tasks]
    ready = sorted((seen[n], task.j, n) for n, task in enumerate(graph.tasks) if not graph.successors[n])
    for label in range(1, len(labels) + 1):
        number = heappop(ready)[2]
        labels[number] = label
        for earlier in predecessors[number]:
            seen[earlier].append(label)
            if len(seen[earlier]) == len(graph.successors[earlier]):
                heappush(ready, (seen[earlier][::-1], graph.tasks[earlier].j, earlier))
    return labels


def list_schedule(graph: TaskGraph, labels: Sequence[int], cores: int, lanes: int = 1) -> Schedule:
    """Fill each round with the ready tasks of highest label; ties go to the task nearest its leaf.

    A core takes one multiplication, or up to `lanes` evaluations of one isogeny.
    """
    keys = [(-labels[number], -i - j, number) for number, (_, i, j) in enumerate(graph.tasks)]
    waiting = [len(inputs) for inputs in graph.predecessors()]
    ready = sorted(key for key, count in zip(keys, waiting, strict=True) if not count)
    rounds = []
    while ready:
        chosen: list[int] = []
        free_cores = cores
        free_lanes: Counter[int] = Counter()
        while ready:
            kind, curve, _ = graph.tasks[ready[0][2]]
            if kind == "eval" and free_lanes[curve]:
                free_lanes[curve] -= 1
            elif free_cores:
                free_cores -= 1
                free_lanes[curve] += lanes - 1 if kind == "eval" else 0
            else:
                break
            chosen.append(heappop(ready)[2])
        for number in chosen:
            for successor in graph.successors[number]:
                waiting[successor] -= 1
                if not waiting[successor]:
                    heappush(ready, keys[successor])
        rounds.append(tuple(graph.tasks[number] for number in chosen))
    return Schedule(tuple(rounds))
