"""isogc calibrate: print a `costs` block measured on this machine."""

import argparse

from ..frontend.printer import costs_text
from .common import Subparsers, add_seconds_argument, add_spec_arguments, print_json, specs_from


def register(subparsers: Subparsers) -> None:
    summary = "print a costs block measured on this machine"
    parser = subparsers.add_parser("calibrate", help=summary, description=summary)
    add_spec_arguments(parser)
    add_seconds_argument(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from ..tools.calibrate import calibrate
    from ..tools.meter import costs_json
    from ..tools.timers import Budget, cpu_model
    from ..tools.toolchain import find_compiler

    specs, compiler = specs_from(arguments), find_compiler()
    machine = {"cpu": cpu_model(), "compiler": compiler.version()}
    results = [calibrate(spec, compiler, Budget(arguments.seconds)) for spec in specs]

    if arguments.json:
        values = [{**machine, **vars(result), "costs": costs_json(result.costs)} for result in results]
        print_json(values if len(values) > 1 else values[0])
        return 0
    for result in results:
        heading = f"{result.name}: core cycles of the {result.backend} backend on {machine['cpu']}"
        print(*(f"# {line}" for line in (heading, *result.notes)), costs_text(result.costs), sep="\n")
    return 0
