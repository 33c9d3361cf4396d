"""Plans the programs of a `csidh` block for each backend, and tunes its bounds."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import log2
from typing import Any

from ..backends.c_library import Code
from ..backends.select import backends_up_to
from ..frontend import SpecError
from ..frontend.action import MAX_BOUND
from ..frontend.csidh import CsidhSpec
from ..planner.csidh.key_bounds import cheapest_bounds
from ..schemes.csidh import Csidh
from .action_codes import action_codes, action_plan_report, priced


def csidh_codes(spec: CsidhSpec) -> tuple[list[Code], dict[str, Any]]:
    """With the report of each backend."""
    return action_codes(Csidh, spec)


def plan_report(spec: CsidhSpec, methods: Sequence[str]) -> dict[str, Any]:
    return {"style": spec.style, **action_plan_report(Csidh, spec, methods)}


def tuned(spec: CsidhSpec, keys: int, progress: Callable[[], object] = lambda: None) -> CsidhSpec:
    """For one call on the widest backend, with at least so many keys."""
    count = len(spec.primes)
    choices = [len(each) for each in replace(spec, bounds=tuple(range(MAX_BOUND + 1))).exponent_ranges]
    if choices[-1] ** count < keys:
        most = int(100 * count * log2(choices[-1])) / 100
        message = f"with these primes, bounds of at most {MAX_BOUND} give only 2^{most} keys"
        raise SpecError(spec.position, message, "list more primes, or lower --keyspace")
    prices = priced(Csidh, replace(spec, bounds=(1,) * count), backends_up_to(spec.vector)[0]).prices
    return replace(spec, bounds=cheapest_bounds(prices, choices, keys, progress))
