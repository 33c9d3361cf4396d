"""Ladders: a doubling beside a differential addition, and the three-point ladder for P + [s]Q."""

from collections.abc import Callable
from dataclasses import dataclass

from ..formulas import montgomery
from ..ir.numbers import WAY, Number, Secret, Var, choose
from ..ir.statements import Cell, Copy, Elements, Fetch, Loop, Set, Statement, Swap, apply
from ..ir.trace import trace, wide
from .addition_chain import ADD, DOUBLE

# The three-point ladder starts from Q, P and P - Q in these, and leaves P + [s]Q in TOTAL.
BASE, TOTAL, DIFFERENCE = Cell("ladder_base"), Cell("ladder_total"), Cell("ladder_difference")

_ADD_AND_DOUBLE = wide(trace(montgomery.x_add_and_double, "total", "doubled"))
_SWAPPED, _I = Secret("ladder_swapped"), Var("i")


@dataclass(frozen=True)
class Scalar:
    """`bit` gives a secret bit by its position, once `prepare` has run."""

    bits: int
    bit: Callable[[Number], Number]
    prepare: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class FixedBasis:
    """`starts` is 1, P and P - Q. `doubles` is 1, and from entry `first` on Q, [2]Q, [4]Q and so on."""

    starts: Elements
    doubles: Elements
    first: int


def ladder_step(
    doubled: Cell, other: Cell, difference: Cell, curve: Cell, ways: int
) -> tuple[Statement, ...]:
    """Adds the first point to the second, and doubles it. All are lone rows; two ways share the work."""
    if ways > 1:
        return (apply(_ADD_AND_DOUBLE, other, doubled, other, doubled, difference, curve, width=2),)
    return apply(ADD, other, other, doubled, difference), apply(DOUBLE, doubled, doubled, curve)


def three_point_ladder(scalar: Scalar, curve: Cell, ways: int) -> tuple[Statement, ...]:
    step = (*_swap(scalar.bit(_I)), *ladder_step(BASE, DIFFERENCE, TOTAL, curve, ways))
    return *scalar.prepare, Set(_SWAPPED, 0), Loop("i", 0, scalar.bits, step), *_swap(0)


def fixed_ladder(basis: FixedBasis, scalar: Scalar) -> tuple[Statement, ...]:
    return *_fixed_start(basis, scalar, scalar.bits), *_swap(0)


def fixed_ladders(
    basis: FixedBasis, scalar: Scalar, other: FixedBasis, shorter: Scalar
) -> tuple[Statement, ...]:
    """The second runs in way 1, beside the end of the first."""
    alone, spare = scalar.bits - shorter.bits, Cell("ladder_spare")

    def in_way_1(cell: Cell, table: Elements, entry: Number) -> tuple[Statement, ...]:
        return Fetch(spare, table, entry, 0), Copy(cell, spare, WAY)

    same_doubles = (other.doubles, other.first) == (basis.doubles, basis.first + alone)
    step = (
        Fetch(BASE, basis.doubles, _I + (basis.first + alone), 0),
        *(() if same_doubles else in_way_1(BASE, other.doubles, _I + other.first)),
        *_swap(choose(WAY, shorter.bit(_I), scalar.bit(_I + alone))),
        apply(ADD, DIFFERENCE, DIFFERENCE, BASE, TOTAL, width=2),
    )
    return (
        *_fixed_start(basis, scalar, alone),
        *shorter.prepare,
        *in_way_1(TOTAL, other.starts, 1),
        *in_way_1(DIFFERENCE, other.starts, 2),
        Set(_SWAPPED, _SWAPPED & 1 - WAY),
        Loop("i", 0, shorter.bits, step),
        *_swap(0),
    )


def _fixed_start(basis: FixedBasis, scalar: Scalar, bits: int) -> tuple[Statement, ...]:
    step = (
        Fetch(BASE, basis.doubles, _I + basis.first, 0),
        *_swap(scalar.bit(_I)),
        apply(ADD, DIFFERENCE, DIFFERENCE, BASE, TOTAL),
    )
    starts = Fetch(TOTAL, basis.starts, 1, 0), Fetch(DIFFERENCE, basis.starts, 2, 0)
    return *scalar.prepare, *starts, Set(_SWAPPED, 0), Loop("i", 0, bits, step)


def _swap(bit: Number) -> tuple[Statement, ...]:
    """The addition goes to DIFFERENCE's place, so a set bit puts the total there."""
    return Swap(TOTAL, DIFFERENCE, _SWAPPED ^ bit), Set(_SWAPPED, bit)
