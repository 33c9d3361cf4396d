"""Measure a backend's costs on this machine, and predict from them the cycles of a call."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from ..backends.costs import merge_costs
from ..driver.chain import Build, compile_library
from ..frontend.spec import ChainSpec, Costs
from ..ir.statements import Reveal
from ..passes.moves import Codomain, Construct, Push, Walk
from ..passes.schedule import CostModel
from .errors import ToolError
from .probes import Probe, Timers, timed_program
from .programs import with_plain_internals
from .timers import Budget, Series, audition, copier, fresh_copies, median_cycles, take_turns
from .toolchain import Compiler

_RUN = 8  # multiplications in one call, as in a strategy's longer edges
_STEP_MULS, _STEP_EVALS = 2, 3  # about what surrounds each isogeny of a walk


@dataclass(frozen=True)
class Calibration:
    """`notes` says why an entry is left out."""

    name: str
    backend: str
    costs: Costs
    notes: tuple[str, ...]


def calibrate(spec: ChainSpec, compiler: Compiler, budget: Budget) -> Calibration:
    """The costs of the widest backend, in core cycles."""
    # The procedures do not depend on the plan, so planning for a team would be wasted.
    timed = replace(with_plain_internals(spec), cores=1, costs=None)
    library = compile_library(timed)
    if _slots(library.builds[0]) < (batch := len(library.builds[0].costs.eval)):
        library = compile_library(timed := replace(timed, points=batch))
    build = library.builds[0]
    backend = build.target.layout.name
    flags = ["-fopenmp"] * compiler.has_openmp()
    program = timed_program(timed.name, library.files, (), [(build.target, probes(build))], compiler, flags)
    with fresh_copies(copier(program), budget.copies) as runners:
        widest = next(target.layout for target in library.targets if runners[0].can_run(target.layout.name))
        if widest.name != backend:
            raise ToolError(
                f"costs describe {spec.name}'s widest backend, {backend}, which this CPU cannot run",
                f"set vector = {widest.vector} in the spec, or calibrate on the machine that runs the code",
            )
        timers = Timers(audition(runners, lambda runner: Timers(runner).probe(backend, "step", 2))[0])
        meter = Meter(timers, build)
        take_turns(meter.series, budget)
    costs = meter.costs()
    reasons = {0: "the C compiler has no OpenMP", 1: "only one CPU is available"}
    reason = reasons.get(timers.processors, "two threads never ran side by side; is the machine busy?")
    return Calibration(spec.name, backend, costs, () if costs.sync else (f"sync is left out: {reason}",))


def probes(build: Build) -> list[Probe]:
    """Where steps are fused, a probe of evaluations holds a codomain too."""
    chain = build.chain
    program = chain.program(_ends(build))
    ends = program.procedure("walk").body + program.procedure("chain").body[1:]
    pushes = {n: chain.isogeny(0, 0, n) if chain.fused else (chain.step.push(0, n),) for n in _batches(build)}
    return [
        Probe("mul", (chain.multiply(0, 0, _RUN),)),
        *(Probe(f"eval_{count}", body) for count, body in pushes.items()),
        Probe("construct", chain.isogeny(0, 0, 0)),
        Probe("step", (chain.multiply(0, 0, _STEP_MULS), *chain.isogeny(0, 0, _STEP_EVALS))),
        # Arbitrary elements fail the checks, and revealing that would skip the stores.
        Probe("ends", tuple(statement for statement in ends if not isinstance(statement, Reveal)), True),
    ]


class Meter:
    """Turns the samples of a backend's probes into costs. Its caller takes the samples."""

    def __init__(self, timers: Timers, build: Build) -> None:
        backend, self._build = build.target.layout.name, build
        self._probes = {
            p.name: Series.of_calls(partial(timers.probe, backend, p.name)) for p in probes(build)
        }
        self._sync = Series(partial(timers.sync, backend))
        self.series = [*self._probes.values(), self._sync]

    def costs(self) -> Costs:
        mul = _whole(self._cycles("mul") / _RUN)
        held = self._cycles("construct") * self._build.chain.fused
        evals = tuple(_whole(self._cycles(f"eval_{count}") - held) for count in _batches(self._build))
        # Large kernels evict each other from the CPU's code caches, once for each isogeny. So construct is
        # what a whole step takes beyond its other parts, if that is more than it takes alone.
        others = _STEP_MULS * mul + CostModel(mul, evals).batch_costs(_STEP_EVALS)[-1]
        return Costs(
            mul=Fraction(mul),
            eval=tuple(map(Fraction, evals)),
            construct=Fraction(_whole(max(self._cycles("construct"), self._cycles("step") - others))),
            sync=Fraction(_whole(median_cycles(self._sync.samples))) if self._sync.samples else None,
        )

    def overhead(self) -> int:
        """What a call takes beyond its walk: the time of its two ends, less what the walk counts of them."""
        ends = replace(self._build, walk=_ends(self._build))
        return round(self._cycles("ends")) - walk_cycles(ends, self.costs(), on_team=False)

    def _cycles(self, probe: str) -> float:
        return median_cycles(self._probes[probe].samples)


def walk_cycles(build: Build, costs: Costs, on_team: bool) -> int:
    """The predicted time of the walk. Without a measured `sync`, its built-in ratio to `mul` stands in."""
    assert costs.mul is not None
    model = merge_costs(build.built_in, costs)
    return round(build.predict(model, on_team) * costs.mul / model.mul)


def costs_json(costs: Costs) -> dict[str, int | list[int]]:
    """Measured costs are whole numbers."""
    return {
        key: [int(cost) for cost in value] if isinstance(value, tuple) else int(value)
        for key, value in vars(costs).items()
        if value is not None
    }


def _ends(build: Build) -> Walk:
    """The first and the last isogeny, which may have extra work or another degree."""
    curves = (0, build.chain.leaves - 1)
    steps = (move for move in build.walk.cores[0] if isinstance(move, Construct | Codomain | Push))
    return Walk((tuple(move for move in steps if move.curve in curves),))


def _batches(build: Build) -> range:
    """Those of the built-in list for which the program has slots."""
    return range(1, min(len(build.built_in.eval), _slots(build)) + 1)


def _slots(build: Build) -> int:
    return dict(build.target.program.array_sizes)["point"] - build.chain.fused


def _whole(cycles: float) -> int:
    return max(1, round(cycles))
