"""The checks of a `dctidh` block."""

from dataclasses import dataclass

from . import ctidh
from .action import BatchedSpec
from .settings import Settings

KEYS = ctidh.KEYS

SEED_BYTES = 8


@dataclass(frozen=True)
class DctidhSpec(BatchedSpec):
    """Exponents are -1, 0 or 1, and a bound limits how many of a batch's are not 0."""

    kind = "dctidh"

    @property
    def public_bytes(self) -> int:
        return self.fp_bytes + SEED_BYTES


def check(settings: Settings, need_prime: bool) -> DctidhSpec:
    spec = DctidhSpec.checked(settings, need_prime)
    for number, (size, bound) in enumerate(zip(spec.batches, spec.bounds, strict=False), start=1):
        if bound > size:
            message = f"batch {number} has {size} primes, but the bound {bound}"
            raise settings.error("bounds", message, "a key uses each prime at most once: lower the bound")
    return spec
