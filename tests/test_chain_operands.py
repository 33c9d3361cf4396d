"""Operands that random inputs never reach: special points, and limbs at the ends of their range."""

from functools import cache
from random import Random

import pytest
from support.checks import assert_agrees, valid_instances
from support.specs import FAMILIES, made_spec

from isogc.frontend.fp2 import Fp2
from isogc.tools.instances import Instance
from isogc.tools.oracle import multiply


@cache
def extreme_elements(workshop, spec):
    """Bit patterns, as they stand and as they will stand in each backend's Montgomery form."""
    p = spec.p
    values = {0, 1, 2, p - 2, p - 1, p // 2, p // 2 + 1, 2 ** (p.bit_length() - 1) - 1}
    for backend in workshop.library(spec).report["backends"].values():
        radix, limbs = backend["radix"], backend["limbs"]
        unscale = pow(2, -radix * limbs, p)
        for digit in (2**radix - 1, 2 ** (radix - 1), 2 ** (radix - 1) - 1):
            pattern = sum(digit << radix * limb for limb in range(limbs)) % 2 ** (p.bit_length() - 1)
            values |= {pattern, pattern * unscale % p, -pattern * unscale % p}
        values |= {unscale, p - unscale}
    return [pair for x in sorted(values) for pair in ((x, 0), (0, x), (x, x), (x, -x % p))]


def batches(elements, size):
    padded = elements + elements[: -len(elements) % size]
    return [tuple(padded[start : start + size]) for start in range(0, len(padded), size)]


@pytest.mark.parametrize("family", FAMILIES)
def test_extreme_points(workshop, family, variant):
    spec = FAMILIES[family]
    chain = workshop.chain(spec, variant)
    for instance in valid_instances(spec):
        for points_x in batches(extreme_elements(workshop, spec), spec.points):
            assert_agrees(chain, instance._replace(points_x=points_x))


@pytest.mark.parametrize("family", FAMILIES)
def test_points_near_the_kernel(workshop, family, variant):
    """Translates of the kernel by (0, 0) map to 0, and points of order 2 or 4 zero a factor of a formula."""
    spec = FAMILIES[family]
    chain = workshop.chain(spec, variant)
    for instance in valid_instances(spec):
        a, kernel = Fp2(spec.p, *instance.a), Fp2(spec.p, *instance.kernel_x)
        multiples = [multiply(a, kernel, spec.ell**power) for power in range(spec.e)]
        root = (a**2 - 4).sqrt()
        special = [(root - a) / 2, (-root - a) / 2, *(1 / x for x in multiples if x != 0)]
        for x in special:
            assert_agrees(chain, instance._replace(points_x=(*instance.points_x[1:], x.pair)))


@pytest.mark.parametrize("family", FAMILIES)
def test_extreme_curves_and_kernels_are_judged_rightly(workshop, family, variant):
    spec = FAMILIES[family]
    chain = workshop.chain(spec, variant)
    instance = valid_instances(spec)[0]
    for x in extreme_elements(workshop, spec):
        assert_agrees(chain, instance._replace(a=x))
        assert_agrees(chain, instance._replace(kernel_x=x))


def curves_and_kernels(ell, x):
    """Any x can be the curve or the kernel of one step, if the other is chosen to suit it."""
    one = Fp2(x.p, 1)
    if ell == 4:
        return [(x, one), (x, -one)]
    if x == 0:
        return []
    return [(-x - 1 / x, x), (x, 0 * one)] if ell == 2 else [((1 - 6 * x**2 - 3 * x**4) / (4 * x**3), x)]


@pytest.mark.parametrize(
    "spec",
    [FAMILIES["2_single"], made_spec(256, "largest", 3, 1, 1), made_spec(416, "largest", 4, 1, 1)],
    ids=lambda spec: spec.name,
)
def test_one_step_on_extreme_curves_and_kernels(workshop, spec):
    elements = extreme_elements(workshop, spec)
    generator = Random(0)
    instances = [
        Instance(a.pair, kernel.pair, tuple(generator.sample(elements, spec.points)))
        for x in elements
        for a, kernel in curves_and_kernels(spec.ell, Fp2(spec.p, *x))
    ]
    for chain in workshop.each_backend(spec):
        for instance in instances:
            assert_agrees(chain, instance)
