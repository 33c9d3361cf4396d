"""C programs and compat layers, linked with a group action that the workshop has compiled."""

import ctypes
import subprocess
from functools import cache
from pathlib import Path

from isogc.commands.output import write_generated
from isogc.ir.statements import Failure
from isogc.tools.toolchain import Compiler, find_compiler

from .action_calls import HOOKS, key_bytes, usual_build
from .workshop import STRICT

_OWN_RANDOMBYTES = """#include <stddef.h>
int (*source)(void *, size_t);
void randombytes(void *out, size_t size) { source(out, size); }
"""


def usual_object(workshop, spec):
    return workshop.object_file(spec, *usual_build(workshop, spec))


@cache
def program(workshop, spec, main, flags=None, cc=None):
    """One of the C programs beside this file; see action_io.h."""
    flags, cc = (flags, cc) if flags else usual_build(workshop, spec)
    library = workshop.object_file(spec, flags, cc)
    output = workshop.root / f"{library.stem}-{Path(main).stem}"
    definitions = [
        f"-DOURS(name)={spec.name}_##name",
        f"-DMACRO(name)={spec.name.upper()}_##name",
        f'-DHEADER="{workshop.source(spec).with_suffix(".h")}"',
    ]
    arguments = [
        *STRICT,
        *(flag for flag in flags if flag not in HOOKS),
        *definitions,
        Path(__file__).with_name(main),
        library,
    ]
    (Compiler((cc,)) if cc else find_compiler()).run([*arguments, "-pthread", "-o", output])
    return output


def run_cases(command, backend, publics, keys, *more):
    """The finished process, and each result that it printed."""
    data = b"".join(publics) + b"".join(map(key_bytes, keys))
    done = subprocess.run(
        [*command, backend, str(len(keys)), *more], input=data, capture_output=True, timeout=300
    )
    lines = map(bytes.split, done.stdout.splitlines())
    return done, [Failure(int(status)).name if int(status) else int(output, 16) for status, output in lines]


@cache
def compat_directory(workshop, spec):
    directory, library = workshop.source(spec).parent / "compat", workshop.library(spec)
    write_generated(directory, library.compat)
    return directory


class Layer:
    """A compat layer as a shared library, whose randombytes is the test's own."""

    def __init__(self, workshop, spec, prefix=""):
        directory = compat_directory(workshop, spec)
        own, path = directory.parent / "own.c", directory.parent / "layer.so"
        if not path.exists():
            own.write_text(_OWN_RANDOMBYTES)
            sources = [*directory.glob("*.c"), own, usual_object(workshop, spec)]
            find_compiler().shared_library(sources, path, [*STRICT, "-Wpedantic"])
        self.symbols, self.prefix = ctypes.CDLL(str(path)), prefix

    def draw_from(self, source):
        self.source = source  # C must not outlive it
        ctypes.c_void_p.in_dll(self.symbols, "source").value = ctypes.cast(source, ctypes.c_void_p).value

    def call(self, name, *arguments, returns=ctypes.c_bool):
        function = self.symbols[self.prefix + name]
        function.restype = returns
        return function(*arguments)
