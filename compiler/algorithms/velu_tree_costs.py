"""The time and the rows that the procedures of polynomials.py and velu_trees.py take."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .weights import Weights

FEWEST_SPLIT_TERMS = 4  # in a middle product: shorter sums cost less than the additions that halve them
_STEPS_IN_AN_INVERSION = 24


class Forest(NamedTuple):
    """The babies' trees: pairs of clusters of a power of two, for groups of at most so many giants."""

    cluster: int
    pairs: int
    group: int

    @property
    def depth(self) -> int:
        return self.cluster.bit_length() - 1

    @property
    def series(self) -> int:
        """Terms, in whole clusters."""
        return -(-(self.group + 1) // self.cluster) * self.cluster

    @property
    def rows(self) -> int:
        size, terms = self.cluster, self.group + 1
        descent = terms + size + max(_middle_rows(size, terms), 2 * size + _middle_rows(size // 2, size // 2))
        work = max(descent, _node_rows(self.group), _middle_rows(self.series, size))
        return self.pairs * (size * (self.depth + 2) + self.series) + work

    def tables_cost(self, weights: Weights) -> int:
        size = self.cluster
        triangle = size * size // 2 * weights.term + size * weights.reduce
        nodes = sum(
            count * (_product(n, weights) + weights.linear(3 * n, 3 * n)) for count, n in self._levels()
        )
        doublings = [
            min(size << k, self.series - (size << k)) for k in range((self.series // size - 1).bit_length())
        ]
        series = triangle + sum(triangle + _middle(more, size, weights) for more in doublings)
        affine = 2 * size * 3 * weights.multiply + size * weights.square
        return self.pairs * (nodes + series + affine) + _STEPS_IN_AN_INVERSION * weights.multiply

    def group_cost(self, giants: int, of_point: bool, weights: Weights) -> int:
        """A group's product tree, and its way down every remainder tree."""
        levels = self._levels()
        nodes = sum(
            count * (2 * _middle(n, n, weights) + weights.linear(2 * n, 6 * n)) for count, n in levels
        )
        descent = _middle(self.cluster, giants + 1, weights) + weights.linear(0, 2 * giants) + nodes
        taken = self.cluster * (2 + of_point) * weights.multiply
        return _node(giants, of_point, weights) + self.pairs * (2 * descent + taken)

    def _levels(self) -> Iterator[tuple[int, int]]:
        """The number of nodes, and their children's size."""
        return ((self.cluster >> level + 1, 1 << level) for level in range(self.depth))


@cache
def _product(n: int, weights: Weights) -> int:
    if n <= 2:
        return weights.multiply if n == 1 else 3 * weights.multiply + weights.linear(4, 0)
    return 2 * _product((n + 1) // 2, weights) + _product(n // 2, weights) + weights.linear(4 * n - 3, 4 * n)


@cache
def _middle(n: int, terms: int, weights: Weights) -> int:
    if n % 2 or terms < FEWEST_SPLIT_TERMS:
        return n * (terms * weights.term + weights.reduce)
    halves = 2 * _middle(n // 2, (terms + 1) // 2, weights) + _middle(n // 2, terms // 2, weights)
    return halves + weights.linear(2 * n + 3 * terms // 2 - 2, (n + 3 * terms) // 2)


@cache
def _node(giants: int, of_point: bool, weights: Weights) -> int:
    if giants == 1:
        return 2 * of_point * weights.multiply + weights.linear(3, 0)
    width = (giants + 1) // 2 + 1
    join = (1 + of_point) * _product(width, weights) + of_point * weights.linear(2 * width, 4 * width)
    return _node(width - 1, of_point, weights) + _node(giants // 2, of_point, weights) + join


def _product_rows(n: int) -> int:
    low = (n + 1) // 2
    return 2 * n if n <= 2 else 2 * n + 4 * low + _product_rows(low)


def _middle_rows(n: int, terms: int) -> int:
    split = n % 2 == 0 and terms >= FEWEST_SPLIT_TERMS
    return n + 2 * terms - 1 + (n + _middle_rows(n // 2, (terms + 1) // 2) if split else 0)


def _node_rows(giants: int) -> int:
    width = (giants + 1) // 2 + 1
    return 4 * width + _product_rows(width)
