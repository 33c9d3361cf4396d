"""Repeated doubling and tripling of a point that is escorted by V, its Z times a constant of the curve.

V stands in for the curve, so no product waits for a constant, and more of them are squares. All of these
are exact for every point on the curve or its twist.
"""

from typing import NamedTuple

from ..ir.trace import Value
from .pairs import Curve, Pair, Point, hadamard, squares


class Escorted(NamedTuple):
    """It takes two ways of a cell."""

    X: Value
    Z: Value
    V: Value


class Escort(NamedTuple):
    """Where there is only one way, it has a cell of its own, with room for W = 2 X V."""

    V: Value
    W: Value


def escort_for_doubling(p: Point, curve: Curve) -> Escorted:
    """The same point, with V = Z (A + 2) / 4."""
    return Escorted(p.X * curve.c, p.Z * curve.c, p.Z * curve.a)


def double(p: Escorted) -> Escorted:
    """[2]p, from four squares and then three products."""
    plus, minus = squares(hadamard((p.X, p.Z)))
    above, below = squares(hadamard((p.X, p.V)))
    factor = minus + above - below
    return Escorted(plus * minus, (plus - minus) * factor, (above - below) * factor)


def escort_for_tripling(p: Point, curve: Curve) -> Escorted:
    """The same point, with V = Z A / 2."""
    return Escorted(p.X * curve.c, p.Z * curve.c, p.Z * (2 * curve.a - curve.c))


def triple(p: Escorted) -> Escorted:
    """[3]p, from ten squares and then three products."""
    xx, zz = squares(Pair(p.X, p.Z))
    return _triple(p, xx, zz, (p.X + p.V).square() - xx - p.V.square())


def escort_apart(p: Point, curve: Curve) -> tuple[Point, Escort]:
    """The same point, with V = Z A / 2 and W."""
    return _apart(escort_for_tripling(p, curve))


def triple_apart(p: Point, escort: Escort) -> tuple[Point, Escort]:
    """[3]p, from eight squares and then four products."""
    return _apart(_triple(Escorted(*p, escort.V), *squares(Pair(*p)), escort.W))


def _apart(p: Escorted) -> tuple[Point, Escort]:
    return Point(p.X, p.Z), Escort(p.V, (2 * p.X) * p.V)


def _triple(p: Escorted, xx: Value, zz: Value, axz: Value) -> Escorted:
    """x (x^4 - 6 x^2 - 4 A x - 3)^2 / (3 x^4 + 4 A x^3 + 6 x^2 - 1)^2. Both quartics are sums of squares."""
    first, second = squares(Pair(2 * xx + axz, 2 * zz + axz))
    taken, added = squares(Pair(2 * (xx + zz) + axz, xx + zz))
    top, bottom = squares(Pair(first + added - taken, second + added - taken))
    return Escorted(p.X * top, p.Z * bottom, p.V * bottom)
