"""Prices work by the time that it takes when each of a fork's tasks has a core."""

from ..ir import statements as ir
from ..passes.tally import Counts, Tallies, Tally
from .select import Target

# Waking a spinning OpenMP thread, moving its operands and results between caches, and wiping its stack.
FORK_COST = 30_000

_FORK = ("Fork", 0)


class Latency(Tallies):
    """Of a fork it counts only the busiest task."""

    def __init__(self, target: Target, fork_cost: int = FORK_COST) -> None:
        super().__init__(target.program)
        self.target, self.prices = target, {_FORK: fork_cost}

    def cost(self, *body: ir.Statement) -> int:
        return self._cost(self.of(*body))

    def _cost(self, tally: Counts) -> int:
        for key in tally.keys() - self.prices.keys():
            self.prices[key] = self.target.work_of(Tally([key])).cost
        return sum(self.prices[key] * calls for key, calls in tally.items())

    def _of_fork(self, tasks: list[Counts]) -> tuple[Counts, Counts]:
        return {_FORK: 1}, max(tasks, key=self._cost)
