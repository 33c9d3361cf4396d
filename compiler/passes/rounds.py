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
                split = self.ranks.index(min(self.ranks[start + 1 : stop]), start + 1)
                yield Branch(start, split, stop)
                spans += [(split, stop), (start, split)]

    @property
    def kept(self) -> tuple[int, ...]:
        """For each leaf, the points that go through its isogeny. A single later leaf needs only one."""
        return self._counts[0]

    @property
    def descents(self) -> tuple[int, ...]:
        """For each leaf, how often a point is multiplied by its prime."""
        return self._counts[1]

    @cached_property
    def _counts(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """A subtree's counts stand at its first leaf until it branches."""
        kept, descents = [0] * len(self.units), [0] * len(self.units)
        for start, split, stop in self.branches():
            kept[split], descents[split] = kept[start], descents[start] + 1
            kept[start] += min(stop - split, self.sides)
        return tuple(kept), tuple(descents)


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
