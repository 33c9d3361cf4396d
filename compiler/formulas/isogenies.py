"""Isogenies of degree 2, 3 and 4, and the pieces of Velu's formulas for any odd degree.

The kernel point is k = (x : z), and `sums` is (x + z, x - z).
"""

from .montgomery import cross, x_add
from .pairs import Curve, Pair, Point, hadamard, product, squares


def kernel_sums(k: Point) -> Pair:
    """What evaluating an isogeny needs of a kernel point."""
    return hadamard(k)


def codomain_2(k: Point) -> Curve:
    """The curve A = 2 - 4 k^2, for k of order 2 other than (0, 0)."""
    return Curve((k.Z - k.X) * (k.Z + k.X), k.Z.square())


def evaluate_2(p: Point, sums: Pair) -> Point:
    """The image x (k x - 1) / (x - k)."""
    top, bottom = cross(p, sums)
    return Point(p.X * top, p.Z * -bottom)


def codomain_3(k: Point) -> Curve:
    """The curve with (A + 2) / 4 = (1 - k) (1 + 3 k)^3 / (16 k), for k of order 3."""
    line, twice_z = 3 * k.X + k.Z, 2 * k.Z
    return Curve(line.square() * (line * (k.Z - k.X)), twice_z.square() * ((2 * k.X) * twice_z))


def evaluate_3(p: Point, sums: Pair) -> Point:
    """The image x (k x - 1)^2 / (x - k)^2."""
    return velu_image(p, cross(p, sums))


def prepare_4(k: Point) -> tuple[Pair, Pair, Pair]:
    """What a 4-isogeny needs of its kernel point: the sums, the squares and their sums."""
    squared = squares(Pair(*k))
    return hadamard(k), squared, hadamard(squared)


def codomain_4(squared: Pair) -> Curve:
    """The curve A = 4 k^4 - 2, for k of order 4 with [2]k other than (0, 0)."""
    return Curve(*squares(squared))


def evaluate_4(p: Point, sums: Pair, square_sums: Pair) -> Point:
    """The image x (k x - 1)^2 ((k^2 + 1) x - 2 k) / ((x - k)^2 (k^2 + 1 - 2 k x))."""
    halfway = squares(cross(p, sums))
    return Point(*product(halfway, cross(Point(*halfway), square_sums)))


def velu_first(p: Point, sums: Pair) -> Pair:
    """The first factors of an image's numerator and denominator."""
    return cross(p, sums)


def velu_start(p: Point, multiple: Point) -> Pair:
    """The same from the multiple itself."""
    return cross(p, hadamard(multiple))


def velu_next(factors: Pair, p: Point, multiple: Point) -> Pair:
    """Takes in the factors of one more multiple of the kernel point."""
    return product(factors, velu_start(p, multiple))


def velu_image(p: Point, factors: Pair) -> Point:
    """The image x prod((k x - 1) / (x - k))^2, over half of the kernel."""
    return Point(*product(Pair(*p), squares(factors)))


def next_multiple(previous: Point, multiple: Point, k: Point) -> tuple[Point, Point]:
    """From [i - 1]k and [i]k to [i]k and [i + 1]k."""
    return multiple, x_add(multiple, k, previous)


def velu_curve_next(factors: Pair, multiple: Point) -> Pair:
    """Takes one more multiple into the codomain's factors."""
    return product(factors, hadamard(multiple))


def edwards(curve: Curve) -> Pair:
    """(A + 2 : A - 2) from (A + 2 : 4), and back."""
    return Pair(curve.a, curve.a - curve.c)


def velu_curve(power: Pair, base: Pair) -> Curve:
    """The last step of an odd power of (A + 2 : A - 2), and the curve that this is."""
    return Curve(*edwards(Curve(*product(squares(power), base))))
