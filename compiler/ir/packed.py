"""Kernels after lane packing. A row holds two field elements, and a step multiplies rows slot by slot.

In a wide kernel, slots 2 and 3 are those of a row's second way. In a lone row they repeat slots 0 and 1.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .kernel import Kernel, Product


class Pick(NamedTuple):
    """One slot of a row, added (sign 1) or subtracted (sign -1)."""

    row: str
    slot: int
    sign: int


# What one vector addition brings to each slot.
Layer = tuple[Pick | None, ...]


@dataclass(frozen=True)
class Gather:
    """Builds a row as a sum of layers. A slot that no layer picks for is idle, and may hold anything."""

    layers: tuple[Layer, ...]

    @property
    def size(self) -> int:
        return len(self.layers[0])

    def picks(self, slot: int) -> tuple[Pick, ...]:
        return self._picks[slot]

    @cached_property
    def _picks(self) -> list[tuple[Pick, ...]]:
        return [tuple(filter(None, column)) for column in zip(*self.layers, strict=True)]

    @property
    def slots(self) -> tuple[int, ...]:
        return tuple(slot for slot, picks in enumerate(self._picks) if picks)

    @property
    def rows(self) -> frozenset[str]:
        return frozenset(pick.row for slot in self.slots for pick in self.picks(slot))

    @cached_property
    def whole_row(self) -> str | None:
        """The row that can stand for this gather as it is, if any."""
        if len(self.rows) != 1:
            return None
        (row,) = self.rows
        return row if all(self.picks(slot) == (Pick(row, slot, 1),) for slot in self.slots) else None


@dataclass(frozen=True)
class Step:
    """row = left * right in each slot; a squaring step has no right."""

    row: str
    products: tuple[Product | None, ...]
    left: Gather
    right: Gather | None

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

    def width_of(self, step: Step, width: int) -> int:
        """In a call of this width. A wide kernel's step of one or two products leaves a lone row."""
        return len(step.products) // 2 if self.kernel.wide else width
