"""Integers, ways, sums, forks and batches: what the interpreter gives, and the mistakes that it refuses."""

from itertools import product
from random import Random

import pytest

from isogc.algorithms.scalars import residue, residue_sizes
from isogc.backends.c_numbers import NumberPrinter
from isogc.backends.c_program import ProgramPrinter
from isogc.backends.layout import Shape
from isogc.backends.scalar import Scalar
from isogc.formulas import pairs
from isogc.ir import statements as ir
from isogc.ir.field import Field
from isogc.ir.interpreter import Machine
from isogc.ir.numbers import WAY, Byte, Integers, Public, Secret, Var, choose, equal, less, minimum
from isogc.ir.program import Procedure, Program
from isogc.ir.trace import summed, trace
from isogc.passes.prune import prune
from isogc.passes.tally import Tallies

P = 431
X, Y, ROWS = ir.Cell("x"), ir.Cell("y"), ir.Cell("rows")
PRODUCT = trace(pairs.product)


def program(*body, procedures=(), sizes=(("rows", 4),), ways=1):
    return Program((*procedures, Procedure("main", "", (), body, ("out", "given"))), sizes, ways)


def run(made, *given):
    """Each instance's status and outputs, by index."""
    instances = [{"given": each, "out": {}} for each in given]
    statuses = Machine(made, Field(P, 1), instances).run("main")
    return [(status, buffers["out"]) for status, buffers in zip(statuses, instances, strict=True)]


def load(cell, index):
    return ir.Load(cell, ir.Element("given", index))


def store(index, cell):
    return ir.Store(ir.Element("out", index), cell)


def test_secret_integers_follow_their_bytes():
    a, b = Byte("given", 0), Byte("given", 1)
    values = minimum(a, b), choose(equal(a, b), 7, a ^ b), less(a - b, 0) << 2
    made = program(*(ir.Set(Byte("out", k), value) for k, value in enumerate(values)))
    for x, y in product((0, 3, 255), repeat=2):
        assert run(made, [x, y]) == [(0, {0: min(x, y), 1: 7 if x == y else x ^ y, 2: 4 * (x < y)})]


@pytest.mark.parametrize(
    "statement",
    [
        ir.If(Secret("s"), ()),
        ir.Loop("i", 0, Secret("s"), ()),
        ir.Set(Public("n"), Secret("s")),
        ir.Set(Secret("t"), Integers("table", (1, 2))[Secret("s")]),
        load(ROWS[Secret("s")], 0),
    ],
    ids=["branch", "count", "public", "lookup", "index"],
)
def test_a_secret_can_steer_nothing(statement):
    made = program(ir.Set(Secret("s"), 1), statement)
    with pytest.raises(ValueError, match="not public"):
        list(ProgramPrinter(made, next(Scalar.candidates(P, Shape()))).functions(made.procedure("main")))


def test_a_secret_is_never_divided():
    with pytest.raises(ValueError, match="depends on a secret"):
        NumberPrinter(program(), next(Scalar.candidates(P, Shape()))).text(Secret("s") % 3)


def test_ways_hold_different_rows():
    body = [load(X, 0), load(Y, 1), ir.Copy(X, Y, WAY), ir.apply(PRODUCT, X, X, X, width=2)]
    body += [store(0, X), ir.Copy(Y, X, way=1 - WAY), store(1, Y)]
    assert run(program(*body, ways=2), [(3, 0), (5, 0)]) == [(0, {0: (9, 0), 1: (25, 0)})]


def test_a_narrow_call_refuses_ways_that_differ():
    made = program(load(X, 0), load(Y, 1), ir.Copy(X, Y, WAY), ir.apply(PRODUCT, X, X, X), ways=2)
    with pytest.raises(ValueError, match="do not repeat"):
        run(made, [(3, 0), (5, 0)])


def test_a_sum_adds_products_up_to_its_limit():
    def dot(count):
        term = ir.apply(summed(PRODUCT, 3), X, ROWS[Var("k")], ROWS[3 - Var("k")])
        return program(*(load(ROWS[k], k) for k in range(4)), ir.Sum("k", 0, count, term), store(0, X))

    given = [(2, 0), (3, 0), (5, 0), (7, 0)]
    assert run(dot(3), given) == [(0, {0: (2 * 7 + 3 * 5 + 5 * 3, 0)})]
    with pytest.raises(ValueError, match="cannot add up 4 terms"):
        run(dot(4), given)


def test_tasks_share_only_common_cells():
    common = ir.Cell("rows", scope="common")
    task = Procedure("task", "", ("k",), (load(X, Var("k")), ir.apply(PRODUCT, common[Var("k")], X, X)))
    fork = ir.Fork(2, ir.Call("task"))
    made = program(fork, store(0, common[0]), store(1, common[1]), procedures=(task,))
    assert run(made, [(3, 0), (5, 0)]) == [(0, {0: (9, 0), 1: (25, 0)})]
    with pytest.raises(KeyError):
        run(program(load(X, 0), fork, store(0, X), procedures=(task,)), [(3, 0), (5, 0)])


def test_a_failed_instance_is_neither_counted_nor_written():
    body = load(X, 0), ir.Test(Secret("zero"), X, 0), ir.Declassify(Var("n"), 1 - Secret("zero"), 1)
    made = program(*body, ir.Reveal(), ir.Set(Byte("out", 0), Var("n")))
    results = run(made, [(1, 0)], [(0, 0)], [(P, 0)], [(2, 0)])
    assert results == [(0, {0: 2}), (0, {0: 2}), (ir.Failure.ENCODING, {}), (0, {0: 2})]


def test_the_tally_follows_public_integers():
    square, left = ir.apply(PRODUCT, X, X, X), Public("left")
    turn = Procedure("turn", "", (), (ir.Loop("i", 0, left, (square,)), ir.Set(left, left - 1)))
    made = program(load(X, 0), ir.Set(left, 4), ir.While(left, (ir.Call("turn"),)), procedures=(turn,))
    assert Tallies(made).of(ir.Call("main"))["product", 1] == 4 + 3 + 2 + 1


def test_the_tally_follows_a_procedure_that_calls_itself():
    depth = Var("depth")
    deeper = ir.If(depth, (ir.Call("tree", (depth - 1,)),) * 2)
    tree = Procedure("tree", "", ("depth",), (ir.apply(PRODUCT, X, X, X), deeper))
    assert Tallies(Program((tree,), ())).of(ir.Call("tree", (5,))) == {("product", 1): 63}


def test_two_procedures_may_not_share_a_name():
    twins = [Procedure("twin", "", (), (ir.Note(text),)) for text in "ab"]
    with pytest.raises(ValueError, match="one name"):
        prune(program(ir.Call("twin"), procedures=twins))


@pytest.mark.parametrize("modulus", [3, 2**56, 2**56 + 1, 2**56 - 1, 3**70, 2**112 - 1, 3**100])
def test_residues(modulus):
    bits, generator = 125, Random(modulus)
    scalar = residue("given", bits, modulus, "m")
    copy = ir.Loop("i", 0, scalar.bits, (ir.Set(Byte("out", Var("i")), scalar.bit(Var("i"))),))
    made = program(*scalar.prepare, copy, sizes=residue_sizes(bits))
    for value in (0, modulus % 2**128, 2**128 - 1, generator.getrandbits(128)):
        ((_, out),) = run(made, value.to_bytes(16, "little"))
        assert sum(bit << position for position, bit in out.items()) == value % 2**bits % modulus
