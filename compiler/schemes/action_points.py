"""The points of an action's pass: how they are drawn, multiplied, kept and taken up again.

A pass multiplies its fresh points by every prime, but spares the one point that will give that prime's
kernel. So no kept point needs multiplying after a step, and a strategy multiplies only one of the twins.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

from ..algorithms.isogeny import CURVE
from ..algorithms.kept_points import KeptPoints
from ..algorithms.multiples import Multiples
from ..algorithms.rounds import chosen
from ..algorithms.sampling import Sampling
from ..algorithms.twins import POINT
from ..frontend.action import ActionSpec
from ..ir import statements as ir
from ..ir.numbers import Number, Var, equal
from ..ir.program import Procedure
from ..ir.statements import Call, Copy, If, Loop, Statement
from ..planner.csidh.prices import MOST_KEPT

Body = tuple[Statement, ...]

_KEPT, _K = Var("kept"), Var("k")
_PARTED = ir.Cell("parted", scope="common")  # the twins, and their curve


@dataclass(frozen=True)
class ActionPoints(ABC):
    """With `parts_twins`, each of the fresh twins is cleared by a task of its own."""

    spec: ActionSpec
    ways: int
    batched: bool = False
    most_kept: int = MOST_KEPT
    parts_twins: bool = False

    @abstractmethod
    def _side(self, unit: Number) -> Number:
        """Which of the twins gives the unit's next kernel."""

    @abstractmethod
    def _times(self, unit: Number) -> Body:
        """Within a multiplication, the prime of the unit's next step."""

    @abstractmethod
    def _clear(self, side: Number | None) -> Body:
        """Within a multiplication, every prime but those spared. It is of the twins, or of one side alone."""

    @property
    def twins(self) -> bool:
        return True

    @property
    def sides(self) -> int:
        return 1 + self.twins

    @property
    def stride(self) -> int:
        """The cells of the points at hand, which come first in `point`. A spare cell follows them."""
        return self.multiples.stride if self.twins else 1

    @property
    def most_points(self) -> int:
        return self.most_kept * self.stride * self.kept_points.spread

    @property
    def kept_points(self) -> KeptPoints:
        return KeptPoints(self.stride + 1, self.multiples.width)

    @cached_property
    def multiples(self) -> Multiples:
        return Multiples(self.ways, self.spec.primes, self.spec.cofactor)

    def _draw(self) -> Body:
        alone = self.multiples.pick(POINT[0], 0, 0) * (not self.twins and self.ways > 1)
        return Sampling(self.spec.p, self.multiples).draw(0), *alone

    def _multiplied(self, *factors: Statement, alone: bool = False) -> Body:
        return self.multiples.begin(0, 0, int(self.twins and not alone)), *factors, self.multiples.end()

    def _cleared(self, side: Number | None) -> Body:
        cofactor = self._multiplied(self.multiples.times_cofactor(), alone=side is not None)
        return *cofactor, *self._multiplied(*self._clear(side), alone=side is not None)

    def _begin(self) -> Body:
        if not self.parts_twins:
            return *self._draw(), *self._cleared(None)
        return (
            *self._draw(),
            *(s for side in (0, 1) for s in self.multiples.pick(_PARTED[side], 0, side)),
            Copy(_PARTED[2], CURVE),
            ir.Fork(2, Call("clear_side", (Var("count"),))),
            Copy(CURVE, _PARTED[2]),
            *self.multiples.fill(0, _PARTED[0]),
            *self.multiples.put(0, _PARTED[1], 1),
        )

    def _clear_side(self) -> Procedure:
        own = _PARTED[Var("side")]
        body = Copy(CURVE, _PARTED[2]), Copy(POINT[0], own), *self._cleared(Var("side")), Copy(own, POINT[0])
        return Procedure("clear_side", "One of the fresh twins, as a task.", ("side", "count"), body)

    def _remove(self, unit: Number, other: int = 0) -> Body:
        """Multiplies the one of the twins that holds the prime, or the other one."""
        multiples, side, spare = self.multiples, self._side(unit) ^ other, self.stride
        times = self._alone(spare, *self._times(unit))
        return *multiples.pick(POINT[spare], 0, side), *times, *multiples.put(0, POINT[spare], side)

    def _alone(self, slot: Number, *factors: Statement) -> Body:
        return self.multiples.begin(slot, slot, twins=0), *factors, self.multiples.end()

    def _pick(self, to: ir.Cell, unit: Number) -> Body:
        return self.multiples.pick(to, 0, self._side(unit)) if self.twins else (Copy(to, POINT[0]),)

    def _branch(self) -> Body:
        """A single leaf needs one point, on either side of the branch."""
        multiples, stack, spare = self.multiples, self.kept_points, POINT[self.stride]
        leaf, split, stop = Var("leaf"), Var("split"), Var("stop")
        later = Loop("k", split, stop, self._times(chosen(_K)))
        if not self.twins:
            return stack.push(_KEPT, POINT[0]), *self._alone(0, later)
        one = *self._pick(spare, chosen(split)), stack.push(_KEPT, spare)
        both = tuple(s for k in (0, 1) for s in (*multiples.pick(spare, 0, k), stack.push(_KEPT + k, spare)))
        to_leaf = (
            *self._pick(spare, chosen(leaf)),
            *self._alone(self.stride, later),
            *multiples.fill(0, spare),
        )
        to_many = (Loop("k", split, stop, self._remove(chosen(_K))),)
        return If(equal(split + 1, stop), one, both), If(equal(leaf + 1, split), to_leaf, to_many)

    def _resume(self) -> Body:
        multiples, stack, spare = self.multiples, self.kept_points, POINT[self.stride]
        if not self.twins:
            return (stack.pop(_KEPT, POINT[0]),)
        first = If(Var("points") - 1, (stack.pop(_KEPT, spare), *multiples.put(0, spare, 0)))
        return stack.pop(_KEPT + Var("points") - 1, spare), *multiples.fill(0, spare), first
