"""Compiles a `csidh` block."""

from ..backends.c_constants import Define, Table
from ..frontend.csidh import CsidhSpec
from .action import Keys, action_library
from .csidh_codes import csidh_codes
from .library import Library

_RULES = {
    "two_point": "each exponent is from -b to b, for its prime's bound b",
    "one_point": "each exponent is from 0 to its prime's bound",
    "dummy_free": "each exponent is from -b to b in steps of 2, for its prime's bound b",
}


def compile_library(spec: CsidhSpec) -> Library:
    ranges = spec.exponent_ranges
    constants = (
        Define("RT_EXPONENT_STEP", ranges[0].step),
        Table("rt_least_exponents", "int8_t", [exponents.start for exponents in ranges]),
        Table("rt_exponent_counts", "uint8_t", [len(exponents) for exponents in ranges]),
    )
    return action_library(spec, Keys(_RULES[spec.style], "csidh_key", constants), *csidh_codes(spec))
