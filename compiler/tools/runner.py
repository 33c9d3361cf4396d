"""Talks to a running program, so that a crash, a sanitizer or a peer's `exit` never reaches this process."""

import os
import selectors
import signal
import struct
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from tempfile import TemporaryFile
from typing import NamedTuple, Self

from ..ir.statements import Failure
from .binding import Counts
from .errors import WrongResultError
from .kinds import Case, Outcome, Signature
from .programs import Program
from .toolchain import ToolchainError

_MOST_BUFFERS = 6
_NUMBERS = 10 + _MOST_BUFFERS
_REQUEST = struct.Struct(f"=8s{_NUMBERS}Q")
_REPLY = struct.Struct("=2q4Q2d")


class Kind(IntEnum):
    ASK, CALL, TIME_CALL, TIME_PART, RECORD, REPLAY = range(6)


class CrashError(WrongResultError):
    """The program ended in the middle of a call. `log` is what it printed."""

    def __init__(self, status: int, log: str) -> None:
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        super().__init__(f"the compiled code stopped: {cause}\n{log}".rstrip())
        self.status, self.cause, self.log = status, cause, log

    def __reduce__(self) -> tuple[type[Self], tuple[int, str]]:
        return type(self), (self.status, self.log)


@dataclass(frozen=True)
class Request:
    """`calls` calls of a function, after `warm_calls` that do not count. A seed fixes what it draws."""

    function: Signature
    cases: Sequence[Case]
    backend: str = ""
    threads: int = 1
    seed: int = 0
    calls: int = 1
    warm_calls: int = 0
    timed: bool = False
    records: bool = False  # whether the reply has what the call declassifies
    transcript: bytes | None = None  # such a record, which then steers the call

    @property
    def kind(self) -> Kind:
        if self.transcript is not None:
            return Kind.REPLAY
        return Kind.RECORD if self.records else Kind.TIME_CALL if self.timed else Kind.CALL

    @property
    def buffers(self) -> list[bytes]:
        return self.function.buffers([case.inputs for case in self.cases])

    def packed(self, program: Program) -> bytes:
        randomness, buffers = b"".join(case.randomness for case in self.cases), self.buffers
        secret = sum(parameter.secret << at for at, parameter in enumerate(self.function.parameters))
        head = _pack(
            self.backend,
            self.kind,
            program.sources.functions.index(self.function.name),
            *(self.threads, len(self.cases), self.warm_calls, self.calls, self.seed),
            *(len(randomness), len(self.transcript or b""), secret),
            *map(len, buffers),
        )
        return b"".join((head, randomness, self.transcript or b"", *buffers))


class Reply(NamedTuple):
    """Of the last call; but `cores` is the fewest that ran one, and `nanoseconds` the mean."""

    status: int
    cores: int
    counts: Counts
    nanoseconds: float
    cycle: float  # in nanoseconds
    transcript_bytes: int
    outcomes: Sequence[Outcome] = ()
    buffers: Sequence[bytes] = ()
    transcript: bytes = b""


class Runner:
    """`launcher` is the command that the program runs under, if any."""

    def __init__(
        self, program: Program, launcher: Sequence[str] = (), environment: Mapping[str, str] | None = None
    ) -> None:
        self._program, self._log = program, TemporaryFile()  # noqa: SIM115
        variables = {"OMP_STACKSIZE": f"{program.sources.stack_bytes}B", **os.environ, **(environment or {})}
        try:
            self._process = subprocess.Popen(
                [*launcher, program.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env=variables,
            )
        except OSError as error:
            self._log.close()
            raise ToolchainError(f"cannot run what the C compiler built: {error.strerror}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        self._process.kill()
        self._log.close()
        with suppress(BrokenPipeError), self._process:  # closes its pipes, and waits
            pass

    def can_run(self, backend: str) -> bool:
        return not self._exchange(_pack(backend, Kind.ASK, 0, 1)).status

    def processors(self) -> int:
        """The CPUs that it may use, or 0 without OpenMP."""
        return self._exchange(_pack("", Kind.ASK, 0, 1)).cores

    def time_part(self, backend: str, timer: str, calls: int) -> Reply:
        index = self._program.sources.timers.index(timer)
        return self._exchange(_pack(backend, Kind.TIME_PART, index, 2, 0, 0, calls))

    def call(self, request: Request, seconds: float | None = None) -> Reply:
        """After a TimeoutError the runner is of no more use."""
        deadline = None if seconds is None else time.monotonic() + seconds
        reply, count = self._exchange(request.packed(self._program), deadline), len(request.cases)
        statuses = [-status for status in self._read(count)]
        buffers = [self._read(parameter.codec.size * count) for parameter in request.function.parameters]
        if not any(statuses):
            statuses = [reply.status] * count
        if unknown := {*statuses} - {0, *Failure}:
            raise WrongResultError(f"{request.function.symbol} returned {min(unknown)}")
        outcomes, transcript = (
            request.function.outcomes(buffers, statuses),
            self._read(reply.transcript_bytes),
        )
        return reply._replace(outcomes=outcomes, buffers=buffers, transcript=transcript)

    def _exchange(self, request: bytes, deadline: float | None = None) -> Reply:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # reading then finds out why
            self._process.stdin.write(request)
            self._process.stdin.flush()
        if deadline is not None:
            assert self._process.stdout
            with selectors.DefaultSelector() as selector:
                selector.register(self._process.stdout, selectors.EVENT_READ)
                if not selector.select(max(0, deadline - time.monotonic())):
                    raise TimeoutError
        status, cores, transcript_bytes, *counts, nanoseconds, cycle = _REPLY.unpack(self._read(_REPLY.size))
        return Reply(status, cores, Counts(*counts), nanoseconds, cycle, transcript_bytes)

    def _read(self, size: int) -> bytes:
        assert self._process.stdout
        data: bytes = self._process.stdout.read(size)
        if len(data) < size:
            status = self._process.wait()
            self._log.seek(0)
            raise CrashError(status, self._log.read().decode(errors="replace"))
        return data


def _pack(backend: str, *numbers: int) -> bytes:
    return _REQUEST.pack(backend.encode(), *numbers, *[0] * (_NUMBERS - len(numbers)))
