"""What makes a search repeatable: a seeded generator, and a budget in steps rather than seconds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

Item = TypeVar("Item")

_MASK = 2**64 - 1


class Generator:
    """SplitMix64. Neither Python nor NumPy promises the same draws in every version."""

    def __init__(self, seed: int) -> None:
        self._state = seed & _MASK

    def below(self, limit: int) -> int:
        self._state = value = (self._state + 0x9E3779B97F4A7C15) & _MASK
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 & _MASK
        value = (value ^ value >> 27) * 0x94D049BB133111EB & _MASK
        return (value ^ value >> 31) * limit >> 64

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.below(len(items))]


@dataclass(frozen=True)
class Effort:
    """`scale` multiplies every method's budget; `progress` hears (steps done, steps in all) of each phase."""

    scale: Fraction = Fraction(1)
    seed: int = 0
    progress: Callable[[int, int], None] | None = None

    def generator(self) -> Generator:
        return Generator(self.seed)

    def scaled(self, budget: int) -> int:
        return max(1, int(budget * self.scale))

    def steps(self, total: int) -> Iterator[int]:
        """range(total), with progress reported."""
        for step in range(total):
            yield step
            if self.progress:
                self.progress(step + 1, total)
