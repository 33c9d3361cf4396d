"""What the compiler makes of a block, whatever its kind."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .. import __version__
from ..backends.c_kernel import step_note
from ..backends.c_library import Assembly
from ..backends.select import Target
from ..ir import printer
from ..ir.statements import Call


@dataclass(frozen=True)
class Library:
    """`compat` has the files of the peer's interface, by their paths, if the kind has a peer."""

    assembly: Assembly
    sources: Mapping[str, str]
    report: dict[str, Any]
    notes: tuple[str, ...] = ()
    compat: Mapping[str, str] = field(default_factory=dict)

    @property
    def files(self) -> dict[str, str]:
        return {**self.sources, f"{self.assembly.spec.name}.json": json.dumps(self.report, indent=2) + "\n"}

    @property
    def targets(self) -> tuple[Target, ...]:
        return tuple(target for code in self.assembly.codes for target in code.targets)

    def dump(self) -> str:
        """Both levels of IR: the traced kernels, then each backend's packed kernels and program."""
        parts = [printer.kernel_text(packed.kernel) for packed in self.targets[0].kernels.values()]
        for target in self.targets:
            parts.append(f"backend {target.layout.prefix}  ; {target.layout.describe()}")
            for name, packed in target.kernels.items():
                notes = tuple(step_note(bounds, target.layout) for bounds in target.bounds[name])
                parts.append(printer.packed_text(packed, notes))
            parts.append(printer.program_text(target.program))
        return "\n\n".join(parts) + "\n"


def common_report(assembly: Assembly, parameters: Mapping[str, object]) -> dict[str, Any]:
    spec, layout = assembly.spec, assembly.codes[0].single.layout
    return {
        "generator": f"isogc {__version__}",
        "name": spec.name,
        "kind": spec.kind,
        "parameters": {"p": hex(layout.p), **parameters, "cores": spec.cores, "vector": spec.vector},
        "fp_bytes": layout.fp_bytes,
        "stack_bytes": assembly.stack_bytes,
        "work_bytes": assembly.work_bytes,
    }


def layout_report(target: Target) -> dict[str, Any]:
    layout, kernels = target.layout, {name: packed.shape for name, packed in target.kernels.items()}
    return {
        "radix": layout.radix,
        "limbs": layout.row_limbs,
        "coefficients": layout.coefficients,
        "kernels": kernels,
    }


def work_report(target: Target, *entries: str) -> dict[str, Any]:
    """Of one call of each entry, on one core."""
    work = target.work(*map(Call, entries))
    fill = round(work.useful_lanes / (work.multiplies * target.layout.vector), 4)
    return {"steps": work.steps, "multiplies": work.multiplies, "lane_fill": fill}
