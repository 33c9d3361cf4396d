"""The thesis's genetic algorithm (6.2): a gene for each inner vertex, and Hu's schedule as the fitness.

GA-2's genes say whether a vertex comes from an evaluation or a multiplication; GA-3 adds "from nothing".
The first generation is drawn from the PCP optima, since random strings start far behind.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..passes.schedule import Problem, Schedule, Task
from ..passes.strategy import Strategy, canonical_strategy, strategy_of, trimmed
from ..passes.task_graph import hu_labels, list_schedule, task_graph
from .canonical import per_curve_table
from .effort import Effort, Generator
from .jit import compiled

Genome: TypeAlias = NDArray[np.uint8]  # [i, j], so that a cut in memory order runs between curves

BY_EVAL, BY_MUL, ABSENT = range(3)
INVALID = 1 << 62
_POPULATION = 100
_VERTICES_TO_VISIT = 2_000_000_000
_GENES_PER_MUTATION = 1000


def plan_genetic(problem: Problem, effort: Effort, alleles: int) -> Schedule:
    leaves, generator = problem.leaves, effort.generator()
    table = per_curve_table(problem)
    scratch = np.zeros((leaves + 1, leaves), np.int32), np.zeros((2, leaves), np.int64)

    def rated(genome: Genome) -> tuple[int, Genome]:
        return hu_cost(genome, *scratch, problem.cores, problem.costs.mul, problem.costs.eval[0]), genome

    founders = (canonical_strategy(leaves, table.random_rule(generator)) for _ in range(_POPULATION))
    population = [rated(encode(strategy, alleles, generator)) for strategy in founders]
    generations = min(_VERTICES_TO_VISIT // (_POPULATION * leaves * leaves), 4 * leaves)
    for _ in effort.steps(effort.scaled(generations)):
        offspring = []
        for _ in range(_POPULATION // 2):
            trio = sorted((generator.choice(population) for _ in range(3)), key=lambda member: member[0])
            cut = generator.below(leaves * leaves)
            for (_, left), (_, right) in (trio[:2], trio[1::-1]):
                child = np.concatenate((left.ravel()[:cut], right.ravel()[cut:])).reshape(leaves, leaves)
                offspring.append(rated(_mutated(child, alleles, generator)))
        population = sorted(offspring + population, key=lambda member: member[0])[:_POPULATION]
    graph = task_graph(decode(population[0][1]))
    return list_schedule(graph, hu_labels(graph), problem.cores)


def encode(strategy: Strategy, alleles: int, generator: Generator) -> Genome:
    leaves = strategy.leaves
    if alleles == 2:
        # NumPy does promise PCG64's raw stream.
        noise = np.random.PCG64(generator.below(2**63)).random_raw(leaves * leaves)
        genome = (noise & 1).astype(np.uint8).reshape(leaves, leaves)
    else:
        genome = np.full((leaves, leaves), ABSENT, np.uint8)
    genome[:, 0], genome[0, :] = BY_EVAL, BY_MUL
    for kind, i, j in strategy.tasks:
        genome[i, j] = BY_MUL if kind == "mul" else BY_EVAL
    return genome


def decode(genome: Genome) -> Strategy:
    """The tasks that lead to a leaf."""
    leaves = len(genome)
    tasks = (
        Task("mul" if gene == BY_MUL else "eval", i, j)
        for i, genes in enumerate(genome.tolist())
        for j, gene in enumerate(genes[: leaves - i])
        if i or j
    )
    return strategy_of(trimmed([tasks], leaves), leaves)


def _mutated(genome: Genome, alleles: int, generator: Generator) -> Genome:
    inner = len(genome) - 1
    for _ in range(generator.below(2 + inner * inner // _GENES_PER_MUTATION)):
        i, j = 1 + generator.below(inner), 1 + generator.below(inner)
        if i + j > inner:
            i, j = inner + 1 - i, inner + 1 - j
        genome[i, j] = (genome[i, j] + 1 + generator.below(alleles - 1)) % alleles
    return genome


@compiled
def hu_cost(
    genome: Genome, labels: NDArray[np.int32], lists: NDArray[np.int64], cores: int, mul: int, evaluation: int
) -> int:
    """The cost of list_schedule with hu_labels on decode(genome), without building them; or INVALID.

    A label is 0 on an unused vertex, and is cleared when its task is done.
    """
    top = len(genome) - 1
    ready, chosen = lists[0], lists[1]
    for i in range(top, -1, -1):
        below = longest_eval = 0
        for j in range(top - i):
            if genome[i + 1, j] == BY_EVAL:
                longest_eval = max(longest_eval, labels[i + 1, j])
        for j in range(top - i, -1, -1):
            after = max(below, labels[i + 1, j] if j < top - i and genome[i + 1, j] == BY_EVAL else 0)
            label = longest_eval + 1 if j == top - i else after + (after > 0)
            if label and genome[i, j] == ABSENT:
                return INVALID
            labels[i, j] = label
            below = label if genome[i, j] == BY_MUL else 0

    cost = waiting = 0
    chosen[0], count = 0, 1
    while count:
        for index in range(count):
            i, j = (chosen[index] >> 16 & 0xFFFF) - (chosen[index] & 0xFFFF), chosen[index] & 0xFFFF
            labels[i, j] = 0
            # Slot -1 is the multiplication below; the others are evaluations, all of them after a leaf.
            for slot in range(-1, top - i if i + j == top else 1):
                source_j = j if slot < 0 or i + j < top else slot
                next_i, next_j = (i, j + 1) if slot < 0 else (i + 1, source_j)
                if next_i + next_j > top or not labels[next_i, next_j]:
                    continue
                if genome[next_i, next_j] != (BY_MUL if slot < 0 else BY_EVAL):
                    continue
                if slot >= 0 and (labels[i, source_j] or labels[i, top - i]):
                    continue
                key = np.int64(labels[next_i, next_j]) << 32 | (next_i + next_j) << 16 | next_j
                at = waiting
                while at and ready[at - 1] > key:
                    ready[at] = ready[at - 1]
                    at -= 1
                ready[at] = key
                waiting += 1
        count, dearest = min(cores, waiting), 0
        waiting -= count
        for index in range(count):
            chosen[index] = key = ready[waiting + index]
            is_mul = genome[(key >> 16 & 0xFFFF) - (key & 0xFFFF), key & 0xFFFF] == BY_MUL
            dearest = max(dearest, mul if is_mul else evaluation)
        cost += dearest
    return cost
