"""Compiles a `ctidh` block."""

from ..frontend.ctidh import CtidhSpec
from .action import action_library, batched_keys
from .ctidh_codes import ctidh_codes
from .library import Library

_RULE = "in each batch, the absolute exponents sum to its bound at most"


def compile_library(spec: CtidhSpec) -> Library:
    return action_library(spec, batched_keys(spec, _RULE), *ctidh_codes(spec))
