"""Saves stack: lets cells, and frames, that are never in use together share their storage."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from typing import Any

from ..ir import statements as ir
from ..ir.numbers import Var
from ..ir.program import Procedure, Program, numbers_in, rewritten
from ..ir.statements import Cell


def overlaid(program: Program, hosts: Mapping[str, Cell]) -> Program:
    """Each name's cells move into an array, from the host's index on. The array grows if it must.

    This comes after the bounds pass, which would mix their bounds. Only running the result can show a clash.
    """
    sizes = dict(program.array_sizes)
    for guest in (cell for cell in program.cells() if cell.name in hosts):
        host = hosts[guest.name]
        assert isinstance(host.index, int) and host.scope == guest.scope
        sizes[host.name] = max(sizes[host.name], host.index + sizes.get(guest.name, 1))

    def moved(value: Any) -> Any:
        if isinstance(value, Cell) and value.name in hosts:
            host = hosts[value.name]
            return host[(host.index or 0) + (value.index or 0)]
        if isinstance(value, tuple):
            return tuple(map(moved, value))
        if isinstance(value, ir.OnCells | ir.Each | ir.Sum):
            return replace(
                value, **{field.name: moved(getattr(value, field.name)) for field in fields(value)}
            )
        return value

    def rule(statement: ir.Statement) -> Iterator[ir.Statement]:
        yield moved(statement)

    procedures = tuple(replace(each, body=rewritten(each.body, rule)) for each in program.procedures)
    return Program(procedures, tuple(sizes.items()), program.ways)


def with_sums_apart(program: Program) -> Program:
    """Gives each `Sum` a procedure, so that its long columns are off the stack while other kernels run."""
    procedures: list[Procedure] = []

    def rule(statement: ir.Statement) -> Iterator[ir.Statement]:
        if isinstance(statement, ir.Sum):
            numbers = (*numbers_in(statement), *numbers_in(statement.apply))
            given = tuple(
                dict.fromkeys(n for n in numbers if isinstance(n, Var) and n.name != statement.counter)
            )
            name = f"add_up_{len(procedures)}"
            summary = statement.apply.kernel.summary
            procedures.append(Procedure(name, summary, tuple(n.name for n in given), (statement,)))
            statement = ir.Call(name, given)
        yield statement

    for procedure in program.procedures:
        procedures.append(replace(procedure, body=rewritten(procedure.body, rule)))
    return replace(program, procedures=tuple(procedures))
