"""Assembles the runtime and each backend's functions into NAME.c and NAME.h."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..ir import program as ir
from .c_constants import Table
from .c_karatsuba import collect_function, karatsuba_constants
from .c_kernel import kernel_function
from .c_program import procedure_function
from .ifma import Ifma
from .layout import Layout
from .scalar import Scalar
from .select import Target

_ALIGNMENT = 64
_FRAME_SLACK = 20480  # unoptimised, every intrinsic has stack slots of its own
_WORD_SOURCES = ("cpu.h", "wipe.h", "fp_scalar/words.h", "fp_scalar/montgomery.h", "plain.h", "status.h")

TEMPLATES = Environment(
    loader=PackageLoader("isogc.templates", ""),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


@dataclass(frozen=True)
class Memory:
    """In bytes: a core's cells, those with the shared ones, and the frames of the functions on them."""

    cells: int
    work: int
    frames: int
    team: int  # the flags, and the frames of the OpenMP library

    @property
    def stack(self) -> int:
        return self.work + self.frames + self.team + 1024


def memory_needed(targets: Sequence[Target]) -> Memory:
    cells = work = frames = 0
    for target in targets:
        layout, program = target.layout, target.program
        row = layout.row_limbs * layout.limb_bytes
        own, shared = (
            sum(ir.value_of(cell.index or 1, {}) for cell in program.cells() if cell.shared == kind)
            for kind in (False, True)
        )
        own_bytes = own * row + 3 * _ALIGNMENT  # with the flags, and room to align them
        cells, work = max(cells, own_bytes), max(work, own_bytes + shared * (row // layout.ways + 32))
        # A kernel's rows, its callers' rows, and a step's factors and columns with room for spills.
        rows = max(len(packed.steps) + len(packed.outputs) for packed in target.kernels.values()) + 6
        leaves = layout.splitting.leaves * layout.leaf_limbs * layout.limb_bytes
        frames = max(frames, (rows + 4) * row + layout.frame_leaves * leaves + _FRAME_SLACK)
    cores = most_cores(targets)
    return Memory(cells, work, -(-frames // 1024) * 1024, 128 * cores + 16384 if cores > 1 else 0)


def most_cores(targets: Sequence[Target]) -> int:
    return max(1, *(len(target.program.team) for target in targets))


def render_library(
    name: str, spec_lines: list[str], targets: Sequence[Target], values: Mapping[str, object]
) -> tuple[str, str]:
    """The source and the header. `values` holds what the scheme's templates need besides."""
    words = targets[-1].layout
    assert isinstance(words, Scalar), "every library has the scalar backend"
    solvers = sorted({s.function for s in targets[-1].program.statements() if isinstance(s, ir.Solve)})
    cores, memory = most_cores(targets), memory_needed(targets)
    paths = (*_WORD_SOURCES, *(f"{solver}.h" for solver in solvers), *["team.h"] * (cores > 1))
    internals = TEMPLATES.get_template("internals.c.j2").render(
        memory=memory,
        failures=list(ir.Failure),
        platform=_source("platform.h"),
        constants=list(words.word_constants()),
        sources=[_source(path) for path in paths],
        cores=cores,
        backends=[_backend_text(target, words) for target in targets],
    )
    common = {
        **values,
        "name": name,
        "spec_lines": spec_lines,
        "upper": name.upper(),
        "memory": memory,
        "layouts": [target.layout for target in targets],
        "cores": cores,
        "teams": [len(target.program.team) for target in targets],
        "counts": any(isinstance(target.layout, Ifma) for target in targets),
        "dispatch": _source("dispatch.h"),
        "fp_bytes": words.fp_bytes,
    }
    header = TEMPLATES.get_template("chain.h.j2").render(common)
    # The public names stay out of the text until the internal ones have stepped aside.
    source = TEMPLATES.get_template("chain.c.j2").render(
        common, internals=internals, spec_lines=["@spec@"], name="@name@", upper="@NAME@"
    )
    public = set(re.findall(rf"\b(?:{name}|{name.upper()})(?:_\w+)?\b", re.sub(r"(?s)/\*.*?\*/", "", header)))
    source = re.sub(
        r"(?i)\b(?:rt|ifma|avx2|scalar)_\w+", lambda m: "isogc_" * (m[0] in public) + m[0], source
    )
    source = source.replace("@spec@", "\n *   ".join(spec_lines))
    return source.replace("@name@", name).replace("@NAME@", name.upper()), header


def _source(path: str) -> str:
    return files("isogc.runtime").joinpath(path).read_text(encoding="utf-8")


def _backend_text(target: Target, words: Scalar) -> str:
    layout, program = target.layout, target.program
    statements = list(program.statements())
    joined = {s.apply.kernel.name for s in statements if isinstance(s, ir.Each)} if layout.ways > 1 else set()
    absorb, *kernels = (
        kernel_function(packed, target.bounds[name], layout, ways)
        for name, packed in target.kernels.items()
        for ways in ((1, 2) if name in joined else (1,))
    )
    text = TEMPLATES.get_template("backend.c.j2").render(
        layout=layout,
        constants=[
            *layout.form_constants(words),
            *layout.constants(),
            *(karatsuba_constants(layout) if layout.vector > 1 else ()),
            *_bias_tables(target),
        ],
        primitives=_source(layout.sources[0]),
        sums=[collect_function(layout)] if layout.vector > 1 else [],
        steps=[_source(path) for path in layout.sources[1:]],
        absorb=absorb,
        cell_operations=_source("cells.h"),
        kernels=kernels,
        cells=[cell for cell in program.cells() if not cell.shared],
        shared_cells=[ir.Cell(cell.name, cell.index) for cell in program.cells() if cell.shared],
        flags=program.flags(),
        procedures=[procedure_function(p, layout.ways) for p in program.procedures if p.core is None],
        team=[procedure_function(procedure, layout.ways) for procedure in program.team],
    )
    return named_for(layout, text)


def named_for(layout: Layout, text: str) -> str:
    """Gives the names that start with be_ or BE_ the backend's own prefix."""
    return re.sub(r"\bBE_", f"{layout.name.upper()}_", re.sub(r"\bbe_", f"{layout.name}_", text))


def _bias_tables(target: Target) -> list[Table]:
    multiples = {
        operand.bias for steps in target.bounds.values() for step in steps for operand in step.operands
    }
    return [target.layout.bias_table(multiple) for multiple in sorted(multiples) if multiple]
