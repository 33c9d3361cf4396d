"""Makes procedures on lone rows serve two independent computations, one in each way."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..ir import statements as ir
from ..ir.program import Procedure, rewritten


def widened(body: Iterable[ir.Statement]) -> tuple[ir.Statement, ...]:
    """The calls in it go to the widened procedures."""
    return rewritten(body, _in_two_ways)


def widened_procedure(procedure: Procedure) -> Procedure:
    summary = f"{procedure.summary} In two ways."
    return replace(procedure, name=_name(procedure.name), summary=summary, body=widened(procedure.body))


def _name(procedure: str) -> str:
    return f"{procedure}_twice"


def _in_two_ways(statement: ir.Statement) -> Iterator[ir.Statement]:
    match statement:
        case ir.Apply():
            yield replace(statement, width=2)
        case ir.Each(counter, start, stop, apply):
            yield ir.Loop(counter, start, stop, widened([apply]))
        case ir.Call(procedure):
            yield replace(statement, procedure=_name(procedure))
        case _:
            yield statement
