"""A `sike` library and its compat layer, called as C calls them, with a random source that tests control."""

import ctypes
from functools import cache
from pathlib import Path
from random import Random

from isogc.driver.sike import functions
from isogc.driver.sike_compat import peer_names
from isogc.frontend import parse_specs
from isogc.tools.toolchain import find_compiler

from .workshop import STRICT

HOOK = "-DISOGC_RANDOMBYTES=test_random"
UNTOUCHED = b"\xa5"

_SOURCE = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t)


def sike_spec(name, settings):
    (spec,) = parse_specs(f"sike {name} {{ {settings} }}")
    return spec


def buffer(data):
    return ctypes.create_string_buffer(data, len(data))


class Source:
    """Seeded bytes. It notes the size of each draw, and those whose numbers are in `failing` fail."""

    def __init__(self, seed=0, failing=()):
        self.generator, self.failing, self.sizes = Random(seed), failing, []

    def __call__(self, size):
        self.sizes.append(size)
        return None if len(self.sizes) - 1 in self.failing else self.generator.randbytes(size)


class Sike:
    """`source` takes a size, and gives that many bytes, or None to fail."""

    def __init__(self, spec, path):
        self.spec, self.functions, self.symbols = spec, functions(spec), ctypes.CDLL(str(path))
        self.source, self._callback = Source(), _SOURCE(self._fill)
        hook = ctypes.c_void_p.in_dll(self.symbols, "test_source")
        hook.value = ctypes.cast(self._callback, ctypes.c_void_p).value

    def _fill(self, out, size):
        data = self.source(size)
        ctypes.memmove(out, data or b"\xff" * size, size)
        return int(data is None)

    def own(self, name):
        return self.symbols[f"{self.spec.name}_{name}"]

    def peer(self, name):
        return self.symbols[peer_names(self.spec)[name]]

    def backends(self, *wanted):
        """Switches to each that runs here in turn."""
        for backend in wanted or ("ifma", "avx2", "scalar"):
            if self.own("use_backend")(backend.encode()) == 0:
                yield backend

    def outputs(self, name, count=1):
        return [buffer(UNTOUCHED * size * count) for size in self.functions[name].outputs.values()]

    def call(self, name, *inputs, function=None):
        outputs = self.outputs(name)
        assert (function or self.own(name))(*outputs, *inputs) == 0
        return _unwrapped([output.raw for output in outputs])

    def call_batch(self, name, rows, outputs=None, inputs=None):
        """Each row is one instance's inputs. Gives the returned value, the statuses and the outputs."""
        function, count = self.functions[name], len(rows)
        outputs = outputs or self.outputs(name, count)
        inputs = inputs or [b"".join(row[i] for row in rows) for i in range(len(function.inputs))]
        status = (ctypes.c_int * count)(*[99] * count)
        returned = self.own(f"{name}_batch")(*outputs, *inputs, status, ctypes.c_size_t(count))
        sized = list(zip(outputs, function.outputs.values(), strict=True))
        results = [_unwrapped([out[i * size : (i + 1) * size] for out, size in sized]) for i in range(count)]
        return returned, list(status), results


def _unwrapped(outputs):
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


@cache
def compat_sources(workshop, spec):
    """Writes the compat layer beside the library's source."""
    for name, text in workshop.library(spec).compat.items():
        path = workshop.source(spec).parent / "compat" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return sorted((workshop.source(spec).parent / "compat").glob("*.c"))


@cache
def load_sike(workshop, spec, *flags):
    code = workshop.object_file(spec, ("-O2", "-Wpedantic", HOOK, *flags), None)
    sources = [code, Path(__file__).with_name("sike_hook.c"), *compat_sources(workshop, spec)]
    output = workshop.source(spec).with_name(f"{code.stem}.so")
    options = [*STRICT, "-Wpedantic", "-Wl,-Bsymbolic", *flags]
    return Sike(spec, find_compiler().shared_library(sources, output, options))


def emulating(workshop):
    """The flags with which every backend runs here."""
    return () if workshop.has_ifma() else ("-DISOGC_EMULATE",)


# Odd and even powers of 2, a cofactor, and Bob's degree in one, two and three parts.
TOYS = {
    "smallest": sike_spec("smallest", "p = 2^4 * 3^3 - 1"),
    "odd_power": sike_spec("odd_power", "p = 2^63 * 3^38 * 17 - 1"),
    "two_parts": sike_spec("two_parts", "p = 2^42 * 3^13 * 5^9 - 1"),
    "one_step": sike_spec("one_step", "p = 2^2 * 3^5 - 1  vector = 1"),
    "three_parts": sike_spec("three_parts", "p = 2^7 * 3 * 7 * 11 - 1  vector = 4  message_bytes = 17"),
}
