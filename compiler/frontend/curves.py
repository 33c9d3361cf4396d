"""Points of y^2 = x^3 + a*x^2 + x on Python integers: x-coordinates, with None for the point at infinity."""

from .fp2 import Fp2

Point = Fp2 | None


def multiply(a: Fp2, x: Point, n: int) -> Point:
    """[n]x for n >= 1, by Montgomery's ladder on fractions, which spares an inversion for each bit."""
    if x is None:
        return None
    if x == 0:  # A differential addition cannot have (0, 0) as its difference.
        return x if n % 2 else None
    one = Fp2(a.p, 1)
    low, high = (one, one - 1), (x, one)
    for bit in bin(n)[2:]:
        (x0, z0), (x1, z1) = low, high
        total = (x0 * x1 - z0 * z1) ** 2, x * (x0 * z1 - x1 * z0) ** 2
        u, v = high if bit == "1" else low
        uu, uv, vv = u * u, u * v, v * v
        double = (uu - vv) ** 2, 4 * uv * (uu + a * uv + vv)
        low, high = (total, double) if bit == "1" else (double, total)
    return quotient(*low)


def quotient(numerator: Fp2, denominator: Fp2) -> Point:
    return None if denominator == 0 else numerator / denominator
