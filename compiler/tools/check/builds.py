"""The ways in which `check` compiles and runs a library, and which of them this machine can do."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache as remembered
from typing import Literal

from ...backends.c_backend import runtime_source
from .. import cache
from ..errors import WrongResultError
from ..kinds import Case, Signature
from ..kinds.codecs import Octets
from ..kinds.interface import Parameter
from ..programs import Program, foreign_sources
from ..runner import CrashError, Request, Runner
from ..toolchain import Compiler, ToolchainError

FOUND = 99  # the exit status with which a checker reports

Checker = Literal["native", "emulated", "bounds", "sanitizers", "valgrind", "msan", "recorder"]

_LEVELS = ("-O0", "-O1", "-O2", "-O3", "-Os")
_NEWEST_CLANGS = tuple(f"clang-{version}" for version in range(30, 13, -1))
_LINES = ("-gdwarf-4", "-g1")  # valgrind cannot read all of DWARF 5
_DECLASSIFIED = "-DISOGC_DECLASSIFY=isogc_declassify"
_TAINTED = (_DECLASSIFIED, *_LINES)
_FLAGS: Mapping[Checker, tuple[str, ...]] = {
    "native": (),
    "emulated": ("-DISOGC_EMULATE", "-DISOGC_PORTABLE"),
    "bounds": (f"-DISOGC_FOUND={FOUND}",),
    "sanitizers": ("-fsanitize=address,undefined", "-fno-sanitize-recover=all", *_LINES),
    # valgrind runs one thread at a time, which a team must not take for a stall.
    "valgrind": ("-DISOGC_VALGRIND", "-DISOGC_EMULATE", "-DISOGC_PATIENCE=1e6", *_TAINTED),
    "msan": ("-DISOGC_MSAN", "-fsanitize=memory", "-fno-sanitize-memory-param-retval", *_TAINTED),
    "recorder": (_DECLASSIFIED,),
}
_CANARIES = tuple(
    Signature(name, f"isogc_{name}", (Parameter("secret", Octets(1), "both", secret=True),))
    for name in ("clean", "leaky")
)


@dataclass(frozen=True)
class Build:
    """The first of the candidates with which the checker works compiles it."""

    name: str
    checker: Checker
    level: str
    candidates: tuple[Compiler, ...] = field(repr=False)
    quick: bool = False

    @property
    def follows_secrets(self) -> bool:
        return self.checker in ("valgrind", "msan")

    @property
    def flags(self) -> tuple[str, ...]:
        return self.level, *_FLAGS[self.checker]

    def compiler(self) -> Compiler:
        """Raises ToolchainError with the reason why this machine cannot do this build."""
        if self.checker == "valgrind" and not shutil.which("valgrind"):
            raise ToolchainError("valgrind is not installed")
        installed = [compiler for compiler in self.candidates if shutil.which(compiler.command[0])]
        if not installed:
            raise ToolchainError(
                f"{'clang' if self.checker == 'msan' else self.candidates[0].command[0]} is not installed"
            )
        for compiler in installed:
            if self.checker in ("native", "emulated", "bounds", "recorder") or not _fault(
                self.checker, compiler
            ):
                return compiler
        raise ToolchainError(_fault(self.checker, installed[0]))

    def runner(self, program: Program) -> Runner:
        stack = program.sources.stack_bytes
        valgrind = (
            *(
                "valgrind",
                "--quiet",
                "--exit-on-first-error=yes",
                f"--error-exitcode={FOUND}",
                "--fair-sched=try",
            ),
            *(f"--main-stacksize={stack}", f"--max-stackframe={stack}", "--leak-check=no", "--vgdb=no"),
        )
        return Runner(program, valgrind if self.checker == "valgrind" else (), _environment())


def all_builds(own: Compiler) -> list[Build]:
    """The user's compiler stands for its family, and the other family joins it in the taint checks."""
    family = "clang" if is_clang(own) else "gcc"
    gccs = (own,) if family == "gcc" else (Compiler(("gcc",)),)
    clangs = (own,) * (family == "clang") + tuple(Compiler((name,)) for name in ("clang", *_NEWEST_CLANGS))
    # Newer versions of MemorySanitizer know more of the vector instructions.
    newest = (*clangs[: family == "clang"], *clangs[-len(_NEWEST_CLANGS) :], Compiler(("clang",)))

    def tainted(checker: Checker, name: str, candidates: Sequence[Compiler]) -> Iterator[Build]:
        for level in _LEVELS:
            quick = (checker, name, level) == ("valgrind", family, "-O2")
            yield Build(f"{checker}-{name}{level}", checker, level, tuple(candidates), quick)

    return [
        Build("native", "native", "-O2", (own,), quick=True),
        Build("emulated", "emulated", "-O2", (own,)),
        Build("bounds", "bounds", "-O2", (own,), quick=True),
        Build("sanitizers", "sanitizers", "-O1", (own, *gccs, *newest)),
        *tainted("valgrind", "gcc", gccs),
        *tainted("valgrind", "clang", clangs),
        *tainted("msan", "clang", newest),
    ]


def recorder(own: Compiler) -> Build:
    """It checks nothing itself: see transcripts.py."""
    return Build("recorder", "recorder", "-O2", (own,))


def is_clang(compiler: Compiler) -> bool:
    return "__clang__" in _macros(compiler)


def has_ifma(compiler: Compiler) -> bool:
    """Whether this CPU has it."""
    return "__x86_64__" in _macros(compiler) and "__AVX512IFMA__" in _macros(compiler, "-march=native")


def _environment() -> dict[str, str]:
    # Clang's own symbolizer is packaged apart from it, and without one a report has only addresses.
    symbolizer = shutil.which("addr2line")
    options = f"exitcode={FOUND}" + (f":external_symbolizer_path='{symbolizer}'" if symbolizer else "")
    return {
        "ASAN_OPTIONS": f"detect_leaks=0:{options}",
        "UBSAN_OPTIONS": options,
        "MSAN_OPTIONS": options,
        "OMP_WAIT_POLICY": "passive",
    }


@remembered
def _macros(compiler: Compiler, *flags: str) -> str:
    return compiler.run([*flags, "-dM", "-E", "-x", "c", os.devnull])


@remembered
def _fault(checker: Checker, compiler: Compiler) -> str:
    """Why the checker does not work with this compiler, if it does not. It must catch a planted leak."""
    build, name = Build("", checker, "-O0", ()), compiler.command[0]
    sources = foreign_sources(_CANARIES, runtime_source("tools/canary.h"))
    clean, leaky = (Request(canary, [Case((b"\1",))]) for canary in _CANARIES)
    try:
        program = Program(cache.compiled(sources.files, compiler, build.flags), sources)
    except ToolchainError:
        lacks = "valgrind/memcheck.h" if checker == "valgrind" else "the sanitizer's run-time library"
        return f"{name} cannot build for it; is {lacks} installed?"
    with build.runner(program) as runner:
        try:
            runner.call(clean)
        except WrongResultError:
            return f"it cannot run a trivial program from {name}"
        try:
            runner.call(leaky)
        except CrashError as crash:
            return "" if crash.status == FOUND else f"it crashes on a trivial program from {name}"
    return f"it misses a planted branch in a program from {name}" if build.follows_secrets else ""
