"""The time that a walk takes, hand-overs and idling included."""

from dataclasses import dataclass
from functools import cached_property

from .moves import Codomain, Construct, Move, Multiply, Push, Receive, Send, Signal, Wait, Walk
from .schedule import CostModel
from .walk_check import in_some_order

_TEAM_START_HAND_OVERS = 10  # starting and joining the threads, and wiping what they share


@dataclass(frozen=True)
class Prices:
    costs: CostModel
    slots: int = 256

    @property
    def start(self) -> int:
        """What an isogeny takes even when nothing needs its codomain."""
        return self.costs.construct - self.costs.codomain

    @cached_property
    def batches(self) -> list[int]:
        return self.costs.batch_costs(self.slots)

    @cached_property
    def latency(self) -> int:
        """From a signal until another core has the message."""
        return self.costs.sync

    @property
    def team_start(self) -> int:
        return _TEAM_START_HAND_OVERS * self.costs.sync

    @cached_property
    def codomain(self) -> int:
        return self.costs.codomain

    @cached_property
    def sends(self) -> tuple[int, int]:
        """Loud, then quiet. Copying prefetched lines is cheap; a signal holds up the stores after it."""
        return self.costs.sync // 2, self.costs.sync // 5

    @cached_property
    def receive(self) -> int:
        return self.costs.sync // 24

    def push(self, points: int) -> int:
        return points // self.slots * self.batches[-1] + self.batches[points % self.slots]

    def of(self, move: Move) -> int:
        """The time for which a move occupies its core."""
        match move:
            case Multiply(times=times):
                return times * self.costs.mul
            case Construct():
                return self.start
            case Codomain():
                return self.codomain
            case Push(_, start, stop):
                return self.push(stop - start)
            case Send(quiet=quiet):
                return self.sends[quiet]
            case Receive():
                return self.receive
        return 0


def duration(walk: Walk, prices: Prices) -> int:
    clocks = [0] * len(walk.cores)
    raised: dict[tuple[int, int], int] = {}
    for core, move in in_some_order(walk):
        clocks[core] += prices.of(move)
        if isinstance(move, Signal):
            raised[core, move.level] = clocks[core]
        elif isinstance(move, Wait):
            clocks[core] = max(clocks[core], raised[move.core, move.level] + prices.latency)
    return max(clocks) + prices.team_start * (len(clocks) > 1)
