"""Entering the field's working form, and leaving projective coordinates with one inversion for all."""

from .pairs import Affine, Pair, Point, product


def absorb(total: Pair, chunk: Pair, scale: Pair) -> Pair:
    """One turn of Horner's rule, which brings an integer into the backend's form."""
    return product(Pair(total.u + chunk.u, total.v + chunk.v), scale)


def share_denominator(p: Point, earlier: Point) -> tuple[Point, Point]:
    """Scales p's numerator by the product of the earlier denominators, and extends that product."""
    return Point(p.X * earlier.Z, p.Z), Point(earlier.X, earlier.Z * p.Z)


def divide_out(p: Point, inverse: Affine) -> tuple[Affine, Affine]:
    """Undoes share_denominator with the product's inverse: p's value, and the earlier product's inverse."""
    return Affine(p.X * inverse.x, inverse.one), Affine(p.Z * inverse.x, inverse.one)


def negate(a: Affine) -> Affine:
    """The value -x."""
    return Affine(-a.x, a.one)
