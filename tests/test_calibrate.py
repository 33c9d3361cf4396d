"""isogc calibrate, and predictions from its costs. Nothing here depends on how fast the machine is."""

import json
import os
from dataclasses import replace
from fractions import Fraction

import pytest
from support.specs import FAMILIES, chain_spec
from support.toys import TOYS, run_command

from isogc.frontend import parse_specs
from isogc.frontend.spec import Costs
from isogc.tools.meter import Meter, slots, walk_cycles
from isogc.tools.runner import Runner
from isogc.tools.timers import Budget, Sample, take_turns
from isogc.tools.toolchain import Compiler, find_compiler

SETTINGS = "p = 431 ell = 3 e = 3 vector = 1"


@pytest.fixture
def run_calibrate(tmp_path):
    def run(*arguments, text=f"chain toy {{ {SETTINGS} }}"):
        return run_command(tmp_path, "calibrate", text, "--seconds", 0, *arguments)

    return run


@pytest.mark.parametrize(
    ("kind", "note"), [("sike", "Bob's chain of degree 3^4"), ("csidh", "degree 23"), ("dctidh", "degree 23")]
)
def test_other_kinds_get_costs_that_they_can_be_built_with(run_calibrate, workshop, kind, note):
    status, output, errors = run_calibrate(text=TOYS[kind])
    assert (status, errors) == (0, "") and note in output
    (spec,) = parse_specs(TOYS[kind].replace("}", f"\n{output} }}"))
    assert spec.costs.mul and spec.costs.eval and spec.costs.construct
    assert "costs {" in workshop.library(spec).sources["toy.h"]


def test_the_output_can_be_pasted_into_the_spec(run_calibrate, workshop, monkeypatch):
    monkeypatch.setenv("CC", f"{' '.join(find_compiler().command)} -Wall -Wextra -Werror")
    status, output, errors = run_calibrate()
    assert (status, errors) == (0, "")
    (spec,) = parse_specs(f"chain toy {{ {SETTINGS}\n{output} }}")
    costs = workshop.library(spec).builds[0].costs
    assert Fraction(costs.construct, costs.mul) == spec.costs.construct / spec.costs.mul
    assert (spec.costs.sync is None) == ("# sync is left out" in output)
    if find_compiler().has_openmp() and len(os.sched_getaffinity(0)) > 1:
        assert spec.costs.sync or "never ran side by side" in output


def test_json_lists_each_block_with_evals_for_its_own_kind_of_step(run_calibrate, workshop):
    # With room for more points, the first would take another kind of step.
    # The second is named like one of its own procedures.
    text = (
        "chain a { p = 503 ell = 7 e = 1 vector = 1 } chain scalar_work { p = 431 ell = 2 e = 3 vector = 1 }"
    )
    status, output, _ = run_calibrate("--json", text=text)
    assert status == 0
    for spec, result in zip(parse_specs(text), json.loads(output), strict=True):
        assert (result["name"], result["backend"]) == (spec.name, "scalar")
        (build,) = workshop.library(spec).builds
        assert len(result["costs"]["eval"]) == min(len(build.costs.eval), slots(build))


def test_without_openmp_sync_is_left_out_with_the_reason(run_calibrate, monkeypatch):
    monkeypatch.setattr(Compiler, "has_openmp", lambda self: False)
    result = json.loads(run_calibrate("--json")[1])
    assert list(result["costs"]) == ["mul", "eval", "construct"]
    assert result["notes"] == ["sync is left out: the C compiler has no OpenMP"]


def test_a_backend_that_this_cpu_lacks_names_the_setting_that_works(run_calibrate, monkeypatch):
    monkeypatch.setattr(Runner, "can_run", lambda self, backend: backend == "scalar")
    status, output, errors = run_calibrate("--set", "vector=4")
    assert (status, output) == (2, "")
    assert "avx2, which this CPU cannot run" in errors and "vector = 1" in errors


def test_a_missing_compiler_is_a_clear_error(run_calibrate, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    status, output, errors = run_calibrate()
    assert (status, output) == (2, "")
    assert errors.startswith("isogc: error: $CC names")


class FixedTimers:
    def __init__(self, **cycles):
        self.cycles = cycles

    def probe(self, backend, name, calls):
        return Sample(1, self.cycles[name])

    def sync(self, backend):
        return Sample(1, 299.6)


@pytest.mark.parametrize(("step", "construct"), [(380, 40), (425, 75)])
def test_costs_and_overhead_follow_from_the_probes(workshop, step, construct):
    (build,) = workshop.library(chain_spec(431, 3, 2, vector=1)).builds
    meter = Meter(FixedTimers(mul=800, eval_1=50, construct=40, step=step, ends=1000), build)
    take_turns(meter.series, Budget(0))
    assert meter.costs() == Costs(100, (50,), construct, 300)
    # Two isogenies: one multiplication, and all the rest is in the two ends.
    assert walk_cycles(build, meter.costs(), on_team=False) + meter.overhead() == 100 + 1000


def test_a_prediction_stays_in_cycles_when_sync_is_left_out(workshop):
    build = workshop.library(FAMILIES["3"]).builds[0]
    costs = Costs(Fraction(101), (Fraction(53),), Fraction(47))
    with_sync = walk_cycles(build, replace(costs, sync=Fraction(9)), on_team=False)
    assert walk_cycles(build, costs, on_team=False) == pytest.approx(with_sync, rel=0.01)
