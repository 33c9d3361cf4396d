"""The checks of a `ctidh` block."""

from dataclasses import dataclass

from .action import BatchedSpec
from .settings import Settings

KEYS = ("primes", "cofactor", "batches", "bounds")


@dataclass(frozen=True)
class CtidhSpec(BatchedSpec):
    """A bound limits the sum of a batch's absolute exponents."""

    kind = "ctidh"


def check(settings: Settings, need_prime: bool) -> CtidhSpec:
    return CtidhSpec.checked(settings, need_prime)
