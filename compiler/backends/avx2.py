"""AVX2: signed, centred limbs of up to 30 bits, multiplied by Karatsuba's method. See runtime/fp_avx2."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from ..passes.bounds import Bound, Operand, Overflow
from .avx2_search import candidates
from .avx2_sizes import Avx2Sizes
from .avx2_strips import centred_limbs
from .c_constants import Constant, Define, Function, Table
from .c_karatsuba import collect_function, karatsuba_constants
from .layout import Layout, Shape

_MOST_UNROLLED_STEP = 320
_MOST_FUSED_STEP, _HOT_KERNELS = 110, 3
_FEWEST_TERMS = 4  # between two carries of a sum
_INT32 = 1 << 31
_LEAST_TRIMMED_TOP = 1 << 22


@dataclass(frozen=True)
class Avx2(Avx2Sizes):
    name = "avx2"
    vector = 4
    rows_are_factors = False
    limb_type = "int32_t"
    condition = "RT_X86"

    @classmethod
    def candidates(cls, p: int, shape: Shape) -> Iterator[Layout]:
        return candidates(Avx2, p, shape)

    @property
    def sources(self) -> tuple[str, ...]:
        names = ("vector", "factors", "leaves", "by_strips" if self.by_strips else "by_columns", "steps")
        return (*(f"fp_avx2/{name}.h" for name in names), "lanes.h")

    def step_width(self, width: int) -> int:
        return 1

    @property
    def fused_kernels(self) -> int:
        return _HOT_KERNELS * (self.multiplies(False, 1, 2) <= _MOST_FUSED_STEP and not self.shape.batched)

    def limbs_of(self, x: int) -> list[int]:
        return centred_limbs(x, self.radix, self.limbs)

    def term_cost(self, ways: int, slots: int) -> int:
        """With a share of the carries that terms of a typical size need."""
        typical = self.constant + self.constant
        carries = (self._collection_cost + 16 * self.row_limbs) // max(self._room(typical, self.constant), 1)
        adding = 4 * self.splitting.leaves * self.leaf_limbs * (self.halvings > 0 or self._pieces > 1)
        calls = slots if self.shape.batched else 1
        return calls * (self._leaves_cost(False) + self._pieces * (carries + adding))

    def carried(self, bound: Bound) -> Bound:
        half = 1 << self.radix - 1
        below = (bound.limb + half) >> self.radix
        return Bound(bound.values, -half - below, half - 1 + below)

    @cached_property
    def _can_trim(self) -> bool:
        """A small top limb tells little, and has room anyway."""
        return all(_LEAST_TRIMMED_TOP <= self.limbs_of(base)[-1] < _INT32 for base in self.modulus.bases)

    def trimmed(self, bound: Bound) -> Bound:
        """Once each coefficient has passed its nearest multiple of its base on to the next."""
        if not self._can_trim or self.top_limb(bound) >= _INT32:
            raise Overflow
        multiple = self.top_limb(bound) // _LEAST_TRIMMED_TOP + 2
        # In units of the top limb: the lower limbs of the value and the multiple, and the reciprocal's error.
        error = (2 * bound.limb >> self.radix) + 2 * multiple + (_INT32 >> 17) + 2
        values = tuple(base // 2 + (error << self.radix * (self.limbs - 1)) for base in self.modulus.bases)
        return Bound(values, bound.low - (multiple << self.radix), bound.high + (multiple << self.radix))

    def check_row(self, bound: Bound) -> None:
        if max(bound.limb, self.top_limb(bound)) >> 62:
            raise Overflow

    def check_cell(self, bound: Bound) -> None:
        super().check_cell(bound)
        self._check_half_lanes(bound)

    def _check_half_lanes(self, bound: Bound, summed: int = 1) -> None:
        """Of sums of so many limbs, with at most one top limb from each coefficient."""
        limb = max(-bound.low, bound.high + 1)
        limbs = sorted((max(top + 1, limb) for top in self._top_limbs(bound)), reverse=True)
        if sum(limbs[:summed]) + max(summed - len(limbs), 0) * limb > _INT32:
            raise Overflow

    def _top_limbs(self, bound: Bound) -> list[int]:
        return [self.top_limb(Bound((value,), bound.low, bound.high)) for value in bound.values]

    def product(self, left: Operand, right: Operand | None, slot: int) -> Bound:
        return self._result(left.bounds[slot], right.bounds[slot] if right else None, 1)

    def sum_of_products(self, left: Operand, right: Operand, slot: int, terms: int) -> Bound:
        a, b = left.bounds[slot], right.bounds[slot]
        # Carrying a factor costs less than carrying the sum every few terms.
        if self._room(a, b) < min(terms, _FEWEST_TERMS) and max(a.limb, b.limb) >> self.radix:
            raise Overflow
        return self._result(a, b, terms)

    def term_arguments(self, left: Operand, right: Operand) -> tuple[str, ...]:
        return (str(min(*map(self._room, left.bounds, right.bounds), 1 << 30)),)

    def _result(self, a: Bound, b: Bound | None, terms: int) -> Bound:
        if self.shape.parts == 1:
            factors: tuple[Bound, ...] = (a, b or a)
        elif b and self.paired:
            factors = (a + -a, b + b, b + -b)
        elif b and not self.shape.batched:
            factors = (a, -a, b)
        else:
            factors = (a + a, (b or a) + (b or a), (b or a) + -(b or a))
        for factor in factors:
            self._check_half_lanes(factor, self.growth)
        if not self._room(a, b or a):
            raise Overflow
        values = self.reduced(a.values, (b or a).values, self.shape.parts * terms)
        spread = self.strips.spread if self.by_strips else 0
        result = self.carried(Bound(tuple(value + spread for value in values), 0, 0))
        if self._cuts_carries:
            result = replace(result, high=result.high + (2 << 64 - 2 * self.radix))
        self._check_half_lanes(result)
        return result

    def _room(self, a: Bound, b: Bound) -> int:
        """How many such products a column holds. One in Fp2 counts twice, whatever sums compute it."""
        tops_a, tops_b, lower = self._top_limbs(a), self._top_limbs(b), self.limbs - 1
        both_lower = a.limb * b.limb

        def column(top_a: int, top_b: int) -> int:
            with_tops = (lower - 1) * both_lower + a.limb * top_b + top_a * b.limb if lower else 0
            return max(lower * both_lower, with_tops, top_a * top_b)

        largest = max(
            sum(factor * column(tops_a[i], tops_b[j]) for factor, i, j in terms)
            for terms in self.modulus.convolution
        )
        return self._free_column // (self.shape.parts * largest)

    @cached_property
    def _free_column(self) -> int:
        """What the reduction's products, the carries and the offsets leave of 63 bits."""
        rows = self.strips.tables if self.by_strips else self.base_limbs
        if max(abs(limb) for row in rows for limb in row) >= _INT32:
            return 0
        if self.by_strips:
            reduction = self.strips.largest_column
        else:
            reduction = max(sum(map(abs, row)) for row in rows) << self.radix + self._cuts_carries
        return max((1 << 63) - reduction - (2 << 64 - self.radix) - 2 * _INT32, 0)

    def helper_functions(self) -> list[Function]:
        return [collect_function(self)]

    def constants(self) -> Iterator[Constant]:
        yield from self.lane_constants()
        yield from karatsuba_constants(self)
        yield Define("BE_BLOCKS", self.blocks)
        yield Define("BE_LEAF_LIMBS", self.leaf_limbs)
        yield Define("BE_HALVINGS", self.halvings)
        yield Define("BE_PAIRS_LEAVES", int(self.paired))
        unrolled = self.multiplies(False, 1, 2) <= _MOST_UNROLLED_STEP
        yield Define("BE_UNROLLED", int(unrolled), "each step is one run of code, with no loop")
        yield Define("BE_FUSES", int(self.fused_kernels > 0), "the busiest kernels have their steps inlined")
        half = 1 << self.radix - 1
        masks = [2 * half - 1, half, -half, half - 2 * half**2, self.negated_inverse, self.strips.p_limbs[0]]
        if self.by_strips:
            masks += [self.strips.p_limbs[1], self.strips.lift, self.strips.lift + half]
        yield Table("be_masks", "int64_t", masks, lanes=4)
        bases = [self.limbs_of(base) if self._can_trim else [0] * self.limbs for base in self.modulus.bases]
        yield Table("be_whole_bases", "int64_t", [limb for row in bases for limb in row], lanes=4)
        reciprocals = [row[-1] and (1 << 48) // row[-1] for row in bases]
        yield Table("be_reciprocals", "int64_t", reciprocals, "of their top limbs, times 2^48", lanes=4)
        if self.by_strips:
            yield from self.strips.constants()
            return
        yield Define("BE_CUTS_CARRIES", int(self._cuts_carries))
        yield Table("be_base", "int64_t", [limb for row in self.base_limbs for limb in row], lanes=4)
        offsets = [x for base in self.modulus.bases for x in self._offsets(base)]
        yield Table("be_offset", "uint64_t", offsets, lanes=4)

    def _offsets(self, base: int) -> Iterator[int]:
        """Adds 2^63 to each column but the last, and takes back what the column before carried of it."""
        last = self.digits + self.limbs - 1
        for j, column in enumerate(self.centring_columns(base)):
            lift = (j < last) * (1 << 63) - (j > 0) * (1 << 63 - self.radix)
            yield (column + lift + (self.digits <= j < last) * (1 << self.radix - 1)) % (1 << 64)
