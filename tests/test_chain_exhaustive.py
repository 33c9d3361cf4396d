"""Every x in Fp2 as the kernel, for p = 431 = 2^4 * 3^3 - 1."""

from functools import cache
from itertools import product
from random import Random

import numpy as np
import pytest
from support.checks import assert_agrees
from support.encoding import buffer, encode
from support.specs import chain_spec

from isogc.frontend.curves import multiply
from isogc.frontend.fp2 import Fp2
from isogc.ir.statements import Failure
from isogc.tools.binding import BACKENDS
from isogc.tools.instances import Instance, random_instance

P = 431
FIELD = list(product(range(P), repeat=2))
ENCODED_FIELD = [encode(P, [x]) for x in FIELD]
CHAINS = [(2, 4), (2, 3), (2, 1), (3, 3), (4, 2)]
PUSHED = ((5, 7),)


def reduced(z):
    """Arrays of complex floats hold Fp2 exactly here: nothing reaches 2^53."""
    return z.real % P + 1j * (z.imag % P)


@cache
def kernels(a, ell, e):
    """The x of order ell^e, by doubling or tripling the whole field at once."""
    a = complex(*a)
    x = np.add.outer(np.arange(P), 1j * np.arange(P)).ravel()
    z = np.ones_like(x)
    for _ in range(2 * e if ell == 4 else e):
        was_finite = z != 0
        xx, xz, zz = reduced(x * x), reduced(x * z), reduced(z * z)
        if ell == 3:
            x = reduced(x * reduced(xx**2 - 6 * xx * zz - 4 * a * xz * zz - 3 * zz**2) ** 2)
            z = reduced(z * reduced(zz**2 - 6 * xx * zz - 4 * a * xz * xx - 3 * xx**2) ** 2)
        else:
            x, z = reduced((xx - zz) ** 2), reduced(4 * xz * (xx + a * xz + zz))
    return [FIELD[index] for index in np.flatnonzero(was_finite & (z == 0))]


def on_twist(a, x):
    a, x = Fp2(P, *a), Fp2(P, *x)
    return not (x * (x**2 + a * x + 1)).is_square()


@cache
def curve_of(kind, ell, e):
    """The ordinary curve has kernels on its twist, which no supersingular one has for these degrees."""
    if kind == "supersingular":
        return random_instance(P, ell, e, seed=1).a
    generator = Random(0)
    while True:
        a, x = generator.choice(FIELD), generator.choice(FIELD)
        if a not in ((2, 0), (P - 2, 0)) and on_twist(a, x) and order_is_multiple(a, x, max(4, ell**e)):
            return a


def order_is_multiple(a, x, degree):
    """Whether the degree divides the order of x. Tries each possible size of the group."""
    a, x = Fp2(P, *a), Fp2(P, *x)
    hasse = range((P - 1) ** 2, (P + 1) ** 2 + 1)
    prime = 3 if degree % 2 else 2
    for n in range(hasse.start + -hasse.start % (4 * degree), hasse.stop, 4 * degree):
        if multiply(a, x, n) is None:
            while n % prime == 0:
                n //= prime
            return multiply(a, x, n * degree // prime) is not None
    return False


@pytest.mark.parametrize("kind", ["supersingular", "ordinary"])
@pytest.mark.parametrize(("ell", "e"), CHAINS)
def test_every_kernel(workshop, ell, e, kind, variant):
    spec = chain_spec(P, ell, e, points=1)
    chain = workshop.chain(spec, variant)
    a = curve_of(kind, ell, e)
    valid = kernels(a, ell, e)
    assert valid
    for x in valid:
        assert_agrees(chain, Instance(a, x, PUSHED))

    # The plain C builds see every valid kernel but only a sample of the rest.
    stride = 1 if variant in BACKENDS else 53
    function, encoded_a = chain.symbols[spec.name], encode(P, [a])
    a_out, points_x = buffer(encoded_a), buffer(encode(P, PUSHED))
    statuses = [function(a_out, points_x, encoded_a, x) for x in ENCODED_FIELD[::stride]]
    accepted = {x for x, status in zip(FIELD[::stride], statuses, strict=True) if status != Failure.ORDER}
    assert accepted == set(valid).intersection(FIELD[::stride])


@pytest.mark.parametrize(("ell", "e"), CHAINS)
def test_every_torsion_point_pushed(workshop, ell, e, variant):
    """Those in the kernel are errors, wherever in the chain they vanish; the others meet special cases."""
    chain = workshop.chain(chain_spec(P, ell, e, points=1), variant)
    a = curve_of("supersingular", ell, e)
    prime, length = (3, 3) if ell == 3 else (2, 4)
    torsion = [x for power in range(1, length + 1) for x in kernels(a, prime, power)]
    for kind in ["plain"] if ell == 3 else ["plain", "above_origin"]:
        _, kernel_x, _ = random_instance(P, ell, e, seed=1, kind=kind)
        for x in torsion:
            assert_agrees(chain, Instance(a, kernel_x, (x,)))


def test_quotient_by_the_origin_on_many_curves(workshop, variant):
    """It picks among three roots and two signs, and a real or imaginary a makes parts of the root vanish."""
    chain = workshop.chain(chain_spec(P, 2, 1, points=1), variant)
    axes = [a for a in FIELD if 0 in a]
    for a in axes + Random(0).sample(FIELD, 500):
        assert_agrees(chain, Instance(a, (0, 0), PUSHED))
