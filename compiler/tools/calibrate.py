"""Measure on this machine what a block's `costs` describe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from importlib import import_module
from typing import NamedTuple

from ..backends.select import backends_up_to
from ..driver import Library, chain, compile_library
from ..driver.action_codes import priced
from ..frontend.action import ActionSpec
from ..frontend.sike import SikeSpec
from ..frontend.spec import ChainSpec, Costs, Spec
from ..planner.csidh.prices import Event
from .errors import ToolError
from .meter import Meter, ProbeSeries, probes, slots, whole
from .probes import Probe, Timers, timed_program
from .programs import with_plain_internals
from .timers import Budget, audition, copier, fresh_copies, take_turns
from .toolchain import Compiler


@dataclass(frozen=True)
class Calibration:
    """`notes` says what was measured, or why an entry is left out."""

    name: str
    backend: str
    costs: Costs
    notes: tuple[str, ...]


class _Experiment(NamedTuple):
    library: Library
    probes: Sequence[Probe]
    meter: Callable[[Timers], "Meter | _ActionMeter"]
    notes: tuple[str, ...] = ()


def calibrate(spec: Spec, compiler: Compiler, budget: Budget) -> Calibration:
    """The costs of the widest backend, in core cycles."""
    # The procedures do not depend on the plan, so planning for a team would be wasted.
    experiment = _experiment(replace(with_plain_internals(spec), cores=1, costs=None))
    library, flags = experiment.library, ["-fopenmp"] * compiler.has_openmp()
    target, name = library.targets[0], library.assembly.spec.name
    backend = target.layout.name
    program = timed_program(name, library.files, (), [(target, experiment.probes)], compiler, flags)
    with fresh_copies(copier(program), budget.copies) as runners:
        widest = next(target.layout for target in library.targets if runners[0].can_run(target.layout.name))
        if widest.name != backend:
            raise ToolError(
                f"costs describe {spec.name}'s widest backend, {backend}, which this CPU cannot run",
                f"set vector = {widest.vector} in the spec, or calibrate on the machine that runs the code",
            )
        timers = Timers(audition(runners, lambda runner: Timers(runner).probe(backend, "step", 2))[0])
        meter = experiment.meter(timers)
        take_turns(meter.series, budget)
    costs = meter.costs()
    reasons = {0: "the C compiler has no OpenMP", 1: "only one CPU is available"}
    reason = reasons.get(timers.processors, "two threads never ran side by side; is the machine busy?")
    notes = experiment.notes + (() if costs.sync else (f"sync is left out: {reason}",))
    return Calibration(spec.name, backend, costs, notes)


def _experiment(spec: Spec) -> _Experiment:
    if isinstance(spec, ActionSpec):
        return _on_action(spec)
    if isinstance(spec, ChainSpec):
        return _on_chain(spec)
    assert isinstance(spec, SikeSpec)
    ell, e = spec.bob.powers[0]
    note = f"measured on Bob's chain of degree {ell}^{e}; Alice's is planned with the same ratios"
    return _on_chain(ChainSpec(spec.name, spec.p, ell, e, vector=spec.vector))._replace(notes=(note,))


def _on_chain(spec: ChainSpec) -> _Experiment:
    library = chain.compile_library(spec)
    if slots(library.builds[0]) < (batch := len(library.builds[0].costs.eval)):
        roomier = chain.compile_library(replace(spec, points=batch))
        # More points may also change the kind of step, whose costs would then be another's.
        library = roomier if roomier.builds[0].chain.fused == library.builds[0].chain.fused else library
    build = library.builds[0]
    return _Experiment(library, probes(build), lambda timers: Meter(timers, build))


def _on_action(spec: ActionSpec) -> _Experiment:
    """`costs` describes the last prime or batch that takes steps."""
    kind = getattr(import_module(f"...schemes.{spec.kind}", __name__), spec.kind.capitalize())
    scheme = priced(kind, spec, backends_up_to(spec.vector)[0]).scheme
    unit = max(unit for unit, turns in enumerate(scheme.turns) if turns)
    events = {"mul": Event("descend", unit), "step": Event("step", unit, 0)}
    events |= {f"step_{kept}": Event("step", unit, kept) for kept in range(1, scheme.most_kept + 1)}
    parts = [Probe(name, scheme.work_of(event)[0]) for name, event in events.items()]
    backend, note = backends_up_to(spec.vector)[0].name, f"measured at degree {scheme.units[unit][-1]}"
    return _Experiment(
        compile_library(spec), parts, lambda timers: _ActionMeter(timers, backend, parts), (note,)
    )


class _ActionMeter(ProbeSeries):
    def costs(self) -> Costs:
        mul, construct, *steps = map(self.cycles, self.names)
        evals = tuple(Fraction(whole(step - construct)) for step in steps)
        return Costs(Fraction(whole(mul)), evals, Fraction(whole(construct)), self.sync())
