"""What a spec says, before anything checks what it means."""

from dataclasses import dataclass
from fractions import Fraction

from .errors import Position


@dataclass(frozen=True)
class Word:
    text: str
    position: Position


@dataclass(frozen=True)
class Number:
    """An evaluated expression."""

    value: Fraction
    text: str  # the expression in ASCII, with uniform spacing
    position: Position
    nesting: int = 0


@dataclass(frozen=True)
class NumberList:
    items: tuple[Number, ...]
    position: Position


Value = Word | Number | NumberList


@dataclass(frozen=True)
class Setting:
    key: str  # in lower case; the members of a group are dotted, as in costs.mul
    value: Value
    position: Position


@dataclass(frozen=True)
class Block:
    kind: Word
    name: Word
    settings: tuple[Setting, ...]
