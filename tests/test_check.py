"""isogc check passes what the compiler makes, and catches each fault that is planted in it."""

import json
import re
from dataclasses import replace

import pytest
from support.specs import FAMILIES
from support.toys import TEAM, TOYS, run_command
from support.workshop import installed

from isogc import driver
from isogc.tools.check import builds, session
from isogc.tools.check.extremes import extreme_integers
from isogc.tools.toolchain import find_compiler

CHAIN = "chain toy { p = 2^216 * 3^137 - 1 ell = 4 e = 2 points = 1 vector = 1 }"
TAINT_BUILDS = ["valgrind-gcc-O2", "valgrind-clang-O0", "msan-clang-O0"]
# Each goes at the start of the runtime's decoding of an element, which kernel_x passes through.
LEAKS = {
    "branch": "static volatile int sink; if (BYTES[1] & 4) sink = 1;",
    "index": "static volatile uint8_t table[256]; table[0] = table[BYTES[1]];",
}
# In a kernel that runs only at the end, and where the result leaves. Each with a row that it has.
LATE_PLACES = {
    "scalar_divide_out": (r"ISOGC_CLAIM\(scalar_divide_out, 0, .*", "value"),
    "scalar_store": (r"void scalar_store\(.*\{", "a"),
}


@pytest.fixture
def check(tmp_path):
    def run(text, *arguments):
        status, output, errors = run_command(tmp_path, "check", text, "--json", "--jobs", 1, *arguments)
        report = json.loads(output)
        assert (status, errors) == (1 - report["passed"], "")
        if reasons := [build["reason"] for build in report["builds"] if build["status"] == "skipped"]:
            pytest.skip(reasons[0])
        return report

    return run


@pytest.fixture
def plant(monkeypatch):
    """Makes `check` see a library in whose C one pattern is replaced."""

    def substitute(pattern, replacement):
        def compile_library(spec):
            library = real(spec)
            text, count = re.subn(pattern, replacement, library.sources["toy.c"], count=1)
            assert count, f"the C has no {pattern}"
            return replace(library, sources={**library.sources, "toy.c": text})

        monkeypatch.setattr(driver, "compile_library", compile_library)

    real = driver.compile_library
    return substitute


def at_decoding(statements):
    pattern = r"rt_decode\(rt_element \*\w+, const uint8_t \*(\w+)\) \{"
    return pattern, lambda match: f"{match[0]} {{ {statements.replace('BYTES', match[1])} }}"


def failure(report):
    (build,) = report["builds"]
    assert (report["passed"], build["status"]) == (False, "failed")
    return build


@pytest.mark.parametrize("kind", TOYS)
def test_every_kind_passes(check, kind):
    report = check(TOYS[kind], "--build", "bounds,msan-clang-O0")
    bounds, msan = report["builds"]
    assert report["passed"] and report["unchecked"] == []
    assert bounds["claims"] > bounds["calls"] > msan["calls"] > 1


def test_the_vector_backends_and_their_batches_pass(check):
    report = check(TOYS["csidh"], "--set", "vector=8", "--build", "bounds")
    (build,) = report["builds"]
    assert build["status"] == "passed" and {"ifma", "scalar"} <= {*build["backends"]}
    assert "constant time: no valgrind or msan build ran" in report["unchecked"]


def test_a_team_is_checked_too(check):
    if not find_compiler().has_openmp():
        pytest.skip("needs OpenMP")
    report = check(TEAM, "--build", "valgrind-gcc-O2")
    assert report["passed"]
    assert (report["builds"][0]["cores"] == 2) != any("several cores" in gap for gap in report["unchecked"])


@pytest.mark.parametrize("build", TAINT_BUILDS)
@pytest.mark.parametrize("leak", LEAKS)
def test_a_planted_leak_is_caught(check, plant, leak, build):
    plant(*at_decoding(LEAKS[leak]))
    found = failure(check(TOYS["chain"], "--build", build))
    assert found["reason"] == "chain on scalar has a branch or an address that depends on a secret"
    assert "rt_decode" in found["log"] and "toy.c" in found["log"]


def test_a_branch_on_random_bytes_is_caught(check, plant):
    plant(
        r"rt_seed\(rt_stream \*\w+, const uint8_t \*(\w+).*\{",
        r"\g<0> static volatile int sink; if (*\1 & 1) sink = 1;",
    )
    assert (
        "validate"
        in failure(check(TOYS["csidh"], "--function", "validate", "--build", "msan-clang-O0"))["reason"]
    )


@pytest.fixture
def abridging(monkeypatch):
    monkeypatch.setattr(session, "_SECONDS_PER_MULTIPLY", {"valgrind": 1, "msan": 1})


def test_abridged_calls_pass_though_their_paths_are_random(check, abridging):
    (build,) = check(TOYS["csidh"], "--function", "action,validate", "--build", "msan-clang-O0")["builds"]
    assert build["status"] == "passed" and build["abridged"] == build["calls"] > 2


@pytest.mark.parametrize("build", ["valgrind-gcc-O2", "msan-clang-O0"])
@pytest.mark.parametrize("place", LATE_PLACES)
def test_a_leak_late_in_an_abridged_call_is_caught(check, plant, abridging, place, build):
    pattern, row = LATE_PLACES[place]
    plant(pattern, rf"\g<0> static volatile int sink; if (*(const uint8_t *){row} & 1) sink = 1;")
    found = failure(check(TOYS["chain"], "--build", build))
    assert "depends on a secret" in found["reason"] and place in found["log"]


def test_a_wrong_constant_is_caught(check, plant):
    plant(r"(scalar_import_scale\b[^;]*?0x[0-9a-f]*)([0-9a-f])", lambda m: f"{m[1]}{int(m[2], 16) ^ 1:x}")
    found = failure(check(CHAIN, "--build", "native"))
    assert found["reason"].endswith("on scalar disagrees with big-integer arithmetic")


def test_a_fault_on_one_extreme_operand_is_caught(check, plant):
    """Only the element p - 1 has these first bytes."""
    plant(*at_decoding("if (BYTES[0] == 0xfe && BYTES[1] == 0xff && BYTES[2] == 0xff) BYTES += 55;"))
    found = failure(check(CHAIN, "--build", "native"))
    assert str(2**216 * 3**137 - 2) in found["log"]


def test_a_write_on_an_error_is_caught(check, plant):
    plant(r"return rt_run\(RT_ENTRY_chain", r"*a_out = 1; \g<0>")
    assert failure(check(TOYS["chain"], "--build", "native"))["reason"].endswith(
        "writes to a_out on an error"
    )


def test_a_hang_is_a_failure(check, plant, monkeypatch):
    monkeypatch.setattr(session, "_HANG_SECONDS", 0.2)
    plant(r"return rt_run\(RT_ENTRY_chain", r"for (;;) RT_FENCE(); \g<0>")
    assert "does not finish" in failure(check(TOYS["chain"], "--build", "native"))["reason"]


def test_a_slow_build_says_what_it_left_unfinished(check, plant):
    plant(r"return rt_run\(RT_ENTRY_chain", r"for (;;) RT_FENCE(); \g<0>")
    arguments = ("--build", "msan-clang-O0", "--seconds", 0)
    report = check(TOYS["chain"], *arguments)
    assert report["passed"] and report["builds"][0]["status"] == "partial"
    assert "msan-clang-O0: the end of chain on scalar, for want of --seconds" in report["unchecked"]
    assert not check(TOYS["chain"], *arguments, "--strict")["passed"]


def test_a_read_past_a_buffer_is_caught(check, plant):
    plant(r"return rt_run\(RT_ENTRY_chain", r"(void)((const volatile uint8_t *)kernel_x)[4]; \g<0>")
    assert "heap-buffer-overflow" in failure(check(TOYS["chain"], "--build", "sanitizers"))["log"]


@pytest.mark.parametrize(
    ("vector", "tighten", "message"),
    [
        (
            1,
            lambda b: replace(b, values=tuple(value // 4 for value in b.values)),
            "a value is above the size",
        ),
        (4, lambda b: replace(b, high=b.high // 4), "a limb is outside the range"),
    ],
)
def test_a_false_claim_of_the_bounds_pass_is_caught(check, monkeypatch, workshop, vector, tighten, message):
    if vector > 1:
        workshop.on(FAMILIES["4"], "avx2")  # skips the test if this CPU lacks it

    def compile_library(spec):
        library = real(spec)
        target = library.targets[0]
        for name, steps in target.bounds.items():
            target.bounds[name] = tuple(replace(s, result=tuple(map(tighten, s.result))) for s in steps)
        return library

    real = driver.compile_library
    monkeypatch.setattr(driver, "compile_library", compile_library)
    found = failure(check(CHAIN, "--set", f"vector={vector}", "--build", "bounds"))
    assert "breaks a bound" in found["reason"] and message in found["log"]


def test_a_negative_result_on_scalar_is_caught(check, plant):
    """It is still right mod p, and small, but the next step would not lift it."""
    lower = "RT_SUBTRACT(r0.slot[0].part[0].word, r0.slot[0].part[0].word, rt_p, RT_WORDS);"
    plant(r"ISOGC_CLAIM\(scalar_\w+, 0, &r0\);", rf"{lower} \g<0>")
    found = failure(check(CHAIN, "--build", "bounds"))
    assert "breaks a bound" in found["reason"] and "a value lacks the sign" in found["log"]


def test_extreme_integers_fill_the_limbs_of_a_row(workshop):
    targets = workshop.library(FAMILIES["3"]).targets
    extremes = extreme_integers([target.layout for target in targets])
    assert {0, 1, targets[0].layout.p - 1} <= {*extremes}
    for layout in (target.layout for target in targets):
        lowest = {layout.working_limbs(x)[0] % 2**layout.radix for x in extremes}
        assert {2**layout.radix - 1, 2 ** (layout.radix - 1)} <= lowest


def test_every_level_of_both_compilers_is_planned():
    names = [build.name for build in builds.all_builds(find_compiler())]
    taints = ("valgrind-gcc", "valgrind-clang", "msan-clang")
    assert names[4:] == [f"{taint}-O{level}" for taint in taints for level in "0123s"]


def test_a_missing_tool_is_named_and_alone_passes_nothing(tmp_path, monkeypatch):
    installed("gcc")
    real = builds.shutil.which
    monkeypatch.setattr(builds.shutil, "which", lambda name: None if name == "valgrind" else real(name))
    status, output, _ = run_command(tmp_path, "check", TOYS["chain"], "--build", "bounds,valgrind-gcc-O[01]")
    assert status == 0 and output.endswith("toy passed\n")
    assert "not checked: valgrind-gcc-O0, valgrind-gcc-O1: valgrind is not installed" in output
    assert run_command(tmp_path, "check", TOYS["chain"], "--build", "valgrind").status == 1


def test_an_unknown_build_is_refused(tmp_path):
    status, output, errors = run_command(tmp_path, "check", TOYS["chain"], "--build", "bound")
    assert (status, output) == (2, "") and "did you mean 'bounds'" in errors
