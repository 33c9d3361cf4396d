"""Wires the passes together: from a checked spec to the text of its files."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from . import __version__
from .backends.c_kernel import step_note
from .backends.c_library import memory_needed, render_library
from .backends.costs import hot_statements, kernel_costs, merge_costs
from .backends.layout import Layout
from .backends.rehearsal import rehearsal_tables
from .backends.select import BACKENDS, Target, choose_layout
from .frontend.spec import ChainSpec
from .ir import printer
from .passes.schedule import CostModel
from .passes.slots import allocate
from .planner import Plan, plan_chain
from .schemes.chain import Chain


@dataclass(frozen=True)
class Library:
    files: dict[str, str]
    report: dict[str, Any]
    notes: tuple[str, ...]
    targets: tuple[Target, ...]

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
    chain = Chain(spec.ell, spec.e, spec.points)
    targets, backends = [], {}
    for backend in _backends(spec):
        sketch, costs = _price(spec, backend)
        plan = plan_chain(chain.leaves, costs, points=spec.points)
        targets.append(
            Target.of(sketch.layout, chain.program(allocate(plan.schedule, chain.leaves, spec.points)))
        )
        backends[backend.name] = _backend_report(targets[-1], costs, plan)
    values = {
        "version": __version__,
        "spec_lines": spec_lines(spec),
        "degree": f"{spec.ell}^{spec.e}",
        "points": spec.points,
        "rehearsal": rehearsal_tables(targets[-1]),
    }
    source, header = render_library(spec.name, targets, values)
    memory, p = memory_needed(targets), targets[0].layout.p
    report = {
        "generator": f"isogc {__version__}",
        "name": spec.name,
        "kind": "chain",
        "parameters": {"p": hex(p)} | {key: getattr(spec, key) for key in _SETTINGS},
        "fp_bytes": -(-p.bit_length() // 8),
        "stack_bytes": memory.stack,
        "work_bytes": memory.work,
        "backends": backends,
    }
    texts = {"c": source, "h": header, "json": json.dumps(report, indent=2) + "\n"}
    notes = (f"{spec.name}: the generated code runs on one core",) if spec.cores > 1 else ()
    return Library(
        {f"{spec.name}.{suffix}": text for suffix, text in texts.items()}, report, notes, tuple(targets)
    )


def chain_costs(spec: ChainSpec) -> tuple[int, CostModel]:
    """The strategy's leaves, and the costs that the widest backend is planned with."""
    return Chain(spec.ell, spec.e, spec.points).leaves, _price(spec, _backends(spec)[0])[1]


_SETTINGS = ("ell", "e", "points", "field", "cores", "vector")


def spec_lines(spec: ChainSpec) -> list[str]:
    lines = [f"p = {spec.p_text or spec.p}", *(f"{key} = {getattr(spec, key)}" for key in _SETTINGS)]
    if spec.costs:
        given = {key: value for key, value in asdict(spec.costs).items() if value is not None}
        texts = {
            k: str([float(x) for x in v] if isinstance(v, tuple) else float(v)) for k, v in given.items()
        }
        lines.append(f"costs {{ {'  '.join(f'{key} = {text}' for key, text in texts.items())} }}")
    return [f"chain {spec.name} {{", *(f"  {line}" for line in lines), "}"]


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


def _backend_report(target: Target, costs: CostModel, plan: Plan) -> dict[str, Any]:
    layout, work = target.layout, target.work(*target.program.procedure("chain").body)
    return {
        "radix": layout.radix,
        "limbs": layout.row_limbs,
        "coefficients": layout.coefficients,
        "costs": asdict(costs) | {"eval": list(costs.eval)},
        "plan_cost": plan.cost,
        "steps": work.steps,
        "multiplies": work.multiplies,
        "lane_fill": round(work.useful_lanes / (work.multiplies * layout.vector), 4),
        "kernels": {name: packed.shape for name, packed in target.kernels.items()},
    }
