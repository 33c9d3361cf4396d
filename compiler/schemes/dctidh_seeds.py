"""A dCTIDH public key's seed: the twins that it names, their check, and the search for the least one."""

from dataclasses import dataclass
from functools import cached_property
from math import prod

from ..algorithms.full_order import FULL, FullOrder
from ..algorithms.multiples import Multiples
from ..algorithms.sampling import PARAMETER, Sampling
from ..algorithms.twins import LINK, POINT
from ..algorithms.validation import Validation, store_curve
from ..algorithms.velu_shared import constant
from ..formulas import montgomery
from ..frontend.action import ActionSpec
from ..frontend.dctidh import SEED_BYTES
from ..ir import statements as ir
from ..ir.numbers import Byte, Number, Secret, Var, less
from ..ir.program import Procedure
from ..ir.statements import Call, Copy, Declassify, Failure, If, Loop, Require, Set, Test, apply
from ..ir.trace import trace
from .action import Body

# At least one seed in 50 is valid, unless the field is so small that there may be none.
_SEARCHED_SEEDS = 1 << 13

_I, _ZERO, _PROVEN = Var("i"), Secret("zero"), Secret("proven")


def _seed_byte(index: Number) -> Secret:
    return Secret("seed_byte", index)


@dataclass(frozen=True)
class Seeds:
    spec: ActionSpec
    multiples: Multiples
    forked: bool  # whether validation takes two cores; most seeds in a search fail too soon for that

    sizes = (("seed_byte", SEED_BYTES), *FullOrder.sizes)

    @cached_property
    def orders(self) -> FullOrder:
        return FullOrder(self.multiples)

    @cached_property
    def _validation(self) -> Validation:
        return Validation(self.spec.p, self.multiples)

    def load(self) -> Body:
        read = Set(_seed_byte(_I), Byte("public", _I + self.spec.fp_bytes))
        return *self._validation.load("public"), Loop("i", 0, SEED_BYTES, (read,))

    def twins(self) -> Body:
        return (Call("seeded_twins"),)

    def check(self) -> Body:
        return ir.Seed("seed"), ir.Reveal(), Call("check_public_key"), ir.Reveal()

    @property
    def search(self) -> Procedure:
        seed, failed, limit = Var("u"), Var("failed"), min(self.spec.p, _SEARCHED_SEEDS)
        attempt = (
            Set(_seed_byte(0), seed % 256),
            Set(_seed_byte(1), seed // 256),
            Call("odd_twins"),
            self.orders.check(),
            Declassify(failed, 1 - FULL, usually=0),
            Set(seed, seed + 1),
        )
        body = (
            *self._validation.load("a"),
            ir.Reveal(),
            Loop("i", 2, SEED_BYTES, (Set(_seed_byte(_I), 0),)),
            Set(seed, 2),
            Set(failed, 1),
            ir.While(failed * less(seed, limit), attempt),
            Require(FULL, Failure.SEED),
            *store_curve("public_out"),
            Loop("i", 0, SEED_BYTES, (Set(Byte("public_out", _I + self.spec.fp_bytes), _seed_byte(_I)),)),
        )
        return Procedure(
            "find_seed", "Appends the least valid seed to a curve.", (), body, ("public_out", "a")
        )

    @property
    def procedures(self) -> tuple[Procedure, ...]:
        multiples, digit, one = self.multiples, LINK[0], LINK[1]
        take_bit = (
            constant(digit, 0, 1),
            Copy(digit, one, _seed_byte(_I // 8) >> _I % 8 & 1),
            apply(trace(montgomery.append_bit), PARAMETER, PARAMETER, digit),
        )
        twins = (
            constant(one, 1, 1),
            constant(PARAMETER, 0, 1),
            Loop("i", 0, 8 * SEED_BYTES, take_bit, downwards=True),
            Sampling(self.spec.p, multiples).map(0),
        )
        odd = *self.twins(), multiples.begin(0, 0, twins=1), multiples.times_cofactor()
        return (
            *self.orders.procedures,
            Procedure("seeded_twins", "The twins that the seed names.", (), twins),
            Procedure("odd_twins", "Those times the cofactor.", (), odd),
            Procedure("check_public_key", "Requires a valid curve and seed.", (), self._public_key_check()),
        )

    def _public_key_check(self) -> Body:
        """A point whose order is the primes' product proves the curve, if that is above 4 sqrt(p)."""
        multiples, doubtful = self.multiples, Var("doubtful")
        curve: Body = (Call("check_curve"),)
        if prod(self.spec.primes) ** 2 > 16 * self.spec.p:
            curve = (
                multiples.begin(0, 0, twins=1),
                multiples.times(len(self.spec.primes) - 1, guarded=0),
                Test(_PROVEN, POINT[0], 1),
                Test(_ZERO, POINT[0], 0),
                Declassify(doubtful, 1 - (FULL & _PROVEN & 1 - _ZERO), usually=0),
                If(doubtful, curve, self._validation.orbit()),
            )
        return Call("odd_twins"), self.orders.check(self.forked), *curve, Require(FULL, Failure.SEED)
