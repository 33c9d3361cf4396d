"""The compiled C at cryptographic sizes: against PARI/GP, and on the presets."""

import pytest
from support.checks import assert_agrees, valid_instances
from support.specs import chain_spec, preset
from support.vectors import VECTORS, invariants


@pytest.mark.parametrize("vector", VECTORS)
def test_agrees_with_pari(workshop, vector, variant):
    spec = chain_spec(vector.p, vector.ell, vector.e, len(vector.instance.points_x))
    chain = workshop.chain(spec, variant)
    assert invariants(vector.p, *chain(*vector.instance)) == vector.invariants
    assert_agrees(chain, vector.instance)  # The invariants leave the curve's model open; the oracle does not.


@pytest.mark.parametrize("name", ["p751_4", "p434_3", "sqisign248", "sqisign376", "sqisign500"])
def test_presets_agree_with_the_oracle(workshop, name):
    spec = preset(name)
    for chain in workshop.each_backend(spec):
        for instance in valid_instances(spec):
            assert_agrees(chain, instance)
