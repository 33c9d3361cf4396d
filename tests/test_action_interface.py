"""The C around the group action: key generation, random sources, buffers, symbols and the report."""

import ctypes
import subprocess
from collections import Counter
from math import comb
from random import Random

import pytest
from support.action_calls import any_backend, buffer, each_backend, key_bytes, key_of, public, source_of, walk
from support.action_programs import usual_object
from support.actions import SMALL, TOYS
from support.workshop import installed

from isogc.frontend.key_space import all_keys, key_is_legal

KINDS = {**{name: TOYS[name] for name in ("two_point", "batched", "seeded")}, **SMALL}
each_kind = pytest.mark.parametrize("spec", KINDS.values(), ids=KINDS)


def assert_distributed(counts, expected):
    """Pearson's test, at five standard deviations. The sources are seeded, so it cannot flicker."""
    assert set(counts) <= set(expected)
    statistic = sum((counts[value] - mean) ** 2 / mean for value, mean in expected.items())
    assert statistic < len(expected) + 5 * (2 * len(expected)) ** 0.5


@pytest.mark.parametrize("spec", TOYS.values(), ids=TOYS)
def test_keys_are_uniform(workshop, spec):
    calls, source, keys = any_backend(workshop, spec), source_of(Random(1).randbytes), list(all_keys(spec))
    assert_distributed(
        Counter(calls.keygen(source) for _ in range(200 * len(keys))), dict.fromkeys(keys, 200)
    )


def test_a_large_batch_is_uniform_too(workshop):
    """The third batch has 9 primes, the bound 4, and more keys than a byte can count."""
    spec, source = SMALL["small_ctidh"], source_of(Random(2).randbytes)
    calls = any_backend(workshop, spec)
    keys = [calls.keygen(source) for _ in range(20000)]
    assert all(key_is_legal(spec, key) for key in keys[:2000])

    def members(size, bound):
        return sum(2**used * comb(size, used) * comb(bound, used) for used in range(bound + 1))

    expected = {e: len(keys) * members(8, 4 - abs(e)) / members(9, 4) for e in range(-4, 5)}
    for index in (4, 8, 12):
        assert_distributed(Counter(key[index] for key in keys), expected)


@each_kind
def test_keys_from_the_system_are_legal_and_vary(workshop, spec):
    calls = any_backend(workshop, spec)
    keys = {key_of(calls.written("keygen", len(spec.primes))) for _ in range(30)}
    assert len(keys) > 5
    assert all(key_is_legal(spec, key) for key in keys)


@each_kind
def test_a_failing_source_is_an_error(workshop, spec):
    calls, failing = any_backend(workshop, spec), source_of(lambda size: None)
    (a, key, result), *_ = walk(spec, 8)
    assert calls.keygen(failing) == "RANDOM"
    assert calls.keygen(source_of(lambda size: b"\xff" * size)) == "RANDOM"  # rejected for ever
    assert calls["validate_from"](failing, public(spec, a)) == workshop.constant(spec, "ERROR_RANDOM")
    assert calls.action(public(spec, a), key, "action_from", [failing]) == "RANDOM"
    assert calls.action(public(spec, a), key, "action_from", [source_of(bytes)]) == result


@pytest.mark.parametrize("spec", SMALL.values(), ids=SMALL)
def test_so_is_a_failure_of_the_source_that_was_compiled_in(workshop, spec):
    calls, ((a, key, result), *_) = any_backend(workshop, spec), walk(spec, 8)
    fails = ctypes.c_int.in_dll(calls.library.symbols, "source_fails")
    fails.value = 1
    try:
        assert calls.written("keygen", len(key)) == calls.validate(public(spec, a)) == "RANDOM"
        assert calls.action(public(spec, a), key) == "RANDOM"
        assert calls.batch([public(spec, a)] * 9, [key] * 9) == ["RANDOM"] * 9
        unchecked = calls.action(public(spec, a), key, "action_validated")
        assert unchecked == (result if spec.kind == "dctidh" else "RANDOM")
    finally:
        fails.value = 0


def test_a_source_that_fails_late_spoils_the_key(workshop):
    """Rejected bytes use up the first request."""
    requests = iter([b"\xff" * 250 + bytes(6)])
    calls = any_backend(workshop, SMALL["small_csidh"])
    assert calls.keygen(source_of(lambda size: next(requests, None))) == "RANDOM"


@each_kind
def test_an_output_may_be_an_input(workshop, spec):
    cases, size = walk(spec, 8) * 3, spec.fp_bytes
    answers = b"".join(result.to_bytes(size, "little") for _, _, result in cases)
    inputs = b"".join(public(spec, a) for a, _, _ in cases), b"".join(key_bytes(key) for _, key, _ in cases)
    for calls in each_backend(workshop, spec):
        for shared in (0, 1):
            for function, n in (("action", 1), ("action_validated", 1), ("action_batch", len(cases) - 1)):
                buffers = [buffer(data.ljust(len(answers))) for data in inputs]
                batch = ((ctypes.c_int * n)(), ctypes.c_size_t(n)) if n > 1 else ()
                assert calls[function](buffers[shared], *buffers, *batch) == 0
                assert buffers[shared].raw[: n * size] == answers[: n * size]


@each_kind
def test_work_space_of_any_alignment_is_enough_and_is_wiped(workshop, spec):
    cases, size = walk(spec, 8), workshop.constant(spec, "WORK_BYTES")
    publics, keys, answers = [public(spec, a) for a, _, _ in cases], *list(zip(*cases, strict=True))[1:]
    for calls in each_backend(workshop, spec):
        for offset in (1, 33):
            memory = buffer(b"\xee" * (size + 64))
            work = [ctypes.byref(memory, offset)]
            assert calls.action(publics[0], keys[0], "action_with", work) == answers[0]
            assert calls.batch(publics, keys, "action_batch_with", work) == list(answers)
            assert set(memory.raw[:offset] + memory.raw[offset + size :]) == {0xEE}
            assert set(memory.raw) == {0, 0xEE}


@each_kind
def test_montgomery_form(workshop, spec):
    calls, size, p = any_backend(workshop, spec), spec.fp_bytes, spec.p
    r = 2 ** (64 * -(-size // 8))
    for x in (0, 1, p - 1, Random(3).randrange(p)):
        plain, stored = x.to_bytes(size, "little"), (x * r % p).to_bytes(size, "little")
        assert calls.written("to_montgomery", size, plain) == stored
        assert calls.written("from_montgomery", size, stored) == plain
    for bad in (p.to_bytes(size, "little"), b"\xff" * size):
        assert {calls.written(f"{way}_montgomery", size, bad) for way in ("to", "from")} == {"ENCODING"}


@pytest.mark.parametrize("spec", TOYS.values(), ids=TOYS)
def test_names_the_header_and_the_report(workshop, spec):
    path = usual_object(workshop, spec)
    command = [installed("nm"), "--extern-only", "--defined-only", "--format=just-symbols", path]
    symbols = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    header, report = workshop.source(spec).with_suffix(".h").read_text(), workshop.library(spec).report
    assert all(symbol.startswith(f"{spec.name}_") and f"{symbol}(" in header for symbol in symbols)
    assert all(macro.startswith(spec.name.upper()) for macro in workshop.macros(spec))
    assert "quantum security of CSIDH-512" in header
    assert (report["primes"], report["bounds"]) == (list(spec.primes), list(spec.bounds))
