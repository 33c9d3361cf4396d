"""A compiled library's functions, on Python values."""

import ctypes
import inspect
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..frontend.spec import ChainSpec, Spec
from .errors import BatchError, CallError
from .kinds import Function, Values, describe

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
        self._entries: dict[str, tuple[Callable[..., int], bool]] = {}  # and whether each takes work space
        self._idle_work: list[Any] = []  # one for each call that has run at the same time as the others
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
        signature, call = _python_signature(function), self._caller(function)
        arity = len(signature.parameters)

        def method(*arguments: Any, **named: Any) -> Any:
            if named or len(arguments) != arity:
                given = signature.bind(*arguments, **named)
                given.apply_defaults()
                arguments = given.args
            return call(arguments)

        outputs = ", ".join(parameter.name for parameter in function.outputs) or "True"
        method.__name__ = method.__qualname__ = function.name
        method.__doc__ = (
            f"Calls {function.symbol}, and returns {outputs}{' for each instance' * function.batch}."
        )
        method.__signature__ = signature  # type: ignore[attr-defined]
        return method

    def _caller(self, function: Function) -> Callable[[Values], Any]:
        """What need not be worked out for each call is worked out here."""
        parameters, symbol = function.parameters, function.symbol
        inputs = [(parameters.index(p), p.encode_all) for p in function.inputs]
        outputs = [(parameters.index(p), p.codec, p.codec.size) for p in function.outputs]

        def run(columns: Sequence[Sequence[Any]], count: int, *extra: object) -> tuple[int, list[bytes]]:
            """The status, and each output's bytes. C reads a pure input where it lies."""
            arguments: list[Any] = [b""] * len(parameters)
            for (at, encode_all), column in zip(inputs, columns, strict=True):
                arguments[at] = encode_all(column)
            for at, _, size in outputs:
                data, arguments[at] = arguments[at], (ctypes.c_char * (size * count))()
                arguments[at].raw = data
            status, written = self._run(symbol, (*arguments, *extra)), []
            for at, _, size in outputs:
                written.append(arguments[at].raw)
                arguments[at].raw = bytes(size * count)
            return status, written

        def single(values: Values) -> Any:
            status, written = run([(value,) for value in values], 1)
            if status:
                raise CallError(status)
            return _result([codec.decode(data) for (_, codec, _), data in zip(outputs, written, strict=True)])

        def batch(values: Values) -> list[Any]:
            columns, count = _columns(function, values)
            statuses = (ctypes.c_int * count)()
            status, written = run(columns, count, statuses, ctypes.c_size_t(count))
            decoded = (c.decode_all(data, count) for (_, c, _), data in zip(outputs, written, strict=True))
            results = list(map(_result, zip(*decoded, strict=True))) or [True] * count
            # A batch that fails as a whole, for want of randomness, need not say so for each instance.
            if any(failures := statuses[:]) or any(failures := [status] * count):
                raise BatchError([CallError(s) if s else r for s, r in zip(failures, results, strict=True)])
            return results

        return batch if function.batch else single

    def _run(self, symbol: str, arguments: Sequence[object]) -> int:
        """With work space from the heap where the function can take it: a thread's stack may be small."""
        if symbol not in self._entries:
            has_twin = "work_bytes" in self.report and hasattr(self.symbols, f"{symbol}_with")
            self._entries[symbol] = self.symbols[symbol + "_with" * has_twin], has_twin
        entry, takes_work = self._entries[symbol]
        if not takes_work:
            return entry(*arguments)
        try:
            work = self._idle_work.pop()
        except IndexError:
            work = ctypes.create_string_buffer(self.report["work_bytes"])
        status = entry(work, *arguments)
        self._idle_work.append(work)
        return status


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


def _columns(function: Function, values: Values) -> tuple[list[list[Any]], int]:
    """A batch's values for each input, and the number of instances."""
    if not function.inputs:
        if values[0] < 0:
            raise ValueError(f"n: expected a number of instances, not {values[0]}")
        return [], int(values[0])
    columns = [list(column) for column in values]
    if len(set(map(len, columns))) > 1:
        lengths = (f"{len(column)} for {p.name}" for p, column in zip(function.inputs, columns, strict=True))
        raise ValueError(f"expected as many values for each input, not {' and '.join(lengths)}")
    return columns, len(columns[0])


def _result(outputs: Sequence[Any]) -> Any:
    return tuple(outputs) if len(outputs) > 1 else outputs[0] if outputs else True


def _raise_for(status: int) -> None:
    if status:
        raise CallError(status)
