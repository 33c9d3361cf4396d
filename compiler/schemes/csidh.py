"""The program of a `csidh` block: each prime is a unit, and takes as many steps as its bound."""

from dataclasses import dataclass

from ..algorithms.prime_chains import SPARED
from ..algorithms.rounds import chosen, taking
from ..frontend.csidh import CsidhSpec
from ..ir import statements as ir
from ..ir.numbers import Byte, Integers, Number, Secret, Var, choose, equal, less
from ..ir.statements import If, Loop, Set
from ..planner.csidh.prices import Event
from .action import AT_INFINITY, FINE, REAL, Action, Body

_UNIT, _COIN = Var("unit"), Secret("coin")
_SAFE_BITS = 128


def _exponent(unit: Number) -> Secret:
    """What is left of it."""
    return Secret("exponent", unit)


@dataclass(frozen=True)
class Csidh(Action):
    spec: CsidhSpec

    @property
    def units(self) -> tuple[tuple[int, ...], ...]:
        return tuple((ell,) for ell in self.spec.primes)

    @property
    def turns(self) -> tuple[int, ...]:
        return self.spec.bounds

    @property
    def sizes(self) -> tuple[tuple[str, int], ...]:
        return (("exponent", len(self.spec.primes)),)

    @property
    def twins(self) -> bool:
        return self.spec.style != "one_point"

    @property
    def has_dummies(self) -> bool:
        """In a batch, an instance that has failed or finished waits for the others."""
        return self.spec.style != "dummy_free" or self.batched

    def work_of(self, event: Event) -> tuple[Body, Body]:
        if event.kind != "enter":
            return self._common_work(event), ()
        unit = event.unit
        own = self._multiplied(*self._spare(unit, None)) if self.has_dummies else self._remove(unit, other=1)
        return own + self._test(unit), self._multiplied(self.multiples.times(unit, guarded=0))

    def _read_key(self) -> Body:
        exponent, bound = _exponent(_UNIT), Integers("turns", self.turns)[_UNIT]
        legal = less(-1 - bound if self.twins else -1, exponent) & less(exponent, bound + 1)
        if self.spec.style == "dummy_free":
            legal &= 1 - ((exponent ^ bound) & 1)
        read = Set(exponent, (Byte("exponents", _UNIT) ^ 128) - 128), ir.Require(legal, ir.Failure.KEY)
        return (Loop("unit", 0, len(self.turns), read),)

    def _side(self, unit: Number) -> Number:
        """Without dummies, an exponent that has reached 0 goes to -1 and back."""
        return less(_exponent(unit), 0) if self.twins else 0

    def _is_real(self, unit: Number) -> Number:
        return (
            self._tries().needed(unit) if self.spec.style == "dummy_free" else 1 - equal(_exponent(unit), 0)
        )

    def _times(self, unit: Number) -> Body:
        return (self.multiples.times(unit),)

    def _spare(self, unit: Number, side: Number | None) -> Body:
        sides = 1 + self._side(unit) if side is None else equal(self._side(unit), side)
        return Set(SPARED, self._is_real(unit) * sides), *self._times(unit)

    def _clear(self, side: Number | None) -> Body:
        """A chain can break only on a point of small order, which is unlikely while many primes remain."""
        primes, held = self.spec.primes, Var("held")
        bits = Integers("prime_bits", tuple(ell.bit_length() - 1 for ell in primes))
        guarded = less(held, _SAFE_BITS + 2 * primes[-1].bit_length())
        clear = self.multiples.times(_UNIT, guarded), Set(held, held - bits[_UNIT])
        others = Set(held, sum(bits.values)), Loop("unit", 0, len(primes), (If(1 - taking(_UNIT), clear),))
        own = Loop("k", 0, Var("count"), self._spare(chosen(Var("k")), side))
        return (*others, own) if self.has_dummies else others

    def _begin(self) -> Body:
        """Without dummies no product is thrown away either: only the other twin is multiplied."""
        own = Loop("k", 0, Var("count"), self._remove(chosen(Var("k")), other=1))
        return super()._begin() if self.has_dummies else (*super()._begin(), own)

    def _judge(self, unit: Number) -> Body:
        if self.spec.style == "dummy_free":
            return (Set(FINE, 1 - AT_INFINITY),)
        limits = Integers("coin_limits", tuple((ell - 1 << ir.DRAWN_BITS) // ell for ell in self.spec.primes))
        return ir.Draw(_COIN), Set(
            FINE, choose(self._is_real(unit), 1 - AT_INFINITY, less(_COIN, limits[unit]))
        )

    def _isogeny(self, unit: Number, kept: Number) -> Body:
        real = REAL if self.has_dummies else 1
        taken = Set(_exponent(unit), _exponent(unit) - real * (1 - 2 * self._side(unit)))
        return *(Set(REAL, self._is_real(unit) & FINE),) * self.has_dummies, *self._map(unit, kept), taken
