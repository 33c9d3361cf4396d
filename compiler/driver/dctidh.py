"""Compiles a `dctidh` block."""

from ..backends.c_constants import Table
from ..frontend import SpecError
from ..frontend.dctidh import DctidhSpec
from ..frontend.torsion_seed import public_key_bytes, torsion_seed
from .action import action_library, batched_keys
from .dctidh_codes import dctidh_codes
from .library import Library

_RULE = "exponents are -1, 0 or 1, and a batch's bound limits how many are not 0"


def compile_library(spec: DctidhSpec) -> Library:
    seed = torsion_seed(spec, 0)
    if seed is None:
        message = "the curve a = 0 has no seed whose points have full order"
        raise SpecError(spec.position, message, "the field is too small: add primes, or raise the cofactor")
    base_key = Table("rt_base_key", "uint8_t", list(public_key_bytes(spec, 0, seed)))
    return action_library(spec, batched_keys(spec, _RULE, base_key), *dctidh_codes(spec))
