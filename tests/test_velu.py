"""Odd-degree isogenies against the oracle's plain Velu: every kind of plan, and every degree below 600."""

import ctypes
from dataclasses import replace
from functools import cache
from itertools import product

import pytest
from support.specs import chain_spec
from support.velu import Case, buffers, interpret, prime_for, program, wrong_cases
from sympy import primerange

from isogc.algorithms.velu import Velu
from isogc.algorithms.velu_plan import Machine, Weights, best_offer, covering, isogeny_cost
from isogc.backends.c_library import Assembly, Code
from isogc.backends.layout import Shape
from isogc.backends.select import BACKENDS, choose_layout
from isogc.driver import Library
from isogc.frontend.spec import fp_bytes
from isogc.ir.numbers import Secret
from isogc.passes.tally import Tallies

PRIMES = tuple(primerange(3, 600))
BATCHES = ((3, 5), (3, 5, 7, 11, 13), (29, 31, 37), (61, 67, 131), (251, 257, 263, 269))
EVEN_WEIGHTS = Weights(100, 100, 50, 50, 0)
LANES = [(1, 1), (2, 1), (2, 2), (4, 1), (4, 2), (4, 4)]


@cache
def tallies_of(velu):
    return Tallies(program(velu, [Case(0, 3, 1)]))


def counted(velu, entry, cells):
    """What the program does, in EVEN_WEIGHTS."""
    tallies = tallies_of(velu)
    kernels = {kernel.name: kernel for kernel in tallies.program.kernels()}

    def cost(name, width):
        if not width:
            return 50 * (name == "Sum")
        kernel = kernels[name]
        return 50 if kernel.terms else 100 * -(-len(kernel.products) // (4 if kernel.wide else 2))

    return sum(calls * cost(*key) for key, calls in tallies.of(velu.call(entry, 0, cells)).items())


def cases_of(velu, cells):
    return [Case(k, ell, cells(ell)) for k, entry in enumerate(velu.degrees) for ell in entry]


@pytest.mark.parametrize("field", ["fp", "fp2"])
def test_every_degree_below_600_on_every_backend(workshop, field):
    """One table-driven library for each field. Each degree runs in public, and some as secrets too."""
    degrees, p = (*((ell,) for ell in PRIMES), *BATCHES), prime_for(PRIMES)
    shape, codes = Shape(parts=1 if field == "fp" else 2), []
    for backend in BACKENDS:
        velu = Velu(degrees, backend.ways_for(shape), points=2)
        cases = cases_of(velu, lambda ell: 1 + ell // 4 % 2)
        codes.append(Code(choose_layout(backend, p, shape, program(velu, cases), (velu.call(40, 0, 1),))))
    spec = replace(chain_spec(p, 3, 1, field=field), name=f"all_degrees_{field}")
    assembly = Assembly(spec, codes)
    sources = assembly.render("chain", {"degree": "", "points": 0, "field": field})
    workshop.made["library", spec] = Library(assembly, sources, {})
    inputs, answers = buffers(velu, cases, field)
    size, parts = fp_bytes(p), shape.parts

    def encoded(elements):
        data = b"".join(part.to_bytes(size, "little") for x in elements for part in (x or (0, 0))[:parts])
        return ctypes.create_string_buffer(data, len(data))

    def decoded(data):
        numbers = [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]
        return [(*numbers[at : at + parts], 0)[:2] for at in range(0, len(numbers), parts)]

    for library in workshop.each_backend(spec):
        given = {name: encoded(inputs[name]) for name in ("a_out", "points_x", "a", "kernel_x")}
        assert library.symbols[spec.name](*given.values()) == 0
        outputs = {name: decoded(data.raw) for name, data in given.items()}
        assert not wrong_cases(outputs, answers, cases), library.backend()


@pytest.mark.parametrize(("ways", "spread"), LANES)
def test_secret_degrees_in_every_arrangement_of_lanes(ways, spread):
    velu = Velu(BATCHES, ways, points=2, spread=spread)
    assert any(velu.plan_for(k, 1).giants for k in range(len(BATCHES)))
    interpret(velu, [cases_of(velu, lambda ell: ell // 2 % 3)])


def test_each_instance_of_a_batch_has_its_own_degree():
    velu = Velu(BATCHES, 1, points=1)
    interpret(velu, [[Case(k, entry[pick], 1) for k, entry in enumerate(BATCHES)] for pick in (0, 1, -1)])


@pytest.mark.parametrize(("ways", "tasks"), [(1, 1), (2, 1), (4, 1), (1, 2), (2, 3), (4, 2), (1, 8)])
def test_every_shape_of_box(ways, tasks):
    """Whatever the costs would choose: short and spare groups, idle tasks, boxes too small and too large."""
    degrees, groups = (131, 269), ((1, 0), (2, 0), (3, 0), (4, 0), (3, 1), (5, 1))
    boxes = [covering(degrees, ways, babies, giants) for babies, giants in ((1, 7), (2, 1), (3, 4), (5, 6))]
    plans = tuple(box._replace(group=size, paired=paired) for box, (size, paired) in product(boxes, groups))
    velu = Velu((degrees,) * len(plans), ways, points=1, tasks=tasks, plans=plans)
    interpret(velu, [[Case(k, degrees[k // 2 % 2], 1) for k in range(len(plans))]], "fp2")


def test_a_secret_degree_steers_nothing():
    velu = Velu(BATCHES, 2, points=1)
    first, last = ([Case(k, entry[pick], 1) for k, entry in enumerate(BATCHES)] for pick in (0, -1))
    assert interpret(velu, [first]).calls == interpret(velu, [last]).calls


@pytest.mark.parametrize("real", [0, 1])
def test_a_dummy_keeps_its_points(real):
    velu = Velu(((67,),), 2, points=1, real=(Secret("velu_degree") & 1) ^ (1 - real))
    if real:
        interpret(velu, [[Case(0, 67, 1)]])
    else:
        interpret(velu, [[Case(0, 67, 1)]], answered=[Case(0, 67, 0)])


@pytest.mark.parametrize(("ways", "rows"), [(1, 26), (2, 26), (4, 30), (4, 60)])
def test_plans_keep_to_their_rows(ways, rows):
    velu = Velu(((3,), (101,), (587,), (3413,)), ways, points=2, rows=rows)
    cells = program(velu, [Case(0, 3, 2)]).cells()
    own = [cell for cell in cells if cell.name.startswith(("velu", "codomain"))]
    assert sum(cell.index or 1 for cell in own) <= velu.rows_used <= rows
    assert velu.plan_for(3, 2).giants
    assert velu.cost(3, 2) > replace(velu, rows=None).cost(3, 2)


def test_the_costs_choose_the_method():
    def plan(ell, **settings):
        return best_offer((ell,), 1, Machine(**{"ways": 1, **settings})).plan

    assert [plan(ell).method for ell in (13, 53, 3119)] == ["plain", "dot products", "paired dot products"]
    assert plan(37, ways=4).method == "plain" != plan(37).method
    assert plan(101, weights=Weights(term=900, reduce=900)).method == "plain"


@pytest.mark.parametrize(("ways", "spread"), LANES)
def test_predicted_costs_are_those_of_the_program(ways, spread):
    velu = Velu(tuple((ell,) for ell in (3, 19, 101, 587, 3413)) + BATCHES, ways, 3, spread)
    velu = replace(velu, weights=EVEN_WEIGHTS)
    for entry, cells in product(range(len(velu.degrees)), (0, 1, 3)):
        assert velu.cost(entry, cells) == pytest.approx(counted(velu, entry, cells), rel=0.06, abs=200)


@pytest.mark.parametrize(("cluster", "babies", "group"), [(4, 24, 9), (16, 64, 78), (32, 64, 41)])
def test_predicted_costs_of_trees_are_those_of_the_program(cluster, babies, group):
    plan = covering((20011,), 1, babies, 20011 // (4 * babies))._replace(group=group, cluster=cluster)
    velu = Velu(((20011,),), 1, 2, weights=EVEN_WEIGHTS, plans=(plan,))
    assert velu.cost(0, 2) == pytest.approx(counted(velu, 0, 2), rel=0.03)


@pytest.mark.parametrize("ell", [5, 13, 101, 587])
def test_one_way_needs_no_more_products_than_plain_velu(ell):
    """Those are 4M + 2S for each multiple, 2M for the codomain and 4M for a point, then the powers."""
    velu = Velu(((ell,),), 1, points=1)
    tallies = Tallies(built := program(velu, [Case(0, ell, 1)]))
    kernels = {kernel.name: kernel for kernel in built.kernels()}
    calls = [(kernels[name], n) for (name, width), n in tallies.of(velu.call(0, 0, 1)).items() if width]
    count = sum(n * (0.8 if each.is_square else 1) for kernel, n in calls for each in kernel.products)
    half, powers = ell // 2, 1.6 * (ell.bit_length() + 2) + 2 * ell.bit_count()
    plain = 5.6 * (half - 1) + 2 * (half - 1) + 4 * half + 1.6 + powers
    assert count <= plain * (1 if ell < 100 else 0.85 if ell < 500 else 0.5)


def test_cost_grows_slower_than_the_degree():
    costs = [isogeny_cost((ell,), 1, Machine(4, rows=460)) for ell in (3119, 21313, 321193)]
    assert costs[1] / costs[0] < 0.75 * 21313 / 3119
    assert costs[2] / costs[1] < 0.85 * 321193 / 21313


@pytest.mark.parametrize("field", ["fp", "fp2"])
def test_every_shape_of_trees(field):
    """Odd and even groups, short last groups, and series of one cluster or of several doublings."""
    shapes = [
        (2, 1, 1, 1),
        (2, 3, 9, 2),
        (2, 1, 60, 37),
        (4, 2, 15, 7),
        (8, 1, 16, 16),
        (8, 2, 8, 3),
        (16, 1, 8, 8),
    ]
    plans = tuple(
        covering((1031,), 1, 2 * cluster * pairs, giants)._replace(group=group, cluster=cluster)
        for cluster, pairs, giants, group in shapes
    )
    velu = Velu(((1031,),) * len(plans), 1, points=2, plans=plans)
    interpret(velu, [[Case(k, 1031, 2) for k in range(len(plans))]], field)
    for plan in plans:  # Alone, each has only the rows that it asks for.
        interpret(Velu(((1031,),), 1, points=1, plans=(plan,)), [[Case(0, 1031, 1)]], field)
