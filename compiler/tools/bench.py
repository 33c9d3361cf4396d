"""Time a library's functions on inputs whose results are checked."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..driver.chain import Build, ChainLibrary
from ..frontend.spec import ChainSpec
from .against import find_peer, linker
from .errors import ToolError
from .kinds import Function
from .meter import Meter, probes
from .probes import Timers, timed_program
from .programs import Program
from .runner import Runner
from .subject import Row, Subject
from .summary import comparison, prediction, timing
from .timers import Budget, Series, copier, fresh_copies, take_turns
from .toolchain import Compiler, openmp_flags
from .workload import Workload


@dataclass(frozen=True)
class Options:
    backends: Sequence[str] = ()  # by default, all that run here
    budget: Budget = field(default_factory=Budget)
    instances: int | None = None  # of a batch; by default, as many as fill the lanes of all its cores
    predicts: bool = True
    against: Path | None = None


@dataclass(frozen=True)
class _Entry:
    """A row that waits for its samples. It has no series if this machine has too few cores."""

    function: Function
    backend: str
    cores: int
    instances: int
    series: Series | None


def time_library(
    subject: Subject, functions: Sequence[Function], compiler: Compiler, options: Options
) -> list[Row]:
    """Each function on each backend that this CPU runs: on one core, and then on all that it can use."""
    workload = Workload(subject)
    with ExitStack() as stack:
        theirs = _peer_series(subject, functions, compiler, options, workload, stack)
        builds = _predicted_builds(subject, options)
        program = bench_program(subject, compiler, builds)
        runners = stack.enter_context(fresh_copies(copier(program), options.budget.copies))
        timers, entries, meters = Timers(runners[0]), [], {}
        backends = runnable(subject, runners[0], options.backends)
        for function, backend in ((function, backend) for function in functions for backend in backends):
            for cores in sorted({1, subject.cores(function, backend)}):
                instances, series = instances_for(subject, function, backend, cores, options), None
                if cores <= max(1, timers.processors):
                    series, runner = workload.series(function, runners, backend, cores, instances)
                if cores == 1 and backend in builds:
                    meters[backend] = Meter(Timers(runner), builds[backend])
                entries.append(_Entry(function, backend, cores, instances, series))
        multiplies = {backend: Series(partial(timers.multiply, backend)) for backend in backends}
        parts = (series for meter in meters.values() for series in meter.series)
        calls = (entry.series for entry in entries if entry.series)
        take_turns([*multiplies.values(), *parts, *calls, *theirs.values()], options.budget)

    rows = []
    alone = {(e.function.name, e.backend): e.series.samples for e in entries if e.cores == 1 and e.series}
    for entry in entries:
        function, backend = entry.function, entry.backend
        row = subject.row(function, backend) | {"cores": entry.cores, "instances": entry.instances}
        samples = entry.series.samples if entry.series else []
        row |= timing(row, samples, alone[function.name, backend], multiplies[backend].samples)
        row |= prediction(row, builds.get(backend), meters.get(backend))
        if theirs:
            row |= comparison(
                row, theirs[function.single_name].samples if function.single_name in theirs else []
            )
        if not entry.series:
            row["note"] = f"not measured: {entry.cores} cores needed, {timers.processors} available"
        elif function.entries and subject.cores(function, backend) == 1 < subject.spec.cores:
            row["note"] = "no team: more cores would not be faster"
        rows.append(row)
    return rows


def _peer_series(
    subject: Subject,
    functions: Sequence[Function],
    compiler: Compiler,
    options: Options,
    workload: Workload,
    stack: ExitStack,
) -> dict[str, Series]:
    if not options.against:
        return {}
    peer, ours = find_peer(subject.spec, functions, options.against), {f.name: f for f in subject.functions}
    runners = stack.enter_context(
        fresh_copies(linker(peer, options.against, compiler), options.budget.copies)
    )
    return {theirs.name: workload.peer_series(ours[theirs.name], runners, peer) for theirs in peer.functions}


def bench_program(subject: Subject, compiler: Compiler, builds: dict[str, Build]) -> Program:
    flags = openmp_flags(subject.spec.cores, compiler)
    parts = [(build.target, probes(build)) for build in builds.values()]
    return timed_program(subject.spec.name, subject.files, subject.functions, parts, compiler, flags)


def runnable(subject: Subject, runner: Runner, asked: Sequence[str]) -> list[str]:
    usable = [backend for backend in subject.backends if runner.can_run(backend)]
    if lacking := [backend for backend in asked if backend not in usable]:
        message = f"{subject.name} cannot run the {lacking[0]} backend on this CPU"
        raise ToolError(message, f"choose from {', '.join(usable)}, or count operations with --count")
    return [backend for backend in usable if backend in asked or not asked]


def instances_for(subject: Subject, function: Function, backend: str, cores: int, options: Options) -> int:
    return (options.instances or subject.lanes(function, backend) * cores) if function.batch else 1


def _predicted_builds(subject: Subject, options: Options) -> dict[str, Build]:
    if not (options.predicts and isinstance(subject.spec, ChainSpec)):
        return {}
    assert isinstance(subject.library, ChainLibrary)
    return {build.target.layout.name: build for build in subject.library.builds}
