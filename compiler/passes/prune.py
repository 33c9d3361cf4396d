"""Drops what a program can never reach, so that the C holds no unused function."""

from collections.abc import Iterator
from dataclasses import replace

from ..ir import statements as ir
from ..ir.program import Procedure, Program, callees, rewritten


def prune(program: Program) -> Program:
    """A procedure may be listed more than once."""
    kept: list[Procedure] = []
    called = {procedure.name for procedure in program.entries}
    for procedure in reversed(dict.fromkeys(program.procedures)):
        if procedure.name in called:
            kept.insert(0, replace(procedure, body=rewritten(procedure.body, _if_reached)))
            called.update(callees(kept[0].body))
    if len({procedure.name for procedure in kept}) < len(kept):
        raise ValueError("two different procedures have one name")
    return replace(program, procedures=tuple(kept))


def _if_reached(statement: ir.Statement) -> Iterator[ir.Statement]:
    if isinstance(statement, ir.If) and isinstance(statement.condition, int):
        yield from statement.body if statement.condition else statement.otherwise
    elif not (isinstance(statement, ir.Loop | ir.Each) and statement.start == statement.stop):
        yield statement
