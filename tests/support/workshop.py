"""Generates, compiles and loads libraries of every kind, each at most once in a run."""

import os
import shutil
from functools import wraps
from hashlib import sha256
from itertools import count
from pathlib import Path

import pytest

from isogc.frontend.spec import fp_bytes
from isogc.tools.binding import bind
from isogc.tools.toolchain import Compiler, ToolchainError, find_compiler, write_sources

from .specs import FAMILIES

# Every build is also a test that the file compiles without a warning.
STRICT = ("-std=c11", "-Wall", "-Wextra", "-Werror")

NATIVE = ("-O2",)
EMULATED = ("-O2", "-DISOGC_EMULATE")
PLAIN_C = ("-O2", "-DISOGC_COUNT", "-DISOGC_PORTABLE")
VARIANTS = {
    "ifma": (NATIVE, "ifma"),
    "avx2": (NATIVE, "avx2"),
    "scalar": (NATIVE, "scalar"),
    "ifma_emulated": (PLAIN_C, "ifma"),
    "scalar_portable": (PLAIN_C, "scalar"),
}


def installed(*names):
    """The first of these programs that exists. Skips the test if none does."""
    for name in names:
        if shutil.which(name):
            return name
    pytest.skip(f"needs {' or '.join(names)}")


def _once(method):
    @wraps(method)
    def remembered(self, *arguments):
        key = (method.__name__, *arguments)
        if key not in self.made:
            try:
                self.made[key] = method(self, *arguments)
            except ToolchainError as error:  # A failed compile is as slow as a good one.
                self.made[key] = error
        if isinstance(self.made[key], ToolchainError):
            raise self.made[key]
        return self.made[key]

    return remembered


class Workshop:
    """`cc` names a compiler. None is $CC, or else gcc or clang. Processes may share `objects`."""

    def __init__(self, root, objects):
        self.root, self.objects = root, objects
        self.made = {}
        self.serial = count()

    @_once
    def library(self, spec):
        from isogc.driver import compile_library

        return compile_library(spec)

    @_once
    def source(self, spec):
        directory = self._fresh_path(spec.name)
        directory.mkdir()
        (path,) = write_sources(self.library(spec).files, directory)
        return path

    def object_file(self, spec, flags, cc):
        return self._object_file(spec, flags, _compiler(cc))

    @_once
    def _object_file(self, spec, flags, compiler):
        source = self.source(spec)
        recipe = compiler.command, flags, source.read_text(), source.with_suffix(".h").read_text()
        output = self.objects / f"{spec.name}-{sha256(repr(recipe).encode()).hexdigest()}.o"
        if not output.exists():
            unfinished = self._fresh_path(f"{spec.name}.o")
            compiler.run([*STRICT, *flags, "-fPIC", "-c", source, "-o", unfinished])
            unfinished.replace(output)
        return output

    @_once
    def load(self, spec, flags, cc):
        return self.load_anew(spec, flags, cc)

    def load_anew(self, spec, flags, cc):
        """A copy whose state no other test has touched."""
        objects = [self.object_file(spec, flags, cc)]
        linking = [flag for flag in flags if flag.startswith("-fopenmp")]
        return bind(spec, _compiler(cc).shared_library(objects, self._fresh_path(f"{spec.name}.so"), linking))

    @_once
    def program(self, spec, flags, cc, main):
        """One of the C programs beside this file, linked with the chain; see chain_io.h."""
        output = self._fresh_path(spec.name)
        definitions = [
            f"-DCHAIN={spec.name}",
            f"-DUSE_BACKEND={spec.name}_use_backend",
            f"-DCORES_USED={spec.name}_cores_used",
            f"-DELEMENT_BYTES={2 * fp_bytes(spec.p)}",
            f"-DPOINTS={spec.points}",
            f'-DHEADER="{self.source(spec).with_suffix(".h")}"',
        ]
        sources = [Path(__file__).with_name(main), self.object_file(spec, flags, cc)]
        _compiler(cc).run([*STRICT, *flags, *definitions, *sources, "-pthread", "-o", output])
        return output

    @_once
    def macros(self, spec):
        """The macros that the header defines beyond those of the standard headers."""
        standard = self._fresh_path("standard.h")
        standard.write_text("#include <stddef.h>\n#include <stdint.h>\n")
        before, after = (_macros(path) for path in (standard, self.source(spec).with_suffix(".h")))
        return {name: text for name, text in after.items() if name not in before}

    def constant(self, spec, suffix):
        return int(self.macros(spec)[f"{spec.name.upper()}_{suffix}"].strip("()uU"), 0)

    def on(self, spec, variant, cc=None):
        """The library, switched to this variant's backend. Skips the test if the CPU lacks it."""
        flags, backend = VARIANTS[variant]
        library = self.load(spec, flags, cc)
        if flags == NATIVE and backend != "scalar" and backend not in library.backends():
            pytest.skip(f"this CPU cannot run {backend}")
        library.use_backend(backend)
        return library

    chain = on

    def has_ifma(self):
        cpu = Path("/proc/cpuinfo")
        if cpu.exists():
            return "avx512ifma" in cpu.read_text().split()
        return "ifma" in self.load(FAMILIES["4"], NATIVE, None).backends()

    def each_backend(self, spec, cc=None):
        """Yields the library on each backend in turn, from one compile. A CPU without IFMA emulates it."""
        library = self.load(spec, NATIVE if self.has_ifma() else EMULATED, cc)
        for backend in library.backends():
            library.use_backend(backend)
            yield library

    def _fresh_path(self, name):
        return self.root / f"{next(self.serial)}-{name}"


def _compiler(cc):
    if cc is None and os.environ.get("CC"):
        return find_compiler()
    return Compiler((installed(cc) if cc else installed("gcc", "clang"),))


def _macros(header):
    lines = find_compiler().run(["-dM", "-E", header]).splitlines()
    return dict(line.removeprefix("#define ").partition(" ")[::2] for line in lines)
