"""A first step whose kernel may hold (0, 0). The kernel is secret, so both ways are computed."""

from ..formulas import origin
from ..ir.numbers import Secret, Var
from ..ir.statements import Cell, Copy, Loop, Solve, Statement, apply
from ..ir.trace import trace
from .isogeny import CURVE, Degree

ABOVE_ORIGIN, _IS_SQUARE = Secret("above_origin"), Secret("is_square")
_OTHER_CURVE, _OTHER_IMAGE, _POINT = Cell("origin_curve"), Cell("origin_image"), Cell("point", Var("i"))
_KERNEL, _SHIFT = Cell("origin_kernel"), Cell("shift")


def start(step: Degree, leaf: int, a: Cell) -> tuple[Statement, ...]:
    """The isogeny from the curve with coefficient `a`, and its codomain. ABOVE_ORIGIN picks the formulas."""
    prepare = _start_4(Cell("point", leaf), a) if step.degree == 4 else _start_2(a)
    return (*prepare, step.start(leaf), *step.move_curve(), Copy(CURVE, _OTHER_CURVE, ABOVE_ORIGIN))


def push(step: Degree, first: int, stop: int, a: Cell) -> Statement:
    if step.degree == 4:
        evaluate = apply(trace(origin.origin_evaluate_4), _OTHER_IMAGE, _POINT, _KERNEL, _OTHER_CURVE)
    else:
        evaluate = apply(trace(origin.origin_evaluate_2), _OTHER_IMAGE, _POINT, _SHIFT, a)
    both_ways = (evaluate, step.push(Var("i"), Var("i") + 1), Copy(_POINT, _OTHER_IMAGE, ABOVE_ORIGIN))
    return Loop("i", first, stop, both_ways)


def _start_4(leaf: Cell, a: Cell) -> tuple[Statement, ...]:
    return Copy(_KERNEL, leaf), apply(trace(origin.origin_codomain_4), _OTHER_CURVE, _KERNEL, a)


def _start_2(a: Cell) -> tuple[Statement, ...]:
    """With no point of order 4 at hand, a Montgomery model needs a square root; one of three exists."""
    candidates = [Cell(f"candidate_{number}") for number in range(3)]
    root, offer = Cell("root"), Cell("offer")
    prepare: list[Statement] = [
        apply(trace(origin.origin_candidates_2, "zero", "plus", "minus"), *candidates, a)
    ]
    for candidate in reversed(candidates):
        prepare += [
            Solve("root", _IS_SQUARE, root, candidate, 1),
            apply(trace(origin.origin_shift_2), offer, candidate, root),
            Copy(_SHIFT, offer, None if candidate == candidates[-1] else _IS_SQUARE),
        ]
    prepare.append(apply(trace(origin.origin_codomain_2), _OTHER_CURVE, _SHIFT, a))
    return tuple(prepare)
