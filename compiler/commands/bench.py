"""isogc bench: time the generated code on this machine, or count its operations."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from .common import CommandError, Subparsers, add_spec_arguments, chains_from, print_json

# Each column: its heading, the field of a row, and that field's format. Text has no format.
_Column = tuple[str, str, str]
_NAMES = (("function", "function", ""), ("backend", "backend", ""))
_MULTIPLIES = (
    ("lane fill", "lane_fill", "{:.0%}"),
    ("multiplier", "multiplier", ""),
    ("multiplies", "multiplies", "{:,}"),
)
_TEAM_COLUMNS = (
    ("cores", "cores", "{}"),
    ("gain", "gain", "{:.2f}"),
    ("predicted gain", "predicted_gain", "{:.2f}"),
)
_TIMING_COLUMNS = (
    ("cycles", "cycles", "{:,}"),
    ("predicted", "predicted_cycles", "{:,}"),
    ("error", "error_percent", "{:+.1f}%"),
    ("microseconds", "microseconds", "{:,.1f}"),
    *_MULTIPLIES,
    ("limit", "limit_cycles", "{:,}"),
    ("cycles/limit", "times_limit", "{:.2f}"),
)
_COUNT_COLUMNS = (
    *_MULTIPLIES,
    ("madd52", "madd52", "{:,}"),
    ("other arithmetic", "arithmetic", "{:,}"),
    ("permutes", "permutes", "{:,}"),
)


def register(subparsers: Subparsers) -> None:
    summary = "measure the core cycles of each function on each backend"
    parser = subparsers.add_parser("bench", help=summary, description=summary)
    add_spec_arguments(parser)
    parser.add_argument(
        "--count", action="store_true", help="count operations instead of timing; the same on any CPU"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from ..tools.bench import WrongResultError, count_library, time_library
    from ..tools.timers import cpu_model
    from ..tools.toolchain import ToolchainError, find_compiler

    specs = chains_from(arguments)
    measure = count_library if arguments.count else time_library
    try:
        compiler = find_compiler()
        machine = {"cpu": cpu_model(), "compiler": compiler.version()}
        rows = [asdict(row) for spec in specs for row in measure(spec, compiler)]
    except ToolchainError as error:
        raise CommandError(str(error)) from None
    except WrongResultError as error:
        print(f"isogc: error: {error}", file=sys.stderr)
        return 1

    if arguments.json:
        print_json({**machine, "rows": rows})
    else:
        print(f"CPU:      {machine['cpu']}\ncompiler: {machine['compiler']}\n")
        teams = _TEAM_COLUMNS if any(spec.cores > 1 for spec in specs) else ()
        columns = _COUNT_COLUMNS if arguments.count else (*teams, *_TIMING_COLUMNS)
        print(_table((*_NAMES, *columns), rows))
        for row in rows:
            if row.get("note"):
                print(f"note: {row['function']} on {row['backend']}: {row['note']}")
    return 0


def _table(columns: Sequence[_Column], rows: Sequence[Mapping[str, object]]) -> str:
    padded = []
    for heading, field, number_format in columns:
        cells = [
            heading,
            *("-" if row[field] is None else (number_format or "{}").format(row[field]) for row in rows),
        ]
        width = max(map(len, cells))
        padded.append([cell.rjust(width) if number_format else cell.ljust(width) for cell in cells])
    return "\n".join("  ".join(line) for line in zip(*padded, strict=True))
