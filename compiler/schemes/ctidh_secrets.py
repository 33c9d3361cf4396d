"""What CTIDH and dCTIDH share: a step's prime is a secret one of its unit's range."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

from ..algorithms import velu
from ..algorithms.prime_chains import CHOSEN, SPARED, scan
from ..frontend.action import BatchedSpec
from ..ir.numbers import Byte, Integers, Number, Secret, Var, equal
from ..ir.statements import Loop, Set
from ..planner.csidh.prices import Event
from .action import FINE, REAL, Action, Body

INDEX = Var("index")


def exponent(index: Number) -> Number:
    return (Byte("exponents", index) ^ 128) - 128


def magnitude(index: Number) -> Number:
    return exponent(index) * (1 - 2 * negative(index))


def negative(index: Number) -> Number:
    return Byte("exponents", index) >> 7


def picked(unit: Number) -> Secret:
    """The index of the prime of the unit's next step."""
    return Secret("picked", unit)


def held(unit: Number) -> Secret:
    """Bit s says that side s of the twins holds that step's kernel. A dummy step has none."""
    return Secret("held", unit)


@dataclass(frozen=True)
class SecretPrimes(Action):
    spec: BatchedSpec

    @property
    @abstractmethod
    def ranges(self) -> tuple[range, ...]:
        """Each unit's indices into the primes."""

    @abstractmethod
    def _holder(self, index: Number) -> Number:
        """The bits of the sides that keep this prime in a pass."""

    @cached_property
    def units(self) -> tuple[tuple[int, ...], ...]:
        return tuple(self.spec.primes[span.start : span.stop] for span in self.ranges)

    @property
    def sizes(self) -> tuple[tuple[str, int], ...]:
        return tuple((name, len(self.ranges)) for name in ("picked", "held"))

    def work_of(self, event: Event) -> tuple[Body, Body]:
        return self._test(event.unit) if event.kind == "enter" else self._common_work(event), ()

    def _ends(self, unit: Number) -> tuple[Number, Number]:
        first = Integers("unit_firsts", tuple(span.start for span in self.ranges))
        return first[unit], Integers("unit_stops", tuple(span.stop for span in self.ranges))[unit]

    def _side(self, unit: Number) -> Number:
        return held(unit) >> 1

    def _times(self, unit: Number) -> Body:
        return Set(CHOSEN, picked(unit)), self.multiples.times_secret(*self._ends(unit))

    def _hold(self, unit: Number) -> Body:
        """Sets `held` by the picked prime's exponent."""
        bits = (1 - equal(exponent(INDEX), 0)) * (1 + negative(INDEX))
        take = Set(held(unit), held(unit) | equal(picked(unit), INDEX) * bits)
        return Set(held(unit), 0), Loop("index", *self._ends(unit), (take,))

    def _clear(self, side: Number | None) -> Body:
        multiples, holder = self.multiples, self._holder(INDEX)
        each = Set(SPARED, holder if side is None else holder >> side & 1), multiples.times_in_turn(INDEX)
        return (Loop("index", 0, len(self.spec.primes), each),)

    def _isogeny(self, unit: Number, kept: Number) -> Body:
        return (
            Set(REAL, 1 - equal(held(unit), 0) & FINE),
            Set(CHOSEN, picked(unit)),
            *scan(velu.DEGREE, self.multiples.table, *self._ends(unit)),
            *self._map(unit, kept),
        )
