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
_MOST_INTERLEAVED_WORDS = 8  # the sum must fit the registers
_MOST_WORDS_FOR_FOUR_PRODUCTS = 6
_SHORTEST_LEAF = 16  # below that, Karatsuba's sums cost more than they save
_SHORTEST_SPLIT_LEAF = 10  # but for one more level in a product, with the halves inlined
_MOST_HALVINGS = 3
_GRAINS = 64  # in p


def _halvings(words: int) -> int:
    return min(max((words // _SHORTEST_LEAF).bit_length() - 1, 0), _MOST_HALVINGS)


def _words_for(x: int) -> int:
    """Enough for x, and a count that Karatsuba's method can halve."""
    words = -(-x.bit_length() // 64)
    return words + -words % (1 << _halvings(words))


@dataclass(frozen=True)
class Scalar(Layout):
    """For Fp2: signed integers with bits to spare. Plain elements have this layout in either field.

    A bound's `low` and `high` are the range of its value, in grains. Products are never negative, so only an
    operand with a difference in it needs lifting.
    """

    name = "scalar"
    vector = 1
    limb_type = "uint64_t"
    condition = "1"

    @classmethod
    def candidates(cls, p: int, shape: Shape) -> Iterator[Layout]:
        modulus = Modulus((p + 1,))
        words = _words_for(32 * p)
        if shape.parts == 2:
            yield cls(modulus, 64, words, words, 1, shape)
        words = max(_words_for(p), -(-(32 * p).bit_length() // 64))
        yield ReducedScalar(modulus, 64, words, words, 1, shape)

    @property
    def sources(self) -> tuple[str, ...]:
        steps = "fp_scalar/fp2.h" if self.shape.parts == 2 else "fp_scalar/fp.h"
        return "fp_scalar/rows.h", "fp_scalar/sums.h", *["fp_scalar/interleaved.h"] * self._interleaves, steps

    @property
    def step_words(self) -> int:
        """Of the factors of a step."""
        return self.limbs

    @property
    def _is_tight(self) -> bool:
        return (1 + self.shape.parts) * self.p >> 64 * self.step_words > 0

    @property
    def _interleaves(self) -> bool:
        return self.step_words <= _MOST_INTERLEAVED_WORDS and not self._is_tight

    @property
    def _four_products(self) -> bool:
        """Whether a product in Fp2 does without Karatsuba's method."""
        return self._interleaves and self.step_words <= _MOST_WORDS_FOR_FOUR_PRODUCTS

    @property
    def _leaf_words(self) -> int:
        return self.step_words >> _halvings(self.step_words)

    @property
    def _splits_leaf(self) -> bool:
        return self._leaf_words >= _SHORTEST_SPLIT_LEAF and self._leaf_words % 2 == 0

    def _product_multiplies(self, square: bool = False) -> int:
        leaves, words = int(3 ** _halvings(self.step_words)), self._leaf_words
        if square and not self._interleaves:
            return leaves * words * (words + 1) // 2
        return leaves * words**2 * (4 - self._splits_leaf) // 4

    @property
    def _reduction_multiplies(self) -> int:
        return self.step_words * (self.step_words - self.zero_limbs + (not self.zero_limbs))

    def multiplies(self, square: bool, ways: int, slots: int) -> int:
        if self.shape.parts == 1:
            return slots * (self._product_multiplies(square) + self._reduction_multiplies)
        products = 2 if square else 3 + self._four_products
        return slots * (products * self._product_multiplies() + 2 * self._reduction_multiplies)

    def term_multiplies(self, ways: int, slots: int) -> int:
        return slots * (2 * self.shape.parts - 1) * self._product_multiplies()

    def useful_lanes(self, square: bool, ways: int, slots: int) -> int:
        return self.multiplies(square, ways, slots)

    def step_cost(self, square: bool, ways: int, slots: int) -> int:
        return 5 * self.multiplies(square, ways, slots) + slots * self.step_words * self._word_cost(square)

    def _word_cost(self, square: bool) -> int:
        """Of a step's additions, for each word."""
        return (10 if self._interleaves else 30) if square else (10 if self._four_products else 45)

    def term_cost(self, ways: int, slots: int) -> int:
        return 5 * self.term_multiplies(ways, slots) + slots * self.step_words * (
            12 if self.shape.parts == 1 else 90
        )

    def _up_to(self, value: int) -> Bound:
        return Bound((value,), 0, -(-_GRAINS * value // self.p))

    @cached_property
    def chunk(self) -> Bound:
        return self._up_to(self.p)

    @property
    def constant(self) -> Bound:
        return self.chunk

    def check_row(self, bound: Bound) -> None:
        if bound.values[0] >> 64 * self.limbs - 2:
            raise Overflow

    def lift(self, bound: Bound) -> int:
        return -(bound.low // _GRAINS)

    def _lifted(self, bound: Bound) -> int:
        return max(bound.values[0], -(-bound.high * self.p // _GRAINS) + self.lift(bound) * self.p)

    def bias(self, bounds: RowBound, square: bool) -> int:
        """At least the lifted operand, so that a step can negate a part."""
        return max(-(-max(map(self._lifted, bounds)) // self.p), 1)

    def bias_table(self, multiple: int) -> Table:
        return Table(f"be_bias_{multiple}", "uint64_t", self.limbs_of(multiple * self.p))

    def _unreduced(self, left: Operand, right: Operand | None, slot: int, karatsuba: bool) -> int:
        """The largest part of a product in fp2.h. Two parts of an operand, and p, must add up to below R."""
        a, b = (self._lifted(operand.bounds[slot]) for operand in (left, right or left))
        bias = (right or left).bias * self.p
        if 2 * max(left.bias * self.p, bias) + self.p >> 64 * self.limbs:
            raise Overflow
        return a * ((1 + karatsuba) * b + bias) if right else (a + bias // 2 + 1) ** 2

    def product(self, left: Operand, right: Operand | None, slot: int) -> Bound:
        (value,) = self.divided([self._unreduced(left, right, slot, not self._four_products)], centred=False)
        self.check_row(result := self._up_to(value))
        return result

    def sum_of_products(self, left: Operand, right: Operand, slot: int, terms: int) -> Bound:
        if self._unreduced(left, right, slot, True) >> 64 * self.limbs >= self.p:
            raise Overflow
        return self._up_to(2 * self.p)

    def residue_limbs(self, x: int) -> list[int]:
        return self.limbs_of(x)

    def constants(self) -> Iterator[Constant]:
        yield Define("BE_NEEDS", 0)
        yield Define("BE_BELOW_P", int(self.reduces_sums))
        yield Define("BE_INTERLEAVES", int(self._interleaves))
        yield Define("BE_FOUR_PRODUCTS", int(self._four_products))
        yield Define("BE_TIGHT", int(self._is_tight))

    def word_constants(self) -> Iterator[Constant]:
        """What the runtime's plain elements read, whichever backend runs."""
        yield Define("RT_PARTS", self.shape.parts, "of an element of the field")
        yield Define("RT_DRAWN_BITS", DRAWN_BITS)
        yield Define("RT_P_BITS", self.p.bit_length())
        yield Define("RT_FP_BYTES", self.fp_bytes)
        yield Define("RT_WORDS", self.limbs, "of a plain integer")
        yield Define("RT_DIGITS", self.step_words, "words of a factor in the scalar backend")
        yield Define("RT_HALVINGS", _halvings(self.step_words), "levels of Karatsuba's method")
        yield Define("RT_SPLITS_LEAF", int(self._splits_leaf), "one more level in products")
        yield Define("RT_ZERO_WORDS", self.zero_limbs)
        yield Define("RT_NEGATED_INVERSE", f"UINT64_C({self.negated_inverse:#x})", "-1 / p mod 2^64")
        yield Define("RT_ROWS", "RT_UNROLL" if self.step_words <= _MOST_UNROLLED_WORDS else "RT_ROLL")
        yield Table("rt_p", "uint64_t", self.limbs_of(self.p))
        yield Table("rt_base", "uint64_t", self.limbs_of(self.p + (self.zero_limbs > 0)))
        yield Table("rt_r_squared", "uint64_t", self.limbs_of(pow(2, 128 * self.limbs, self.p)))


@dataclass(frozen=True)
class ReducedScalar(Scalar):
    """For Fp, and for Fp2 if p leaves few bits: every value stays below p.

    So steps can leave out a plain element's spare word.
    """

    reduces_sums = True

    @property
    def step_words(self) -> int:
        return _words_for(self.p)

    @cached_property
    def _step_factor(self) -> int:
        return pow(2, -64 * self.step_words, self.p)

    def _word_cost(self, square: bool) -> int:
        if self.shape.parts == 1:
            return 20 if square else 12
        return super()._word_cost(square) + 15 + 15 * self._is_tight

    def check_row(self, bound: Bound) -> None:
        """Sums are reduced too."""

    def check_cell(self, bound: Bound) -> None:
        """Likewise."""

    def lift(self, bound: Bound) -> int:
        return 0

    def bias(self, bounds: RowBound, square: bool) -> int:
        return self.shape.parts - 1

    def product(self, left: Operand, right: Operand | None, slot: int) -> Bound:
        return self.chunk

    def sum_of_products(self, left: Operand, right: Operand, slot: int, terms: int) -> Bound:
        return self.chunk

    def describe(self) -> str:
        words = self.step_words
        return f"{words} word{'s' * (words > 1)} of 64 bits, below p, with Montgomery's R = 2^{64 * words}"
