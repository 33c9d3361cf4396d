"""Plans the programs of a `sike` block for each backend."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise
from typing import Any

from ..algorithms.route import Route
from ..backends.c_library import Code
from ..backends.costs import hot_statements, kernel_costs, merge_costs
from ..backends.layout import Layout, Shape
from ..backends.select import Target, backends_up_to, choose_layout
from ..frontend.sike import SikeSpec
from ..ir.statements import Call
from ..passes.moves import Walk
from ..passes.prices import Prices
from ..passes.schedule import CostModel
from ..passes.widen import widened
from ..planner.team import BUDGET
from ..planner.walks import one_core_walk, team_walk
from ..schemes.sike import Plan, Plans, Sike
from ..schemes.sike_isogeny import Body, Isogeny
from ..schemes.sike_kernel import Column
from .library import layout_report, work_report

_KEM_ENTRIES = ("public_b", "both_a", "checked_shared_b", "public_a")
_MOST_LADDERS = 4  # each may need a table
_DEEPEST_CUT = 12


def sike_codes(spec: SikeSpec) -> tuple[list[Code], dict[str, Any]]:
    """With the report of each backend."""
    codes, reports = [], {}
    for backend in backends_up_to(spec.vector):
        single = _target(spec, backend, Shape())
        batch = _target(spec, backend, Shape(batched=True)) if backend.vector > 1 else None
        costs = (target.work(*map(Call, _KEM_ENTRIES)).cost for target in (single, batch) if target)
        codes.append(Code(single, batch, None, *costs))
        reports[backend.name] = _report(single) | ({"batch": _report(batch)} if batch else {})
    return codes, reports


def _report(target: Target) -> dict[str, Any]:
    entries = {entry.name: work_report(target, entry.name) for entry in target.program.entries}
    del entries["rehearse"]
    return {
        **layout_report(target),
        "cores": target.program.cores,
        **work_report(target, *_KEM_ENTRIES),
        "entries": entries,
    }


def _target(spec: SikeSpec, backend: type[Layout], shape: Shape) -> Target:
    sike = Sike(spec, backend.ways_for(shape), 1 if shape.batched else spec.cores)
    hot = tuple(s for isogeny in sike.isogenies for route in isogeny.routes for s in hot_statements(route))
    planner = _Planner(sike, choose_layout(backend, spec.p, shape, sike.sketch(), hot))
    alone = {isogeny.name: planner.alone(isogeny) for isogeny in sike.isogenies}
    teams = {i.name: team for i in sike.isogenies if (team := planner.team(i, alone[i.name]))}
    plans = Plans(alone, teams, planner.joint() if sike.ways > 1 else None)
    return planner.sketch.with_program(sike.program(plans))


@dataclass(frozen=True)
class _Planner:
    sike: Sike
    sketch: Target

    @property
    def widest(self) -> bool:
        layout = self.sketch.layout
        return layout.vector == self.sike.spec.vector and not layout.shape.batched

    def costs(self, route: Route) -> CostModel:
        return merge_costs(kernel_costs(route, self.sketch), self.sike.spec.costs if self.widest else None)

    def alone(self, isogeny: Isogeny) -> Plan:
        walks = tuple(one_core_walk(r.leaves, self.costs(r), r.points) for r in isogeny.routes)
        column = isogeny.column(walks[0])
        if not isogeny.public or isogeny.ways == 1:
            return Plan(walks)
        options: dict[tuple[int, ...], Body] = {(): column.stream(0, len(column.nodes))}
        options |= {(cut,): column.side_by_side(cut) for cut in _cuts(column)}
        return Plan(walks, min(options, key=lambda cuts: self.sketch.work(*options[cuts]).cost))

    def team(self, isogeny: Isogeny, alone: Plan) -> Plan | None:
        cores, budget = self.sike.cores, BUDGET // (2 if self.widest else 10) // len(isogeny.routes)
        walks = tuple(
            team_walk(walk, r.leaves, Prices(self.costs(r)), cores, r.points, budget) or walk
            for r, walk in zip(isogeny.routes, alone.walks, strict=True)
        )
        if (used := max(len(walk.cores) for walk in walks)) == 1:
            return None
        column = isogeny.column(walks[0])

        @cache
        def stream_cost(first: int, stop: int) -> int:
            return self.sketch.work(*column.stream(first, stop)).cost

        options = (cuts for n in range(min(used, _MOST_LADDERS)) for cuts in combinations(_cuts(column), n))
        ends = len(column.nodes)
        return Plan(walks, min(options, key=lambda c: max(stream_cost(*s) for s in pairwise((0, *c, ends)))))

    def joint(self) -> Walk:
        (route,) = self.sike.isogenies[0].in_each_way.routes
        parts = [route.multiply(0, 0, 1)], [route.step.push(0, 1)], route.step.move_curve()
        mul, push, codomain = (self.sketch.work(*widened(part)).cost for part in parts)
        return one_core_walk(route.leaves, CostModel(mul, (push,), codomain, 0, codomain), route.points)


def _cuts(column: Column) -> range:
    return range(1, min(len(column.nodes), _DEEPEST_CUT))
