"""A first step whose kernel may hold (0, 0). The kernel is secret, so both ways are computed."""

from ..formulas import origin
from ..ir.program import Apply, Cell, Copy, Loop, Solve, Statement, Var, apply
from ..ir.trace import trace
from .isogeny import CURVE, Degree

ABOVE_ORIGIN = "above_origin"
_OTHER_CURVE, _OTHER_IMAGE, _POINT = Cell("origin_curve"), Cell("origin_image"), Cell("point", Var("i"))


def first_step(
    step: Degree, leaf: int, ranges: tuple[tuple[int, int], ...], a: Cell
) -> tuple[Statement, ...]:
    """The isogeny from the curve with coefficient `a`. The flag ABOVE_ORIGIN picks its formulas."""
    prepare, evaluate = _degree_4(Cell("point", leaf), a) if step.degree == 4 else _degree_2(a)
    both_ways = (evaluate, step.push(Var("i"), Var("i", 1)), Copy(_POINT, _OTHER_IMAGE, ABOVE_ORIGIN))
    return (
        *prepare,
        step.start(leaf),
        step.move_curve(),
        Copy(CURVE, _OTHER_CURVE, ABOVE_ORIGIN),
        *(Loop("i", start, stop, both_ways) for start, stop in ranges),
    )


def _degree_4(kernel: Cell, a: Cell) -> tuple[tuple[Statement, ...], Apply]:
    prepare = (apply(trace(origin.origin_codomain_4), _OTHER_CURVE, kernel, a),)
    return prepare, apply(trace(origin.origin_evaluate_4), _OTHER_IMAGE, _POINT, kernel, _OTHER_CURVE)


def _degree_2(a: Cell) -> tuple[tuple[Statement, ...], Apply]:
    """With no point of order 4 at hand, a Montgomery model needs a square root; one of three exists."""
    candidates = [Cell(f"candidate_{number}") for number in range(3)]
    root, offer, shift = Cell("root"), Cell("offer"), Cell("shift")
    prepare: list[Statement] = [
        apply(trace(origin.origin_candidates_2, "zero", "plus", "minus"), *candidates, a)
    ]
    for candidate in reversed(candidates):
        prepare += [
            Solve("root", "is_square", root, candidate, 1),
            apply(trace(origin.origin_shift_2), offer, candidate, root),
            Copy(shift, offer, None if candidate == candidates[-1] else "is_square"),
        ]
    prepare.append(apply(trace(origin.origin_codomain_2), _OTHER_CURVE, shift, a))
    return tuple(prepare), apply(trace(origin.origin_evaluate_2), _OTHER_IMAGE, _POINT, shift, a)
