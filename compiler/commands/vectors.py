"""isogc vectors: print valid inputs and their right outputs."""

import argparse

from .common import (
    Subparsers,
    add_function_argument,
    add_spec_arguments,
    functions_from,
    integer_between,
    print_json,
    specs_from,
)

_MOST_VECTORS = 10_000


def register(subparsers: Subparsers) -> None:
    summary = "print valid inputs and their right outputs as JSON, from big-integer arithmetic"
    parser = subparsers.add_parser("vectors", help=summary, description=summary)
    add_spec_arguments(parser)
    add_function_argument(parser)
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="picks the inputs (default: 0)")
    parser.add_argument(
        "--count",
        type=integer_between(1, _MOST_VECTORS),
        default=1,
        metavar="N",
        help="vectors for each function (default: 1)",
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from ..tools.vectors import vectors

    chosen = functions_from(arguments, specs_from(arguments), lambda f: bool(f.oracle) and not f.batch)
    values = [vectors(spec, functions, arguments.seed, arguments.count) for spec, functions in chosen]
    print_json(values if len(values) > 1 else values[0])
    return 0
