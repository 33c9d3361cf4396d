"""isogc plan and isogc tune on csidh blocks, and the operation counts that they promise."""

import json
from collections import Counter
from dataclasses import replace
from functools import cache
from hashlib import sha256
from math import log2
from pathlib import Path
from random import Random

import pytest
from support.actions import block, preset

from isogc.backends.scalar import Scalar
from isogc.cli import main
from isogc.commands.plan_action import BATCH_METHODS
from isogc.driver.action_codes import priced
from isogc.frontend.csidh import STYLES
from isogc.frontend.key_space import key_count, random_key
from isogc.ir.field import Field
from isogc.ir.interpreter import Machine
from isogc.planner.csidh.search import METHODS
from isogc.schemes.csidh import Csidh
from isogc.tools.csidh_oracle import action

PRIMES = [3, 5, 7, 11, 13, 17, 19, 23]
TOY = f"csidh toy {{\n  primes = {PRIMES}\n  cofactor = 20\n  vector = 1\n}}\n"

# Hutchinson et al.: the bits of their bounds, and M + 0.8 S from their Table 2, which includes a validation.
PAPER = {"two_point": (256.075, 632_444 + 0.8 * 209_310), "one_point": (255.959, 905_200 + 0.8 * 312_483)}


@pytest.fixture(autouse=True)
def in_a_directory_with_the_toy_spec(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("toy.isog").write_text(TOY)


@pytest.fixture
def isogc(capsys):
    def run(line, status=0):
        assert main(line.split()) == status
        printed = capsys.readouterr()
        assert not (printed.out if status else printed.err)
        return printed.err if status else json.loads(printed.out) if "--json" in line else printed.out

    return run


@cache
def scalar_plan(spec):
    return priced(Csidh, replace(spec, vector=1), Scalar).planned()


def counted(spec, planned, entry, seed):
    """M and S of one action in the interpreter, whose result must be right."""
    key = random_key(spec, Random(seed))
    buffers = {"a": [(0, 0)], "a_out": [None], "exponents": [e & 255 for e in key], "seed": seed.to_bytes(32)}
    machine = Machine(planned.target.program, Field(spec.p, 1), [buffers])
    assert machine.run(entry) == [0] and buffers["a_out"] == [(action(spec, 0, key), 0)]
    counts = Counter()
    for (name, _), calls in machine.calls.items():
        for product in planned.target.kernels[name].kernel.products:
            counts["S" if product.left == product.right else "M"] += calls
    return counts


@pytest.mark.parametrize("style", PAPER)
def test_csidh512_is_expected_to_take_fewer_products_than_the_paper(style):
    spec, (bits, products) = preset(f"csidh512_{style}"), PAPER[style]
    assert log2(key_count(spec)) >= bits
    expected = scalar_plan(spec).expected
    assert expected["M"] + 0.8 * expected["S"] < 0.7 * products


def test_a_run_of_csidh512_takes_the_expected_products():
    spec = preset("csidh512_two_point")
    counts = counted(spec, planned := scalar_plan(spec), "action", seed=1)
    assert counts["M"] + 0.8 * counts["S"] < 0.7 * PAPER["two_point"][1]
    assert counts == pytest.approx({kind: planned.expected[kind] for kind in "MS"}, rel=0.06)


@pytest.mark.parametrize("style", STYLES)
def test_runs_of_a_toy_take_the_expected_products(style):
    spec = block(f"csidh toy {{ primes = {PRIMES}  cofactor = 20  bounds = 4  style = {style} }}")
    planned, runs = scalar_plan(spec), 10
    counts = sum((counted(spec, planned, "action_validated", seed) for seed in range(runs)), Counter())
    assert counts == pytest.approx({kind: runs * planned.expected[kind] for kind in "MS"}, rel=0.1)


@pytest.mark.parametrize(
    ("style", "digest"),
    [
        ("two_point", "edbb2444489fd6bf"),
        ("one_point", "ae0922b12dd9403d"),
        ("dummy_free", "5776c4c4d961f54f"),
    ],
)
def test_the_tuned_key_spaces_are_frozen(style, digest):
    """Users' keys depend on these bounds, so tuning again must make a new preset."""
    spec = preset(f"csidh512_{style}")
    assert log2(key_count(spec)) >= 255.9 and (spec.style, spec.p) == (style, preset("csidh512").p)
    assert sha256(bytes(spec.bounds)).hexdigest().startswith(digest)


def test_plan_lists_every_step(isogc):
    plan = isogc("plan toy.isog --set bounds=[4,3,3,0,2,2,1,1] --json")
    tries = Counter(ell for passes in plan["rounds"] for each in passes for ell in each["primes"])
    assert tries >= Counter(dict(zip(PRIMES, [4, 3, 3, 0, 2, 2, 1, 1], strict=True))) and not tries[11]
    assert sorted(ell for each in plan["sweep"] for ell in each["primes"]) == [3, 5, 7, 13, 17, 19, 23]
    text = isogc("plan toy.isog --set bounds=[4,3,3,0,2,2,1,1]")
    assert f"{plan['M']} M and {plan['S']} S" in text and f"round {len(plan['rounds'])} " in text


def test_plan_compares_batch_methods(isogc):
    assert BATCH_METHODS == METHODS
    line = "plan toy.isog --set bounds=3 --set vector=4 --json"
    forced = {method: isogc(f"{line} --method {method}")["batch"] for method in METHODS}
    assert all(batch["method"] == method and batch["instances"] == 4 for method, batch in forced.items())
    assert set(forced["extra-infinity"]["tolerances"]) == {0}
    assert isogc(line)["batch"]["cost"] <= 1.02 * min(batch["cost"] for batch in forced.values())


def test_costs_steer_the_strategies(isogc):
    def kept(costs):
        plan = isogc(f"plan toy.isog --set bounds=2 --set costs.mul=10 --set costs.eval={costs} --json")
        return sum(sum(each["kept"]) for each in plan["sweep"])

    assert kept("0.1") > kept("10") > kept("1000")


@pytest.mark.parametrize("style", STYLES)
def test_tune_beats_even_bounds(isogc, style):
    line = f"tune toy.isog --set style={style} --keyspace 18.5"
    text, report = isogc(line), isogc(f"{line} --json")
    tuned = block(text)
    assert report["spec"] == text and report["bounds"] == list(tuned.bounds) and tuned.style == style
    assert 18.5 <= log2(key_count(tuned)) < 19.5
    even = replace(tuned, bounds=(2 if style == "two_point" else 4,) * len(PRIMES))
    assert 18.5 <= log2(key_count(even)) < 18.6
    assert scalar_plan(tuned).plan.cost <= scalar_plan(even).plan.cost


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tune toy.isog --keyspace 100", "toy.isog:1:1: error: with these primes, bounds of at most 127"),
        ("tune p434_4 --keyspace 10", "a chain block has no bounds to tune"),
        ("plan toy.isog", "toy.isog:1:1: error: 'toy' has no bounds"),
        ("plan toy.isog --set bounds=1 --svg plan.svg", "are for chains"),
        ("plan toy.isog --set bounds=1 --method pcp", "--method pcp is for chains"),
        ("plan toy.isog --set bounds=1 --method combined", "no lanes to batch in"),
        ("plan p434_4 --method combined", "is for batches of actions"),
    ],
)
def test_bad_input(isogc, line, message):
    assert message in isogc(line, status=2)


@pytest.mark.parametrize("bits", ["0", "-1", "nan", "inf", "1e9", "many"])
def test_tune_refuses_a_bad_size(capsys, bits):
    with pytest.raises(SystemExit, match="2"):
        main(["tune", "toy.isog", f"--keyspace={bits}"])
    assert "expected a number above 0" in capsys.readouterr().err
