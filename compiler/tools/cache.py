"""Generated and compiled files that outlive a run. Any number of processes and threads may share them.

An entry is a directory named after all that it depends on. It appears whole, by a rename, and never changes.
"""

import atexit
import fcntl
import os
import re
import shutil
import stat
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import TYPE_CHECKING

from ..frontend.printer import spec_lines
from ..frontend.spec import Spec
from .toolchain import Compiler, ToolchainError, write_sources

if TYPE_CHECKING:
    from ..driver import Library

_KEPT_SECONDS = 30 * 24 * 3600
_PREFIX = "isogc-"
_PRUNABLE = re.compile(rf"{_PREFIX}([0-9a-f]{{40}}(\.lock)?|(unfinished|unused)-\w{{8}})")
_ALL = ("isogc", "isogc.runtime", "isogc.templates")
_SOURCE_SUFFIXES = (".py", ".h", ".c", ".j2")


def cached(recipe: object, fill: Callable[[Path], object]) -> Path:
    """The entry for this recipe, whose repr must name it. `fill` writes its files, unless they exist."""
    root = _root()
    entry = root / f"{_PREFIX}{sha256(repr(recipe).encode()).hexdigest()[:40]}"
    if not entry.is_dir():
        with open(entry.with_suffix(".lock"), "w") as lock:
            with suppress(OSError):  # the lock only spares work, and some file systems have none
                fcntl.flock(lock, fcntl.LOCK_EX)
            if not entry.is_dir():
                _publish(entry, fill)
            entry.with_suffix(".lock").unlink(missing_ok=True)
        _prune(root)
    with suppress(OSError):
        os.utime(entry)
    return entry


def derived(
    spec: Spec, purpose: object, fill: Callable[[Path], object], packages: tuple[str, ...] = _ALL
) -> Path:
    """An entry that depends on the spec, and on the source of these parts of isogc."""
    return cached((_fingerprint(packages), spec_lines(spec), purpose), fill)


def _compile_library(spec: Spec) -> "Library":
    from ..driver import compile_library  # slow to import, and a cached load needs none of it

    return compile_library(spec)


def generated(spec: Spec, make: Callable[[Spec], "Library"] = _compile_library) -> dict[str, str]:
    """What `build` would write."""
    entry = derived(spec, "files", lambda directory: write_sources(make(spec).files, directory))
    return {path.name: path.read_text(encoding="utf-8") for path in sorted(entry.iterdir())}


def compiled(sources: Mapping[str, str], compiler: Compiler, flags: Sequence[str]) -> Path:
    """What the compiler makes of the .c files among these. Flags come last, so they may be libraries."""
    texts = sorted((name, text) for name, text in sources.items() if not name.endswith(".json"))

    def fill(directory: Path) -> None:
        compiler.run([*write_sources(dict(texts), directory), *flags, "-o", directory / "output"])
        if not (directory / "output").is_file():
            raise ToolchainError("the C compiler made no output", "is $CC gcc or clang?")

    return cached((compiler.identity(), tuple(flags), texts), fill) / "output"


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary directory in which programs can run."""
    with TemporaryDirectory(prefix=f"{_PREFIX}unfinished-", dir=_root()) as directory:
        yield Path(directory)


def _publish(entry: Path, fill: Callable[[Path], object]) -> None:
    with TemporaryDirectory(prefix=f"{_PREFIX}unfinished-", dir=entry.parent) as staging:
        (unfinished := Path(staging, "entry")).mkdir()
        fill(unfinished)
        for path in unfinished.iterdir():  # or a crash could leave the entry with empty files
            with open(path, "rb") as file:
                os.fsync(file.fileno())
        try:
            unfinished.rename(entry)
        except OSError:
            if not entry.is_dir():
                raise


def _prune(root: Path) -> None:
    for path in root.glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if _PRUNABLE.fullmatch(path.name) and path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                # It leaves by a rename too, so that nobody finds half of it.
                with TemporaryDirectory(prefix=f"{_PREFIX}unused-", dir=root) as grave:
                    path.rename(Path(grave, "entry"))


def _root() -> Path:
    """The user's cache if it is theirs alone to write, since its code gets run; or else a temporary one."""
    with suppress(OSError, RuntimeError):
        usual = os.environ.get("XDG_CACHE_HOME", "")
        root = Path(
            os.environ.get("ISOGC_CACHE")
            or Path(usual if os.path.isabs(usual) else Path.home() / ".cache", "isogc")
        )
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        facts = root.stat()
        private = facts.st_uid == os.geteuid() and not facts.st_mode & stat.S_IWOTH
        if private and os.access(root, os.W_OK) and not os.statvfs(root).f_flag & getattr(os, "ST_NOEXEC", 0):
            return root.resolve()
    return _temporary_root(os.getpid())


@cache
def _temporary_root(process: int) -> Path:
    root = Path(mkdtemp(prefix=_PREFIX))

    @atexit.register
    def remove() -> None:
        if process == os.getpid():  # a forked child leaves its parent's alone
            shutil.rmtree(root, ignore_errors=True)

    return root


@cache
def _fingerprint(packages: tuple[str, ...]) -> str:
    """Source changes more often than the version does."""
    digest = sha256()
    for package in packages:
        folder = Path(str(files(package)))
        for path in sorted(path for path in folder.rglob("*") if path.suffix in _SOURCE_SUFFIXES):
            digest.update(repr((path.relative_to(folder).as_posix(), path.read_bytes())).encode())
    return digest.hexdigest()
