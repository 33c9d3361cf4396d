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
