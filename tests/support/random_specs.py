"""Seeded random specs of every kind, small enough to compile in seconds."""

from itertools import count, pairwise
from math import prod
from random import Random

from sympy import isprime, primerange

from .specs import make_prime

# Each is also a name inside some generated file, or the start of one.
_NAMES = ("toy", "a", "work", "status", "n", "ifma", "scalar_add", "avx2", "be", "Random", "call", "w")


def random_spec(seed):
    """The kinds take turns."""
    generator = Random(seed)
    kind = list(_SETTINGS)[seed % len(_SETTINGS)]
    common = f"cores = {generator.choice((1, 1, 2, 3))}  vector = {generator.choice((1, 4, 8, 8))}"
    if generator.random() < 0.2:
        common += f"  costs {{ mul = {generator.randint(1, 30)}  eval = {generator.randint(1, 30)} }}"
    return f"{kind} {generator.choice(_NAMES)} {{ {_SETTINGS[kind](generator)}  {common} }}"


def _chain(generator):
    ell = generator.choice((2, 3, 4, 5, 7, 13, 31, 101, 401))
    e = generator.randint(1, max(1, 40 // ell.bit_length() ** 2 * 2))
    form = generator.choice(("generic", "special", "largest", "smallest", *["twist"] * (ell % 2)))
    p = make_prime(
        (ell**e).bit_length() + generator.randint(30, 260), ell**e, form, generator.getrandbits(32)
    )
    field = generator.choice(("fp2", "fp")) if ell % 2 and form != "twist" else "fp2"
    return f"p = {p:#x}  ell = {ell}  e = {e}  points = {generator.randint(0, 5)}  field = {field}"


def _sike(generator):
    odd = generator.choice(((3,), (3,), (3, 5), (5,), (3, 7), (3, 5, 11)))
    bob = prod(ell ** generator.randint(1, 36 // len(odd)) for ell in odd)
    degrees = 2 ** generator.randint(2, 70) * bob
    p = next(p for f in count(1) if (p := degrees * f - 1) >= 431 and isprime(p))
    return f"p = {p}" + f"  bob = {bob}  message_bytes = {generator.randint(16, 64)}" * generator.randint(
        0, 1
    )


def _field(generator):
    pool = list(primerange(3, generator.choice((50, 120, 400))))
    primes = sorted(generator.sample(pool, generator.randint(2, 14)))
    least = generator.choice((1, 1, 2 ** generator.randint(1, 130)))
    cofactor = next(4 * least * k for k in count(1) if isprime(4 * least * k * prod(primes) - 1))
    return len(primes), f"primes = {primes}  cofactor = {cofactor}"


def _bounds(generator, limits):
    bounds = [generator.randint(0, limit) for limit in limits]
    return bounds if any(bounds) else [1] * len(bounds)


def _csidh(generator):
    primes, field = _field(generator)
    style = generator.choice(("two_point", "one_point", "dummy_free"))
    return f"{field}  bounds = {_bounds(generator, [4] * primes)}  style = {style}"


def _batched(generator, limit=lambda size: 5):
    primes, field = _field(generator)
    cuts = sorted(generator.sample(range(1, primes), generator.randint(0, min(4, primes - 1))))
    sizes = [stop - start for start, stop in pairwise([0, *cuts, primes])]
    return f"{field}  batches = {sizes}  bounds = {_bounds(generator, map(limit, sizes))}"


_SETTINGS = {
    "chain": _chain,
    "sike": _sike,
    "csidh": _csidh,
    "ctidh": _batched,
    "dctidh": lambda generator: _batched(generator, lambda size: size),
}
