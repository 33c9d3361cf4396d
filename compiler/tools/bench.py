"""Time a generated library, or count its operations, on an input whose result the oracle confirms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median

from ..driver import Library
from ..driver.chain import Build, compile_library
from ..frontend.spec import ChainSpec
from . import oracle
from .binding import Counts, compile_chain, prime_of
from .calibrate import Meter, costs_json, probes, walk_cycles
from .errors import CallError
from .instances import random_instance
from .multipliers import MULTIPLIERS
from .timers import Sample, Series, Timers, for_timing, median_cycles, take_turns
from .toolchain import Compiler, ToolchainError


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
class Prediction(Row):
    """A call on so many cores, from the costs measured in this run and the overhead around the walk."""

    cores: int
    costs: dict[str, int | list[int]]
    overhead_cycles: int
    predicted_cycles: int
    predicted_gain: float | None


@dataclass(frozen=True)
class Timing(Prediction):
    """Medians, or None where nothing was measured. The limit is the time of the multiplies alone."""

    cycles: int | None
    microseconds: float | None
    error_percent: float | None
    gain: float | None
    samples: int
    fallbacks: int
    cycles_per_multiply: float | None
    limit_cycles: int | None
    times_limit: float | None
    note: str | None


@dataclass(frozen=True)
class Count(Row):
    """Operations counted during a call. Only the ifma backend has counters; the others have None."""

    madd52: int | None = None
    arithmetic: int | None = None
    permutes: int | None = None


def time_library(spec: ChainSpec, compiler: Compiler) -> list[Timing]:
    """Every backend that this CPU runs, on one core and then on its team."""
    if spec.cores > 1 and not compiler.has_openmp():
        raise ToolchainError(
            f"cores = {spec.cores} needs OpenMP, but the C compiler cannot build with -fopenmp; "
            "install its OpenMP library, name another compiler in $CC, or use --set cores=1"
        )
    p, timed = prime_of(spec), for_timing(spec)
    instance = random_instance(p, spec.ell, spec.e, spec.points)
    expected = oracle.chain(p, spec.ell, spec.e, *instance)
    library = compile_library(timed)
    builds = {build.target.layout.name: build for build in library.builds}
    timers = Timers(timed, library, {name: probes(builds[name]) for name in builds}, compiler, spec.cores > 1)

    def sample(backend: str, cores: int, calls: int) -> Sample:
        timers.compiled.use_backend(backend)
        outcome = timers.chain(instance, calls, cores)
        if outcome is None or outcome[1] != expected:
            raise WrongResultError(spec.name, backend)
        return outcome[0]

    backends = timers.compiled.backends()
    meters = {name: Meter(timers, builds[name]) for name in backends}
    multiplies = {name: Series(partial(timers.multiply, name)) for name in backends}
    calls = {
        (name, cores): Series.of_calls(partial(sample, name, cores))
        for name in backends
        for cores in sorted({1, builds[name].cores})
        if cores <= max(1, timers.processors)
    }
    parts = (series for meter in meters.values() for series in meter.series)
    take_turns([*multiplies.values(), *parts, *calls.values()])

    rows = []
    for name in backends:
        for prediction in _predictions(_row(spec, library, name), builds[name], meters[name]):
            series = calls.get((name, prediction.cores))
            samples, note = series.samples if series else [], None
            if not series:
                note = f"predicted only: {prediction.cores} cores needed, {timers.processors} available"
            elif builds[name].cores == 1 < spec.cores:
                note = "no team: more cores would not be faster"
            rows.append(
                summarise(prediction, samples, calls[name, 1].samples, multiplies[name].samples, note)
            )
    return rows


def _predictions(row: Row, build: Build, meter: Meter) -> list[Prediction]:
    costs, overhead = meter.costs(), meter.overhead()
    totals = {cores: walk_cycles(build, costs, cores > 1) + overhead for cores in sorted({1, build.cores})}
    return [
        Prediction(
            **vars(row),
            cores=cores,
            costs=costs_json(costs),
            overhead_cycles=overhead,
            predicted_cycles=cycles,
            predicted_gain=round(totals[1] / cycles, 2) if cores > 1 else None,
        )
        for cores, cycles in totals.items()
    ]


def summarise(
    row: Prediction,
    calls: Sequence[Sample],
    one_core: Sequence[Sample],
    multiplies: Sequence[Sample],
    note: str | None = None,
) -> Timing:
    """Medians of the samples of a call and of one multiply instruction. Fallbacks do not count."""
    kept = [sample for sample in calls if sample.cores == row.cores]
    cycles = median_cycles(kept) if kept else None
    multiply = median_cycles(multiplies) if multiplies else None
    limit = multiply * row.multiplies / row.cores if multiply else None
    if fallbacks := len(calls) - len(kept):
        note = (
            f"{'' if kept else 'predicted only: '}{fallbacks} of {len(calls)} samples fell back to one core"
        )
    return Timing(
        **vars(row),
        cycles=round(cycles) if cycles else None,
        microseconds=round(median(sample.nanoseconds for sample in kept) / 1000, 2) if kept else None,
        error_percent=round(100 * (row.predicted_cycles - cycles) / cycles, 1) if cycles else None,
        gain=round(median_cycles(one_core) / cycles, 2) if cycles and row.cores > 1 else None,
        samples=len(kept),
        fallbacks=fallbacks,
        cycles_per_multiply=round(multiply, 3) if multiply else None,
        limit_cycles=round(limit) if limit else None,
        times_limit=round(cycles / limit, 2) if cycles and limit else None,
        note=note,
    )


def count_library(spec: ChainSpec, compiler: Compiler) -> list[Count]:
    """Every backend in the file, whatever this CPU runs: ifma is emulated."""
    library = compile_library(spec)
    backends = [name for name in MULTIPLIERS if name in library.report["backends"]]
    counted = {"ifma": _count_ifma(spec, library, compiler)} if "ifma" in backends else {}
    return [
        Count(**vars(_row(spec, library, name)), **(counted[name]._asdict() if name in counted else {}))
        for name in backends
    ]


def _count_ifma(spec: ChainSpec, library: Library, compiler: Compiler) -> Counts:
    p = prime_of(spec)
    instance = random_instance(p, spec.ell, spec.e, spec.points)
    chain = compile_chain(spec, library.files, compiler, ["-DISOGC_COUNT"])
    chain.use_backend("ifma")
    try:
        result = chain(*instance)
    except CallError as error:
        raise WrongResultError(spec.name, "ifma") from error
    if result != oracle.chain(p, spec.ell, spec.e, *instance):
        raise WrongResultError(spec.name, "ifma")
    return chain.take_counts()


def _row(spec: ChainSpec, library: Library, backend: str) -> Row:
    facts = library.report["backends"][backend]
    return Row(
        spec.name, spec.name, backend, facts["lane_fill"], MULTIPLIERS[backend].name, facts["multiplies"]
    )
