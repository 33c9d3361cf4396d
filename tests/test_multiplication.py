"""Powers of a prime times a point, in each number of ways, against affine arithmetic."""

from itertools import product

import pytest

from isogc.algorithms.isogeny import CURVE
from isogc.algorithms.multiplication import Multiplication
from isogc.formulas import montgomery
from isogc.frontend.fp2 import Fp2
from isogc.ir import statements as ir
from isogc.ir.field import Field
from isogc.ir.interpreter import run_program
from isogc.ir.numbers import Secret
from isogc.ir.program import Procedure, Program
from isogc.ir.trace import trace
from isogc.passes.moves import Box, Construct, Multiply, Push, Send, resumed
from isogc.tools import oracle

P, POINT = 59, ir.Cell("point")


@pytest.mark.parametrize("ways", [1, 2, 4])
@pytest.mark.parametrize("prime", [2, 3])
def test_every_point_of_a_toy_curve_has_its_exact_multiples(prime, ways):
    """These curves have points of order 2, 3 and 4, on which an addition chain would give (0 : 0)."""
    multiplication, inverse = Multiplication(prime, ways), ir.Cell("inverse")
    body = [
        ir.Load(CURVE, ir.Element("given", 0)),
        ir.apply(trace(montgomery.curve_of), CURVE, CURVE),
        ir.Load(POINT[0], ir.Element("given", 1)),
        multiplication.call(1, 0, 1),
        multiplication.call(2, 1, 2, resumes=True),
    ]
    for slot in range(3):
        body += [
            ir.Solve("inverse", Secret("finite"), inverse, POINT[slot], 1),
            ir.Store(ir.Element("out", 2 * slot), POINT[slot]),
            ir.Store(ir.Element("out", 2 * slot + 1), inverse),
        ]
    main = Procedure("main", "", (), tuple(body), ("out", "given"))
    program = Program((*multiplication.procedures, main), (("point", 3),), ways)
    for a, x in product((0, 6), range(P)):
        out = [None] * 6
        assert run_program(program, "main", Field(P), {"given": [(a, 0), (x, 0)], "out": out}) == 0
        for numerator, inverted, times in zip(out[::2], out[1::2], (0, 1, 3), strict=True):
            expected = oracle.multiply(Fp2(P, a), Fp2(P, x), prime**times)
            if expected is None:
                assert inverted == (0, 0) != numerator
            else:
                assert inverted != (0, 0) and Fp2(P, *numerator) * Fp2(P, *inverted) == expected


@pytest.mark.parametrize(
    ("between", "source", "resumes"),
    [
        ([], 1, True),
        ([Send(0, Box("mail", 0), 1)], 1, True),
        ([], 0, False),
        ([Construct(0, 1), Push(0, 0, 2)], 1, False),
    ],
)
def test_only_the_last_result_on_the_same_curve_is_resumed(between, source, resumes):
    first, *_, last = resumed([Multiply(1, 0, 1, True), *between, Multiply(2, source, 1, False)])
    assert (first.resumes, last.resumes) == (False, resumes)
