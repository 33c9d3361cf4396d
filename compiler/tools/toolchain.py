"""Find the user's C compiler and run it."""

import os
import platform
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from .errors import ToolError

_USUAL_NAMES = ("cc", "gcc", "clang")
_OPENMP_USER = "#include <omp.h>\nint threads(void) { return omp_get_max_threads(); }\n"


class ToolchainError(ToolError):
    """There is no C compiler, or it failed."""


@dataclass(frozen=True)
class Compiler:
    """gcc or clang. The command may carry arguments, as $CC may."""

    command: tuple[str, ...]

    def version(self) -> str:
        return self.run(["--version"]).partition("\n")[0]

    def identity(self) -> tuple[object, ...]:
        """Changes when the compiler does, or the machine that it is for. Finding it runs nothing."""
        program = Path(shutil.which(self.command[0]) or self.command[0]).resolve()
        facts = program.stat()
        return (
            self.command,
            str(program),
            facts.st_size,
            facts.st_mtime_ns,
            platform.machine(),
            platform.libc_ver(),
        )

    def run(self, arguments: Sequence[str | Path]) -> str:
        """Returns the standard output; raises ToolchainError with the diagnostics on a failure."""
        command = [*self.command, *map(str, arguments)]
        try:
            done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        except OSError as error:
            raise ToolchainError(f"cannot run the C compiler '{command[0]}': {error.strerror}") from error
        if done.returncode != 0:
            summary = f"the C compiler failed with status {done.returncode}: {shlex.join(command)}"
            raise ToolchainError(f"{summary}\n{done.stderr}".rstrip())
        return done.stdout

    def shared_library(self, sources: Sequence[Path], output: Path, flags: Sequence[str] = ()) -> Path:
        self.run(["-O2", "-fPIC", "-shared", *flags, *sources, "-o", output])
        return output

    def has_openmp(self) -> bool:
        """clang takes -fopenmp even where its header and library are not installed."""
        with TemporaryDirectory(prefix="isogc-") as directory:
            sources = write_sources({"openmp.c": _OPENMP_USER}, Path(directory))
            try:
                self.shared_library(sources, Path(directory, "openmp.so"), ["-fopenmp"])
            except ToolchainError:
                return False
        return True


def find_compiler() -> Compiler:
    """$CC if it is set, or else the first of cc, gcc and clang on the PATH."""
    try:
        chosen = tuple(shlex.split(os.environ.get("CC", "")))
    except ValueError as error:
        raise ToolchainError(f"cannot read $CC as a command: {error}") from error
    if chosen:
        if shutil.which(chosen[0]) is None:
            raise ToolchainError(f"$CC names '{chosen[0]}', which is not a program on the PATH")
        return Compiler(chosen)
    for name in _USUAL_NAMES:
        if shutil.which(name):
            return Compiler((name,))
    raise ToolchainError("no C compiler found; install gcc or clang, or name one in $CC")


def available_cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def openmp_flags(cores: int, compiler: Compiler) -> tuple[str, ...]:
    if cores > 1 and not compiler.has_openmp():
        raise ToolchainError(
            f"cores = {cores} needs OpenMP, but the C compiler cannot build with -fopenmp; "
            "install its OpenMP library, name another compiler in $CC, or use --set cores=1"
        )
    return ("-fopenmp",) * (cores > 1)


def write_sources(files: Mapping[str, str], directory: Path) -> list[Path]:
    """Writes the files and returns the paths of those to compile."""
    for name, text in files.items():
        (directory / name).write_text(text, encoding="utf-8")
    return [directory / name for name in files if name.endswith(".c")]
