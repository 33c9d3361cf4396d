"""Refusing an input by whether a value is zero."""

from ..ir.numbers import Secret
from ..ir.statements import Cell, Failure, Require, Statement, Test

_ZERO = Secret("zero")


def require_zero(cell: Cell, slot: int, zero: bool, failure: Failure) -> tuple[Statement, ...]:
    """That the slot is zero, or that it is not."""
    return Test(_ZERO, cell, slot), Require(_ZERO if zero else 1 - _ZERO, failure)
