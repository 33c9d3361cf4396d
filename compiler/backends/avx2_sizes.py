"""How an AVX2 layout cuts its products and its reduction, and what a step then costs."""

from dataclasses import dataclass
from functools import cached_property

from .avx2_strips import Strips
from .karatsuba import additions
from .layout import Layout

_REGISTER_LEAF = 7  # both factors of a leaf this long stay in registers
_REGISTER_BASE = 5  # so do a base this long and the digits that it still needs
_PAIRED_LEAF = 6  # shorter leaves gain less from pairing than their operands cost


@dataclass(frozen=True)
class Avx2Sizes(Layout):
    """Each of Karatsuba's leaves may be halved again, depth first. Zeros fill the last block."""

    halvings: int = 0
    by_strips: bool = False
    paired: bool = False  # whether two leaves of a product in Fp2 share one of their two passes

    @cached_property
    def strips(self) -> Strips:
        return Strips(self.p, self.radix, self.limbs, self.digits)

    @property
    def _short_limbs(self) -> int:
        return -(-self.row_limbs // (self.blocks << self.halvings))

    @property
    def leaf_limbs(self) -> int:
        return self._short_limbs << self.halvings

    @property
    def growth(self) -> int:
        """Limbs in the widest of Karatsuba's sums."""
        return self.splitting.widest_sum << self.halvings

    @property
    def _pieces(self) -> int:
        """Reductions in a step."""
        return self.shape.parts if self.shape.batched else 1

    @property
    def step_frame_bytes(self) -> int:
        """Two factors, a sum's leaves and columns, and the deeper of a long leaf's and a reduction's own."""
        spread, columns = self.splitting.leaves * self.leaf_limbs, self.coefficients * 2 * self.limbs
        sums = self._pieces * (2 * spread + columns) * (1 + self.shape.batched)
        halving = 4 * self._pieces * self.leaf_limbs * (self.halvings > 0)
        return 32 * (2 * spread + sums + max(halving, columns))

    @cached_property
    def reduction_products(self) -> int:
        if self.by_strips:
            return self.strips.products
        return self.coefficients * self.digits * (len(self.base_limbs[0]) + (not self.zero_limbs))

    @property
    def _cuts_carries(self) -> bool:
        """Several coefficients have a chain each, and a long base has products to do meanwhile."""
        return self.coefficients == 1 and self.limbs >= 8 and self.zero_limbs >= 2 and not self.by_strips

    @property
    def slack(self) -> int:
        """1 if results are less tightly centred than they could be."""
        return int(self._cuts_carries or (self.by_strips and self.strips.scales_last_pair))

    @property
    def _short_leaves(self) -> int:
        return self.splitting.leaves * int(3**self.halvings)

    @property
    def can_pair(self) -> bool:
        return self._short_leaves > 1 and self._short_limbs >= _PAIRED_LEAF

    @property
    def _pairs(self) -> int:
        """Of short leaves. Where a leaf is halved, the middle product has no partner."""
        return self.paired * self._short_leaves // (3 if self.halvings else 2)

    def _passes(self, square: bool) -> int:
        each = 1 if self.shape.parts == 1 else 1 + self.shape.batched + (not square)
        return each * self._short_leaves - (not square) * self._pairs

    def _leaf_products(self, square: bool) -> int:
        short = self._short_limbs
        products = short * (short + 1) // 2 if square and self.shape.parts == 1 else short**2
        return self._passes(square) * products

    def multiplies(self, square: bool, ways: int, slots: int) -> int:
        return self._leaf_products(square) + self._pieces * self.reduction_products

    def useful_lanes(self, square: bool, ways: int, slots: int) -> int:
        return super().useful_lanes(square, ways, slots) * min(ways, self.ways) // self.ways

    def term_multiplies(self, ways: int, slots: int) -> int:
        return self._leaf_products(False) * (slots if self.shape.batched else 1)

    def _leaves_cost(self, square: bool) -> int:
        """With the making of the factors."""
        leaves, short, factors = self.splitting.leaves, self._short_limbs, 2 - square
        passes = self._passes(square)
        spills = 2 * max(short - _REGISTER_LEAF, 0) * short * passes // 3
        if self.shape.parts == 1 and square:
            spills = 2 * short * passes
        mixing = short * passes * (self._pieces - 1) * (3 if square else 2)
        if self.paired and not square:
            mixing = 5 * short * (self._short_leaves - self._pairs) + self.row_limbs
        halves = (int(3**self.halvings) - (1 << self.halvings)) * short * leaves
        spreading = factors * self.leaf_limbs * (2 * leaves - self.blocks)
        halving = halves * (4 * factors + 12 * self._pieces)
        return 2 * self._leaf_products(square) + spills + mixing + spreading + halving

    @cached_property
    def _collection_cost(self) -> int:
        """With the spills of many leaves."""
        leaves = self.splitting.leaves
        if self.coefficients == 1:
            sums = 4 * (leaves - self.blocks) + 2 * (leaves > 1) * self.blocks
            return self.leaf_limbs * (sums + 6 * max(leaves - 6, 0))
        sums = len(additions(self.collection).operations)
        return (2 * self.limbs - 1) * (sums + leaves * (self.coefficients > 4))

    @cached_property
    def _reduction_cost(self) -> int:
        carries = self.coefficients * (4 * self.digits + 5 * self.limbs) + 4 * self.row_limbs
        if self.by_strips:
            return self._collection_cost + self.strips.cost + carries + 100
        latency = 8 * (self.digits * (1 if self.zero_limbs else 3) + self.limbs) >> self._cuts_carries
        spills = 4 * self.digits * max(len(self.base_limbs[0]) - _REGISTER_BASE, 0) * (self.coefficients == 1)
        return self._collection_cost + 2 * self.reduction_products + carries + latency + spills

    def step_cost(self, square: bool, ways: int, slots: int) -> int:
        return self._leaves_cost(square) + self._pieces * self._reduction_cost
