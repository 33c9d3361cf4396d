"""Measure the parts of a chain, and predict from them the cycles of a call."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from ..backends.costs import merge_costs
from ..driver.chain import Build
from ..frontend.spec import Costs
from ..ir.statements import Reveal
from ..passes.moves import Codomain, Construct, Push, Walk
from ..passes.schedule import CostModel
from .probes import Probe, Timers
from .timers import Series, median_cycles

_RUN = 8  # multiplications in one call, as in a strategy's longer edges
_STEP_MULS, _STEP_EVALS = 2, 3  # about what surrounds each isogeny of a walk


def probes(build: Build) -> list[Probe]:
    """Where steps are fused, a probe of evaluations holds a codomain too."""
    chain = build.chain
    program = chain.program(_ends(build))
    ends = program.procedure("walk").body + program.procedure("chain").body[1:]
    pushes = {n: chain.isogeny(0, 0, n) if chain.fused else (chain.step.push(0, n),) for n in _batches(build)}
    return [
        Probe("mul", (chain.multiply(0, 0, _RUN, resumes=True),)),
        *(Probe(f"eval_{count}", body) for count, body in pushes.items()),
        Probe("construct", chain.isogeny(0, 0, 0)),
        Probe("step", (chain.multiply(0, 0, _STEP_MULS), *chain.isogeny(0, 0, _STEP_EVALS))),
        # Arbitrary elements fail the checks, and revealing that would skip the stores.
        Probe("ends", tuple(statement for statement in ends if not isinstance(statement, Reveal)), True),
    ]


class ProbeSeries:
    """The samples of a backend's probes, and of a hand-over. Its caller takes them."""

    def __init__(self, timers: Timers, backend: str, probes: Sequence[Probe]) -> None:
        self.names = [probe.name for probe in probes]
        self._probes = {name: Series.of_calls(partial(timers.probe, backend, name)) for name in self.names}
        self._sync = Series(partial(timers.sync, backend))
        self.series = [*self._probes.values(), self._sync]

    def cycles(self, probe: str) -> float:
        return median_cycles(self._probes[probe].samples)

    def sync(self) -> Fraction | None:
        return Fraction(whole(median_cycles(self._sync.samples))) if self._sync.samples else None


class Meter(ProbeSeries):
    """Turns those of a chain into costs."""

    def __init__(self, timers: Timers, build: Build) -> None:
        super().__init__(timers, build.target.layout.name, probes(build))
        self._build = build

    def costs(self) -> Costs:
        mul = whole(self.cycles("mul") / _RUN)
        held = self.cycles("construct") * self._build.chain.fused
        evals = tuple(whole(self.cycles(f"eval_{count}") - held) for count in _batches(self._build))
        # Large kernels evict each other from the CPU's code caches, once for each isogeny. So construct is
        # what a whole step takes beyond its other parts, if that is more than it takes alone.
        others = _STEP_MULS * mul + CostModel(mul, evals).batch_costs(_STEP_EVALS)[-1]
        return Costs(
            mul=Fraction(mul),
            eval=tuple(map(Fraction, evals)),
            construct=Fraction(whole(max(self.cycles("construct"), self.cycles("step") - others))),
            sync=self.sync(),
        )

    def overhead(self) -> int:
        """What a call takes beyond its walk: the time of its two ends, less what the walk counts of them."""
        ends = replace(self._build, walk=_ends(self._build))
        return round(self.cycles("ends")) - walk_cycles(ends, self.costs(), on_team=False)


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
    return range(1, min(len(build.built_in.eval), slots(build)) + 1)


def slots(build: Build) -> int:
    return dict(build.target.program.array_sizes)["point"] - build.chain.fused


def whole(cycles: float) -> int:
    return max(1, round(cycles))
