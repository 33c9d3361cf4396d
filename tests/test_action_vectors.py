"""The presets, against the answers of the CSIDH reference and highctidh; and the stack that they need."""

from itertools import cycle, islice

import pytest
from support.action_calls import each_backend, mixed_cases, public
from support.action_programs import program, run_cases
from support.actions import SMALL, preset, vectors
from support.workshop import NATIVE

from isogc.tools import csidh_oracle as oracle

PRESETS = ("csidh512", "csidh1024", "ctidh511", "ctidh512", "ctidh1024", "ctidh2048")
THREAD_BYTES = 128 * 1024  # what musl gives a thread


@pytest.mark.parametrize("name", PRESETS)
def test_known_answers(workshop, name):
    spec = preset(name)
    for calls in each_backend(workshop, spec):
        cases = vectors(name)
        if calls.library.backend() == "ifma" and not workshop.has_ifma():
            cases = cases[-1:] if spec.p.bit_length() > 512 else cases[1::4]  # emulation is slow
        rows = [
            (
                public(spec, case.a),
                case.exponents,
                oracle.curve_error(spec, case.a) if case.a_out is None else case.a_out,
            )
            for case in cases
        ]
        assert [calls.action(curve, key) for curve, key, _ in rows] == [answer for _, _, answer in rows]
        # With fewer instances than fill the lanes, a batch may run them one by one.
        lanes = {"ifma": 8 * workshop.has_ifma(), "avx2": 4, "scalar": 0}[calls.library.backend()]
        publics, keys, answers = zip(*islice(cycle(rows), max(lanes, len(rows))), strict=True)
        assert calls.batch(publics, keys) == list(answers)


def stack_depths(workshop, spec, backend, publics, keys, flags=None):
    done, results = run_cases([program(workshop, spec, "action_stack.c", flags)], backend, publics, keys)
    assert done.returncode == 0
    return [tuple(map(int, line.split())) for line in done.stderr.splitlines()], results


@pytest.mark.parametrize("name", ["csidh512", "csidh1024", "ctidh2048"])
def test_an_action_fits_a_small_thread(workshop, name):
    spec = preset(name)
    key = (1, *[0] * (len(spec.primes) - 1))
    for backend in workshop.load(spec, NATIVE, None).backends():
        ((call, thread),), results = stack_depths(workshop, spec, backend, [public(spec, 0)], [key], NATIVE)
        assert results == [oracle.action(spec, 0, key)]
        assert call <= workshop.constant(spec, "CALL_STACK_BYTES") <= THREAD_BYTES
        assert thread < THREAD_BYTES


@pytest.mark.parametrize("spec", SMALL.values(), ids=SMALL)
def test_a_batch_keeps_to_the_stated_stack(workshop, spec):
    publics, keys, answers = (column[3:12] for column in mixed_cases(spec))
    for calls in each_backend(workshop, spec):
        ((single, _), (batch, _)), results = stack_depths(
            workshop, spec, calls.library.backend(), publics, keys
        )
        assert results == answers[:1] + answers
        assert single <= workshop.constant(spec, "CALL_STACK_BYTES")
        assert batch <= workshop.constant(spec, "STACK_BYTES")
