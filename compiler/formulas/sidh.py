"""What SIDH needs besides isogenies: the curve of a public key, its checks, and the j-invariant."""

from .pairs import Affine, Curve, Pair, Point


def symmetric_products(p: Affine, q: Affine, r: Affine) -> Pair:
    """1 - (pq + pr + qr), and 4 pqr."""
    both, one = p.x * q.x, p.one
    return Pair((one - both - (p.x + q.x) * r.x) * one, (2 * both) * (2 * r.x))


def curve_through(products: Pair, p: Affine, q: Affine, r: Affine) -> Curve:
    """The curve on which r is x(P - Q): A = u^2 / v - (p + q + r)."""
    u, v = products
    one = p.one
    rest = (one - p.x) * one + (one - q.x - r.x) * one
    return Curve((u.square() + v * rest) * one, (2 * v) * (2 * one))


def cross_difference(p: Point, q: Point) -> Pair:
    """Zero just when the points have the same x."""
    return Pair(p.X * q.Z - p.Z * q.X, p.X * q.Z)


def halving_conditions(curve: Curve) -> Pair:
    """Squares just when A + 2 and A - 2 are."""
    return Pair(curve.a * curve.c, (curve.a - curve.c) * curve.c)


def invariant_terms(curve: Curve, scale: Pair) -> Pair:
    """A^2 - 4 as a fraction, if the scale is (16, 1)."""
    return Pair((curve.a * (curve.a - curve.c)) * scale.u, curve.c.square() * scale.v)


def invariant(terms: Pair, scale: Pair) -> Point:
    """j = 256 (A^2 - 3)^3 / (A^2 - 4), if the scale is (256, 1)."""
    u, v = terms
    return Point(((u + v).square() * (u + v)) * scale.u, (v.square() * u) * scale.v)
