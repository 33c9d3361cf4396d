"""The `isogc` program: wires the commands together and turns errors into exit statuses."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from . import __version__, commands
from .commands.common import CommandError
from .frontend import SpecError

_BAD_INPUT = 2
_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # at Python's own 700, the collector takes a tenth of a build


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    arguments = _parser().parse_args(argv)
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except SpecError as error:
        print(error, file=sys.stderr)
        return _BAD_INPUT
    except CommandError as error:
        print(f"isogc: error: {error}", file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="isogc",
        description="Compile an isogeny computation into constant-time, vectorised C.",
        epilog="To start: isogc build p751_4 -o build",
    )
    parser.add_argument("--version", action="version", version=f"isogc {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in iter_modules(commands.__path__):
        if register := getattr(import_module(f".{module.name}", commands.__name__), "register", None):
            register(subparsers)
    return parser
