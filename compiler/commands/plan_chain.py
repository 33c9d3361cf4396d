"""isogc plan, for a chain: its strategy and schedule, with its cost and a lower bound."""

from __future__ import annotations

import argparse
import json
import os
import sys
import textwrap
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..frontend import ChainSpec, Costs, SpecError
from ..passes.schedule import CostModel, Problem
from .common import CommandError

if TYPE_CHECKING:
    from ..planner import Plan

_QUIET_SECONDS = 1  # a search that ends sooner shows no progress bar


@dataclass(frozen=True)
class _Chain:
    """A block's problem in integer costs, and the size of one of those in the spec's own unit."""

    name: str
    problem: Problem
    unit: Fraction
    model: str

    def amount(self, cost: int) -> int | float:
        value = cost * self.unit
        return int(value) if value.denominator == 1 else float(value)


def chain_of(spec: ChainSpec) -> _Chain:
    given = spec.costs or Costs()
    if given.mul and given.eval:
        plain = len(given.eval) == 1
        if spec.p is None or (plain and spec.vector == 1):
            entries = (given.mul, given.construct or Fraction(), given.sync or Fraction(), *given.eval)
            scale = lcm(*(entry.denominator for entry in entries))
            mul, construct, sync, *evals = (int(entry * scale) for entry in entries)
            costs = CostModel(mul, tuple(evals), construct, sync)
            problem = Problem(spec.e, costs, spec.cores, 0 if plain else spec.points)
            model = "the thesis's" + (", which has no pushed points" if spec.points else "")
            return _Chain(spec.name, problem, Fraction(1, scale), model if plain else "the spec's costs")
    if spec.p is None:
        raise SpecError(
            spec.position,
            "without p there are no kernels to price",
            "set p, or costs { mul = ...  eval = ... }",
        )

    from ..backends.costs import unit_of
    from ..driver.chain import chain_costs

    leaves, costs = chain_costs(spec)
    unit = unit_of(costs, given)
    model = f"the kernels of vector = {spec.vector}" + (", with the spec's costs" if spec.costs else "")
    return _Chain(spec.name, Problem(leaves, costs, spec.cores, spec.points), unit, model)


def chain_plan(chain: _Chain, arguments: argparse.Namespace) -> Plan:
    from tqdm import tqdm

    from ..planner import Effort, PlanError, plan_chain

    problem, method = chain.problem, arguments.method or "best"
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(
        desc=f"{chain.name}: {method}",
        bar_format=layout,
        delay=_QUIET_SECONDS,
        leave=False,
        disable=not sys.stderr.isatty(),
    ) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        effort = Effort(arguments.effort, arguments.seed, show)
        try:
            return plan_chain(problem.leaves, problem.costs, problem.cores, problem.points, method, effort)
        except PlanError as error:
            raise CommandError(str(error), "--method best takes any length") from None


def chain_report(chain: _Chain, plan: Plan) -> dict[str, Any]:
    problem, costs = chain.problem, chain.problem.costs
    return {
        "name": chain.name,
        "method": plan.method,
        "cost": chain.amount(plan.cost),
        "lower_bound": chain.amount(plan.lower_bound),
        "optimal": plan.cost == plan.lower_bound,
        "leaves": problem.leaves,
        "cores": problem.cores,
        "points": problem.points,
        "costs": {
            "mul": chain.amount(costs.mul),
            "eval": [chain.amount(cost) for cost in costs.eval],
            "construct": chain.amount(costs.construct),
            "sync": chain.amount(costs.sync),
        },
        "rounds": plan.schedule.rounds,
    }


def print_compact_json(values: list[dict[str, Any]]) -> None:
    print(json.dumps(values[0] if len(values) == 1 else values))


def _heading(chain: _Chain, plan: Plan) -> str:
    problem = chain.problem
    isogenies = _counted(problem.leaves, "isogeny", "isogenies")
    return f"{chain.name}: {isogenies} on {_counted(problem.cores, 'core', 'cores')}, by {plan.method}"


def chain_summary(chain: _Chain, plan: Plan) -> str:
    from ..planner import plan_chain

    problem, report = chain.problem, chain_report(chain, plan)
    kinds = Counter(task.kind for tasks in plan.schedule.rounds for task in tasks)
    costs = {
        key: value[0] if key == "eval" and len(value) == 1 else value
        for key, value in report["costs"].items()
    }
    gap = "this plan is optimal"
    if plan.cost > plan.lower_bound:
        gap = f"no plan is more than {-(-1000 * (plan.cost - plan.lower_bound) // plan.cost) / 10}% cheaper"
    lines = {
        "model": chain.model + (f"; {problem.points} pushed" if problem.points else ""),
        "costs": "  ".join(f"{key} = {value}" for key, value in costs.items() if value),
        "work": f"{kinds['mul']} mul and {kinds['eval']} eval, in {len(plan.schedule.rounds)} rounds",
        "cost": str(report["cost"]),
        "lower bound": f"{report['lower_bound']} ({gap})",
    }
    if problem.cores > 1 and plan.cost:
        one_core = plan_chain(problem.leaves, problem.costs, points=problem.points).cost
        lines["one core"] = f"{chain.amount(one_core)} (a speed-up of {one_core / plan.cost:.2f})"
        if problem.costs.sync:
            lines["note"] = (
                "each shared round pays `sync` here; `build` emits code without rounds, which pays less"
            )
    return "\n".join([_heading(chain, plan), *(f"  {label:<13}{text}" for label, text in lines.items())])


def _counted(count: int, one: str, many: str) -> str:
    return f"{count} {one if count == 1 else many}"


def emit_tables(chains: list[_Chain], arguments: argparse.Namespace) -> None:
    from ..planner import serial_strategy_table

    if arguments.svg or arguments.method not in (None, "serial"):
        raise CommandError("--emit c prints the serial strategy only", "leave out --svg and --method")
    tables = [(chain, serial_strategy_table(chain.problem.leaves, chain.problem.costs)) for chain in chains]
    if arguments.json:
        print_compact_json([{"name": chain.name, "strategy": table} for chain, table in tables])
        return
    for chain, table in tables:
        if not table:
            raise CommandError(f"{chain.name} is a single isogeny, which needs no strategy table")
    for chain, table in tables:
        body = textwrap.fill(", ".join(map(str, table)), 100, initial_indent="    ", subsequent_indent="    ")
        print(f"const unsigned int {chain.name}_strategy[{len(table)}] = {{\n{body}\n}};")


def check_picture_path(path: Path) -> None:
    """Before the search, so that a slip costs neither its time nor a file."""
    if path.suffix.lower() != ".svg":
        raise CommandError(f"{path} does not end in .svg", "name the picture as in --svg plan.svg")
    if not os.path.isdir(path.parent):
        raise CommandError(f"cannot write {path}: {path.parent} is not a directory")


def write_picture(path: Path, plans: list[tuple[_Chain, Plan]]) -> None:
    from ..tools.plot import Panel, draw_svg

    panels = [
        Panel(
            f"{_heading(chain, plan)}: cost {chain.amount(plan.cost)}",
            chain.problem,
            plan.schedule,
            plan.lower_bound,
            float(chain.unit),
        )
        for chain, plan in plans
    ]
    try:
        path.write_text(draw_svg(panels), encoding="utf-8", newline="\n")
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror}") from None
