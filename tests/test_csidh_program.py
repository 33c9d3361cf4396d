"""CSIDH's programs in the interpreter, against plain Vélu on integers."""

from collections import defaultdict
from functools import cache
from random import Random

import pytest
from support.actions import block

from isogc.frontend.csidh import STYLES
from isogc.frontend.key_space import all_keys, random_key
from isogc.ir.field import Field
from isogc.ir.interpreter import Machine
from isogc.ir.statements import Failure
from isogc.passes.rounds import Pass, Rounds
from isogc.planner.csidh.prices import Prices, Unit
from isogc.planner.csidh.search import METHODS, plan_action
from isogc.schemes.csidh import Csidh
from isogc.tools.csidh_oracle import action, curve_error

TINY = "primes = [3, 5, 7]  bounds = [2, 1, 2]"
SEVEN_MOD_EIGHT = "primes = [3, 5, 7]  cofactor = 72  bounds = [1, 2, 0]"  # with 3 in the cofactor too
DEEP = "primes = [3, 5, 7, 11, 13, 17, 19, 23]  cofactor = 20  bounds = 2"
BOXED = "primes = [3, 7, 61, 131]  cofactor = 84  bounds = 2"  # large enough for square-root Vélu
ELLIGATOR = "primes = [3, 5, 7, 11, 13]  cofactor = 2^130 + 244  bounds = 1"


def spec_of(settings, style):
    return block(f"csidh toy {{ {settings}  style = {style} }}")


@cache
def program_of(spec, ways, instances=1, method=METHODS[0], **sharing):
    """Cheap evaluations make for deep strategies."""
    scheme = Csidh(spec, ways, batched=instances > 1, most_kept=3, **sharing)
    units = (
        Unit(b, ell, 0, 20, tuple(range(9, 10 + 2 * scheme.most_points, 2)))
        for ell, b in zip(spec.primes, spec.bounds, strict=True)
    )
    return scheme.program(plan_action(Prices(tuple(units), 300, instances, scheme.sides), (method,)).rounds)


def run(spec, program, calls, entry="action_validated", seed=0):
    """Each call's curve or failure, and the machine."""
    instances = [
        {"a": [(a, 0)], "a_out": [None], "exponents": [e & 255 for e in key], "seed": seed.to_bytes(32)}
        for a, key in calls
    ]
    machine = Machine(program, Field(spec.p, 1), instances)
    statuses = machine.run(entry)
    assert all(
        (each["a_out"] == [None]) == bool(status) for each, status in zip(instances, statuses, strict=True)
    )
    return [status or each["a_out"][0][0] for each, status in zip(instances, statuses, strict=True)], machine


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("settings", [TINY, SEVEN_MOD_EIGHT])
def test_every_key_of_a_toy(settings, style):
    spec, a = spec_of(settings, style), 0
    for number, key in enumerate(all_keys(spec)):
        expected = action(spec, a, key)
        for ways in (1, 2 << number % 2):
            assert run(spec, program_of(spec, ways), [(a, key)], seed=number)[0] == [expected]
        a = expected


@pytest.mark.parametrize("ways", [1, 2, 4])
@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("settings", [DEEP, ELLIGATOR])
def test_deep_strategies_and_elligator(settings, style, ways):
    spec = spec_of(settings, style)
    key = random_key(spec, Random(ways))
    assert run(spec, program_of(spec, ways), [(0, key)], "action")[0] == [action(spec, 0, key)]


@pytest.mark.parametrize("ways", [2, 4])
def test_a_kept_point_without_a_partner_goes_through_the_box(ways):
    spec = spec_of(BOXED, "two_point")
    scheme, key = Csidh(spec, ways), (1, -1, 1, -1)
    strategy = Pass((3, 2, 0, 1), (0, 3, 2, 1))
    assert strategy.kept == (3, 2, 1, 0) and scheme.isogenies.plan_for(3, 2).giants
    program = scheme.program(Rounds((), (strategy,), (0,) * 4))
    assert run(spec, program, [(0, key)])[0] == [action(spec, 0, key)]


@pytest.mark.parametrize("ways", [1, 4])
@pytest.mark.parametrize("style", STYLES)
def test_tasks_share_fresh_twins_and_isogenies(style, ways):
    spec = spec_of(BOXED, style)
    program, key = (
        program_of(spec, ways, tasks=2, parts_twins=style != "one_point"),
        random_key(spec, Random(2)),
    )
    assert program.cores == 2
    assert run(spec, program, [(0, key)])[0] == [action(spec, 0, key)]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("style", STYLES)
def test_each_batch_method(style, method):
    spec, rng = spec_of(DEEP, style), Random(1)
    calls = [(action(spec, 0, random_key(spec, rng)), random_key(spec, rng)) for _ in range(4)]
    results, _ = run(spec, program_of(spec, 1, 4, method), calls)
    assert results == [action(spec, a, key) for a, key in calls]


@pytest.mark.parametrize(
    ("style", "illegal"),
    [
        ("two_point", [(3, 0, 0), (0, -2, 0), (0, 0, -128), (127, 0, 0)]),
        ("one_point", [(3, 0, 0), (0, -1, 0), (0, 0, -128)]),
        ("dummy_free", [(1, 1, 0), (0, 0, 0), (4, 1, 0), (0, 1, -4)]),
    ],
)
def test_bad_keys_and_curves_spoil_no_other_instance(style, illegal):
    spec, key = spec_of(TINY, style), (2, 1, 0)
    curves = [2, spec.p, next(a for a in range(spec.p) if curve_error(spec, a) == "ORDINARY")]
    calls = [*((0, bad) for bad in illegal), *((a, key) for a in curves), (0, key)]
    expected = [Failure.KEY] * len(illegal) + [Failure.SINGULAR, Failure.ENCODING, Failure.ORDINARY]
    expected.append(action(spec, 0, key))
    assert run(spec, program_of(spec, 1, 8), calls, "action")[0] == expected
    assert [run(spec, program_of(spec, 2), [call], "action")[0][0] for call in calls] == expected


@pytest.mark.parametrize(
    ("style", "ways", "instances"),
    [
        ("two_point", 1, 1),
        ("two_point", 2, 1),
        ("two_point", 1, 3),
        ("one_point", 1, 1),
        ("one_point", 2, 1),
        ("dummy_free", 1, 1),
    ],
)
def test_steps_succeed_as_often_for_extreme_keys(style, ways, instances):
    """A taint checker cannot see a wrong rate. A point of order 3 breaks these primes' chains."""
    spec = spec_of("primes = [3, 5, 7, 11]  cofactor = 12  bounds = 24", style)
    program, lowest = program_of(spec, ways, instances, "extra-dummy"), spec.exponent_ranges[0][0]
    keys = [spec.bounds, (lowest,) * 4, (0, 0, 0, 0), (24, 0, 0, 0), (0, 24, lowest, 24)]
    actions = 3
    expected = actions * sum(24 / (ell - 1) for ell in spec.primes)
    deviation = (actions * sum(24 * ell / (ell - 1) ** 2 for ell in spec.primes)) ** 0.5
    for number, key in enumerate(keys):
        revealed = []
        for seed in range(actions // instances):
            _, machine = run(spec, program, [(0, key)] * instances, seed=actions * number + seed)
            revealed += [(statement.target.name, answer) for statement, answer in machine.declassified]
        assert sum(answer for name, answer in revealed if name == "successes") == actions * sum(spec.bounds)
        in_batches = sum(answer for name, answer in revealed if name == "failures")
        failures = in_batches if instances > 1 else revealed.count(("successes", 0))
        assert abs(failures - expected) < 3.5 * deviation, key  # there are 30 such, with a long upper tail


def test_the_tries_for_twins_tell_nothing_of_them():
    """They are revealed, and only a real step's success depends on the points. Here p = 11."""
    spec = spec_of("primes = [3]  bounds = 1", "two_point")
    outcomes = defaultdict(list)
    for seed in range(400):
        _, machine = run(spec, program_of(spec, 1), [(0, (1,))], seed=seed)
        names, answers = zip(*((shown.target.name, n) for shown, n in machine.declassified), strict=True)
        tries = names.index("successes")
        outcomes[tries].append(answers[tries])
    for steps in (steps for steps in outcomes.values() if len(steps) > 25):
        assert abs(sum(steps) - len(steps) * 2 / 3) < 3.5 * (len(steps) * 2 / 9) ** 0.5
