"""What a call does, counted from its programs. No C compiler and no CPU has a say in these."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..backends.c_library import Code
from ..driver import Library
from ..ir import statements as ir
from ..ir.program import Program, callees, walk
from .kinds import Function
from .multipliers import MULTIPLIERS


@dataclass(frozen=True)
class Work:
    """For each instance. Where a program's path is random, this is the path on which nothing fails."""

    multiplications: int  # M and S, in the block's own field
    squarings: int
    gcds: int  # inverses, roots and tests for a square
    steps: float
    lane_fill: float | None
    multiplier: str
    multiplies: float
    expected_multiplies: float | None = None  # where the path is random: the planner's mean over all paths


def work_of(function: Function, code: Code) -> Work:
    target = code.batch if function.batch and code.batch else code.single
    tally, layout = target.tallies.of(*map(ir.Call, function.entries)), target.layout
    work, products = target.work_of(tally), [0, 0]
    for (name, width), calls in tally.items():
        if width:
            kernel = target.kernels[name].kernel
            for product in kernel.products:
                products[product.is_square] += calls * kernel.copies(width)

    fill = round(work.useful_lanes / (work.multiplies * layout.vector), 4) if work.multiplies else None
    gcds, multiplier = tally["Solve", 0] + tally["Square", 0], MULTIPLIERS[layout.name].name
    steps, multiplies = (per_instance(total, layout.instances) for total in (work.steps, work.multiplies))
    return Work(products[0], products[1], gcds, steps, fill, multiplier, multiplies)


def with_expectation(function: Function, code: Code, library: Library) -> Work:
    """A kind with a random path reports the mean of one entry, which the function's own entries contain."""
    work = work_of(function, code)
    if not function.random_entry:
        return work
    report, instances = library.report["backends"][code.single.layout.name], 1
    if function.batch and code.batch:
        report, instances = report["batch"], code.batch.layout.instances
    others = work.multiplies - work_of(replace(function, entries=(function.random_entry,)), code).multiplies
    return replace(work, expected_multiplies=round(others + report["multiplies"] / instances))


def per_instance(total: int, instances: int) -> float:
    return total / instances if total % instances else total // instances


def cores_of(function: Function, code: Code, library: Library) -> int:
    """The most that a call can use."""
    if function.batch:
        return library.assembly.spec.cores
    statements = list(_reachable((code.forked or code.single).program, function.entries))
    forks = (min(s.tasks, library.assembly.spec.cores) for s in statements if isinstance(s, ir.Fork))
    return max((1, *forks, *(len(s.cores) for s in statements if isinstance(s, ir.Team))))


def _reachable(program: Program, entries: tuple[str, ...]) -> Iterator[ir.Statement]:
    reached = set(entries)
    for procedure in reversed(program.procedures):
        if procedure.name in reached:
            reached.update(callees(procedure.body))
            yield from walk(procedure.body)
