"""A dCTIDH public key's seed, which names a point of full order on the curve and another on its twist."""

from collections.abc import Sequence
from math import prod

from .action import ActionSpec
from .dctidh import SEED_BYTES
from .prime_curves import Point, multiply


def seed_is_valid(spec: ActionSpec, a: int, seed: int) -> bool:
    """Whether both points of a dCTIDH seed have every listed prime in their order as often as p + 1 has."""
    p = spec.p
    if seed % p in (0, 1, p - 1):
        return False
    x = a * pow(seed * seed - 1, -1, p) if a else seed
    xs = (x, -seed * seed * x) if a else (x,)  # where a = 0, the other point is -x, of the same order
    return all(_has_order(p, a, multiply(p, a, (x % p, 1), spec.cofactor), spec.primes) for x in xs)


def torsion_seed(spec: ActionSpec, a: int) -> int | None:
    """The least valid seed. In a tiny field there may be none."""
    seeds = range(2, min(spec.p, 1 << 8 * SEED_BYTES))
    return next((seed for seed in seeds if seed_is_valid(spec, a, seed)), None)


def public_key_bytes(spec: ActionSpec, a: int, seed: int | None = None) -> bytes:
    """The curve, and for dCTIDH a seed too: by default the least valid one."""
    curve = a.to_bytes(spec.fp_bytes, "little")
    if spec.kind != "dctidh":
        return curve
    seed = torsion_seed(spec, a) if seed is None else seed
    if seed is None:
        raise ValueError(f"the curve {a} has no seed")
    return curve + seed.to_bytes(SEED_BYTES, "little")


def _has_order(p: int, a: int, point: Point, primes: Sequence[int]) -> bool:
    """For a point whose order divides the primes' product. Small primes, which fail most, come first."""
    if point[1] == 0 or len(primes) == 1:
        return point[1] != 0
    low, high = primes[: len(primes) // 2], primes[len(primes) // 2 :]
    halves = (low, high), (high, low)
    return all(_has_order(p, a, multiply(p, a, point, prod(other)), half) for half, other in halves)
