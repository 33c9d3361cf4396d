"""Points of y^2 = x^3 + a*x^2 + x on Python integers: x-coordinates, with None for the point at infinity."""

from .fp2 import Fp2
from .primality import valuation

Point = Fp2 | None


def multiply(a: Fp2, x: Point, n: int) -> Point:
    """[n]x for n >= 1, by Montgomery's ladder on fractions, which spares an inversion for each bit."""
    if x is None:
        return None
    if x == 0:  # A differential addition cannot have (0, 0) as its difference.
        return x if n % 2 else None
    a_plus_2, doublings = a + 2, valuation(n, 2)

    def double(plus: Fp2, minus: Fp2) -> tuple[Fp2, Fp2]:
        """Of X / Z, from X + Z and X - Z."""
        upper, lower = plus**2, minus**2
        gap, lower = upper - lower, 4 * lower
        return upper * lower, gap * (lower + a_plus_2 * gap)

    one = Fp2(a.p, 1)
    low, high = (x, one), double(x + 1, x - 1)
    for bit in bin(n >> doublings)[3:]:
        (plus0, minus0), (plus1, minus1) = ((u + v, u - v) for u, v in (low, high))
        first, second = plus0 * minus1, minus0 * plus1
        total = (first + second) ** 2, x * (first - second) ** 2
        low, high = (total, double(plus1, minus1)) if bit == "1" else (double(plus0, minus0), total)
    for _ in range(doublings):
        low = double(low[0] + low[1], low[0] - low[1])
    return quotient(*low)


def quotient(numerator: Fp2, denominator: Fp2) -> Point:
    return None if denominator == 0 else numerator / denominator
