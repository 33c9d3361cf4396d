"""AVX2: signed, centred limbs of up to 30 bits, multiplied by Karatsuba's method. See runtime/fp_avx2."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from ..passes.bounds import Bound, Operand, Overflow
from .c_constants import Constant, Define, Function, Table
from .c_karatsuba import collect_function, karatsuba_constants
from .layout import Layout, Shape
from .modulus import Modulus, polynomial_moduli

_RADIXES = range(30, 23, -1)
_BLOCKS = (1, 2, 3, 4, 6, 8, 9)
_LONGEST_LEAF = 11
_REGISTER_LEAF = 7  # both factors of a leaf this long stay in registers
_MOST_UNROLLED_PRODUCTS = 330  # in one reduction
_MOST_UNROLLED_STEP = 330
_INT32 = 1 << 31


@dataclass(frozen=True)
class Avx2(Layout):
    name = "avx2"
    vector = 4
    rows_are_factors = False
    frame_leaves = 6
    limb_type = "int32_t"
    sources = ("fp_avx2/vector.h", "fp_avx2/reduce.h", "fp_avx2/steps.h", "lanes.h")
    condition = "RT_X86"

    @classmethod
    def candidates(cls, p: int, shape: Shape) -> Iterator[Self]:
        for modulus in (Modulus((p + 1,)), *polynomial_moduli(p, (2, 3, 4, 5, 6, 8))):
            count, bits = len(modulus.bases), max(modulus.bases).bit_length()
            for radix in _RADIXES:
                for blocks in _BLOCKS if count == 1 else (count,):
                    pieces = blocks // count
                    fewest = max(-(-(bits - 2) // (radix * pieces)), 1)  # the top limb may run over
                    for leaf in range(fewest, min(fewest + 1, _LONGEST_LEAF) + 1):
                        for digits in (leaf * pieces, leaf * pieces + 1):
                            layout = cls(modulus, radix, leaf * pieces, digits, blocks, shape)
                            if count == 1 or (layout.zero_limbs and layout._by_columns):
                                yield layout

    def limbs_of(self, x: int) -> list[int]:
        half = 1 << self.radix - 1
        *lower, top = super().limbs_of(x + sum(half << self.radix * j for j in range(self.limbs - 1)))
        return [limb - half for limb in lower] + [top]

    @property
    def _reduction_products(self) -> int:
        return self.coefficients * self.digits * (len(self.base_limbs[0]) + (not self.zero_limbs))

    @property
    def _by_columns(self) -> bool:
        return self._reduction_products <= _MOST_UNROLLED_PRODUCTS

    @property
    def _cuts_carries(self) -> bool:
        """Several coefficients have a chain each, and a long base has products to do meanwhile."""
        return self.coefficients == 1 and self.limbs >= 8 and self.zero_limbs >= 2 and self._by_columns

    @property
    def _unrolled(self) -> bool:
        return self.multiplies(False, 1, 2) <= _MOST_UNROLLED_STEP

    def multiplies(self, square: bool, ways: int, slots: int) -> int:
        return self.leaf_limbs**2 * self.splitting.leaves * (1 if square else 2) + self._reduction_products

    def step_cost(self, square: bool, ways: int, slots: int) -> int:
        leaves, leaf = self.splitting.leaves, self.leaf_limbs
        passes = 1 if square else 2
        spills = 4 * max(leaf - _REGISTER_LEAF, 0) * leaf * leaves * passes // 3
        sums = leaf * (
            (2 * passes + 4) * leaves - (passes + 4) * self.blocks + 2 * (leaves > 1) * self.blocks
        )
        scaling = (self.modulus.wrap.numerator * self.modulus.wrap.denominator).bit_length() - 1
        wraps = 4 * scaling * leaf * (self.coefficients - 1)
        carries = self.coefficients * (4 * self.digits + 5 * self.limbs)
        latency = 8 * (self.digits * (1 if self.zero_limbs else 3) + self.limbs)
        return (
            2 * self.multiplies(square, ways, slots)
            + spills
            + sums
            + wraps
            + carries
            + 4 * self.row_limbs
            + latency
        )

    def carried(self, bound: Bound) -> Bound:
        half = 1 << self.radix - 1
        below = (bound.limb + half) >> self.radix
        return Bound(bound.values, -half - below, half - 1 + below)

    def check_row(self, bound: Bound) -> None:
        # Carrying adds half a digit to a limb first.
        if max(bound.limb + (1 << self.radix), self.top_limb(bound)) >= _INT32:
            raise Overflow

    def product(self, left: Operand, right: Operand | None, slot: int) -> Bound:
        a, b = left.bounds[slot], (right or left).bounds[slot]
        for factor in (a, -a, b) if right else (a + a, a + -a):
            widest = self.splitting.widest_sum
            if widest * factor.low < -_INT32 or widest * max(factor.high, self.top_limb(factor)) >= _INT32:
                raise Overflow
        if (
            self._largest_column(a, b) >> 63
            or max(abs(limb) for row in self.base_limbs for limb in row) >= _INT32
        ):
            raise Overflow
        result = self.carried(Bound(self.reduced(a.values, b.values, 2), 0, 0))
        if self._cuts_carries:
            result = replace(result, high=result.high + (2 << 64 - 2 * self.radix))
        self.check_row(result)
        return result

    def _largest_column(self, a: Bound, b: Bound) -> int:
        """Each part of a product or a square is two products of parts, whatever sums compute it."""
        top_a, top_b, lower = self.top_limb(a), self.top_limb(b), self.limbs - 1
        both_lower, with_tops = a.limb * b.limb, a.limb * top_b + top_a * b.limb
        column = max(lower * both_lower, (lower - 1) * both_lower + with_tops if lower else 0, top_a * top_b)
        weight = max(sum(factor for factor, _, _ in terms) for terms in self.modulus.convolution)
        reduction = max(sum(map(abs, row)) for row in self.base_limbs) << self.radix + self._cuts_carries
        return 2 * weight * column + reduction + (1 << 64 - self.radix) + _INT32

    def helper_functions(self) -> list[Function]:
        return [collect_function(self)]

    def constants(self) -> Iterator[Constant]:
        yield from self.lane_constants()
        yield from karatsuba_constants(self)
        yield Define("BE_BLOCKS", self.blocks)
        yield Define("BE_LEAF_LIMBS", self.leaf_limbs)
        yield Define("BE_REDUCE_BY_COLUMNS", int(self._by_columns))
        yield Define("BE_CUTS_CARRIES", int(self._cuts_carries))
        yield Define("BE_UNROLLED", int(self._unrolled), "each step is one run of code, with no loop")
        masks = [(1 << self.radix) - 1, 1 << self.radix - 1, self.negated_inverse]
        yield Table("be_masks", "int64_t", masks, lanes=4)
        yield Table("be_base", "int64_t", [limb for row in self.base_limbs for limb in row], lanes=4)
        yield Table(
            "be_offset", "uint64_t", [x for base in self.modulus.bases for x in self._offsets(base)], lanes=4
        )

    def _offsets(self, base: int) -> Iterator[int]:
        """Adds 2^63 to each column but the last, and takes back what the column before carried of it."""
        last = self.digits + self.limbs - 1
        for j, centring in enumerate(self.centring_columns(base)):
            lift = (j < last) * (1 << 63) - (j > 0) * (1 << 63 - self.radix)
            yield (centring + lift + (self.digits <= j < last) * (1 << self.radix - 1)) % (1 << 64)
