"""Compiles a `chain` block."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from ..backends.c_library import Assembly, Code
from ..backends.costs import fused_costs, hot_statements, kernel_costs, merge_costs
from ..backends.layout import Layout, Shape
from ..backends.select import Target, backends_up_to, choose_layout
from ..frontend.spec import ChainSpec
from ..ir.statements import Call
from ..passes.moves import Walk
from ..passes.prices import Prices, duration
from ..passes.schedule import CostModel
from ..planner.team import BUDGET
from ..planner.walks import one_core_walk, team_walk
from ..schemes.chain import Chain
from ..schemes.velu_chain import VeluChain
from .library import Library, common_report, layout_report, work_report
from .velu import velu_chain, velu_report

_LEAST_ALWAYS_FUSED = 256  # from this degree on, a box of baby and giant steps beats any team


@dataclass(frozen=True)
class Build:
    """One backend's code, and the walks that it follows. `team` is None unless cores share the walk.

    `costs` are the kernels' `built_in` ones, merged with the spec's.
    """

    chain: Chain
    target: Target
    built_in: CostModel
    costs: CostModel
    walk: Walk
    team: Walk | None = None

    @property
    def cores(self) -> int:
        return self.target.program.cores

    def predict(self, costs: CostModel, on_team: bool) -> int:
        """The time of the walk alone, without entering and leaving it, in the unit of `costs`."""
        if not isinstance(self.chain, VeluChain):
            walk = self.team if on_team and self.team else self.walk
            return duration(walk, Prices(costs))
        shared = self._in_tasks if on_team and self.cores > 1 else self.built_in
        alone, time, usual = (duration(self.walk, Prices(c)) for c in (costs, shared, self.built_in))
        return alone * time // usual

    @cached_property
    def _in_tasks(self) -> CostModel:
        assert isinstance(self.chain, VeluChain)
        return fused_costs(self.chain, self.target, True)


@dataclass(frozen=True)
class ChainLibrary(Library):
    builds: tuple[Build, ...] = ()


def compile_library(spec: ChainSpec) -> ChainLibrary:
    widest, *others = backends_up_to(spec.vector)
    first = _best_build(spec, widest)
    # All backends take the same kind of step, so that one answer serves their self-tests.
    builds = (first, *(_planned(spec, _priced(spec, backend, first.chain.fused)) for backend in others))
    assembly = Assembly(spec, [Code(build.target) for build in builds])
    sources = assembly.render(
        "chain", {"degree": f"{spec.ell}^{spec.e}", "points": spec.points, "field": spec.field}
    )
    report = common_report(assembly, {key: value for key, value in spec.settings().items() if key != "p"})
    report["backends"] = {build.target.layout.name: _backend_report(build) for build in builds}
    notes = tuple(
        f"{spec.name}: the {build.target.layout.name} backend uses {build.cores} of {spec.cores} cores, "
        "since more would not be faster"
        for build in builds
        if build.cores < spec.cores
    )
    return ChainLibrary(assembly, sources, report, notes, builds=builds)


def chain_costs(spec: ChainSpec) -> tuple[int, CostModel]:
    """The strategy's leaves, and the widest backend's costs, with `construct` as one sum."""
    build = min(_candidates(replace(spec, cores=1), backends_up_to(spec.vector)[0]), key=_time_alone)
    return build.chain.leaves, replace(build.costs, codomain=0)


def _candidates(spec: ChainSpec, backend: type[Layout]) -> list[Build]:
    """Steps that make the kernel's multiples afresh for each use, and for odd degrees fused ones."""
    kinds = [False] if spec.ell < 5 else [False, True] if spec.ell < _LEAST_ALWAYS_FUSED else [True]
    return [_priced(spec, backend, fused) for fused in kinds]


def _priced(spec: ChainSpec, backend: type[Layout], fused: bool) -> Build:
    """Kernels come before the plan, since they supply its costs. The build's program is a sketch."""
    assert spec.p is not None, "compiling needs a prime"
    p, shape = spec.p, Shape(parts=1 if spec.field == "fp" else 2)
    ways = backend.ways_for(shape)

    def fitted(chain: Chain) -> Target:
        hot = (chain.multiply(0, 0, 2), *chain.isogeny(0, 0, 1)) if fused else hot_statements(chain)
        return choose_layout(backend, p, shape, chain.sketch(), hot)

    chain: Chain
    if fused:
        chain = velu_chain(spec, ways, fitted(velu_chain(spec, ways)).layout)
        built_in = fused_costs(chain, target := fitted(chain))
    else:
        chain = Chain(spec.ell, spec.e, spec.points, ways=ways)
        built_in = kernel_costs(chain, target := fitted(chain))
    costs = merge_costs(built_in, spec.costs if backend.vector == spec.vector else None)
    return Build(chain, target, built_in, costs, Walk(()))


def _best_build(spec: ChainSpec, backend: type[Layout]) -> Build:
    """The spec's costs fit either kind of step equally, so they decide only what more cores gain."""

    def time(build: Build) -> int:
        team, alone = (build.predict(build.costs, on_team) for on_team in (True, False))
        return build.predict(build.built_in, False) * team // max(alone, 1)

    return min((_planned(spec, build) for build in _candidates(spec, backend)), key=time)


def _time_alone(build: Build) -> int:
    walk = one_core_walk(build.chain.leaves, build.built_in, build.chain.points)
    return replace(build, walk=walk).predict(build.built_in, False)


def _planned(spec: ChainSpec, build: Build) -> Build:
    chain, sketch, team = build.chain, build.target, None
    walk = one_core_walk(chain.leaves, build.costs, spec.points)
    if not chain.fused:
        budget = BUDGET if sketch.layout.vector == spec.vector else BUDGET // 4
        team = team_walk(walk, chain.leaves, Prices(build.costs), spec.cores, spec.points, budget)
    return replace(build, target=sketch.with_program(chain.program(walk, team)), walk=walk, team=team)


def _backend_report(build: Build) -> dict[str, Any]:
    costs, built_in = build.costs, build.built_in
    saved = build.predict(built_in, on_team=False) - build.predict(built_in, on_team=True)
    return {
        **layout_report(build.target),
        "costs": asdict(costs) | {"eval": list(costs.eval)},
        "cores": build.cores,
        "plan_cost": build.predict(costs, on_team=True),
        "one_core_cost": build.predict(costs, on_team=False),
        "call_cost": build.target.work(Call("chain")).cost - saved,
        **({"isogenies": velu_report(build.chain)} if isinstance(build.chain, VeluChain) else {}),
        **work_report(build.target, "chain"),
    }
