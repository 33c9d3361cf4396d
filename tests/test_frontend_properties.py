"""Seeded random inputs for the frontend, and its primality test against SymPy's."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from isogc.frontend import SpecError, parse_specs
from isogc.frontend.parser import parse_override
from isogc.frontend.primality import is_prime

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=300)

SPEC = "chain a { p = 2 ^ 4 * ( 3 ^ 3 ) - 1 ell = 3 e = 3 field = fp2 costs { mul = 2.5 eval = [ 1 , 2 ] } }"
TOKENS = SPEC.split()

edits = st.tuples(
    st.integers(0, len(TOKENS)),
    st.integers(0, 2),
    st.sampled_from([*TOKENS, "", "#", "\n", "0", "9^999", "-"]) | st.text(max_size=3),
)
expressions = st.recursive(
    st.integers(0, 99).map(str) | st.integers(0, 99).map(hex),
    lambda inner: (
        st.tuples(inner, st.sampled_from("+-*"), inner).map("".join)
        | st.tuples(inner, st.integers(0, 2)).map(lambda pair: "({})**{}".format(*pair))
        | inner.map("-{}".format)
    ),
    max_leaves=6,
)


@SEEDED
@given(st.lists(edits, min_size=1, max_size=3))
def test_a_damaged_spec_is_valid_or_gets_a_located_error(changes):
    tokens = list(TOKENS)
    for start, length, replacement in changes:
        tokens[start : start + length] = [replacement]
    try:
        (spec,) = parse_specs(" ".join(tokens), "a.isog")
    except SpecError as error:
        assert re.fullmatch(r"a\.isog:[1-9]\d*:[1-9]\d*: error: .+\n  hint: .+", str(error))
    else:
        assert (spec.p**2 - 1) % spec.ell**spec.e == 0
        assert re.fullmatch(r"([0-9a-fx_.()^-]| [-+*] )+", spec.p_text)


@SEEDED
@given(expressions)
def test_expressions_agree_with_python_and_survive_reprinting(text):
    number = parse_override(f"p={text}").value
    assert number.value == eval(text)
    assert parse_override(f"p={number.text}").value.value == number.value


def test_small_primes():
    assert [n for n in range(-3, 3000) if is_prime(n)] == list(sympy.primerange(3000))


@pytest.mark.parametrize("n", [3215031751, 3825123056546413051, 3317044064679887385961981])
def test_strong_pseudoprimes_to_the_first_bases_are_composite(n):
    assert not is_prime(n)


@SEEDED
@given(st.integers(2**20, 2**160))
def test_large_primes(n):
    assert is_prime(n) == sympy.isprime(n)
    assert is_prime(int(sympy.nextprime(n)))


def test_a_slice_of_coverage_guided_fuzzing(tmp_path):
    pytest.importorskip("atheris")
    command = [sys.executable, Path(__file__).parent / "support" / "fuzz_parser.py", "-seed=1", "-runs=8000"]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    done = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, errors="replace"
    )
    assert done.returncode == 0, done.stdout + done.stderr[-2000:]
    assert "Done 8000 runs" in done.stderr
