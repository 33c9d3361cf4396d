"""Plans the code for several cores: a search over strategies and tactics, priced with their hand-overs."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cache

import numpy as np

from ..passes.moves import Walk
from ..passes.prices import Prices
from ..passes.syncs import synchronise
from .team_schedule import Tactics, play

_MOVES_BUDGET = 400_000  # played in one search
_MOST_MOVES_FOR_EACH_LEAF = 40  # beyond this the C grows faster than the gain
_SCALE = 1024


@dataclass(frozen=True)
class _Choice:
    """`lent_share` is the part of an evaluation's cost, in 1024ths, that lending it is taken to leave."""

    lent_share: int
    lead: int
    shortest_loan: int
    window: int
    bundle: int
    kept_points: int
    cores: int


def plan_team(leaves: int, prices: Prices, cores: int, points: int) -> Walk:
    """The fastest walk found on at most `cores`, by changing one choice at a time."""
    options = {
        "lent_share": (8, 16, 32, 64, 96, 128, 176, 224, 288, 352, 432, 512, 640, 768, 1024),
        "lead": (1, 2, 3, 4),
        "shortest_loan": (1, 2, 3, 4, 6, 8, 12),
        "window": (1, 2, 3, 4, 8, 64),
        "bundle": tuple(sorted({1, len(prices.costs.eval)})),
        "kept_points": tuple(sorted({points * eighths // 8 for eighths in range(8)})),
        "cores": tuple(sorted({max(cores >> halvings, 2) for halvings in range(8)})),
    }
    spent = 0

    @cache
    def strategy(lent_share: int, lead: int, shortest_loan: int) -> list[int]:
        return _splits(leaves, prices, lent_share, lead, shortest_loan)

    @cache
    def outcome(choice: _Choice) -> tuple[tuple[bool, int, int], Walk]:
        nonlocal spent
        tactics = Tactics(**{field.name: getattr(choice, field.name) for field in fields(Tactics)})
        left = strategy(choice.lent_share, choice.lead, choice.shortest_loan)
        time, walk = play(left, points, choice.cores, prices, tactics)
        moves = sum(map(len, walk.cores))
        spent += moves
        return (moves > _MOST_MOVES_FOR_EACH_LEAF * leaves + 4 * points, time, len(walk.cores)), walk

    def neighbours(choice: _Choice, name: str) -> Iterator[_Choice]:
        here = options[name].index(getattr(choice, name))
        for value in options[name][max(here - 2, 0) : here + 3]:
            if spent < _MOVES_BUDGET:
                yield replace(choice, **{name: value})

    share = min(options["lent_share"], key=lambda value: abs(value - max(560 // cores, 64)))
    best, before = _Choice(share, 1, 2, 64 if points > 8 else 2, options["bundle"][-1], 0, cores), None
    while best != before:
        before = best
        for name in options:
            best = min((best, *neighbours(best, name)), key=lambda choice: outcome(choice)[0])
    return synchronise(outcome(best)[1])


def _splits(leaves: int, prices: Prices, lent_share: int, lead: int, shortest_loan: int) -> list[int]:
    """For each size, the left part's leaves in the strategy that gives the leader the least work."""
    costs = prices.costs
    unit = max(costs.mul, costs.sync, *costs.eval)
    mul, evaluation, sync = (_SCALE * cost // unit + 1 for cost in (costs.mul, prices.batches[3] // 3, costs.sync))
    lengths = np.arange(leaves + 1, dtype=np.int64)
    lent = _SCALE * (lead * evaluation + sync) + (lengths - lead) * evaluation * lent_share
    row = np.where(lengths - lead < shortest_loan, _SCALE * evaluation * lengths, lent)
    best, left = np.zeros(leaves + 1, dtype=np.int64), [0, 0]
    for size in range(2, leaves + 1):
        totals = best[1:size] + row[1:size] + best[size - 1 : 0 : -1] + _SCALE * mul * lengths[size - 1 : 0 : -1]
        left.append(int(totals.argmin()) + 1)
        best[size] = totals[left[-1] - 1]
    return left
