"""The class group's action by plain Vélu on Python integers. It shares no formula with the compiler."""

from collections.abc import Sequence
from itertools import count
from math import prod
from random import Random

from ..frontend.action import ActionSpec

Point = tuple[int, int]  # (X : Z)

SEED_BYTES = 8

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


def seed_is_valid(spec: ActionSpec, a: int, seed: int) -> bool:
    """Whether both points of a dCTIDH seed have every listed prime in their order as often as p + 1 has."""
    p = spec.p
    if seed % p in (0, 1, p - 1):
        return False
    x = a * pow(seed * seed - 1, -1, p) if a else seed
    other = -seed * seed * x if a else -x
    points = [multiply(p, a, (x % p, 1), spec.cofactor) for x in (x, other)]
    # Most seeds lack a small prime, and those come first.
    return all(_has_order(p, a, point, spec.primes) for point in points)


def torsion_seed(spec: ActionSpec, a: int) -> int | None:
    """The least valid seed. In a tiny field there may be none."""
    seeds = range(2, min(spec.p, 1 << 8 * SEED_BYTES))
    return next((seed for seed in seeds if seed_is_valid(spec, a, seed)), None)


def public_key_bytes(spec: ActionSpec, a: int, seed: int | None = None) -> bytes:
    """The curve, and for dCTIDH a seed too: by default the least valid one."""
    curve = a.to_bytes(-(-spec.p.bit_length() // 8), "little")
    if spec.kind != "dctidh":
        return curve
    seed = torsion_seed(spec, a) if seed is None else seed
    if seed is None:
        raise ValueError(f"the curve {a} has no seed")
    return curve + seed.to_bytes(SEED_BYTES, "little")


def legendre(p: int, x: int) -> int:
    return (pow(x, p // 2, p) + 1) % p - 1


def multiply(p: int, a: int, point: Point, scalar: int) -> Point:
    """Montgomery's ladder, for any point but (0, 0)."""
    if point[1] == 0:
        return 1, 0
    low, high = (1, 0), point
    for bit in f"{scalar:b}":
        middle = _add(p, low, high, point)
        low, high = (middle, _double(p, a, high)) if bit == "1" else (_double(p, a, low), middle)
    return low


def _double(p: int, a: int, point: Point) -> Point:
    x, z = point
    xx, xz, zz = x * x % p, x * z % p, z * z % p
    return (xx - zz) ** 2 % p, 4 * xz * ((xx + a * xz + zz) % p) % p


def _add(p: int, first: Point, second: Point, difference: Point) -> Point:
    (x1, z1), (x2, z2) = first, second
    x, z = (x1 * x2 - z1 * z2) % p, (x1 * z2 - z1 * x2) % p
    return difference[1] * (x * x % p) % p, difference[0] * (z * z % p) % p


def _isogeny(p: int, a: int, kernel: Point, ell: int, point: Point) -> tuple[int, Point]:
    """Over half the kernel, a' = (a - 6 Σ(xi - 1/xi)) Π xi^2 and x' = x Π((x xi - 1)/(x - xi))^2."""
    multiples = [kernel, _double(p, a, kernel)]
    while len(multiples) < ell // 2:
        multiples.append(_add(p, multiples[-1], kernel, multiples[-2]))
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


def _has_order(p: int, a: int, point: Point, primes: Sequence[int]) -> bool:
    """For a point whose order divides the primes' product."""
    if point[1] == 0 or len(primes) == 1:
        return point[1] != 0
    low, high = primes[: len(primes) // 2], primes[len(primes) // 2 :]
    halves = (low, high), (high, low)
    return all(_has_order(p, a, multiply(p, a, point, prod(other)), half) for half, other in halves)
