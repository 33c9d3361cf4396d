"""isogc bench. Nothing here depends on how fast the machine is."""

import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
from support.specs import chain_spec
from support.workshop import installed

from isogc.cli import main
from isogc.tools import bench, timers
from isogc.tools.timers import Sample
from isogc.tools.toolchain import Compiler, ToolchainError, find_compiler

SPEC = replace(chain_spec(431, 3, 3, points=1), name="toy")
TEXT = "chain toy { p = 431 ell = 3 e = 3 points = 1 }"
# Free hand-overs make a team pay, however small the numbers are.
TEAM = "chain toy { p = 16 * 3^13 - 1 ell = 3 e = 13 vector = 1 cores = 2 costs { mul = 2 sync = 0 } }"


@pytest.fixture
def run_bench(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(timers, "_MOST_ROUNDS", 5)

    def run(*arguments, text=TEXT):
        path = tmp_path / "toy.isog"
        path.write_text(text)
        status = main(["bench", str(path), *arguments])
        return status, *capsys.readouterr()

    return run


def test_json_has_a_row_for_each_native_backend(run_bench, workshop):
    status, output, errors = run_bench("--json")
    result = json.loads(output)
    assert (status, errors) == (0, "")
    assert result["cpu"] and result["compiler"] == find_compiler().version()
    assert tuple(row["backend"] for row in result["rows"]) == workshop.chain(SPEC, "scalar").backends()
    for row in result["rows"]:
        facts = workshop.library(SPEC).report["backends"][row["backend"]]
        assert (row["library"], row["function"]) == ("toy", "toy")
        assert (row["multiplies"], row["lane_fill"]) == (facts["multiplies"], facts["lane_fill"])
        assert row["cycles"] > 0 and row["microseconds"] > 0
        assert (row["cores"], row["gain"], row["fallbacks"], row["note"]) == (1, None, 0, None)
        error = 100 * (row["predicted_cycles"] / row["cycles"] - 1)
        assert row["error_percent"] == pytest.approx(error, rel=0.01, abs=0.2)
        assert row["backend"] == "scalar" or row["limit_cycles"] > 0


def test_table_covers_each_block_and_honours_cc(run_bench, monkeypatch):
    monkeypatch.setenv("CC", f"{installed('clang')} -Wall -Wextra -Werror")
    status, output, _ = run_bench("--set", "vector=1", text=f"{TEXT} chain other {{ p = 431 ell = 2 e = 4 }}")
    _, compiler, _, heading, *rows = output.splitlines()
    assert status == 0
    assert "clang" in compiler
    assert heading.split()[:4] == ["function", "backend", "cycles", "predicted"]
    assert [row.split()[:2] for row in rows] == [["toy", "scalar"], ["other", "scalar"]]


def test_count_covers_every_backend_on_any_cpu(run_bench):
    status, output, _ = run_bench("--count", "--json")
    ifma, avx2, scalar = json.loads(output)["rows"]
    assert status == 0
    assert ifma["madd52"] == ifma["multiplies"] > 0
    assert ifma["arithmetic"] > 0 and ifma["permutes"] > 0
    assert [(row["backend"], row["madd52"]) for row in (avx2, scalar)] == [("avx2", None), ("scalar", None)]


def test_count_without_ifma_prints_dashes(run_bench):
    status, output, _ = run_bench("--count", "--set", "vector=1")
    assert status == 0
    assert output.splitlines()[-1].split()[-3:] == ["-", "-", "-"]


@pytest.mark.parametrize("arguments", [(), ("--count",)])
def test_wrong_code_is_not_measured(run_bench, workshop, monkeypatch, arguments):
    monkeypatch.setattr(bench, "compile_library", lambda spec: workshop.library(replace(spec, e=2)))
    status, output, errors = run_bench(*arguments)
    assert (status, output) == (1, "")
    assert "disagrees with big-integer arithmetic" in errors


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"CC": "", "PATH": ""}, "no C compiler found"),
        ({"CC": "no-such-compiler -O1"}, "$CC names 'no-such-compiler'"),
        ({"CC": "'cc"}, "cannot read $CC"),
        ({"CC": "false"}, "the C compiler failed with status 1"),
        ({"CC": "true"}, "cannot load what the C compiler built"),
    ],
)
def test_a_missing_or_broken_compiler_is_a_clear_error(run_bench, monkeypatch, environment, message):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    status, output, errors = run_bench()
    assert (status, output) == (2, "")
    assert errors.startswith(f"isogc: error: {message}")


def test_compiler_diagnostics_reach_the_user(tmp_path):
    source = tmp_path / "broken.c"
    source.write_text("#error something is amiss\n")
    with pytest.raises(ToolchainError, match="something is amiss"):
        find_compiler().shared_library([source], tmp_path / "broken.so")


@pytest.fixture
def openmp():
    if not find_compiler().has_openmp():
        pytest.skip("needs OpenMP")


@pytest.mark.usefixtures("openmp")
def test_a_team_has_a_row_of_its_own(run_bench):
    status, output, _ = run_bench("--json", text=TEAM)
    alone, team = json.loads(output)["rows"]
    assert (status, alone["cores"], team["cores"]) == (0, 1, 2)
    assert (alone["samples"], alone["fallbacks"], alone["predicted_gain"]) == (5, 0, None)
    assert team["predicted_gain"] == round(alone["predicted_cycles"] / team["predicted_cycles"], 2)
    # A busy machine may give no team at all.
    assert team["gain"] is not None if team["samples"] else team["note"].startswith("predicted only")


@pytest.mark.usefixtures("openmp")
@pytest.mark.parametrize(
    ("limit", "note"),
    [("threads", "samples fell back to one core"), ("cpus", "2 cores needed, 1 available")],
)
def test_a_team_that_cannot_run_is_only_predicted(tmp_path, limit, note):
    cpus = sorted(os.sched_getaffinity(0))
    if limit == "threads" and len(cpus) < 2:
        pytest.skip("needs two CPUs")
    (path := tmp_path / "toy.isog").write_text(TEAM)
    # OpenMP reads its limits once, so they need a new process.
    prefix = (
        ["env", "OMP_NUM_THREADS=1"] if limit == "threads" else [installed("taskset"), "-c", str(cpus[0])]
    )
    command = [*prefix, sys.executable, "-m", "isogc", "bench", path]
    *_, alone, team, last = subprocess.check_output(command, text=True).splitlines()
    assert alone.split()[2] == "1" and alone.split()[5] != "-"
    _, _, cores, gain, predicted_gain, cycles, predicted, error, *_ = team.split()
    assert (cores, gain, cycles, error) == ("2", "-", "-", "-")
    assert "-" not in (predicted_gain, predicted)
    assert last.startswith("note: toy on scalar: predicted only") and last.endswith(note)


@pytest.mark.usefixtures("openmp")
def test_a_team_that_does_not_pay_has_a_note_and_no_row(run_bench):
    status, output, _ = run_bench("--json", "--set", "cores=2", "--set", "vector=1")
    (row,) = json.loads(output)["rows"]
    assert (status, row["cores"], row["note"]) == (0, 1, "no team: more cores would not be faster")


def test_a_team_needs_openmp(run_bench, monkeypatch):
    assert not Compiler(("false",)).has_openmp()
    monkeypatch.setattr(Compiler, "has_openmp", lambda self: False)
    status, output, errors = run_bench(text=TEAM)
    assert (status, output) == (2, "")
    assert "cores = 2 needs OpenMP" in errors and "--set cores=1" in errors


PREDICTION = bench.Prediction("toy", "toy", "avx2", 1.0, "vpmuldq", 4000, 1, {}, 0, 2850, None)


def test_summary_takes_medians_and_compares_with_the_multiplier_and_the_prediction():
    calls = [Sample(1000, 3000), Sample(90000, 270000), Sample(990, 2970)]
    timing = bench.summarise(PREDICTION, calls, calls, [Sample(0.2, 0.5), Sample(0.2, 0.5), Sample(9, 27)])
    assert (timing.cycles, timing.microseconds, timing.error_percent) == (3000, 1, -5)
    assert (timing.limit_cycles, timing.times_limit) == (2000, 1.5)
    assert bench.summarise(PREDICTION, calls, calls, []).times_limit is None


def test_a_fallback_to_one_core_is_not_the_teams_time():
    row, alone = replace(PREDICTION, cores=2), [Sample(1000, 3000)] * 2
    timing = bench.summarise(row, [*alone, Sample(700, 2000, cores=2)], alone, [Sample(0.2, 0.5)])
    assert (timing.cycles, timing.gain, timing.limit_cycles) == (2000, 1.5, 1000)
    assert (timing.samples, timing.fallbacks, timing.note) == (1, 2, "2 of 3 samples fell back to one core")
    nothing = bench.summarise(row, alone, alone, [])
    assert (nothing.cycles, nothing.gain, nothing.error_percent) == (None, None, None)
