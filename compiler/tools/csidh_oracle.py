"""The class group's action by plain Vélu on Python integers. It shares no formula with the output."""

from collections.abc import Sequence
from itertools import count
from math import prod
from random import Random

from ..frontend.action import ActionSpec
from ..frontend.prime_curves import Point, add, double, multiply
from ..frontend.torsion_seed import public_key_bytes, seed_is_valid, torsion_seed

__all__ = ["action", "curve_error", "legendre", "public_key_bytes", "seed_is_valid", "torsion_seed"]

_COUNTED_FIELD = 1 << 12  # below this size, a curve's points are counted


def action(spec: ActionSpec, a: int, exponents: Sequence[int]) -> int:
    """The curve that any exponents lead to from a valid one. Positive ones take kernels with y in Fp."""
    p, left = spec.p, dict(zip(spec.primes, exponents, strict=True))
    for x in count(1):
        if not any(left.values()):
            break
        side = legendre(p, x * (x * x + a * x + 1))
        degrees = [ell for ell, exponent in left.items() if exponent * side > 0]
        point = multiply(p, a, (x, 1), (p + 1) // prod(degrees)) if degrees else (1, 0)
        while degrees and point[1]:
            ell = degrees.pop()
            kernel = multiply(p, a, point, prod(degrees))
            if kernel[1]:
                a, point = _isogeny(p, a, kernel, ell, point)
                left[ell] -= side
    return a


def curve_error(spec: ActionSpec, a: int) -> str | None:
    """The name of the error that refuses the curve, or None if it is valid."""
    p = spec.p
    if not 0 <= a < p:
        return "ENCODING"
    if a in (2, p - 2):
        return "SINGULAR"
    if not _is_supersingular(p, a):
        return "ORDINARY"
    return "ORBIT" if legendre(p, a * a - 4) == 1 else None


def legendre(p: int, x: int) -> int:
    return (pow(x, p // 2, p) + 1) % p - 1


def _isogeny(p: int, a: int, kernel: Point, ell: int, point: Point) -> tuple[int, Point]:
    """Over half the kernel, a' = (a - 6 Σ(xi - 1/xi)) Π xi^2 and x' = x Π((x xi - 1)/(x - xi))^2."""
    multiples = [kernel, double(p, a, kernel)]
    while len(multiples) < ell // 2:
        multiples.append(add(p, multiples[-1], kernel, multiples[-2]))
    x, z = point
    total, xs, zs, top, bottom = 0, 1, 1, 1, 1  # the sum is total / (xs zs), and the product xs / zs
    for xi, zi in multiples[: ell // 2]:
        total = (total * (xi * zi % p) + (xi * xi - zi * zi) % p * (xs * zs % p)) % p
        xs, zs = xs * xi % p, zs * zi % p
        top, bottom = top * ((x * xi - z * zi) % p) % p, bottom * ((x * zi - z * xi) % p) % p
    codomain = (a * xs * zs - 6 * total) * xs * pow(zs, -3, p) % p
    return codomain, (x * top * top % p, z * bottom * bottom % p)


def _is_supersingular(p: int, a: int) -> bool:
    if p < _COUNTED_FIELD:
        return sum(legendre(p, x * (x * x + a * x + 1)) for x in range(p)) == 0
    # On an ordinary curve, p + 1 kills the points of about 4 sqrt(p) values of x at most.
    rng, trials = Random(a), 1 + 128 // (p.bit_length() // 2 - 3)
    return all(multiply(p, a, (rng.randrange(1, p), 1), p + 1)[1] == 0 for _ in range(trials))
