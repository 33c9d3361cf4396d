"""Portable 64-bit words in two's complement, with mulx and adx where present. See runtime/fp_scalar."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from ..ir.statements import DRAWN_BITS
from ..passes.bounds import Bound, Operand, Overflow, RowBound
from .c_constants import Constant, Define, Table
from .layout import Layout, Shape
from .modulus import Modulus

_MOST_UNROLLED_WORDS = 12


@dataclass(frozen=True)
class Scalar(Layout):
    name = "scalar"
    vector = 1
    limb_type = "uint64_t"
    sources = ("fp_scalar/steps.h",)
    condition = "1"

    @classmethod
    def candidates(cls, p: int, shape: Shape) -> Iterator[Self]:
        fewest = -(-(32 * p).bit_length() // 64)
        for words in (fewest, fewest + 1):
            yield cls(Modulus((p + 1,)), 64, words, words, 1, shape)

    def multiplies(self, square: bool, ways: int, slots: int) -> int:
        reduction = self.limbs * (self.limbs - self.zero_limbs + (not self.zero_limbs))
        return slots * ((2 if square else 3) * self.limbs**2 + 2 * reduction)

    def useful_lanes(self, square: bool, ways: int, slots: int) -> int:
        return self.multiplies(square, ways, slots)

    def step_cost(self, square: bool, ways: int, slots: int) -> int:
        return 5 * self.multiplies(square, ways, slots) + slots * self.limbs * (50 if square else 90)

    @property
    def constant(self) -> Bound:
        return self.chunk

    def check_row(self, bound: Bound) -> None:
        # A step adds the two parts of an operand, each lifted by up to the next multiple of p.
        if 2 * (bound.values[0] + self.p) >> 64 * self.limbs - 1:
            raise Overflow

    def bias(self, bounds: RowBound, square: bool) -> int:
        return -(-(bounds[0] | bounds[1]).values[0] // self.p)

    def bias_table(self, multiple: int) -> Table:
        return Table(f"be_bias_{multiple}", "uint64_t", self.limbs_of(multiple * self.p))

    def product(self, left: Operand, right: Operand | None, slot: int) -> Bound:
        a, b = left.bias * self.p, (right or left).bias * self.p
        result = Bound(self.reduced((a,), (b,), 2, centred=False), 0, 0)
        self.check_row(result)
        return result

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
        yield Define("RT_WORDS", self.limbs)
        yield Define("RT_ZERO_WORDS", self.zero_limbs)
        yield Define("RT_NEGATED_INVERSE", f"UINT64_C({self.negated_inverse:#x})", "-1 / p mod 2^64")
        yield Define("RT_ROWS", "RT_UNROLL" if self.limbs <= _MOST_UNROLLED_WORDS else "RT_ROLL")
        yield Table("rt_p", "uint64_t", self.limbs_of(self.p))
        yield Table("rt_base", "uint64_t", self.limbs_of(self.p + (self.zero_limbs > 0)))
        yield Table("rt_r_squared", "uint64_t", self.limbs_of(pow(2, 128 * self.limbs, self.p)))
