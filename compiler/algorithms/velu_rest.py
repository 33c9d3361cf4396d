"""Velu's own formulas for the multiples that no box covers, and the way from all factors to the results."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..formulas import isogenies
from ..ir.kernel import Kernel
from ..ir.numbers import WAY, Number, Secret, Var, equal, less, minimum
from ..ir.program import Procedure
from ..ir.statements import Apply, Call, Cell, Copy, If, Loop, Set, Statement, apply
from ..ir.trace import trace
from .isogeny import CURVE
from .velu_multiples import MULTIPLE, PREVIOUS, WORK
from .velu_shared import (
    COUNT,
    CURVE_FACTORS,
    CURVE_PRODUCT,
    DEGREE,
    FACTORS,
    JOB,
    PAIRS,
    PLAN,
    PRODUCT,
    SQUARES,
    START,
    TASK,
    Setting,
    constant,
)

CODOMAIN = Cell("codomain")
_LEFT = Secret("velu_left")  # multiples outside the box
_I, _ROW, _BIT = Var("i"), Var("row"), Var("bit")


@dataclass(frozen=True)
class Rest:
    setting: Setting
    real: Number

    @property
    def procedures(self) -> tuple[Procedure, ...]:
        images = ("plan", "start", "count")
        return (
            Procedure("velu_rest", "The factors of the multiples outside the box.", JOB, self._rest()),
            Procedure("velu_codomain", "The codomain, from its factors.", ("plan",), self._codomain()),
            Procedure("velu_images", "The images, from their factors.", images, self._images()),
        )

    def power_alone(self, target: Cell) -> tuple[Statement, ...]:
        """The codomain as it would be without any factors. It need not wait for them."""
        return constant(CURVE_FACTORS, 1, 1), Call("velu_codomain", (PLAN,)), Copy(target, CODOMAIN)

    def codomain_from(self, power_alone: Cell) -> tuple[Statement, ...]:
        base, power = WORK[0], WORK[1]
        return (
            *self._folded(CURVE_FACTORS, 1),
            apply(trace(isogenies.edwards), base, power_alone),
            apply(SQUARES, power, CURVE_FACTORS),
            apply(SQUARES, power, power),
            apply(trace(isogenies.velu_curve), CODOMAIN, power, base),
        )

    def _rest(self) -> tuple[Statement, ...]:
        """MULTIPLE holds the first row."""
        setting, machine, progression = self.setting, self.setting.machine, self.setting.progression
        block = 2 * machine.ways * setting["babies"]
        leave_box = Set(_LEFT, _LEFT - block * less(2 * block * (_I + 1), DEGREE))
        first = equal(_ROW, 0) if machine.tasks == 1 else 0
        sums, times_sums = trace(isogenies.kernel_sums), trace(isogenies.velu_curve_next)
        take = (
            self._take(apply(sums, CURVE_FACTORS, MULTIPLE), times_sums, first, WAY),
            *(
                self._turn(turn, first, machine.spread, 0, COUNT - setting.lone)
                for turn in range(machine.spread)
            ),
            If(setting.lone, (self._turn(0, first, 1, COUNT - 1, COUNT),)),
        )
        each_row = (
            If(equal(_ROW, 1), (progression.second_row(),)),
            If(less(1, _ROW), (progression.next_row(),)),
            If(equal(_ROW % machine.tasks, TASK) if machine.tasks > 1 else 1, take),
        )
        ones = constant(CURVE_FACTORS, 1, 1), Loop("i", 0, COUNT, (constant(FACTORS[_I], 1, 1),))
        unstarted = equal(setting["rest"], 0) if machine.tasks == 1 else 1
        return (
            Set(_LEFT, DEGREE >> 1),
            Loop("i", 0, machine.ways * setting["giants"], (leave_box,)),
            If(unstarted, ones),
            Loop("row", 0, (setting["rest"] + machine.ways - 1) // machine.ways, each_row),
        )

    def _turn(self, turn: int, first: Number, spread: int, *cells: Number) -> Statement:
        """The points of a cell meet the same multiples, so a row lasts for as many turns."""
        ways = self.setting.machine.ways
        way, multiple = turn * ways // spread + WAY // spread, PAIRS[0] if spread > 1 else MULTIPLE
        start = apply(trace(isogenies.velu_start), FACTORS[_I], self.setting.point(_I), multiple)
        push = self._take(start, trace(isogenies.velu_next), 0 if turn else first, way)
        deal = (Copy(multiple, MULTIPLE, way=way),) if spread > 1 else ()
        body = *deal, Loop("i", cells[0], cells[1], (push,))
        return If(less(_ROW * ways + turn * ways // spread, self.setting["rest"]) if turn else 1, body)

    def _take(self, start: Apply, extend: Kernel, first: Number, way: Number) -> Statement:
        """Starts or extends some factors, by mask if a multiple may be a spare one."""
        (factors,), ways = start.outputs, self.setting.machine.ways

        def into(target: Cell) -> Statement:
            later = Apply(extend, (target,), (factors, *start.inputs), ways)
            return If(first, (replace(start, outputs=(target,), width=ways),), (later,))

        offered = _spare_cell(factors)
        taken = Copy(factors, offered, less(_ROW * ways + way, _LEFT))
        masked = into(offered), If(first, (constant(factors, 1, 1),)), taken
        return If(less(self.setting["sure"], (_ROW + 1) * ways), masked, (into(factors),))

    def _folded(self, factors: Cell, spread: int) -> Iterator[Statement]:
        """Multiplies together the ways that belong to one point."""
        half, upper = self.setting.machine.ways // 2, _spare_cell(factors)
        product = CURVE_PRODUCT if factors == CURVE_FACTORS else PRODUCT
        while half >= spread:
            lower = Copy(factors, factors, way=WAY % half)
            multiply = apply(product, factors, factors, upper, width=half)
            both = Copy(upper, factors, way=WAY % half + half), lower, multiply
            yield If(less(2 * half // spread + 1, self.setting["high"]), both, (lower,))
            half //= 2

    def _images(self) -> tuple[Statement, ...]:
        lone = self.setting.lone
        spread_out = Loop("i", 0, COUNT - lone, self._image(self.setting.machine.spread))
        return spread_out, If(lone, (Loop("i", COUNT - 1, COUNT, self._image(1)),))

    def _image(self, spread: int) -> tuple[Statement, ...]:
        point, factors = Cell("point", START + _I), FACTORS[_I]
        always = self.real == 1
        image = apply(
            trace(isogenies.velu_image), point if always else PREVIOUS, point, factors, width=spread
        )
        keep = () if always else (Copy(point, PREVIOUS, self.real),)
        return *self._folded(factors, spread), image, *keep

    def _codomain(self) -> tuple[Statement, ...]:
        """(A + 2 : A - 2) becomes its power times the factors' eighth power; both share their squarings."""
        setting, factors, edwards = self.setting, CURVE_FACTORS, trace(isogenies.edwards)
        base, power, other = WORK[0], WORK[1], WORK[2]
        top, take_factors = setting["top"], apply(CURVE_PRODUCT, power, power, factors)
        shorter = constant(other, 1, 1), Copy(power, other, 1 - (DEGREE >> top))
        begin = (
            Copy(power, base),
            If(less(top, setting["hidden"]), shorter),
            If(equal(top, 3), (take_factors,)),
        )
        by_mask = apply(CURVE_PRODUCT, other, power, base), Copy(power, other, DEGREE >> _BIT & 1)
        in_public = If(setting["high"] >> _BIT & 1, (apply(CURVE_PRODUCT, power, power, base),))
        each_bit = (
            apply(SQUARES, power, power),
            If(equal(_BIT, 3), (take_factors,)),
            If(less(_BIT, setting["hidden"]), by_mask, (in_public,)),
        )
        return (
            *(self._folded(factors, 1) if setting.machine.tasks == 1 else ()),
            apply(edwards, base, CURVE),
            If(less(top, 3), (Copy(power, factors),), begin),
            Loop("bit", 1, top + 3 - minimum(top, 3), each_bit, downwards=True),
            apply(trace(isogenies.velu_curve), CODOMAIN, power, base),
        )


def _spare_cell(factors: Cell) -> Cell:
    """One whose values are no larger than the factors' own."""
    return WORK[0] if factors == CURVE_FACTORS else PAIRS[1]
