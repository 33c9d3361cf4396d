"""Plans the programs of a `ctidh` block for each backend, and tunes its batches and bounds."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import log2
from typing import Any, TypeVar

from ..backends.c_library import Code
from ..backends.select import backends_up_to
from ..frontend import SpecError
from ..frontend.action import BatchedSpec
from ..frontend.ctidh import CtidhSpec
from ..planner.ctidh_tune import StepCost, Tuner
from ..schemes.ctidh import Ctidh
from .action_codes import action_codes, action_plan_report, priced

_Batched = TypeVar("_Batched", bound=BatchedSpec)


def ctidh_codes(spec: CtidhSpec) -> tuple[list[Code], dict[str, Any]]:
    """With the report of each backend."""
    return action_codes(Ctidh, spec)


def plan_report(spec: CtidhSpec, methods: Sequence[str]) -> dict[str, Any]:
    return action_plan_report(Ctidh, spec, methods)


def tuned(spec: _Batched, keys: int, progress: Callable[[], object] = lambda: None) -> _Batched:
    """For one call on the widest backend, with at least so many keys. It serves dCTIDH too."""
    count = len(spec.primes)
    singles = replace(spec, batches=(1,) * count, bounds=(1,) * count)
    prices = priced(Ctidh, singles, backends_up_to(spec.vector)[0]).prices
    steps = [StepCost(u.steps[0], (u.steps[4] - u.steps[0]) / 2, u.descend) for u in prices.units]
    tuner = Tuner(spec.primes, steps, prices.fresh, spec.kind == "dctidh", keys)
    if (choice := tuner.best(progress)) is None:
        message = f"these primes give only 2^{int(100 * log2(tuner.most_keys)) / 100} keys"
        raise SpecError(spec.position, message, "list more primes, or lower --keyspace")
    return replace(spec, batches=choice.batches, bounds=choice.bounds)
