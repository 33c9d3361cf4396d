"""Arguments and output that the commands share.

A command's `register(subparsers)` adds its parser and calls `set_defaults(run=run)`;
`run(arguments)` returns the exit status.
"""

import argparse
import json
from typing import TypeAlias

from ..frontend import ChainSpec, Spec, SpecError, load_specs

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


class CommandError(Exception):
    """Bad input that has no place in a spec, such as an unwritable directory. The exit status is 2."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(f"{message}\n  hint: {hint}" if hint else message)


def add_spec_arguments(parser: argparse.ArgumentParser) -> None:
    """Add SPEC, --set and --json."""
    parser.add_argument("spec", metavar="SPEC", help="a .isog file, or a preset's name")
    parser.add_argument(
        "--set",
        dest="overrides",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override a setting in every block, as in points=3 or costs.mul=25.8; may be repeated",
    )
    add_json_argument(parser)


def add_json_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON value instead of text")


def specs_from(arguments: argparse.Namespace, *, need_prime: bool = True) -> tuple[Spec, ...]:
    return load_specs(arguments.spec, arguments.overrides, need_prime=need_prime)


def chains_from(arguments: argparse.Namespace, *, need_prime: bool = True) -> tuple[ChainSpec, ...]:
    specs = specs_from(arguments, need_prime=need_prime)
    for spec in specs:
        if not isinstance(spec, ChainSpec):
            raise SpecError(
                spec.position, f"this command does not take a {spec.kind} block", "give it a chain"
            )
    return tuple(spec for spec in specs if isinstance(spec, ChainSpec))


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
