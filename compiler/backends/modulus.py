"""Ways to write elements of Fp as short polynomials, which makes reduction cheap.

If p + 1 is nearly an n-th power g^n, an element is c0 + c1 g + ... with n coefficients about as long
as g. A product then wraps round with a small factor, and reducing it takes 1/n of the usual work.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product as cartesian
from math import prod

_SMALL_PRIMES = (2, 3, 5, 7, 11, 13)
_LARGEST_WRAP = 32


@dataclass(frozen=True)
class Modulus:
    """The bases multiply to p + 1, and all but the last are g. A single base is the usual integer form."""

    bases: tuple[int, ...]

    @cached_property
    def p(self) -> int:
        return prod(self.bases) - 1

    @cached_property
    def wrap(self) -> Fraction:
        """g^n mod p. Products are scaled by its denominator, so that they stay whole."""
        return Fraction(self.bases[0], self.bases[-1])

    @cached_property
    def convolution(self) -> tuple[tuple[tuple[int, int, int], ...], ...]:
        """For each coefficient of a product, its terms: (factor, left index, right index)."""
        n = len(self.bases)
        return tuple(
            tuple(
                (self.wrap.denominator if i <= k else self.wrap.numerator, i, (k - i) % n) for i in range(n)
            )
            for k in range(n)
        )

    def coefficients(self, x: int) -> list[int]:
        """x mod p, with each coefficient within half its base, plus one."""
        result = []
        x %= self.p
        for base in self.bases:
            x, digit = divmod(x + base // 2, base)
            result.append(digit - base // 2)
        result[0] += x
        return result


def polynomial_moduli(p: int, counts: tuple[int, ...]) -> list[Modulus]:
    """The form with the smallest wrap for each count of coefficients that has one."""
    exponents, rest = {}, p + 1
    for prime in _SMALL_PRIMES:
        exponents[prime] = 0
        while rest % prime == 0:
            exponents[prime], rest = exponents[prime] + 1, rest // prime
    moduli = []
    for n in counts:
        roundings = cartesian(*({prime ** (e // n), prime ** -(-e // n)} for prime, e in exponents.items()))
        roots = sorted(g for g in map(prod, roundings) if (p + 1) % g ** (n - 1) == 0)
        options = [Modulus((g,) * (n - 1) + ((p + 1) // g ** (n - 1),)) for g in roots]
        moduli += sorted((m for m in options if _weight(m) <= _LARGEST_WRAP), key=_weight)[:1]
    return moduli


def _weight(modulus: Modulus) -> int:
    return modulus.wrap.numerator * modulus.wrap.denominator
