"""The stack of points that a strategy keeps, packed into cells of the array `point`."""

from dataclasses import dataclass

from ..ir.numbers import WAY, Number
from ..ir.statements import Cell, Copy, If, Statement
from .twins import POINT


@dataclass(frozen=True)
class KeptPoints:
    """A cell holds `spread` points in alternate ways. A last point without a partner is in all of them."""

    start: int
    spread: int

    def stop(self, points: Number) -> Number:
        return self.start + (points + (self.spread - 1)) // self.spread

    def push(self, position: Number, lone: Cell) -> Statement:
        cell = self._cell(position)
        return If(self.is_odd(position), (Copy(cell, lone, WAY & 1),), (Copy(cell, lone),))

    def pop(self, position: Number, lone: Cell) -> Statement:
        cell = self._cell(position)
        return If(
            self.is_odd(position), (Copy(lone, cell, way=1), Copy(cell, cell, way=0)), (Copy(lone, cell),)
        )

    def is_odd(self, points: Number) -> Number:
        return points % 2 if self.spread > 1 else 0

    def _cell(self, position: Number) -> Cell:
        return POINT[self.start + position // self.spread]
