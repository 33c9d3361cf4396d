"""The planner of class-group actions, against brute force and exact probabilities."""

from collections import Counter
from fractions import Fraction
from itertools import permutations, product
from math import comb, prod
from random import Random

import numpy as np
import pytest

from isogc.algorithms.rounds import FOLLOW_PLAN, plan_procedures, plan_sizes
from isogc.algorithms.tries import Tries
from isogc.ir import statements as ir
from isogc.ir.field import Field
from isogc.ir.interpreter import Machine
from isogc.ir.numbers import Integers, Secret, Var, less
from isogc.ir.program import Procedure, Program
from isogc.planner.csidh.chances import CERTAIN, chances, tolerances
from isogc.planner.csidh.expectation import ONCE, expected_events
from isogc.planner.csidh.key_bounds import Knapsack
from isogc.planner.csidh.order import assignment, best_order, best_round, cheapest_exchange
from isogc.planner.csidh.prices import Prices, Unit
from isogc.planner.csidh.search import METHODS, plan_action
from isogc.planner.csidh.strategy import Leaf, best_passes, cost_of

PRIMES = (3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41)


def random_leaves(rng, count, depths=6):
    """Steps grow unevenly with the points kept, as they do in lanes."""
    return [
        Leaf(unit, rng.randrange(1, 40), tuple(sorted(rng.randrange(120) for _ in range(depths))))
        for unit in range(count)
    ]


def every_strategy_cost(leaves, kept=0):
    if len(leaves) == 1:
        yield from leaves[0].steps[kept : kept + 1]
    for split in range(1, len(leaves)):
        descent = sum(leaf.descend for leaf in leaves[split:])
        sides = (
            every_strategy_cost(leaves[:split], kept + len(leaves[split:][:2])),
            every_strategy_cost(leaves[split:], kept),
        )
        yield from (descent + first + second for first, second in product(*sides))


def cheapest_split(leaves, fresh):
    splits = range(1, len(leaves) + 1)
    costs = (fresh + min(every_strategy_cost(leaves[:k])) + cheapest_split(leaves[k:], fresh) for k in splits)
    return min(costs, default=0)


def prices_of(turns, instances=1, primes=PRIMES):
    units = tuple(
        Unit(bound, ell, 5, 9 * ell.bit_length(), tuple(3 * ell * (1 + kept) for kept in range(6)))
        for ell, bound in zip(primes, turns, strict=True)
    )
    return Prices(units, 2 * sum(unit.descend for unit in units), instances)


@pytest.mark.parametrize("fresh", [0, 60, 150, 10_000])
def test_strategies_and_simba_splits_are_the_cheapest_for_their_order(fresh):
    rng = Random(fresh)
    for count in (1, 2, 3, 5, 7, 7, 7):
        leaves = random_leaves(rng, count)
        passes = best_passes(leaves, fresh)
        assert [unit for each in passes for unit in each.units] == list(range(count))
        assert cost_of(passes, leaves, fresh) == cheapest_split(leaves, fresh)


def test_the_order_is_the_cheapest_for_its_strategies():
    for seed in range(5):
        leaves = random_leaves(Random(seed), 6)
        passes = best_passes(leaves, 80)

        def cost(order, passes=passes):
            return cost_of(passes, [leaf._replace(unit=place) for place, leaf in enumerate(order)], 80)

        assert cost(best_order(passes, leaves)) == min(map(cost, permutations(leaves)))


def test_a_round_is_close_to_the_best_of_all_orders():
    for seed in range(4):
        leaves = random_leaves(Random(seed), 5)
        best = min(cheapest_split(order, 100) for order in permutations(leaves))
        assert best <= cost_of(best_round(leaves, 100, restarts=3), leaves, 100) <= best * 1.1


def test_ties_are_broken_the_same_way_by_any_solver(monkeypatch):
    costs = np.array([[(row * column) % 2 for column in range(5)] for row in range(5)])
    by_or_tools = assignment(costs)

    def by_brute_force(costs):
        return list(min(permutations(range(5)), key=lambda columns: costs[range(5), columns].sum()))

    monkeypatch.setattr("isogc.planner.csidh.order._solved", by_brute_force)
    assert assignment(costs) == by_or_tools


@pytest.mark.parametrize("size", [140, 141, 240])
def test_the_largest_costs_of_many_units_do_not_overflow_the_solver(size):
    places = np.arange(1, size + 1)
    costs = np.outer(places, places) * (2**50 // size**2)
    assert assignment(costs) == list(reversed(range(size)))  # the rearrangement inequality


def test_a_solver_that_errs_is_caught(monkeypatch):
    costs = np.array([[0, 5, 5], [5, 0, 5], [5, 5, 0]])
    assert cheapest_exchange(costs, [0, 1, 2]) == 10
    assert cheapest_exchange(costs * 0, [0, 1, 2]) == 0
    monkeypatch.setattr("isogc.planner.csidh.order._solved", lambda costs: [1, 2, 0])
    with pytest.raises(RuntimeError, match="not optimal"):
        assignment(costs)


@pytest.mark.parametrize(("instances", "tolerance"), [(1, 0), (8, 7), (8, 0)])
def test_chances_are_binomial(instances, tolerance):
    turns, odds = 4, 11
    together = instances if tolerance == 0 else 1
    success = Fraction(odds - 1, odds) ** together
    for index, chance in enumerate(chances(turns, odds, instances, tolerance)):
        done = sum(
            comb(index, k) * success**k * (1 - success) ** (index - k) for k in range(turns, index + 1)
        )
        assert chance.tried / CERTAIN == pytest.approx(1 - done ** (instances // together), abs=0.06)


def test_the_combined_method_masks_small_primes_and_waits_for_large_ones():
    prices = prices_of((5, 5, 5), 8, primes=(3, 23, 587))
    small, _, large = tolerances(prices, "combined")
    assert small > 0 == large


def test_the_planner_takes_the_cheapest_batch_method():
    prices = prices_of((3,) * len(PRIMES), 8)
    costs = {method: plan_action(prices, (method,)).cost for method in METHODS}
    assert plan_action(prices).cost <= min(costs.values()) * 1.01
    assert costs["extra-infinity"] > 1.5 * costs["combined"]  # it waits long for the prime 3


def counted_events(plan, prices, seed):
    """Runs the real traversal, with coins for kernels and counters for work."""
    unit, level = Var("unit"), Var("level")
    tries = Tries(tuple(each.turns for each in prices.units), plan.tolerances, prices.instances > 1)
    limits = Integers("limits", tuple((1 << ir.DRAWN_BITS) // each.odds for each in prices.units))

    def note(kind, amount):
        return (ir.Loop("n", 0, amount, (ir.Declassify(Var(kind), 1, 1),)),)

    attempt = tries.attempt(
        unit,
        less(limits[unit], Secret("coin")),
        note("step", 1) + note("kept", level),
        note("descend", level),
    )
    procedures = (
        Procedure("begin", "", ("count",), note("fresh", 1) + note("enter", Var("count"))),
        Procedure(
            "branch", "", ("leaf", "split", "stop", "level"), note("descend", Var("stop") - Var("split"))
        ),
        Procedure("resume", "", ("kept", "points"), ()),
        Procedure("step", "", ("unit", "level"), (ir.Draw(Secret("coin")), *attempt)),
        *plan_procedures(plan),
        Procedure("run", "", (), (tries.start(), FOLLOW_PLAN), ("none",)),
    )
    program = Program(procedures, plan_sizes(plan) + tries.sizes)
    machine = Machine(program, Field(11, 1), [{}] * prices.instances, random=Random(seed))
    assert not any(machine.run("run"))
    return Counter(statement.target.name for statement, _ in machine.declassified)


@pytest.mark.parametrize(("instances", "method"), [(1, "combined"), *((4, method) for method in METHODS)])
def test_expected_work_is_what_the_program_does(instances, method):
    prices, runs = prices_of((2, 3, 0, 4, 3, 3, 1, 2, 2, 1, 1, 1), instances), 40
    plan = plan_action(prices, (method,)).rounds
    expected = Counter()
    for event, times in expected_events(plan, prices).items():
        expected.update({event.kind: times / ONCE, "kept": event.kept * times / ONCE})
    counted = sum((counted_events(plan, prices, seed) for seed in range(runs)), Counter())
    for kind in ("fresh", "enter", "descend", "step", "kept"):
        assert counted[kind] / runs == pytest.approx(expected[kind], rel=0.15 if kind == "fresh" else 0.07), (
            kind
        )


def test_plans_are_reproducible_and_cover_every_prime():
    prices = prices_of((9, 0, 5, 4, 3, 3, 1, 2, 2, 1, 1, 1))
    plan = plan_action(prices)
    chances.cache_clear()
    assert plan == plan_action(prices)
    assert sorted(unit for each in plan.rounds.sweep for unit in each.units) == [0, *range(2, 12)]
    for passes in plan.rounds.rounds:
        units = [unit for each in passes for unit in each.units]
        assert len(units) == len(set(units)) and 1 not in units


@pytest.mark.parametrize("keys", [2, 100, 3000, 9**4])
def test_the_knapsack_is_close_to_the_cheapest(keys):
    choices, rates = [1, 3, 5, 7, 9], (10, 14, 23, 60)
    costs = [lambda bound, rate=rate: rate * bound for rate in rates]

    def cost(bounds):
        return sum(rate * bound for rate, bound in zip(rates, bounds, strict=True))

    enough = [bounds for bounds in product(range(5), repeat=4) if prod(choices[b] for b in bounds) >= keys]
    assert (found := Knapsack(costs, choices, keys).solve()) in enough
    assert cost(found) <= 1.1 * min(map(cost, enough))
