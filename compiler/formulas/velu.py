"""Square-root Velu by dot products, and the first multiples of a kernel point.

A point (X : Z) has the Edwards coordinate y / z = (X - Z) / (X + Z). For a giant step g and a point t, the
baby steps b with t = g + b or g - b are the roots of a quadratic. A row of a polynomial in b holds an even
coefficient and the odd one above it, so one dot product gives its even and odd parts.

No operand adds up more than six products: more would cost the whole program a wider layout.
"""

from .pairs import Curve, Pair, Point, hadamard, product, squares
from .polynomials import added


def _even(row: Pair) -> Pair:
    return Pair(row.u, row.u)


def _less(total: Pair, left: Pair, right: Pair) -> Pair:
    return Pair(total.u - left.u - right.u, total.v - left.v - right.v)


def negated(q: Point) -> Point:
    """The value -x."""
    return Point(q.X, -q.Z)


def mixed_first(p: Point, factor: Point) -> tuple[Pair, Pair, Pair]:
    """Adding q and doubling p = q differ only in their operands: the factor is -x(q) or x(q).

    Gives the addition's second operands; the doubling's second, which the curve scales, and its last.
    """
    plus, minus = product(hadamard(p), hadamard(factor))
    return hadamard((plus, minus)), Pair(plus - minus, minus), Pair(plus - minus, plus)


def mixed_second(left: Pair, right: Pair) -> tuple[Pair, Pair]:
    """The addition's last operand, and the doubling's."""
    both = product(left, right)
    return both, Pair(both.v, both.u + both.v)


def crossed_product(left: Pair, right: Pair) -> Pair:
    """Multiplies each slot by the other slot of the second pair."""
    return Pair(left.u * right.v, left.v * right.u)


def edwards_squares(p: Point) -> Pair:
    """(z^2, y^2)."""
    return squares(hadamard(p))


def baby_rows(powers: Pair, baby: Point) -> tuple[Pair, Pair]:
    """Each of two even powers of a baby step, beside the odd power above it."""
    z, y = hadamard(baby)
    return Pair(powers.u * z, powers.u * y), Pair(powers.v * z, powers.v * y)


def giant_terms(giant: Point, curve: Curve) -> tuple[Pair, Pair]:
    """What a giant step brings to its quadratics: c (y^2 - z^2, y^2), and (a (y^2 - z^2), y z)."""
    z, y = hadamard(giant)
    zz, yy = z.square(), y.square()
    return Pair(curve.c * (yy - zz), curve.c * yy), Pair(curve.a * (yy - zz), y * z)


def point_terms(p: Point, curve: Curve) -> tuple[Pair, Pair]:
    """What a point brings to its quadratics: (z^2, y^2), and c y z."""
    z, y = hadamard(p)
    mixed = (curve.c * y) * z
    return Pair(z.square(), y.square()), Pair(mixed, mixed)


def point_quadratic(scaled: Pair, mixed: Pair, squared: Pair, twisted: Pair) -> tuple[Pair, Pair]:
    """The two rows of a giant step's quadratic at a point."""
    shared = (scaled.v - mixed.u) * (squared.v - squared.u)
    low = Pair(scaled.v * squared.u + shared, 2 * (mixed.v * twisted.u))
    return low, Pair((scaled.v - scaled.u) * squared.v - shared, shared - shared)


def curve_quadratic(scaled: Pair, mixed: Pair) -> tuple[Pair, Pair]:
    """At t = infinity and t = 0 the quadratic is linear in b^2. Each slot holds one of the two."""
    middle = scaled.v - mixed.u
    return Pair(middle, mixed.u), Pair(mixed.u - scaled.u, middle)


def times_quadratic(below: Pair, row: Pair, low: Pair, high: Pair) -> Pair:
    """Twice a row of a polynomial's product with a quadratic, in four products where six are usual."""
    plus = (below.v + row.u) * (low.u + high.u + low.v)
    minus = (row.u - below.v) * (low.u + high.u - low.v)
    first, last = (below.u - row.u) * (2 * high.u), (below.v - row.v) * (2 * low.u)
    return Pair(plus + minus + first, plus - minus - last)


def times_quadratic_ends(bottom: Pair, top: Pair, low: Pair, high: Pair) -> tuple[Pair, Pair]:
    """Twice the lowest and the highest row of that product. A top row's odd coefficient is zero."""
    lowest = Pair(bottom.u * (2 * low.u), bottom.v * (2 * low.u) + bottom.u * (2 * low.v))
    return lowest, Pair(top.u * (2 * high.u), top.v)


def even_product(row: Pair, powers: Pair) -> Pair:
    """A term of two polynomials in b^2."""
    return product(row, _even(powers))


def paired_product(row: Pair, next_row: Pair, powers: Pair, next_powers: Pair) -> Pair:
    """Two terms of a dot product in one product, by Winograd's method. Each side leaves a surplus."""
    return product(added(row, next_powers), added(next_row, powers))


def paired_even_product(row: Pair, next_row: Pair, powers: Pair, next_powers: Pair) -> Pair:
    """Two terms of two polynomials in b^2."""
    return paired_product(row, next_row, _even(powers), _even(next_powers))


def take_parts(factors: Pair, parts: Pair) -> Pair:
    """A polynomial's values at b and -b, from its even and odd parts, join the image's factors."""
    return product(factors, hadamard(parts))


def take_paired_parts(factors: Pair, total: Pair, surplus: Pair, baby_surplus: Pair) -> Pair:
    """The same after Winograd's method."""
    return take_parts(factors, _less(total, surplus, baby_surplus))


def take_paired_values(factors: Pair, total: Pair, surplus: Pair, baby_surplus: Pair) -> Pair:
    """The values of two polynomials in b^2 join the codomain's factors, after Winograd's method."""
    return product(factors, _less(total, surplus, _even(baby_surplus)))
