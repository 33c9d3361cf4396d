"""isogc calibrate: print a `costs` block measured on this machine."""

import argparse

from ..frontend.printer import costs_text
from .common import CommandError, Subparsers, add_spec_arguments, chains_from, print_json


def register(subparsers: Subparsers) -> None:
    summary = "print a costs block measured on this machine"
    parser = subparsers.add_parser("calibrate", help=summary, description=summary)
    add_spec_arguments(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from ..tools.calibrate import BackendError, calibrate, costs_json
    from ..tools.timers import cpu_model
    from ..tools.toolchain import ToolchainError, find_compiler

    specs = chains_from(arguments)
    try:
        compiler = find_compiler()
        machine = {"cpu": cpu_model(), "compiler": compiler.version()}
        results = [calibrate(spec, compiler) for spec in specs]
    except ToolchainError as error:
        raise CommandError(str(error)) from None
    except BackendError as error:
        hint = f"set vector = {error.vector} in the spec, or calibrate on the machine that will run the code"
        raise CommandError(str(error), hint) from None

    if arguments.json:
        values = [{**machine, **vars(result), "costs": costs_json(result.costs)} for result in results]
        print_json(values if len(values) > 1 else values[0])
        return 0
    for result in results:
        heading = f"{result.name}: core cycles of the {result.backend} backend on {machine['cpu']}"
        print(*(f"# {line}" for line in (heading, *result.notes)), costs_text(result.costs), sep="\n")
    return 0
