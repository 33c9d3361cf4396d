"""The working form of an element of Fp: its limbs, their constants, and the size of a product."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..frontend.spec import fp_bytes
from ..passes.bounds import Bound, Overflow
from .c_constants import Constant, Define, Table
from .karatsuba import Matrix, Splitting, splitting
from .modulus import Modulus

# A stored coefficient stays within this many bases, so that the scalar code can take it over.
CELL_BASES = 12


def rounded_up(value: int, base: int) -> int:
    """To a grain of the base, which makes the bounds settle quickly."""
    grain = base // 64 + 1
    return (value // grain + 1) * grain


@dataclass(frozen=True)
class WorkingForm:
    """Each coefficient has `limbs` limbs of `radix` bits, and a step divides by 2^(radix * digits).

    Karatsuba's method cuts the whole element into `blocks`.
    """

    modulus: Modulus
    radix: int
    limbs: int
    digits: int
    blocks: int = 1

    def bias_table(self, multiple: int) -> Table:
        """The coefficients (base - 1) add up to p."""
        rows = [self.limbs_of(multiple * base) for base in self.modulus.bases]
        limbs = [limb - multiple * (j == 0) for row in rows for j, limb in enumerate(row)]
        return Table(f"be_bias_{multiple}", "int64_t", limbs)

    def carried(self, bound: Bound) -> Bound:
        return bound

    def limbs_of(self, x: int) -> list[int]:
        """One coefficient as limbs; the top limb takes what is left."""
        top = self.radix * (self.limbs - 1)
        return [x >> shift & (1 << self.radix) - 1 for shift in range(0, top, self.radix)] + [x >> top]

    @property
    def p(self) -> int:
        return self.modulus.p

    @property
    def fp_bytes(self) -> int:
        """Of an encoded element of Fp."""
        return fp_bytes(self.p)

    @property
    def coefficients(self) -> int:
        return len(self.modulus.bases)

    @property
    def row_limbs(self) -> int:
        return self.coefficients * self.limbs

    @property
    def leaf_limbs(self) -> int:
        return self.row_limbs // self.blocks

    @property
    def splitting(self) -> Splitting:
        return splitting(self.blocks)

    @property
    def collection(self) -> Matrix:
        """From the leaves' products to the coefficients, or to the blocks of a single coefficient."""
        positional = self.coefficients == 1 and self.blocks > 1
        return self.splitting.overlapped() if positional else self.splitting.wrapped(self.modulus)

    @cached_property
    def zero_limbs(self) -> int:
        """Low limbs that are zero in every base. With one, a column's low digit is its own quotient."""
        zero_bits = min((base & -base).bit_length() - 1 for base in self.modulus.bases)
        return min(zero_bits // self.radix, self.limbs - 1)

    @cached_property
    def base_limbs(self) -> tuple[list[int], ...]:
        """What a quotient digit is multiplied by, without the zero limbs at either end."""
        rows = [
            self.limbs_of(base)[self.zero_limbs :]
            for base in (self.modulus.bases if self.zero_limbs else (self.p,))
        ]
        length = max(index + 1 for row in rows for index, limb in enumerate(row) if limb)
        return tuple(row[:length] for row in rows)

    @property
    def negated_inverse(self) -> int:
        return -pow(self.p, -1, 1 << self.radix) % (1 << self.radix)

    @property
    def chunk_bits(self) -> int:
        return -(-self.p.bit_length() // self.coefficients)

    @cached_property
    def zero(self) -> Bound:
        return Bound((0,) * self.coefficients, 0, 0)

    @property
    def chunk(self) -> Bound:
        values = (min(1 << self.chunk_bits, self.p),) + (0,) * (self.coefficients - 1)
        return Bound(values, 0, (1 << self.radix) - 1)

    @property
    def constant(self) -> Bound:
        return self.carried(Bound(tuple(base // 2 + 1 for base in self.modulus.bases), 0, 0))

    def check_cell(self, bound: Bound) -> None:
        """A cell must fit the plain integers of runtime/plain.h, whose words hold at least 32 p."""
        limits = [CELL_BASES * base for base in self.modulus.bases]
        if self.coefficients == 1:
            room = 1 << -(-(32 * self.p).bit_length() // 64) * 64 - 2
            limits = [max(limits[0], min(room, self.p << 32))]
        if any(value > limit for value, limit in zip(bound.values, limits, strict=True)):
            raise Overflow

    def top_limb(self, bound: Bound) -> int:
        lower_limbs = (2 * bound.limb >> self.radix) + 1 if self.limbs > 1 else 0
        return (max(bound.values) >> self.radix * (self.limbs - 1)) + lower_limbs + 1

    def reduced(
        self, left: Sequence[int], right: Sequence[int], terms: int, centred: bool = True
    ) -> tuple[int, ...]:
        """The size of `terms` products after reduction."""
        sums = (sum(factor * left[i] * right[j] for factor, i, j in row) for row in self.modulus.convolution)
        return self.divided([terms * total for total in sums], centred)

    def divided(self, values: Sequence[int], centred: bool = True) -> tuple[int, ...]:
        """The size of a product's coefficients after Montgomery's reduction."""
        shift = self.radix * self.digits
        return tuple(
            rounded_up((value >> shift) + (base // 2 if centred else base) + (base >> 32) + 2, base)
            for value, base in zip(values, self.modulus.bases, strict=True)
        )

    @cached_property
    def _step_factor(self) -> int:
        """What a step multiplies its product by."""
        return self.modulus.wrap.denominator * pow(2, -self.radix * self.digits, self.p)

    @cached_property
    def _working_factor(self) -> int:
        return pow(self._step_factor, -1, self.p)

    def working_limbs(self, x: int) -> list[int]:
        """An element of Fp as a row holds it."""
        return self.residue_limbs(x * self._working_factor % self.p)

    def residue_limbs(self, x: int) -> list[int]:
        return [limb for coefficient in self.modulus.coefficients(x) for limb in self.limbs_of(coefficient)]

    def lane_constants(self) -> Iterator[Constant]:
        """The sizes that both vector backends read."""
        yield Define("BE_RADIX", self.radix)
        yield Define("BE_LIMBS", self.row_limbs)
        yield Define("BE_COEFFICIENT_LIMBS", self.limbs)
        yield Define("BE_CHUNK_BITS", self.chunk_bits)
        yield Define("BE_LEAVES", self.splitting.leaves, "Karatsuba's products")
        yield Define("BE_DIGITS", self.digits, "quotient digits in a reduction")
        yield Define("BE_ZERO_LIMBS", self.zero_limbs, "at the low end of the bases")
        yield Define("BE_BASE_LIMBS", len(self.base_limbs[0]))

    def centring_columns(self, base: int) -> list[int]:
        """Takes half of (base - 1) from a result. Over all coefficients that is a multiple of p."""
        return [0] * (self.digits - 1) + [1 << self.radix - 1] + [-limb for limb in self.limbs_of(base // 2)]

    def describe(self) -> str:
        limbs = f"{self.limbs} limb{'s' * (self.limbs > 1)} of {self.radix} bits"
        if self.coefficients == 1:
            return f"{limbs}, with Montgomery's R = 2^{self.radix * self.digits}"
        return (
            f"{self.coefficients} coefficients of {limbs}, in a base g with "
            f"g^{self.coefficients} = {self.modulus.wrap} mod p; R = 2^{self.radix * self.digits}"
        )
