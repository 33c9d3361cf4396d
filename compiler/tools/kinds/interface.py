"""What the tools know of a library: its C functions, their buffers, their inputs and their right answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from typing import Any, Literal, NamedTuple

from ...ir.statements import Failure
from ..errors import CallError, NoInputError
from .codecs import Codec

Values = tuple[Any, ...]
# The outputs of one instance, or why it was refused.
Outcome = Values | Failure

_TRIES = 100


@dataclass(frozen=True)
class Parameter:
    name: str
    codec: Codec
    role: Literal["in", "out", "both"] = "in"
    secret: bool = False

    def encode_all(self, values: Sequence[Any]) -> bytes:
        """An error names the parameter."""
        try:
            return self.codec.encode_all(values)
        except CallError:
            raise
        except (TypeError, ValueError) as error:
            raise type(error)(f"{self.name}: {error}") from None


class Case(NamedTuple):
    """The inputs of one instance, and the random bytes that decide its outputs."""

    inputs: Values
    randomness: bytes = b""


@dataclass(frozen=True)
class Signature:
    """A C function whose parameters are all buffers. A batch takes `int *status, size_t n` besides."""

    name: str
    symbol: str
    parameters: tuple[Parameter, ...]
    batch: bool = field(default=False, kw_only=True)
    returns: Literal["status", "bool", "void"] = field(default="status", kw_only=True)

    @cached_property
    def inputs(self) -> tuple[Parameter, ...]:
        """In C's order, but those that are outputs too come last."""
        return tuple(p for role in ("in", "both") for p in self.parameters if p.role == role)

    @cached_property
    def outputs(self) -> tuple[Parameter, ...]:
        return tuple(p for p in self.parameters if p.role != "in")

    def buffers(self, instances: Sequence[Values]) -> list[bytes]:
        """Each parameter's bytes before a call. Those of a pure output are zero."""
        given = {p: p.encode_all([inputs[at] for inputs in instances]) for at, p in enumerate(self.inputs)}
        return [given.get(p, bytes(p.codec.size * len(instances))) for p in self.parameters]

    def outcomes(self, buffers: Sequence[bytes], statuses: Sequence[int]) -> list[Outcome]:
        """From each parameter's bytes after a call."""
        columns = [
            p.codec.decode_all(data, len(statuses))
            for p, data in zip(self.parameters, buffers, strict=True)
            if p.role != "in"
        ]
        return [Failure(s) if s else tuple(row) for s, *row in zip(statuses, *columns, strict=True)]


def _no_inputs(_: object) -> Values:
    return ()


@dataclass(frozen=True, kw_only=True)
class Function(Signature):
    """One of ours. A batch has the callables of its single form, which deal with one instance.

    `oracle` takes the inputs, then a source of bytes if `random_bytes`. It returns the outputs as the Python
    method does, or raises a ValueError with a `status`. A sampler has none, and `accepts` judges its outputs.
    """

    oracle: Callable[..., Any] | None = None
    accepts: Callable[..., bool] | None = None
    valid: Callable[[Random], Values] = _no_inputs  # typical inputs
    light: Callable[[Random], Values] | None = None  # valid ones that the oracle answers sooner
    vary: Callable[[Values, Random], Values] | None = None  # new secrets, where the time of a call is random
    edges: Callable[[Sequence[int]], Iterable[Values]] = _no_inputs  # valid or not, from extreme integers
    random_bytes: int = 0  # the bytes that it draws and that decide its outputs
    entries: tuple[str, ...] = ()  # the programs that one call runs
    random_entry: str | None = None  # the program in those whose path is random
    minor: bool = False  # whether it only repeats another's work, so that measuring it tells nothing new

    def and_batch(self) -> tuple["Function", "Function"]:
        return self, replace(self, name=f"{self.name}_batch", symbol=f"{self.symbol}_batch", batch=True)

    @property
    def single_name(self) -> str:
        return self.name.removesuffix("_batch") if self.batch else self.name

    @property
    def is_deterministic(self) -> bool:
        """In its outputs, even where the source of randomness is not ours."""
        return self.oracle is not None and not self.random_bytes

    def case(self, generator: Random, light: bool = False) -> Case:
        make = self.light if light and self.light else self.valid
        return Case(make(generator), generator.randbytes(self.random_bytes))

    def solved_case(self, generator: Random, light: bool = False) -> tuple[Case, Outcome | None]:
        """One that succeeds: in a toy field, a valid key may lead to a curve that has no seed."""
        for _ in range(_TRIES):
            case = self.case(generator, light)
            if not isinstance(expected := self.expected(case), Failure):
                return case, expected
        raise NoInputError(self.symbol)

    def expected(self, case: Case) -> Outcome | None:
        """None for a sampler."""
        if self.oracle is None:
            return None
        unread = bytearray(case.randomness)

        def draw(size: int) -> bytes:
            drawn, unread[:] = bytes(unread[:size]), unread[size:]
            assert len(drawn) == size, f"{self.name} draws more than its random_bytes"
            return drawn

        try:
            result = self.oracle(*case.inputs, *[draw] * bool(self.random_bytes))
        except ValueError as error:
            if (status := getattr(error, "status", None)) is None:
                raise
            return Failure(status)
        return tuple(result) if len(self.outputs) > 1 else (result,) * len(self.outputs)

    def is_right(self, outcome: Outcome, expected: Outcome | None) -> bool:
        if self.accepts:
            return not isinstance(outcome, Failure) and self.accepts(*outcome)
        return outcome == expected


@dataclass(frozen=True)
class Peer:
    """Another library's functions. They and their parameters have the names of ours that they match."""

    name: str
    functions: tuple[Signature, ...]
    same_outputs: bool = True


@dataclass(frozen=True)
class Interface:
    p: int
    functions: tuple[Function, ...]
    peers: Callable[[], Iterable[Peer]] = tuple

    @cached_property
    def by_name(self) -> Mapping[str, Function]:
        return {function.name: function for function in self.functions}
