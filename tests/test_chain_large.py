"""Chains over Fp, of large degree, on several cores and in wide fields."""

import json
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from support.checks import outcome
from support.specs import chain_spec, made_spec, preset
from support.teams import CPUS, on_cores
from support.workshop import EMULATED, NATIVE

from isogc.algorithms.velu_plan import offers
from isogc.ir.statements import Failure
from isogc.tools.kinds import describe

_VECTORS = Path(__file__).resolve().parents[2] / "shared" / "data" / "velu_vectors.json"
PRESET_DEGREES = (3119, 21313, 321193)
WIDEST_PRIME = 4 * 3119 * 33949 * 3**5796 - 1


def assert_agrees(libraries, spec, seeds=2):
    """On valid inputs, and on extreme and invalid ones."""
    (function,) = describe(spec).functions
    inputs = [function.valid(Random(seed)) for seed in range(seeds)]
    inputs += function.edges((0, 1, spec.p - 1, spec.p // 2))
    answers = [outcome(function.oracle, *given) for given in inputs]
    assert {Failure.ORDER, Failure.SINGULAR} <= set(answers)
    for library in libraries:
        assert library.selftest()
        assert [outcome(library, *given) for given in inputs] == answers, library.backend()


def on_threads(workshop, spec):
    library = workshop.load(spec, (*(NATIVE if workshop.has_ifma() else EMULATED), "-fopenmp"), None)
    for backend in library.backends():
        library.use_backend(backend)
        yield library


@pytest.mark.parametrize(
    ("bits", "form", "ell", "e", "points", "field"),
    [
        (104, "largest", 5, 12, 0, "fp"),
        (128, "special", 67, 7, 5, "fp"),
        (90, "twist", 307, 2, 3, "fp2"),
    ],
)
def test_odd_degrees_agree_with_the_oracle(workshop, bits, form, ell, e, points, field):
    spec = made_spec(bits, form, ell, e, points, field=field)
    assert_agrees(workshop.each_backend(spec), spec)


def test_a_team_shares_a_long_chain_over_fp(workshop):
    spec = on_cores(made_spec(70, "generic", 3, 30, 3, field="fp"), 2, vector=8)
    assert workshop.library(spec).builds[0].team
    assert_agrees(on_threads(workshop, spec), spec)


@pytest.mark.parametrize(("bits", "e", "cores", "field"), [(400, 1, 3, "fp2"), (640, 2, 2, "fp")])
def test_cores_share_each_isogeny(workshop, bits, e, cores, field):
    spec = replace(made_spec(bits, "generic", 2003, e, 1, field=field), cores=cores)
    assert {build.cores for build in workshop.library(spec).builds} == {cores}
    assert_agrees(on_threads(workshop, spec), spec, seeds=1)


@pytest.mark.parametrize(("ell", "cores"), [(19, 1), (3119, 8), (21313, 2), (321193, 1)])
def test_known_answers(workshop, ell, cores):
    if not _VECTORS.exists():
        pytest.skip(f"{_VECTORS} does not exist")
    (case,) = (case for case in json.loads(_VECTORS.read_text()) if case["ell"] == ell)
    p, a, kernel_x, x, a_out, x_out = (
        int(case[key], 16) for key in ("p", "a", "kernel_x", "x", "a_out", "x_out")
    )
    spec = preset(f"velu{max(ell, 3119)}", f"ell={ell}", f"cores={cores}")
    assert spec.p == p
    for library in on_threads(workshop, spec):
        assert library(a, kernel_x, [x]) == (a_out, (x_out,)), library.backend()
        assert library.symbols[f"{spec.name}_cores_used"]() == min(cores, len(CPUS))


def test_code_and_memory_stay_small_whatever_the_degree(workshop):
    libraries = [workshop.library(preset(f"velu{ell}", "cores=1")) for ell in PRESET_DEGREES]
    sizes = [
        len(source) for library in libraries for name, source in library.files.items() if name.endswith(".c")
    ]
    assert max(sizes) < 1.05 * sizes[0]
    assert max(library.report["work_bytes"] for library in libraries) < 2 * 2**20
    assert f"_WORK_BYTES {libraries[-1].report['work_bytes']} " in libraries[-1].files["velu321193.h"]


def test_trees_win_at_the_largest_degree_on_the_scalar_backend(workshop):
    reports = (workshop.library(preset(f"velu{ell}", "cores=1")).report for ell in (21313, 321193))
    methods = [report["backends"]["scalar"]["isogenies"][0]["method"] for report in reports]
    assert methods == ["paired dot products", "product and remainder trees"]


def test_trees_agree_with_the_oracle_when_forced(workshop, monkeypatch):
    def trees_if_any(degrees, cells, machine):
        return min(offers(degrees, machine), key=lambda offer: (not offer.plan.cluster, offer.cost(cells)))

    monkeypatch.setattr("isogc.driver.velu.best_offer", trees_if_any)
    spec = replace(made_spec(128, "largest", 1201, 2, 2, field="fp"), vector=4)
    assert all(plan.cluster for plan in workshop.library(spec).builds[-1].chain.plans)
    assert_agrees(workshop.each_backend(spec), spec, seeds=1)


def test_a_second_core_is_predicted_to_gain(workshop):
    specs = (preset("velu21313", f"cores={cores}") for cores in (1, 2))
    one, two = (workshop.library(spec).report["backends"]["ifma"]["call_cost"] for spec in specs)
    assert one / two > 1.75


def test_the_widest_prime(workshop):
    """A point of order 3 needs no long ladder: any x is one, on the curve that is solved for it."""
    p, generator = WIDEST_PRIME, Random(0)
    spec = chain_spec(p, 3, 1, points=1, field="fp")
    x, point = generator.randrange(p), generator.randrange(p)
    a = (1 - 6 * x**2 - 3 * x**4) * pow(4 * x**3, -1, p) % p
    (function,) = describe(spec).functions
    assert p.bit_length() == 9216
    for library in workshop.each_backend(spec):
        assert library(a, x, [point]) == function.oracle(a, x, [point]), library.backend()
