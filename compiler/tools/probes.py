"""Timers for parts of a call, and for the multipliers, in the same program as the library."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..backends.c_backend import TEMPLATES, named_for
from ..backends.c_program import ProgramPrinter
from ..backends.select import Target
from ..ir.statements import Statement
from . import cache
from .kinds import Signature
from .multipliers import MULTIPLIERS
from .programs import Program, library_sources
from .runner import Runner
from .timers import Sample
from .toolchain import Compiler


class Probe(NamedTuple):
    """Statements to time on a backend's cells, with the wipes that end a call if `wipes`."""

    name: str
    body: tuple[Statement, ...]
    wipes: bool = False


def timed_program(
    name: str,
    files: Mapping[str, str],
    functions: Sequence[Signature],
    probes: Sequence[tuple[Target, Sequence[Probe]]],
    compiler: Compiler,
    flags: Sequence[str],
) -> Program:
    additions = [TEMPLATES.get_template("bench.c.j2").render(multipliers=MULTIPLIERS.values())]
    timers = [multiplier.name for multiplier in MULTIPLIERS.values()]
    for target, its_probes in probes:
        additions.append(_probe_source(target, its_probes))
        timers += [f"{target.layout.name}_{part}" for part in (*(probe.name for probe in its_probes), "sync")]
    sources = library_sources(name, files, functions, additions="\n".join(additions), timers=timers)
    return Program(cache.compiled(sources.files, compiler, ["-O2", *flags]), sources)


class Timers:
    """A running `timed_program`."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self.processors = runner, runner.processors()  # 0 without OpenMP

    def probe(self, backend: str, name: str, calls: int) -> Sample | None:
        return Sample.of(self._runner.time_part(backend, f"{backend}_{name}", calls))

    def sync(self, backend: str) -> Sample | None:
        """One hand-over of a row, or None unless two threads ran side by side."""
        return self.probe(backend, "sync", 1) if self.processors > 1 else None

    def multiply(self, backend: str) -> Sample | None:
        """One of the backend's multiply instructions at full throughput, or None if this CPU lacks it."""
        return Sample.of(self._runner.time_part(backend, MULTIPLIERS[backend].name, 1))


def _probe_source(target: Target, probes: Sequence[Probe]) -> str:
    """Each probe is an entry, like the self-test's."""
    layout, entry = target.layout, target.program.procedure("rehearse")
    procedures = (replace(entry, name=f"probe_{p.name}", summary="A probe.", body=p.body) for p in probes)
    printer = ProgramPrinter(target.program, layout)
    functions = [next(printer.functions(procedure)) for procedure in procedures]
    text = TEMPLATES.get_template("calibrate.c.j2").render(
        layout=layout, probes=list(zip(probes, functions, strict=True))
    )
    return named_for(layout, text)
