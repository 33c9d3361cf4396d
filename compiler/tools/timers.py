"""Core cycles of compiled code, without performance counters.

The time-stamp counter ticks at a fixed rate while the core's clock moves, so each sample is divided by the
length of a cycle measured just before and after it.
"""

import ctypes
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined

from .binding import buffer, decode, encode
from .fp2 import Pair
from .instances import Instance
from .multipliers import MULTIPLIERS


class Sample(NamedTuple):
    nanoseconds: float
    cycles: float


def timer_source(name: str) -> str:
    """The C that Timers needs, to be linked with the chain of this name."""
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    template = files("isogc.templates").joinpath("bench.c.j2").read_text(encoding="utf-8")
    return environment.from_string(template).render(name=name, multipliers=MULTIPLIERS.values())


class Timers:
    """The timers of a shared library that was built with timer_source."""

    def __init__(self, path: Path) -> None:
        self._symbols = ctypes.CDLL(str(path))

    def chain(
        self, p: int, instance: Instance, calls: int
    ) -> tuple[Sample, tuple[Pair, tuple[Pair, ...]]] | None:
        """The mean of some calls on the current backend and their result, or None if a call fails."""
        a, kernel_x = encode(p, [instance.a]), encode(p, [instance.kernel_x])
        points_x = encode(p, instance.points_x)
        a_out, images = buffer(bytes(len(a))), buffer(points_x)
        sample = self._sample(
            "chain", a_out, images, a, kernel_x, points_x, ctypes.c_size_t(len(points_x)), calls
        )
        return None if sample is None else (sample, (decode(p, a_out.raw)[0], decode(p, images.raw)))

    def multiply(self, backend: str) -> Sample | None:
        """One of the backend's multiply instructions at full throughput, or None if this CPU lacks it."""
        name = MULTIPLIERS[backend].name
        return self._sample(name) if hasattr(self._symbols, f"isogc_time_{name}") else None

    def _sample(self, name: str, *arguments: object) -> Sample | None:
        time_cycle, time_work = self._timer("cycle"), self._timer(name)
        before, nanoseconds, after = time_cycle(), time_work(*arguments), time_cycle()
        # An interruption can only lengthen a calibration, so the shorter one is nearer the truth.
        return None if nanoseconds < 0 else Sample(nanoseconds, nanoseconds / min(before, after))

    def _timer(self, name: str) -> Callable[..., float]:
        timer = self._symbols[f"isogc_time_{name}"]
        timer.restype = ctypes.c_double
        return timer
