"""The self-test's entry, which every program has: a scheme's own work on arbitrary elements."""

from ..formulas import montgomery
from ..ir.numbers import Secret, Var
from ..ir.program import Procedure
from ..ir.statements import Cell, Element, Load, Loop, Statement, Store, apply
from ..ir.trace import trace
from .affine import make_affine
from .isogeny import CURVE

REHEARSAL_ELEMENTS = 4


def rehearsal(*work: Statement) -> Procedure:
    """`work` finds a curve and point[0..2], may use point[3], and leaves the same in all ways."""
    last, each, a = REHEARSAL_ELEMENTS - 1, Cell("point", Var("i")), Cell("a")
    body = (
        Loop("i", 0, last, (Load(each, Element("seeds", Var("i"))),)),
        Load(a, Element("seeds", last)),
        apply(trace(montgomery.curve_of), CURVE, a),
        *work,
        apply(trace(montgomery.coefficient), each[last], CURVE),
        *make_affine("point", REHEARSAL_ELEMENTS, Secret("finite")),
        Loop("i", 0, REHEARSAL_ELEMENTS, (Store(Element("results", Var("i")), each),)),
    )
    summary = "One short step on arbitrary elements, for the self-test."
    return Procedure("rehearse", summary, (), body, ("results", "seeds"))
