"""The box of baby and giant steps in square-root Velu, by dot products unless the plan has trees.

Each way multiplies the quadratics of its own group of giants. The polynomials then travel round the ways,
and in each they meet the powers of that way's babies.
"""

from dataclasses import dataclass

from ..formulas import velu
from ..ir.kernel import Kernel
from ..ir.numbers import WAY, Number, Var, choose, equal, less, minimum
from ..ir.program import Procedure
from ..ir.statements import Apply, Call, Cell, Copy, If, Loop, Set, Statement, Sum, apply
from ..ir.trace import summed, trace
from .isogeny import CURVE
from .polynomials import HEAP
from .velu_multiples import MULTIPLE, STRIDE, WORK
from .velu_plan import LEAST_WORK_ROWS
from .velu_shared import (
    COUNT,
    CURVE_FACTORS,
    CURVE_PRODUCT,
    DEGREE,
    FACTORS,
    GIANTS,
    JOB,
    PAIRS,
    PLAN,
    PRODUCT,
    SCRATCH,
    TASK,
    Setting,
    constant,
)

_LOW, _HIGH, _VALUE, _SURPLUS = PAIRS[0], PAIRS[1], SCRATCH[2], SCRATCH[3]
_I, _J, _K, _AT, _ROW, _SIZE, _FIRST = map(Var, ("i", "j", "k", "at", "row", "size", "first"))
_Kernels = tuple[Kernel, Kernel]  # of a dot product's term, and the one that takes in its sum


@dataclass(frozen=True)
class Box:
    setting: Setting

    @property
    def array_sizes(self) -> tuple[tuple[str, int], ...]:
        group = self.setting.most("group")
        return (
            (WORK.name, max(self.setting.most("polynomial"), LEAST_WORK_ROWS)),
            (HEAP.name, self.setting.most("heap")),
            (GIANTS.name, 2 * group),
            (SCRATCH.name, 3 + self.setting.most("paired")),
            (self._table.name, self.setting.most("table")),
        )

    @property
    def procedures(self) -> tuple[Procedure, ...]:
        if not self.setting.most("giants"):
            return ()
        group = ("plan", "first", "size")
        return (
            Procedure("velu_babies", "Tabulates the baby steps' powers.", ("task", "plan"), self._babies()),
            Procedure("velu_box_curve", "A group's factors of the codomain.", group, self._curve()),
            Procedure("velu_box_point", "Those of image `at`.", (*group, "at", "lone"), self._point()),
            Procedure("velu_giants", "Takes in the giant steps, a group at a time.", JOB, self._giants()),
        )

    @property
    def _table(self) -> Cell:
        return self.setting.shared("powers")

    def _wide(self, kernel: Kernel, *cells: Cell) -> Apply:
        return apply(kernel, *cells, width=self.setting.machine.ways)

    def _sum(self, kernel: Kernel, *cells: Cell, paired: bool = True) -> Sum:
        """Over j, which counts a polynomial's rows, or if `paired` their pairs."""
        groups = [plan.group for _, plan in self.setting.plans if plan.paired == paired and not plan.cluster]
        terms = (self.setting["group"] + 1) // 2 if paired else _SIZE + 1
        return Sum("j", 0, terms, self._wide(summed(kernel, max(groups, default=1) + 1 >> paired), *cells))

    def _unless_trees(self, by_dot_products: Statement, name: str, *arguments: Number) -> If:
        return If(self.setting["trees"], (Call(name, (PLAN, *arguments)),), (by_dot_products,))

    def _rotate(self, cell: Cell) -> Copy:
        return Copy(cell, cell, way=(WAY + 1) % self.setting.machine.ways)

    def _own_rows(self, name: str) -> Number:
        tasks = self.setting.machine.tasks
        return (self.setting[name] + tasks - 1 - TASK) // tasks if tasks > 1 else self.setting[name]

    def _surplus(self, target: Cell, rows: Cell, at: Number) -> If:
        """What one side adds to a paired dot product."""
        total = self._sum(PRODUCT, target, rows[at + 2 * _J], rows[at + 2 * _J + 1])
        return If(self.setting["paired"], (total,))

    def _babies(self) -> tuple[Statement, ...]:
        """Row j of a table holds z^(2 group + 1) times b^2j and b^(2j + 1). Any surplus comes last."""
        setting, table, group = self.setting, self._table, self.setting["group"]
        progression, tasks = setting.progression, setting.machine.tasks
        low, high, rows = table[_AT + _J], table[_AT + group - _J], trace(velu.baby_rows, "first", "second")
        both, one = (self._wide(rows, other, low, _VALUE, MULTIPLE) for other in (high, _VALUE))
        middle = (
            self._wide(trace(velu.crossed_product), _VALUE, low, high),
            If(group - 2 * _J, (both,), (one,)),
        )
        tabulate = (
            If(_ROW, (progression.next_row(),)),
            Set(_AT, (_ROW * tasks + TASK) * setting["powers"]),
            self._wide(trace(velu.edwards_squares), table[_AT + 1], MULTIPLE),
            Loop("j", 1, group, (self._wide(PRODUCT, table[_AT + _J + 1], low, table[_AT + 1]),)),
            Loop("j", 1, group // 2 + 1, middle),
            self._wide(rows, table[_AT], table[_AT + group], table[_AT + group], MULTIPLE),
            self._surplus(table[_AT + group + 1], table, _AT),
        )
        keep_evens = If(1 - less(0, TASK), (Copy(setting.shared("evens"), STRIDE),))
        powers = Loop("row", 0, self._own_rows("babies"), tabulate)
        return *progression.odd_row(TASK, keep_evens), self._unless_trees(powers, "tree_babies")

    def _giants(self) -> tuple[Statement, ...]:
        setting, progression, group = self.setting, self.setting.progression, self.setting["group"]
        terms, rows = trace(velu.giant_terms, "scaled", "mixed"), self._own_rows("giants")
        gather = (
            If(_FIRST + _K, (progression.next_row(),)),
            self._wide(terms, GIANTS[2 * _K], GIANTS[2 * _K + 1], MULTIPLE, CURVE),
        )
        arguments = PLAN, _FIRST * setting.machine.tasks + TASK, _SIZE
        point_terms = trace(velu.point_terms, "squared", "twisted")
        dots = Call("velu_box_point", (*arguments, _I, setting.lone * equal(_I + 1, COUNT)))
        push = (
            apply(
                point_terms, SCRATCH[0], SCRATCH[1], setting.point(_I), CURVE, width=setting.machine.spread
            ),
            self._unless_trees(dots, "tree_point", _SIZE, _I),
        )
        each_group = (
            Set(_FIRST, Var("group") * group),
            Set(_SIZE, minimum(rows - _FIRST, group)),
            Loop("k", 0, _SIZE, gather),
            self._unless_trees(Call("velu_box_curve", arguments), "tree_curve", _SIZE),
            Loop("i", 0, COUNT, push),
        )
        return (
            Copy(STRIDE, setting.shared("evens"), way=setting.machine.ways - 1),
            progression.scale_stride(setting["babies"]),
            Copy(MULTIPLE, STRIDE),
            *progression.odd_row(TASK),
            Loop("group", 0, (rows + group - 1) // group, each_group),
        )

    def _curve(self) -> tuple[Statement, ...]:
        make = self._wide(trace(velu.curve_quadratic, "low", "high"), _LOW, _HIGH, *self._giant)
        term = self._wide(summed(PRODUCT, 2), WORK[_J], PAIRS[_I], WORK[_J - _I])
        times = Loop("j", 0, _K + 2, (Sum("i", equal(_J, _K + 1), 2 - equal(_J, 0), term),), downwards=True)
        plain = trace(velu.even_product), CURVE_PRODUCT
        paired = trace(velu.paired_even_product), trace(velu.take_paired_values)
        return self._polynomial(make, 1, times), *self._values(CURVE_FACTORS, plain, paired)

    def _point(self) -> tuple[Statement, ...]:
        """The points of a cell take turns in each way."""
        quadratic, spread = trace(velu.point_quadratic, "low", "high"), self.setting.machine.spread
        make = self._wide(quadratic, _LOW, _HIGH, *self._giant, SCRATCH[0], SCRATCH[1])
        ends = trace(velu.times_quadratic_ends, "lowest", "highest")
        middle = self._wide(trace(velu.times_quadratic), WORK[_J], WORK[_J - 1], WORK[_J], _LOW, _HIGH)
        times = (
            self._wide(ends, WORK[_K + 2], WORK[_K + 1], WORK[0], WORK[_K], _LOW, _HIGH),
            Loop("j", 1, _K + 1, (middle,), downwards=True),
            Copy(WORK[0], WORK[_K + 2]),
        )
        plain = PRODUCT, trace(velu.take_parts)
        paired = trace(velu.paired_product), trace(velu.take_paired_parts)
        turn = self._polynomial(make, 0, *times), *self._values(FACTORS[_AT], plain, paired)
        if spread == 1:
            return turn
        onward = If(1 - Var("lone"), tuple(map(self._rotate, (SCRATCH[0], SCRATCH[1], FACTORS[_AT]))))
        return (Loop("turn", 0, choose(Var("lone"), 1, spread), (*turn, onward)),)

    @property
    def _giant(self) -> tuple[Cell, Cell]:
        return GIANTS[2 * _K], GIANTS[2 * _K + 1]

    def _polynomial(self, make: Apply, second_slot: int, *times: Statement) -> Statement:
        """The product of a group's quadratics, in WORK. A giant that is beyond the kernel brings a 1."""
        machine = self.setting.machine
        block, first = 4 * machine.ways * self.setting["babies"], (_FIRST + _K * machine.tasks) * machine.ways
        spare = less(DEGREE, block * (first + 1 + WAY))
        mask = (
            constant(_VALUE, 1, second_slot),
            Copy(_LOW, _VALUE, spare),
            constant(_VALUE, 0, 0),
            Copy(_HIGH, _VALUE, spare),
        )
        body = (
            make,
            If(less(self.setting["low"], block * (first + machine.ways)), mask),
            If(_K, times, (Copy(WORK[0], _LOW), Copy(WORK[1], _HIGH))),
        )
        return Loop("k", 0, _SIZE, body)

    def _values(self, factors: Cell, plain: _Kernels, paired: _Kernels) -> tuple[Statement, ...]:
        """Multiplies the polynomial's values at all babies into the factors."""
        setting, table = self.setting, self._table
        size, at, ways = setting["group"] + 1, _ROW * setting["powers"], setting.machine.ways
        twos = WORK[2 * _J], WORK[2 * _J + 1], table[at + 2 * _J], table[at + 2 * _J + 1]
        in_twos = (
            self._sum(paired[0], _VALUE, *twos),
            self._wide(paired[1], factors, factors, _VALUE, _SURPLUS, table[at + size]),
        )
        in_ones = (
            self._sum(plain[0], _VALUE, WORK[_J], table[at + _J], paired=False),
            self._wide(plain[1], factors, factors, _VALUE),
        )
        pad = If(setting["paired"], (Loop("j", _SIZE + 1, size, (constant(WORK[_J], 0, 0),)),))
        surplus = self._surplus(_SURPLUS, WORK, 0)
        dots = Loop("row", 0, setting["babies"], (If(setting["paired"], in_twos, in_ones),))
        if ways == 1:
            return pad, surplus, dots
        rows = Loop("j", 0, _SIZE + 1, (self._rotate(WORK[_J]),))
        onward = If(Var("hop"), (rows, If(setting["paired"], (self._rotate(_SURPLUS),))))
        return pad, surplus, Loop("hop", 0, ways, (onward, dots, self._rotate(factors)))
