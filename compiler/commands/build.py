"""isogc build: compile a spec into C."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..frontend import Spec, SpecError
from ..frontend.names import public_names
from .common import Subparsers, add_spec_arguments, print_json, specs_from
from .output import write_generated

if TYPE_CHECKING:
    from ..driver import Library


def register(subparsers: Subparsers) -> None:
    summary = "compile each block of a spec into NAME.c, NAME.h and NAME.json"
    parser = subparsers.add_parser("build", help=summary, description=summary)
    add_spec_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="where to write; created if missing (default: the current directory)",
    )
    parser.add_argument(
        "--compat",
        action="store_true",
        help="also write the peer library's headers and symbols, in DIR/compat",
    )
    parser.add_argument("--dump", action="store_true", help="also print the kernels and the program (the IR)")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from ..driver import compile_library

    libraries = [compile_library(spec) for spec in specs_from(arguments)]
    _check_names_apart(libraries)
    files = {name: text for library in libraries for name, text in library.files.items()}
    if arguments.compat:
        files |= _compat_files(libraries)
    write_generated(arguments.output, files)

    for library in libraries:
        for note in library.notes:
            print(f"note: {note}", file=sys.stderr)
    paths = [str(arguments.output / name) for name in files]
    if arguments.json:
        dump = {"dump": [library.dump() for library in libraries]} if arguments.dump else {}
        print_json({"files": paths, "libraries": [library.report for library in libraries], **dump})
    elif arguments.dump:
        print(*(library.dump().rstrip("\n") for library in libraries), sep="\n\n")
    else:
        print(*(f"wrote {path}" for path in paths), sep="\n")
    return 0


def _check_names_apart(libraries: Sequence["Library"]) -> None:
    """The libraries of one spec must fit in one program: 'a' and 'a_use' would both have a_use_backend."""
    owners: dict[str, Spec] = {}
    for library in libraries:
        spec = library.assembly.spec
        for name in sorted(public_names(spec.name, library.sources[f"{spec.name}.h"])):
            if (owner := owners.setdefault(name, spec)) is not spec:
                message = (
                    f"'{spec.name}' and '{owner.name}' on line {owner.position.line} would clash in {name}"
                )
                raise SpecError(spec.position, message, "rename one of the blocks")


def _compat_files(libraries: Sequence["Library"]) -> dict[str, str]:
    files: dict[str, str] = {}
    for library in libraries:
        spec = library.assembly.spec
        if not library.compat:
            message = f"no library has an interface that '{spec.name}' could stand in for"
            hint = "leave out --compat, or use a peer's parameters, as the presets sike434 and csidh512 do"
            raise SpecError(spec.position, message, hint)
        for name, text in library.compat.items():
            if files.setdefault(f"compat/{name}", text) != text:
                message = f"'{spec.name}' and an earlier block both need compat/{name}"
                raise SpecError(spec.position, message, "build them into different directories")
    return files
