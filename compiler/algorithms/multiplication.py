"""Multiplies a cell of the array `point` by a power of a public prime."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..formulas import escorted
from ..ir.numbers import Var
from ..ir.program import Procedure
from ..ir.statements import Call, Cell, Copy, Loop, Statement, apply
from ..ir.trace import trace, wide
from .addition_chain import DOUBLE, multiply_by
from .isogeny import CURVE

TARGET, SOURCE = Cell("point", Var("to")), Cell("point", Var("from"))

_ESCORT = Cell("escort")
_PARAMETERS = "to", "from", "times"
_WIDE_FORMULAS = {
    2: (escorted.escort_for_doubling, escorted.double),
    3: (escorted.escort_for_tripling, escorted.triple),
}


class _Method(NamedTuple):
    """`once` multiplies by the prime. `start` makes what it needs besides, and `end` leaves TARGET."""

    once: tuple[Statement, ...]
    start: tuple[Statement, ...] = ()
    end: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class Multiplication:
    """`once` takes SOURCE to its multiple in TARGET, in place of an addition chain."""

    prime: int
    ways: int
    once: tuple[Statement, ...] = ()

    def call(self, target: int, source: int, times: int, resumes: bool = False) -> Call:
        """It `resumes` if the source is the last result, and neither that nor the curve has changed."""
        return Call(self._name + "_further" * bool(resumes and self._method.start), (target, source, times))

    @cached_property
    def procedures(self) -> tuple[Procedure, ...]:
        name, method, (to, source, times) = self._name, self._method, map(Var, _PARAMETERS)
        summary = f"point[to] = [{self.prime}^times]point[from]."
        once = Procedure(f"{name}_once", f"One multiplication by {self.prime}.", _PARAMETERS[:2], method.once)
        body = Call(once.name, (to, source)), Loop("i", 1, times, (Call(once.name, (to, to)),)), *method.end
        if not method.start:
            return once, Procedure(name, summary, _PARAMETERS, body)
        further = Procedure(f"{name}_further", f"{summary} Its escort is at hand.", _PARAMETERS, body)
        started = *method.start, Call(further.name, (to, to, times))
        return once, further, Procedure(name, summary, _PARAMETERS, started)

    @property
    def _name(self) -> str:
        return f"multiply_{self.prime}"

    @cached_property
    def _method(self) -> _Method:
        if self.ways > 1 and self.prime in _WIDE_FORMULAS:
            start, once = (wide(trace(formula)) for formula in _WIDE_FORMULAS[self.prime])
            return _Method(
                (apply(once, _ESCORT, _ESCORT, width=2),),
                (apply(start, _ESCORT, SOURCE, CURVE, width=2),),
                (Copy(TARGET, _ESCORT, way=0),),
            )
        if self.prime == 3:
            start, once = (
                trace(f, "point", "escorting") for f in (escorted.escort_apart, escorted.triple_apart)
            )
            return _Method(
                (apply(once, TARGET, _ESCORT, SOURCE, _ESCORT),),
                (apply(start, TARGET, _ESCORT, SOURCE, CURVE),),
            )
        if self.prime == 2:
            return _Method((apply(DOUBLE, TARGET, SOURCE, CURVE),))
        return _Method(self.once or multiply_by(self.prime, TARGET, SOURCE, CURVE))
