"""Whether twins have every prime of the list in their orders, by a product tree. All of it is public."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from ..ir.numbers import Integers, Secret, Var, choose, less
from ..ir.program import Procedure
from ..ir.statements import (
    Call,
    Cell,
    Copy,
    Declassify,
    Fork,
    Loop,
    Set,
    Statement,
    Test,
    While,
)
from .addition_chain import differential_chain
from .isogeny import CURVE
from .multiples import Multiples
from .twins import LINK
from .velu_shared import constant

FULL = Secret("full")

_ZERO = Secret("zero")
_HANDED = Cell("order_check", scope="common")  # the twins, their curve, and each task's answer


class _Edge(NamedTuple):
    """A level becomes itself or the one below, times the primes from `first` to `stop` - 1."""

    level: int
    source: int
    first: int
    stop: int


@dataclass(frozen=True)
class FullOrder:
    """`check` takes twins at point[0] whose cofactor is cleared, and sets FULL.

    If that is set, it leaves there the curve's point times all primes but the last. A point of full order
    never breaks an addition chain, since its order is a multiple of the chain's prime.
    """

    multiples: Multiples

    sizes = ((_HANDED.name, 5),)

    def check(self, forked: bool = False) -> Call:
        """Forked, each half of the tree is a task."""
        return Call("check_halves") if forked else Call("check_leaves", (0, len(self._leaves)))

    @property
    def cells(self) -> int:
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
        return (
            Procedure(
                "check_leaves", "Whether both twins have these primes.", ("leaf", "stop"), self._walk()
            ),
            Procedure("check_half", "Hands back a point that is finite if so.", ("task",), self._half()),
            Procedure("check_halves", "Whether both twins have all primes.", (), self._halves()),
        )

    def _walk(self) -> tuple[Statement, ...]:
        multiples, stride = self.multiples, self.multiples.stride
        leaf, edge, hopeful, k = map(Var, ("leaf", "edge", "hopeful", "k"))
        edges = [each for edges in self._leaves for each in edges]
        level, source, first, stop = (
            Integers(f"tree_{name}s", column)[edge]
            for name, column in zip(_Edge._fields, zip(*edges, strict=True), strict=True)
        )
        starts = Integers("tree_starts", tuple(accumulate(map(len, self._leaves), initial=0)))
        levels = Integers("leaf_levels", tuple(edges[-1].level for edges in self._leaves))
        follow = (
            multiples.begin(level * stride, source * stride, twins=1),
            Loop("k", first, stop, (multiples.times(k, guarded=0),)),
        )
        turn = (
            Loop("edge", starts[leaf], starts[leaf + 1], follow),
            Loop("k", 0, 2, (*multiples.pick(LINK[0], levels[leaf] * stride, k), *_require_finite(LINK[0]))),
            Declassify(hopeful, FULL, usually=1),
            Set(leaf, leaf + 1),
        )
        return Set(FULL, 1), Set(hopeful, 1), While(hopeful * less(leaf, Var("stop")), turn)

    def _half(self) -> tuple[Statement, ...]:
        multiples, task, split = self.multiples, Var("task"), self._leaves[0][0].first
        return (
            Copy(CURVE, _HANDED[2]),
            *multiples.fill(0, _HANDED[0]),
            *multiples.put(0, _HANDED[1], 1),
            Call("check_leaves", (task * split, choose(task, len(self._leaves), split))),
            *multiples.pick(LINK[0], 0, 0),
            constant(LINK[1], 1, 0),
            Copy(LINK[1], LINK[0], FULL),
            Copy(_HANDED[task + 3], LINK[1]),
        )

    def _halves(self) -> tuple[Statement, ...]:
        return (
            *(s for side in (0, 1) for s in self.multiples.pick(_HANDED[side], 0, side)),
            Copy(_HANDED[2], CURVE),
            Fork(2, Call("check_half")),
            Copy(CURVE, _HANDED[2]),
            *self.multiples.fill(0, _HANDED[4]),
            Set(FULL, 1),
            Loop("k", 3, 5, _require_finite(_HANDED[Var("k")])),
        )


def _require_finite(point: Cell) -> tuple[Statement, ...]:
    return Test(_ZERO, point, 1), Set(FULL, FULL & 1 - _ZERO)
