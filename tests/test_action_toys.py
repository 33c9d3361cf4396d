"""Compiled CSIDH, CTIDH and dCTIDH on small fields, against plain Vélu: every key, and every curve."""

from collections import Counter
from itertools import product

import pytest
from support.action_calls import each_backend, key_bytes, mixed_cases, public, walk
from support.actions import SMALL, TOYS
from support.teams import needs_two_cpus

from isogc.frontend.key_space import all_keys, key_is_legal
from isogc.tools import csidh_oracle as oracle

each_toy = pytest.mark.parametrize("spec", TOYS.values(), ids=TOYS)
each_small = pytest.mark.parametrize("spec", SMALL.values(), ids=SMALL)
SEEDED = TOYS["seeded"]


@each_toy
def test_every_key(workshop, spec):
    cases = list(product((0, walk(spec, 4)[-1][0]), all_keys(spec)))
    answers = [oracle.action(spec, a, key) for a, key in cases]
    publics, keys = [public(spec, a) for a, _ in cases], [key for _, key in cases]
    for calls in each_backend(workshop, spec):
        assert list(map(calls.action, publics, keys)) == answers
        assert [
            calls.action(*case, "action_validated") for case in zip(publics, keys, strict=True)
        ] == answers
        assert calls.batch(publics, keys) == answers
        assert calls.library.selftest()


def test_all_styles_agree(workshop):
    styles = [TOYS[name] for name in ("two_point", "one_point", "dummy_free")]
    keys = [key for key in all_keys(styles[0]) if all(key_is_legal(spec, key) for spec in styles)]
    results = {
        tuple(calls.action(public(spec, 0), key) for key in keys)
        for spec in styles
        for calls in each_backend(workshop, spec)
    }
    assert len(results) == 1
    assert len(set(*results)) == len(keys) == 4


@pytest.mark.parametrize(("name", "errors"), [("batched", 3), ("two_point", 4)])
def test_every_curve_gets_its_verdict(workshop, name, errors):
    spec = TOYS[name]
    curves = [*range(0, spec.p, 1 if spec.p < 1000 else 13), 2, spec.p - 2, spec.p, spec.p + 1, 0xFFFF]
    verdicts = [oracle.curve_error(spec, a) for a in curves]
    assert len(set(verdicts) - {None}) == errors
    key, publics = next(all_keys(spec)), [public(spec, a) for a in curves]
    answers = [verdict or oracle.action(spec, a, key) for a, verdict in zip(curves, verdicts, strict=True)]
    for calls in each_backend(workshop, spec):
        assert list(map(calls.validate, publics)) == verdicts
        assert [calls.action(curve, key) for curve in publics] == answers
        assert calls.batch(publics, [key] * len(curves)) == answers


@each_toy
def test_every_key_just_outside_is_refused(workshop, spec):
    """Each extreme key, with one exponent moved."""
    legal = list(all_keys(spec))
    keys = {
        (*key[:i], value, *key[i + 1 :])
        for key in (legal[0], legal[len(legal) // 2], legal[-1])
        for i in range(len(key))
        for value in (-128, -127, 64, 127, *range(-5, 6))
    }
    keys = sorted(keys | set(product((-1, 1), repeat=len(spec.primes))))
    answers = [oracle.action(spec, 0, key) if key_is_legal(spec, key) else "KEY" for key in keys]
    assert 0 < answers.count("KEY") < len(keys)
    for calls in each_backend(workshop, spec):
        for function in ("action", "action_validated"):
            assert [calls.action(public(spec, 0), key, function) for key in keys] == answers
        assert calls.batch([public(spec, 0)] * len(keys), keys) == answers


@each_toy
def test_an_unvalidated_curve_cannot_hang_the_action(workshop, spec):
    key = next(all_keys(spec))
    for calls in each_backend(workshop, spec):
        results = [calls.action(public(spec, a), key, "action_validated") for a in (2, spec.p, *range(3, 40))]
        assert results[:2] == ["SINGULAR", "ENCODING"]


def test_a_seed_needs_points_of_full_order(workshop):
    """3^3 divides p + 1, so a point whose order has only 3 or 9 is not enough."""
    curves = sorted({a for a, _, _ in walk(SEEDED, 6)})
    seeds = [*range(60), SEEDED.p - 1, SEEDED.p, SEEDED.p + 1, *range(2**64 - 12, 2**64)]
    cases, key = list(product(curves, seeds)), next(all_keys(SEEDED))
    verdicts = [None if oracle.seed_is_valid(SEEDED, *case) else "SEED" for case in cases]
    assert min(Counter(verdicts).values()) > 10
    publics = [oracle.public_key_bytes(SEEDED, *case) for case in cases]
    answers = [
        verdict or oracle.action(SEEDED, a, key) for verdict, (a, _) in zip(verdicts, cases, strict=True)
    ]
    for calls in each_backend(workshop, SEEDED):
        assert list(map(calls.validate, publics)) == verdicts
        assert calls.batch(publics, [key] * len(cases)) == answers


@pytest.mark.parametrize("spec", [SEEDED, SMALL["small_dctidh"]], ids=lambda spec: spec.name)
def test_a_public_key_has_the_least_seed(workshop, spec):
    keys = list(all_keys(spec)) if spec is SEEDED else [key for _, key, _ in walk(spec, 3)]
    answers = [public(spec, oracle.action(spec, 0, key)) for key in keys]
    for calls in each_backend(workshop, spec):
        results = [calls.written("public_key", spec.public_bytes, key_bytes(key)) for key in keys]
        assert results == answers
        assert calls.written("public_key", spec.public_bytes, b"\2" * len(spec.primes)) == "KEY"


@each_small
@pytest.mark.parametrize("cores", [1, pytest.param(2, marks=needs_two_cpus)])
def test_several_words(workshop, spec, cores):
    publics, keys, answers = mixed_cases(spec)
    for calls in each_backend(workshop, spec):
        with calls.on_threads(cores):
            assert list(map(calls.action, publics, keys)) == answers
            for n in (0, 1, 3, 4, 8, 9, 13):
                assert calls.batch(publics[:n], keys[:n]) == answers[:n]
            assert calls.library.cores_used() == cores
