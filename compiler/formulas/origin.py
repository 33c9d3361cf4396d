"""First steps whose kernel holds (0, 0), where the usual formulas give a singular curve."""

from .pairs import Affine, Curve, Pair, Point, hadamard, product, squares


def origin_codomain_4(k: Point, a: Affine) -> Curve:
    """The curve 2 (B + 6) / (B - 2) with B = k A, for k = 1 or -1. It is also (B + 2 : B - 2)."""
    return Curve(k.X * a.x + k.Z * (2 * a.one), k.X * a.x - k.Z * (2 * a.one))


def origin_evaluate_4(p: Point, k: Point, codomain: Curve) -> Point:
    """The image (w + 1)^2 (w^2 + B w + 1) / ((2 - B) w (w - 1)^2), with w = k x."""
    plus, minus = squares(hadamard(product(Pair(*p), Pair(*k))))
    scaled = codomain.c * minus
    return Point(plus * (codomain.a * plus - scaled), scaled * (minus - plus))


def origin_candidates_2(a: Affine) -> tuple[Pair, Pair, Pair]:
    """Each root r of t (t - A - 2) (t - A + 2), beside its derivative there."""
    plus, minus, two = a.x + 2 * a.one, a.x - 2 * a.one, 2 * a.one
    return (
        Pair(a.x - a.x, plus * minus),
        Pair(plus * a.one, (plus * two) * two),
        Pair(minus * a.one, (minus * two) * -two),
    )


def origin_shift_2(candidate: Pair, root: Affine) -> Pair:
    """A root r, beside the square root q of the derivative there."""
    return Pair(candidate.u, root.x)


def origin_codomain_2(shift: Pair, a: Affine) -> Curve:
    """The curve (3 r - 2 A) / q."""
    r, q = shift
    return Curve(r * a.one + (r - a.x) * (2 * a.one) + q * (2 * a.one), 2 * (q * (2 * a.one)))


def origin_evaluate_2(p: Point, shift: Pair, a: Affine) -> Point:
    """The image (x + A + 1 / x - r) / q."""
    r, q = shift
    xz = p.X * p.Z
    return Point(p.X.square() + p.Z.square() + (a.x - r) * xz, q * xz)
