"""The plan of a class-group action, as the planner hands it to a scheme.

A unit is a prime, or a batch of primes, and needs a number of successful steps. A pass draws fresh points
and tries one step for each of its units that still needs one. A round's passes share no unit.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class Branch(NamedTuple):
    """The leaves from `start` to `split` run first, while the points for those up to `stop` are kept."""

    start: int
    split: int
    stop: int


@dataclass(frozen=True)
class Pass:
    """A strategy is a binary tree over the units. ranks[k] is the level at which it parts k - 1 from k.

    Leaving units out leaves a strategy for the others, which keeps no more points than the whole one.
    """

    units: tuple[int, ...]
    ranks: tuple[int, ...]  # the first is 0, and stands for the fresh points
    sides: int = 2  # twins, or a lone point

    def branches(self) -> Iterator[Branch]:
        spans = [(0, len(self.units))]
        while spans:
            start, stop = spans.pop()
            if stop - start > 1:
                split = min(range(start + 1, stop), key=self.ranks.__getitem__)
                yield Branch(start, split, stop)
                spans += [(split, stop), (start, split)]

    @cached_property
    def kept(self) -> tuple[int, ...]:
        """For each leaf, the points that go through its isogeny. A single later leaf needs only one."""
        return self._covering(
            [
                range(start, split)
                for start, split, stop in self.branches()
                for _ in range(split, stop)[: self.sides]
            ]
        )

    @cached_property
    def descents(self) -> tuple[int, ...]:
        """For each leaf, how often a point is multiplied by its prime."""
        return self._covering([range(split, stop) for _, split, stop in self.branches()])

    def _covering(self, spans: list[range]) -> tuple[int, ...]:
        counts = [0] * len(self.units)
        for span in spans:
            for leaf in span:
                counts[leaf] += 1
        return tuple(counts)


@dataclass(frozen=True)
class Rounds:
    """After the rounds, the sweep's passes repeat until no unit needs a step.

    In a batch, a unit's step runs unless it has failed in more instances than the unit's tolerance.
    """

    rounds: tuple[tuple[Pass, ...], ...]
    sweep: tuple[Pass, ...]
    tolerances: tuple[int, ...]

    @property
    def passes(self) -> tuple[Pass, ...]:
        return tuple(each for passes in (*self.rounds, self.sweep) for each in passes)

    @property
    def most_kept(self) -> int:
        return max(max(each.kept) for each in self.passes)
