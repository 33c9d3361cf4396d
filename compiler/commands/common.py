"""Arguments and output that the commands share.

A command's `register(subparsers)` adds its parser and calls `set_defaults(run=run)`;
`run(arguments)` returns the exit status.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from ..frontend import Spec, load_specs
from ..frontend.errors import suggest
from ..tools.errors import ToolError

if TYPE_CHECKING:
    from ..tools.kinds import Function

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


CommandError = ToolError  # commands and the tools that they call fail alike


def add_spec_arguments(parser: argparse.ArgumentParser, several: bool = False) -> None:
    """Add SPEC, --set and --json. With `several`, `spec` is a list, and there is --all-presets too."""
    parser.add_argument(
        "spec", metavar="SPEC", nargs="*" if several else None, help="a .isog file, or a preset's name"
    )
    if several:
        parser.add_argument("--all-presets", action="store_true", help="every preset, besides any SPEC")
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


def add_function_argument(parser: argparse.ArgumentParser) -> None:
    add_list_argument(parser, "--function", "only these functions, as in action or NAME_action")


def add_backend_argument(parser: argparse.ArgumentParser) -> None:
    add_list_argument(parser, "--backend", "only these backends: ifma, avx2 or scalar")


def add_seconds_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seconds", type=seconds, default=2, metavar="S", help="of sampling, for each block (default: 2)"
    )


def add_list_argument(parser: argparse.ArgumentParser, option: str, summary: str) -> None:
    parser.add_argument(
        option,
        action="extend",
        type=lambda text: [name.strip() for name in text.split(",")],
        default=[],
        metavar="NAME,...",
        help=f"{summary}; may be repeated",
    )


def integer_between(least: int, most: int) -> Callable[[str], int]:
    """An argument's type."""

    def integer(text: str) -> int:
        if not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least} to {most}")
        return int(text)

    return integer


def number_between(least: float, most: float) -> Callable[[str], float]:
    """An argument's type."""

    def number(text: str) -> float:
        if not least <= float(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least} to {most}")
        return float(text)

    return number


seconds = number_between(0, 86400)


def check_names(asked: Sequence[str], known: Sequence[str], noun: str) -> None:
    for name in asked:
        if name not in known:
            raise CommandError(f"no {noun} here is named '{name}'", suggest(name, dict.fromkeys(known)))


def backends_from(arguments: argparse.Namespace, specs: Sequence[Spec]) -> list[str]:
    """Those that --backend names, which every block must have."""
    from ..backends.select import backends_up_to

    known = [backend.name for backend in backends_up_to(min(spec.vector for spec in specs))]
    check_names(arguments.backend, known, "backend")
    return list(arguments.backend)


def functions_from(
    arguments: argparse.Namespace,
    specs: Sequence[Spec],
    fits: Callable[["Function"], bool] = lambda _: True,
    minor: bool = False,
) -> list[tuple[Spec, list["Function"]]]:
    """Each block with those of its functions that --function names: by default all, or all but the minor."""
    from ..tools.kinds import describe

    offered = {spec: list(filter(fits, describe(spec).functions)) for spec in specs}
    known, asked = [function for functions in offered.values() for function in functions], arguments.function
    symbols = {function.symbol for function in known}
    check_names([name for name in asked if name not in symbols], [f.name for f in known], "function")

    def wanted(function: "Function") -> bool:
        return function.name in asked or function.symbol in asked if asked else minor or not function.minor

    return [(spec, chosen) for spec in specs if (chosen := list(filter(wanted, offered[spec])))]


def specs_from(arguments: argparse.Namespace, *, need_prime: bool = True) -> tuple[Spec, ...]:
    return load_specs(arguments.spec, arguments.overrides, need_prime=need_prime)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
