"""The user's present library, linked into a program that takes the same requests as ours."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ..backends.c_backend import runtime_source
from ..frontend.spec import Spec
from .errors import ToolError
from .kinds import Function, Peer, describe
from .programs import Program, foreign_sources
from .toolchain import Compiler, write_sources

_ARCHIVE = b"!<arch>\n"
_SHARED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")  # ELF, and both forms of Mach-O


def find_peer(spec: Spec, functions: Sequence[Function], path: Path) -> Peer:
    """With those of its functions that are in the file and match one of these."""
    try:
        content = path.read_bytes() if path.is_file() else b""
    except OSError as error:
        raise ToolError(f"cannot read {path}: {error.strerror}") from None
    if not content.startswith((_ARCHIVE, *_SHARED)):
        problem = "is not a shared library or an archive" if path.exists() else "does not exist"
        raise ToolError(f"{path} {problem}", "give --against the path of a .so or .a file")
    peers, wanted = list(describe(spec).peers()), {function.single_name for function in functions}
    if not peers:
        hint = (
            "--against takes PQCrypto-SIDH, the CSIDH reference, highctidh or dCTIDH, with their parameters"
        )
        raise ToolError(f"no library has an interface that matches '{spec.name}'", hint)
    for peer in peers:
        # A symbol's name is a C string in the file's string table.
        present = [function for function in peer.functions if f"{function.symbol}\0".encode() in content]
        if shared := tuple(function for function in present if function.name in wanted):
            return replace(peer, functions=shared)
    theirs = ", ".join(f"{function.symbol} for {function.name}" for function in peers[0].functions)
    raise ToolError(f"{path} has no function to compare with '{spec.name}'", f"{peers[0].name} has {theirs}")


def linker(peer: Peer, path: Path, compiler: Compiler) -> Callable[[Path], Program]:
    """Links in a directory, with a fresh copy of the library."""
    sources, original = foreign_sources(peer.functions), path.resolve()
    content = original.read_bytes()

    def archive(directory: Path) -> list[str | Path]:
        """Unlike a shared library, it does not name what it needs. Its assembly is often not relocatable."""
        source = write_sources({"peer_random.c": runtime_source("tools/peer_random.c")}, directory)
        copy = shutil.copy(original, directory / "peer.a")
        return [copy, *source, "-no-pie", *["-lgmp"] * (b"__gmp" in content)]

    def shared(directory: Path) -> list[str | Path]:
        (libraries := directory / "lib").mkdir()
        options = ["-rpath", str(libraries), "-rpath", str(original.parent)]
        options += ["--allow-shlib-undefined"] * content.startswith(_SHARED[0])  # as the loader does
        copy = shutil.copy(original, libraries / path.name)
        return [copy, *(flag for each in options for flag in ("-Xlinker", each))]

    def link(directory: Path) -> Program:
        library = (archive if content.startswith(_ARCHIVE) else shared)(directory)
        inputs = (*write_sources(sources.files, directory), *library)
        compiler.run(["-O2", *inputs, "-lm", "-pthread", "-o", directory / "peer"])
        return Program(directory / "peer", sources)

    return link
