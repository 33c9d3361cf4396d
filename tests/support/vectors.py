"""Chains computed with PARI/GP. The file is not part of the repository, so its tests may be skipped."""

import json
from pathlib import Path
from typing import NamedTuple

import pytest

from isogc.frontend.fp2 import Fp2
from isogc.tools.instances import Instance

_PATH = Path(__file__).resolve().parents[3] / "shared" / "data" / "chain_vectors.json"


class Vector(NamedTuple):
    p: int
    ell: int
    e: int
    instance: Instance
    invariants: tuple


def invariants(p, a_out, images):
    """j, and for each image a value that is the same in every model of the curve."""
    a = Fp2(p, *a_out)
    j = 256 * (a**2 - 3) ** 3 / (a**2 - 4)
    c4, c6 = 16 * (a**2 - 3), 288 * a - 64 * a**3
    return j.pair, tuple(((12 * Fp2(p, *x) + 4 * a) * c4 / c6).pair for x in images)


def _pair(parts):
    return int(parts[0], 16), int(parts[1], 16)


def _vector(case):
    instance = Instance(_pair(case["a"]), _pair(case["kernel_x"]), tuple(map(_pair, case["points_x"])))
    answers = _pair(case["j"]), tuple(map(_pair, case["image_invariants"]))
    return Vector(int(case["p"], 16), case["ell"], case["e"], instance, answers)


if _PATH.exists():
    VECTORS = [pytest.param(_vector(case), id=case["name"]) for case in json.loads(_PATH.read_text())]
else:
    VECTORS = [pytest.param(None, id="absent", marks=pytest.mark.skip(reason=f"{_PATH} does not exist"))]
