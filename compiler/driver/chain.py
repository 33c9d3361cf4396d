"""Compiles a `chain` block."""

from dataclasses import asdict, dataclass
from typing import Any

from ..backends.c_library import Assembly, Code
from ..backends.costs import hot_statements, kernel_costs, merge_costs, prices
from ..backends.layout import Layout, Shape
from ..backends.select import Target, backends_up_to, choose_layout
from ..frontend.spec import ChainSpec
from ..passes.moves import Walk
from ..passes.prices import duration
from ..passes.schedule import CostModel
from ..planner.team import BUDGET
from ..planner.walks import one_core_walk, team_walk
from ..schemes.chain import Chain
from .library import Library, common_report, layout_report, work_report


@dataclass(frozen=True)
class Build:
    """One backend's code, and the walks that it follows. `team` is None where more cores do not pay."""

    chain: Chain
    target: Target
    costs: CostModel
    walk: Walk
    team: Walk | None

    @property
    def cores(self) -> int:
        return len(self.team.cores) if self.team else 1

    def predict(self, costs: CostModel, on_team: bool) -> int:
        """The time of the walk alone, without entering and leaving it, in the unit of `costs`."""
        return duration(
            self.team if on_team and self.team else self.walk, prices(self.chain, self.target, costs)
        )


@dataclass(frozen=True)
class ChainLibrary(Library):
    builds: tuple[Build, ...] = ()


def compile_library(spec: ChainSpec) -> ChainLibrary:
    builds = tuple(_build(spec, backend) for backend in backends_up_to(spec.vector))
    assembly = Assembly(spec, [Code(build.target) for build in builds])
    sources = assembly.render("chain", {"degree": f"{spec.ell}^{spec.e}", "points": spec.points})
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
    """The strategy's leaves, and the costs that the widest backend is planned with."""
    chain, _, costs = _price(spec, backends_up_to(spec.vector)[0])
    return chain.leaves, costs


def _price(spec: ChainSpec, backend: type[Layout]) -> tuple[Chain, Target, CostModel]:
    """Kernels come before the plan, since they supply its costs."""
    assert spec.p is not None, "compiling needs a prime"
    shape = Shape()
    chain = Chain(spec.ell, spec.e, spec.points, ways=backend.ways_for(shape))
    target = choose_layout(backend, spec.p, shape, chain.sketch(), hot_statements(chain))
    given = spec.costs if backend.vector == spec.vector else None
    return chain, target, merge_costs(kernel_costs(chain, target), given)


def _build(spec: ChainSpec, backend: type[Layout]) -> Build:
    chain, sketch, costs = _price(spec, backend)
    walk = one_core_walk(chain.leaves, costs, spec.points)
    budget = BUDGET if backend.vector == spec.vector else BUDGET // 4
    team = team_walk(walk, chain.leaves, prices(chain, sketch, costs), spec.cores, spec.points, budget)
    return Build(chain, Target.of(sketch.layout, chain.program(walk, team)), costs, walk, team)


def _backend_report(build: Build) -> dict[str, Any]:
    costs = build.costs
    return {
        **layout_report(build.target),
        "costs": asdict(costs) | {"eval": list(costs.eval)},
        "cores": build.cores,
        "plan_cost": build.predict(costs, on_team=True),
        "one_core_cost": build.predict(costs, on_team=False),
        **work_report(build.target, "chain"),
    }
