"""Call a compiled chain from Python."""

import ctypes
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..frontend.spec import ChainSpec
from .fp2 import Pair
from .oracle import ChainError, Status
from .toolchain import Compiler, ToolchainError, write_sources

BACKENDS = ("ifma", "avx2", "scalar")


class Counts(NamedTuple):
    """Vector operations of the ifma backend."""

    madd52: int
    arithmetic: int
    permutes: int


def prime_of(spec: ChainSpec) -> int:
    if spec.p is None:
        raise ValueError(f"{spec.name} has no prime, so it can be planned but not run")
    return spec.p


def fp_bytes(p: int) -> int:
    return (p.bit_length() + 7) // 8


def encode(p: int, elements: Iterable[Pair]) -> bytes:
    return b"".join(part.to_bytes(fp_bytes(p), "little") for element in elements for part in element)


def decode(p: int, data: bytes) -> tuple[Pair, ...]:
    size = fp_bytes(p)
    parts = [int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size)]
    return tuple(zip(parts[::2], parts[1::2], strict=True))


def buffer(data: bytes) -> "ctypes.Array[ctypes.c_char]":
    """Writable memory that holds exactly these bytes."""
    return ctypes.create_string_buffer(data, len(data))


class CompiledChain:
    """A chain's shared library, on Python integers. `symbols` reaches its C functions directly."""

    def __init__(self, spec: ChainSpec, path: Path) -> None:
        self.spec = spec
        self.p = prime_of(spec)
        self.symbols = ctypes.CDLL(str(path))

    def __call__(
        self, a: Pair, kernel_x: Pair, points_x: Sequence[Pair] = ()
    ) -> tuple[Pair, tuple[Pair, ...]]:
        """Takes, returns and raises what oracle.chain does."""
        spec = self.spec
        if len(points_x) != spec.points:
            raise ValueError(f"{spec.name} pushes {spec.points} points, not {len(points_x)}")
        a_out, points = buffer(encode(self.p, [(0, 0)])), buffer(encode(self.p, points_x))
        status = self.symbols[spec.name](
            a_out, points if points_x else None, encode(self.p, [a]), encode(self.p, [kernel_x])
        )
        if status != 0:
            raise ChainError(Status(status))
        return decode(self.p, a_out.raw)[0], decode(self.p, points.raw)

    def backend(self) -> str:
        function = self.symbols[f"{self.spec.name}_backend"]
        function.restype = ctypes.c_char_p
        name: bytes = function()
        return name.decode()

    def use_backend(self, name: str) -> None:
        if not self._try_backend(name):
            raise ValueError(f"{self.spec.name} cannot run the backend '{name}' here")

    def backends(self) -> tuple[str, ...]:
        """Those that this build can run on this CPU, widest first."""
        current = self.backend()
        usable = tuple(name for name in BACKENDS if self._try_backend(name))
        self.use_backend(current)
        return usable

    def take_counts(self) -> Counts:
        """This thread's operations since the last call. Needs a build with -DISOGC_COUNT."""
        counts = (ctypes.c_uint64 * len(Counts._fields))()
        self.symbols[f"{self.spec.name}_counts"](counts)
        return Counts(*counts)

    def _try_backend(self, name: str) -> bool:
        status: int = self.symbols[f"{self.spec.name}_use_backend"](name.encode())
        return status == 0


def compile_chain(
    spec: ChainSpec, files: Mapping[str, str], compiler: Compiler, flags: Sequence[str] = ()
) -> CompiledChain:
    """Compiles the .c files among these and loads the result, leaving nothing on disk."""
    with TemporaryDirectory(prefix="isogc-") as directory:
        sources = write_sources(files, Path(directory))
        path = compiler.shared_library(sources, Path(directory, "chain.so"), flags)
        try:
            return CompiledChain(spec, path)
        except OSError as error:
            raise ToolchainError(f"cannot load what the C compiler built: {error}") from error
