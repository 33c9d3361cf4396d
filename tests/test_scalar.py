"""The scalar backend's steps in both fields, against the interpreter's integers."""

from random import Random

import pytest
from support.arithmetic import Compiled, target
from support.exercises import assert_agrees, exercises

from isogc.backends.layout import Shape
from isogc.backends.scalar import Scalar

NATIVE, PORTABLE = ("-O2",), ("-O1", "-DISOGC_PORTABLE")
CASES = {
    "toy": (11, 1, NATIVE),
    "a full word": (2**64 - 59, 1, PORTABLE),
    "eight full words": (2**512 - 569, 1, NATIVE),
    "one spare bit": (2**255 - 19, 1, NATIVE),
    "zero words": (2**521 - 1, 1, NATIVE),
    "Karatsuba": (2**2048 - 1557, 1, NATIVE),
    "toy, Fp2": (419, 2, PORTABLE),
    "five spare bits, Fp2": (5 * 2**248 - 1, 2, NATIVE),
    "two spare bits, Fp2": (65 * 2**376 - 1, 2, NATIVE),
    "no spare bit, Fp2": (2**128 - 173, 2, NATIVE),
    "seven words, Fp2": (2**216 * 3**137 - 1, 2, NATIVE),
    "a split leaf, Fp2": (2**372 * 3**239 - 1, 2, NATIVE),
    "Karatsuba, Fp2": (2**2203 - 1, 2, NATIVE),
}


@pytest.mark.parametrize(("p", "parts", "flags"), CASES.values(), ids=CASES)
def test_every_statement_agrees_with_the_interpreter(p, parts, flags, tmp_path):
    compiled = Compiled.of(tmp_path, target(Scalar, p, Shape(parts), exercises), flags=flags)
    assert_agrees(compiled, Random(0), rounds=4)


@pytest.mark.parametrize(
    ("bits", "words"), [(64, 1), (511, 8), (512, 8), (1020, 16), (2047, 32), (9216, 144)]
)
def test_steps_in_fp_need_no_spare_word(bits, words):
    (layout,) = Scalar.candidates(2**bits - 3, Shape(1))
    assert layout.step_words == words


@pytest.mark.parametrize(("p", "words"), [(2**128 - 173, 2), (65 * 2**376 - 1, 6), (5 * 2**248 - 1, 4)])
def test_steps_in_fp2_need_no_spare_word(p, words):
    assert target(Scalar, p, Shape(2), exercises).layout.step_words == words
