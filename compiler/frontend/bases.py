"""Torsion bases of SIKE's starting curve: the rule that derives them, and the test of given ones.

The rule is frozen, since keys depend on it. It gives the standard bases for the four standard primes.
"""

from collections.abc import Iterator
from functools import cache
from itertools import count
from math import prod

from .curves import multiply
from .fp2 import Fp2, Pair

STARTING_CURVE = 6

Powers = tuple[tuple[int, int], ...]
"""A degree, as (prime, exponent) pairs in ascending order."""
Basis = tuple[Pair, Pair, Pair]
"""x(P), x(Q) and x(P - Q)."""


def degree(powers: Powers) -> int:
    return prod(int(prime**exponent) for prime, exponent in powers)


@cache
def derive_basis(p: int, powers: Powers) -> Basis:
    """P and Q are the same multiple of the first two seed points that serve."""
    a, is_even = Fp2(p, STARTING_CURVE), powers[0][0] == 2
    cofactor = (p + 1) // degree(powers) // (1 if is_even else 2)
    seeds: dict[bool, Fp2] = {}
    for x in _seeds(p, is_even):
        y = _ordinate(a, x)
        if y is None or (not is_even and (y.re == 0) in seeds):
            continue
        bottoms = _bottoms(a, multiply(a, x, cofactor), powers)
        if bottoms is not None:
            # Either way Q is independent of P: it lies above (0, 0), or Frobenius negates it.
            seeds.setdefault(bottoms[0] == 0 if is_even else y.re == 0, x)
        if len(seeds) == 2:
            break
    points = seeds[False], seeds[True], _difference(a, seeds[False], seeds[True])
    x_p, x_q, x_r = (multiply(a, x, cofactor) for x in points)
    assert x_p is not None and x_q is not None and x_r is not None
    return x_p.pair, x_q.pair, x_r.pair


@cache
def basis_fault(p: int, powers: Powers, basis: Basis) -> str | None:
    """Why this is no basis of the torsion, if it is none."""
    a = Fp2(p, STARTING_CURVE)
    x_p, x_q, x_r = (Fp2(p, *x) for x in basis)
    below_p, below_q = _bottoms(a, x_p, powers), _bottoms(a, x_q, powers)
    if below_p is None or below_q is None:
        return f"{'P' if below_p is None else 'Q'} does not have the order of the degree"
    for (prime, _), first, second in zip(powers, below_p, below_q, strict=True):
        if any(multiply(a, first, k) == second for k in range(1, prime // 2 + 1)):
            return "P and Q are not independent"
    if powers[0][0] == 2 and below_q[0] != 0:
        return "Q does not lie above (0, 0)"
    if (1 - x_p * x_q - x_p * x_r - x_q * x_r) ** 2 != 4 * x_p * x_q * x_r * (a + x_p + x_q + x_r):
        return "the third point is not P - Q"
    return None


def _seeds(p: int, is_even: bool) -> Iterator[Fp2]:
    """i, 1 + i, 2 + i, ... for a power of 2, and 0, 1, 2, ... for an odd degree."""
    return (Fp2(p, n, n // p) for n in count(p if is_even else 0))


def _ordinate(a: Fp2, x: Fp2) -> Fp2 | None:
    return (x * (x * x + a * x + 1)).sqrt()


def _difference(a: Fp2, first: Fp2, second: Fp2) -> Fp2:
    y_first, y_second = _ordinate(a, first), _ordinate(a, second)
    assert y_first is not None and y_second is not None
    return ((y_first + y_second) / (first - second)) ** 2 - a - first - second


def _bottoms(a: Fp2, x: Fp2 | None, powers: Powers) -> list[Fp2] | None:
    """A multiple of x of each prime's order, or None unless the order of x is exactly the degree."""
    bottoms = []
    for prime, _ in powers:
        bottom = multiply(a, x, degree(powers) // prime)
        if bottom is None or multiply(a, bottom, prime) is not None:
            return None
        bottoms.append(bottom)
    return bottoms
