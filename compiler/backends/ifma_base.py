"""What the IFMA backend's layouts share: unsigned factors, the products of each shape, and sums."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from ..passes.bounds import Bound, Operand, Overflow, RowBound
from .c_constants import Constant, Define
from .layout import Layout

LIMB_LIMIT = (1 << 63) - (1 << 14)  # leaves room for a carry
_MOST_FUSED_LIMBS = 6  # up to here, a whole kernel fits in registers
_HOT_KERNELS, _MOST_HOT_LIMBS = 3, 11  # so many kernels of such steps in Fp fit the operation cache
_LONGEST_HOT_STEPS = 900, 550  # in Fp2, in instructions: for one kernel to fit, and for two
_OTHERS_PER_LIMB = 27  # the instructions of such a step besides multiplications
_MOST_UNROLLED_LIMBS = 48
_SUM_LIMIT = 1 << 62  # of the columns that a sum's terms add between two carries


@dataclass(frozen=True)
class IfmaLayout(Layout):
    """A subclass is a way to multiply and reduce integers, lane by lane."""

    carries_results: bool = False  # for programs whose sums of uncarried columns would overflow

    name = "ifma"
    vector = 8
    limb_type = "int64_t"
    condition = "RT_X86 || defined(ISOGC_EMULATE)"
    most_split: ClassVar[int] = 1  # lanes that can share a product in Fp

    @property
    @abstractmethod
    def arithmetic_sources(self) -> tuple[str, ...]: ...

    @abstractmethod
    def product_work(self, square: bool, split: int) -> tuple[int, int]:
        """The multiplications in a product of integers, and its cost."""

    @abstractmethod
    def reduction_work(self, split: int) -> tuple[int, int]: ...

    @property
    @abstractmethod
    def product_columns(self) -> tuple[int, int]:
        """The range of a column of one product."""

    @abstractmethod
    def check_factor(self, values: Sequence[int], limb: int) -> None:
        """Of a factor with its bias, and the size of its limbs without."""

    @abstractmethod
    def after_reduction(self, values: tuple[int, ...], low: int, high: int) -> Bound:
        """From the size of each coefficient of a product, and the range of its columns."""

    def short_product_work(self, square: bool, split: int) -> tuple[int, int]:
        """See runtime/fp_ifma/short_product.h."""
        madds = 2 * sum(self.limbs - row * square for row in range(0, self.limbs, split))
        return madds, 2 * max(madds, 10 * self.limbs) + 2 * self.limbs  # or as long as the carries take

    @property
    def sources(self) -> tuple[str, ...]:
        shape = "batch_steps" if self.shape.batched else "row_steps"
        names = ("vector", "rows", *self.arithmetic_sources, "steps", shape)
        return *(f"fp_ifma/{name}.h" for name in names), "lanes.h"

    @property
    def _complex_rows(self) -> bool:
        return self.shape.parts == 2 and not self.shape.batched

    @property
    def _complex_batch(self) -> bool:
        return self.shape.parts == 2 and self.shape.batched

    def step_width(self, width: int) -> int:
        return width if self._complex_rows else max(width, self.ways // self.most_split)

    @property
    def step_frame_bytes(self) -> int:
        """A batch over Fp2 has the largest sums: six products."""
        return super().step_frame_bytes * (13 if self._complex_batch else 10) // 10

    @property
    def fused_kernels(self) -> int | None:
        if self.shape.batched:
            return 0
        if self.row_limbs <= _MOST_FUSED_LIMBS:
            return None
        if self.shape.parts == 1:
            return _HOT_KERNELS * (self.row_limbs <= _MOST_HOT_LIMBS)
        instructions = self.multiplies(False, 2, 2) + _OTHERS_PER_LIMB * self.splitting.leaves * self.limbs
        return sum(instructions <= longest for longest in _LONGEST_HOT_STEPS)

    def _products(self, square: bool, ways: int) -> int:
        """Of integers, in one step."""
        if self._complex_rows:
            return 1 if square else ways
        return 3 - square if self._complex_batch else 1

    def _work(self, square: bool, ways: int, summed: bool = False) -> tuple[int, int]:
        split = 1 if self._complex_rows or summed else self.ways // self.step_width(ways)
        products, reductions = self._products(square, ways), 0 if summed else 1 + self._complex_batch
        product = self.product_work(square and self.shape.parts == 1, split)
        madds, cost = (
            products * x + reductions * y for x, y in zip(product, self.reduction_work(split), strict=True)
        )
        cost += 5 * self.row_limbs * reductions * self.carries_results
        return madds, cost + self.row_limbs * (self.shape.parts - 1) * (3 + 2 * products)

    def multiplies(self, square: bool, ways: int, slots: int) -> int:
        return self._work(square, ways)[0]

    def step_cost(self, square: bool, ways: int, slots: int) -> int:
        return self._work(square, ways)[1]

    def term_multiplies(self, ways: int, slots: int) -> int:
        return self._work(False, ways, summed=True)[0] * (slots if self.shape.batched else 1)

    def term_cost(self, ways: int, slots: int) -> int:
        return self._work(False, ways, summed=True)[1] * (slots if self.shape.batched else 1)

    def useful_lanes(self, square: bool, ways: int, slots: int) -> int:
        lanes = self.vector if self.shape.batched else slots * ways * self.shape.parts
        return lanes * self.multiplies(square, self.ways, slots)

    def carried(self, bound: Bound) -> Bound:
        radix = self.radix
        return Bound(bound.values, min(bound.low >> radix, 0), (1 << radix) - 1 + (bound.high >> radix))

    def _summed_parts(self, square: bool) -> int:
        """How many of an element's parts add up to a factor."""
        return self.shape.parts if square or self.shape.batched else 1

    @property
    def least_factor(self) -> int:
        return 0

    def bias(self, bounds: RowBound, square: bool) -> int:
        values = (bounds[0] | bounds[1]).values
        return max(
            1,
            *(
                -(-(self._summed_parts(square) * value + self.least_factor) // (base - 1))
                for value, base in zip(values, self.modulus.bases, strict=True)
            ),
        )

    def check_row(self, bound: Bound) -> None:
        if max(bound.limb, self.top_limb(bound)) > LIMB_LIMIT:
            raise Overflow

    def _factor(self, operand: Operand, slot: int, parts: int) -> list[int]:
        """The size of a sum of so many parts, with the bias."""
        bound = operand.bounds[slot]
        sizes = zip(bound.values, self.modulus.bases, strict=True)
        values = [parts * value + operand.bias * base for value, base in sizes]
        self.check_factor(values, parts * max(bound.limb, self.top_limb(bound)))
        return values

    def _columns(self, square: bool) -> tuple[int, int]:
        """The range of a column of a product in the field."""
        low, high = self.product_columns
        return (low, high) if square else (self.shape.parts * low, self.shape.parts * high)

    def _values(self, left: Operand, right: Operand | None, slot: int, terms: int) -> tuple[int, ...]:
        """Each part of a product in Fp2 is two products. In a batch, each of those has one sum of parts."""
        parts = self._summed_parts(not right)
        pairs = [(parts, 1), (1, parts)][: self.shape.parts] if right else [(parts, parts)]
        factors = [(self._factor(left, slot, m), self._factor(right or left, slot, n)) for m, n in pairs]
        return tuple(
            terms * sum(factor * a[i] * b[j] for factor, i, j in row for a, b in factors)
            for row in self.modulus.convolution
        )

    def product(self, left: Operand, right: Operand | None, slot: int) -> Bound:
        result = self.after_reduction(self._values(left, right, slot, 1), *self._columns(not right))
        self.check_row(result)
        return self.carried(result) if self.carries_results else result

    def sum_of_products(self, left: Operand, right: Operand, slot: int, terms: int) -> Bound:
        values, (low, high) = self._values(left, right, slot, terms), self._columns(False)
        load = min(terms, self._most_load)
        # The top column is never carried. A batch carries Karatsuba's leaves, whose factors are sums.
        carried = (max(values) >> self.radix * (2 * self.limbs - 1)) + (4 << self.radix)
        if self.shape.batched:
            carried *= max(sum(map(abs, row)) for row in self.collection) * self.splitting.widest_sum**2
        result = self.after_reduction(values, load * low - carried, load * high + carried)
        self.check_row(result)
        return self.carried(result)

    @property
    def _most_load(self) -> int:
        return max(_SUM_LIMIT // max(map(abs, self._columns(False))), 1)

    def constants(self) -> Iterator[Constant]:
        yield from self.lane_constants()
        yield Define("BE_NEGATED_INVERSE", self.negated_inverse)
        yield Define("BE_OVER_LIMBS", "BE_UNROLL" if self.row_limbs <= _MOST_UNROLLED_LIMBS else "RT_ROLL")
        yield Define("BE_MOST_SPLIT", self.most_split)
        yield Define("BE_MOST_LOAD", self._most_load, "terms of a sum between carries")
        yield Define("BE_CARRIES_RESULTS", int(self.carries_results))
