"""IFMA layouts for primes of no special form, which fold a product's low columns down with a table."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product as cartesian

from ..passes.bounds import Bound, Overflow
from .c_constants import Constant, Define, Table
from .form import rounded_up
from .ifma_base import LIMB_LIMIT, IfmaLayout
from .layout import Layout, Shape
from .modulus import Modulus

_SHORT_LIMBS = range(3, 14)
_FEWEST_LONG_LIMBS, _FEWEST_SPLIT_LONG_LIMBS = 11, 14
_BIAS_LIFT = 1 << 62  # in each limb of a long bias
_DIGIT_LIFT = 1 << 13  # keeps a digit positive, whatever the column below it carries


@dataclass(frozen=True)
class _Fold(IfmaLayout):
    most_split = 2

    @property
    @abstractmethod
    def added(self) -> tuple[int, int, int]:
        """What folding adds to a result: the least, the most, and its residue."""

    @cached_property
    def offset(self) -> int:
        """Takes that residue away again, and centres the result."""
        least, most, residue = self.added
        centre = (least + most + self.p) // 2
        return (centre - residue) % self.p - centre

    def result_values(self, values: tuple[int, ...]) -> tuple[int]:
        least, most, _ = self.added
        reach = max(abs(least + self.offset), abs(most + self.offset))
        return (rounded_up((values[0] >> self.radix * self.digits) + reach + 2, self.p),)

    def power(self, columns: int) -> int:
        return pow(2, self.radix * columns, self.p)

    def constants(self) -> Iterator[Constant]:
        yield from super().constants()
        yield Table("be_offset", "int64_t", self.limbs_of(self.offset))


@dataclass(frozen=True)
class ShortFold(_Fold):
    """See runtime/fp_ifma/short_fold.h."""

    arithmetic_sources = ("short_product", "short_fold")

    @classmethod
    def candidates(cls, p: int, shape: Shape) -> Iterator[Layout]:
        fewest = p.bit_length() // 52 + 1
        for limbs, digits in ((fewest, fewest), (fewest, fewest + 1), (fewest + 1, fewest + 1)):
            if limbs in _SHORT_LIMBS and shape != Shape(parts=2, batched=False):
                yield cls(Modulus((p + 1,)), 52, limbs, digits, 1, shape)

    @cached_property
    def _powers(self) -> list[int]:
        """Centred, since results grow with their sum. A negative one takes the complement of its digit."""
        powers = (self.power(j + 1 - self.digits) for j in range(self.digits - 1))
        return [power - self.p * (2 * power > self.p) for power in powers]

    @cached_property
    def added(self) -> tuple[int, int, int]:
        complements = ((1 << 52) - 1) * sum(-power for power in self._powers if power < 0)
        return 0, sum(map(abs, self._powers)) + self.p, complements * self.power(-1)

    def product_work(self, square: bool, split: int) -> tuple[int, int]:
        return self.short_product_work(square, split)

    def reduction_work(self, split: int) -> tuple[int, int]:
        madds = 2 * self.limbs * -(-self.digits // split)
        return madds, 2 * madds + self.limbs * (18 if split > 1 else 2 if self.shape.batched else 10)

    @property
    def product_columns(self) -> tuple[int, int]:
        return 0, 2 * self.limbs << 52

    def check_factor(self, values: Sequence[int], limb: int) -> None:
        if values[0] >> 52 * self.limbs or limb + (1 << 52) > LIMB_LIMIT:
            raise Overflow

    def after_reduction(self, values: tuple[int, ...], low: int, high: int) -> Bound:
        return Bound(self.result_values(values), low - (1 << 52), high + (2 * self.digits + 2 << 52))

    def constants(self) -> Iterator[Constant]:
        yield from super().constants()
        yield Define("BE_NEGATED_ROWS", sum((power < 0) << j for j, power in enumerate(self._powers)))
        rows = [self.limbs_of(abs(power)) for power in (*self._powers, self.p, 0)]
        yield Table("be_fold", "int64_t", [limb for row in rows[:-1] for limb in row])
        pairs = (zip(even, odd, strict=True) for even, odd in zip(rows[::2], rows[1::2], strict=False))
        lanes = [limb for pair in pairs for limbs in pair for limb in limbs for _ in range(4)]
        yield Table("be_split_fold", "_Alignas(64) int64_t", lanes if self.ways > 1 else [0])


@dataclass(frozen=True)
class LongFold(_Fold):
    """See runtime/fp_ifma/long_product.h and long_fold.h."""

    arithmetic_sources = ("long_product", "long_fold")

    @classmethod
    def candidates(cls, p: int, shape: Shape) -> Iterator[Layout]:
        fewest = p.bit_length() // 50 + 1
        shortest = _FEWEST_SPLIT_LONG_LIMBS if shape == Shape(parts=1) else _FEWEST_LONG_LIMBS
        for limbs in (fewest, fewest + 1) * (fewest >= shortest):
            least = max(limbs, limbs // 4 * 4 + 2)
            for digits, carries in cartesian((least, least + 1), (False, True)):
                yield cls(Modulus((p + 1,)), 50, limbs, digits, 1, shape, carries)

    @property
    def step_frame_bytes(self) -> int:
        """A product's columns, its factors, and the digits."""
        return 64 * self.limbs * (14 if self.shape == Shape(parts=2, batched=True) else 5) + 1024

    @property
    def _folded(self) -> int:
        return self.limbs // 4 * 4

    @property
    def _quotients(self) -> int:
        return self.digits - self._folded

    @cached_property
    def _powers(self) -> list[int]:
        """For the even digits."""
        return [self.power(j - self._folded) for j in range(0, self._folded, 2)]

    @cached_property
    def _limb_pairs(self) -> list[list[tuple[int, int]]]:
        """The limbs of each two powers that Winograd's identity takes together."""
        limbs = list(map(self.limbs_of, self._powers))
        return [list(zip(*pair, strict=True)) for pair in zip(limbs[::2], limbs[1::2], strict=True)]

    @cached_property
    def added(self) -> tuple[int, int, int]:
        both = (1 << 50) + 1  # an even digit and an odd one
        crossed = both * sum(x * y << 50 * j for row in self._limb_pairs for j, (x, y) in enumerate(row))
        powers, shift = both * sum(self._powers), 50 * self._quotients
        most = (crossed + ((1 << 50) + 2 * _DIGIT_LIFT) * powers >> shift) + self.p
        return crossed >> shift, most, (crossed + _DIGIT_LIFT * powers) * self.power(-self._quotients)

    def product_work(self, square: bool, split: int) -> tuple[int, int]:
        madds = self.limbs * (self.limbs + (2 if square else 6)) // split
        return madds, 2 * madds + self.limbs * (6 if square else 18) + 50

    def step_cost(self, square: bool, ways: int, slots: int) -> int:
        """Rows over Fp2 take a fifth longer than their operations explain, beside the other layouts."""
        return super().step_cost(square, ways, slots) * (5 + self._complex_rows) // 5

    def reduction_work(self, split: int) -> tuple[int, int]:
        fold = self._folded * (self.limbs + self._quotients + 1) // split
        madds = fold + 2 * self.limbs * -(-self._quotients // split)
        return madds, 2 * madds + (split - 1) * fold // 3 + 11 * self.limbs + 50

    @property
    def product_columns(self) -> tuple[int, int]:
        """Low halves of the pairs, less those of the diagonal; high halves are nearly what is left."""
        return -(self.limbs + 1 << 52), 3 * self.limbs // 4 + 5 << 52

    @property
    def least_factor(self) -> int:
        """Below this, the top limb could be -1."""
        return 1 << 50 * (self.limbs - 1) - 35

    def bias_table(self, multiple: int) -> Table:
        top, limbs = self.limbs - 1, self.limbs_of(multiple * self.p)
        lifted = [x + _BIAS_LIFT * (j < top) - (_BIAS_LIFT >> 50) * (j > 0) for j, x in enumerate(limbs)]
        return Table(f"be_bias_{multiple}", "int64_t", lifted)

    def check_factor(self, values: Sequence[int], limb: int) -> None:
        if values[0] >> 50 * self.limbs + 1 or limb + (1 << 51) > _BIAS_LIFT:
            raise Overflow

    def after_reduction(self, values: tuple[int, ...], low: int, high: int) -> Bound:
        taken, quotients = self._folded // 2 + 2, 2 * self._quotients
        return Bound(self.result_values(values), low - (taken << 52), high + (2 * taken + quotients << 52))

    def constants(self) -> Iterator[Constant]:
        yield from super().constants()
        yield Define("BE_FOLDED", self._folded, "columns")
        yield Define("BE_DIGIT_LIFT", _DIGIT_LIFT)
        margin = [0] * self._quotients
        rows = [
            [0, 0, *(limb for pair in row for limb in pair), *margin, *margin] for row in self._limb_pairs
        ]
        yield Table("be_fold", "int64_t", [limb for row in rows for limb in row])
        yield Table("be_modulus", "int64_t", [*margin, *self.limbs_of(self.p), *margin])
