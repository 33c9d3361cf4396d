"""The regression gate. Cycles in these baselines are made up, so the machine's speed decides nothing."""

import json

import pytest
from support.toys import TOYS, run_command

from isogc.tools import gate
from isogc.tools.baseline import Baseline

NAMES = {"library": "toy", "function": "toy", "backend": "scalar", "cores": 1}


@pytest.fixture
def compare(tmp_path):
    """Records a run, edits the record, and runs again against it."""

    def run(mode, edit=lambda stored: None, *arguments):
        common = (tmp_path, "bench", TOYS["chain"], "--seconds", 0, *mode)
        edit(stored := json.loads(run_command(*common, "--json").output))
        (path := tmp_path / "baseline.json").write_text(json.dumps(stored))
        return run_command(*common, "--baseline", path, *arguments)

    return run


def scale(field, factor, **head):
    def edit(stored):
        stored["rows"][0][field] *= factor
        stored.update(head)

    return edit


@pytest.mark.parametrize(("factor", "status"), [(1, 0), (2, 0), (0.991, 0), (0.989, 1), (0, 1)])
def test_counts_gate_at_one_percent(compare, factor, status):
    ran = compare(["--static"], scale("multiplies", factor, cpu="another"))
    assert ran.status == status and ("regression: toy on scalar: multiplies" in ran.errors) == bool(status)


def test_a_longer_chain_of_the_same_name_regresses_and_json_says_how(compare):
    status, output, _ = compare(["--static"], lambda stored: None, "--set", "points=2", "--json")
    found = {each["measure"]: each for each in json.loads(output)["regressions"]}
    assert status == 1 and found["multiplies"]["after"] > found["multiplies"]["before"]


def test_a_squaring_in_place_of_a_multiplication_is_no_regression():
    baseline = Baseline(None, [NAMES | {"multiplications": 100, "squarings": 100}])
    assert not list(baseline.count_regressions(NAMES | {"multiplications": 50, "squarings": 150}))
    assert list(baseline.count_regressions(NAMES | {"multiplications": 150, "squarings": 50}))


def test_cycles_gate_after_fresh_runs_and_only_on_the_same_cpu(compare, monkeypatch):
    runs, real = [], gate.time_library
    monkeypatch.setattr(gate, "time_library", lambda *arguments: runs.append(1) or real(*arguments))
    mode = ["--no-prediction", "--samples", 1]
    slower = compare(mode, scale("cycles", 0.001))
    assert slower.status == 1 and "regression: toy on scalar: cycles" in slower.errors and len(runs) == 4
    assert compare(mode, scale("cycles", 1000)).status == 0
    elsewhere = compare(mode, scale("cycles", 0.001, cpu="Zen 9"))
    assert elsewhere.status == 0 and "from another CPU, Zen 9" in elsewhere.errors and len(runs) == 4


@pytest.mark.parametrize(
    ("cycles", "noise", "regressed", "stands"),
    [
        ([1019], 0.1, False, 1019),
        ([1300, 1200, 1010], 0.1, False, 1010),
        ([1100, 1300, 1090, 1100, 1100], 0.1, True, 1090),
        ([1100], 2, False, 1100),
        ([1100, None], 0.1, True, 1100),
    ],
)
def test_only_a_slowdown_beyond_the_noise_that_persists_is_a_regression(cycles, noise, regressed, stands):
    first, *later = (NAMES | {"cycles": each, "noise_percent": noise} for each in cycles)
    baseline = Baseline("cpu", [first | {"cycles": 1000}, first | {"cycles": 500, "cores": 2}])
    row, regression = baseline.cycle_regression(first, lambda _: later.pop(0))
    assert (bool(regression), row["cycles"], later) == (regressed, stands, [])


def test_a_slowdown_that_the_bare_multiplier_shares_is_no_regression():
    old = NAMES | {"cycles": 1000, "cycles_per_multiply": 0.5}
    for cycles, regressed in ((1200, False), (1250, True)):
        row = old | {"cycles": cycles, "cycles_per_multiply": 0.6}
        assert bool(Baseline("cpu", [old]).cycle_regression(row, lambda same: same)[1]) == regressed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "cannot read the baseline"),
        ("{", "is not JSON"),
        ("[" * 100000, "is not JSON"),
        ("[]", "does not hold the rows"),
        ('{"format": 2, "rows": []}', "is not in format 1"),
        (json.dumps({"rows": [NAMES | {"cycles": "many"}]}), "does not hold the rows"),
        (json.dumps({"rows": [NAMES | {"multiplies": float("nan")}]}), "does not hold the rows"),
        (json.dumps({"rows": [NAMES | {"library": "other"}]}), "no row in common"),
        (json.dumps({"rows": [NAMES]}), "no figure in common"),
    ],
    ids=range(9),
)
def test_a_baseline_that_could_gate_nothing_is_refused(tmp_path, text, message):
    if text:
        (tmp_path / "old.json").write_text(text)
    status, output, errors = run_command(
        tmp_path, "bench", TOYS["chain"], "--static", "--baseline", tmp_path / "old.json"
    )
    assert (status, output) == (2, "") and message in errors
