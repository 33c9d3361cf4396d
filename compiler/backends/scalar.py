"""Portable 64-bit words, with mulx and adx where present. See runtime/fp_scalar."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ..ir.statements import DRAWN_BITS
from ..passes.bounds import Bound, Operand, Overflow, RowBound
from .c_constants import Constant, Define, Table
from .layout import Layout, Shape
from .modulus import Modulus

_MOST_UNROLLED_WORDS = 12
_SHORTEST_LEAF = 16  # below that, Karatsuba's sums cost more than they save
_MOST_HALVINGS = 3


def _halvings(words: int) -> int:
    return min(max((words // _SHORTEST_LEAF).bit_length() - 1, 0), _MOST_HALVINGS)


def _words_for(x: int) -> int:
    """Enough for x, and a count that Karatsuba's method can halve."""
    words = -(-x.bit_length() // 64)
    return words + -words % (1 << _halvings(words))


@dataclass(frozen=True)
class Scalar(Layout):
    """For Fp2: signed integers with bits to spare. Plain elements have this layout in either field."""

    name = "scalar"
    vector = 1
    limb_type = "uint64_t"
    condition = "1"

    @classmethod
    def candidates(cls, p: int, shape: Shape) -> Iterator[Layout]:
        modulus = Modulus((p + 1,))
        if shape.parts == 1:
            words = max(_words_for(p), -(-(32 * p).bit_length() // 64))
            yield ReducedScalar(modulus, 64, words, words, 1, shape)
        else:
            fewest = _words_for(32 * p)
            for words in (fewest, _words_for(1 << 64 * fewest)):
                yield cls(modulus, 64, words, words, 1, shape)

    @property
    def sources(self) -> tuple[str, ...]:
        return ("fp_scalar/rows.h", "fp_scalar/fp2.h" if self.shape.parts == 2 else "fp_scalar/fp.h")

    @property
    def step_words(self) -> int:
        """Of the factors of a step."""
        return self.limbs

    def _product_multiplies(self, square: bool = False) -> int:
        halvings = _halvings(self.step_words)
        leaf = self.step_words >> halvings
        return int(3**halvings) * (leaf * (leaf + 1) // 2 if square else leaf**2)

    @property
    def _reduction_multiplies(self) -> int:
        return self.step_words * (self.step_words - self.zero_limbs + (not self.zero_limbs))

    def multiplies(self, square: bool, ways: int, slots: int) -> int:
        return slots * ((2 if square else 3) * self._product_multiplies() + 2 * self._reduction_multiplies)

    def term_multiplies(self, ways: int, slots: int) -> int:
        return self.multiplies(False, ways, slots) - slots * self.shape.parts * self._reduction_multiplies

    def useful_lanes(self, square: bool, ways: int, slots: int) -> int:
        return self.multiplies(square, ways, slots)

    def step_cost(self, square: bool, ways: int, slots: int) -> int:
        return 5 * self.multiplies(square, ways, slots) + slots * self.limbs * (50 if square else 90)

    def term_cost(self, ways: int, slots: int) -> int:
        return self.step_cost(False, ways, slots) - 5 * slots * self.shape.parts * self._reduction_multiplies

    @property
    def constant(self) -> Bound:
        return self.chunk

    def check_row(self, bound: Bound) -> None:
        # A step adds the two parts of an operand, each lifted by up to the next multiple of p.
        if 2 * (bound.values[0] + self.p) >> 64 * self.limbs - 1:
            raise Overflow

    def bias(self, bounds: RowBound, square: bool) -> int:
        return max(-(-(bounds[0] | bounds[1]).values[0] // self.p), 1)

    def bias_table(self, multiple: int) -> Table:
        return Table(f"be_bias_{multiple}", "uint64_t", self.limbs_of(multiple * self.p))

    def product(self, left: Operand, right: Operand | None, slot: int) -> Bound:
        a, b = left.bias * self.p, (right or left).bias * self.p
        result = Bound(self.reduced((a,), (b,), 2, centred=False), 0, 0)
        self.check_row(result)
        return result

    def sum_of_products(self, left: Operand, right: Operand, slot: int, terms: int) -> Bound:
        if 2 * left.bias * right.bias * self.p >> 64 * self.limbs:
            raise Overflow
        return Bound((2 * self.p,), 0, 0)

    def residue_limbs(self, x: int) -> list[int]:
        return self.limbs_of(x)

    def constants(self) -> Iterator[Constant]:
        yield Define("BE_NEEDS", 0)

    def word_constants(self) -> Iterator[Constant]:
        """What the runtime's plain elements read, whichever backend runs."""
        yield Define("RT_PARTS", self.shape.parts, "of an element of the field")
        yield Define("RT_DRAWN_BITS", DRAWN_BITS)
        yield Define("RT_P_BITS", self.p.bit_length())
        yield Define("RT_FP_BYTES", self.fp_bytes)
        yield Define("RT_WORDS", self.limbs, "of a plain integer")
        yield Define("RT_DIGITS", self.step_words, "words of a factor in the scalar backend")
        yield Define("RT_HALVINGS", _halvings(self.step_words), "levels of Karatsuba's method")
        yield Define("RT_ZERO_WORDS", self.zero_limbs)
        yield Define("RT_NEGATED_INVERSE", f"UINT64_C({self.negated_inverse:#x})", "-1 / p mod 2^64")
        yield Define("RT_ROWS", "RT_UNROLL" if self.step_words <= _MOST_UNROLLED_WORDS else "RT_ROLL")
        yield Table("rt_p", "uint64_t", self.limbs_of(self.p))
        yield Table("rt_base", "uint64_t", self.limbs_of(self.p + (self.zero_limbs > 0)))
        yield Table("rt_r_squared", "uint64_t", self.limbs_of(pow(2, 128 * self.limbs, self.p)))


@dataclass(frozen=True)
class ReducedScalar(Scalar):
    """For Fp: every value stays below p, so steps can leave out a plain element's spare word."""

    reduces_sums = True

    @property
    def step_words(self) -> int:
        return _words_for(self.p)

    @cached_property
    def _step_factor(self) -> int:
        return pow(2, -64 * self.step_words, self.p)

    def multiplies(self, square: bool, ways: int, slots: int) -> int:
        return slots * (self._product_multiplies(square) + self._reduction_multiplies)

    def step_cost(self, square: bool, ways: int, slots: int) -> int:
        return 5 * self.multiplies(square, ways, slots) + slots * self.step_words * (20 if square else 12)

    def check_row(self, bound: Bound) -> None:
        """Sums are reduced too."""

    def check_cell(self, bound: Bound) -> None:
        """Likewise."""

    def bias(self, bounds: RowBound, square: bool) -> int:
        return 0

    def product(self, left: Operand, right: Operand | None, slot: int) -> Bound:
        return self.chunk

    def sum_of_products(self, left: Operand, right: Operand, slot: int, terms: int) -> Bound:
        return self.chunk

    def describe(self) -> str:
        words = self.step_words
        return f"{words} word{'s' * (words > 1)} of 64 bits, below p, with Montgomery's R = 2^{64 * words}"
