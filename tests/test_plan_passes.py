"""Strategies, task graphs, list scheduling, and the checker that every plan passes through."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from isogc.passes.schedule import CostModel, Problem, Schedule, Task
from isogc.passes.schedule_check import InvalidSchedule, check_schedule
from isogc.passes.strategy import canonical_strategy, linear_representation, strategy_of, trimmed
from isogc.passes.task_graph import coffman_graham_labels, hu_labels, list_schedule, task_graph

PLAIN = CostModel(5, (3,))
THREE_LEAVES = "m01 / m02 / e10 e11 / e20"


def schedule_of(text):
    kinds = {"m": "mul", "e": "eval", "x": "other"}
    rounds = [part.split() for part in text.split("/")]
    return Schedule(tuple(tuple(Task(kinds[k], int(i), int(j)) for k, i, j in tasks) for tasks in rounds))


@st.composite
def any_strategy(draw, most_leaves=9):
    """Every vertex picks its source, so that every well-formed strategy can appear."""
    leaves = draw(st.integers(2, most_leaves))
    tasks = [
        Task("mul" if not i or (j and draw(st.booleans())) else "eval", i, j)
        for i in range(leaves)
        for j in range(leaves - i)
        if i or j
    ]
    return strategy_of(trimmed([tasks], leaves), leaves)


@pytest.mark.parametrize(
    ("text", "cores", "complaint"),
    [
        (THREE_LEAVES, 1, "more than 1 cores"),
        ("m01 m02 / e10 e11 / e20", 2, "before its inputs"),
        ("m01 / m02 e10 / e11 / e20", 2, "before its inputs"),
        ("m01 / m02 / e10 / e11 e20", 2, "before its inputs"),
        ("m01 / m02 / e11 / e20", 2, "before its inputs"),
        ("m01 / m02 / e10 e11 / m20", 2, "before its inputs"),
        ("m01 / m02 / e10 e11", 2, "leaf 2 is never reached"),
        ("m01 / m02 / e10 e11 / m11 / e20", 2, "made twice"),
        ("m01 / m02 / e10 e10 / e11 / e20", 2, "made twice"),
        ("m01 / m02 / m03 / e10 e11 / e20", 2, "not in the triangle"),
        ("m01 / m02 / e10 x11 / e20", 2, "not in the triangle"),
        ("m01 / m02 / / e10 e11 / e20", 2, "empty"),
    ],
)
def test_the_checker_refuses(text, cores, complaint):
    with pytest.raises(InvalidSchedule, match=complaint):
        check_schedule(schedule_of(text), Problem(3, PLAIN, cores))


def test_a_batch_holds_one_isogeny():
    schedule = schedule_of("m01 / m02 / m03 / e11 e12 / e21 e10 / e20 / e30")
    assert check_schedule(schedule, Problem(4, CostModel(5, (3, 4)), 2)) == 15 + 4 * 3
    with pytest.raises(InvalidSchedule, match="more than 1 cores"):
        check_schedule(schedule, Problem(4, CostModel(5, (3, 4)), 1))


@pytest.mark.parametrize(
    ("costs", "cores", "points", "expected"),
    [
        (PLAIN, 2, 0, 5 + 5 + 3 + 3),
        (CostModel(5, (3,), construct=7), 2, 0, 16 + 3 * 7),
        (CostModel(5, (3,), sync=1), 2, 0, 16 + 1),
        (CostModel(5, (3,), sync=100), 2, 0, 16 + 3),  # one core does both
        (PLAIN, 2, 1, 10 + 6 + 3 + 3),
        (CostModel(5, (3, 4)), 1, 0, 10 + 4 + 3),
        (CostModel(5, (3, 4)), 1, 1, 10 + 7 + 4 + 3),
    ],
)
def test_prices(costs, cores, points, expected):
    assert check_schedule(schedule_of(THREE_LEAVES), Problem(3, costs, cores, points)) == expected


@pytest.mark.parametrize(("mul", "evaluation"), [(5, 3), (3, 5)])
def test_a_mixed_round_costs_its_dearest_task(mul, evaluation):
    schedule = schedule_of("m01 / m02 / m03 / e11 / m12 e10 / e20 e21 / e30")
    assert (
        check_schedule(schedule, Problem(4, CostModel(mul, (evaluation,)), 2)) == 3 * (mul + evaluation) + 5
    )


def test_long_batches_take_the_cheapest_split():
    costs = CostModel(1, (10, 11, 30, 19))
    assert costs.batch_costs(7) == [0, 10, 11, 19, 19, 29, 30, 38]
    assert costs.useful_lanes() == [1, 2, 4]


@pytest.mark.parametrize("fields", [(0, (1,)), (1, ()), (1, (1, 0)), (1, (1,), -1), (1, (1,), 0, -1)])
def test_meaningless_costs_are_refused(fields):
    with pytest.raises(ValueError, match="must be positive"):
        CostModel(*fields)


def test_the_two_extreme_strategies():
    assert linear_representation(6, lambda size, _: 1) == [5, 4, 3, 2, 1]
    assert linear_representation(6, lambda size, _: size - 1) == [1, 1, 1, 1, 1]
    kinds = [task.kind for task in canonical_strategy(6, lambda size, _: 1).tasks]
    assert (kinds.count("mul"), kinds.count("eval")) == (15, 5)


def test_trimming_keeps_the_first_making_and_drops_dead_ends():
    wasteful = schedule_of("m01 / m02 / m03 / e10 e11 e12 / e20 e21 / m11 / m21 e30")
    assert trimmed(wasteful.rounds, 4) == schedule_of("m01 / m02 / m03 / e12 e11 e10 / e21 e20 / e30")
    dead_end = schedule_of("m01 / m02 / m03 / e10 e11 e12 / e20 / m21 / e30")
    assert Task("eval", 1, 1) not in strategy_of(trimmed(dead_end.rounds, 4), 4).tasks


def descendants(successors):
    reached = [set() for _ in successors]
    for task in reversed(range(len(successors))):
        for successor in successors[task]:
            reached[task] |= {successor} | reached[successor]
    return reached


@given(any_strategy())
def test_the_task_graph_is_the_transitive_reduction(strategy):
    graph = task_graph(strategy)
    every_edge = [
        [
            number
            for number, later in enumerate(graph.tasks)
            if later.source == (i, j)
            or (later.kind == "eval" and (later.i - 1, strategy.leaves - 1) == (i, i + j))
        ]
        for _, i, j in graph.tasks
    ]
    reached = descendants(every_edge)
    assert descendants(graph.successors) == reached
    for successors in graph.successors:
        assert not any(second in reached[first] for first in successors for second in successors)


@given(
    any_strategy(), st.integers(1, 5), st.integers(1, 3), st.sampled_from([hu_labels, coffman_graham_labels])
)
def test_list_schedules_are_valid(strategy, cores, lanes, labelling):
    graph = task_graph(strategy)
    schedule = list_schedule(graph, labelling(graph), cores, lanes)
    problem = Problem(strategy.leaves, CostModel(1, (1,) * lanes), cores)
    assert check_schedule(schedule, problem) == len(schedule.rounds)
    assert sorted(strategy_of(schedule, strategy.leaves).tasks) == sorted(strategy.tasks)


@given(any_strategy())
def test_hus_first_label_is_the_critical_path(strategy):
    graph = task_graph(strategy)
    labels = hu_labels(graph)
    assert labels[0] == len(list_schedule(graph, labels, strategy.leaves).rounds)


@given(any_strategy())
def test_coffman_graham_is_optimal_on_two_cores(strategy):
    graph = task_graph(strategy)
    inputs, everything = graph.predecessors(), frozenset(range(len(graph.tasks)))
    states, fewest = {frozenset()}, 0
    while everything not in states:
        readies = {done: [task for task in everything - done if done >= set(inputs[task])] for done in states}
        states = {
            done.union(tasks)
            for done, ready in readies.items()
            for tasks in combinations(ready, min(2, len(ready)))
        }
        fewest += 1
    assert len(list_schedule(graph, coffman_graham_labels(graph), 2).rounds) == fewest
