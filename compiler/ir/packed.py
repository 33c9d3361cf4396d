"""Kernels after lane packing. A row holds two field elements, and a step multiplies rows slot by slot."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .kernel import Kernel, Product


class Pick(NamedTuple):
    """One slot of a row, added (sign 1) or subtracted (sign -1)."""

    row: str
    slot: int
    sign: int


# What one vector addition brings to each of the two slots.
Layer = tuple[Pick | None, Pick | None]


@dataclass(frozen=True)
class Gather:
    """Builds a row as a sum of layers. A slot that no layer picks for is idle, and may hold anything."""

    layers: tuple[Layer, ...]
    beside: "Gather | None" = None  # what the odd ways take instead

    @property
    def sides(self) -> tuple["Gather", ...]:
        return (Gather(self.layers), self.beside) if self.beside else (self,)

    def picks(self, slot: int) -> tuple[Pick, ...]:
        return self._picks[slot]

    @cached_property
    def _picks(self) -> list[tuple[Pick, ...]]:
        return [tuple(pick for layer in self.layers if (pick := layer[slot])) for slot in (0, 1)]

    @property
    def slots(self) -> tuple[int, ...]:
        return tuple(slot for slot in (0, 1) if self.picks(slot))

    @property
    def rows(self) -> frozenset[str]:
        return frozenset(pick.row for slot in self.slots for pick in self.picks(slot))

    @property
    def whole_row(self) -> str | None:
        """The row that can stand for this gather as it is, if any."""
        if self.beside or len(self.rows) != 1:
            return None
        (row,) = self.rows
        return row if all(self.picks(slot) == (Pick(row, slot, 1),) for slot in self.slots) else None


@dataclass(frozen=True)
class Step:
    """row = left * right in each slot; a squaring step has no right."""

    row: str
    products: tuple[Product | None, Product | None]
    left: Gather
    right: Gather | None
    beside: tuple[Product | None, ...] = ()  # the products of the odd ways, if they differ

    @property
    def operands(self) -> tuple[Gather, ...]:
        return (self.left, self.right) if self.right else (self.left,)

    @property
    def letter(self) -> str:
        return "M" if self.right else "S"


@dataclass(frozen=True)
class PackedKernel:
    """Its first rows are the kernel's inputs, under their own names."""

    kernel: Kernel
    steps: tuple[Step, ...]
    outputs: tuple[Gather, ...]

    @property
    def shape(self) -> str:
        return "".join(step.letter for step in self.steps)
