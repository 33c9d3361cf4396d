"""Finds the batches and bounds that reach a key space at the least expected cost, for CTIDH and dCTIDH.

With a price on each bit of key space and a planned number of passes, batches are independent, and dynamic
programming finds the best. A local search under the whole model then settles what the price rounds off.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from heapq import nsmallest
from itertools import combinations
from math import log2, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..frontend.action import MAX_BOUND
from ..frontend.key_space import Group
from .ctidh_choices import Choice, Move, merged, moved, regrouped

_LARGEST_BATCH = 40
_BISECTIONS = 24
_POLISHED, _HOPEFUL_MOVES = 3, 100
_TYPICAL_PUSHES, _TYPICAL_DESCENTS = 1.6, 2.5  # of a step, in a strategy for some twenty

_Floats = NDArray[np.float64]


class StepCost(NamedTuple):
    """Of a secret prime that is at most this one."""

    isogeny: float
    push: float  # for each level that is kept
    descend: float


@dataclass(frozen=True)
class Tuner:
    """`fresh` is the cost of a pass's points. A deterministic action has one pass, where nothing fails."""

    primes: tuple[int, ...]
    steps: Sequence[StepCost]
    fresh: float
    deterministic: bool
    keys: int  # the least that will do

    @property
    def most_keys(self) -> int:
        return int(self._count(1, MAX_BOUND) ** len(self.primes))

    def best(self, progress: Callable[[], object]) -> Choice | None:
        """None if no choice has so many keys."""
        if self.most_keys < self.keys:
            return None
        count = len(self.primes)
        roomiest = Choice(tuple(range(count + 1)), (1 if self.deterministic else self._most_bound,) * count)
        passes = [0] if self.deterministic else range(1, self._most_bound + 1, 1 + self._most_bound // 40)
        starts = {roomiest, *(choice for planned in passes if (choice := self._priced(planned)))}
        promising = sorted(starts, key=lambda choice: (self.cost(choice), choice))[:_POLISHED]
        return merged(min((self._polished(choice, progress) for choice in promising), key=self.cost))

    def cost(self, choice: Choice) -> float:
        firsts, stops, bounds = np.array([part for part in choice.parts() if part[2]]).T
        isogeny, push, descend = self._work[firsts, stops - firsts, bounds].sum(axis=0)
        steps, passes = sum(choice.bounds), 1.0
        if not self.deterministic:
            passes = float((1 - self._done[firsts, bounds].prod(axis=0)).sum())
        leaves = round(steps / (1 if self.deterministic else max(choice.bounds)))
        pushes, descents = _strategy(leaves, round(4 * log2(push / descend)))
        return float(passes * self.fresh + isogeny + pushes * push + descents * descend)

    def _count(self, size: int, bound: int) -> int:
        return _keys_of(size, bound, self.deterministic)

    def _suffices(self, choice: Choice) -> bool:
        return prod(self._count(stop - first, bound) for first, stop, bound in choice.parts()) >= self.keys

    @cached_property
    def _most_bound(self) -> int:
        """Well above the bound that would do for batches of one prime."""
        if self.deterministic:
            return _LARGEST_BATCH
        enough = (b for b in range(MAX_BOUND) if (2 * b + 1) ** len(self.primes) >= self.keys)
        return min(6 * next(enough, MAX_BOUND) + 4, MAX_BOUND)

    @cached_property
    def _done(self) -> _Floats:
        """By a batch's first prime, its bound and a number of tries: the chance that those are enough."""
        failing = 1 / np.array(self.primes)[:, None]
        done = np.zeros((len(self.primes), self._most_bound + 1, 2 * self._most_bound + 12))
        done[:, 0] = 1
        for k in range(1, done.shape[2]):
            done[:, 1:, k] = failing * done[:, 1:, k - 1] + (1 - failing) * done[:, :-1, k - 1]
        return done

    @cached_property
    def _work(self) -> _Floats:
        """By a batch's first prime, size and bound: the sum of its steps' costs, or infinity."""
        count, steps, bounds = len(self.primes), np.array(self.steps), np.arange(self._most_bound + 1)
        work = np.full((count, _LARGEST_BATCH + 1, len(bounds), 3), np.inf)
        for first, ell in enumerate(self.primes):
            for size in range(1, min(_LARGEST_BATCH, count - first) + 1):
                own = steps[first : first + size]
                if self.deterministic:  # each step can reach one prime further than the step before
                    work[first, size, : size + 1] = np.vstack([np.zeros(3), own[::-1].cumsum(axis=0)])
                else:
                    work[first, size] = np.outer(bounds, own[-1] * (1, 1, ell / (ell - 1)))
        return work

    @cached_property
    def _bits(self) -> _Floats:
        sizes, bounds = range(_LARGEST_BATCH + 1), range(self._most_bound + 1)
        return np.array([[log2(self._count(size, bound)) for bound in bounds] for size in sizes])

    def _priced(self, planned: int) -> Choice | None:
        """At the least price for a bit that buys enough. A batch pays for its tries beyond the plan."""
        costs = self._work @ np.array((1, _TYPICAL_PUSHES, _TYPICAL_DESCENTS))
        if not self.deterministic:
            costs += self.fresh * (1 - self._done[:, None, :, planned:]).sum(axis=3)
        low, high, found = 0.0, log2(self.fresh + sum(self.steps[-1])) + 12, None
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            choice = _cheapest(costs - 2**middle * self._bits)
            if any(choice.bounds) and self._suffices(choice):
                high, found = middle, choice
            else:
                low = middle
        return found

    def _polished(self, choice: Choice, progress: Callable[[], object]) -> Choice:
        while True:
            progress()
            near = [*(moved(choice, moves) for moves in self._hopeful_moves(choice)), *regrouped(choice)]
            better = min([choice, *(c for c in near if self._fits(c) and self._suffices(c))], key=self.cost)
            if better == choice:
                return choice
            choice = better

    def _hopeful_moves(self, choice: Choice) -> list[tuple[Move, ...]]:
        """One or two, going by the sum of what each does alone."""
        cost, bits = self.cost(choice), self._bits_of(choice)
        moves = ((place, step) for place in range(2 * len(choice.bounds) - 1) for step in (-1, 1))
        effects = [(0.0, 0.0, (0, 0))] + [
            (self.cost(near) - cost, self._bits_of(near) - bits, move)
            for move in moves
            if self._fits(near := moved(choice, [move]))
        ]
        slack = bits - log2(self.keys)
        pairs = ((a[0] + b[0], (a[2], b[2])) for a, b in combinations(effects, 2) if a[1] + b[1] + slack >= 0)
        return [pair for _, pair in nsmallest(_HOPEFUL_MOVES, pairs)]

    def _bits_of(self, choice: Choice) -> float:
        return float(self._bits[choice.batches, choice.bounds].sum())

    def _fits(self, choice: Choice) -> bool:
        return any(choice.bounds) and all(
            0 < size <= _LARGEST_BATCH and 0 <= bound <= (size if self.deterministic else self._most_bound)
            for size, bound in zip(choice.batches, choice.bounds, strict=True)
        )


def _cheapest(costs: _Floats) -> Choice:
    """Of the costs by a batch's first prime, size and bound."""
    count, least, bounds = len(costs), costs.min(axis=2), costs.argmin(axis=2)
    rest, sizes = np.zeros(count + _LARGEST_BATCH + 1), [0] * count
    for first in reversed(range(count)):
        totals = least[first] + rest[first : first + _LARGEST_BATCH + 1]
        sizes[first], rest[first] = int(totals.argmin()), totals.min()
    edges = [0]
    while edges[-1] < count:
        edges.append(edges[-1] + sizes[edges[-1]])
    return Choice(tuple(edges), tuple(int(bounds[first, sizes[first]]) for first in edges[:-1]))


@cache
def _keys_of(size: int, bound: int, deterministic: bool) -> int:
    most = min(bound, 1) if deterministic else bound
    return Group(size, range(-most, most + 1), bound).count()


@cache
def _strategy(leaves: int, log_ratio: int) -> tuple[float, float]:
    """A leaf's mean pushes and descents in the best tree, where a push costs 2^(log_ratio / 4) descents."""
    trees = [(0, 0), (0, 0)]
    for n in range(2, leaves + 1):
        splits = (
            (trees[k][0] + trees[n - k][0] + k, trees[k][1] + trees[n - k][1] + n - k) for k in range(1, n)
        )
        trees.append(min(splits, key=lambda tree: tree[0] * 2 ** (log_ratio / 4) + tree[1]))
    return trees[-1][0] / leaves, trees[-1][1] / leaves
