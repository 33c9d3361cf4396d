"""The constants of a reduction by strips. See runtime/fp_avx2/by_strips.h."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from .c_constants import Constant, Define, Table

_STRIP_PAIRS = 4  # each takes three of the sixteen registers
_MOST_UNROLLED_TILES = 10


def centred_limbs(x: int, radix: int, count: int) -> list[int]:
    """The top limb takes what is left."""
    half, limbs = 1 << radix - 1, []
    for _ in range(count - 1):
        x, digit = divmod(x + half, 2 * half)
        limbs.append(digit - half)
    return [*limbs, x]


@dataclass(frozen=True)
class Strips:
    """The count of digits is even."""

    p: int
    radix: int
    limbs: int
    digits: int

    @cached_property
    def multiple(self) -> int:
        """The least multiplier of p that leaves p + 1 with a pair of zero limbs."""
        pair = 1 << 2 * self.radix
        return (pair // 2 - pow(self.p, -1, pair)) % pair - pair // 2

    @property
    def scales_last_pair(self) -> bool:
        return self.multiple != 1

    @cached_property
    def base(self) -> list[int]:
        """In whole pairs, without the zeros on top."""
        limbs = centred_limbs(self.multiple * self.p + 1, self.radix, self.limbs + 2 * self.scales_last_pair)
        length = max(j + 1 for j, limb in enumerate(limbs) if limb)
        return limbs[:length] + [0] * (length % 2)

    @cached_property
    def lag(self) -> int:
        zero_limbs = next(j for j, limb in enumerate(self.base) if limb)
        return 1 if self.scales_last_pair else zero_limbs // 2

    @cached_property
    def tiles(self) -> int:
        """For each pair of digits. One more has a single product."""
        return max(len(self.base) // 2 - self.lag, (self.limbs + 1) // 2 * self.scales_last_pair)

    @cached_property
    def p_limbs(self) -> list[int]:
        return centred_limbs(self.p, self.radix, self.limbs)

    def _tile_table(self, limbs: list[int], tiles: int) -> list[int]:
        limbs = limbs + [0] * (2 * (self.lag + tiles + 1) - len(limbs))
        middles = range(2 * self.lag, 2 * (self.lag + tiles + 1), 2)
        return [x for j in middles for x in (limbs[j], limbs[j - 1] - limbs[j], limbs[j + 1] - limbs[j])]

    @cached_property
    def tables(self) -> tuple[list[int], list[int]]:
        """For the base, and for p."""
        last = self._tile_table(self.p_limbs, self.tiles - 1) if self.scales_last_pair else [0]
        first = self.base[2 * self.lag : 2 * self.lag + 2]
        return first + self._tile_table(self.base, self.tiles)[2:], last

    @property
    def products(self) -> int:
        return self.digits // 2 * (3 * self.tiles + 1) + 2 * self.scales_last_pair

    @property
    def pairs(self) -> int:
        """In a strip: as few as the fewest strips allow."""
        return -(-self.digits // 2 // -(-self.digits // 2 // _STRIP_PAIRS))

    @property
    def cost(self) -> int:
        """Besides the carries, which have no products beside them while the tiles lag."""
        columns = (self.tiles + self.pairs) * -(-self.digits // 2 // self.pairs)
        return 2 * self.products + 5 * columns + 20 * (self.lag - 1)

    @property
    def largest_column(self) -> int:
        """Most digits are not negative, so limbs of unlike signs do not add up. Two at the top may be."""
        signed = (sum(max(sign * limb, 0) for limb in self.base) for sign in (1, -1))
        return max(signed) + 3 * max(map(abs, self.base + self.p_limbs)) << self.radix

    @property
    def spread(self) -> int:
        """How much further than p / 2 the multiple can take a centred result."""
        return (abs(self.multiple) * self.p >> 2 * self.radix + 1) + 1 if self.scales_last_pair else 0

    @property
    def lift(self) -> int:
        """With the carry from the column below, it adds 2^63 to a column."""
        return (1 << 63) - (1 << 63 - self.radix)

    def constants(self) -> Iterator[Constant]:
        yield Define("BE_LAG", self.lag)
        yield Define("BE_TILES", self.tiles)
        yield Define("BE_STRIP_PAIRS", self.pairs)
        yield Define("BE_SCALES_LAST_PAIR", int(self.scales_last_pair))
        yield Define("BE_TILE_LOOP", "RT_UNROLL" if self.tiles <= _MOST_UNROLLED_TILES else "RT_ROLL")
        yield Table("be_offset", "uint64_t", [self.lift] * (self.digits + self.limbs), lanes=4)
        yield Table("be_tiles", "int64_t", self.tables[0], lanes=4)
        yield Table("be_last_tiles", "int64_t", self.tables[1], lanes=4)
