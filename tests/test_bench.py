"""isogc bench. Nothing here depends on how fast the machine is."""

import json
import os
import shlex
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace

import pytest
from support.actions import block
from support.toys import TEAM, TOYS, run_command
from support.workshop import installed

from isogc.ir.field import Field
from isogc.ir.interpreter import Machine
from isogc.tools import runner, subject
from isogc.tools.instances import random_instance
from isogc.tools.toolchain import Compiler, ToolchainError, find_compiler

WIDE = TOYS["chain"].replace("vector = 1", "")


@pytest.fixture
def bench(tmp_path):
    return lambda *arguments, text=WIDE: run_command(tmp_path, "bench", text, "--seconds", 0, *arguments)


def rows_of(ran):
    assert (ran.status, ran.errors) == (0, "")
    return json.loads(ran.output)["rows"]


def test_json_has_a_row_for_each_native_backend(bench, workshop):
    ran = bench("--json")
    rows, result = rows_of(ran), json.loads(ran.output)
    assert result["format"] == 1 and result["cpu"] and result["compiler"] == find_compiler().version()
    assert tuple(row["backend"] for row in rows) == workshop.chain(block(WIDE), "scalar").backends()
    for row in rows:
        facts = workshop.library(block(WIDE)).report["backends"][row["backend"]]
        assert (row["library"], row["function"]) == ("toy", "toy")
        assert (row["multiplies"], row["lane_fill"]) == (facts["multiplies"], facts["lane_fill"])
        assert row["cycles"] > 0 and row["microseconds"] > 0
        assert (row["cores"], row["samples"], row["gain"], row["fallbacks"], row["note"]) == (
            1,
            5,
            None,
            0,
            None,
        )
        error = 100 * (row["predicted_cycles"] / row["cycles"] - 1)
        assert row["error_percent"] == pytest.approx(error, rel=0.01, abs=0.2)
        assert row["backend"] == "scalar" or row["limit_cycles"] > 0


@pytest.mark.parametrize("kind", [kind for kind in TOYS if kind != "chain"])
def test_every_function_of_every_kind_has_a_row(bench, workshop, kind):
    rows = rows_of(bench("--json", "--batch", 3, text=TOYS[kind]))
    header = workshop.library(block(TOYS[kind])).sources["toy.h"]
    declared = {word for word in header.replace("(", " ").split() if word.startswith("toy")}
    helpers = (
        "_with",
        "_from",
        "backend",
        "selftest",
        "cores_used",
        "counts",
        "montgomery",
        "source",
        ".h",
        ".c",
    )
    assert {row["function"] for row in rows} == {name for name in declared if not name.endswith(helpers)} - (
        {"toy"} if "chain" not in kind else set()
    )
    for row in rows:
        assert row["cycles"] > 0 and row["instances"] == (3 if row["function"].endswith("_batch") else 1)


def test_each_sample_of_an_action_has_a_fresh_key_and_seed(bench, monkeypatch):
    requests, call = [], runner.Runner.call
    monkeypatch.setattr(runner.Runner, "call", lambda self, r: requests.append(r) or call(self, r))
    (row,) = rows_of(bench("--json", "--function", "toy_action", text=TOYS["csidh"]))
    sampled = requests[-row["samples"] :]
    assert (
        row["samples"] == len({r.cases[0].inputs[1] for r in sampled}) == len({r.seed for r in sampled}) == 15
    )


def test_table_covers_each_block_and_honours_cc(bench, monkeypatch):
    monkeypatch.setenv("CC", f"{installed('clang')} -Wall -Wextra -Werror")
    text = f"{WIDE} chain scalar_work {{ p = 431 ell = 2 e = 4 }}"
    status, output, errors = bench("--set", "vector=1", text=text)
    assert (status, errors) == (0, "")
    _, compiler, _, heading, *rows = output.splitlines()
    assert "clang" in compiler
    assert heading.split()[:4] == ["function", "backend", "cycles", "predicted"]
    assert [row.split()[:2] for row in rows] == [["toy", "scalar"], ["scalar_work", "scalar"]]


def test_count_covers_every_backend_on_any_cpu(bench):
    ifma, avx2, scalar = rows_of(bench("--count", "--json"))
    assert ifma["madd52"] == ifma["multiplies"] > 0
    assert ifma["arithmetic"] > 0 and ifma["permutes"] > 0
    assert [(row["backend"], row["madd52"]) for row in (avx2, scalar)] == [("avx2", None), ("scalar", None)]
    assert bench("--count", "--backend", "scalar").output.split()[-3:] == ["-", "-", "-"]


def test_the_emulated_count_of_a_random_action_is_the_same_each_time(bench):
    arguments = ("--count", "--json", "--set", "vector=8", "--backend", "ifma", "--function", "action_batch")
    (first,), (second,) = (rows_of(bench(*arguments, text=TOYS["csidh"])) for _ in range(2))
    assert first == second and first["madd52"] >= first["multiplies"] > 0


def test_static_counts_need_no_compiler_and_match_the_interpreter(bench, workshop, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    (row,) = rows_of(bench("--static", "--json", "--backend", "scalar"))
    program, (a, kernel_x, points_x) = (
        workshop.library(block(WIDE)).targets[-1].program,
        random_instance(431, 3, 3, 1),
    )
    machine = Machine(
        program, Field(431, 2), [{"a_out": [0], "points_x": [*points_x], "a": [a], "kernel_x": [kernel_x]}]
    )
    assert machine.run("chain") == [0]
    products = Counter()
    for kernel in program.kernels():
        products.update([product.is_square for product in kernel.products] * machine.calls[kernel.name, 1])
    assert (row["multiplications"], row["squarings"], row["gcds"]) == (products[False], products[True], 1)


@pytest.mark.parametrize("arguments", [(), ("--count",)])
def test_wrong_code_is_not_measured(bench, workshop, monkeypatch, tmp_path, arguments):
    monkeypatch.setenv("ISOGC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(subject, "compile_library", lambda spec: workshop.library(replace(spec, e=2)))
    status, output, errors = bench(*arguments, text=WIDE if arguments else TOYS["chain"])
    assert (status, output) == (1, "")
    assert "disagrees with big-integer arithmetic" in errors


def test_drivers_make_their_calls_alone(bench, tmp_path):
    status, output, _ = bench(
        "--drivers", tmp_path / "a b", "--function", "action,keygen", text=TOYS["csidh"]
    )
    commands = [shlex.split(line) for line in output.splitlines()]
    assert status == 0 and [os.path.basename(call) for _, call in commands] == [
        "toy_keygen.scalar.call",
        "toy_action.scalar.call",
    ]
    assert subprocess.run([*commands[1], "3"], capture_output=True, check=True).stdout == b""
    with open(commands[1][1], "r+b") as call:  # its last byte is an exponent
        call.seek(-1, os.SEEK_END)
        call.write(b"\x7f")
    assert b"status -8" in subprocess.run(commands[1], capture_output=True, check=False).stderr


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"CC": "", "PATH": ""}, "no C compiler found"),
        ({"CC": "no-such-compiler -O1"}, "$CC names 'no-such-compiler'"),
        ({"CC": "'cc"}, "cannot read $CC"),
        ({"CC": "false"}, "the C compiler failed with status 1"),
        ({"CC": "true"}, "the C compiler made no output"),
    ],
)
def test_a_missing_or_broken_compiler_is_a_clear_error(bench, monkeypatch, environment, message):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    status, output, errors = bench()
    assert (status, output) == (2, "")
    assert errors.startswith(f"isogc: error: {message}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--backend", "avx"), "did you mean 'avx2'"),
        (("--set", "vector=1", "--backend", "ifma"), "choose from scalar"),
        (("--function", "action"), "no function here is named 'action'"),
        (("--seconds", "nan"), "must be from 0"),
        (("--batch", 0), "must be from 1"),
        (("--count", "--against", "lib.so"), "not allowed with"),
    ],
)
def test_bad_options_are_refused(bench, arguments, message):
    status, output, errors = bench(*arguments)
    assert (status, output) == (2, "") and message in errors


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
def test_a_team_has_a_row_of_its_own(bench):
    alone, team = rows_of(bench("--json", text=TEAM))
    assert (alone["cores"], team["cores"]) == (1, 2)
    assert (alone["samples"], alone["fallbacks"], alone["predicted_gain"]) == (5, 0, None)
    assert team["predicted_gain"] == round(alone["predicted_cycles"] / team["predicted_cycles"], 2)
    # A busy machine may give no team at all.
    assert team["gain"] is not None if team["samples"] else team["note"].startswith("not measured")


def lasting_threads(pid):
    """A thread that has been joined is still listed for a moment."""
    for _ in range(100):
        if (count := len(os.listdir(f"/proc/{pid}/task"))) == 1:
            break
        time.sleep(0.02)
    return count


@pytest.mark.usefixtures("openmp")
def test_no_thread_outlasts_its_sample(bench, monkeypatch):
    """It would spin on a CPU that the next sample's team needs."""
    call, threads = runner.Runner.call, set()

    def watched(self, request):
        reply = call(self, request)
        threads.add(lasting_threads(self._process.pid))
        return reply

    monkeypatch.setattr(runner.Runner, "call", watched)
    assert rows_of(bench("--json", text=TEAM)) and threads == {1}


@pytest.mark.usefixtures("openmp")
def test_a_batch_fills_all_its_cores(bench):
    rows = rows_of(bench("--json", "--set", "cores=2", "--function", "action_batch", text=TOYS["csidh"]))
    assert [(row["cores"], row["instances"]) for row in rows] == [(1, 1), (2, 2)]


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
    prefix = (
        ["env", "OMP_THREAD_LIMIT=1"] if limit == "threads" else [installed("taskset"), "-c", str(cpus[0])]
    )
    command = [*prefix, sys.executable, "-m", "isogc", "bench", path, "--seconds", "0"]
    *_, alone, team, last = subprocess.check_output(command, text=True).splitlines()
    assert alone.split()[2] == "1" and alone.split()[5] != "-"
    _, _, cores, gain, predicted_gain, cycles, predicted, error, *_ = team.split()
    assert (cores, gain, cycles, error) == ("2", "-", "-", "-")
    assert "-" not in (predicted_gain, predicted)
    assert last.startswith("note: toy on scalar: not measured") and last.endswith(note)


@pytest.mark.usefixtures("openmp")
def test_a_team_that_does_not_pay_has_a_note_and_no_row(bench):
    (row,) = rows_of(bench("--json", "--set", "cores=2", text=TOYS["chain"]))
    assert (row["cores"], row["note"]) == (1, "no team: more cores would not be faster")


def test_a_team_needs_openmp(bench, monkeypatch):
    assert not Compiler(("false",)).has_openmp()
    monkeypatch.setattr(Compiler, "has_openmp", lambda self: False)
    status, output, errors = bench(text=TEAM)
    assert (status, output) == (2, "")
    assert "cores = 2 needs OpenMP" in errors and "--set cores=1" in errors
