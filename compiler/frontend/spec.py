"""Checked specs: what the frontend hands to the rest of the compiler."""

from dataclasses import dataclass
from dataclasses import field as dataclass_field
from fractions import Fraction

from .errors import Position


@dataclass(frozen=True)
class Costs:
    """The user's costs for the widest backend, in any one unit. None marks an entry left out."""

    mul: Fraction | None = None
    eval: tuple[Fraction, ...] | None = None  # the cost of 1, 2, ... evaluations at once
    construct: Fraction | None = None
    sync: Fraction | None = None


@dataclass(frozen=True)
class ChainSpec:
    """A chain of e isogenies of degree ell."""

    name: str
    p: int | None  # None only when the spec was loaded with need_prime=False
    ell: int
    e: int
    points: int = 0
    field: str = "fp2"
    cores: int = 1
    vector: int = 8
    costs: Costs | None = None
    p_text: str = ""  # p as written, reprinted from the parse so that it is safe in a C comment
    position: Position = dataclass_field(default=Position("<spec>"), compare=False)
