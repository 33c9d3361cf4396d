"""Plans the code for several cores: a search over strategies and tactics, priced with their hand-overs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import count

import numpy as np

from ..passes.moves import Walk
from ..passes.prefetch import add_prefetches
from ..passes.prices import Prices
from ..passes.syncs import synchronise
from .team_loans import Splits, Tactics
from .team_schedule import play

BUDGET = 2_000_000  # moves played in one search
_MOST_PLAYS_FOR_EACH_LEAF = 4
_MOST_MOVES_FOR_EACH_LEAF = 40  # beyond this the C grows faster than the gain
_SCALE = 1024

# Whether the code is too long, then the time, then the cores.
_Score = tuple[bool, int, int]


@dataclass(frozen=True)
class _Choice(Tactics):
    lent_share: int  # the part of an evaluation's cost, in 1024ths, that lending it is taken to leave
    cores: int


class _Search:
    def __init__(self, leaves: int, prices: Prices, points: int) -> None:
        self.leaves, self.prices, self.points = leaves, prices, points
        self.scores: dict[tuple[_Choice, Splits], _Score] = {}
        self.strategies: dict[tuple[int, int, int], Splits] = {}
        self.spent = 0

    def strategy(self, choice: _Choice) -> Splits:
        key = choice.lent_share, choice.lead, choice.shortest_loan
        if key not in self.strategies:
            self.strategies[key] = _splits(self.leaves, self.prices, *key)
            self.spent += self.leaves**2 // 1000
        return self.strategies[key]

    def score(self, choice: _Choice, left: Splits) -> _Score:
        if (choice, left) not in self.scores:
            leader = play(left, self.points, choice.cores, self.prices, choice)
            moves = sum(len(core.log) for core in leader.busy_cores)
            self.spent += moves + 8 * self.leaves
            too_long = moves > _MOST_MOVES_FOR_EACH_LEAF * self.leaves + 4 * self.points
            self.scores[choice, left] = too_long, leader.clock, len(leader.busy_cores)
        return self.scores[choice, left]


def plan_team(leaves: int, prices: Prices, cores: int, points: int, budget: int = BUDGET) -> Walk:
    """The fastest walk found on at most `cores`: first change one choice at a time, then one split."""
    search = _Search(leaves, prices, points)
    options = _options(prices, cores, points)
    best = _Choice(
        lead=3,
        shortest_loan=3,
        smallest_advance=14,
        advance=10,
        burst=4,
        window=64 if points > 8 else 1,
        bundle=options["bundle"][-1],
        kept_points=0,
        lent_share=min(options["lent_share"], key=lambda share: abs(share - max(1280 // cores, 96))),
        cores=cores,
    )

    def neighbours(choice: _Choice, name: str) -> Iterator[_Choice]:
        here = options[name].index(getattr(choice, name))
        yield choice
        for value in options[name][max(here - 2, 0) : here + 3]:
            if search.spent < budget // 2:
                yield replace(choice, **{name: value})

    before = None
    while best != before:
        before = best
        for name in options:
            best = min(
                neighbours(best, name), key=lambda choice: search.score(choice, search.strategy(choice))
            )
    left = _refined(search, best, budget)
    return add_prefetches(synchronise(play(left, points, best.cores, prices, best).walk()), prices)


def _options(prices: Prices, cores: int, points: int) -> dict[str, tuple[int, ...]]:
    return {
        "smallest_advance": (4, 6, 8, 11, 14, 18, 24, 32, 48, 64, 96, 160, 320, 1 << 20),
        "lent_share": (8, 16, 32, 64, 96, 128, 176, 224, 288, 352, 432, 512, 576, 640, 768, 1024),
        "advance": (2, 4, 6, 8, 9, 10, 12, 15, 18, 22, 28),
        "lead": (1, 2, 3, 4, 6, 8),
        "shortest_loan": (1, 2, 3, 4, 6, 8, 12),
        "burst": (1, 2, 3, 4, 6, 8, 12),
        "window": (1, 2, 3, 4, 8, 64),
        "bundle": tuple(sorted({1, len(prices.costs.eval)})),
        "kept_points": tuple(sorted({points * eighths // 8 for eighths in range(8)})),
        "cores": tuple(sorted({max(cores >> halvings, 2) for halvings in range(8)})),
    }


def _refined(search: _Search, choice: _Choice, budget: int) -> Splits:
    """Nudges the split of one triangle size at a time, which evens out the followers' load."""
    left = search.strategy(choice)
    for turn in count():
        sizes = sorted(_sizes(left) - {1, 2})
        if not sizes or search.spent >= budget or turn >= _MOST_PLAYS_FOR_EACH_LEAF * search.leaves:
            break
        draw, place = divmod(int.from_bytes(blake2b(turn.to_bytes(4), digest_size=8).digest()), len(sizes))
        size = sizes[place]
        nudge = (1 + draw // 2 % (1 + size // 12)) * (1 if draw % 2 else -1)
        changed = (*left[:size], min(max(left[size] + nudge, 1), size - 1), *left[size + 1 :])
        if search.score(choice, changed) <= search.score(choice, left):
            left = changed
    return left


def _sizes(left: Splits) -> set[int]:
    """Of the triangles that the strategy has."""
    sizes = {len(left) - 1}
    for size in range(len(left) - 1, 1, -1):
        if size in sizes:
            sizes.update((left[size], size - left[size]))
    return sizes


def _splits(leaves: int, prices: Prices, lent_share: int, lead: int, shortest_loan: int) -> Splits:
    """The strategy that gives the leader the least work, counting a share of what it lends."""
    costs = prices.costs
    unit = max(costs.mul, costs.sync, *costs.eval)
    mul, evaluation, sync = (
        _SCALE * cost // unit + 1 for cost in (costs.mul, prices.batches[3] // 3, costs.sync)
    )
    lengths = np.arange(leaves + 1, dtype=np.int64)
    lent = _SCALE * (lead * evaluation + sync) + (lengths - lead) * evaluation * lent_share
    # A triangle's cost as a left part includes the row above it, and as a right part the way down to it.
    as_left = np.where(lengths - lead < shortest_loan, _SCALE * evaluation * lengths, lent)
    as_right = _SCALE * mul * lengths
    left = [0, 0]
    for size in range(2, leaves + 1):
        totals = as_left[1:size] + as_right[size - 1 : 0 : -1]
        left.append(int(totals.argmin()) + 1)
        as_left[size] += totals[left[-1] - 1]
        as_right[size] += totals[left[-1] - 1]
    return tuple(left)
