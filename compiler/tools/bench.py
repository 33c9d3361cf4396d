"""Time a generated library, or count its operations, on an input whose result the oracle confirms."""

import math
import platform
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from ..driver import Library
from ..frontend.spec import ChainSpec
from . import oracle
from .binding import CompiledChain, Counts, prime_of
from .instances import random_instance
from .multipliers import MULTIPLIERS
from .timers import Sample, Timers, timer_source
from .toolchain import Compiler, ToolchainError, write_sources

_SAMPLE_NANOSECONDS = 1e6  # short calls are repeated until a sample dwarfs the clock's own cost
_RUN_NANOSECONDS = 2e9
_FEWEST_ROUNDS, _MOST_ROUNDS = 5, 201


class WrongResultError(Exception):
    """The compiled code disagrees with the oracle, so its speed means nothing."""

    def __init__(self, name: str, backend: str) -> None:
        super().__init__(f"{name} on the {backend} backend disagrees with big-integer arithmetic")


@dataclass(frozen=True)
class Row:
    """What the compiler says about one call of a function on a backend."""

    library: str
    function: str
    backend: str
    lane_fill: float
    multiplier: str
    multiplies: int


@dataclass(frozen=True)
class Timing(Row):
    """Medians. The limit is the time of the multiplies alone; None where this CPU lacks the instruction."""

    cycles: int
    microseconds: float
    samples: int
    cycles_per_multiply: float | None
    limit_cycles: int | None
    times_limit: float | None


@dataclass(frozen=True)
class Count(Row):
    """Operations counted during a call. Only the ifma backend has counters; the others have None."""

    madd52: int | None = None
    arithmetic: int | None = None
    permutes: int | None = None


def cpu_model() -> str:
    try:
        lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    except OSError:
        lines = []
    facts = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    name = facts.get("model name") or platform.processor() or platform.machine()
    # Virtual machines often hide the generation in the name, but not in these numbers.
    known = "cpu family" in facts and "model" in facts
    return f"{name} (family {facts['cpu family']}, model {facts['model']})" if known else name


def time_library(spec: ChainSpec, library: Library, compiler: Compiler) -> list[Timing]:
    """Every backend that this CPU runs. They take turns, so that a disturbance reaches all alike."""
    p = prime_of(spec)
    instance = random_instance(p, spec.ell, spec.e, spec.points)
    expected = oracle.chain(p, spec.ell, spec.e, *instance)
    with TemporaryDirectory(prefix="isogc-") as directory:
        sources = {**library.files, "isogc-timers.c": timer_source(spec.name)}
        path = _compile(sources, compiler, Path(directory))
        chain, timers = _load(spec, path), Timers(path)

    def sample(backend: str, calls: int) -> Sample:
        chain.use_backend(backend)
        outcome = timers.chain(p, instance, calls)
        if outcome is None or outcome[1] != expected:
            raise WrongResultError(spec.name, backend)
        return outcome[0]

    backends = chain.backends()
    first = {backend: max(1.0, sample(backend, 2).nanoseconds) for backend in backends}
    calls = {backend: math.ceil(_SAMPLE_NANOSECONDS / first[backend]) for backend in backends}
    round_nanoseconds = sum(first[backend] * calls[backend] for backend in backends)
    rounds = min(_MOST_ROUNDS, max(_FEWEST_ROUNDS, int(_RUN_NANOSECONDS / round_nanoseconds)))

    samples: dict[str, list[Sample]] = {backend: [] for backend in backends}
    multiplies: dict[str, list[Sample | None]] = {backend: [] for backend in backends}
    for _ in range(rounds):
        for backend in backends:
            multiplies[backend].append(timers.multiply(backend))
            samples[backend].append(sample(backend, calls[backend]))
    return [summarise(_row(spec, library, name), samples[name], multiplies[name]) for name in backends]


def summarise(row: Row, calls: list[Sample], multiplies: list[Sample | None]) -> Timing:
    """Medians of the samples of a call and of one multiply instruction."""
    cycles = median(sample.cycles for sample in calls)
    measured = [sample.cycles for sample in multiplies if sample is not None]
    limit = median(measured) * row.multiplies if measured else None
    return Timing(
        **vars(row),
        cycles=round(cycles),
        microseconds=round(median(sample.nanoseconds for sample in calls) / 1000, 2),
        samples=len(calls),
        cycles_per_multiply=round(median(measured), 3) if measured else None,
        limit_cycles=round(limit) if limit else None,
        times_limit=round(cycles / limit, 2) if limit else None,
    )


def count_library(spec: ChainSpec, library: Library, compiler: Compiler) -> list[Count]:
    """Every backend in the file, whatever this CPU runs: ifma is emulated."""
    backends = [name for name in MULTIPLIERS if name in library.report["backends"]]
    counted = {"ifma": _count_ifma(spec, library, compiler)} if "ifma" in backends else {}
    return [
        Count(**vars(_row(spec, library, name)), **(counted[name]._asdict() if name in counted else {}))
        for name in backends
    ]


def _count_ifma(spec: ChainSpec, library: Library, compiler: Compiler) -> Counts:
    p = prime_of(spec)
    instance = random_instance(p, spec.ell, spec.e, spec.points)
    with TemporaryDirectory(prefix="isogc-") as directory:
        chain = _load(spec, _compile(library.files, compiler, Path(directory), "-DISOGC_COUNT"))
    chain.use_backend("ifma")
    try:
        result = chain(*instance)
    except oracle.ChainError as error:
        raise WrongResultError(spec.name, "ifma") from error
    if result != oracle.chain(p, spec.ell, spec.e, *instance):
        raise WrongResultError(spec.name, "ifma")
    return chain.take_counts()


def _compile(files: Mapping[str, str], compiler: Compiler, directory: Path, *flags: str) -> Path:
    return compiler.shared_library(write_sources(files, directory), directory / "chain.so", flags)


def _load(spec: ChainSpec, path: Path) -> CompiledChain:
    try:
        return CompiledChain(spec, path)
    except OSError as error:
        raise ToolchainError(f"cannot load what the C compiler built: {error}") from error


def _row(spec: ChainSpec, library: Library, backend: str) -> Row:
    facts = library.report["backends"][backend]
    return Row(
        spec.name, spec.name, backend, facts["lane_fill"], MULTIPLIERS[backend].name, facts["multiplies"]
    )
