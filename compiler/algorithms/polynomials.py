"""Karatsuba's product and middle product, as procedures that call themselves.

Both find their operands end to end from HEAP[at] on, lowest coefficient first. They leave the result there,
and spoil what lies above. Sums feed on sums here, so only a layout that reduces them can run this.
"""

from ..formulas import polynomials
from ..ir.kernel import Kernel
from ..ir.numbers import Number, Var, equal, less
from ..ir.program import Procedure
from ..ir.statements import Call, Cell, Copy, If, Loop, Set, Statement, Sum, apply
from ..ir.trace import summed, trace
from .velu_shared import PRODUCT, constant
from .velu_tree_costs import FEWEST_SPLIT_TERMS

HEAP = Cell("velu_heap")
ADDED, SUBTRACTED = trace(polynomials.added), trace(polynomials.subtracted)
T = Var("t")  # what `each` counts

_AT, _N, _TERMS, _FREE, _J = map(Var, ("at", "n", "terms", "free", "j"))


def each(count: Number, kernel: Kernel, *places: Number) -> Loop:
    """The places of its output and its inputs depend on T."""
    return Loop("t", 0, count, (apply(kernel, *(HEAP[place] for place in places)),))


def copy(count: Number, target: Number, source: Number, stride: int = 1) -> Loop:
    return Loop("t", 0, count, (Copy(HEAP[target + T], HEAP[source + stride * T]),))


def clear(start: Number, stop: Number) -> Loop:
    return Loop("t", start, stop, (constant(HEAP[T], 0, 0),))


def dot(most_terms: int, start: Number, stop: Number, target: Number, left: Number, right: Number) -> Sum:
    """Over j."""
    return Sum("j", start, stop, apply(summed(PRODUCT, most_terms), HEAP[target], HEAP[left], HEAP[right]))


def multiply(at: Number, n: Number) -> Call:
    """From twice n coefficients to the 2n - 1 of their product."""
    return Call("polynomial_product", (at, n))


def middle_product(at: Number, n: Number, terms: Number) -> Call:
    """From n + terms - 1 coefficients a and `terms` coefficients b to the n sums of a[t + j] b[j] over j."""
    return Call("middle_product", (at, n, terms))


def procedures(most_terms: int) -> tuple[Procedure, ...]:
    b = _AT + _N + _TERMS - 1
    sums = (Loop("t", 0, _N, (dot(most_terms, 0, _TERMS, _AT + T, _AT + T + _J, b + _J),)),)
    direct = Call("middle_sums", (_AT, _N, _TERMS))
    middle = (If(_N % 2 | less(_TERMS, FEWEST_SPLIT_TERMS), (direct,), _middle_by_halves()),)
    return (
        Procedure("polynomial_product", "Karatsuba's product of two polynomials.", ("at", "n"), _product()),
        Procedure("middle_sums", "A short middle product.", ("at", "n", "terms"), sums),
        Procedure("middle_product", "Karatsuba's middle product.", ("at", "n", "terms"), middle),
    )


def _product() -> tuple[Statement, ...]:
    low, high, b = (_N + 1) // 2, _N // 2, _AT + _N
    lows, sums, highs = _FREE, _FREE + 2 * low, _FREE + 4 * low

    def halves_added(target: Number, source: Number) -> tuple[Statement, ...]:
        odd_one = copy(_N % 2, target + high, source + high)
        return each(high, ADDED, target + T, source + T, source + low + T), odd_one

    by_halves = (
        Set(_FREE, _AT + 2 * _N),
        *(copy(low, lows, _AT), copy(low, lows + low, b), multiply(lows, low)),
        *(*halves_added(sums, _AT), *halves_added(sums + low, b), multiply(sums, low)),
        *(copy(high, highs, _AT + low), copy(high, highs + high, b + low), multiply(highs, high)),
        clear(lows + 2 * low - 1, sums),
        clear(highs + 2 * high - 1, highs + 2 * low - 1),
        copy(2 * low, _AT, lows),
        copy(2 * high - 1, _AT + 2 * low, highs),
        each(
            2 * low - 1, trace(polynomials.with_middle), *[_AT + low + T] * 2, sums + T, lows + T, highs + T
        ),
    )
    linear = trace(polynomials.linear_product, "low", "middle", "high")
    two = apply(linear, *(HEAP[_AT + k] for k in (0, 1, 2, 0, 1, 2, 3)))
    one = apply(PRODUCT, HEAP[_AT], HEAP[_AT], HEAP[_AT + 1])
    return (If(less(2, _N), by_halves, (If(equal(_N, 2), (two,), (one,)),)),)


def _middle_by_halves() -> tuple[Statement, ...]:
    """Splits by parity, so that long sums at the leaves share their reductions whatever the shape."""
    half, evens, odds, b = _N // 2, (_TERMS + 1) // 2, _TERMS // 2, _AT + _N + _TERMS - 1
    both, even, odd = _FREE, _FREE + half, _FREE + _N
    length, odd_length, a = half + evens - 1, half + odds - 1, _AT + 2 * T
    return (
        Set(_FREE, b + _TERMS),
        copy(length, both, _AT + 1, 2),
        each(odds, ADDED, both + length + T, b + 2 * T, b + 2 * T + 1),
        copy(_TERMS % 2, both + length + odds, b + _TERMS - 1),
        middle_product(both, half, evens),
        each(length, SUBTRACTED, even + T, a, a + 1),
        copy(evens, even + length, b, 2),
        middle_product(even, half, evens),
        each(odd_length, SUBTRACTED, odd + T, a + 2, a + 1),
        copy(odds, odd + odd_length, b + 1, 2),
        middle_product(odd, half, odds),
        each(half, ADDED, a, both + T, even + T),
        each(half, ADDED, a + 1, both + T, odd + T),
    )
