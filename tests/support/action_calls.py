"""Calls of a compiled group action on raw buffers, which also check that an error writes nothing."""

import ctypes
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from random import Random

from isogc.frontend.key_space import groups, random_key
from isogc.ir.statements import Failure
from isogc.tools import csidh_oracle as oracle

from .actions import SMALL
from .workshop import EMULATED, NATIVE

HOOKS = ("-include", str(Path(__file__).with_name("action_hooks.h")))
SOURCE = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t)
UNWRITTEN = b"\xa5"


def source_of(draw):
    """`draw(size)` gives the bytes, or None to fail."""

    def fill(out, size):
        data = draw(size)
        ctypes.memmove(out, data or bytes(size), size)
        return int(data is None)

    return SOURCE(fill)


def buffer(data):
    return ctypes.create_string_buffer(data, len(data))


def key_bytes(exponents):
    return bytes(exponent & 255 for exponent in exponents)


def key_of(data):
    return tuple(memoryview(data).cast("b"))


@cache
def public(spec, a):
    """A public key for any curve. A bad one gets the seed 2."""
    has_seed = spec.kind == "dctidh" and oracle.curve_error(spec, a) is None
    return oracle.public_key_bytes(spec, a, None if has_seed else 2)


@cache
def walk(spec, count):
    """Cases of (a, key, result), each starting where the last one ended."""
    rng, cases, a = Random(spec.name), [], 0
    while len(cases) < count:
        key = random_key(spec, rng)
        result = oracle.action(spec, a, key)
        cases.append((a, key, result))
        if spec.kind != "dctidh" or oracle.torsion_seed(spec, result):
            a = result
    return cases


def extreme_keys(spec):
    """The first, middle and last member of each group: the middle is as near zero as the style allows."""
    ranks = (lambda count: 0, lambda count: count // 2, lambda count: count - 1)
    return [sum((group.unrank(rank(group.count())) for group in groups(spec)), ()) for rank in ranks]


def mixed_cases(spec):
    """Eleven good ones, with a bad curve and a bad key among them."""
    cases = [*walk(spec, 8), *((0, key, oracle.action(spec, 0, key)) for key in extreme_keys(spec))]
    cases[1:1] = [(0, (9,) * len(spec.primes), "KEY"), (5, cases[0][1], "ORDINARY")]
    return [public(spec, a) for a, _, _ in cases], [key for _, key, _ in cases], [case[2] for case in cases]


class Calls:
    """A result is an output, or else an error's name."""

    def __init__(self, library):
        self.library, self.spec = library, library.spec

    def __getitem__(self, function):
        return self.library.symbols[f"{self.spec.name}_{function}"]

    def written(self, function, size, *inputs, first=()):
        out = buffer(UNWRITTEN * (size + 1))
        status = self[function](*first, out, *inputs)
        assert out.raw[size:] == UNWRITTEN
        return _result(status, out.raw[:size])

    @contextmanager
    def on_threads(self, count):
        """The limit is the process's, so other tests must get theirs back."""
        before = self.library.symbols.omp_get_max_threads()
        self.library.symbols.omp_set_num_threads(count)
        try:
            yield
        finally:
            self.library.symbols.omp_set_num_threads(before)

    def keygen(self, source):
        key = self.written("keygen_from", len(self.spec.primes), first=[source])
        return key if isinstance(key, str) else key_of(key)

    def validate(self, public_key):
        status = self["validate"](public_key)
        return Failure(status).name if status else None

    def action(self, public_key, exponents, function="action", first=()):
        return _number(
            self.written(function, self.spec.fp_bytes, public_key, key_bytes(exponents), first=first)
        )

    def batch(self, public_keys, keys, function="action_batch", first=()):
        n, size = len(keys), self.spec.fp_bytes
        out, statuses = buffer(UNWRITTEN * (n * size + 1)), (ctypes.c_int * (n + 1))(*[77] * (n + 1))
        inputs = b"".join(public_keys), b"".join(map(key_bytes, keys))
        status = self[function](*first, out, *inputs, statuses, ctypes.c_size_t(n))
        assert (out.raw[-1:], statuses[n]) == (UNWRITTEN, 77)
        assert status == next((failed for failed in statuses[:n] if failed), 0)
        return [_number(_result(statuses[i], out.raw[i * size : (i + 1) * size])) for i in range(n)]


def usual_build(workshop, spec):
    """The flags and compiler of the build that most tests share. A SMALL spec's has threads and hooks."""
    flags = NATIVE if workshop.has_ifma() else EMULATED
    return ((*flags, "-fopenmp", *HOOKS), "gcc") if spec in SMALL.values() else (flags, None)


def each_backend(workshop, spec):
    library = workshop.load(spec, *usual_build(workshop, spec))
    for backend in library.backends():
        library.use_backend(backend)
        yield Calls(library)


def any_backend(workshop, spec):
    """A fast one: without IFMA, the first is emulated."""
    return next(islice(each_backend(workshop, spec), int(not workshop.has_ifma() and spec.vector == 8), None))


def _result(status, output):
    assert not status or output == UNWRITTEN * len(output)
    return Failure(status).name if status else output


def _number(result):
    return result if isinstance(result, str) else int.from_bytes(result, "little")
