"""The planner against the thesis's tables. They are not part of the repository, so these may be skipped."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

from isogc.passes.schedule import CostModel
from isogc.planner import Effort, plan_chain

PATH = Path(__file__).resolve().parents[2] / "shared" / "data" / "thesis_tables.json"
UNIT = CostModel(1, (1,))


@pytest.fixture(scope="module")
def tables():
    if not PATH.exists():
        pytest.skip(f"the thesis's tables are not at {PATH}")
    return json.loads(PATH.read_text(), parse_float=Fraction)


@pytest.fixture(params=[0, 1])
def large(request, tables):
    return tables["large"][request.param]


def cost(large, cores, method, effort=None):
    costs = CostModel(int(large["mul"] * 10), (int(large["eval"] * 10),))
    return Fraction(plan_chain(large["e"], costs, int(cores), method=method, effort=effort).cost, 10)


def test_serial_and_pcp_are_exact(large):
    assert cost(large, 1, "serial") == cost(large, 1, "best") == large["serial"]
    assert {cores: cost(large, cores, "pcp") for cores in large["pcp"]} == large["pcp"]


def test_small_pcp_is_exact(tables):
    for cores, row in tables["small"]["pcp"].items():
        assert {e: plan_chain(int(e), UNIT, int(cores), method="pcp").cost for e in row} == row


@pytest.mark.parametrize("cores", range(1, 9))
def test_ilp_proves_the_small_optima_and_best_finds_them(tables, cores):
    for e, optimum in tables["small"]["optimal"][str(cores)].items():
        proved = plan_chain(int(e), UNIT, cores, method="ilp")
        assert proved.cost == proved.lower_bound == optimum == plan_chain(int(e), UNIT, cores).cost, e


def test_even_a_brief_search_beats_the_thesis(large):
    for cores, known in large["best_known"].items():
        assert cost(large, cores, "best", Effort(Fraction(1, 20))) <= known, cores


@pytest.mark.parametrize("cores", ["2", "8"])
def test_best_is_near_the_best_known_search(large, cores):
    assert cost(large, cores, "best") <= large["reached"][cores] * Fraction(102, 100)
