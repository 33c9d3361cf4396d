"""The checks of csidh, ctidh and dctidh blocks."""

import pytest
from support.actions import SMALL, TOYS, block, preset, shared_data

from isogc.frontend import SpecError, parse_specs
from isogc.frontend.printer import spec_lines

PRIMES_TO_1600 = [
    ell for ell in range(3, 1600, 2) if all(ell % factor for factor in range(3, 41, 2) if factor < ell)
]


@pytest.mark.parametrize(
    ("text", "culprit", "message", "hint"),
    [
        ("csidh a { bounds = 1 }", "csidh", "no setting 'primes'", "add primes"),
        ("csidh a { primes = [] bounds = 1 }", "[]", "empty", "[3, 5, 7]"),
        ("csidh a { primes = [3, 9] bounds = 1 }", "9", "not an odd prime", "cofactor"),
        ("csidh a { primes = [2, 3] bounds = 1 }", "2", "not an odd prime", "cofactor"),
        ("csidh a { primes = [3, 7, 5] bounds = 1 }", "5", "comes after 7", "ascending"),
        ("csidh a { primes = [3, 65537] bounds = 1 }", "65537", "too large", "2^16"),
        ("csidh a { primes = [3, 5.5] bounds = 1 }", "5.5", "whole numbers", "fraction"),
        (f"csidh a {{ primes = {PRIMES_TO_1600} }}", "1481", "more than 2048 bits", "limit"),
        ("csidh a { primes = [3] cofactor = 2^2050 }", "2^", "2052 bits", "limit"),
        ("csidh a { primes = [3, 5, 7, 11] bounds = 1 }", "[3", "not prime", "cofactor = 8"),
        ("csidh a { primes = [3] cofactor = 6 }", "6", "multiple of 4", "p + 1"),
        ("csidh a { primes = [3] cofactor = 0 }", "0", "multiple of 4", "p + 1"),
        ("csidh a { primes = [3, 5, 7] }", "csidh", "no setting 'bounds'", "isogc tune"),
        ("csidh a { primes = [3, 5, 7] bounds = [1, 2] }", "[1", "2 entries, not 3", "each prime"),
        ("csidh a { primes = [3, 5, 7] bounds = [] }", "[]", "0 entries", "each prime"),
        ("csidh a { primes = [3, 5, 7] bounds = [1, 128, 1] }", "128", "out of range", "0 to 127"),
        ("csidh a { primes = [3, 5, 7] bounds = -1 }", "-1", "out of range", "0 to 127"),
        ("csidh a { primes = [3, 5, 7] bounds = 0 }", "0", "single key", "raise"),
        ("csidh a { primes = [3] bounds = 1 style = two_points }", "two", "style must be", "'two_point'"),
        ("csidh a { primes = [3] bounds = 1 batches = 1 }", "batches", "unknown setting", ""),
        ("ctidh a { primes = [3, 4111] cofactor = 4 batches = [2] bounds = 1 }", "[2", "too far", "4096"),
        ("ctidh a { primes = [3, 5, 7] bounds = 1 }", "ctidh", "no setting 'batches'", "isogc tune"),
        ("ctidh a { primes = [3, 5, 7] batches = [1, 1] bounds = 1 }", "[1", "2 primes, not 3", "bound 0"),
        ("ctidh a { primes = [3, 5, 7] batches = [3, 0] bounds = 1 }", "0", "out of range", "1 to 3"),
        ("ctidh a { primes = [3, 5, 7] batches = [2, 1] bounds = [4, 1, 1] }", "[4", "not 2", "each batch"),
        ("dctidh a { primes = [3, 5, 7] batches = [2, 1] bounds = [1, 2] }", "[1", "batch 2", "at most once"),
    ],
    ids=lambda value: value[:24],
)
def test_mistakes_are_located(text, culprit, message, hint):
    with pytest.raises(SpecError) as raised:
        parse_specs(text)
    assert raised.value.position.column == text.index(culprit) + 1
    assert message in raised.value.message
    assert hint in raised.value.hint


def test_a_lone_bound_stands_for_all():
    spec = block("csidh a { primes = [3, 5, 7] bounds = 2 }")
    assert (spec.p, spec.bounds, spec.style) == (419, (2, 2, 2), "two_point")
    assert block("ctidh a { primes = [3, 5, 7] batches = [1, 2] bounds = 4 }").bounds == (4, 4)


@pytest.mark.parametrize("kind", ["csidh", "ctidh", "dctidh"])
def test_tuning_needs_no_key_space(kind):
    (spec,) = parse_specs(f"{kind} a {{ primes = [3, 5, 7] }}", need_prime=False)
    assert (spec.p, spec.bounds) == (419, ())


@pytest.mark.parametrize("spec", [*TOYS.values(), *SMALL.values()], ids=lambda spec: spec.name)
def test_a_printed_spec_reads_back(spec):
    assert block("\n".join(spec_lines(spec))) == spec


def test_presets_have_the_parameters_of_their_peers():
    data = shared_data("csidh_parameters.json")
    for size, theirs in data["csidh"].items():
        spec = preset(f"csidh{size}")
        assert (hex(spec.p), set(spec.bounds), spec.style) == (
            theirs["p"],
            {theirs["key_bound"]},
            "two_point",
        )
    theirs, spec = data["dctidh"]["2047m6l194"], preset("dctidh2048")
    assert [hex(spec.p), *map(list, (spec.primes, spec.batches, spec.bounds))] == [
        theirs[key] for key in ("p", "primes", "batch_sizes", "batch_bounds")
    ]
