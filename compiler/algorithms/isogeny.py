"""One isogeny of small or odd prime degree, as procedures.

They work on the array `point` and the cell `curve`. Each degree gives the same ones: see `Degree`.
"""

from dataclasses import dataclass, replace

from ..formulas import isogenies, pairs
from ..ir.numbers import Number, Var
from ..ir.program import Procedure
from ..ir.statements import Apply, Call, Cell, Copy, Each, Loop, Statement, apply
from ..ir.trace import trace
from .addition_chain import DOUBLE

CURVE, KERNEL = Cell("curve"), Cell("kernel")
_SUMS = Cell("sums")
_KERNEL_SUMS = trace(isogenies.kernel_sums)
_POINT, _LEAF = Cell("point", Var("i")), Cell("point", Var("leaf"))


@dataclass(frozen=True)
class Degree:
    """The bodies of a degree's procedures: `prepare` comes first, then the other two in either order."""

    degree: int
    prepare: tuple[Statement, ...]
    codomain: tuple[Statement, ...]
    evaluate: tuple[Statement, ...]
    state: tuple[Cell, ...]  # what `evaluate` needs of `prepare`
    multiples: int = 0  # of the kernel point, for Velu's formulas

    def procedures(self) -> tuple[Procedure, ...]:
        n, last = self.degree, ("multiples",) if self.multiples else ()
        ring = list(zip(self.ring(Var("at")), self.state, strict=True))
        publish = tuple(Copy(shared, own) for shared, own in ring)
        adopt = tuple(Copy(own, shared) for shared, own in ring)
        table = (
            ("start", f"Starts the {n}-isogeny with kernel point[leaf].", ("leaf", *last), self.prepare),
            ("move_curve", "Replaces the curve by that isogeny's codomain.", (), self.codomain),
            ("push", "Replaces point[start..stop) by their images.", ("start", "stop", *last), self.evaluate),
            ("publish", "Shares the isogeny with the other cores.", ("at",), publish),
            ("adopt", "Takes up a shared isogeny.", ("at",), adopt),
        )
        return tuple(Procedure(f"{name}_{n}", summary, names, body) for name, summary, names, body in table)

    def start(self, leaf: Number) -> Call:
        return Call(f"start_{self.degree}", (leaf, *self._last_arguments))

    def move_curve(self) -> tuple[Call, ...]:
        return (Call(f"move_curve_{self.degree}"),) if self.codomain else ()

    def push(self, start: Number, stop: Number) -> Call:
        return Call(f"push_{self.degree}", (start, stop, *self._last_arguments))

    def ring(self, at: Number) -> tuple[Cell, ...]:
        """The shared cells that hold one isogeny."""
        return tuple(Cell(f"ring_{cell.name}", at, "box") for cell in self.state)

    def publish(self, at: int) -> Call:
        return Call(f"publish_{self.degree}", (at,))

    def adopt(self, at: int) -> Call:
        return Call(f"adopt_{self.degree}", (at,))

    @property
    def _last_arguments(self) -> tuple[int, ...]:
        return (self.multiples,) if self.multiples else ()


def degree(n: int) -> Degree:
    if n == 4:
        squared, square_sums = Cell("squared"), Cell("square_sums")
        prepare = trace(isogenies.prepare_4, "sums", "squared", "square_sums")
        return Degree(
            4,
            (apply(prepare, _SUMS, squared, square_sums, _LEAF),),
            (apply(trace(isogenies.codomain_4), CURVE, squared),),
            (_each(apply(trace(isogenies.evaluate_4), _POINT, _POINT, _SUMS, square_sums)),),
            (_SUMS, square_sums),
        )
    if n > 3:
        return _velu(n)
    codomain = trace(isogenies.codomain_2 if n == 2 else isogenies.codomain_3)
    evaluate = trace(isogenies.evaluate_2 if n == 2 else isogenies.evaluate_3)
    return Degree(
        n,
        _keep_kernel(),
        (apply(codomain, CURVE, KERNEL),),
        (_each(apply(evaluate, _POINT, _POINT, _SUMS)),),
        (_SUMS,),
    )


def _keep_kernel() -> tuple[Statement, ...]:
    return Copy(KERNEL, _LEAF), apply(_KERNEL_SUMS, _SUMS, _LEAF)


def _each(call: Apply) -> Each:
    return Each("i", Var("start"), Var("stop"), call)


def _velu(n: int) -> Degree:
    """Makes the kernel's multiples afresh for each use, so that memory does not grow with the degree."""
    doubled, previous, multiple = Cell("doubled"), Cell("previous"), Cell("multiple")
    factors, curve_factors = Cell("factors", Var("i")), Cell("curve_factors")
    advance = apply(
        trace(isogenies.next_multiple, "before", "after"), previous, multiple, previous, multiple, KERNEL
    )

    def for_later_multiples(use: Statement) -> tuple[Statement, ...]:
        return (
            Copy(previous, KERNEL),
            Copy(multiple, doubled),
            use,
            Loop("m", 2, Var("multiples"), (advance, use)),
        )

    codomain = (
        Copy(curve_factors, _SUMS),
        *for_later_multiples(apply(trace(isogenies.velu_curve_next), curve_factors, curve_factors, multiple)),
        *_velu_curve(n, curve_factors),
    )
    evaluate = (
        _each(apply(trace(isogenies.velu_first), factors, _POINT, _SUMS)),
        *for_later_multiples(_each(apply(trace(isogenies.velu_next), factors, factors, _POINT, multiple))),
        _each(apply(trace(isogenies.velu_image), _POINT, _POINT, factors)),
    )
    # Each codomain comes from the curve before it, so none can be left out.
    prepare = (*_keep_kernel(), apply(DOUBLE, doubled, KERNEL, CURVE), *codomain)
    return Degree(n, prepare, (), evaluate, (KERNEL, _SUMS, doubled), n // 2)


def _velu_curve(n: int, factors: Cell) -> tuple[Statement, ...]:
    """(A + 2 : A - 2) becomes its n-th power times the factors' eighth power; both share their squarings."""
    edwards, product, squares = trace(isogenies.edwards), trace(pairs.product), trace(pairs.squares)
    base, power = Cell("base"), Cell("power")
    body: list[Statement] = [apply(edwards, base, CURVE)]
    top, so_far = max(n.bit_length() - 1, 3), None
    for bit in range(top, -1, -1):
        if so_far:
            body.append(apply(squares, power, so_far))
            so_far = power
        for factor in [base] * (n >> bit & 1) + [factors] * (bit == 3):
            if so_far:
                body.append(apply(product, power, so_far, factor))
            so_far = power if so_far else factor
    # Under a second name, so that the bounds pass does not feed the kernel its own output.
    return (*body, apply(replace(edwards, name="from_edwards"), CURVE, power))
