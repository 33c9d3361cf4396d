"""AVX-512 IFMA: unsigned 52-bit factors, with two rows to a vector. See runtime/fp_ifma."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from ..passes.bounds import Bound, Operand, Overflow, RowBound
from .c_constants import Constant, Define, Function, Table
from .c_karatsuba import collect_function, karatsuba_constants
from .karatsuba import additions
from .layout import Layout, Shape
from .modulus import Modulus, polynomial_moduli

_RADIX = 52
_LIMB_LIMIT = (1 << 63) - (1 << 13)  # leaves room for a carry
_MOST_UNROLLED_MADDS = 500  # in one step; longer code misses the operation cache
_MOST_INLINED_LIMBS = 6  # up to here, a whole kernel fits in registers


@dataclass(frozen=True)
class Ifma(Layout):
    name = "ifma"
    vector = 8
    limb_type = "int64_t"
    condition = "RT_X86 || defined(ISOGC_EMULATE)"

    @classmethod
    def candidates(cls, p: int, shape: Shape) -> Iterator[Self]:
        for modulus in (Modulus((p + 1,)), *polynomial_moduli(p, (2, 3, 4))):
            count, fewest = len(modulus.bases), max(modulus.bases).bit_length() // _RADIX + 1
            for limbs, digits in ((fewest, fewest), (fewest, fewest + 1), (fewest + 1, fewest + 1)):
                layout = cls(modulus, _RADIX, limbs, digits, count, shape)
                if count == 1 or layout.zero_limbs:
                    yield layout

    @property
    def sources(self) -> tuple[str, ...]:
        rows = "long_rows" if self.multiplies(True, 1, 2) > _MOST_UNROLLED_MADDS else "short_rows"
        return "fp_ifma/vector.h", f"fp_ifma/{rows}.h", "fp_ifma/steps.h", "lanes.h"

    @property
    def _product_madds(self) -> int:
        return 2 * self.limbs**2 * self.splitting.leaves

    @property
    def _reduction_madds(self) -> int:
        return self.coefficients * self.digits * (2 * len(self.base_limbs[0]) + (not self.zero_limbs))

    def multiplies(self, square: bool, ways: int, slots: int) -> int:
        return self._product_madds * (1 if square else ways) + self._reduction_madds

    def useful_lanes(self, square: bool, ways: int, slots: int) -> int:
        return 2 * slots * ways * (self._product_madds * (1 if square else 2) + self._reduction_madds)

    def step_cost(self, square: bool, ways: int, slots: int) -> int:
        madds, factors = self.multiplies(square, ways, slots), 2 if square else 1 + ways
        on_leaves = self.splitting.leaves * (3 * factors + 4) + 2 * len(additions(self.collection).operations)
        others = self.limbs * on_leaves + self.row_limbs * (11 if square else 15)
        latency = 100 + (0 if self.zero_limbs else 40 * self.digits)  # of the carries and the quotient digits
        return 2 * madds + 9 * others // 20 + latency

    def carried(self, bound: Bound) -> Bound:
        return Bound(bound.values, min(bound.low >> _RADIX, 0), (1 << _RADIX) - 1 + (bound.high >> _RADIX))

    def bias(self, bounds: RowBound, square: bool) -> int:
        values = (bounds[0] | bounds[1]).values
        return max(
            -(-(1 + square) * value // (base - 1))
            for value, base in zip(values, self.modulus.bases, strict=True)
        )

    def check_row(self, bound: Bound) -> None:
        if max(bound.limb, self.top_limb(bound)) > _LIMB_LIMIT:
            raise Overflow

    def product(self, left: Operand, right: Operand | None, slot: int) -> Bound:
        scale = 1 if right else 2  # a square's factors are sums of two parts
        factors = []
        for operand in (left, right or left):
            bound = operand.bounds[slot]
            values = [
                scale * v + operand.bias * base
                for v, base in zip(bound.values, self.modulus.bases, strict=True)
            ]
            limb = scale * max(bound.limb, self.top_limb(bound)) + (1 << _RADIX)
            widest = self.splitting.widest_sum
            if widest * max(values) >> _RADIX * self.limbs or widest * limb > _LIMB_LIMIT:
                raise Overflow
            factors.append(values)
        terms = 2 if right else 1
        return Bound(self.reduced(factors[0], factors[1], terms), *self._columns[terms])

    @cached_property
    def _columns(self) -> dict[int, tuple[int, int]]:
        """The range of a column after one or two products, the reduction, its offset and a carry."""
        rows = self.collection
        added, taken = (max(sum(max(sign * x, 0) for x in row) for row in rows) for sign in (1, -1))
        leaf, reduction = 2 * self.limbs - 1, 2 * len(self.base_limbs[0])
        ranges = {
            n: (-(n * leaf * taken + 2) << _RADIX, n * leaf * added + reduction + 2 << _RADIX) for n in (1, 2)
        }
        if max(map(abs, ranges[2])) > _LIMB_LIMIT:
            raise Overflow
        return ranges

    def helper_functions(self) -> list[Function]:
        return [collect_function(self)]

    def constants(self) -> Iterator[Constant]:
        yield from self.lane_constants()
        yield from karatsuba_constants(self)
        yield Define("BE_NEGATED_INVERSE", self.negated_inverse)
        yield Define(
            "BE_INLINED", int(self.row_limbs <= _MOST_INLINED_LIMBS), "steps are part of their kernels"
        )
        yield Table("be_base", "int64_t", list(self.base_limbs))
        yield Table("be_offset", "int64_t", [self.centring_columns(base) for base in self.modulus.bases])
