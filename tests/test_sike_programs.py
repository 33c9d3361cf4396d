"""SIKE's programs, interpreted, against the oracle: each way to make the first column, and the check."""

from dataclasses import replace
from functools import cache
from itertools import combinations, product
from random import Random

import pytest

from isogc.driver.sike_codes import sike_codes
from isogc.frontend import parse_specs
from isogc.frontend.curves import multiply
from isogc.frontend.fp2 import Fp2
from isogc.ir.field import Field
from isogc.ir.interpreter import Machine
from isogc.ir.statements import Failure
from isogc.passes.schedule import CostModel
from isogc.planner.walks import one_core_walk
from isogc.schemes.sike import Plan, Plans, Sike
from isogc.tools import sike_oracle

PRIMES = {
    "tiny": "2^4 * 3^3 - 1",
    "odd_power": "2^33 * 3^19 - 1",
    "three_powers": "2^20 * 3^11 * 5^3 * 7^2 - 1",
}


@cache
def spec_of(name, settings=""):
    return parse_specs(f"sike toy {{ p = {PRIMES[name]} {settings} }}")[0]


def elements(spec, data):
    parts = [
        int.from_bytes(data[at : at + spec.fp_bytes], "little") for at in range(0, len(data), spec.fp_bytes)
    ]
    return list(zip(parts[::2], parts[1::2], strict=True))


def run(spec, program, entry, secret, peer_key=None, teams=True):
    buffers = {"secret": secret, "peer_key": peer_key, "public_key": [None] * 3, "shared": [None]}
    (status,) = Machine(program, Field(spec.p), [buffers], teams=teams).run(entry)
    return status or (buffers["public_key"], buffers["shared"])


@cache
def exchange(spec):
    """Both secrets, both public keys and the shared value."""
    secrets = [sike_oracle.secret(side, Random(spec.p).randbytes) for side in (spec.alice, spec.bob)]
    keys = [sike_oracle.public_key(spec, *pair) for pair in zip((spec.alice, spec.bob), secrets, strict=True)]
    shared = sike_oracle.shared(spec, spec.alice, keys[1], secrets[0])
    return *secrets, *(elements(spec, data) for data in (*keys, shared))


def assert_exchange(spec, program, teams=True):
    secret_a, secret_b, key_a, key_b, shared = exchange(spec)
    assert run(spec, program, "public_a", secret_a, teams=teams)[0] == key_a
    assert run(spec, program, "public_b", secret_b, teams=teams)[0] == key_b
    assert run(spec, program, "shared_a", secret_a, key_b, teams)[1] == shared
    assert run(spec, program, "checked_shared_b", secret_b, key_a, teams)[1] == shared
    assert run(spec, program, "both_a", secret_a, key_b, teams) == (key_a, shared)


@pytest.mark.parametrize("name", PRIMES)
def test_planned_programs_agree_with_the_oracle(name):
    spec = spec_of(name, "cores = 3  costs { mul = 100  sync = 1 }")
    for code, teams in product(sike_codes(spec)[0], (False, True)):
        for target in code.targets:
            assert_exchange(spec, target.program, teams)


@pytest.mark.parametrize("name", ["odd_power", "three_powers"])
@pytest.mark.parametrize("cuts", [*combinations((1, 2, 3), 1), *combinations((1, 2, 3), 2)])
def test_any_node_can_have_its_own_ladder(name, cuts):
    spec = spec_of(name)
    sike = Sike(spec, ways=2, cores=3)
    teams = {
        isogeny.name: Plan(
            tuple(one_core_walk(r.leaves, CostModel(1, (1,)), r.points) for r in isogeny.routes), cuts
        )
        for isogeny in sike.isogenies
    }
    alone = {name: replace(plan, cuts=cuts[:1] * name.startswith("public")) for name, plan in teams.items()}
    for on_team in (False, True):
        assert_exchange(spec, sike.program(Plans(alone, teams, None)), on_team)


@pytest.mark.parametrize("name", PRIMES)
def test_the_check_refuses_points_that_do_not_generate_the_torsion(name):
    spec = spec_of(name)
    _, secret, _, _, _ = exchange(spec)
    a, (p, q, difference) = Fp2(spec.p, spec.a), spec.bob.basis

    def times(x, n):
        return multiply(a, Fp2(spec.p, *x), n).pair

    # Each is a consistent key on the starting curve.
    keys = [[p, times(p, 2), p], [p, times(p, 4), times(p, 3)], list(spec.alice.basis), [(0, 0)] * 3]
    keys += [[times(x, prime) for x in (p, q, difference)] for prime, _ in spec.bob.powers]
    for code in sike_codes(spec)[0]:
        assert run(spec, code.single.program, "checked_shared_b", secret, [p, q, difference]) != Failure.ORDER
        for key in keys:
            assert run(spec, code.single.program, "checked_shared_b", secret, key) == Failure.ORDER


@pytest.mark.parametrize(("p", "bob"), [(599, 25), (1231, 11), (503, 7)])
def test_the_check_refuses_any_multiple_of_p_for_q(p, bob):
    (spec,) = parse_specs(f"sike toy {{ p = {p}  bob = {bob}  vector = 1 }}")
    program, secret = sike_codes(spec)[0][0].single.program, exchange(spec)[1]
    assert_exchange(spec, program)
    a, x = Fp2(spec.p, spec.a), Fp2(spec.p, *spec.bob.basis[0])
    for k in range(2, bob):
        key = [multiply(a, x, n).pair for n in (1, k, k - 1)]
        assert run(spec, program, "checked_shared_b", secret, key) == Failure.ORDER
