"""Drops what a program can never reach, so that the C holds no unused function."""

from dataclasses import replace

from ..ir import program as ir


def prune(program: ir.Program) -> ir.Program:
    kept: list[ir.Procedure] = []
    called = {procedure.name for procedure in program.procedures if procedure.buffers or procedure.core}
    for procedure in reversed(program.procedures):
        if procedure.name in called:
            body = _without_empty_loops(procedure.body)
            called.update(
                statement.procedure for statement in ir.walk(body) if isinstance(statement, ir.Call)
            )
            kept.insert(0, replace(procedure, body=body))
    return replace(program, procedures=tuple(kept))


def _without_empty_loops(body: tuple[ir.Statement, ...]) -> tuple[ir.Statement, ...]:
    return tuple(
        replace(statement, body=_without_empty_loops(statement.body))
        if isinstance(statement, ir.Loop)
        else statement
        for statement in body
        if not (isinstance(statement, ir.Loop | ir.Each) and statement.start == statement.stop)
    )
