"""`sike` blocks: what p alone gives, and the settings that override it."""

import json
from pathlib import Path

import pytest
from support.sike import sike_spec
from support.specs import preset
from sympy import primerange

from isogc.frontend import SpecError, parse_specs
from isogc.frontend.bases import basis_fault
from isogc.frontend.printer import spec_lines
from isogc.tools import sike_oracle

PARAMETERS = Path(__file__).resolve().parents[2] / "shared" / "data" / "sike_parameters.json"
ALICE = [176, 190, 107, 306, 339, 132]  # for p = 431
BOB = [81, 0, 286, 0, 152, 3]


@pytest.mark.skipif(not PARAMETERS.exists(), reason=f"needs {PARAMETERS}")
@pytest.mark.parametrize("bits", [434, 503, 610, 751])
def test_p_alone_gives_the_standard_parameters(bits):
    spec, standard = preset(f"sike{bits}"), json.loads(PARAMETERS.read_text())[f"p{bits}"]
    for x, side in (("A", spec.alice), ("B", spec.bob)):
        assert side.basis == tuple(tuple(int(part, 16) for part in standard[f"x{r}{x}"]) for r in "PQR")
        assert side.secret_bits == standard[f"secret_{x.lower()}_bits"]
    for size in ("message_bytes", "public_key_bytes", "secret_key_bytes", "ciphertext_bytes"):
        assert getattr(spec, size) == standard[size]


def test_the_rule_is_frozen():
    spec = sike_spec("toy", "p = 431")
    assert [[part for x in side.basis for part in x] for side in (spec.alice, spec.bob)] == [ALICE, BOB]


def test_every_small_prime_gets_bases_on_which_the_parties_agree():
    primes = [p for p in primerange(431, 4000) if (p + 1) % 12 == 0]
    for p in primes:
        spec = sike_spec("toy", f"p = {p}")
        assert [basis_fault(p, side.powers, side.basis) for side in (spec.alice, spec.bob)] == [None, None]
        sk_a, sk_b = (b"\x5b" * side.secret_bytes for side in (spec.alice, spec.bob))
        pk_a, pk_b = (
            sike_oracle.public_key(spec, spec.alice, sk_a),
            sike_oracle.public_key(spec, spec.bob, sk_b),
        )
        assert sike_oracle.shared(spec, spec.alice, pk_b, sk_a) == sike_oracle.shared(
            spec, spec.bob, pk_a, sk_b
        )
    assert len(primes) > 100


@pytest.mark.parametrize(
    ("settings", "alice", "bob"),
    [
        ("p = 2^63 * 3^38 * 17 - 1", "2^63", "3^38"),
        ("p = 2^222 * 3^73 * 5^45 - 1", "2^222", "3^73 * 5^45"),
        ("p = 2^7 * 3 * 7 * 11 - 1", "2^7", "3^1 * 7^1 * 11^1"),
        ("p = 2^63 * 3^38 * 17 - 1  alice = 2^60  bob = 17 * 9", "2^60", "3^2 * 17^1"),
    ],
)
def test_degrees(settings, alice, bob):
    spec = sike_spec("toy", settings)
    assert (spec.alice.degree_text, spec.bob.degree_text) == (alice, bob)


def test_a_given_basis_is_kept_and_printed():
    spec = sike_spec("toy", f"p = 431  bob_basis = {BOB[2:4] + BOB[:2] + BOB[4:]}")
    assert spec.bob.basis == ((286, 0), (81, 0), (152, 3))
    assert parse_specs("\n".join(spec_lines(spec))) == (spec,)


@pytest.mark.parametrize(
    ("setting", "column", "message"),
    [
        ("alice = 12", 9, "power of 2"),
        ("alice = 2", 9, "from 4 up"),
        ("alice = 2^5", 9, "does not divide"),
        ("bob = 6", 7, "odd primes"),
        ("bob = -3", 7, "odd primes"),
        ("bob = 131", 7, "up to 127"),
        ("bob = 3^4", 7, "does not divide"),
        ("message_bytes = 8", 17, "out of range"),
        ("bob_basis = [1, 2]", 13, "6 numbers"),
        ("bob_basis = [1, 431, 1, 1, 1, 1]", 17, "out of range"),
        (f"bob_basis = {ALICE}", 13, "P does not have the order"),
        (f"bob_basis = {[*BOB[:2], 1, 0, *BOB[4:]]}", 13, "Q does not have the order"),
        (f"bob_basis = {BOB[:2] * 3}", 13, "not independent"),
        (f"bob_basis = {[*BOB[:5], 4]}", 13, "not P - Q"),
        (f"alice_basis = {ALICE[2:4] + ALICE[:2] + ALICE[4:]}", 15, r"above \(0, 0\)"),
        ("ell = 3", 1, "unknown setting"),
    ],
)
def test_mistakes(setting, column, message):
    with pytest.raises(SpecError, match=f"<spec>:2:{column}: error: .*{message}.*\n  hint: ."):
        sike_spec("toy", f"p = 431\n{setting}")


def test_a_prime_with_no_degree_for_bob():
    with pytest.raises(SpecError, match="no odd prime factor"):
        sike_spec("toy", "p = 2^127 - 1")
