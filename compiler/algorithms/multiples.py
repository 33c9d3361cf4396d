"""Multiplies a lone point or twins by a product of a list's primes, each public or secret, from tables.

Addition chains take 1.5 operations for each bit. A ladder takes 2, but side by side, so it is what a lone
point takes where there are two ways. Infinity is Z = 0, and may be (0 : 0).
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from operator import mul

from ..ir.numbers import Integers, Number, Public, Secret, Var, choose, equal, less, minimum
from ..ir.program import Procedure
from ..ir.statements import Call, Cell, Copy, If, Loop, Set, Statement, Swap, apply
from .addition_chain import ADD, DOUBLE
from .isogeny import CURVE
from .ladder import ladder_step
from .prime_chains import SPARED, chain_procedures, scan
from .twins import LINK, POINT, Twins
from .velu_shared import constant

_SLOT, _TWINS, _GATHERED = Public("multiplied"), Public("multiplies_twins"), Public("gathered")
_SCALAR, _SWAPPED, _PRIME, _PRODUCT = map(Secret, ("scalar", "swapped", "factor", "gathered_product"))
_I, _AT, _INDEX, _FIRST, _STOP, _GUARDED = map(Var, ("i", "at", "index", "first", "stop", "guarded"))
_WORD_BITS, _LOG_UNIT = 60, 16
_SAFE_BITS = 80  # a break spoils one try and no result; a coin's own bias is 2^-60


@dataclass(frozen=True)
class Multiples(Twins):
    """One multiplication is `begin`, any number of `times...`, and `end`. `begin` clears SPARED."""

    primes: tuple[int, ...]
    cofactor: int

    sizes = (("link", 4),)

    def begin(self, to: Number, source: Number, twins: Number) -> Call:
        return Call("begin_multiple", (to, source, twins))

    def times(self, index: Number, guarded: Number = 1) -> Call:
        """Unless guarded, a point whose order is below half the prime may become infinity."""
        return Call("times_prime", (index, guarded))

    def times_in_turn(self, index: Number) -> Call:
        """For a random point that takes the primes in ascending order.

        A chain can break only if the point has none of the primes to come, so only the last need a guard.
        """
        products = accumulate(reversed(self.primes), mul)
        guarded = sum(product.bit_length() <= _SAFE_BITS for product in products)
        return self.times(index, less(len(self.primes) - guarded - 1, index))

    def times_secret(self, first: Number, stop: Number, guarded: Number = 1) -> Call:
        return Call("times_secret_prime", (first, stop, guarded))

    def times_cofactor(self) -> Call:
        """It comes before the primes, which need a point of odd order."""
        return Call("times_cofactor")

    def end(self) -> Call:
        return Call("end_multiple")

    @cached_property
    def table(self) -> Integers:
        return Integers("primes", self.primes)

    @cached_property
    def procedures(self) -> tuple[Procedure, ...]:
        to, source = Var("to"), Var("from")
        begin: tuple[Statement, ...] = (
            If(
                1 - equal(to, source),
                (If(Var("twins"), self.copy(to, source), (Copy(POINT[to], POINT[source]),)),),
            ),
            Set(_SLOT, to),
            Set(_TWINS, Var("twins")),
            Set(SPARED, 0),
            *((Set(_PRODUCT, 1), Set(_GATHERED, 0)) if self.ways > 1 else ()),
        )
        logs = Integers("prime_logs", tuple((ell**_LOG_UNIT).bit_length() for ell in self.primes))
        public = self._times("public_chain", (_INDEX,), logs[_INDEX], (Set(_PRIME, self.table[_INDEX]),))
        scanned = scan(_PRIME, self.table, _FIRST, _STOP)
        secret = self._times("secret_chain", (_FIRST, _STOP), logs[_STOP - 1], scanned)
        cofactor = self.times_integer("cofactor", self.cofactor, twos_first=True)
        return (
            *self._ladders(),
            *chain_procedures(self.primes, self),
            Procedure(
                "begin_multiple", "Starts on a multiple of point[from].", ("to", "from", "twins"), begin
            ),
            Procedure("times_prime", "Multiplies by primes[index].", ("index", "guarded"), public),
            Procedure(
                "times_secret_prime", "Multiplies by primes[chosen].", ("first", "stop", "guarded"), secret
            ),
            Procedure("times_cofactor", "Leaves an order that divides the primes' product.", (), cofactor),
        )

    def times_integer(self, name: str, n: int, twos_first: bool) -> tuple[Statement, ...]:
        """Exact for any point but (0, 0) and infinity, or with the twos first, a point that they make one."""
        twos = (n & -n).bit_length() - 1
        odd, point, words = n >> twos, POINT[_AT], -(-(n >> twos).bit_length() // _WORD_BITS)
        table = Integers(
            f"{name}_words", tuple(odd >> _WORD_BITS * k & (1 << _WORD_BITS) - 1 for k in range(words))
        )
        climb = (
            Set(_SCALAR, table[_I]),
            Call("climb", (_AT, minimum(odd.bit_length() - _I * _WORD_BITS, _WORD_BITS))),
        )
        ladder = (*_start_ladder(point), Loop("i", 0, words, climb, downwards=True), *_end_ladder(point))
        double = self._by_width(*((apply(DOUBLE, point, point, CURVE, width=w),) for w in (self.width, 1)))
        parts = (Loop("i", 0, twos, double),), ladder * (odd > 1)
        return (self._each_cell(parts[0] + parts[1] if twos_first else parts[1] + parts[0]),)

    def _by_width(self, twins: tuple[Statement, ...], lone: tuple[Statement, ...]) -> tuple[Statement, ...]:
        return (If(_TWINS, twins, lone),) if self.ways > 1 else lone

    def _each_cell(self, body: tuple[Statement, ...]) -> Statement:
        return Loop("at", _SLOT, _SLOT + (1 + _TWINS if self.ways == 1 else 1), body)

    def _times(
        self, chain: str, indices: tuple[Number, ...], log: Number, find_prime: tuple[Statement, ...]
    ) -> tuple[Statement, ...]:
        gather = (
            If(less(_WORD_BITS * _LOG_UNIT, _GATHERED + log), (self.end(),)),
            *find_prime,
            Set(_PRODUCT, _PRODUCT * choose(SPARED & 1, 1, _PRIME)),
            Set(_GATHERED, _GATHERED + log),
        )
        chains = (self._each_cell((Call(chain, (_AT, _AT - _SLOT, *indices, _GUARDED)),)),)
        return self._by_width(chains, gather if self.ways > 1 else chains)

    def _ladders(self) -> tuple[Procedure, ...]:
        point, low, high, bit = POINT[_AT], LINK[0], LINK[1], _SCALAR >> _I & 1
        both = apply(ADD, high, high, low, point, width=2), apply(DOUBLE, low, low, CURVE, width=2)
        step = self._by_width(both, ladder_step(low, high, point, CURVE, self.ways))
        turn = Swap(low, high, _SWAPPED ^ bit), Set(_SWAPPED, bit), *step
        gathered = (
            *_start_ladder(POINT[_SLOT]),
            Set(_SCALAR, _PRODUCT),
            Call("climb", (_SLOT, (_GATHERED + (_LOG_UNIT - 1)) // _LOG_UNIT)),
            *_end_ladder(POINT[_SLOT]),
            Set(_PRODUCT, 1),
            Set(_GATHERED, 0),
        )
        climb, end = (Loop("i", 0, Var("bits"), turn, downwards=True),), (If(_GATHERED, gathered),)
        return (
            Procedure(
                "climb", "Takes the ladder of point[at] through the scalar's bits.", ("at", "bits"), climb
            ),
            Procedure("end_multiple", "Multiplies by the primes gathered so far.", (), end * (self.ways > 1)),
        )


def _start_ladder(point: Cell) -> tuple[Statement, ...]:
    """From infinity, so that the scalar may have leading zeros."""
    return constant(LINK[0], 1, 0), Copy(LINK[1], point), Set(_SWAPPED, 0)


def _end_ladder(point: Cell) -> tuple[Statement, ...]:
    return Copy(point, LINK[0]), Copy(point, LINK[1], _SWAPPED)
