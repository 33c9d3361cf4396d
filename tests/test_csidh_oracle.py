"""The oracle and the key spaces, against the peers' answers and against counting."""

from itertools import product
from math import log2
from random import Random

import pytest
from support.actions import block, preset, shared_data, vectors

from isogc.frontend.key_space import all_keys, key_count, key_is_legal, random_key
from isogc.tools import csidh_oracle as oracle

P419 = block("csidh a { primes = [3, 5, 7] bounds = 2 }")
P839 = block("dctidh a { primes = [3, 5, 7] cofactor = 8 batches = [3] bounds = 2 }")


@pytest.mark.parametrize("case", ["plus_one_at_3", "minus_one_at_587", "alice_shared", "invalid"])
def test_it_agrees_with_the_reference(case):
    spec = preset("csidh512")
    chosen = [vector for vector in vectors("csidh512") if case in vector.name]
    assert chosen
    for vector in chosen:
        refused = oracle.curve_error(spec, vector.a)
        assert (None if refused else oracle.action(spec, vector.a, vector.exponents)) == vector.a_out


def test_the_valid_curves_of_419_are_one_orbit_of_27():
    """The class number of Z[sqrt(-419)] is 27, and the ideal above 3 generates the group."""
    valid = {a for a in range(512) if oracle.curve_error(P419, a) is None}
    assert len(valid) == 27
    assert {oracle.action(P419, 0, (steps, 0, 0)) for steps in range(27)} == valid


def test_steps_commute_and_the_twist_undoes_them():
    for spec in (P419, P839):
        there = oracle.action(spec, 0, (2, -1, 1))
        assert oracle.action(spec, oracle.action(spec, 0, (0, -1, 3)), (2, 0, -2)) == there
        assert oracle.action(spec, 0, (-2, 1, -1)) == spec.p - there


def test_only_primes_that_are_7_mod_8_have_another_orbit():
    errors = [[oracle.curve_error(spec, a) for a in range(spec.p)] for spec in (P419, P839)]
    assert "ORBIT" not in errors[0]
    assert errors[1].count("ORBIT") == 2 * errors[1].count(None) == 2 * 33  # the class number of -839


def test_the_base_curve_has_the_seed_that_dctidh_gives_it():
    assert oracle.torsion_seed(preset("dctidh2048"), 0) == 4


@pytest.mark.parametrize(
    ("settings", "legal"),
    [
        ("csidh a { bounds = [2, 0, 1]", lambda a, b, c: abs(a) <= 2 and b == 0 and abs(c) <= 1),
        ("csidh a { bounds = 2 style = one_point", lambda *e: set(e) <= {0, 1, 2}),
        ("csidh a { bounds = [3, 2, 0] style = dummy_free", lambda a, b, c: a % 2 and b % 2 == c == 0),
        ("ctidh a { batches = [3] bounds = 3", lambda *e: sum(map(abs, e)) <= 3),
        ("ctidh a { batches = [2, 1] bounds = [1, 2]", lambda a, b, c: abs(a) + abs(b) <= 1 and abs(c) <= 2),
        ("dctidh a { batches = [3] bounds = 2", lambda *e: set(e) <= {-1, 0, 1} and 0 in e),
    ],
)
def test_key_spaces(settings, legal):
    spec = block(settings + " primes = [3, 5, 7] }")
    cube = list(product(range(-3, 4), repeat=3))
    keys = [key for key in cube if legal(*key)]
    assert [key for key in cube if key_is_legal(spec, key)] == list(all_keys(spec)) == keys
    assert key_count(spec) == len(keys)
    assert {random_key(spec, Random(seed)) for seed in range(600)} == set(keys)


@pytest.mark.parametrize("size", ["511", "512", "1024", "2048"])
def test_presets_have_the_keys_of_highctidh(size):
    theirs, spec = shared_data("csidh_parameters.json")["ctidh"][size], preset(f"ctidh{size}")
    assert (hex(spec.p), list(spec.batches), list(spec.bounds)) == tuple(
        theirs[key] for key in ("p", "batch_sizes", "batch_bounds")
    )
    assert round(log2(key_count(spec)), 3) == theirs["log2_keys"]
