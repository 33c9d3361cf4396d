"""Specs for tests, over primes made to order."""

from functools import cache
from itertools import count
from math import gcd, prod
from random import Random

from sympy import isprime, primerange

from isogc.frontend import load_specs, parse_specs

_SMALL_PRIMES = prod(primerange(17390))  # the first 2000; sympy's primorial takes two seconds


def chain_spec(p, ell, e, points=0, vector=8, field="fp2"):
    name = f"chain{p.bit_length()}_{ell}_{e}"
    settings = f"p = {p:#x} ell = {ell} e = {e} points = {points} vector = {vector} field = {field}"
    (spec,) = parse_specs(f"chain {name} {{ {settings} }}")
    return spec


def preset(name, *overrides):
    (spec,) = load_specs(name, overrides)
    return spec


@cache
def make_prime(bits, degree, form, seed=0):
    """A prime of exactly this size, 3 mod 4, with `degree` dividing p + 1 (or p - 1 for "twist").

    "generic" and "twist" have no other structure. "special" is -1 modulo about half its bits, as SIKE's are.
    "largest" and "smallest" lie at the ends of the size, with long runs of equal bits at the top.
    """
    if form == "twist":
        step, residue = 4 * degree, 2 * degree + 1
    else:
        power_of_two = 2 ** max(2, (bits - degree.bit_length()) // 2) if form == "special" else 4
        step, residue = degree * power_of_two // gcd(degree, power_of_two), -1
    first, last = (2 ** (bits - 1) - residue) // step + 1, (2**bits - residue - 1) // step
    start = {"largest": last, "smallest": first}.get(form) or Random(seed).randint(first, last)
    direction = -1 if form == "largest" else 1
    for offset in count():
        if offset > last - first:
            raise ValueError(f"no {form} prime of {bits} bits suits degree {degree}")
        p = (first + (start - first + direction * offset) % (last - first + 1)) * step + residue
        if p >= 431 and _is_prime(p):
            return p


@cache
def power_prime(bits, n, ell, seed=0):
    """c * g^n - 1 of about this size, with c small and g smooth, so that elements may be polynomials in g."""
    generator = Random(seed)
    while True:
        size = generator.randint(bits - bits // 8, bits) // n
        odd = 3 ** generator.randint(0, size // 5) * ell ** generator.randint(2, 6)
        g = odd << max(2, size - odd.bit_length())
        if _is_prime(p := generator.randint(1, 15) * g**n - 1):
            return p


def _is_prime(n):
    return gcd(n, _SMALL_PRIMES) in (1, n) and isprime(n)


def made_spec(bits, form, ell, e, points=0, seed=0, field="fp2"):
    return chain_spec(make_prime(bits, ell**e, form, seed), ell, e, points, field=field)


# Small chains that cover the formulas and the forms of prime. Several test files share their builds.
FAMILIES = {
    "2": made_spec(127, "special", 2, 9, points=2),
    "2_single": made_spec(100, "generic", 2, 1, points=2),
    "3": made_spec(128, "generic", 3, 7, points=2),
    "4": made_spec(190, "special", 4, 6, points=3),
    "4_sike": chain_spec(2**216 * 3**137 - 1, 4, 3, points=2),
    "7": made_spec(96, "twist", 7, 3, points=2),
}
