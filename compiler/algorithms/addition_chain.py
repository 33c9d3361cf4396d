"""Multiplication of a point by a public odd number, on a short differential addition chain."""

from functools import cache
from itertools import pairwise
from math import gcd, isqrt

from ..formulas import montgomery
from ..ir.statements import Cell, Statement, apply
from ..ir.trace import trace

DOUBLE, ADD = trace(montgomery.x_double), trace(montgomery.x_add)

_SEARCH_RADIUS = 2000


@cache
def differential_chain(n: int) -> tuple[tuple[int, int], ...]:
    """Pairs (a, b) whose sums lead from 1 and 2 to n, where a, b and b - a all come earlier."""
    golden = (isqrt(5 * n * n) - n) // 2  # splitting n in the golden ratio gives the shortest chains
    near = range(max(golden - _SEARCH_RADIUS, n // 2 + 1), min(golden + _SEARCH_RADIUS, n))
    split = min((split for split in near if gcd(split, n) == 1), key=lambda b: _subtractions(n - b, b))
    chain = [(n - split, split)]
    while chain[-1] != (1, 2):
        a, b = chain[-1]
        chain.append((min(a, b - a), max(a, b - a)))
    return tuple(chain[::-1])


def _subtractions(a: int, b: int) -> int:
    """Of Euclid's algorithm."""
    total = 0
    while a:
        total, a, b = total + b // a, b % a, a
    return total


def chain_code(n: int) -> int:
    """Bit i is set if addition i + 1 takes the smaller operand of addition i again, and not the larger."""
    return sum((now[0] == then[0]) << i for i, (now, then) in enumerate(pairwise(differential_chain(n))))


def multiply_by(n: int, target: Cell, source: Cell, curve: Cell) -> tuple[Statement, ...]:
    """target = [n]source, or (0 : 0) if a difference on the way is infinity or (0, 0)."""
    cells = {1: source, 2: Cell("link_0")}
    body = [apply(DOUBLE, cells[2], source, curve)]
    for a, b in differential_chain(n):
        spare = next(cell for k in range(3) if (cell := Cell(f"link_{k}")) not in (cells[a], cells[b]))
        cells[a + b] = target if a + b == n else spare
        body.append(apply(ADD, cells[a + b], cells[b], cells[a], cells[b - a]))
    return tuple(body)
