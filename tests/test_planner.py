"""Every planning method against exhaustive search, a naive recurrence and each other."""

import heapq
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isogc.passes.prices import Prices, duration
from isogc.passes.schedule import CostModel, Problem
from isogc.passes.schedule_check import check_schedule, unscheduled_cost
from isogc.passes.strategy import canonical_strategy, strategy_of
from isogc.passes.task_graph import hu_labels, list_schedule, task_graph
from isogc.planner import METHODS, Effort, PlanError, genetic, ilp, plan_chain
from isogc.planner.bounds import lower_bound
from isogc.planner.canonical import per_curve_table, plan_per_curve
from isogc.planner.effort import Generator
from isogc.planner.q_learning import learn_schedule
from isogc.planner.recipes import Cookbook
from isogc.planner.search import Annealer, Candidate
from isogc.planner.walks import one_core_walk

BRIEF = Effort(Fraction(1, 20))
BOTH_ORDERS = [CostModel(13, (8,)), CostModel(8, (13,))]

cost_models = st.builds(
    CostModel,
    st.integers(1, 60),
    st.lists(st.integers(1, 60), min_size=1, max_size=5).map(tuple),
    st.integers(0, 9),
    st.integers(0, 9),
)


def exhaustive_optimum(e, rounds_from):
    """Dijkstra over sets of made vertices; rounds_from(muls, evals) yields (cost, vertices)."""
    vertices = [(i, j) for i in range(e) for j in range(e - i)]
    queue, seen = [(0, ((0, 0),))], set()
    while True:
        cost, made = heapq.heappop(queue)
        if (e - 1, 0) in made:
            return cost
        if made not in seen:
            seen.add(made)
            missing = [vertex for vertex in vertices if vertex not in made]
            muls = [(i, j) for i, j in missing if (i, j - 1) in made]
            evals = [(i, j) for i, j in missing if (i - 1, j) in made and (i - 1, e - i) in made]
            for price, new in rounds_from(muls, evals):
                heapq.heappush(queue, (cost + price, tuple(sorted({*made, *new}))))


@cache
def plain_optimum(e, costs, cores):
    def rounds_from(muls, evals):
        tasks = [(costs.mul, vertex) for vertex in muls] + [(costs.eval[0], vertex) for vertex in evals]
        for size in range(1, cores + 1):
            for chosen in combinations(tasks, size):
                yield max(chosen)[0], [vertex for _, vertex in chosen]

    return exhaustive_optimum(e, rounds_from)


def naive_recurrence(e, mul, column, opening=0):
    @cache
    def cost(size, above):
        splits = (
            cost(n, above + 1) + cost(size - n, above) + (size - n) * mul + opening * (size - n > 1)
            for n in range(1, size)
        )
        return min(splits) + column(above + 1) if size > 1 else 0

    return cost(e, 0)


@pytest.mark.parametrize(
    "costs", [*BOTH_ORDERS, CostModel(1, (1,)), CostModel(30, (1,)), CostModel(1, (30,))]
)
@pytest.mark.parametrize(("e", "cores"), [(4, 2), (5, 2), (5, 3), (6, 2), (6, 3)])
def test_small_chains_against_exhaustive_search(e, cores, costs):
    optimum, problem = plain_optimum(e, costs, cores), Problem(e, costs, cores)
    solution = ilp.solve(problem, plan_per_curve(problem), Effort())
    assert check_schedule(solution.schedule, problem) == solution.bound == optimum
    assert lower_bound(problem) <= optimum <= plan_chain(e, costs, cores, effort=BRIEF).cost <= optimum * 1.01


@settings(max_examples=15)
@given(cost_models)
def test_one_core_is_optimal_among_all_schedules(costs):
    batch = costs.batch_costs(5)

    def rounds_from(muls, evals):
        yield from ((costs.mul, [vertex]) for vertex in muls)
        for size in range(1, len(evals) + 1):
            yield from ((batch[size], new) for new in combinations(evals, size) if new[0][0] == new[-1][0])

    assert plan_chain(5, costs).cost == exhaustive_optimum(5, rounds_from) + 5 * costs.construct


@given(st.integers(2, 30), cost_models, st.integers(1, 90))
def test_a_walk_weighs_the_codomains_that_it_needs(e, costs, codomain):
    costs, batch = replace(costs, construct=codomain, codomain=codomain), costs.batch_costs(e)
    between_ends = naive_recurrence(e, costs.mul, batch.__getitem__, codomain)
    assert duration(one_core_walk(e, costs, 0), Prices(costs)) == between_ends + codomain


@given(st.integers(1, 40), cost_models, st.integers(0, 5))
def test_one_core_follows_the_n_way_recurrence(e, costs, points):
    batch = costs.batch_costs(e + points)
    expected = (
        naive_recurrence(e, costs.mul, lambda n: batch[n + points]) + batch[points] + e * costs.construct
    )
    plan = plan_chain(e, costs, points=points)
    assert plan.cost == plan.lower_bound == expected
    order = [(i, 0) if kind == "mul" else (i - 1, 1) for kind, i, _ in strategy_of(plan.schedule, e).tasks]
    assert order == sorted(order), "each curve's evaluations come together, after its leaf"


@given(st.integers(1, 40), st.integers(1, 60), st.integers(1, 60), st.integers(1, 45))
def test_pcp_follows_the_recurrence(e, mul, evaluation, cores):
    expected = naive_recurrence(e, mul, lambda n: -(-n // cores) * evaluation)
    assert plan_chain(e, CostModel(mul, (evaluation,)), cores, method="pcp").cost == expected


@given(st.integers(1, 30), cost_models, st.integers(1, 6), st.integers(0, 4))
def test_the_pcp_table_prices_as_the_checker_does(e, costs, cores, points):
    problem = Problem(e, costs, cores, points)
    expected = per_curve_table(problem).costs[-1] + unscheduled_cost(problem)
    assert check_schedule(plan_per_curve(problem), problem) == expected


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=20)
@given(st.integers(1, 10), cost_models, st.integers(1, 6), st.integers(0, 3))
def test_every_method_gives_a_valid_plan_above_its_bound(method, e, costs, cores, points):
    plan = plan_chain(e, costs, cores, points, method, BRIEF)
    assert plan.lower_bound <= plan.cost == check_schedule(plan.schedule, Problem(e, costs, cores, points))


@settings(max_examples=60)
@given(st.integers(3, 70), cost_models, st.integers(2, 24), st.integers(0, 3))
def test_best_lies_between_the_bound_and_pcp(e, costs, cores, points):
    plan = plan_chain(e, costs, cores, points, effort=Effort(Fraction(1, 100)))
    assert plan.lower_bound <= plan.cost <= plan_chain(e, costs, cores, points, "pcp").cost


@pytest.mark.parametrize("costs", [*BOTH_ORDERS, CostModel(9, (1,)), CostModel(1, (9,))])
@pytest.mark.parametrize(("e", "cores"), [(9, 2), (10, 3), (11, 5)])
def test_best_against_proved_optima(e, cores, costs):
    proved = plan_chain(e, costs, cores, method="ilp")
    assert lower_bound(Problem(e, costs, cores)) <= proved.lower_bound == proved.cost
    assert plan_chain(e, costs, cores).cost <= proved.cost * 1.02


@pytest.mark.parametrize("costs", BOTH_ORDERS)
def test_each_idea_improves_on_the_last(costs):
    cost = {
        name: plan_chain(60, costs, 4, method=name, effort=Effort(Fraction(1, 4))).cost for name in METHODS
    }
    assert cost["serial"] > cost["pcp"] > cost["ccp"] > cost["hu"] > cost["best"]
    assert max(cost["coffman-graham"], cost["ilp"], cost["genetic"], cost["genetic-3"]) < cost["ccp"]
    assert max(cost["q-learning"], cost["q-learning-online"]) < cost["pcp"]
    assert cost["best"] == min(cost.values())


def test_best_uses_lanes_and_cores_together():
    costs = CostModel(77, (50, 64), sync=3)
    cost = {name: plan_chain(60, costs, 2, 1, name, BRIEF).cost for name in ("best", "hu", "pcp")}
    assert cost["best"] < 0.95 * min(cost["hu"], cost["pcp"])


def test_enough_cores_reach_the_critical_path():
    plan = plan_chain(50, CostModel(13, (8,)), 49)
    assert plan.cost == plan.lower_bound == 49 * 21


def test_the_bound_is_above_both_simple_ones():
    costs = CostModel(13, (8,))
    shared_work = 99 * 13 + (plan_chain(100, costs).cost - 99 * 13) / 6
    assert lower_bound(Problem(100, costs, 6)) > max(99 * 21, shared_work)


@settings(max_examples=40)
@given(st.integers(3, 60), cost_models, st.integers(2, 8), st.integers(0, 2**32))
def test_partial_replays_agree_with_a_full_one(e, costs, cores, seed):
    generator = Generator(seed)
    annealer = Annealer(Problem(e, costs, cores, seed % 3), generator)
    cookbook = Cookbook(e, costs.mul, costs.eval[0], cores, len(costs.useful_lanes()))
    recipe = cookbook.draw(generator)
    annealed = annealer.run(
        Candidate(recipe, cookbook.row_starts(recipe)), steps=300_000, heat=1000, horizon=seed % 7
    )
    assert annealer.run(annealed) == annealed
    assert max(map(abs, annealed.tweaks)) < 2**32


@given(st.integers(2, 25), st.integers(1, 6), st.sampled_from(BOTH_ORDERS), st.integers(0, 2**32))
def test_the_compiled_fitness_is_hus_cost(e, cores, costs, seed):
    genome = genetic.encode(canonical_strategy(e, lambda size, _: 1), 2, Generator(seed))
    genome[1:, 1:] = np.random.default_rng(seed).integers(0, 2, (e - 1, e - 1))
    scratch = np.zeros((e + 1, e), np.int32), np.zeros((2, e), np.int64)
    graph = task_graph(genetic.decode(genome))
    expected = check_schedule(list_schedule(graph, hu_labels(graph), cores), Problem(e, costs, cores))
    assert genetic.hu_cost(genome, *scratch, cores, costs.mul, costs.eval[0]) == expected
    genome[e - 1, 0] = genetic.ABSENT
    assert genetic.hu_cost(genome, *scratch, cores, costs.mul, costs.eval[0]) == genetic.INVALID


def test_generations_improve_on_the_founders():
    first, later = (
        plan_chain(40, BOTH_ORDERS[0], 4, 0, "genetic", Effort(Fraction(1, n))) for n in (1000, 1)
    )
    assert later.cost < first.cost


@pytest.mark.parametrize("online", [False, True])
def test_episodes_improve_the_schedule(online):
    problem = Problem(30, BOTH_ORDERS[0], 3)
    strategy = strategy_of(plan_per_curve(problem), 30)
    first, later = (
        learn_schedule(strategy, problem, Effort(Fraction(1, n)), online=online) for n in (10**6, 2)
    )
    assert check_schedule(later, problem) < check_schedule(first, problem)
    assert sorted(strategy_of(later, 30).tasks) == sorted(strategy.tasks)


def test_ilp_out_of_budget_gives_its_best_and_a_bound():
    plan = plan_chain(22, CostModel(1, (1,)), 2, method="ilp", effort=Effort(Fraction(1, 100)))
    assert plan.lower_bound < plan.cost < plan_chain(22, CostModel(1, (1,)), 2, method="pcp").cost


@pytest.mark.parametrize("method", ["best", "genetic", "q-learning"])
def test_the_seed_fixes_the_plan(method):
    plans = [
        plan_chain(40, BOTH_ORDERS[0], 3, 0, method, Effort(Fraction(1, 10), seed)) for seed in (1, 1, 2)
    ]
    assert plans[0] == plans[1] != plans[2]


def test_the_plan_is_the_same_on_every_machine():
    """Pinned, so that a dependence on the CPU or on a library's version shows."""
    plan = plan_chain(120, CostModel(1009, (757,)), 5, effort=BRIEF)
    assert (plan.cost, len(plan.schedule.rounds)) == (308784, 336)


@pytest.mark.parametrize("cores", [1, 3])
def test_costs_beyond_64_bits(cores):
    scale = 10**30
    small = plan_chain(30, CostModel(16, (8,)), cores, effort=BRIEF)
    large = plan_chain(30, CostModel(16 * scale, (8 * scale,)), cores, effort=BRIEF)
    assert large.cost == small.cost * scale
    assert 0.99 * small.lower_bound * scale < large.lower_bound <= large.cost


def test_progress_counts_up_to_its_total():
    heard = []
    plan_chain(
        30, BOTH_ORDERS[0], 3, 0, "ccp", Effort(Fraction(1, 20), progress=lambda *at: heard.append(at))
    )
    assert heard == [(step + 1, len(heard)) for step in range(len(heard))] != []


def test_refusals():
    with pytest.raises(PlanError, match="unknown method"):
        plan_chain(5, BOTH_ORDERS[0], method="fastest")
    with pytest.raises(PlanError, match="at most 512"):
        plan_chain(513, BOTH_ORDERS[0], method="genetic")
    with pytest.raises(ValueError, match="at least one leaf"):
        plan_chain(0, BOTH_ORDERS[0])


def test_one_core_needs_no_heavy_library():
    program = (
        "import sys; from isogc.planner import CostModel, plan_chain;"
        "plan_chain(2048, CostModel(7, (5, 6)), points=3); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numba", "ortools", "matplotlib"} & set(modules)
