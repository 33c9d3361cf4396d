"""The program of a `ctidh` block. A unit is a batch, and takes as many steps as its bound, whatever the key.

Every step of a batch succeeds with the chance 1 - 1/l of its least prime l. A real step of a larger prime
fails less often by itself, and a dummy never does, so a secret coin makes up the difference.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import floor

from ..algorithms.prime_chains import CHOSEN, scan
from ..algorithms.rounds import chosen, taking
from ..algorithms.twins import POINT
from ..ir import statements as ir
from ..ir.numbers import Integers, Number, Secret, Var, choose, equal, less
from ..ir.program import Procedure
from ..ir.statements import Call, If, Loop, Set
from .action import AT_INFINITY, FINE, REAL, Body
from .ctidh_secrets import INDEX, SecretPrimes, held, magnitude, picked

_UNIT = Var("unit")


def _unspent(unit: Number) -> Secret:
    """The real steps that the batch has yet to take."""
    return Secret("unspent", unit)


def _lucky(unit: Number) -> Secret:
    return Secret("lucky", unit)


@dataclass(frozen=True)
class Ctidh(SecretPrimes):
    @property
    def ranges(self) -> tuple[range, ...]:
        return self.spec.spans

    @property
    def turns(self) -> tuple[int, ...]:
        return self.spec.bounds

    @property
    def sizes(self) -> tuple[tuple[str, int], ...]:
        return *super().sizes, *((name, len(self.ranges)) for name in ("unspent", "lucky"))

    def _read_key(self) -> Body:
        total, bounds = _unspent(_UNIT), Integers("turns", self.turns)
        batch = (
            Set(total, 0),
            Loop("index", *self._ends(_UNIT), (Set(total, total + magnitude(INDEX)),)),
            ir.Require(less(total, bounds[_UNIT] + 1), ir.Failure.KEY),
        )
        return (Loop("unit", 0, len(self.turns), batch),)

    def _procedures(self) -> tuple[Procedure, ...]:
        """A step that has lost its coin holds no kernel, so it leaves nothing in the points."""
        (first, stop), passed, coin, limit = self._ends(_UNIT), *map(Secret, ("passed", "coin", "coin_limit"))
        real_limits = (_limit(primes[0], 1 - Fraction(1, ell)) for primes in self.units for ell in primes)
        dummy_limits = Integers(
            "dummy_limits", tuple(_limit(primes[0], Fraction(1)) for primes in self.units)
        )
        count = (
            Set(passed, passed + magnitude(INDEX)),
            Set(CHOSEN, CHOSEN + less(passed, _unspent(_UNIT))),
        )
        real = less(0, _unspent(_UNIT))
        body = (
            Set(passed, 0),
            Set(CHOSEN, first),
            Loop("index", first, stop, count),
            Set(picked(_UNIT), CHOSEN),
            *scan(limit, Integers("real_limits", tuple(real_limits)), first, stop),
            ir.Draw(coin),
            Set(_lucky(_UNIT), less(coin, choose(real, limit, dummy_limits[_UNIT]))),
            *self._hold(_UNIT),
            Set(held(_UNIT), held(_UNIT) * (real & _lucky(_UNIT))),
        )
        return (Procedure("pick_prime", "The prime, side and coin of a batch's next step.", ("unit",), body),)

    def _holder(self, index: Number) -> Number:
        unit = Integers("prime_units", tuple(k for k, span in enumerate(self.ranges) for _ in span))[index]
        return equal(picked(unit), index) * held(unit)

    def _begin(self) -> Body:
        """A pass for one batch needs only one of the twins."""
        multiples, side = self.multiples, self._side(chosen(0))
        pick = If(
            taking(_UNIT), (Call("pick_prime", (_UNIT,)),), (Set(picked(_UNIT), 0), Set(held(_UNIT), 0))
        )
        alone = (
            *self._draw(),
            *multiples.pick(POINT[0], 0, side),
            *self._cleared(side),
            *multiples.fill(0, POINT[0])[1:],
        )
        return Loop("unit", 0, len(self.turns), (pick,)), If(equal(Var("count"), 1), alone, super()._begin())

    def _judge(self, unit: Number) -> Body:
        return (Set(FINE, _lucky(unit) & (equal(held(unit), 0) | 1 - AT_INFINITY)),)

    def _isogeny(self, unit: Number, kept: Number) -> Body:
        return *super()._isogeny(unit, kept), Set(_unspent(unit), _unspent(unit) - REAL)


def _limit(least: int, natural: Fraction) -> int:
    """Of a coin that lowers a step's natural chance to that of the least prime."""
    return floor((1 - Fraction(1, least)) / natural * (1 << ir.DRAWN_BITS))
