"""Specs and known answers for the tests of CSIDH, CTIDH and dCTIDH."""

import json
from pathlib import Path
from typing import NamedTuple

import pytest

from isogc.frontend import load_specs, parse_specs

_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"


def block(text):
    (spec,) = parse_specs(text)
    return spec


def preset(name, *overrides):
    (spec,) = load_specs(name, overrides)
    return spec


def _by_name(text):
    return {spec.name: spec for spec in parse_specs(text)}


# Small enough to try every key and every curve. 419 is 3 mod 8, and the others are 7 mod 8.
TOYS = _by_name("""
    csidh two_point { primes = [3, 5, 7, 11] cofactor = 8 bounds = [2, 1, 0, 2] }
    csidh one_point { primes = [3, 5, 7, 11] cofactor = 8 bounds = [3, 1, 1, 2] style = one_point }
    csidh dummy_free { primes = [3, 5, 7, 11] cofactor = 8 bounds = [2, 1, 2, 4] style = dummy_free }
    ctidh batched { primes = [3, 5, 7] batches = [2, 1] bounds = [3, 1] }
    dctidh seeded { primes = [3, 5, 7, 11, 13] cofactor = 72 batches = [3, 2] bounds = [2, 1] }
""")

# Large enough for Elligator, square-root Vélu, several words and several rounds.
_SMALL = "primes = [3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 59, 101, 113] cores = 2"
SMALL = _by_name(f"""
    csidh small_csidh {{ {_SMALL} cofactor = 4 * (2^70 + 167) bounds = 2 }}
    ctidh small_ctidh {{ {_SMALL} cofactor = 4 * 3^46 batches = [3, 1, 9, 1] bounds = [4, 0, 4, 1] }}
    dctidh small_dctidh {{ {_SMALL} cofactor = 2^70 * 7 batches = [5, 5, 4] bounds = [3, 2, 2] }}
""")


class Vector(NamedTuple):
    """`a_out` and `public_out` are None for a bad curve. The last three are the peer's structs."""

    name: str
    exponents: tuple
    a: int
    a_out: int | None
    private: bytes
    public_in: bytes
    public_out: bytes | None


def shared_data(name):
    """The files are not part of the repository, so their tests may be skipped."""
    if not (_DATA / name).exists():
        pytest.skip(f"{_DATA / name} does not exist")
    return json.loads((_DATA / name).read_text())


def vectors(preset_name):
    return [
        Vector(
            case["name"],
            tuple(case["exponents"]),
            int(case["a_in"], 16),
            case["a_out"] and int(case["a_out"], 16),
            bytes.fromhex(case["private_bytes"]),
            bytes.fromhex(case["public_in_bytes"]),
            case["public_out_bytes"] and bytes.fromhex(case["public_out_bytes"]),
        )
        for case in shared_data(f"{preset_name[:5]}_vectors.json")
        if case["set"] == preset_name
    ]
