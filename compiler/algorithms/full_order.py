"""Whether twins have every prime of the list in their orders, by a product tree. All of it is public."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from ..formulas import pairs
from ..ir.numbers import Integers, Secret, Var, equal
from ..ir.program import Procedure
from ..ir.statements import Call, Declassify, Fetch, If, Loop, Set, Statement, Test, While, apply
from ..ir.trace import trace
from .addition_chain import differential_chain
from .multiples import ZERO_AND_ONE, Multiples
from .twins import LINK, POINT

FULL = Secret("full")
CHECK_ORDERS = Call("check_orders")

_ZERO = Secret("zero")
_LEAST_RARE_PRIME = 100


class _Edge(NamedTuple):
    """A level becomes itself or the one below, times the primes from `first` to `stop` - 1."""

    level: int
    source: int
    first: int
    stop: int


@dataclass(frozen=True)
class FullOrder:
    """CHECK_ORDERS takes twins at point[0] whose cofactor is cleared, and sets FULL.

    If that is set, it leaves them multiplied by all primes but the last. A point of full order never breaks
    an addition chain, since its order is a multiple of the chain's prime.
    """

    multiples: Multiples

    @property
    def cells(self) -> int:
        return self._witness + self.multiples.stride

    @cached_property
    def _witness(self) -> int:
        """The slot whose Z is the product of the leaves' Z."""
        return (max(edge.level for edges in self._leaves for edge in edges) + 1) * self.multiples.stride

    @cached_property
    def _leaves(self) -> list[list[_Edge]]:
        """The edges that lead to each leaf from the one before. Small primes, which fail most, come first."""
        costs = list(
            accumulate((len(differential_chain(ell)) + 1 for ell in self.multiples.primes), initial=0)
        )

        def below(level: int, first: int, stop: int, edges: list[_Edge]) -> Iterator[list[_Edge]]:
            if stop - first == 1:
                yield edges or [_Edge(0, 0, 0, 0)]
                return
            split = min(range(first + 1, stop), key=lambda k: abs(2 * costs[k] - costs[first] - costs[stop]))
            yield from below(level + 1, first, split, [*edges, _Edge(level + 1, level, split, stop)])
            yield from below(level, split, stop, [_Edge(level, level, first, split)])

        return list(below(0, 0, len(costs) - 1, []))

    @property
    def procedures(self) -> tuple[Procedure, ...]:
        multiples, stride, primes = self.multiples, self.multiples.stride, self.multiples.primes
        leaf, edge, hopeful, k = map(Var, ("leaf", "edge", "hopeful", "k"))
        edges = [each for edges in self._leaves for each in edges]
        level, source, first, stop = (
            Integers(f"tree_{name}s", column)[edge]
            for name, column in zip(_Edge._fields, zip(*edges, strict=True), strict=True)
        )
        starts = Integers("tree_starts", tuple(accumulate(map(len, self._leaves), initial=0)))
        levels = Integers("leaf_levels", tuple(edges[-1].level for edges in self._leaves))
        checks = Integers(
            "leaf_checks", tuple(int(ell < _LEAST_RARE_PRIME or ell == primes[-1]) for ell in primes)
        )
        follow = (
            multiples.begin(level * stride, source * stride, twins=1),
            Loop("k", first, stop, (multiples.times(k, guarded=0),)),
        )
        witness, reached = POINT[self._witness + k], POINT[levels[leaf] * stride + k]
        note = apply(trace(pairs.product), witness, witness, reached, width=multiples.width)
        test = (
            *multiples.pick(LINK[0], self._witness, k),
            Test(_ZERO, LINK[0], 1),
            Set(FULL, FULL & 1 - _ZERO),
        )
        turn = (
            Loop("edge", starts[leaf], starts[leaf + 1], follow),
            Loop("k", 0, stride, (note,)),
            If(checks[leaf], (Loop("k", 0, 2, test), Declassify(hopeful, FULL, usually=1))),
            Set(leaf, leaf + 1),
        )
        body: tuple[Statement, ...] = (
            Loop("k", 0, stride, (Fetch(witness, ZERO_AND_ONE, 1, 1),)),
            Set(FULL, 1),
            Set(leaf, 0),
            Set(hopeful, 1),
            While(hopeful * (1 - equal(leaf, len(primes))), turn),
        )
        return (
            Procedure(
                CHECK_ORDERS.procedure, "Whether no prime is missing from the twins' orders.", (), body
            ),
        )
