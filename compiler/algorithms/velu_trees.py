"""The box of baby and giant steps in square-root Velu, by product trees and scaled remainder trees.

The babies' squares B form clusters, two to a row. Each node of a cluster's tree holds the G for which
1 - x G(x) is the product of its 1 - B x, and the root has the series of 1 / (1 - x G) beside it. One middle
product takes a polynomial to the root, and two more from each node to its children. A leaf gets its value.
All of that serves the codomain and every point. It runs in one way and one task.
"""

from dataclasses import dataclass

from ..formulas import polynomials as formulas
from ..formulas import velu
from ..ir.kernel import Kernel
from ..ir.numbers import Number, Secret, Var, equal, less, minimum
from ..ir.program import Procedure
from ..ir.statements import Call, Cell, If, Loop, Set, Statement, While, apply
from ..ir.trace import trace
from . import polynomials
from .affine import make_affine
from .polynomials import (
    ADDED,
    HEAP,
    SUBTRACTED,
    T,
    clear,
    copy,
    dot,
    each,
    middle_product,
    multiply,
)
from .velu_multiples import MULTIPLE
from .velu_shared import CURVE_FACTORS, FACTORS, GIANTS, PLAN, SCRATCH, SQUARES, Setting, constant

_AT, _FIRST, _SIZE, _TABLE, _PAIR, _NODE = map(Var, ("at", "first", "size", "table", "pair", "node"))
_WIDTH, _LEVEL, _DONE, _MORE, _J = map(Var, ("width", "level", "done", "more", "j"))


@dataclass(frozen=True)
class Trees:
    """HEAP holds the babies, then each pair of clusters' levels and series, and then the work in hand."""

    setting: Setting

    @property
    def procedures(self) -> tuple[Procedure, ...]:
        if not self.setting.most("cluster"):
            return ()
        node, table, values = (
            ("at", "first", "size"),
            ("plan", "table"),
            ("plan", "table", "at", "size", "slot"),
        )
        curve = self._values(trace(formulas.take_two_values), CURVE_FACTORS)
        image = self._values(trace(formulas.take_two_images), FACTORS[_AT], HEAP[self._babies_of_pair + T])
        return (
            *polynomials.procedures(self._most_terms),
            Procedure("tree_levels", "The product trees of two clusters.", table, self._levels()),
            Procedure("tree_series", "The reciprocals of their roots.", table, self._series()),
            Procedure("tree_babies", "The baby steps and their trees.", ("plan",), self._babies()),
            Procedure("tree_descend", "A polynomial's values at two clusters.", values, self._descend()),
            Procedure("tree_curve_node", "The giants' polynomials for the codomain.", node, _curve_node()),
            Procedure("tree_point_node", "The giants' polynomial for a point.", node, _point_node()),
            Procedure("tree_curve", "A group's factors of the codomain.", ("plan", "size"), curve),
            Procedure("tree_point", "Those of image `at`.", ("plan", "size", "at"), image),
        )

    @property
    def _most_terms(self) -> int:
        return self.setting.most("series")

    @property
    def _babies_of_pair(self) -> Number:
        return _PAIR * self.setting["cluster"]

    def _table(self, pair: Number) -> Number:
        setting = self.setting
        return setting["babies"] // 2 + pair * (
            setting["cluster"] * (setting["depth"] + 1) + setting["series"]
        )

    @property
    def _pairs(self) -> Number:
        return self.setting["pairs"]

    @property
    def _free(self) -> Number:
        return self._table(self._pairs)

    def _level(self, level: Number) -> Number:
        """The leaves are level 0, and the series follows the root."""
        return _TABLE + level * self.setting["cluster"]

    def _babies(self) -> tuple[Statement, ...]:
        """Affine babies make the nodes monic, and so of a size that halves evenly."""
        setting, progression, row = self.setting, self.setting.progression, Var("row")
        walk = If(row, (progression.next_row(),)), apply(trace(formulas.edwards_point), HEAP[row], MULTIPLE)
        tables = (
            Set(_TABLE, self._table(_PAIR)),
            each(setting["cluster"], SQUARES, _TABLE + T, self._babies_of_pair + T),
            Call("tree_levels", (PLAN, _TABLE)),
            Call("tree_series", (PLAN, _TABLE)),
        )
        return (
            Loop("row", 0, setting["babies"], walk),
            *make_affine(HEAP.name, setting["babies"], Secret("velu_finite")),
            each(setting["babies"] // 2, trace(formulas.first_slots), T, 2 * T, 2 * T + 1),
            Loop("pair", 0, self._pairs, tables),
        )

    def _each_node(self, *body: Statement, downwards: bool = False) -> Loop:
        """Of those above the leaves. Its children have `width` babies each, and start at baby `first`."""
        nodes = Loop(
            "node", 0, self.setting["cluster"] // (2 * _WIDTH), (Set(_FIRST, 2 * _WIDTH * _NODE), *body)
        )
        return Loop("level", 0, self.setting["depth"], (Set(_WIDTH, 1 << _LEVEL), nodes), downwards)

    def _levels(self) -> tuple[Statement, ...]:
        """G = G1 + G2 - x G1 G2."""
        children, parent = self._level(_LEVEL) + _FIRST, self._level(_LEVEL + 1) + _FIRST
        node = self._each_node(
            copy(2 * _WIDTH, self._free, children),
            multiply(self._free, _WIDTH),
            each(_WIDTH, ADDED, parent + T, children + T, children + _WIDTH + T),
            clear(parent + _WIDTH, parent + 2 * _WIDTH),
            each(2 * _WIDTH - 1, SUBTRACTED, parent + 1 + T, parent + 1 + T, self._free + T),
        )
        return (node,)

    def _series(self) -> tuple[Statement, ...]:
        """The first terms by their recurrence, and then Newton's doubling."""
        size, length, free = self.setting["cluster"], self.setting["series"], self._free
        root, series = self._level(self.setting["depth"]), self._level(self.setting["depth"] + 1)
        recurrence = dot(self._most_terms, 0, T, series + T, root + _J, series + T - 1 - _J)
        backwards = free + _MORE + 2 * size - 2 - T
        error = dot(self._most_terms, T, size, backwards, root + _J, series + _DONE + T - 1 - _J)
        double = (
            Set(_MORE, minimum(_DONE, length - _DONE)),
            clear(free, free + size - 1),
            copy(_MORE, free + size - 1, series),
            Loop("t", 0, size, (error,)),
            middle_product(free, _MORE, size),
            copy(_MORE, series + _DONE, free),
            Set(_DONE, _DONE + _MORE),
        )
        start = constant(HEAP[series], 1, 1), Loop("t", 1, size, (recurrence,)), Set(_DONE, size)
        return *start, While(less(_DONE, length), double)

    def _descend(self) -> tuple[Statement, ...]:
        """One slot of the polynomial at the start of the free rows leaves its values from HEAP[at] on."""
        cluster, terms, polynomial = self.setting["cluster"], _SIZE + 1, self._free + T
        slots = (trace(formulas.second_slots), trace(formulas.first_slots))
        node, children = _AT + _FIRST, self._level(_LEVEL) + _FIRST
        left, right = _AT + cluster, _AT + cluster + _WIDTH

        def child(at: Number, sibling: Number) -> tuple[Statement, ...]:
            operands = copy(2 * _WIDTH - 1, at, node + 1), copy(_WIDTH, at + 2 * _WIDTH - 1, sibling)
            return *operands, middle_product(at, _WIDTH, _WIDTH)

        return (
            If(Var("slot"), *((each(terms, slot, _AT + T, polynomial, polynomial),) for slot in slots)),
            clear(_AT + terms, _AT + terms + cluster - 1),
            copy(terms, _AT + terms + cluster - 1, self._level(self.setting["depth"] + 1)),
            middle_product(_AT, cluster, terms),
            self._each_node(
                *child(left, children + _WIDTH),
                *child(right, children),
                each(_WIDTH, SUBTRACTED, node + _WIDTH + T, node + T, right + T),
                each(_WIDTH, SUBTRACTED, node + T, node + T, left + T),
                downwards=True,
            ),
        )

    def _values(self, take: Kernel, factors: Cell, *babies: Cell) -> tuple[Statement, ...]:
        cluster, first = self.setting["cluster"], self._free + _SIZE + 1
        values = first, first + cluster
        descents = (
            Call("tree_descend", (PLAN, self._table(_PAIR), at, _SIZE, k)) for k, at in enumerate(values)
        )
        taken = Loop(
            "t", 0, cluster, (apply(take, factors, factors, *(HEAP[at + T] for at in values), *babies),)
        )
        build = Call("tree_point_node" if babies else "tree_curve_node", (self._free, 0, _SIZE))
        return build, Loop("pair", 0, self._pairs, (*descents, taken))


def _node(name: str, leaf: Kernel, terms: tuple[Cell, ...], *join: Statement) -> tuple[Statement, ...]:
    """Leaves size + 1 rows at HEAP[at]. `join` finds the children there, with `width` rows each."""
    half = (_SIZE + 1) // 2
    children = (
        Set(_WIDTH, half + 1),
        Call(name, (_AT, _FIRST, half)),
        Call(name, (_AT + _WIDTH, _FIRST + half, _SIZE // 2)),
        clear(_AT + _SIZE + 2, _AT + 2 * _WIDTH),
    )
    quadratic = apply(leaf, HEAP[_AT], HEAP[_AT + 1], GIANTS[2 * _FIRST], GIANTS[2 * _FIRST + 1], *terms)
    return (If(equal(_SIZE, 1), (quadratic,), (*children, *join)),)


def _curve_node() -> tuple[Statement, ...]:
    return _node("tree_curve_node", trace(velu.curve_quadratic, "low", "high"), (), multiply(_AT, _WIDTH))


def _point_node() -> tuple[Statement, ...]:
    """A row holds an even and an odd coefficient, so two products of rows make one of polynomials."""
    alike, unlike = _AT + 2 * _WIDTH + 1, _AT + 4 * _WIDTH
    join = (
        copy(2 * _WIDTH, alike, _AT),
        multiply(alike, _WIDTH),
        copy(_WIDTH, unlike, _AT),
        each(_WIDTH, trace(formulas.flipped), unlike + _WIDTH + T, _AT + _WIDTH + T),
        multiply(unlike, _WIDTH),
        constant(HEAP[alike - 1], 0, 0),
        each(_SIZE + 1, trace(formulas.joined_parts), _AT + T, alike + T, alike - 1 + T, unlike + T),
    )
    return _node(
        "tree_point_node", trace(velu.point_quadratic, "low", "high"), (SCRATCH[0], SCRATCH[1]), *join
    )
