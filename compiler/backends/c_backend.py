"""The C of one program in one layout: its constants, the runtime's steps, its kernels and its procedures."""

import re
from collections.abc import Iterator
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..ir import statements as ir
from .c_constants import Constant, Define, Table
from .c_kernel import kernel_functions
from .c_numbers import integer_table
from .c_program import ProgramPrinter, stored_parts
from .layout import Layout
from .select import Target

TEMPLATES = Environment(
    loader=PackageLoader("isogc.templates", ""),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def runtime_source(path: str) -> str:
    return files("isogc.runtime").joinpath(path).read_text(encoding="utf-8")


def backend_text(target: Target, words: Layout, sibling: Target | None = None) -> str:
    """Tables that the sibling, which comes earlier in the file, has too are not repeated."""
    layout, program = target.layout, target.program
    printer = ProgramPrinter(program, layout)
    absorb, *kernels = kernel_functions(target)
    theirs = list(_element_tables(sibling)) if sibling else []
    tables = [
        Define(table.name, named_for(sibling.layout, table.name)) if sibling and table in theirs else table
        for table in _element_tables(target)
    ]
    cells = program.cells()
    text = TEMPLATES.get_template("backend.c.j2").render(
        layout=layout,
        constants=[*layout.form_constants(words), *layout.constants(), *_bias_tables(target)],
        primitives=runtime_source(layout.sources[0]),
        helpers=layout.helper_functions(),
        steps=[runtime_source(path) for path in layout.sources[1:]],
        absorb=absorb,
        cell_operations=runtime_source("cells.h"),
        kernels=kernels,
        tables=[*map(integer_table, program.integer_tables()), *tables],
        integers=[printer.numbers.declaration(integer) for integer in program.integers()],
        cells=[cell for cell in cells if cell.scope == "own"],
        shared_cells=[
            f"be_{'box' if cell.scope == 'box' else 'row'} {ir.Cell(cell.name, cell.index)}"
            for cell in cells
            if cell.scope != "own"
        ],
        procedures=[
            function for procedure in program.procedures for function in printer.functions(procedure)
        ],
    )
    return named_for(layout, text)


def named_for(layout: Layout, text: str) -> str:
    """Gives the names that start with be_ or BE_ the layout's own prefix."""
    for old, new in (("be_", layout.prefix), ("BE_", layout.prefix.upper())):
        text = re.sub(rf"{old}(?<!\w{old})", f"{new}_", text)  # a leading \b would slow the search tenfold
    return text


def _element_tables(target: Target) -> Iterator[Table]:
    layout = target.layout
    for table in target.program.element_tables():
        parts = stored_parts(table)
        rows = [[limb for x in value[:parts] for limb in layout.working_limbs(x)] for value in table.values]
        yield Table(f"be_{table.name}", layout.limb_type, rows)


def _bias_tables(target: Target) -> list[Constant]:
    operands = [operand for steps in target.bounds.values() for step in steps for operand in step.operands]
    lifts = {target.layout.lift(bound) for operand in operands for bound in operand.bounds}
    multiples = lifts | {operand.bias for operand in operands}
    return [target.layout.bias_table(multiple) for multiple in sorted(multiples) if multiple]
