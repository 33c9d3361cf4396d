"""The pieces that CSIDH and CTIDH share, in the interpreter, against arithmetic on integers."""

from collections import Counter
from functools import cache
from math import gcd, prod

import pytest

from isogc.algorithms.multiples import Multiples
from isogc.algorithms.prime_chains import CHOSEN, SPARED
from isogc.algorithms.sampling import Sampling
from isogc.algorithms.twins import LINK, POINT
from isogc.algorithms.validation import Validation
from isogc.frontend.primality import is_prime
from isogc.ir import statements as ir
from isogc.ir.field import Field
from isogc.ir.interpreter import Machine
from isogc.ir.numbers import Byte, Secret
from isogc.ir.program import Procedure, Program


def pieces(primes, cofactor, ways):
    p, multiples = cofactor * prod(primes) - 1, Multiples(ways, primes, cofactor)
    return p, multiples, Sampling(p, multiples), Validation(p, multiples)


def run(parts, body, instances):
    p, multiples, *others = parts
    entry = Procedure("entry", "", (), (*others[1].load("a"), *body), ("a",))
    procedures = (*(q for part in (multiples, *others) for q in part.procedures), entry)
    program = Program(procedures, (*multiples.sizes, ("point", 4)), multiples.ways)
    return Machine(program, Field(p, 1), instances).run("entry")


def store_x(index):
    """Of LINK[0]: X and 1 / Z, which is 0 at infinity."""
    return (
        ir.Solve("inverse", Secret("finite"), LINK[1], LINK[0], 1),
        *(ir.Store(ir.Element("out", 2 * index + k), LINK[k]) for k in (0, 1)),
    )


def stored_x(instance, index, p):
    (x, _), (inverse, _) = instance["out"][2 * index], instance["out"][2 * index + 1]
    return x * inverse % p if inverse else None


def legendre(x, p):
    return (pow(x, p // 2, p) + 1) % p - 1


def order(x, a, p):
    """By repeated affine addition on the twist that has the point (x, 1)."""
    if x is None or not (b := (x**3 + a * x * x + x) % p):
        return 1 if x is None else 2
    u, v, n = x, 1, 1
    while (u, v) != (x, p - 1):
        rise, step = (3 * x * x + 2 * a * x + 1, 2 * b) if u == x else (v - 1, u - x)
        slope = rise * pow(step, -1, p)
        u = (b * slope * slope - a - u - x) % p
        v, n = (slope * (x - u) - 1) % p, n + 1
    return n + 1


@cache
def points_by_order(p):
    return {order(x, 0, p): x for x in range(p)}


@pytest.mark.parametrize("ways", [1, 2, 4])
@pytest.mark.parametrize("twins", [0, 1])
@pytest.mark.parametrize("secret", [False, True])
def test_every_point_loses_just_the_primes_it_is_multiplied_by(ways, twins, secret):
    primes = (3, 5, 11)  # the chain for 11 has the difference 3
    parts = p, m, *_ = pieces(primes, 4, ways)
    chosen, spared = Byte("choice", 0), Byte("choice", 1)
    times = [ir.Set(CHOSEN, chosen), m.times_secret(0, 3)] if secret else [m.times(2)]
    body = (
        ir.Load(LINK[0], ir.Element("x")),
        *m.fill(0, LINK[0]),
        m.begin(2, 0, twins),
        m.times_cofactor(),
        ir.Set(SPARED, spared),
        *times,
        m.end(),
        *(m.pick(LINK[0], 2, 0) if twins else (ir.Copy(LINK[0], POINT[2]),)),
        *store_x(0),
        *(m.pick(LINK[0], 2, 1) + store_x(1) if twins else ()),
    )
    cases = [
        (n, x, k, s)
        for n, x in points_by_order(p).items()
        for k in (range(3) if secret else [2])
        for s in range(3)
    ]
    instances = [{"a": [(0, 0)], "x": [(x, 0)], "choice": [k, s], "out": {}} for _, x, k, s in cases]
    run(parts, body, instances)
    for (n, _, k, s), instance in zip(cases, instances, strict=True):
        for side in range(1 + twins):
            factor = 4 * (1 if s >> side & 1 else primes[k])
            assert order(stored_x(instance, side, p), 0, p) == n // gcd(n, factor)


def drawn(parts, a, count):
    p, m, sampling, _ = parts
    body = ir.Seed("seed"), sampling.draw(0), *(s for k in (0, 1) for s in m.pick(LINK[0], 0, k) + store_x(k))
    instances = [{"a": [(a, 0)], "seed": bytes(32), "out": {}} for _ in range(count)]
    run(parts, body, instances)
    return [[stored_x(instance, side, p) for instance in instances] for side in (0, 1)]


@pytest.mark.parametrize("ways", [1, 2, 4])
@pytest.mark.parametrize("a", [0, 6])
def test_elligator_gives_a_point_on_each_side(ways, a):
    cofactor = next(c for c in range(1 << 130, 1 << 131, 8) if is_prime(15 * c - 1))
    parts = p, *_ = pieces((3, 5), cofactor, ways)
    for sign, xs in zip((1, -1), drawn(parts, a, 12), strict=True):
        assert len(set(xs)) == 12
        assert {legendre(x**3 + a * x * x + x, p) for x in xs} == {sign}


@pytest.mark.parametrize("ways", [1, 2])
def test_a_small_field_is_drawn_from_uniformly(ways):
    for sign, xs in zip((1, -1), drawn(pieces((3,), 4, ways), 0, 600), strict=True):
        counts = Counter(xs)
        assert set(counts) == {x for x in range(11) if legendre(x**3 + x, 11) in (0, sign)}
        assert all(65 < count < 135 for count in counts.values())


@pytest.mark.parametrize(
    ("primes", "cofactor", "ways"),
    [((3,), 4, 1), ((3,), 8, 2), ((3, 5), 4, 4), ((3, 7), 8, 1)],
)
def test_validation_of_every_curve(primes, cofactor, ways):
    parts = p, _, _, validation = pieces(primes, cofactor, ways)

    def verdict(a):
        if a >= p or a in (2, p - 2):
            return ir.Failure.ENCODING if a >= p else ir.Failure.SINGULAR
        if sum(legendre(x**3 + a * x * x + x, p) for x in range(p)):
            return ir.Failure.ORDINARY
        return ir.Failure.ORBIT if legendre(a * a - 4, p) == 1 else 0

    instances = [{"a": [(a, 0)], "seed": bytes(32)} for a in range(p + 2)]
    assert run(parts, (ir.Seed("seed"), *validation.check()), instances) == list(map(verdict, range(p + 2)))
