"""The compiled C at cryptographic sizes: against PARI/GP, and on the presets."""

import pytest
from support.checks import assert_agrees, valid_instances
from support.specs import chain_spec, preset
from support.vectors import VECTORS, invariants

# The largest prime, a generic one that fills its limbs, and degree 2.
PLAIN_C_CASES = {"p751_4", "full_limbs_416", "p248_2_above_origin", "absent"}


def spec_of(vector):
    return chain_spec(vector.p, vector.ell, vector.e, len(vector.instance.points_x))


def assert_agrees_with_pari(chain, vector):
    assert invariants(vector.p, *chain(*vector.instance)) == vector.invariants, chain.backend()
    assert_agrees(chain, vector.instance)  # The invariants leave the curve's model open; the oracle does not.


@pytest.mark.parametrize("vector", VECTORS)
def test_agrees_with_pari(workshop, vector):
    for chain in workshop.each_backend(spec_of(vector)):
        assert_agrees_with_pari(chain, vector)


@pytest.mark.parametrize("variant", ["ifma_emulated", "scalar_portable"])
@pytest.mark.parametrize("vector", [case for case in VECTORS if case.id in PLAIN_C_CASES])
def test_plain_c_agrees_with_pari(workshop, vector, variant):
    assert_agrees_with_pari(workshop.chain(spec_of(vector), variant), vector)


@pytest.mark.parametrize("name", ["p751_4", "p434_3", "sqisign376", "sqisign500"])
def test_presets_agree_with_the_oracle(workshop, name):
    spec = preset(name)
    for chain in workshop.each_backend(spec):
        for instance in valid_instances(spec):
            assert_agrees(chain, instance)
