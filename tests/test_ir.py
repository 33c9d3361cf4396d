"""Both levels of IR: whole programs against the oracle, the printers, and the passes that read programs."""

from collections import Counter
from functools import cache
from itertools import product
from random import Random

import pytest
from support.checks import expected, valid_instances
from support.specs import chain_spec, made_spec

from isogc.algorithms.addition_chain import differential_chain, multiply_by
from isogc.driver import compile_library
from isogc.formulas import isogenies, montgomery
from isogc.formulas.pairs import Pair
from isogc.frontend.fp2 import Fp2
from isogc.ir import printer
from isogc.ir import statements as ir
from isogc.ir.field import Field
from isogc.ir.interpreter import Machine, run_program
from isogc.ir.kernel import Form
from isogc.ir.numbers import Secret, Var
from isogc.ir.program import Procedure, Program
from isogc.ir.trace import trace
from isogc.passes.packing import pack
from isogc.passes.prune import prune
from isogc.passes.tally import Tallies
from isogc.tools import oracle
from isogc.tools.instances import Instance

SPECS = {
    "2_single": chain_spec(431, 2, 1, points=2),
    "2_even": chain_spec(431, 2, 4, points=1),
    "2_odd": made_spec(40, "special", 2, 9, points=2),
    "3": chain_spec(431, 3, 3, points=1),
    "4": made_spec(48, "generic", 4, 7, points=3),
    "5_no_points": made_spec(32, "twist", 5, 4),
    "37": made_spec(40, "generic", 37, 3, points=2),
}
UNWRITTEN = (-1, -1)

each_spec = pytest.mark.parametrize("spec", SPECS.values(), ids=SPECS)
library = cache(compile_library)


def interpreted(spec, target, instance, packed):
    """The outputs, or the status if the program wrote nothing."""
    points = list(instance.points_x)
    buffers = {"a_out": [UNWRITTEN], "points_x": points, "a": [instance.a], "kernel_x": [instance.kernel_x]}
    status = run_program(target.program, "chain", Field(spec.p), buffers, target.kernels if packed else None)
    if not status:
        return buffers["a_out"][0], tuple(points)
    assert (buffers["a_out"], tuple(points)) == ([UNWRITTEN], instance.points_x)
    return status


def assert_all_agree(spec, instance):
    for target, packed in product(library(spec).targets, (False, True)):
        assert interpreted(spec, target, instance, packed) == expected(spec, instance), target.layout.name


def entry(*body, procedures=(), array_sizes=()):
    buffers = ("out", "given")
    return Program((*procedures, Procedure("main", "", (), body, buffers)), array_sizes)


@each_spec
def test_valid_inputs_give_the_oracles_outputs(spec):
    for seed in range(3):
        for instance in valid_instances(spec, seed):
            assert not isinstance(expected(spec, instance), ir.Failure)
            assert_all_agree(spec, instance)


@each_spec
def test_bad_inputs_give_the_oracles_status_and_write_nothing(spec):
    p, good = spec.p, valid_instances(spec)[0]
    cases = [
        (good._replace(a=(p, 0)), ir.Failure.ENCODING),
        (good._replace(a=(2, 0), kernel_x=(0, p)), ir.Failure.ENCODING),
        (good._replace(a=(2, 0)), ir.Failure.SINGULAR),
        (good._replace(a=(p - 2, 0)), ir.Failure.SINGULAR),
        (good._replace(kernel_x=(5, 7)), ir.Failure.ORDER),
    ]
    if spec.e > 1:
        short = oracle.multiply(Fp2(p, *good.a), Fp2(p, *good.kernel_x), spec.ell).pair
        cases += [(good._replace(kernel_x=x), ir.Failure.ORDER) for x in (short, (0, 0), (1, 0))]
    if spec.points:
        cases += [
            (good._replace(points_x=(*good.points_x[1:], (0, p))), ir.Failure.ENCODING),
            (good._replace(points_x=(*good.points_x[1:], good.kernel_x)), ir.Failure.POINT),
        ]
    for instance, status in cases:
        assert expected(spec, instance) == status
        assert_all_agree(spec, instance)


@pytest.mark.parametrize("name", ["2_single", "2_even", "3"])
def test_every_real_kernel_of_a_toy_prime(name):
    spec = SPECS[name]
    target = library(spec).targets[-1]
    for x in range(spec.p):
        instance = Instance((6, 0), (x, 0), ((x * x % spec.p, x % 2),) * spec.points)
        assert interpreted(spec, target, instance, packed=False) == expected(spec, instance)


def test_inverses_and_roots_match_the_oracles_field():
    field = Field(19)
    for x in product(range(19), repeat=2):
        element = Fp2(19, *x)
        root = element.sqrt()
        assert field.root(x) == (None if root is None else root.pair)
        assert field.inverse(x) == (None if element == 0 else element.inverse().pair)


def test_a_cell_outside_its_array_is_refused():
    program = entry(ir.Load(ir.Cell("point", 2), ir.Element("given")), array_sizes=(("point", 2),))
    with pytest.raises(IndexError, match="outside its array"):
        run_program(program, "main", Field(431), {"given": [(1, 2)]})


def test_apply_counts_its_cells():
    with pytest.raises(ValueError, match="x_double takes 3 cells, not 1"):
        ir.apply(trace(montgomery.x_double), ir.Cell("point"))


def test_tracing_records_each_product_once():
    def commuted(x: Pair):
        return Pair(x.u * x.v + x.v * x.u, (x.u + x.v - x.v) * x.v - x.u * x.v)

    assert printer.kernel_text(trace(commuted)).splitlines() == [
        "kernel commuted(x)",
        "  t0 = x.u * x.v",
        "  out = (2 t0, 0)",
    ]


@pytest.mark.parametrize(
    ("terms", "text"),
    [([], "0"), ([("a", -1)], "-a"), ([("a", -2), ("b", 1)], "b - 2 a"), ([("a", 1), ("a", 2)], "3 a")],
)
def test_form_text(terms, text):
    assert str(Form.of(terms)) == text


def test_kernel_and_packed_text():
    def sample(x: Pair):
        square = (x.u - x.v).square()
        return Pair(square * x.u, square - x.v)

    assert printer.kernel_text(trace(sample)).splitlines() == [
        "kernel sample(x)",
        "  t0 = (x.u - x.v)^2",
        "  t1 = t0 * x.u",
        "  out = (t1, t0 - x.v)",
    ]
    assert printer.packed_text(pack(trace(sample)), ("first", "second")).splitlines() == [
        "packed sample  ; SM",
        "  r0 = sqr [+x.0 -x.1 | idle]  ; first",
        "  r1 = mul [+r0.0 | idle], [+x.0 | idle]  ; second",
        "  out = [+r1.0 | +r0.0 -x.1]",
    ]


def test_program_text():
    cell, each = ir.Cell("x"), ir.Cell("point", Var("i"))
    sums = ir.apply(trace(isogenies.kernel_sums), each, each)
    push = Procedure("push", "", ("stop",), (ir.Each("i", 0, Var("stop") - 1, sums),))
    program = entry(
        ir.Note("a note"),
        ir.Loop("i", 0, 2, (ir.Load(each, ir.Element("given", Var("i") + 1)),), downwards=True),
        ir.Call("push", (3,)),
        ir.Solve("inverse", Secret("finite"), cell, ir.Cell("point", 0), 1),
        ir.Test(Secret("zero"), cell, 0),
        ir.Copy(cell, ir.Cell("point", 1), Secret("zero")),
        ir.Require(1 - Secret("zero"), ir.Failure.ORDER),
        ir.Reveal(),
        ir.Store(ir.Element("out"), cell),
        procedures=(push,),
        array_sizes=(("point", 2),),
    )
    assert printer.program_text(program).splitlines() == [
        "array point[2]",
        "procedure push(stop)",
        "  each i in [0, stop - 1)",
        "    point[i] = kernel_sums(point[i])",
        "entry main(out, given)",
        "  ; a note",
        "  for i in [0, 2) downwards",
        "    point[i] = load given[i + 1]",
        "  call push(3)",
        "  x, finite = inverse point[0].1",
        "  zero = x.0 is zero",
        "  x = point[1] if zero",
        "  require 1 - zero else ORDER",
        "  reveal status",
        "  store out[0] = x.0",
    ]


def test_the_dump_holds_both_levels_for_every_backend():
    built = library(SPECS["4"])
    dump = built.dump()
    assert dump.count("kernel evaluate_4(") == 1
    assert dump.count("packed evaluate_4  ; MSMM") == dump.count("entry chain(") == len(built.targets)


@pytest.mark.parametrize("n", [3, 5, 7, 9, 11, 101, 587, 4001, 65537, 1048573])
def test_differential_chains_are_short_and_use_only_known_multiples(n):
    chain, known = differential_chain(n), {1, 2}
    for a, b in chain:
        assert {a, b, b - a} <= known
        known.add(a + b)
    assert sum(chain[-1]) == n
    assert len(chain) <= 1.5 * n.bit_length()


@pytest.mark.parametrize("n", [3, 5, 7, 13, 101, 65537, 1048573])
@pytest.mark.parametrize("target", ["x", "other"])
def test_addition_chains_multiply_in_place_or_not(n, target):
    p, generator = 2**61 - 1, Random(n)
    a, x = ((generator.randrange(p), generator.randrange(p)) for _ in range(2))
    curve, result = ir.Cell("curve"), ir.Cell(target)
    program = entry(
        ir.Load(curve, ir.Element("given", 0)),
        ir.apply(trace(montgomery.curve_of), curve, curve),
        ir.Load(ir.Cell("x"), ir.Element("given", 1)),
        *multiply_by(n, result, ir.Cell("x"), curve),
        ir.Store(ir.Element("out", 0), result),
        ir.Solve("inverse", Secret("finite"), result, result, 1),
        ir.Store(ir.Element("out", 1), result),
    )
    out = [UNWRITTEN] * 2
    assert run_program(program, "main", Field(p), {"given": [a, x], "out": out}) == 0
    assert Fp2(p, *out[0]) * Fp2(p, *out[1]) == oracle.multiply(Fp2(p, *a), Fp2(p, *x), n)


def test_pruning_drops_empty_loops_and_what_only_they_call():
    inner, dead = (Procedure(name, "", (), (ir.Note(name),)) for name in ("inner", "dead"))
    outer = Procedure("outer", "", (), (ir.Call("inner"),))
    empty = ir.Loop("j", 1, 1, (ir.Call("dead"),))
    program = entry(ir.Loop("i", 0, 2, (ir.Call("outer"), empty)), procedures=(inner, dead, outer))
    assert prune(program) == entry(ir.Loop("i", 0, 2, (ir.Call("outer"),)), procedures=(inner, outer))


@each_spec
def test_the_tally_counts_the_calls_that_the_interpreter_makes(spec):
    a, kernel_x, points = valid_instances(spec)[0]
    for target in library(spec).targets:
        buffers = {"a_out": [None], "points_x": list(points), "a": [a], "kernel_x": [kernel_x]}
        machine = Machine(target.program, Field(spec.p), [buffers])
        assert machine.run("chain") == [0]
        assert rows_by_kernel(Tallies(target.program).of(ir.Call("chain"))) == rows_by_kernel(machine.calls)


def rows_by_kernel(calls):
    rows = Counter()
    for (name, width), count in calls.items():
        rows[name] += width * count
    return +rows


def test_the_tally_joins_turns_and_counts_other_work():
    each = ir.Cell("point", Var("i"))
    body = (
        ir.Load(each, ir.Element("given")),
        ir.Each("i", 2, 7, ir.apply(trace(isogenies.kernel_sums), each, each)),
    )
    assert Tallies(Program((), (), ways=2)).of(ir.Loop("j", 0, 10, body)) == {
        ("Load", 0): 10,
        ("kernel_sums", 2): 20,
        ("kernel_sums", 1): 10,
    }
