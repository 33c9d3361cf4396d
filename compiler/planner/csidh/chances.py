"""How likely a unit is to need each further try, for one instance or for a batch."""

from functools import cache
from typing import NamedTuple

import numpy as np

from .prices import Prices, Unit

CERTAIN = 1 << 12  # chances are counts among so many samples, so that they are integers

_COMBINED_TOLERANCES = (1, 2, 3)
_LONGEST_WAIT = 64  # tries for one step; a batch method that needs more is not worth pricing


class Chance(NamedTuple):
    """Of one try: that it is needed, that its isogeny runs, and that a batch drops usable kernels."""

    tried: int
    runs: int
    dropped: int


NEVER = Chance(0, 0, 0)


@cache
def chances(turns: int, odds: int, instances: int = 1, tolerance: int = 0) -> tuple[Chance, ...]:
    """For the first try, the second, and so on. NumPy promises that this generator's words never change."""
    words, samples = np.random.PCG64(odds), CERTAIN // instances
    left = np.full((instances, samples), turns)
    result = []
    while (needed := left > 0).any():
        failed = needed & (words.random_raw(left.shape) < np.uint64((1 << 64) // odds))
        usable = (needed & ~failed).any(axis=0)
        runs = usable & (failed.sum(axis=0) <= tolerance)
        left -= needed & ~failed & runs
        counts = (needed.any(axis=0), runs, usable & ~runs)
        result.append(Chance(*(int(count.sum()) * instances for count in counts)))
    return tuple(result)


def tolerances(prices: Prices, method: str) -> tuple[int, ...]:
    """Extra-infinity drops a step that fails in any instance, and extra-dummy only one that fails in all.

    The combined method has a threshold, which here is each unit's own.
    """
    instances = prices.instances
    if instances == 1 or method != "combined":
        return (0 if method == "extra-infinity" else instances - 1,) * len(prices.units)
    choices = sorted({0, instances - 1, *(t for t in _COMBINED_TOLERANCES if t < instances)})
    return tuple(
        min((t for t in choices if t or is_patient(unit, instances)), key=lambda t: _cost(prices, unit, t))
        for unit in prices.units
    )


def is_patient(unit: Unit, instances: int) -> bool:
    """Whether waiting for a try that fails in no instance ends soon enough to be worth pricing."""
    return bool(unit.turns * unit.odds**instances <= 16 * _LONGEST_WAIT * (unit.odds - 1) ** instances)


def _cost(prices: Prices, unit: Unit, tolerance: int) -> int:
    """Of a unit in a typical place. A try that comes after all planned passes has to pay for its own."""
    planned = max(each.turns for each in prices.units) * 3 // 2
    share = prices.fresh * planned // sum(each.turns for each in prices.units)
    kept = min(prices.sides + 1, len(unit.steps) - 1)
    tries = chances(unit.turns, unit.odds, prices.instances, tolerance)
    return sum(
        tried * (unit.enter + 2 * unit.descend + (share if index < planned else prices.fresh))
        + runs * unit.steps[kept]
        + dropped * kept * unit.descend
        for index, (tried, runs, dropped) in enumerate(tries)
    )
