"""Twins: a point of the curve and a point of its twist, which take the same steps and so fill two ways.

With several ways they are one cell of the array `point`: the curve's in even ways, the twist's in odd ones.
With one way they are two neighbouring cells. A side is 0 for the curve, and 1 for the twist.
"""

from dataclasses import dataclass

from ..ir.numbers import WAY, Number, equal
from ..ir.statements import Cell, Copy, Statement

POINT = Cell("point")
LINK = Cell("link")  # four cells of scratch space, which no procedure keeps


@dataclass(frozen=True)
class Twins:
    ways: int

    @property
    def stride(self) -> int:
        """The cells that twins take."""
        return 2 if self.ways == 1 else 1

    @property
    def width(self) -> int:
        """Of a kernel that works on one of those cells."""
        return 2 // self.stride

    def pick(self, to: Cell, slot: Number, side: Number) -> tuple[Statement, ...]:
        """One side of the twins at point[slot], as a lone point. `to` is not their second cell."""
        if self.ways > 1:
            return (Copy(to, POINT[slot], way=side),)
        if isinstance(side, int):
            return (Copy(to, POINT[slot + side]),)
        return Copy(to, POINT[slot]), Copy(to, POINT[slot + 1], side)

    def put(self, slot: Number, source: Cell, side: Number, flag: Number = 1) -> tuple[Statement, ...]:
        """Where the flag is set, replaces one side of the twins by a lone point."""
        if self.ways > 1:
            return (Copy(POINT[slot], source, equal(side, WAY & 1) * flag),)
        sides = (side,) if isinstance(side, int) else (0, 1)
        return tuple(Copy(POINT[slot + k], source, equal(side, k) * flag) for k in sides)

    def fill(self, slot: Number, source: Cell) -> tuple[Statement, ...]:
        """Both sides become the lone point."""
        return tuple(Copy(POINT[slot + k], source) for k in range(self.stride))

    def copy(self, to: Number, slot: Number) -> tuple[Statement, ...]:
        return tuple(Copy(POINT[to + k], POINT[slot + k]) for k in range(self.stride))
