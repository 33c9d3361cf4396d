"""Plans the code for several cores: a search over strategies and tactics, priced with their hand-overs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..passes.moves import Walk
from ..passes.prefetch import add_prefetches
from ..passes.prices import Prices
from ..passes.syncs import synchronise
from .team_loans import Splits, Tactics
from .team_schedule import play

_MOVES_BUDGET = 700_000  # played in one search
_MOST_MOVES_FOR_EACH_LEAF = 40  # beyond this the C grows faster than the gain
_SCALE = 1024
_MOST_ROWS = 16  # above a triangle, that its split depends on


@dataclass(frozen=True)
class _Choice(Tactics):
    """`lent_share` is the part of an evaluation's cost, in 1024ths, that lending it is taken to leave.

    That share grows with the rows that are out on loan already, to the power `crowding`.
    """

    lent_share: int
    crowding: int
    cores: int


def plan_team(leaves: int, prices: Prices, cores: int, points: int) -> Walk:
    """The fastest walk found on at most `cores`, by changing one choice at a time."""
    options = {
        "smallest_advance": (4, 6, 8, 11, 14, 18, 24, 32, 48, 64, 96, 160, 320, 1 << 20),
        "lent_share": (8, 16, 32, 64, 96, 128, 176, 224, 288, 352, 432, 512, 640, 768, 1024),
        "advance": (2, 4, 6, 8, 10, 12, 15, 18, 22, 28),
        "lead": (1, 2, 3, 4, 6),
        "crowding": (0, 1, 2),
        "shortest_loan": (1, 2, 3, 4, 6, 8, 12),
        "burst": (1, 2, 3, 4, 6, 8, 12),
        "window": (1, 2, 3, 4, 8, 64),
        "bundle": tuple(sorted({1, len(prices.costs.eval)})),
        "kept_points": tuple(sorted({points * eighths // 8 for eighths in range(8)})),
        "cores": tuple(sorted({max(cores >> halvings, 2) for halvings in range(8)})),
    }
    scores: dict[_Choice, tuple[bool, int, int]] = {}
    spent = 0

    @cache
    def strategy(*parameters: int) -> Splits:
        nonlocal spent
        spent += leaves * leaves // 200
        return _splits(leaves, prices, *parameters)

    def played(choice: _Choice) -> tuple[int, Walk]:
        left = strategy(choice.lent_share, choice.crowding, choice.lead, choice.shortest_loan)
        return play(left, points, choice.cores, prices, choice)

    def score(choice: _Choice) -> tuple[bool, int, int]:
        nonlocal spent
        if choice not in scores and (spent < _MOVES_BUDGET or not scores):
            time, walk = played(choice)
            moves = sum(map(len, walk.cores))
            spent += moves + 8 * leaves
            scores[choice] = moves > _MOST_MOVES_FOR_EACH_LEAF * leaves + 4 * points, time, len(walk.cores)
        return scores.get(choice, (True, 1 << 200, 0))

    def neighbours(choice: _Choice, name: str) -> Iterator[_Choice]:
        here = options[name].index(getattr(choice, name))
        return (replace(choice, **{name: value}) for value in options[name][max(here - 2, 0) : here + 3])

    best = _Choice(
        lead=2,
        shortest_loan=3,
        smallest_advance=24 if cores == 2 else 11,
        advance=12,
        burst=4,
        window=64 if points > 8 else 2,
        bundle=options["bundle"][-1],
        kept_points=0,
        lent_share=min(options["lent_share"], key=lambda share: abs(share - max(1280 // cores, 96))),
        crowding=0,
        cores=cores,
    )
    before = None
    while best != before:
        before = best
        for name in options:
            best = min((best, *neighbours(best, name)), key=score)
    return add_prefetches(synchronise(played(best)[1]), prices)


def _splits(
    leaves: int, prices: Prices, lent_share: int, crowding: int, lead: int, shortest_loan: int
) -> Splits:
    """The strategy that gives the leader the least work, counting a share of what it lends."""
    costs = prices.costs
    unit = max(costs.mul, costs.sync, *costs.eval)
    mul, evaluation, sync = (
        _SCALE * cost // unit + 1 for cost in (costs.mul, prices.batches[3] // 3, costs.sync)
    )
    above = np.arange(_MOST_ROWS if crowding else 1, dtype=np.int64)
    shares = lent_share * (above + 2) ** crowding // 6**crowding
    lengths = np.arange(leaves + 1, dtype=np.int64)[:, None]
    lent = _SCALE * (lead * evaluation + sync) + (lengths - lead) * evaluation * shares
    row = np.where(lengths - lead < shortest_loan, _SCALE * evaluation * lengths, lent)
    # A triangle's cost as a left part includes the row above it, and as a right part the way down to it.
    as_left, as_right = row.copy(), _SCALE * mul * lengths + 0 * row
    left = [[0], [0]]
    for size in range(2, leaves + 1):
        totals = as_left[1:size] + as_right[size - 1 : 0 : -1]
        best = totals.min(axis=0)
        left.append((totals.argmin(axis=0) + 1).tolist())
        as_left[size] += best[np.minimum(above + 1, above[-1])]
        as_right[size] += best
    return left
