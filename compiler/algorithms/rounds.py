"""Runs a class-group action's plan from tables, until no unit needs a step.

The scheme has the points at hand and a stack of `kept` points. All that steers its procedures is public:
- begin(count) draws fresh points for the units chosen(0..count), which taking() marks too.
- branch(leaf, split, stop, kept) pushes the points for chosen(split..stop), which is one point if that is
  one unit, and then takes those units' primes out of the points at hand.
- step(unit, kept) takes its kernel from the points at hand, maps the stack, and may lower left(unit).
- resume(kept, points) pops so many points, which leaves `kept`.
"""

from itertools import accumulate

from ..ir.numbers import Integers, Number, Public, Var, equal, less, minimum
from ..ir.program import Procedure
from ..ir.statements import Call, Failure, If, Loop, Require, Set, While
from ..passes.rounds import Rounds

FOLLOW_PLAN = Call("follow_plan")

# On a curve that was never validated a step may fail for ever. A valid one needs as many sweeps with a
# chance below 2^-128, even for 127 steps of degree 3 that must each succeed in 8 instances at once.
_MOST_SWEEPS = 10_000

_COUNT, _K, _UNIT, _LEVEL, _LEAF = map(Var, ("count", "k", "unit", "level", "leaf"))


def left(unit: Number) -> Public:
    """Not zero while the unit needs a step. The scheme sets it before FOLLOW_PLAN."""
    return Public("left", unit)


def taking(unit: Number) -> Public:
    return Public("taking", unit)


def chosen(leaf: Number) -> Public:
    return Public("leaf_unit", leaf)


def _rank(leaf: Number) -> Public:
    return Public("rank", leaf)


def _end(level: Number) -> Public:
    """The level's points serve the leaves before this one."""
    return Public("level_end", level)


def plan_sizes(plan: Rounds) -> tuple[tuple[str, int], ...]:
    units, longest = len(plan.tolerances), max(len(each.units) for each in plan.passes)
    # With less room, gcc warns of the branches that a short pass never takes.
    leaves, levels = max(longest, 3), max(plan.most_kept + 1, 2)
    return (
        ("left", units),
        ("taking", units),
        ("leaf_unit", leaves),
        ("rank", leaves),
        ("level_end", levels),
    )


def plan_procedures(plan: Rounds) -> tuple[Procedure, ...]:
    units, planned = len(plan.tolerances), len(plan.passes) - len(plan.sweep)
    wanted, sweeps, run = Var("wanted"), Var("sweeps"), (Call("run_pass", (_K,)),)
    tally = Set(wanted, 0), Loop("unit", 0, units, (Set(wanted, wanted | left(_UNIT)),))
    again = Loop("k", planned, len(plan.passes), run), *tally, Set(sweeps, sweeps + 1)
    body = (
        Loop("k", 0, planned, run),
        *tally,
        Set(sweeps, 0),
        While(less(0, wanted) & less(sweeps, _MOST_SWEEPS), again),
        Require(equal(wanted, 0), Failure.ORDINARY),
    )
    summary = "The planned passes, then the sweep for whatever has failed."
    return (
        _run_strategy(plan.passes[0].sides),
        _run_pass(plan),
        Procedure(FOLLOW_PLAN.procedure, summary, (), body),
    )


def _run_pass(plan: Rounds) -> Procedure:
    units = Integers("pass_units", tuple(unit for each in plan.passes for unit in each.units))
    ranks = Integers("pass_ranks", tuple(rank for each in plan.passes for rank in each.ranks))
    starts = Integers("pass_starts", tuple(accumulate((len(each.units) for each in plan.passes), initial=0)))
    number, rank, highest = Var("number"), Var("lowest"), max(ranks.values)
    take = (
        Set(taking(_UNIT), 1),
        Set(chosen(_COUNT), _UNIT),
        Set(_rank(_COUNT), rank),
        Set(_COUNT, _COUNT + 1),
        Set(rank, highest),
    )
    consider = Set(_UNIT, units[_K]), Set(rank, minimum(rank, ranks[_K])), If(left(_UNIT), take)
    body = (
        Loop("k", 0, len(plan.tolerances), (Set(taking(_K), 0),)),
        Set(_COUNT, 0),
        Set(rank, 0),
        Loop("k", starts[number], starts[number + 1], consider),
        If(_COUNT, (Call("begin", (_COUNT,)), Call("run_strategy", (_COUNT,)))),
    )
    return Procedure("run_pass", "One pass, without its units that have finished.", ("number",), body)


def _run_strategy(sides: int) -> Procedure:
    split, kept, points, stop = Var("split"), Var("kept"), Var("points"), _end(_LEVEL)
    branch = (
        Set(split, _LEAF + 1),
        Loop("k", _LEAF + 2, stop, (If(less(_rank(_K), _rank(split)), (Set(split, _K),)),)),
        Call("branch", (_LEAF, split, stop, kept)),
        Set(kept, kept + minimum(stop - split, sides)),
        Set(_LEVEL, _LEVEL + 1),
        Set(stop, split),
    )
    resume = (
        Set(_LEVEL, _LEVEL - 1),
        Set(points, minimum(stop - _LEAF - 1, sides)),
        Set(kept, kept - points),
        Call("resume", (kept, points)),
    )
    leaf = While(less(_LEAF + 1, stop), branch), Call("step", (chosen(_LEAF), kept)), If(_LEVEL, resume)
    body = Set(_LEVEL, 0), Set(kept, 0), Set(stop, _COUNT), Loop("leaf", 0, _COUNT, leaf)
    return Procedure("run_strategy", "Walks the tree that the ranks describe.", ("count",), body)
