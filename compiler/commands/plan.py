"""isogc plan: a chain's strategy and schedule, with its cost and a lower bound; or an action's rounds."""

import argparse
from fractions import Fraction
from pathlib import Path
from typing import Any

from ..frontend import ChainSpec, Spec, SpecError
from ..frontend.action import ActionSpec
from .common import CommandError, Subparsers, add_spec_arguments, specs_from
from .plan_action import BATCH_METHODS, action_report, action_summary, check_options
from .plan_chain import (
    chain_of,
    chain_plan,
    chain_report,
    chain_summary,
    check_picture_path,
    emit_tables,
    print_compact_json,
    write_picture,
)

# Spelled out because importing the planner would load NumPy for every command.
METHOD_NAMES = (
    *("best", "serial", "pcp", "ccp", "hu", "coffman-graham", "ilp"),
    *("genetic", "genetic-3", "q-learning", "q-learning-online"),
)
_MOST_EFFORT = 1000


def register(subparsers: Subparsers) -> None:
    summary = "find a chain's strategy and schedule, with its cost and a lower bound; or an action's rounds"
    parser = subparsers.add_parser("plan", help=summary, description=summary)
    add_spec_arguments(parser)
    parser.add_argument(
        "--method",
        choices=METHOD_NAMES + BATCH_METHODS,
        metavar="M",
        help=f"{', '.join(METHOD_NAMES)}; for a batch of actions, {', '.join(BATCH_METHODS)} (default: best)",
    )
    parser.add_argument("--svg", type=Path, metavar="FILE", help="draw the strategy and each core's timeline")
    parser.add_argument(
        "--emit", choices=["c"], help="print only the serial strategy, as a table for SIKE code"
    )
    parser.add_argument(
        "--effort", type=_effort, default=Fraction(1), metavar="X", help="multiply the search's budget by X"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="seed the search (default: 0)")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    specs = _checked_specs(arguments)
    chains = [chain_of(spec) for spec in specs if isinstance(spec, ChainSpec)]
    if arguments.emit:
        emit_tables(chains, arguments)
        return 0
    if arguments.svg:
        check_picture_path(arguments.svg)
    plans = [(chain, chain_plan(chain, arguments)) for chain in chains]
    if arguments.svg:
        write_picture(arguments.svg, plans)
    of_chain, of_action = (chain_report, dict) if arguments.json else (chain_summary, action_summary)
    planned = iter(plans)
    results: list[Any] = [
        of_action(action_report(spec, arguments.method))
        if isinstance(spec, ActionSpec)
        else of_chain(*next(planned))
        for spec in specs
    ]
    if arguments.json:
        print_compact_json(results)
    else:
        print(*results, sep="\n\n")
    return 0


def _checked_specs(arguments: argparse.Namespace) -> tuple[Spec, ...]:
    specs = specs_from(arguments, need_prime=False)
    for spec in specs:
        if isinstance(spec, ActionSpec):
            check_options(spec, arguments)
        elif not isinstance(spec, ChainSpec):
            hint = "give it a chain, csidh or ctidh block"
            raise SpecError(spec.position, f"this command does not take a {spec.kind} block", hint)
        elif arguments.method in BATCH_METHODS:
            raise CommandError(f"--method {arguments.method} is for batches of actions, not for chains")
    return specs


def _effort(text: str) -> Fraction:
    try:
        if 0 < float(text) <= _MOST_EFFORT:
            return Fraction(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number above 0 and at most {_MOST_EFFORT}, not '{text}'")
