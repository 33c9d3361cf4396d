"""Checked specs: what the frontend hands to the rest of the compiler."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from dataclasses import field as dataclass_field
from fractions import Fraction
from typing import ClassVar

from .errors import Position


@dataclass(frozen=True)
class Costs:
    """The user's costs for the widest backend, in any one unit. None marks an entry left out."""

    mul: Fraction | None = None
    eval: tuple[Fraction, ...] | None = None  # the cost of 1, 2, ... evaluations at once
    construct: Fraction | None = None
    sync: Fraction | None = None


def fp_bytes(p: int) -> int:
    """Of an encoded element of Fp."""
    return -(-p.bit_length() // 8)


# A setting's value as a spec has it: a number, a list, or text that is safe in a C comment.
Printed = int | str | tuple[int, ...]


@dataclass(frozen=True)
class Spec(ABC):
    """What every kind of block has."""

    name: str
    _: KW_ONLY
    cores: int = 1
    vector: int = 8
    costs: Costs | None = None
    position: Position = dataclass_field(default=Position("<spec>"), compare=False)

    kind: ClassVar[str]

    @abstractmethod
    def settings(self) -> dict[str, Printed]:
        """Those of its own kind."""


@dataclass(frozen=True)
class ChainSpec(Spec):
    """A chain of e isogenies of degree ell."""

    p: int | None  # None only when the spec was loaded with need_prime=False
    ell: int
    e: int
    points: int = 0
    field: str = "fp2"
    p_text: str = ""  # p as written, reprinted from the parse so that it is safe in a C comment

    kind = "chain"

    def settings(self) -> dict[str, Printed]:
        p = self.p_text or str(self.p)
        return {"p": p, "ell": self.ell, "e": self.e, "points": self.points, "field": self.field}
