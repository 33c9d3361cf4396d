"""Turns many fractions into field elements with one inversion."""

from ..formulas import fractions
from ..ir.numbers import Number, Secret, Var
from ..ir.statements import Cell, Copy, Loop, Solve, Statement, apply
from ..ir.trace import trace

_SHARE = trace(fractions.share_denominator, "scaled", "extended")
_DIVIDE = trace(fractions.divide_out, "value", "earlier")


def make_affine(array: str, count: Number, finite: Secret, negated: bool = False) -> tuple[Statement, ...]:
    """Leaves X / Z, or -X / Z, in slot 0 of the array's first cells. The flag says that no Z was zero."""
    first, each, running, inverse = Cell(array, 0), Cell(array, Var("i")), Cell("running"), Cell("inverse")
    return (
        Copy(running, first),
        Loop("i", 1, count, (apply(_SHARE, each, running, each, running),)),
        Solve("inverse", finite, inverse, running, 1),
        *([apply(trace(fractions.negate), inverse, inverse)] if negated else []),
        Loop("i", 0, count, (apply(_DIVIDE, each, inverse, each, inverse),), downwards=True),
    )
