"""Isogenies of any odd prime degree: one set of procedures, which a table of plans steers.

A call reads KERNEL and CURVE, which are the same in all ways, replaces some cells of `point` by their images
and writes CODOMAIN. With a kernel of another order it does the same work, and the results mean nothing.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from ..ir.numbers import Number, Secret, Var, equal, minimum
from ..ir.program import Procedure
from ..ir.statements import Call, Cell, Copy, Fork, If, Loop, Set, Statement, apply
from .isogeny import CURVE, KERNEL
from .velu_box import Box
from .velu_multiples import MULTIPLE
from .velu_plan import (
    FIXED_ROWS,
    MOST_CELLS_PLANNED,
    USUAL_WEIGHTS,
    Machine,
    Plan,
    Weights,
    best_offer,
    priced,
)
from .velu_rest import CODOMAIN, Rest
from .velu_shared import (
    COUNT,
    CURVE_FACTORS,
    CURVE_PRODUCT,
    DEGREE,
    FACTORS,
    JOB,
    LONE,
    OF_JOB,
    PAIRS,
    PLAN,
    PRODUCT,
    START,
    TASK,
    Setting,
)
from .velu_trees import Trees

__all__ = ["CODOMAIN", "DEGREE", "Velu"]

_I = Var("i")


@dataclass(frozen=True)
class Velu:
    """Each entry of `degrees` is a public case. If it has several primes, the secret DEGREE says which.

    A call pushes at most `points` cells, and way w of each holds its point number w % `spread`. Where the
    flag `real` is clear they stay as they are. `rows` limits the cells that all this adds to a program, as
    far as Velu's own formulas allow. `tasks` share each isogeny; the last also runs `aside`, on MULTIPLE =
    KERNEL. `plans` for the entries replace the choice by cost.
    """

    degrees: tuple[tuple[int, ...], ...]
    ways: int
    points: int
    spread: int = 1
    real: Number = 1
    rows: int | None = None
    weights: Weights = USUAL_WEIGHTS
    tasks: int = 1
    aside: tuple[Statement, ...] = ()
    plans: tuple[Plan, ...] = ()

    DEGREE: ClassVar[Secret] = DEGREE
    CODOMAIN: ClassVar[Cell] = CODOMAIN

    def call(self, entry: Number, start: Number, stop: Number, lone: Number = 0) -> Call:
        """With `lone`, the last cell has one point in all its ways, and takes less time than a spread one."""
        return Call("velu", (entry, start, stop, lone))

    def forks(self, entry: int, start: int, stop: int) -> tuple[tuple[Call, ...], ...]:
        """The calls that run side by side in that call."""
        plan = entry * self._classes + min(stop - start, self._classes - 1)
        jobs = ("velu_baby_task", (plan,)), ("velu_giant_task", (plan, start, stop - start))
        shared = jobs if self.tasks > 1 else ()
        return tuple(tuple(Call(name, (task, *job)) for task in range(self.tasks)) for name, job in shared)

    def plan_for(self, entry: int, cells: int) -> Plan:
        planned = min(cells, self._classes - 1)
        return (
            self.plans[entry] if self.plans else best_offer(self.degrees[entry], planned, self.machine).plan
        )

    def cost(self, entry: int, cells: int) -> int:
        return priced(self.plan_for(entry, cells), self.degrees[entry], self.machine).cost(cells)

    @cached_property
    def machine(self) -> Machine:
        rows = None if self.rows is None else self.rows - self.points
        return Machine(self.ways, self.spread, rows, self.weights, self.tasks)

    @property
    def array_sizes(self) -> tuple[tuple[str, int], ...]:
        cells, shared = max(self.points, 1), self._setting.shared
        common = (shared("points").name, cells), (shared("results").name, self.tasks * (self.points + 1))
        return (PAIRS.name, 2), (FACTORS.name, cells), *Box(self._setting).array_sizes, *common

    @property
    def rows_used(self) -> int:
        """At most, with one task."""
        return FIXED_ROWS + max(self.points, 1) + sum(size for _, size in Box(self._setting).array_sizes)

    @cached_property
    def procedures(self) -> tuple[Procedure, ...]:
        setting = self._setting
        body = (
            Set(COUNT, Var("stop") - START),
            If(self.spread - 1, (Set(LONE, Var("lone")),)),
            Set(PLAN, Var("entry") * self._classes + minimum(COUNT, self._classes - 1)),
            If(equal(setting["low"], setting["high"]), (Set(DEGREE, setting["low"]),)),
            *(self._in_tasks() if self.tasks > 1 else self._alone()),
            Call("velu_images", (PLAN, START, COUNT)),
        )
        summary = "One isogeny: the images of point[start..stop), and the codomain."
        return (
            *setting.progression.procedures,
            *Trees(setting).procedures,
            *Box(setting).procedures,
            *self._rest.procedures,
            *(self._task_procedures() if self.tasks > 1 else ()),
            Procedure("velu", summary, ("entry", "start", "stop", "lone"), body),
        )

    @property
    def _classes(self) -> int:
        return 1 if self.plans else min(self.points, MOST_CELLS_PLANNED) + 1

    @cached_property
    def _setting(self) -> Setting:
        cases = ((entry, cells) for entry in range(len(self.degrees)) for cells in range(self._classes))
        return Setting(self.machine, tuple((self.degrees[case[0]], self.plan_for(*case)) for case in cases))

    @property
    def _rest(self) -> Rest:
        return Rest(self._setting, self.real)

    def _alone(self) -> tuple[Statement, ...]:
        return (
            Set(TASK, 0),
            *self._first_half(KERNEL),
            *self._second_half(KERNEL),
            Call("velu_codomain", (PLAN,)),
        )

    def _first_half(self, kernel: Cell) -> tuple[Statement, ...]:
        return (If(self._setting["giants"], (Copy(MULTIPLE, kernel), Call("velu_babies", (TASK, PLAN)))),)

    def _second_half(self, kernel: Cell) -> tuple[Statement, ...]:
        setting = self._setting
        plain = Copy(MULTIPLE, kernel), setting.progression.first_row(setting["rest"])
        return (
            If(setting["giants"], (Copy(MULTIPLE, setting.shared("evens")),), plain),
            Call("velu_rest", OF_JOB),
            If(setting["giants"], (Call("velu_giants", OF_JOB),)),
        )

    def _results(self) -> tuple[tuple[Cell, Cell], tuple[Cell, Cell]]:
        """The factors of the codomain and of image i, each with where a task leaves its share."""
        results = self._setting.shared("results")
        return (CURVE_FACTORS, results[TASK]), (FACTORS[_I], results[(_I + 1) * self.tasks + TASK])

    def _task_procedures(self) -> tuple[Procedure, ...]:
        kernel, curve = self._setting.shared("kernel"), self._setting.shared("curve")
        aside = If(equal(TASK, self.tasks - 1) if self.aside else 0, (Copy(MULTIPLE, kernel), *self.aside))
        of_curve, of_point = (Copy(result, factors) for factors, result in self._results())
        power = If(
            equal(TASK, 0 if self.aside else self.tasks - 1),
            self._rest.power_alone(self._setting.shared("power")),
        )
        first = Copy(CURVE, curve), *self._first_half(kernel), aside, power
        second = Copy(CURVE, curve), *self._second_half(kernel), of_curve, Loop("i", 0, COUNT, (of_point,))
        return (
            Procedure("velu_baby_task", "One task's share of the baby steps.", ("task", "plan"), first),
            Procedure("velu_giant_task", "One task's share of the factors.", JOB, second),
        )

    def _in_tasks(self) -> tuple[Statement, ...]:
        kernel, curve = self._setting.shared("kernel"), self._setting.shared("curve")
        of_curve, of_point = (
            If(TASK, (apply(product, factors, factors, result, width=self.ways),), (Copy(factors, result),))
            for product, (factors, result) in zip((CURVE_PRODUCT, PRODUCT), self._results(), strict=True)
        )
        return (
            Copy(kernel, KERNEL),
            Copy(curve, CURVE),
            Loop("i", 0, COUNT, (Copy(self._setting.point(_I), Cell("point", START + _I)),)),
            Fork(self.tasks, Call("velu_baby_task", (PLAN,))),
            Fork(self.tasks, Call("velu_giant_task", OF_JOB[1:])),
            Copy(CURVE, curve),
            Loop("task", 0, self.tasks, (of_curve, Loop("i", 0, COUNT, (of_point,)))),
            *self._rest.codomain_from(self._setting.shared("power")),
        )
