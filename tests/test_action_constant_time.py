"""No branch or address depends on a key or a random byte, and what is declassified does not tell keys apart.

valgrind follows the optimised binary, with ifma emulated. MemorySanitizer runs the real instructions.
"""

import ctypes
import re
import subprocess
from itertools import product
from random import Random
from statistics import fmean, variance

import pytest
from support.action_calls import HOOKS, any_backend, extreme_keys, mixed_cases, public, source_of
from support.action_programs import program, run_cases, usual_object
from support.actions import SMALL, TOYS
from support.workshop import EMULATED, installed

from isogc.tools.binding import BACKENDS

LEAK_STATUS = 99


def valgrind(workshop, spec, threads=1):
    """A SMALL spec has the build that other tests run; any other gets one with ifma emulated."""
    build = () if spec in SMALL.values() else ((*EMULATED, *HOOKS), installed("clang"))
    checker = [
        "env",
        f"OMP_NUM_THREADS={threads}",
        "OMP_WAIT_POLICY=passive",
        installed("valgrind"),
        "--quiet",
        f"--error-exitcode={LEAK_STATUS}",
    ]
    return [*checker, program(workshop, spec, "action_taint.c", *build)]


def valgrind_on_threads(workshop, spec):
    """Only then does a backend's forked code run."""
    return valgrind(workshop, spec, 2)


def memory_sanitizer(workshop, spec):
    flags = (
        "-O0",
        "-fsanitize=memory",
        "-fno-sanitize-memory-param-retval",
        "-DWITH_MSAN",
        "-DISOGC_PORTABLE",
    )
    flags += (*HOOKS, *(() if workshop.has_ifma() else ("-DISOGC_EMULATE",)))
    checked = program(workshop, spec, "action_taint.c", flags, installed("clang-19"))
    return ["env", f"MSAN_OPTIONS=exitcode={LEAK_STATUS}", checked]


CASES = [
    *product([valgrind], SMALL.values(), ("avx2", "scalar")),
    *product([valgrind_on_threads], SMALL.values(), ["scalar"]),
    *product([valgrind], [TOYS["batched"]], BACKENDS),
    *product([memory_sanitizer], [*SMALL.values(), TOYS["one_point"], TOYS["dummy_free"]], BACKENDS),
]


def case_id(value):
    return getattr(value, "name", None) or getattr(value, "__name__", None)


@pytest.mark.parametrize(("checker", "spec", "backend"), CASES, ids=case_id)
def test_nothing_depends_on_a_secret(workshop, checker, spec, backend):
    publics, keys, answers = (column[:8] for column in mixed_cases(spec))
    done, results = run_cases(checker(workshop, spec), backend, publics, keys)
    assert done.returncode == 0, done.stderr.decode()[:4000]
    assert results == answers[:2] + answers


@pytest.mark.parametrize("checker", [valgrind, memory_sanitizer])
def test_a_planted_branch_is_caught(workshop, checker):
    done, _ = run_cases(checker(workshop, SMALL["small_ctidh"]), "scalar", [], [], "leak")
    assert done.returncode == LEAK_STATUS
    assert re.search(b"uninitiali[sz]ed.value", done.stderr)


@pytest.mark.parametrize("spec", SMALL.values(), ids=SMALL)
def test_extreme_keys_reveal_the_same(workshop, spec):
    """A taint checker cannot see a wrong rate of success, but it would change how much is revealed.

    In a batch of CTIDH, the first key has only the least prime, and the last one here only the greatest.
    """
    calls = any_backend(workshop, spec)
    counts = (ctypes.c_long * 2).in_dll(calls.library.symbols, "revealed")
    source, keys = source_of(Random(4).randbytes), extreme_keys(spec)
    if spec.kind != "csidh":
        keys.append(tuple(keys[0][i] for span in spec.spans for i in reversed(span)))

    def revealed(key):
        counts[:] = 0, 0
        with calls.on_threads(1):
            assert isinstance(calls.action(public(spec, 0), key, "action_from", [source]), int)
        return counts[:]

    runs = 3 if spec.kind == "dctidh" else 500
    first, *others = (list(zip(*(revealed(key) for _ in range(runs)), strict=True)) for key in keys)
    assert (variance(first[0]) == 0) == (spec.kind == "dctidh")
    for other in others:
        for ours, theirs in zip(first, other, strict=True):
            assert abs(fmean(ours) - fmean(theirs)) <= 5 * ((variance(ours) + variance(theirs)) / runs) ** 0.5


@pytest.mark.parametrize("spec", SMALL.values(), ids=SMALL)
def test_the_runtime_divides_only_public_counts(workshop, spec):
    """The checkers do not see a division. The compiler itself refuses one on a program's secrets."""
    command = [installed("objdump"), "-d", "--no-show-raw-insn", usual_object(workshop, spec)]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    functions = dict(re.findall(r"^[0-9a-f]+ <(\w+)\S*>:\n((?:.+\n)+)", listing, re.MULTILINE))
    dividing = {name for name, body in functions.items() if re.search(r":\s+\w*(div|sqrt)", body)}
    assert "rt_sample_key" in functions
    assert {name for name in dividing if not name.startswith(BACKENDS)} <= {"rt_run_batch"}
