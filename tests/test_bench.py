"""isogc bench. Nothing here depends on how fast the machine is."""

import json
from dataclasses import replace

import pytest
from support.specs import chain_spec
from support.workshop import installed

from isogc import driver
from isogc.cli import main
from isogc.tools import bench
from isogc.tools.timers import Sample
from isogc.tools.toolchain import ToolchainError, find_compiler

SPEC = replace(chain_spec(431, 3, 3, points=1), name="toy")
TEXT = "chain toy { p = 431 ell = 3 e = 3 points = 1 }"


@pytest.fixture
def run_bench(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(bench, "_MOST_ROUNDS", 5)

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
        assert row["backend"] == "scalar" or row["limit_cycles"] > 0


def test_table_covers_each_block_and_honours_cc(run_bench, monkeypatch):
    monkeypatch.setenv("CC", f"{installed('clang')} -Wall -Wextra -Werror")
    status, output, _ = run_bench("--set", "vector=1", text=f"{TEXT} chain other {{ p = 431 ell = 2 e = 4 }}")
    _, compiler, _, heading, *rows = output.splitlines()
    assert status == 0
    assert "clang" in compiler
    assert heading.split()[:4] == ["function", "backend", "cycles", "microseconds"]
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
    shorter_chain = workshop.library(replace(SPEC, e=2))
    monkeypatch.setattr(driver, "compile_library", lambda spec: shorter_chain)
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


def test_summary_takes_medians_and_compares_with_the_multiplier():
    row = bench.Row("toy", "toy", "avx2", 1.0, "vpmuldq", multiplies=4000)
    calls = [Sample(1000, 3000), Sample(90000, 270000), Sample(990, 2970)]
    timing = bench.summarise(row, calls, [Sample(0.2, 0.5), Sample(0.2, 0.5), Sample(9, 27)])
    assert (timing.cycles, timing.microseconds, timing.limit_cycles, timing.times_limit) == (
        3000,
        1,
        2000,
        1.5,
    )
    assert bench.summarise(row, calls, [None] * 3).times_limit is None
