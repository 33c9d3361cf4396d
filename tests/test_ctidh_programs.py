"""The programs of CTIDH and dCTIDH in the interpreter, against Velu's formulas on integers."""

from collections import Counter
from dataclasses import replace
from functools import cache
from random import Random

import pytest
from support.actions import block

from isogc.backends.select import Target
from isogc.driver.action_memory import compact
from isogc.frontend.key_space import all_keys, random_key
from isogc.frontend.torsion_seed import seed_is_valid, torsion_seed
from isogc.ir.field import Field
from isogc.ir.interpreter import Machine
from isogc.ir.statements import Failure
from isogc.planner.csidh.prices import Prices, Unit
from isogc.planner.csidh.search import METHODS
from isogc.schemes.ctidh import Ctidh
from isogc.schemes.dctidh import Dctidh
from isogc.tools.csidh_oracle import action, curve_error

TINY = block("ctidh tiny { primes = [3, 5, 7]  batches = [2, 1]  bounds = [2, 1] }")
# Square-root Velu for a secret degree, a batch that is never used, a repeated prime, and p = 7 mod 8.
WIDE = block(
    "ctidh wide { primes = [3, 5, 7, 11, 13, 17, 101, 151, 211]  cofactor = 312"
    "  batches = [3, 2, 1, 3]  bounds = [2, 2, 0, 2] }"
)
RATES = block("ctidh rates { primes = [3, 5, 7]  batches = [3]  bounds = [12] }")
SEEDED = block("dctidh seeded { primes = [3, 5, 7, 11]  cofactor = 48  batches = [3, 1]  bounds = [2, 1] }")
# The primes' product is too small to prove the curve.
LOOSE = block("dctidh loose { primes = [3, 5]  cofactor = 16  batches = [2]  bounds = [1] }")
SMALL = block("dctidh small { primes = [3, 5, 7]  batches = [3]  bounds = [2] }")

# Ways, whether it is a batch, and tasks.
SHAPES = [(1, False), (2, False), (4, False), (1, True), (2, False, 2)]


def scheme_of(spec, ways, batched, tasks=1):
    kind = Ctidh if spec.kind == "ctidh" else Dctidh
    return kind(spec, ways, batched, most_kept=2, tasks=tasks, parts_twins=tasks > 1)


@cache
def program(spec, ways, batched, tasks=1):
    scheme = scheme_of(spec, ways, batched, tasks)
    units = tuple(Unit(*pair, 0, 10, (20, 25, 30)) for pair in zip(scheme.turns, scheme.odds, strict=True))
    return scheme.program(scheme.plan(Prices(units, 100, 8 if batched else 1), METHODS).rounds)


def call(spec, a, key=(), u=0, seed=0):
    """A dCTIDH public key is indexed as an element at 0, and as bytes from the element's end."""
    public = {0: (a, 0), **dict(enumerate(u.to_bytes(8, "little"), spec.fp_bytes))}
    given = {"a": [(a, 0)], "public": public, "exponents": [e & 255 for e in key], "seed": seed.to_bytes(32)}
    return given | {"a_out": {}, "public_out": {}}


def run(spec, shape, entry, calls):
    """Each call's error, or its curve, or None."""
    size, results = 8 if shape[1] else 1, []
    for group in (calls[k : k + size] for k in range(0, len(calls), size)):
        statuses = Machine(program(spec, *shape), Field(spec.p, 1), group).run(entry)
        for status, buffers in zip(statuses, group, strict=True):
            assert not (status and buffers["a_out"])
            results.append(Failure(status) if status else buffers["a_out"].get(0, [None])[0])
    return results


@pytest.mark.parametrize("shape", SHAPES)
def test_every_ctidh_key(shape):
    a, keys = action(TINY, 0, (1, 0, -1)), list(all_keys(TINY))
    calls = [call(TINY, a, key, seed=k) for k, key in enumerate(keys)]
    assert run(TINY, shape, "action_validated", calls) == [action(TINY, a, key) for key in keys]


@pytest.mark.parametrize("shape", SHAPES)
def test_wide_batches(shape):
    keys = [random_key(WIDE, Random(k)) for k in range(6)] + [(0,) * 9, (0, 0, 2, 0, -2, 0, 0, 0, -2)]
    calls = [call(WIDE, 0, key, seed=k) for k, key in enumerate(keys)]
    assert run(WIDE, shape, "action", calls) == [action(WIDE, 0, key) for key in keys]


@pytest.mark.parametrize("ways", [1, 2, 4])
@pytest.mark.parametrize("spec", [WIDE, SEEDED], ids=["ctidh", "dctidh"])
def test_cells_can_share_storage(spec, ways):
    apart = program(spec, ways, False)
    shared = compact(replace(scheme_of(spec, ways, False), rows=0), Target(None, apart, {})).program
    assert not {"link", "kernel", "codomain"} & {cell.name for cell in shared.cells()}

    def outputs(chosen):
        key, u = random_key(spec, Random(ways)), spec.kind == "dctidh" and torsion_seed(spec, 0)
        buffers = call(spec, 0, key, u) | {"seeds": [(k, 0) for k in (5, 6, 7, 8)], "results": {}}
        assert [Machine(chosen, Field(spec.p, 1), [buffers]).run(e) for e in ("action", "rehearse")] == [
            [0],
            [0],
        ]
        return buffers["a_out"], buffers["results"]

    assert outputs(shared) == outputs(apart)


@pytest.mark.parametrize("shape", [(2, False), (1, True)])
def test_bad_ctidh_inputs_fail_alone(shape):
    bad_keys = [(3, 0, 0), (2, -1, 0), (0, 0, -2), (-128, 0, 0), (-128, -128, 0)]
    calls = [call(TINY, 0, key) for key in bad_keys] + [call(TINY, a, (1, 1, 0)) for a in (0, 1, 2, 419)]
    curves = [action(TINY, 0, (1, 1, 0)), Failure.ORDINARY, Failure.SINGULAR, Failure.ENCODING]
    assert run(TINY, shape, "action", calls) == [Failure.KEY] * len(bad_keys) + curves


@pytest.mark.parametrize("key", [(0, 0, 0), (12, 0, 0), (0, -12, 0), (0, 0, 12)])
def test_a_batch_fails_as_its_least_prime_does(key):
    """Without the coin, these would succeed with the chances 1, 2/3, 4/5 and 6/7."""
    outcomes = Counter()
    for seed in range(50):
        machine = Machine(program(RATES, 1, False), Field(RATES.p, 1), [call(RATES, 0, key, seed=seed)])
        assert machine.run("action_validated") == [0]
        outcomes.update(value for shown, value in machine.declassified if shown.target.name == "successes")
    assert outcomes[1] == 600
    assert 230 < outcomes[0] < 370  # 300, give or take 21; the chance 4/5 would make it 150


@pytest.mark.parametrize("shape", SHAPES)
def test_every_dctidh_key(shape):
    a, keys = action(SEEDED, 0, (1, 0, 0, 1)), list(all_keys(SEEDED))
    calls = [call(SEEDED, a, key, torsion_seed(SEEDED, a)) for key in keys]
    assert run(SEEDED, shape, "action_validated", calls) == [action(SEEDED, a, key) for key in keys]


def test_dctidh_reveals_nothing_of_its_key():
    def trace(key):
        buffers = call(SEEDED, 0, key, torsion_seed(SEEDED, 0))
        machine = Machine(program(SEEDED, 2, False), Field(SEEDED.p, 1), [buffers])
        return machine.run("action"), machine.calls, machine.declassified

    assert trace((0, 0, 0, 0)) == trace((1, 1, 0, 1)) == trace((0, -1, -1, -1))


@pytest.mark.parametrize("shape", [(2, False), (1, True)])
def test_bad_dctidh_keys_fail_alone(shape):
    keys, u = (
        [(1, 1, 1, 0), (2, 0, 0, 0), (0, 0, 0, -2), (0, -128, 0, 0), (0, 1, -1, 1)],
        torsion_seed(SEEDED, 0),
    )
    expected = [Failure.KEY] * 4 + [action(SEEDED, 0, keys[-1])]
    assert run(SEEDED, shape, "action", [call(SEEDED, 0, key, u) for key in keys]) == expected


def verdict(spec, a, u):
    error = curve_error(spec, a)
    return Failure[error] if error else None if seed_is_valid(spec, a, u) else Failure.SEED


@pytest.mark.parametrize(("spec", "shape"), [(SMALL, (4, False)), (LOOSE, (1, True))])
def test_dctidh_validation_of_every_curve(spec, shape):
    keys = [(a, (curve_error(spec, a) is None and torsion_seed(spec, a)) or 5) for a in range(spec.p + 1)]
    calls = [call(spec, a, u=u) for a, u in keys]
    assert run(spec, shape, "validate", calls) == [verdict(spec, *key) for key in keys]


@pytest.mark.parametrize("shape", [(2, False), (1, True), (1, False, 2), (4, False, 2)])
def test_dctidh_validation_of_seeds(shape):
    curves = 0, action(SEEDED, 0, (1, 0, 0, 0))
    keys = [(a, u) for a in curves for u in (*range(24), SEEDED.p - 1, SEEDED.p, *range(2**64 - 10, 2**64))]
    expected = [verdict(SEEDED, *key) for key in keys]
    assert set(expected) == {None, Failure.SEED}
    assert run(SEEDED, shape, "validate", [call(SEEDED, a, u=u) for a, u in keys]) == expected


@pytest.mark.parametrize("ways", [1, 2])
def test_the_search_finds_the_least_seed(ways):
    for a in {action(SEEDED, 0, key) for key in list(all_keys(SEEDED))[::5]}:
        buffers = call(SEEDED, a)
        assert run(SEEDED, (ways, False), "find_seed", [buffers]) == [None]
        assert buffers["public_out"] == call(SEEDED, a, u=torsion_seed(SEEDED, a))["public"]


def test_the_search_has_an_end(monkeypatch):
    spec = replace(SEEDED, bounds=(1, 1))  # so that no other test gets this program
    a = max((action(spec, 0, key) for key in all_keys(spec)), key=lambda a: torsion_seed(spec, a))
    monkeypatch.setattr("isogc.schemes.dctidh_seeds._SEARCHED_SEEDS", torsion_seed(spec, a))
    assert run(spec, (1, False), "find_seed", [call(spec, a)]) == [Failure.SEED]
