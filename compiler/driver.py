"""Wires the passes together: from a checked spec to the text of its files."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from . import __version__
from .backends.c_kernel import step_note
from .backends.c_library import memory_needed, render_library
from .backends.costs import hot_statements, kernel_costs, merge_costs, prices
from .backends.layout import Layout
from .backends.rehearsal import rehearsal_tables
from .backends.select import BACKENDS, Target, choose_layout
from .frontend.printer import SETTINGS, spec_lines
from .frontend.spec import ChainSpec
from .ir import printer
from .passes.moves import Walk
from .passes.prices import duration
from .passes.schedule import CostModel
from .passes.slots import allocate
from .passes.walk_check import check_walk
from .planner import plan_chain
from .planner.team import BUDGET, plan_team
from .schemes.chain import Chain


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
class Library:
    files: dict[str, str]
    report: dict[str, Any]
    notes: tuple[str, ...]
    builds: tuple[Build, ...]

    @property
    def targets(self) -> tuple[Target, ...]:
        return tuple(build.target for build in self.builds)

    def dump(self) -> str:
        """Both levels of IR: the traced kernels, then each backend's packed kernels and program."""
        parts = [printer.kernel_text(packed.kernel) for packed in self.targets[0].kernels.values()]
        for target in self.targets:
            parts.append(f"backend {target.layout.name}  ; {target.layout.describe()}")
            for name, packed in target.kernels.items():
                parts.append(
                    printer.packed_text(
                        packed, tuple(step_note(b, target.layout) for b in target.bounds[name])
                    )
                )
            parts.append(printer.program_text(target.program))
        return "\n\n".join(parts) + "\n"


def compile_library(spec: ChainSpec) -> Library:
    builds = tuple(_build(spec, backend) for backend in _backends(spec))
    targets = [build.target for build in builds]
    values = {
        "version": __version__,
        "degree": f"{spec.ell}^{spec.e}",
        "points": spec.points,
        "rehearsal": rehearsal_tables(targets[-1]),
    }
    source, header = render_library(spec.name, spec_lines(spec), targets, values)
    memory, layout = memory_needed(targets), targets[0].layout
    report = {
        "generator": f"isogc {__version__}",
        "name": spec.name,
        "kind": "chain",
        "parameters": {"p": hex(layout.p)} | {key: getattr(spec, key) for key in SETTINGS},
        "fp_bytes": layout.fp_bytes,
        "stack_bytes": memory.stack,
        "work_bytes": memory.work,
        "backends": {build.target.layout.name: _backend_report(build) for build in builds},
    }
    texts = {"c": source, "h": header, "json": json.dumps(report, indent=2) + "\n"}
    notes = tuple(
        f"{spec.name}: the {build.target.layout.name} backend uses {build.cores} of {spec.cores} cores, "
        "since more would not be faster"
        for build in builds
        if build.cores < spec.cores
    )
    return Library({f"{spec.name}.{suffix}": text for suffix, text in texts.items()}, report, notes, builds)


def chain_costs(spec: ChainSpec) -> tuple[int, CostModel]:
    """The strategy's leaves, and the costs that the widest backend is planned with."""
    return Chain(spec.ell, spec.e, spec.points).leaves, _price(spec, _backends(spec)[0])[1]


def _backends(spec: ChainSpec) -> list[type[Layout]]:
    return [backend for backend in BACKENDS if backend.vector <= spec.vector]


def _price(spec: ChainSpec, backend: type[Layout]) -> tuple[Target, CostModel]:
    """Kernels come before the plan, since they supply its costs."""
    assert spec.p is not None, "compiling needs a prime"
    chain = Chain(spec.ell, spec.e, spec.points)
    target = choose_layout(backend, spec.p, chain.sketch(), hot_statements(chain))
    return target, merge_costs(
        kernel_costs(chain, target), spec.costs if backend is _backends(spec)[0] else None
    )


def _build(spec: ChainSpec, backend: type[Layout]) -> Build:
    chain = Chain(spec.ell, spec.e, spec.points)
    sketch, costs = _price(spec, backend)
    walk = allocate(plan_chain(chain.leaves, costs, points=spec.points).schedule, chain.leaves, spec.points)
    check_walk(walk, chain.leaves, spec.points)
    team = None
    if spec.cores > 1:
        priced = prices(chain, sketch, costs)
        budget = BUDGET if backend is _backends(spec)[0] else BUDGET // 4
        candidate = plan_team(chain.leaves, priced, spec.cores, spec.points, budget)
        check_walk(candidate, chain.leaves, spec.points)
        if len(candidate.cores) > 1 and duration(candidate, priced) < duration(walk, priced):
            team = candidate
    return Build(chain, Target.of(sketch.layout, chain.program(walk, team)), costs, walk, team)


def _backend_report(build: Build) -> dict[str, Any]:
    target, costs = build.target, build.costs
    layout, work = target.layout, target.work(*target.program.procedure("chain").body)
    return {
        "radix": layout.radix,
        "limbs": layout.row_limbs,
        "coefficients": layout.coefficients,
        "costs": asdict(costs) | {"eval": list(costs.eval)},
        "cores": build.cores,
        "plan_cost": build.predict(costs, on_team=True),
        "one_core_cost": build.predict(costs, on_team=False),
        "steps": work.steps,
        "multiplies": work.multiplies,
        "lane_fill": round(work.useful_lanes / (work.multiplies * layout.vector), 4),
        "kernels": {name: packed.shape for name, packed in target.kernels.items()},
    }
