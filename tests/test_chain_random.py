"""The compiled C against the oracle, over many primes, degrees, lengths and numbers of points."""

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from support.checks import assert_agrees, valid_instances
from support.specs import FAMILIES, chain_spec, made_spec, power_prime

from isogc.tools.binding import BACKENDS
from isogc.tools.instances import kernel_kinds, random_instance

seeds = st.integers(0, 2**32)

# Bits, form of the prime, ell, e, points. The sizes lie at or beside multiples of 28, 29, 52 and 64.
SHAPES = [
    (9, "generic", 5, 1, 1),
    (28, "largest", 4, 1, 0),
    (29, "smallest", 3, 1, 3),
    (52, "largest", 2, 2, 1),
    (53, "smallest", 13, 2, 1),
    (58, "generic", 4, 2, 64),
    (63, "largest", 2, 3, 5),
    (64, "largest", 3, 3, 0),
    (65, "special", 2, 40, 0),
    (104, "twist", 5, 20, 7),
    (116, "generic", 101, 2, 2),
    (192, "largest", 7, 2, 64),
    (256, "largest", 2, 33, 4),
    (448, "special", 3, 2, 9),
    (832, "largest", 5, 3, 1),
    (2047, "special", 2, 31, 1),
    (2048, "largest", 4, 5, 2),
]


def assert_agrees_on_each_backend(workshop, spec, instances, cc=None):
    for chain in workshop.each_backend(spec, cc):
        for instance in instances:
            assert_agrees(chain, instance)


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: "-".join(map(str, shape)))
def test_sizes_at_limb_boundaries(workshop, shape):
    spec = made_spec(*shape)
    repeats = 8 if spec.p.bit_length() <= 256 else 1
    instances = [instance for seed in range(repeats) for instance in valid_instances(spec, seed)]
    assert_agrees_on_each_backend(workshop, spec, instances)


def test_a_program_that_outgrows_its_sketch(workshop):
    spec = chain_spec(59407847, 2, 1)
    assert any(target.layout.carries_eagerly for target in workshop.library(spec).targets)
    assert_agrees_on_each_backend(workshop, spec, valid_instances(spec))


@pytest.mark.parametrize(
    ("bits", "n", "ell"),
    [
        (200, 2, 2),
        (330, 3, 5),
        (420, 4, 3),
        (520, 5, 4),
        (620, 6, 7),
        (1100, 8, 2),
        (1500, 3, 4),
    ],
)
def test_primes_near_a_power(workshop, bits, n, ell):
    spec = chain_spec(power_prime(bits, n, ell), ell, 2 * n, points=3)
    assert_agrees_on_each_backend(workshop, spec, valid_instances(spec) + valid_instances(spec, 1))


@pytest.mark.parametrize("backend", BACKENDS)
def test_largest_prime_that_fits_a_number_of_limbs(workshop, backend):
    """The bounds have the least slack here, wherever the compiler puts the boundary."""

    def spec_of(bits):
        return made_spec(bits, "largest", 4, 4, 1)

    def limbs(bits):
        return workshop.library(spec_of(bits)).report["backends"][backend]["limbs"]

    fits, too_large = 200, 264
    assert limbs(fits) < limbs(too_large)
    while too_large - fits > 1:
        middle = (fits + too_large) // 2
        fits, too_large = (middle, too_large) if limbs(middle) == limbs(fits) else (fits, middle)
    instances = [instance for seed in range(15) for instance in valid_instances(spec_of(fits), seed)]
    assert_agrees_on_each_backend(workshop, spec_of(fits), instances)


@st.composite
def specs(draw):
    ell = draw(st.sampled_from([2, 3, 4, 5, 7, 13]))
    e = draw(st.integers(1, 40))
    form = draw(st.sampled_from(["generic", "special", "largest", *(["twist"] if ell % 2 else [])]))
    bits = (ell**e).bit_length() + draw(st.integers(24, 300))
    return made_spec(bits, form, ell, e, points=draw(st.integers(0, 12)), seed=draw(seeds))


# Each example is a compile, so there are few and a failure is not shrunk.
@settings(max_examples=5, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(spec=specs(), seed=seeds)
def test_random_specs(workshop, spec, seed):
    assert_agrees_on_each_backend(workshop, spec, valid_instances(spec, seed))


@pytest.mark.parametrize("family", FAMILIES)
def test_random_inputs(workshop, family, variant):
    spec = FAMILIES[family]
    chain = workshop.chain(spec, variant)

    @settings(max_examples=25)
    @given(seed=seeds, kind=st.sampled_from(kernel_kinds(spec.p, spec.ell, spec.e)))
    def agrees(seed, kind):
        assert_agrees(chain, random_instance(spec.p, spec.ell, spec.e, spec.points, seed, kind))

    agrees()
