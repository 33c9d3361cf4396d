"""isogc bench: time the generated code on this machine, or count its operations."""

import argparse
import json
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..frontend import Spec, load_specs, preset_names
from ..tools.errors import WrongResultError
from .bench_table import table
from .common import (
    CommandError,
    Subparsers,
    add_backend_argument,
    add_function_argument,
    add_seconds_argument,
    add_spec_arguments,
    backends_from,
    functions_from,
    integer_between,
    number_between,
)

_MOST_SAMPLES = _MOST_INSTANCES = 100_000


def register(subparsers: Subparsers) -> None:
    summary = "measure the core cycles of each function on each backend"
    parser = subparsers.add_parser("bench", help=summary, description=summary)
    add_spec_arguments(parser, several=True)
    add_function_argument(parser)
    add_backend_argument(parser)
    add = parser.add_argument
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--count", action="store_true", help="count operations instead of timing; the same on any CPU")
    mode("--static", action="store_true", help="like --count, but only the counts that need no C compiler")
    mode("--against", type=Path, metavar="LIB", help="time the same calls into a peer's .so or .a file too")
    mode(
        "--drivers",
        type=Path,
        metavar="DIR",
        help="write programs that make the calls, and print their commands",
    )
    add("--baseline", type=Path, metavar="FILE", help="exit 1 on a regression from this output of --json")
    add(
        "--tolerance",
        type=number_between(0, 1000),
        default=2,
        metavar="PERCENT",
        help="by which cycles may exceed the baseline's, however small their noise (default: 2)",
    )
    add_seconds_argument(parser)
    add(
        "--samples",
        type=integer_between(1, _MOST_SAMPLES),
        metavar="N",
        help="the fewest for each row (default: 5, or 15 where the time is random)",
    )
    add(
        "--batch",
        type=integer_between(1, _MOST_INSTANCES),
        metavar="N",
        help="instances in a batch (default: as many as fill the lanes of its cores)",
    )
    add("--no-prediction", action="store_true", help="leave out a chain's predicted cycles, which is quicker")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    try:
        return _run(arguments)
    except WrongResultError as error:
        print(f"isogc: error: {error}", file=sys.stderr)
        return 1


def _run(arguments: argparse.Namespace) -> int:
    from ..tools.baseline import FORMAT, Baseline
    from ..tools.bench import Options, time_library
    from ..tools.count_rows import count_rows
    from ..tools.drivers import write_drivers
    from ..tools.gate import judge
    from ..tools.subject import Subject
    from ..tools.timers import Budget, cpu_model
    from ..tools.toolchain import find_compiler

    if arguments.drivers and arguments.baseline:
        raise CommandError("--drivers measures nothing for --baseline to compare", "leave one of them out")
    specs = _specs(arguments)
    baseline = Baseline.read(arguments.baseline, arguments.tolerance / 100) if arguments.baseline else None
    budget = Budget(arguments.seconds, arguments.samples)
    backends = backends_from(arguments, specs)
    options = Options(backends, budget, arguments.batch, not arguments.no_prediction, arguments.against)
    blocks = [
        (spec, [function.name for function in chosen]) for spec, chosen in functions_from(arguments, specs)
    ]
    subjects, compiler = [Subject(*block) for block in blocks], None if arguments.static else find_compiler()
    if compiler and arguments.drivers:
        commands = [each for s in subjects for each in write_drivers(s, compiler, options, arguments.drivers)]
        print(json.dumps(commands, indent=2) if arguments.json else "\n".join(map(shlex.join, commands)))
        return 0
    machine = {"cpu": cpu_model(), "compiler": compiler.version()} if compiler else {}
    machine |= {"against": str(arguments.against)} if arguments.against else {}
    if compiler and not arguments.count:
        rows = [row for each in subjects for row in time_library(each, each.chosen, compiler, options)]
    else:
        rows = count_rows(blocks, backends, compiler)

    verdict = judge(baseline, rows, subjects, options) if baseline else None
    rows = verdict.rows if verdict else rows
    if arguments.json:
        found = (
            {"regressions": [regression.to_json() for regression in verdict.regressions]} if verdict else {}
        )
        print(_json({"format": FORMAT, **machine, **found}, rows))
    else:
        for key, value in machine.items():
            print(f"{'CPU' if key == 'cpu' else key}:".ljust(9), value)
        print("\n" * bool(machine) + table(rows))
    if verdict:
        sys.stdout.flush()
        print(*verdict.lines(), sep="\n", file=sys.stderr)
    return int(bool(verdict and verdict.regressions))


def _specs(arguments: argparse.Namespace) -> list[Spec]:
    sources = [*arguments.spec, *(preset_names() if arguments.all_presets else ())]
    if not sources:
        raise CommandError("no spec is given", "name a .isog file or a preset, or use --all-presets")
    specs: dict[str, Spec] = {}
    for spec in (spec for source in sources for spec in load_specs(source, arguments.overrides)):
        if specs.setdefault(spec.name, spec) != spec:
            raise CommandError(f"two different blocks are named '{spec.name}'", "bench them in separate runs")
    return list(specs.values())


def _json(head: dict[str, Any], rows: Sequence[dict[str, Any]]) -> str:
    """A row on each line, so that a change to a stored baseline reads well."""
    fields = (f"  {json.dumps(key)}: {json.dumps(value)},\n" for key, value in head.items())
    lines = ",\n".join(f"    {json.dumps(row)}" for row in rows)
    return f'{{\n{"".join(fields)}  "rows": [\n{lines}\n  ]\n}}'
