"""Prices work by the time that it takes when each of a fork's tasks has a core."""

from ..ir import statements as ir
from ..passes.tally import Tallies, Tally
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

    def _cost(self, tally: Tally) -> int:
        for key in tally.keys() - self.prices.keys():
            self.prices[key] = self.target.work_of(Tally([key])).cost
        return sum(self.prices[key] * calls for key, calls in tally.items())

    def _visit(
        self, body: tuple[ir.Statement, ...], variables: dict[str, int], calls: Tally, times: int
    ) -> None:
        for statement in body:
            if not isinstance(statement, ir.Fork):
                super()._visit((statement,), variables, calls, times)
                continue
            tasks = [Tally({_FORK: 1}) for _ in range(statement.tasks)]
            for number, task in enumerate(tasks):
                call = ir.Call(statement.call.procedure, (number, *statement.call.arguments))
                super()._visit((call,), variables, task, 1)
            calls.update({key: times * count for key, count in max(tasks, key=self._cost).items()})
