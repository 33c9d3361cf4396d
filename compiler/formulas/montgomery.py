"""x-only arithmetic on Montgomery curves, arranged so that products come in twos."""

from .pairs import Affine, Curve, Pair, Point, hadamard, product, squares


def curve_of(a: Affine) -> Curve:
    """The curve with coefficient A = a.x."""
    # Products keep the curve as small as any other value, so doubling needs no extra headroom.
    return Curve((a.x + 2 * a.one) * a.one, (2 * a.one) * (2 * a.one))


def coefficient(curve: Curve) -> Point:
    """The curve's A, as a fraction."""
    return Point((2 * curve.a - curve.c) * (2 * curve.c), curve.c.square())


def discriminant(curve: Curve) -> Pair:
    """A^2 - 4 up to a square: zero just when the curve is singular."""
    return Pair(curve.a * (curve.a - curve.c), curve.c)


def append_bit(number: Affine, bit: Affine) -> Affine:
    """One turn of Horner's rule, which makes an element of a seed."""
    return Affine((2 * number.x + bit.x) * bit.one, bit.one)


def elligator(a: Point, u: Affine) -> tuple[Point, Point]:
    """A / (u^2 - 1) and -u^2 times that. Unless A = 0, one is on the curve and the other on its twist."""
    squared = u.x.square()
    z = a.Z * (squared - u.one)
    return Point(a.X, z), Point(-a.X * squared, z)


def y_squared(p: Point, a: Point) -> Pair:
    """x^3 + A x^2 + x up to a square, so a square just when p is on the curve itself. a.Z is a square."""
    xz = p.X * p.Z
    return Pair(xz * (a.Z * ((p.X + p.Z).square() - 2 * xz) + a.X * xz), xz)


def x_double(p: Point, curve: Curve) -> Point:
    """[2]p, for every p on the curve or its twist."""
    plus, minus = squares(hadamard(p))
    four_xz = plus - minus
    scaled = curve.c * minus
    return Point(scaled * plus, (scaled + curve.a * four_xz) * four_xz)


def cross(p: Point, q: Pair) -> Pair:
    """2 (X x - Z z) and 2 (Z x - X z), where q is (x + z, x - z)."""
    return hadamard(((p.X + p.Z) * q.v, (p.X - p.Z) * q.u))


def x_add(p: Point, q: Point, difference: Point) -> Point:
    """p + q, given p - q. It is (0 : 0) if p - q is infinity or (0, 0), and stays so."""
    return Point(*product(squares(cross(p, hadamard(q))), Pair(difference.Z, difference.X)))


def x_add_and_double(p: Point, q: Point, difference: Point, curve: Curve) -> tuple[Point, Point]:
    """p + q and [2]q: one step of a ladder."""
    return x_add(p, q, difference), x_double(q, curve)
