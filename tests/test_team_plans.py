"""Walks on several cores: planned ones pass the checker and give the right values, and broken ones fail."""

import os
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from functools import cache
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.checks import expected, valid_instances
from support.specs import made_spec
from support.teams import on_cores

from isogc.driver import compile_library
from isogc.frontend.spec import Costs
from isogc.ir.field import Field
from isogc.ir.interpreter import run_program
from isogc.passes.moves import Box, Codomain, Construct, Multiply, Push, Receive, Send, Signal, Wait, Walk
from isogc.passes.prefetch import add_prefetches
from isogc.passes.prices import Prices, duration
from isogc.passes.schedule import CostModel
from isogc.passes.syncs import synchronise
from isogc.passes.walk_check import WalkError, check_walk
from isogc.planner.team import plan_team
from isogc.planner.team_cores import RING
from isogc.planner.team_loans import Tactics
from isogc.planner.team_schedule import play
from isogc.schemes.chain import Chain

PRICES = Prices(CostModel(130, (80, 120), 60, 20, 30))
TACTICS = Tactics(
    lead=1, shortest_loan=1, smallest_advance=4, advance=8, burst=3, window=2, bundle=1, kept_points=0
)
FAMILIES = {
    "2_even": made_spec(110, "generic", 2, 76, points=2),
    "2_odd": made_spec(110, "generic", 2, 75, points=2),
    "3": made_spec(90, "generic", 3, 40, points=3),
    "4": made_spec(110, "generic", 4, 38),
    "5": made_spec(110, "twist", 5, 36, points=2),
}

leaf_counts = st.integers(1, 12) | st.integers(1, 150)
core_counts = st.integers(2, 8) | st.integers(2, 256)
point_counts = st.integers(0, 4) | st.integers(0, 64)
any_tactics = st.builds(
    Tactics,
    lead=st.integers(1, 6),
    shortest_loan=st.integers(1, 12),
    smallest_advance=st.integers(2, 24) | st.just(1 << 20),
    advance=st.integers(0, 28),
    burst=st.integers(1, 12),
    window=st.integers(1, 8) | st.just(64),
    bundle=st.integers(1, 5),
    kept_points=st.integers(0, 8),
)


@st.composite
def any_prices(draw):
    mul, evals = draw(st.integers(1, 600)), draw(st.lists(st.integers(1, 600), min_size=1, max_size=5))
    construct = draw(st.integers(0, 600))
    sync = draw(st.sampled_from([0, 10**6, 10**39]) | st.integers(0, 1000))
    return Prices(CostModel(mul, tuple(evals), construct, sync, draw(st.integers(0, construct))))


def random_splits(leaves, seed):
    """Any strategy, not only a good one."""
    generator = Random(seed)
    return tuple(generator.randint(1, max(size - 1, 1)) for size in range(leaves + 1))


def played(leaves, points, cores, prices=PRICES, tactics=TACTICS, seed=0):
    return synchronise(play(random_splits(leaves, seed), points, cores, prices, tactics).walk())


def places(walk, kind):
    for core, moves in enumerate(walk.cores):
        yield from ((core, index, move) for index, move in enumerate(moves) if isinstance(move, kind))


def edited(walk, core, index, *replacements):
    cores = list(walk.cores)
    cores[core] = (*cores[core][:index], *replacements, *cores[core][index + 1 :])
    return Walk(tuple(cores))


def accepted(walk, leaves, points):
    try:
        check_walk(walk, leaves, points)
    except WalkError:
        return False
    return True


@settings(max_examples=60)
@given(leaf_counts, any_prices(), core_counts, point_counts, st.sampled_from([0, 10_000, 50_000]))
def test_planned_walks_pass_the_checker(leaves, prices, cores, points, budget):
    walk = plan_team(leaves, prices, cores, points, budget)
    check_walk(walk, leaves, points)
    assert 1 <= len(walk.cores) <= cores


@settings(max_examples=200)
@given(leaf_counts, point_counts, core_counts, any_prices(), any_tactics, st.integers(0, 2**32))
def test_any_strategy_and_tactics_pass_the_checker(leaves, points, cores, prices, tactics, seed):
    walk = played(leaves, points, cores, prices, tactics, seed)
    fetching = add_prefetches(walk, prices)
    check_walk(fetching, leaves, points)
    assert len(walk.cores) <= cores and walk.boxes("ring") <= RING
    assert duration(fetching, prices) == duration(walk, prices)
    awaited = {(wait.core, wait.level) for _, _, wait in places(walk, Wait)}
    assert {(core, signal.level) for core, _, signal in places(walk, Signal)} == awaited


def lending():
    """Three isogenies. A follower takes the one pushed point through the second."""
    mail, back, ring = Box("mail", 0), Box("mail", 1), Box("ring", 0)
    leader = (
        *(Multiply(2, 1, 2, True), Construct(0, 2), Codomain(0), Push(0, 0, 2)),
        *(Send(0, mail, 0), Multiply(2, 1, 1, True), Construct(1, 2), Send(1, ring), Signal(1)),
        *(Codomain(1), Push(1, 1, 2), Wait(1, 1), Receive(2, back, 0)),
        *(Construct(2, 1), Codomain(2), Push(2, 0, 1)),
    )
    follower = (Wait(0, 1), Receive(0, mail), Receive(1, ring), Push(1, 0, 1), Send(2, back), Signal(1))
    return Walk((leader, follower))


LENDING = lending()


def test_a_walk_written_out_passes():
    assert accepted(LENDING, 3, 1)


@pytest.mark.parametrize(
    ("core", "move", "replacements", "message"),
    [
        pytest.param(1, Wait(0, 1), [], "core 1 cannot do Receive", id="follower_does_not_wait"),
        pytest.param(0, Wait(1, 1), [], "core 0 cannot do Receive", id="leader_does_not_wait"),
        pytest.param(1, Signal(1), [], "deadlock", id="no_signal"),
        pytest.param(1, Wait(0, 1), [Wait(0, 0)], "core 1 cannot do Wait", id="level_too_low"),
        pytest.param(1, Wait(0, 1), [Wait(0, 2)], "deadlock", id="level_too_high"),
        pytest.param(0, Signal(1), [Wait(1, 1), Signal(1)], "deadlock", id="circular_wait"),
        pytest.param(
            0, Signal(1), [Signal(1), Send(3, Box("mail", 0), 1)], "core 1 cannot do Receive", id="box_reused"
        ),
        pytest.param(1, Push(1, 0, 1), [Push(1, 1, 2)], "core 1 cannot do Push", id="empty_slot"),
        pytest.param(1, Push(1, 0, 1), [], "core 0 cannot do Push", id="point_left_behind"),
        pytest.param(1, Push(1, 0, 1), [Codomain(1)], "core 1 cannot do Codomain", id="adopted_codomain"),
        pytest.param(0, Construct(2, 1), [Construct(2, 0)], "core 0 cannot do Construct", id="wrong_kernel"),
        pytest.param(0, Codomain(0), [], "core 0 cannot do Multiply", id="stale_curve"),
        pytest.param(0, Codomain(0), [Multiply(2, 1, 1, True)], "cannot do Multiply", id="curve_in_flux"),
        pytest.param(0, Codomain(0), [Construct(0, 2)], "cannot do Construct", id="constructed_twice"),
        pytest.param(0, Codomain(0), [Send(3, Box("ring", 1))], "cannot do Send", id="first_isogeny_shared"),
        pytest.param(0, Codomain(2), [Send(3, Box("ring", 1))], "cannot do Send", id="last_isogeny_shared"),
        pytest.param(0, Codomain(2), [], "does not end", id="no_last_curve"),
        pytest.param(0, Push(2, 0, 1), [], "does not end", id="no_image"),
    ],
)
def test_the_checker_says_what_is_broken(core, move, replacements, message):
    with pytest.raises(WalkError, match=message):
        check_walk(edited(LENDING, core, LENDING.cores[core].index(move), *replacements), 3, 1)


def test_a_box_may_be_rewritten_only_after_its_reader_signals():
    """The checker's own run has read the box by then, so only the clocks can show this race."""
    leader, (wait, *work) = LENDING.cores
    rewrite = Send(3, Box("mail", 0), 0)
    assert accepted(Walk(((*leader, rewrite), (wait, *work))), 3, 1)
    with pytest.raises(WalkError, match="core 0 cannot do Send"):
        check_walk(Walk(((*leader, rewrite), (wait, *work, Receive(0, rewrite.box)))), 3, 1)


def test_hand_overs_in_a_circle_cannot_be_synchronised():
    first, second = Box("mail", 0), Box("mail", 1)
    with pytest.raises(ValueError, match="in a circle"):
        synchronise(Walk(((Receive(1, second), Send(0, first)), (Receive(0, first), Send(1, second)))))


@pytest.mark.parametrize("cores", [2, 3, 8])
@pytest.mark.parametrize(
    ("kind", "replacements"),
    [
        pytest.param(Wait, lambda wait: [], id="dropped_wait"),
        pytest.param(Wait, lambda wait: [replace(wait, level=wait.level - 1)], id="lowered_level"),
        pytest.param(Signal, lambda signal: [], id="dropped_signal"),
        pytest.param(Push, lambda push: [], id="dropped_push"),
        pytest.param(Multiply, lambda move: [replace(move, target=move.target + 1)], id="wrong_slot"),
    ],
)
def test_every_such_fault_is_rejected(kind, replacements, cores):
    """The chain wraps around the ring."""
    leaves, points = RING + 6, 2
    walk = played(leaves, points, cores)
    assert len(walk.cores) == cores and accepted(walk, leaves, points)
    targets = list(places(walk, kind))
    assert len(targets) > leaves // 2
    missed = [
        (core, index)
        for core, index, move in targets
        if accepted(edited(walk, core, index, *replacements(move)), leaves, points)
    ]
    assert missed == []


@settings(max_examples=25)
@given(
    st.integers(10, 45), st.integers(0, 4), st.integers(2, 8), any_prices(), any_tactics, st.integers(0, 99)
)
def test_no_wait_can_be_dropped(leaves, points, cores, prices, tactics, seed):
    walk = played(leaves, points, cores, prices, tactics, seed)
    needless = [
        (core, index)
        for core, index, _ in places(walk, Wait)
        if accepted(edited(walk, core, index), leaves, points)
    ]
    assert needless == []


library = cache(compile_library)


def interpreted_team(spec, program, instance):
    points = list(instance.points_x)
    buffers = {"a_out": [None], "points_x": points, "a": [instance.a], "kernel_x": [instance.kernel_x]}
    return run_program(program, "chain", Field(spec.p), buffers) or (buffers["a_out"][0], tuple(points))


@pytest.mark.parametrize("cores", [2, 4])
@pytest.mark.parametrize("family", FAMILIES)
def test_the_interpreted_team_agrees_with_the_oracle(family, cores):
    spec = on_cores(FAMILIES[family], cores)
    (target,) = library(spec).targets
    assert target.program.cores == cores
    for instance in valid_instances(FAMILIES[family]):
        assert interpreted_team(spec, target.program, instance) == expected(FAMILIES[family], instance)


@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=5)
@given(cores=core_counts, tactics=any_tactics, seed=st.integers(0, 2**32))
def test_any_tactics_agree_with_the_oracle(family, cores, tactics, seed):
    spec = FAMILIES[family]
    chain = Chain(spec.ell, spec.e, spec.points)
    alone = library(on_cores(spec, 2)).builds[0].walk
    team = played(chain.leaves, spec.points, cores, PRICES, tactics, seed)
    instance = valid_instances(spec)[-1]
    assert interpreted_team(spec, chain.program(alone, team), instance) == expected(spec, instance)


def test_a_team_that_is_kept_is_predicted_to_be_faster():
    made = library(on_cores(FAMILIES["3"], 2))
    report = made.report["backends"]["scalar"]
    assert report["one_core_cost"] / 2 < report["plan_cost"] < report["one_core_cost"]
    assert (report["cores"], made.notes) == (2, ())


@pytest.mark.parametrize(
    "spec",
    [
        replace(on_cores(FAMILIES["3"], 4), costs=Costs(mul=Fraction(1), sync=Fraction(1000))),
        on_cores(made_spec(64, "generic", 3, 1, points=2), 4),
    ],
    ids=["dear_hand_overs", "one_isogeny"],
)
def test_cores_that_do_not_pay_are_not_used(spec):
    made = library(spec)
    (note,) = made.notes
    assert "uses 1 of 4 cores" in note
    assert made.report["backends"]["scalar"]["cores"] == 1
    assert f"#define {spec.name.upper()}_CORES 1 " in made.files[f"{spec.name}.h"]
    assert "omp parallel" not in made.files[f"{spec.name}.c"]


def test_the_same_spec_gives_the_same_bytes(tmp_path):
    """Each build has its own process and hash seed, which would reorder a set of strings."""
    path = tmp_path / "team.isog"
    path.write_text("chain team { p = 2^216 * 3^137 - 1 ell = 3 e = 40 points = 2 cores = 3 vector = 1 }")
    outputs = []
    for seed in "12":
        command = [sys.executable, "-m", "isogc", "build", path, "-o", tmp_path / seed]
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True, check=True)
        outputs.append({file.name: file.read_bytes() for file in (tmp_path / seed).iterdir()})
    assert b"scalar_core_2" in outputs[0]["team.c"]
    assert outputs[0] == outputs[1]
