"""A compiled library's functions, on Python values."""

import ctypes
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..frontend.spec import ChainSpec, Spec
from ..ir.statements import Failure
from .errors import BatchError, CallError
from .kinds import Function, Outcome, Values, describe
from .kinds.codecs import Complex, Residue, Several

BACKENDS = ("ifma", "avx2", "scalar")


class Counts(NamedTuple):
    """Vector operations of the ifma backend."""

    madd52: int
    arithmetic: int
    permutes: int


class Compiled:
    """Has a method for each C function, which takes its inputs and returns its outputs, or else True.

    A batch takes a sequence for each input, or else the number of instances, and returns a list. Calls
    release the interpreter's lock. `symbols` reaches the C functions directly.
    """

    def __init__(self, spec: Spec, path: Path, report: Mapping[str, Any] | None = None) -> None:
        self.spec, self.report = spec, report or {}
        self.symbols = ctypes.CDLL(str(path))
        self._interface = describe(spec)
        self.p = self._interface.p
        for function in self._interface.functions:
            setattr(self, function.name, self._method(function))

    def __repr__(self) -> str:
        return (
            f"<{self.spec.kind} {self.spec.name} on {self.backend()}: {', '.join(self._interface.by_name)}>"
        )

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"this library has no function '{name}'", name=name, obj=self)

    def backend(self) -> str:
        function = self._common("backend")
        function.restype = ctypes.c_char_p
        name: bytes = function()
        return name.decode()

    def use_backend(self, name: str) -> None:
        """For all threads."""
        _raise_for(self._common("use_backend")(name.encode()))

    def backends(self) -> tuple[str, ...]:
        """Those that this build can run on this CPU, widest first."""
        current = self.backend()
        usable = tuple(name for name in BACKENDS if not self._common("use_backend")(name.encode()))
        self.use_backend(current)
        return usable

    def selftest(self) -> bool:
        _raise_for(self._run(f"{self.spec.name}_selftest", ()))
        return True

    def cores_used(self) -> int:
        """By this thread's last call."""
        return int(self._common("cores_used")())

    def take_counts(self) -> Counts:
        """This thread's operations since the last call. Needs a build with -DISOGC_COUNT."""
        counts = (ctypes.c_uint64 * len(Counts._fields))()
        self._common("counts")(counts)
        return Counts(*counts)

    def _common(self, suffix: str) -> Any:
        return self.symbols[f"{self.spec.name}_{suffix}"]

    def _method(self, function: Function) -> Callable[..., Any]:
        signature = _python_signature(function)

        def method(*arguments: Any, **named: Any) -> Any:
            given = signature.bind(*arguments, **named)
            given.apply_defaults()
            if not function.batch:
                (result,) = self._call(function, [given.args])
                if isinstance(result, CallError):
                    raise result
                return result
            results = self._call(function, _instances(function, given.args))
            if any(isinstance(result, CallError) for result in results):
                raise BatchError(results)
            return results

        outputs = ", ".join(parameter.name for parameter in function.outputs) or "True"
        method.__name__ = method.__qualname__ = function.name
        method.__doc__ = (
            f"Calls {function.symbol}, and returns {outputs}{' for each instance' * function.batch}."
        )
        method.__signature__ = signature  # type: ignore[attr-defined]
        return method

    def _call(self, function: Function, instances: Sequence[Values]) -> list[Any]:
        buffers = [buffer(data) for data in function.buffers(instances)]
        statuses = (ctypes.c_int * len(instances))()
        extra = (statuses, ctypes.c_size_t(len(instances))) if function.batch else ()
        status = self._run(function.symbol, (*buffers, *extra))
        # A batch that fails as a whole, for want of randomness, need not say so for each instance.
        outcomes = function.outcomes(
            [b.raw for b in buffers], statuses[:] if any(statuses) else [status] * len(instances)
        )
        for used in buffers:
            ctypes.memset(used, 0, len(used))
        return [_result(outcome) for outcome in outcomes]

    def _run(self, symbol: str, arguments: Sequence[object]) -> int:
        """With work space from the heap where the function can take it: a thread's stack may be small."""
        if "work_bytes" in self.report and hasattr(self.symbols, f"{symbol}_with"):
            symbol, arguments = (
                f"{symbol}_with",
                (ctypes.create_string_buffer(self.report["work_bytes"]), *arguments),
            )
        return int(self.symbols[symbol](*arguments))


class CompiledChain(Compiled):
    """A chain has one function, so the library itself can be called."""

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.chain(*arguments, **named)


def bind(spec: Spec, path: Path, report: Mapping[str, Any] | None = None) -> Compiled:
    return (CompiledChain if isinstance(spec, ChainSpec) else Compiled)(spec, path, report)


def _python_signature(function: Function) -> inspect.Signature:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = [
        inspect.Parameter(p.name, kind, default=inspect.Parameter.empty if p.codec.size else ())
        for p in function.inputs
    ]
    return inspect.Signature(parameters or [inspect.Parameter("n", kind)] * function.batch)


def _instances(function: Function, columns: Values) -> list[Values]:
    if not function.inputs:
        if columns[0] < 0:
            raise ValueError(f"n: expected a number of instances, not {columns[0]}")
        return [()] * int(columns[0])
    lists = [list(column) for column in columns]
    if len(set(map(len, lists))) > 1:
        lengths = (f"{len(values)} for {p.name}" for p, values in zip(function.inputs, lists, strict=True))
        raise ValueError(f"expected as many values for each input, not {' and '.join(lengths)}")
    return list(zip(*lists, strict=True))


def _result(outcome: Outcome) -> Any:
    if isinstance(outcome, Failure):
        return CallError(outcome)
    return outcome if len(outcome) > 1 else outcome[0] if outcome else True


def _raise_for(status: int) -> None:
    if status:
        raise CallError(status)


def buffer(data: bytes) -> "ctypes.Array[ctypes.c_char]":
    """Writable memory that holds exactly these bytes."""
    return ctypes.create_string_buffer(data, len(data))


def fp_bytes(p: int) -> int:
    return Residue(p).size


def encode(p: int, elements: Iterable[tuple[int, int]]) -> bytes:
    """Elements of Fp2, end to end."""
    return b"".join(map(Complex(p).encode, elements))


def decode(p: int, data: bytes) -> tuple[tuple[int, int], ...]:
    return Several(Complex(p), len(data) // Complex(p).size).decode(data)
