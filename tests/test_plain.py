"""The runtime's word arithmetic, inverses, square tests and roots, against Python's integers."""

import ctypes
from functools import cache
from itertools import product
from pathlib import Path
from random import Random

import pytest
from support.workshop import STRICT

from isogc.backends.c_backend import runtime_source
from isogc.backends.layout import Shape
from isogc.backends.scalar import Scalar
from isogc.tools.toolchain import find_compiler

SOURCES = (
    "cpu.h",
    "fp_scalar/words.h",
    "fp_scalar/montgomery.h",
    "plain.h",
    "inverse.h",
    "square.h",
    "root.h",
)
PORTABLE = ("-DISOGC_PORTABLE",)
NARROW = (*PORTABLE, "-U__SIZEOF_INT128__")
FIELDS = {
    "toy": (419, 1, ()),
    "toy, Fp2": (19, 2, ()),
    "one full limb of the gcd": (2**58 - 27, 1, ()),
    "toy, no 128-bit type": (1019, 1, NARROW),
    "one full word": (2**64 - 59, 1, ()),
    "255 bits, no 128-bit type": (2**255 - 19, 1, NARROW),
    "eight full words": (2**512 - 569, 1, ()),
    "p434, Fp2": (2**216 * 3**137 - 1, 2, ()),
    "mostly zero words": (27 * 2**500 - 1, 1, ()),
    "a split leaf, and a base of seven words": (2**372 * 3**239 - 1, 1, ()),
    "uneven strips": (2**1279 - 1, 1, PORTABLE),
    "one halving, full": (2**2048 - 1557, 1, ()),
    "two halvings, padded": (2**4253 - 1, 1, ()),
}


class Field:
    def __init__(self, p, parts, flags, directory):
        self.p, self.parts = p, parts
        self.layout = next(Scalar.candidates(p, Shape(parts)))
        lines = ["#include <stdint.h>", runtime_source("platform.h"), *map(str, self.layout.word_constants())]
        lines += [*map(runtime_source, SOURCES), (Path(__file__).parent / "support/plain.c").read_text()]
        (directory / "plain.c").write_text("\n".join(lines))
        options = [*STRICT, "-O1", *flags, "-fPIC", "-shared"]
        find_compiler().run([*options, directory / "plain.c", "-o", directory / "plain.so"])
        self.c = ctypes.CDLL(str(directory / "plain.so"))

    def elements(self, count):
        p, generator = self.p, Random(0)
        if p**self.parts < 2000:
            return list(product(range(p), repeat=self.parts))
        powers = [1 << k for k in range(1, p.bit_length(), p.bit_length() // 9)]
        edges = [0, 1, 3, p // 2, p // 3, p - 1, *powers, *(p - x for x in powers)]
        drawn = [tuple(generator.randrange(p) for _ in range(self.parts)) for _ in range(count)]
        return [*product(*(edges, (0, 1, p - 1))[: self.parts]), *drawn]

    def solve(self, name, x):
        size = self.layout.fp_bytes
        data = ctypes.create_string_buffer(b"".join(part.to_bytes(size, "little") for part in x))
        found = getattr(self.c, name)(data)
        return found, tuple(int.from_bytes(data[k * size : (k + 1) * size], "little") for k in range(len(x)))

    def times(self, x, y):
        if self.parts == 1:
            return (x[0] * y[0] % self.p,)
        return (x[0] * y[0] - x[1] * y[1]) % self.p, (x[0] * y[1] + x[1] * y[0]) % self.p

    def is_square(self, x):
        """By Euler's criterion."""
        return pow(x[0] if self.parts == 1 else x[0] ** 2 + x[1] ** 2, self.p // 2, self.p) == 1


@pytest.fixture(scope="module", params=FIELDS.values(), ids=FIELDS)
def field(request, tmp_path_factory):
    return Field(*request.param, tmp_path_factory.mktemp("plain"))


@cache
def word_patterns(words):
    generator = Random(words)
    choices = (0, 1, 2**63, 2**64 - 1, 2**64 - 1)
    extreme = [sum(generator.choice(choices) << 64 * i for i in range(words)) for _ in range(12)]
    return [0, 2 ** (64 * words) - 1, *extreme, *(generator.getrandbits(64 * words) for _ in range(12))]


def as_words(x, words):
    return (ctypes.c_uint64 * words)(*(x >> 64 * i & 2**64 - 1 for i in range(words)))


def value(words):
    return sum(word << 64 * i for i, word in enumerate(words))


def test_products_and_squares(field):
    n = field.c.digits()
    t = as_words(0, 2 * n)
    for a in word_patterns(n):
        field.c.square(t, as_words(a, n))
        assert value(t) == a * a
        for b in word_patterns(n):
            field.c.product(t, as_words(a, n), as_words(b, n))
            assert value(t) == a * b


def test_reduction_divides_by_r_and_keeps_the_top_bit(field):
    n = field.c.digits()
    r, big = as_words(0, n), 2 ** (64 * n)
    for t in word_patterns(2 * n):
        top = field.c.reduce(r, as_words(t, 2 * n))
        assert (value(r) + top * big) * big == t + -t * pow(field.p, -1, big) % big * field.p


def test_inverses(field):
    for x in field.elements(40):
        found, inverse = field.solve("inverse", x)
        assert found == any(x)
        assert max(inverse) < field.p
        assert field.times(x, inverse) == (1, 0)[: field.parts] if found else inverse == x


def test_squares_are_told_from_other_elements_and_from_zero(field):
    for x in field.elements(300) if field.p < 2**1000 else field.elements(4)[-10:]:
        assert field.solve("is_square", x)[0] == field.is_square(x)


def test_roots_are_even(field):
    if field.p % 4 == 1 or field.p > 2**1300:
        pytest.skip("roots need p = 3 mod 4, and wide ones are slow")
    for x in field.elements(6):
        found, root = field.solve("root", x)
        assert found == (field.is_square(x) or not any(x))
        assert field.times(root, root) == x if found else not any(root)
        assert next((part for part in root if part), 0) % 2 == 0
