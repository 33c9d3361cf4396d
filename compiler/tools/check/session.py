"""Puts one build of a library through the trials."""

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from threading import Event
from typing import Literal

from ...driver import Library
from ...ir.statements import Failure
from ..errors import WrongResultError
from ..kinds import Case, Outcome
from ..runner import CrashError, Reply, Request, Runner
from ..toolchain import ToolchainError
from . import claims
from .builds import FOUND, Build
from .programs import compile_build, is_emulated
from .transcripts import Transcripts
from .trials import Trial

_EMULATION_COST = 30  # about how many times as long an emulated multiply takes
_UNOPTIMISED_COST = 30
_SECONDS_PER_MULTIPLY = {"valgrind": 5e-8, "msan": 2e-9}
_WHOLE_CALL_SHARE, _SHORTEST_ABRIDGED = 1 / 60, 0.1  # of a build's time; and in seconds
_HANG_SECONDS, _HANG_SECONDS_PER_MULTIPLY = 20, 1e-7  # a hundred times what a native call needs
_FINDINGS = {
    "bounds": "breaks a bound",
    "sanitizers": "has undefined behaviour",
    "valgrind": "has a branch or an address that depends on a secret",
    "msan": "has a branch or an address that depends on a secret",
}


@dataclass
class Result:
    """`partial` found no fault, but left some essential call unfinished. `skipped` could not run at all."""

    build: str
    status: Literal["passed", "partial", "failed", "skipped"] = "passed"
    compiler: str | None = None
    backends: list[str] = field(default_factory=list)
    emulated: bool = False  # whether ifma's instructions were
    calls: int = 0
    abridged: int = 0  # of those calls
    cores: int = 1
    unfinished: list[str] = field(default_factory=list)
    reason: str | None = None
    log: str | None = None
    claims: int | None = None


@dataclass(frozen=True)
class Examination:
    """What all builds share. `trials` waits for the oracle."""

    library: Library
    trials: Callable[[], Sequence[Trial]]
    transcripts: Transcripts
    seconds: float
    stop: Event


def run_build(build: Build, examination: Examination) -> Result:
    try:
        compiler = build.compiler()
    except ToolchainError as error:
        return Result(build.name, "skipped", reason=str(error))
    result = Result(build.name, compiler=compiler.version(), emulated=is_emulated(build, compiler))
    try:
        program = compile_build(build, examination.library)
    except ToolchainError as error:
        if build.checker == "native":
            raise
        result.status, result.reason, result.log = "failed", "the library does not compile", str(error)
        return result
    with ExitStack() as stack:
        _Session(build, examination, lambda: stack.enter_context(build.runner(program)), result).run()
    return result


class _Session:
    def __init__(
        self, build: Build, examination: Examination, start: Callable[[], Runner], result: Result
    ) -> None:
        self.build, self.examination, self.start, self.result = build, examination, start, result
        self.runner = start()

    def run(self) -> None:
        result, examination, doing = self.result, self.examination, "the library"
        trials, stop = examination.trials(), examination.stop
        try:
            names = (code.single.layout.name for code in examination.library.assembly.codes)
            result.backends = [name for name in names if self.runner.can_run(name)]
            processors = max(1, self.runner.processors())
            due = [t for t in trials if t.backend in result.backends and (t.cores == 1 or processors > 1)]
            # Cheap calls go first, and each may take half of what is left: so as many as can will finish.
            due.sort(key=lambda trial: (self._is_spare(trial), self._cost(trial)))
            essential, deadline = (
                sum(trial.essential for trial in due),
                time.monotonic() + examination.seconds,
            )
            for trial in due:
                doing = str(trial)
                left = deadline - time.monotonic()
                if stop.is_set() or (self._is_spare(trial) and (left <= 0 or self.build.follows_secrets)):
                    break
                if not self._try(trial, left / (2 if essential > 1 else 1)) and trial.essential:
                    result.status = "partial"
                    result.unfinished += [doing] * (doing not in result.unfinished)
                essential -= trial.essential
            if self.build.checker == "bounds":
                reply = self.runner.call(Request(claims.COUNT_CLAIMS, [Case(())], result.backends[-1]))
                result.claims = int.from_bytes(reply.buffers[0], sys.byteorder)
        except CrashError as crash:
            finding = _FINDINGS.get(self.build.checker) if crash.status == FOUND else None
            result.status, result.log = "failed", crash.log or None
            result.reason = f"{doing} {finding or f'crashed ({crash.cause})'}"
        except WrongResultError as error:
            result.status, result.reason, result.log = (
                "failed",
                f"{doing} {error}",
                "\n".join(getattr(error, "__notes__", ())) or None,
            )

    def _is_spare(self, trial: Trial) -> bool:
        """Whether it may be left out. A leak shows whichever way its branch goes, so one input finds it."""
        return not trial.essential and self.build.checker != "native"

    def _cost(self, trial: Trial) -> float:
        return trial.multiplies * (_EMULATION_COST if self.result.emulated and trial.backend == "ifma" else 1)

    def _is_abridged(self, trial: Trial) -> bool:
        """By an estimate, so that every run does the same. Several cores would declassify in any order."""
        if not self.build.follows_secrets or trial.cores > 1:
            return False
        slowdown = _UNOPTIMISED_COST if self.build.level == "-O0" else 1
        seconds = self._cost(trial) * slowdown * _SECONDS_PER_MULTIPLY[self.build.checker]
        return seconds > max(self.examination.seconds * _WHOLE_CALL_SHARE, _SHORTEST_ABRIDGED)

    def _try(self, trial: Trial, seconds: float) -> bool:
        """Whether the call finished in time."""
        cases, seed = [case for case, _ in trial.solved], self.examination.trials().index(trial)
        request = Request(trial.function, cases, trial.backend, trial.cores, seed)
        if self._is_abridged(trial):
            request = self.examination.transcripts.replaying(request)
        is_native = self.build.checker == "native"
        limit = (
            _HANG_SECONDS + _HANG_SECONDS_PER_MULTIPLY * trial.multiplies if is_native else max(1, seconds)
        )
        try:
            reply = self.runner.call(request, limit)
        except TimeoutError:
            if is_native:
                raise WrongResultError(f"does not finish in {limit:.0f} seconds") from None
            self.runner.stop()
            self.runner = self.start()
            return False
        if request.transcript is None:
            _judge(trial, request, reply)
        elif reply.transcript != request.transcript:
            raise WrongResultError("takes another path than the values that it declassifies determine")
        else:
            self.result.abridged += 1
        self.result.calls, self.result.cores = self.result.calls + 1, max(self.result.cores, reply.cores)
        return True


def _judge(trial: Trial, request: Request, reply: Reply) -> None:
    function, count = trial.function, len(trial.solved)
    for (case, expected), outcome in zip(trial.solved, reply.outcomes, strict=True):
        if not function.is_right(outcome, expected):
            error = WrongResultError("disagrees with big-integer arithmetic")
            for label, values in (("inputs", case.inputs), ("expected", expected), ("got", outcome)):
                error.add_note(f"{label}: {_text(values)}")
            raise error
    failed = [at for at, outcome in enumerate(reply.outcomes) if isinstance(outcome, Failure)]
    if bool(reply.status) != bool(failed):
        raise WrongResultError("returns a status that its instances do not have")
    for parameter, before, after in zip(function.parameters, request.buffers, reply.buffers, strict=True):
        size = parameter.codec.size
        for at in range(count) if parameter.role == "in" else failed:
            if before[at * size : (at + 1) * size] != after[at * size : (at + 1) * size]:
                raise WrongResultError(
                    f"writes to {parameter.name}{' on an error' * (parameter.role != 'in')}"
                )


def _text(value: Outcome | bytes | int | None) -> str:
    if isinstance(value, Failure):
        return f"the error {value.name}"
    if isinstance(value, tuple):
        return f"({', '.join(map(_text, value))})"
    return "a legal key" if value is None else value.hex() if isinstance(value, bytes) else str(value)
