"""Loading, validating and storing a curve over Fp."""

from dataclasses import dataclass
from fractions import Fraction
from math import isqrt

from ..formulas import fractions, montgomery
from ..ir import statements as ir
from ..ir.numbers import Secret
from ..ir.program import Procedure
from ..ir.statements import Call, Element, Failure, Require, Reveal, Statement, Test, apply
from ..ir.trace import trace
from .checks import require_zero
from .isogeny import CURVE
from .multiples import Multiples
from .twins import LINK, POINT

_SECURITY_BITS = 128
_ZERO, _SQUARE, _AT_ORIGIN, _KILLED = map(Secret, ("zero", "square", "at_origin", "killed"))
_DISCRIMINANT = apply(trace(montgomery.discriminant), LINK[0], CURVE)


def store_curve(buffer: str) -> tuple[Statement, ...]:
    """Only the affine A: its projective form would tell of the path."""
    fraction, inverse = LINK[0], LINK[1]
    return (
        apply(trace(montgomery.coefficient), fraction, CURVE),
        ir.Solve("inverse", _ZERO, inverse, fraction, 1),
        apply(trace(fractions.divide_out, "value", "earlier"), fraction, inverse, fraction, inverse),
        ir.Store(Element(buffer), fraction),
    )


@dataclass(frozen=True)
class Validation:
    p: int
    multiples: Multiples

    def load(self, buffer: str) -> tuple[Statement, ...]:
        return (
            ir.Load(LINK[0], Element(buffer)),
            apply(trace(montgomery.curve_of), CURVE, LINK[0]),
            _DISCRIMINANT,
            *require_zero(LINK[0], 0, False, Failure.SINGULAR),
        )

    def check(self) -> tuple[Statement, ...]:
        """Uses point[0]. The stream must have been seeded."""
        return Reveal(), Call("check_curve"), Reveal()

    def orbit(self) -> tuple[Statement, ...]:
        """With all its 2-torsion, a Montgomery curve or its twist has a multiple of 8 points."""
        failure = Failure.ORBIT if self.p % 8 == 7 else Failure.ORDINARY
        check = _DISCRIMINANT, Test(_SQUARE, LINK[0], 0, "square"), Require(1 - _SQUARE, failure)
        return check * (self.p % 8 == 7 or self.trials > 1)

    @property
    def entry(self) -> Procedure:
        body = ir.Seed("seed"), *self.load("a"), *self.check()
        return Procedure("validate", "Whether the action applies to the curve.", (), body, ("a", "seed"))

    @property
    def trials(self) -> int:
        """p + 1 kills at most 4 sqrt(p) values of x on an ordinary curve and its twist.

        If A^2 - 4 is not a square, both groups are cyclic, and it kills at most half of the larger one.
        """
        passing = min(Fraction(4 * isqrt(self.p) + 8, self.p), Fraction(3, 4))
        return next(n for n in range(1, 400) if passing**n * 2**_SECURITY_BITS < 1)

    @property
    def procedures(self) -> tuple[Procedure, ...]:
        # A ladder is exact, where an addition chain could reach infinity by accident.
        trial = (
            ir.Draw(POINT[0]),
            Test(_AT_ORIGIN, POINT[0], 0),
            self.multiples.begin(0, 0, twins=0),
            *self.multiples.times_integer("order", self.p + 1, twos_first=False),
            Test(_KILLED, POINT[0], 1),
            Test(_ZERO, POINT[0], 0),
            Require(_AT_ORIGIN | _KILLED & 1 - _ZERO, Failure.ORDINARY),
            Reveal(),
        )
        body = ir.Loop("trial", 0, self.trials, trial), *self.orbit()
        return (Procedure("check_curve", "Requires that p + 1 kills a random point.", (), body),)
