"""The pairs of field elements that formulas take and return."""

from typing import NamedTuple

from ..ir.trace import Value


class Point(NamedTuple):
    """The x-coordinate X / Z."""

    X: Value
    Z: Value


class Curve(NamedTuple):
    """The curve y^2 = x^3 + A x^2 + x with (A + 2) / 4 = a / c."""

    a: Value
    c: Value


class Affine(NamedTuple):
    """A value beside the field's 1, as loading and inverting leave it."""

    x: Value
    one: Value


class Pair(NamedTuple):
    u: Value
    v: Value


def hadamard(pair: tuple[Value, Value]) -> Pair:
    return Pair(pair[0] + pair[1], pair[0] - pair[1])


def product(left: Pair, right: Pair) -> Pair:
    """Multiplies two pairs slot by slot."""
    return Pair(left.u * right.u, left.v * right.v)


def squares(pair: Pair) -> Pair:
    """Squares each slot."""
    return product(pair, pair)
