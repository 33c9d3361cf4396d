"""AVX-512 IFMA, and its layout for primes of a special form. See runtime/fp_ifma/quotients.h."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..passes.bounds import Bound, Overflow
from .c_constants import Constant, Function, Table
from .c_karatsuba import collect_function, karatsuba_constants
from .ifma_base import LIMB_LIMIT, IfmaLayout
from .ifma_folds import LongFold, ShortFold
from .karatsuba import additions
from .layout import Layout, Shape
from .modulus import Modulus, polynomial_moduli

_RADIX = 52
_MOST_UNROLLED_MADDS = 500  # in one step; longer code misses the operation cache
_MOST_LIMBS = 42  # beyond these, the code takes too long to compile


@dataclass(frozen=True)
class Ifma(IfmaLayout):
    @classmethod
    def candidates(cls, p: int, shape: Shape) -> Iterator[Layout]:
        for modulus in (Modulus((p + 1,)), *polynomial_moduli(p, (2, 3, 4))):
            count, fewest = len(modulus.bases), max(modulus.bases).bit_length() // _RADIX + 1
            for limbs, digits in ((fewest, fewest), (fewest, fewest + 1), (fewest + 1, fewest + 1)):
                layout = cls(modulus, _RADIX, limbs, digits, count, shape)
                if (count == 1 or layout.zero_limbs) and layout.row_limbs <= _MOST_LIMBS:
                    yield layout
        yield from ShortFold.candidates(p, shape)
        yield from LongFold.candidates(p, shape)

    @property
    def _reduction_madds(self) -> int:
        return self.coefficients * self.digits * (2 * len(self.base_limbs[0]) + (not self.zero_limbs))

    @property
    def _is_unrolled(self) -> bool:
        return 2 * self.limbs**2 * self.splitting.leaves + self._reduction_madds <= _MOST_UNROLLED_MADDS

    @property
    def _is_short(self) -> bool:
        return self.coefficients == 1 and self._is_unrolled

    @property
    def arithmetic_sources(self) -> tuple[str, ...]:
        rows = "short_rows" if self._is_unrolled else "long_rows"
        return rows, "short_product" if self._is_short else "leaves", "quotients"

    def product_work(self, square: bool, split: int) -> tuple[int, int]:
        if self._is_short:
            return self.short_product_work(square, split)
        madds = 2 * self.limbs**2 * self.splitting.leaves
        others = self.limbs * (7 * self.splitting.leaves + 2 * len(additions(self.collection).operations))
        return madds, 2 * madds + 9 * others // 20

    def reduction_work(self, split: int) -> tuple[int, int]:
        digit = 0 if self.zero_limbs else 40 if self._is_unrolled else 70
        latency = 100 + digit * self.digits  # of the carries and the quotient digits
        return self._reduction_madds, 2 * self._reduction_madds + 2 * self.row_limbs + latency

    @cached_property
    def product_columns(self) -> tuple[int, int]:
        rows = self.collection
        added, taken = (max(sum(max(sign * x, 0) for x in row) for row in rows) for sign in (1, -1))
        leaf = 2 * self.limbs - 1 << _RADIX
        return -leaf * taken, leaf * added

    def check_factor(self, values: Sequence[int], limb: int) -> None:
        widest = self.splitting.widest_sum
        if widest * max(values) >> _RADIX * self.limbs or widest * (limb + (1 << _RADIX)) > LIMB_LIMIT:
            raise Overflow

    def after_reduction(self, values: tuple[int, ...], low: int, high: int) -> Bound:
        reduction = 2 * len(self.base_limbs[0]) + 2  # with its offset and a carry
        return Bound(self.divided(values), low - (2 << _RADIX), high + (reduction << _RADIX))

    def helper_functions(self) -> list[Function]:
        return [collect_function(self)]

    def constants(self) -> Iterator[Constant]:
        yield from super().constants()
        yield from karatsuba_constants(self)
        yield Table("be_base", "int64_t", list(self.base_limbs))
        yield Table("be_offset", "int64_t", [self.centring_columns(base) for base in self.modulus.bases])
