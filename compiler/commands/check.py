"""isogc check: compile the output, compare it with big integers, and look for leaks."""

import argparse
from dataclasses import asdict
from fnmatch import fnmatchcase
from textwrap import indent
from typing import TYPE_CHECKING

from ..frontend.errors import suggest
from .common import (
    CommandError,
    Subparsers,
    add_function_argument,
    add_list_argument,
    add_spec_arguments,
    functions_from,
    integer_between,
    print_json,
    seconds,
    specs_from,
)

if TYPE_CHECKING:
    from ..tools.check.builds import Build
    from ..tools.check.session import Result

_LOG_LINES = 12


def register(subparsers: Subparsers) -> None:
    summary = "compare every backend with big-integer arithmetic, and check that it is constant time"
    parser = subparsers.add_parser("check", help=summary, description=summary)
    add_spec_arguments(parser)
    add_function_argument(parser)
    add_list_argument(parser, "--build", "only these builds, as in native, bounds or 'valgrind-*-O2'")
    add = parser.add_argument
    add("--quick", action="store_true", help="only native, bounds and one valgrind build, and any --build")
    add("--seed", type=int, default=0, metavar="N", help="picks the random inputs (default: 0)")
    add(
        "--seconds",
        type=seconds,
        default=30,
        metavar="S",
        help="that each slow build may run for (default: 30)",
    )
    add(
        "--jobs",
        type=integer_between(1, 1024),
        metavar="N",
        help="builds at once (default: one for each CPU)",
    )
    add("--strict", action="store_true", help="exit 1 also if a build is skipped or runs out of time")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from ..driver import compile_library
    from ..tools.check import Options, check_library
    from ..tools.check.builds import all_builds
    from ..tools.programs import with_plain_internals
    from ..tools.toolchain import available_cpus, find_compiler

    chosen = functions_from(arguments, specs_from(arguments), minor=True)
    builds = _choose(all_builds(find_compiler()), arguments)
    options, values = Options(arguments.seed, arguments.seconds, arguments.jobs or available_cpus()), []
    for spec, functions in chosen:
        library, names = (
            compile_library(with_plain_internals(spec)),
            [function.name for function in functions],
        )
        if not arguments.json:
            print(f"{spec.name}:", flush=True)
        report = check_library(
            library, names, builds, options, (lambda _: None) if arguments.json else _print
        )
        statuses = {result.status for result in report.results}
        passed = statuses == {"passed"} or not (
            "failed" in statuses or statuses == {"skipped"} or arguments.strict
        )
        results = list(map(asdict, report.results))
        values.append({"name": spec.name, "passed": passed, "builds": results, "unchecked": report.unchecked})
        if not arguments.json:
            for line in (
                *(f"  not checked: {gap}" for gap in report.unchecked),
                f"{spec.name} {'passed' if passed else 'FAILED'}",
            ):
                print(line)
    if arguments.json:
        print_json(values if len(values) > 1 else values[0])
    return int(not all(value["passed"] for value in values))


def _choose(builds: list["Build"], arguments: argparse.Namespace) -> list["Build"]:
    def matches(build: "Build", pattern: str) -> bool:
        return pattern == build.checker or fnmatchcase(build.name.lower(), pattern.lower())

    for pattern in arguments.build:
        if not any(matches(build, pattern) for build in builds):
            raise CommandError(f"no build is named '{pattern}'", suggest(pattern, [b.name for b in builds]))
    if not arguments.build and not arguments.quick:
        return builds
    return [
        b
        for b in builds
        if (b.quick and arguments.quick) or any(matches(b, each) for each in arguments.build)
    ]


def _print(result: "Result") -> None:
    backends = (
        f"{name} (emulated)" if result.emulated and name == "ifma" else name for name in result.backends
    )
    claims = f", {result.claims:,} steps within their bounds" if result.claims else ""
    abridged = f", {result.abridged} abridged" if result.abridged else ""
    detail = result.reason or f"{result.calls} calls on {', '.join(backends)}{claims}{abridged}"
    print(
        f"  {result.build:18} {'FAILED' if result.status == 'failed' else result.status:8} {detail}",
        flush=True,
    )
    if result.log:
        print(indent("\n".join(result.log.splitlines()[:_LOG_LINES]), " " * 6), flush=True)
