"""Reveals whether a step has succeeded, and counts the steps that each unit still needs."""

from dataclasses import dataclass

from ..ir.numbers import Integers, Number, Secret, Var, equal, less
from ..ir.statements import Declassify, If, Loop, Set, Statement
from .rounds import left

_UNIT = Var("unit")
_Body = tuple[Statement, ...]


@dataclass(frozen=True)
class Tries:
    """In a batch each instance has its own count, and left() is the largest.

    An instance whose step failed, or that has finished, must mask the step that the others take.
    """

    turns: tuple[int, ...]
    tolerances: tuple[int, ...]
    batched: bool

    @property
    def sizes(self) -> tuple[tuple[str, int], ...]:
        return (("owed", len(self.turns)),) * self.batched

    def start(self) -> Statement:
        turns = Integers("turns", self.turns)[_UNIT]
        counts = (left(_UNIT), Secret("owed", _UNIT))[: 1 + self.batched]
        return Loop("unit", 0, len(self.turns), tuple(Set(count, turns) for count in counts))

    def needed(self, unit: Number) -> Number:
        """Whether this instance needs a step of a unit that is in the pass."""
        return less(0, Secret("owed", unit)) if self.batched else 1

    def attempt(self, unit: Number, fine: Number, run: _Body, drop: _Body) -> _Body:
        """`fine` is revealed, so its chance must not depend on the key.

        Where a batch gives up a step that some instances could take, `drop` takes the unit's prime out of
        the kept points in place of `run`.
        """
        successes, failures, behind = Var("successes"), Var("failures"), Var("behind")
        lower = Set(left(unit), left(unit) - 1)
        if not self.batched:
            return Declassify(successes, fine, usually=1), If(successes, (*run, lower))
        owed, needed = Secret("owed", unit), self.needed(unit)
        count = (
            Set(owed, owed - (needed & fine)),
            Declassify(behind, equal(owed, left(unit)), usually=0),
            If(equal(behind, 0), (lower,)),
        )
        too_many = less(Integers("tolerances", self.tolerances)[unit], failures)
        return (
            Declassify(successes, needed & fine, usually=1),
            Declassify(failures, needed & 1 - fine, usually=0),
            If(successes, (If(too_many, drop, run + count),)),
        )
