"""No branch or address of the compiled code depends on kernel_x.

valgrind follows the optimised binary but cannot run AVX-512, so it sees the ifma backend emulated.
MemorySanitizer runs the real instructions, but on code that it has instrumented, and it does not look inside
assembly. Neither sees an instruction whose own time varies, such as a division or a masked store:
the last tests look for those.
"""

import re
import subprocess
from typing import NamedTuple

import pytest
from support.checks import expected, valid_instances
from support.programs import run_program
from support.specs import FAMILIES, preset
from support.workshop import EMULATED, NATIVE, installed, on_x86

from isogc.tools.binding import BACKENDS

DECLASSIFY = "-DISOGC_DECLASSIFY=declassify"
LEAK_STATUS = 99
SPECS = {**FAMILIES, "p751_4": preset("p751_4")}


class Valgrind(NamedTuple):
    cc: str

    def __str__(self):
        return f"valgrind-{self.cc}"

    def command(self, workshop, spec, backend):
        valgrind = installed("valgrind")
        program = workshop.program(spec, (*EMULATED, DECLASSIFY), self.cc, "taint.c")
        return [valgrind, "--quiet", f"--error-exitcode={LEAK_STATUS}", program, backend]


class MemorySanitizer(NamedTuple):
    level: str

    def __str__(self):
        return f"msan{self.level}"

    def command(self, workshop, spec, backend):
        flags = (self.level, "-fsanitize=memory", "-fno-sanitize-memory-param-retval", "-DWITH_MSAN")
        flags += ("-DISOGC_PORTABLE", DECLASSIFY, *(() if workshop.has_ifma() else ("-DISOGC_EMULATE",)))
        program = workshop.program(spec, flags, "clang-19", "taint.c")
        return ["env", f"MSAN_OPTIONS=exitcode={LEAK_STATUS}", program, backend]


CHECKERS = [Valgrind("gcc"), Valgrind("clang"), MemorySanitizer("-O0"), MemorySanitizer("-O2")]
# p751_4 has the formulas and the form of prime of 4_sike. Optimised code meets every family under valgrind.
CASES = [
    *((checker, name) for checker in CHECKERS[:2] for name in SPECS if name != "4_sike"),
    *((CHECKERS[2], name) for name in FAMILIES),
    *((CHECKERS[3], name) for name in ("2_single", "4", "4_sike", "7")),
]


@pytest.mark.parametrize(("checker", "name"), CASES, ids=str)
@pytest.mark.parametrize("backend", BACKENDS)
def test_nothing_depends_on_the_kernel(workshop, checker, name, backend):
    """One input is enough: a branch on the kernel is reported whichever way it goes."""
    spec = SPECS[name]
    instance = valid_instances(spec)[-1]
    run = run_program(checker.command(workshop, spec, backend), spec, instance)
    assert run.exit_status == 0, run.stderr
    assert run.outcome == expected(spec, instance)
    assert declassified(run) == 1 + spec.points


@pytest.mark.parametrize("checker", CHECKERS, ids=str)
@pytest.mark.parametrize("backend", BACKENDS)
def test_a_refused_kernel_reveals_only_the_status(workshop, checker, backend):
    spec = SPECS["4"]
    instance = valid_instances(spec)[0]._replace(kernel_x=(5, 7))
    run = run_program(checker.command(workshop, spec, backend), spec, instance)
    assert run.exit_status == 0, run.stderr
    assert run.outcome == expected(spec, instance) < 0
    assert declassified(run) == 0


@pytest.mark.parametrize("checker", CHECKERS, ids=str)
@pytest.mark.parametrize("backend", BACKENDS)
def test_a_planted_branch_is_caught(workshop, checker, backend):
    spec = SPECS["4"]
    run = run_program([*checker.command(workshop, spec, backend), "leak"], spec, valid_instances(spec)[0])
    assert run.exit_status == LEAK_STATUS, run.stderr
    assert re.search("uninitiali[sz]ed.value", run.stderr)


def disassembly(workshop, name, cc):
    binary = workshop.object_file(SPECS[name], NATIVE, cc)
    return subprocess.check_output([installed("objdump"), "-d", "--no-show-raw-insn", binary], text=True)


@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize("name", ["p751_4", "2_single", "7"])
def test_no_division_is_compiled(workshop, name, cc):
    mnemonics = set(re.findall(r"^ *[0-9a-f]+:\s+(\w+)", disassembly(workshop, name, cc), re.MULTILINE))
    assert any("mul" in mnemonic for mnemonic in mnemonics)
    assert [mnemonic for mnemonic in mnemonics if re.search("div|sqrt", mnemonic)] == []


@on_x86
@pytest.mark.parametrize("cc", ["gcc", "clang", "clang-19"])
def test_no_secret_masks_a_load_or_store(workshop, cc):
    pattern = r"<(?:ifma|avx2)_(?:select|swap|move_lanes)\S*>:\n(?:.+\n)+"
    functions = re.findall(pattern, disassembly(workshop, "2_single", cc))
    assert len(functions) >= 2
    assert [function for function in functions if re.search("maskmov|%k", function)] == []


def declassified(run):
    return int(re.search(r"declassified (\d+)", run.stderr)[1])
