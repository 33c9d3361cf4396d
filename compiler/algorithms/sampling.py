"""Random twins on a secret curve."""

from dataclasses import dataclass

from ..formulas import fractions, montgomery
from ..ir.numbers import Number, Secret, Var, less
from ..ir.program import Procedure
from ..ir.statements import Call, Copy, Declassify, Draw, Loop, Set, Statement, Test, While, apply
from ..ir.trace import trace
from .isogeny import CURVE
from .twins import LINK, Twins
from .velu_shared import constant

# Elligator's points are uniform to within about 1 / sqrt(p), and a small field has curves where they miss
# some torsion altogether.
_LEAST_ELLIGATOR_BITS = 128
_MOST_TRIES = 200  # a curve that was never validated may have become one without points

PARAMETER = LINK[3]

_FIRST, _SECOND, _A = LINK[0], LINK[1], LINK[2]
_SLOT, _ZERO, _SQUARE = Var("slot"), Secret("zero"), Secret("square")
_COEFFICIENT, _Y_SQUARED = trace(montgomery.coefficient), trace(montgomery.y_squared)


@dataclass(frozen=True)
class Sampling:
    p: int
    twins: Twins

    def draw(self, slot: Number) -> Call:
        """Their orders divide p + 1. The stream must have been seeded."""
        return Call("draw_twins", (slot,))

    def map(self, slot: Number) -> Call:
        """Elligator's twins for the u in PARAMETER, or u and -u where A = 0."""
        return Call("map_to_twins", (slot,))

    @property
    def procedures(self) -> tuple[Procedure, ...]:
        elligator = (
            apply(_COEFFICIENT, _A, CURVE),
            apply(trace(montgomery.elligator, "first", "second"), _FIRST, _SECOND, _A, PARAMETER),
            Test(_ZERO, _A, 0),
            Copy(_FIRST, PARAMETER, _ZERO),
            apply(trace(fractions.negate), PARAMETER, PARAMETER),
            Copy(_SECOND, PARAMETER, _ZERO),
            apply(_Y_SQUARED, _A, _FIRST, _A),
            Test(_SQUARE, _A, 0, "square"),
            *self.twins.fill(_SLOT, _SECOND),
            *self.twins.put(_SLOT, _FIRST, 1 - _SQUARE),
        )
        large = self.p.bit_length() >= _LEAST_ELLIGATOR_BITS
        draw = (Draw(PARAMETER), self.map(_SLOT)) if large else self._directly()
        return (
            Procedure("map_to_twins", "A point of the curve and one of its twist.", ("slot",), elligator),
            Procedure("draw_twins", "Random points of the curve and of its twist.", ("slot",), draw),
        )

    def _directly(self) -> tuple[Statement, ...]:
        """Every curve has as many x on one side as on the other, so the number of tries tells nothing.

        x = 0 stands for (0, 0) and infinity, on both sides: that makes the points' odd parts uniform. Each
        side has tries of its own, or else a single try would tell that both points are that one.
        """
        side, again, tries, missing = Var("side"), Var("again"), Var("tries"), Secret("missing_side")
        attempt = (
            Draw(_FIRST),
            apply(_Y_SQUARED, _SECOND, _FIRST, _A),
            Test(_SQUARE, _SECOND, 0, "square"),
            Test(_ZERO, _FIRST, 0),
            *self.twins.put(_SLOT, _FIRST, side, missing),
            Set(missing, missing & 1 - (_SQUARE ^ side | _ZERO)),
            Declassify(again, missing, usually=0),
            Set(tries, tries + 1),
        )
        one_side = (
            Set(missing, 1),
            Set(again, 1),
            Set(tries, 0),
            While(again * less(tries, _MOST_TRIES), attempt),
        )
        return (
            constant(_FIRST, 1, 0),
            *self.twins.fill(_SLOT, _FIRST),
            apply(_COEFFICIENT, _A, CURVE),
            Loop("side", 0, 2, one_side),
        )
