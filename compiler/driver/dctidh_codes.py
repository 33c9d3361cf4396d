"""Plans the programs of a `dctidh` block for each backend."""

from collections.abc import Sequence
from typing import Any

from ..backends.c_library import Code
from ..frontend.dctidh import DctidhSpec
from ..schemes.dctidh import Dctidh
from .action_codes import action_codes, action_plan_report
from .ctidh_codes import tuned

__all__ = ["dctidh_codes", "plan_report", "tuned"]


def dctidh_codes(spec: DctidhSpec) -> tuple[list[Code], dict[str, Any]]:
    """With the report of each backend."""
    return action_codes(Dctidh, spec)


def plan_report(spec: DctidhSpec, methods: Sequence[str]) -> dict[str, Any]:
    return action_plan_report(Dctidh, spec, methods)
