"""Core cycles of compiled code, without performance counters.

The time-stamp counter ticks at a fixed rate while the core's clock moves, so each sample is divided by the
length of a cycle measured just before and after it.
"""

import math
import platform
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from . import cache
from .programs import Program
from .runner import Reply, Runner

_SAMPLE_NANOSECONDS = 3e5  # short calls are repeated until a sample dwarfs the clock's own cost
_MOST_ROUNDS = 1001
_AUDITION_ROUNDS, _AUDITION_NANOSECONDS = 5, 5e7
_COPIES = 3


@dataclass(frozen=True)
class Budget:
    """Sampling goes on for `seconds`, and until each series has `samples`, or else its own fewest."""

    seconds: float = 2
    samples: int | None = None

    @property
    def copies(self) -> int:
        return 1 if self.samples == 1 else _COPIES


class Sample(NamedTuple):
    nanoseconds: float
    cycles: float
    cores: int = 1

    @staticmethod
    def of(reply: Reply, instances: int = 1) -> "Sample | None":
        each = reply.nanoseconds / instances
        return None if each < 0 else Sample(each, each / reply.cycle, max(1, reply.cores))


class Series:
    """The samples of one measurement. One that is None could not be taken, and is left out."""

    def __init__(self, measure: Callable[[], Sample | None], fewest: int = 5) -> None:
        self._measure, self.fewest = measure, fewest
        self.samples: list[Sample] = []

    @staticmethod
    def of_calls(measure: Callable[[int], Sample | None]) -> "Series":
        """`measure` gives the mean of so many calls."""
        calls = calls_per_sample(first.nanoseconds) if (first := measure(2)) else 1
        return Series(lambda: measure(calls))

    def take(self) -> None:
        if sample := self._measure():
            self.samples.append(sample)


def calls_per_sample(nanoseconds: float) -> int:
    return math.ceil(_SAMPLE_NANOSECONDS / max(10.0, nanoseconds))


def take_turns(series: Sequence[Series], budget: Budget) -> None:
    """Samples them in rounds, so that a disturbance reaches all alike."""
    deadline = time.monotonic() + budget.seconds
    for done in range(max(_MOST_ROUNDS, budget.samples or 0)):
        in_time = time.monotonic() < deadline
        if not (due := [one for one in series if in_time or done < (budget.samples or one.fewest)]):
            break
        for one in due:
            one.take()


def median_cycles(samples: Sequence[Sample]) -> float:
    return median(sample.cycles for sample in samples)


def noise(samples: Sequence[Sample]) -> float | None:
    """The standard error of their median, as a share of it. Quartiles stand in for the deviation."""
    if len(samples) < 3:
        return None
    low, middle, high = quantiles((sample.cycles for sample in samples), n=4)
    return 0.93 * (high - low) / middle / math.sqrt(len(samples))


@contextmanager
def fresh_copies(place: Callable[[Path], Program], count: int) -> Iterator[list[Runner]]:
    """Runs the program that `place` puts in each of so many new directories.

    Where a file lands in physical memory can make its code much slower, for as long as that file exists.
    """
    with ExitStack() as stack:
        directories = [stack.enter_context(cache.scratch()) for _ in range(count)]
        yield [stack.enter_context(Runner(place(directory))) for directory in directories]


def copier(program: Program) -> Callable[[Path], Program]:
    return lambda directory: replace(program, path=Path(shutil.copy(program.path, directory)))


def audition(runners: Sequence[Runner], measure: Callable[[Runner], Sample | None]) -> tuple[Runner, Sample]:
    """The copy that does the same work fastest. These samples only choose: they count toward no result."""
    taken: dict[Runner, list[Sample]] = {runner: [] for runner in runners}
    for _ in range(_AUDITION_ROUNDS):
        for runner, samples in taken.items():
            samples.append(measure(runner) or Sample(math.inf, math.inf))
        if sum(sample.nanoseconds for sample in taken[runners[0]]) > _AUDITION_NANOSECONDS:
            break
    best = min(runners, key=lambda runner: min(sample.cycles for sample in taken[runner]))
    return best, min(taken[best])


def cpu_model() -> str:
    try:
        lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    except OSError:
        lines = []
    facts = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    name = facts.get("model name") or platform.processor() or platform.machine()
    # Virtual machines often hide the generation in the name, but not in these numbers.
    if "cpu family" in facts and "model" in facts:
        return f"{name} (family {facts['cpu family']}, model {facts['model']})"
    if "CPU implementer" in facts and "CPU part" in facts:
        return f"{name} (implementer {facts['CPU implementer']}, part {facts['CPU part']})"
    return name
