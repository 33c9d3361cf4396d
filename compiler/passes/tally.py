"""Counts the kernel calls that a program makes, without running it."""

from collections import Counter
from collections.abc import Mapping

from ..ir import program as ir
from .bounds import ABSORB

# A kernel's name, and how many independent calls of it run at once.
Tally = Counter[tuple[str, int]]


def tally(program: ir.Program, body: tuple[ir.Statement, ...], ways: int, chunks: int) -> Tally:
    """The backend runs `ways` turns of an `Each` at once, and takes in an integer in `chunks` calls."""
    calls: Tally = Counter()

    def visit(block: tuple[ir.Statement, ...], variables: Mapping[str, int], times: int) -> None:
        for statement in block:
            match statement:
                case ir.Apply(kernel):
                    calls[kernel.name, 1] += times
                case ir.Load() | ir.Solve():
                    calls[ABSORB.name, 1] += times * chunks
                case ir.Call(name, arguments):
                    callee = program.procedure(name)
                    values = (ir.value_of(argument, variables) for argument in arguments)
                    visit(callee.body, dict(zip(callee.parameters, values, strict=True)), times)
                case ir.Loop(counter, start, stop, inner):
                    first, last = ir.value_of(start, variables), ir.value_of(stop, variables)
                    # Every turn of a loop does the same work.
                    visit(inner, {**variables, counter: first}, times * max(last - first, 0))
                case ir.Each(_, start, stop, apply):
                    together, alone = divmod(
                        ir.value_of(stop, variables) - ir.value_of(start, variables), ways
                    )
                    calls[apply.kernel.name, ways] += times * together
                    calls[apply.kernel.name, 1] += times * alone

    visit(body, {}, 1)
    return +calls
