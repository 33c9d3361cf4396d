"""The integers of a program, as expressions. Public ones steer it; secret ones can only select.

A secret has a value of its own in each way and each instance. Values must stay below 2^62 in size, and
those of a `Var` or a `Public` below 2^31. Only numbers that are not negative may be divided or shifted left.
"""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "<": lambda a, b: int(a < b),
    "==": lambda a, b: int(a == b),
}


def _binary(symbol: str, reflected: bool = False) -> Callable[["Expression", "Number"], "Number"]:
    return lambda self, other: _operation(symbol, *((other, self) if reflected else (self, other)))


class Expression:
    __add__, __radd__ = _binary("+"), _binary("+", True)
    __sub__, __rsub__ = _binary("-"), _binary("-", True)
    __mul__, __rmul__ = _binary("*"), _binary("*", True)
    __floordiv__, __rfloordiv__ = _binary("/"), _binary("/", True)
    __mod__, __rmod__ = _binary("%"), _binary("%", True)
    __and__, __rand__ = _binary("&"), _binary("&", True)
    __or__, __ror__ = _binary("|"), _binary("|", True)
    __xor__, __rxor__ = _binary("^"), _binary("^", True)
    __lshift__, __rlshift__ = _binary("<<"), _binary("<<", True)
    __rshift__, __rrshift__ = _binary(">>"), _binary(">>", True)


Number: TypeAlias = int | Expression


@dataclass(frozen=True)
class Var(Expression):
    """A public integer of one procedure: a parameter, a loop's counter, or what a `Set` names."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class _Stored(Expression):
    name: str
    index: Number | None = None

    def __str__(self) -> str:
        return self.name if self.index is None else f"{self.name}[{self.index}]"


@dataclass(frozen=True)
class Public(_Stored):
    """A public integer that all procedures of a core share, alone or in an array."""


@dataclass(frozen=True)
class Secret(_Stored):
    """Like `Public`, but never an index, a count or a condition. A flag is a secret that is 0 or 1."""


@dataclass(frozen=True)
class Byte(Expression):
    """A secret byte of one of the caller's buffers."""

    buffer: str
    index: Number

    def __str__(self) -> str:
        return f"{self.buffer}[{self.index}]"


@dataclass(frozen=True)
class Integers:
    """A constant table. Its name must say which: no two different tables may share one."""

    name: str
    values: tuple[int, ...] = field(hash=False)

    def __getitem__(self, index: Number) -> Number:
        return self.values[index] if isinstance(index, int) else Lookup(self, index)


@dataclass(frozen=True)
class Lookup(Expression):
    table: Integers
    index: Number

    def __str__(self) -> str:
        return f"{self.table.name}[{self.index}]"


@dataclass(frozen=True)
class _Way(Expression):
    def __str__(self) -> str:
        return "way"


# The number of the way for which a secret, a flag or a copy's source is worked out.
WAY = _Way()


@dataclass(frozen=True)
class Operation(Expression):
    symbol: str
    left: Number
    right: Number

    def __str__(self) -> str:
        return self.text(str)

    def text(self, printed: Callable[[Number], str]) -> str:
        left, right = (
            f"({printed(side)})" if isinstance(side, Operation) else printed(side)
            for side in (self.left, self.right)
        )
        return f"{left} {self.symbol} {right}"


def _operation(symbol: str, left: Number, right: Number) -> Number:
    if isinstance(left, int) and isinstance(right, int):
        return OPERATORS[symbol](left, right)
    if (right == 0 and symbol in ("+", "-", "|", "^", "<<", ">>")) or (right == 1 and symbol in "*/"):
        return left
    if (left, symbol) in ((0, "+"), (1, "*")):
        return right
    if symbol in "+-" and isinstance(right, int) and right < 0:
        return Operation("-" if symbol == "+" else "+", left, -right)
    return Operation(symbol, left, right)


def less(left: Number, right: Number) -> Number:
    return _operation("<", left, right)


def equal(left: Number, right: Number) -> Number:
    return _operation("==", left, right)


def choose(flag: Number, if_set: Number, otherwise: Number) -> Number:
    return otherwise + flag * (if_set - otherwise)


def minimum(left: Number, right: Number) -> Number:
    return choose(less(left, right), left, right)


def bit(buffer: str, position: Number) -> Number:
    """Of a little-endian integer."""
    return Byte(buffer, position // 8) >> position % 8 & 1


def parts_of(number: Number | None) -> Iterator[Expression]:
    """The expression and everything in it."""
    if isinstance(number, Expression):
        yield number
        for inner in vars(number).values():
            if isinstance(inner, Expression):
                yield from parts_of(inner)


def is_secret(number: Number) -> bool:
    return any(isinstance(part, Secret | Byte) for part in parts_of(number))


def evaluate(number: Number, read: Callable[[Expression], int]) -> int:
    """`read` gives the value of whatever is not constant."""
    if isinstance(number, int):
        return number
    if isinstance(number, Operation):
        return OPERATORS[number.symbol](evaluate(number.left, read), evaluate(number.right, read))
    if isinstance(number, Lookup):
        if (index := evaluate(number.index, read)) < 0:
            raise IndexError(f"{number} is outside its table")
        return number.table.values[index]
    return read(number)
