"""Core cycles of compiled code, without performance counters.

The time-stamp counter ticks at a fixed rate while the core's clock moves, so each sample is divided by the
length of a cycle measured just before and after it.
"""

import ctypes
import math
import platform
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

from ..backends.c_backend import TEMPLATES, named_for
from ..backends.c_program import ProgramPrinter
from ..driver.chain import Build, ChainLibrary
from ..frontend.fp2 import Pair
from ..frontend.spec import ChainSpec
from ..ir.statements import Statement
from .binding import buffer, compile_chain, decode, encode
from .instances import Instance
from .multipliers import MULTIPLIERS
from .toolchain import Compiler

_SAMPLE_NANOSECONDS = 3e5  # short calls are repeated until a sample dwarfs the clock's own cost
_RUN_SECONDS = 2
_FEWEST_ROUNDS, _MOST_ROUNDS = 5, 201


class Sample(NamedTuple):
    nanoseconds: float
    cycles: float
    cores: int = 1


class Probe(NamedTuple):
    """Statements to time on a backend's cells, with the wipes that end a call if `wipes`."""

    name: str
    body: tuple[Statement, ...]
    wipes: bool = False


class Series:
    """The samples of one measurement. One that is None could not be taken, and is left out."""

    def __init__(self, measure: Callable[[], Sample | None]) -> None:
        self._measure = measure
        self.samples: list[Sample] = []

    @staticmethod
    def of_calls(measure: Callable[[int], Sample | None]) -> "Series":
        """`measure` gives the mean of so many calls."""
        first = measure(2)
        calls = math.ceil(_SAMPLE_NANOSECONDS / max(10.0, first.nanoseconds)) if first else 1
        return Series(lambda: measure(calls))

    def take(self) -> None:
        if sample := self._measure():
            self.samples.append(sample)


def take_turns(series: Sequence[Series]) -> None:
    """Samples them in rounds, so that a disturbance reaches all alike."""
    deadline = time.monotonic() + _RUN_SECONDS
    for done in range(_MOST_ROUNDS):
        if done >= _FEWEST_ROUNDS and time.monotonic() > deadline:
            break
        for one in series:
            one.take()


def median_cycles(samples: Sequence[Sample]) -> float:
    return median(sample.cycles for sample in samples)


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


def for_timing(spec: ChainSpec) -> ChainSpec:
    """The timers share a file with the library, so its name must clash with nothing in either."""
    return replace(spec, name="timed")


class Timers:
    """The library of a spec from `for_timing`, compiled with timers for its calls and its probes."""

    def __init__(
        self,
        spec: ChainSpec,
        library: ChainLibrary,
        probes: Mapping[str, Sequence[Probe]],
        compiler: Compiler,
        openmp: bool,
    ) -> None:
        backends = [
            _probe_source(spec.name, build, probes[build.target.layout.name])
            for build in library.builds
            if build.target.layout.name in probes
        ]
        files = dict(library.files)
        files[f"{spec.name}.inc"] = files.pop(f"{spec.name}.c")
        files["timers.c"] = TEMPLATES.get_template("bench.c.j2").render(
            name=spec.name, multipliers=MULTIPLIERS.values(), backends=backends
        )
        self.compiled = compile_chain(spec, files, compiler, ["-fopenmp"] * openmp)
        self.processors: int = self.compiled.symbols.isogc_processors()  # 0 without OpenMP

    def chain(
        self, instance: Instance, calls: int, cores: int
    ) -> tuple[Sample, tuple[Pair, tuple[Pair, ...]]] | None:
        """The mean of some calls on the current backend and their result, or None if a call fails.

        `cores` is 1 or the size of the team. The sample has the fewest cores that ran one of its calls.
        """
        p, used = self.compiled.p, ctypes.c_int(cores)
        a, kernel_x = encode(p, [instance.a]), encode(p, [instance.kernel_x])
        points_x = encode(p, instance.points_x)
        a_out, images, size = buffer(bytes(len(a))), buffer(points_x), ctypes.c_size_t(len(points_x))
        sample = self._sample("chain", a_out, images, a, kernel_x, points_x, size, calls, ctypes.byref(used))
        if sample is None:
            return None
        return sample._replace(cores=used.value), (decode(p, a_out.raw)[0], decode(p, images.raw))

    def probe(self, backend: str, name: str, calls: int) -> Sample | None:
        return self._sample(f"{backend}_{name}", calls)

    def sync(self, backend: str) -> Sample | None:
        """One hand-over of a row, or None unless two threads ran side by side."""
        return self._sample(f"{backend}_sync") if self.processors > 1 else None

    def multiply(self, backend: str) -> Sample | None:
        """One of the backend's multiply instructions at full throughput, or None if this CPU lacks it."""
        name = MULTIPLIERS[backend].name
        return self._sample(name) if hasattr(self.compiled.symbols, f"isogc_time_{name}") else None

    def _sample(self, name: str, *arguments: object) -> Sample | None:
        time_cycle, time_work = self._timer("cycle"), self._timer(name)
        before, nanoseconds, after = time_cycle(), time_work(*arguments), time_cycle()
        # An interruption can only lengthen a calibration, so the shorter one is nearer the truth.
        return None if nanoseconds < 0 else Sample(nanoseconds, nanoseconds / min(before, after))

    def _timer(self, name: str) -> Callable[..., float]:
        timer = self.compiled.symbols[f"isogc_time_{name}"]
        timer.restype = ctypes.c_double
        return timer


def _probe_source(name: str, build: Build, probes: Sequence[Probe]) -> str:
    """Each probe is an entry with the chain's own signature."""
    layout, entry = build.target.layout, build.target.program.procedure("chain")
    procedures = (replace(entry, name=f"probe_{p.name}", summary="A probe.", body=p.body) for p in probes)
    printer = ProgramPrinter(build.target.program, layout)
    functions = [next(printer.functions(procedure)) for procedure in procedures]
    text = TEMPLATES.get_template("calibrate.c.j2").render(
        name=name, layout=layout, probes=zip(probes, functions, strict=True)
    )
    return named_for(layout, text)
