"""Karatsuba's method as two integer matrices, and short addition sequences that apply them."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from math import gcd

from .modulus import Modulus

Matrix = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Splitting:
    """Leaf l multiplies the sums of the blocks in spread[l]; collect[k] turns the leaves into term k.

    The first leaves are the blocks themselves.
    """

    spread: Matrix
    collect: Matrix

    @property
    def leaves(self) -> int:
        return len(self.spread)

    @property
    def widest_sum(self) -> int:
        return max(map(sum, self.spread))

    @property
    def halves(self) -> tuple[tuple[int, int], ...]:
        """Two earlier leaves whose sum is each leaf. A block's entry means nothing."""
        sums = {
            tuple(map(sum, zip(self.spread[a], self.spread[b], strict=True))): (a, b)
            for a, b in combinations(range(self.leaves), 2)
        }
        return tuple(sums.get(leaf, (0, 0)) for leaf in self.spread)

    def wrapped(self, modulus: Modulus) -> Matrix:
        """From the leaves to the coefficients of a product, when each block is a coefficient."""
        n, wrap = len(modulus.bases), modulus.wrap
        terms = (*self.collect, (0,) * self.leaves)
        return tuple(
            tuple(
                wrap.denominator * x + wrap.numerator * y for x, y in zip(terms[k], terms[k + n], strict=True)
            )
            for k in range(n)
        )

    def overlapped(self) -> Matrix:
        """From each leaf's low and high half to the blocks of an integer product."""
        none = (0,) * self.leaves
        halves = zip((*self.collect, none), (none, *self.collect), strict=True)
        return tuple(tuple(x for pair in zip(low, high, strict=True) for x in pair) for low, high in halves)


@cache
def splitting(blocks: int) -> Splitting:
    """One level for each prime factor of the count of blocks."""
    if blocks == 1:
        return Splitting(((1,),), ((1,),))
    ways = next(factor for factor in range(2, blocks + 1) if blocks % factor == 0)
    size = blocks // ways
    inner = splitting(size)
    leaves = []
    for chosen in (*combinations(range(ways), 1), *combinations(range(ways), 2)):
        # A pair's product holds its cross terms, once its blocks' own products are taken away.
        i, j = chosen[0], chosen[-1]
        shares = {i + j: 1} if i != j else {i + other: 1 if other == i else -1 for other in range(ways)}
        for leaf, sums in enumerate(inner.spread):
            terms = [0] * (2 * blocks - 1)
            for outer, share in shares.items():
                for k, row in enumerate(inner.collect):
                    terms[outer * size + k] += share * row[leaf]
            leaves.append((tuple(x * (part in chosen) for part in range(ways) for x in sums), terms))
    leaves.sort(key=lambda leaf: sum(leaf[0]))
    return Splitting(
        tuple(sums for sums, _ in leaves), tuple(zip(*(terms for _, terms in leaves), strict=True))
    )


@dataclass(frozen=True)
class Additions:
    """Values are numbered from the inputs on; operation (a, sign, b) makes the next one, a + sign * b."""

    inputs: int
    operations: tuple[tuple[int, int, int], ...]
    outputs: tuple[int, ...]


@cache
def additions(matrix: Matrix) -> Additions:
    """Shares the most frequent pair of terms, until none repeats. Every row needs a positive entry."""
    inputs = len(matrix[0])
    made: dict[tuple[int, int, int], int] = {}
    latest = {value: value for value in range(inputs)}  # the last input that a value needs

    def operation(a: int, sign: int, b: int) -> int:
        value = made.setdefault((a, sign, b), inputs + len(made))
        latest[value] = max(latest[a], latest[b])
        return value

    def times(value: int, factor: int) -> int:
        if factor == 1:
            return value
        if factor % 2:
            return operation(times(value, factor - 1), 1, value)
        return operation(half := times(value, factor // 2), 1, half)

    def total(row: dict[int, int]) -> int:
        common = gcd(*row.values())
        # Terms with the same factor are summed before they are scaled.
        for size in sorted({abs(factor) for factor in row.values()} - {common}):
            group = {value: factor for value, factor in row.items() if abs(factor) == size}
            if len(group) > 1:
                sign = 1 if max(group.values()) > 0 else -1
                row = {value: factor for value, factor in row.items() if value not in group}
                row[total({value: sign * factor // size for value, factor in group.items()})] = sign * size
        # Early leaves come first, so that their sums need not wait for the late ones.
        rest = sorted(row.items(), key=lambda term: latest[term[0]])
        first, factor = rest.pop(next((i for i, term in enumerate(rest) if term[1] > 0), 0))
        if factor < 0:
            first, factor, rest = operation(first, -1, first), common, list(row.items())
        result = times(first, factor // common)
        for value, factor in rest:
            result = operation(result, 1 if factor > 0 else -1, times(value, abs(factor) // common))
        return times(result, common)

    rows = [{value: factor for value, factor in enumerate(row) if factor} for row in matrix]
    while True:
        pairs = Counter(
            (a, row[b] // row[a], b)
            for row in rows
            for a, b in combinations(sorted(row), 2)
            if abs(row[a]) == abs(row[b])
        )
        if not pairs or max(pairs.values()) < 2:
            outputs = tuple(map(total, rows))
            return Additions(inputs, tuple(made), outputs)
        (a, sign, b), _ = pairs.most_common(1)[0]
        users = [row for row in rows if a in row and row.get(b) == sign * row[a]]
        if sign < 0 and sum(row[a] for row in users) < 0:
            a, b = b, a
        shared = operation(a, sign, b)
        for row in users:
            row[shared] = row.pop(a)
            del row[b]
