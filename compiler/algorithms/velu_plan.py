"""Chooses, by cost, how an isogeny of odd degree covers half of its kernel.

With m baby steps 1, 3 .. 2m - 1 and J giant steps 2m, 6m .., their sums and differences are the odd
multiples below 4mJ. Velu's own formulas take the rest: the multiples 2, 4 .., or with no box 1, 2 ..
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import isqrt
from typing import NamedTuple

from .velu_tree_costs import Forest
from .weights import Weights as Weights

LEAST_WORK_ROWS = 4
FIXED_ROWS = 8  # three of multiples, the evens, two pairs, the curve's factors and the codomain
MOST_CELLS_PLANNED = 4  # more cells of points than this follow the same plan
_LARGEST_GROUP = 63
_MOVES_BETWEEN_CORES = 12  # what a row costs that one core writes, the others read, and the first wipes


USUAL_WEIGHTS = Weights()


@dataclass(frozen=True)
class Machine:
    """`rows` limits the cells, besides one for each cell of points.

    `tasks` share the box, and the last has work `aside` that it does with its baby steps. Trees need one
    way, one task, and a layout that reduces its sums; only then is there any room in `tree_rows`.
    """

    ways: int
    spread: int = 1
    rows: int | None = None
    weights: Weights = USUAL_WEIGHTS
    tasks: int = 1
    aside: int = 0
    tree_rows: int = 0

    @property
    def room(self) -> tuple[int, int]:
        """The largest group, and the rows that are then left for the babies' powers."""
        spare = (1 << 30 if self.rows is None else self.rows) - FIXED_ROWS - 3  # and scratch
        group = max(1, min(spare // 6, isqrt(max(spare, 0) * self.ways) // 2, _LARGEST_GROUP))
        return group, spare - (group > 2) - 2 * group - max(group + 2, LEAST_WORK_ROWS)


class Plan(NamedTuple):
    """Steps are counted in rows, which hold one in each way. A `group` of giants makes one polynomial.

    `paired` dot products take two terms at a time. Each degree leaves Velu's formulas at least `sure`
    multiples, and at most `rest`. With a `cluster` of so many babies in each, trees replace the dot products.
    """

    babies: int
    giants: int
    group: int
    paired: int
    sure: int
    rest: int
    cluster: int = 0

    @property
    def forest(self) -> Forest:
        return Forest(self.cluster, self.babies // (2 * self.cluster), self.group)

    @property
    def method(self) -> str:
        if self.cluster:
            return "product and remainder trees"
        return ("paired dot products" if self.paired else "dot products") if self.giants else "plain"

    @property
    def powers(self) -> int:
        """Rows in one baby row's table."""
        return self.group + 1 + self.paired


class Offer(NamedTuple):
    """The time of the busiest task, in the unit of the weights."""

    plan: Plan
    shared: int
    codomain: int
    each_cell: int

    def cost(self, cells: int) -> int:
        return self.shared + self.codomain + cells * self.each_cell


@lru_cache(maxsize=1 << 14)
def best_offer(degrees: tuple[int, ...], cells: int, machine: Machine) -> Offer:
    """For a degree that may be any of these, and so many cells of points."""
    return min(offers(degrees, machine), key=lambda offer: offer.cost(cells))


def isogeny_cost(degrees: tuple[int, ...], cells: int, machine: Machine) -> int:
    return best_offer(degrees, cells, machine).cost(cells)


@lru_cache(maxsize=16)
def offers(degrees: tuple[int, ...], machine: Machine) -> tuple[Offer, ...]:
    low, high, ways = min(degrees), max(degrees), machine.ways
    found = [priced(covering(degrees, ways, 0, 0), degrees, machine)]
    largest_group, table_rows = machine.room
    root = isqrt(high)
    most = min(min(low // 2, root + 2 * ways) // ways, table_rows // 2)
    for babies in range(max(min(root // (5 * ways), most // 8), 1), most + 1):
        steps = (high - 1) // (4 * babies * ways)
        for giants in {steps // ways, -(-steps // ways), low // (4 * babies * ways * ways)} - {0}:
            box = covering(degrees, ways, babies, giants)
            outside = _outside_cost(box, degrees, machine)
            for group, paired in _groups(-(-giants // machine.tasks), min(largest_group, isqrt(4 * root))):
                if babies * (group + 1 + paired) <= table_rows:
                    found.append(_offer(Plan(babies, giants, group, paired, *box[4:]), outside, machine))
    return *found, *(priced(plan, degrees, machine) for plan in _tree_plans(degrees, machine))


def _tree_plans(degrees: tuple[int, ...], machine: Machine) -> Iterator[Plan]:
    """For a public degree, so no giant is spare."""
    if not (machine.tree_rows and machine.ways == machine.tasks == len(degrees) == 1):
        return
    for cluster in (8, 16, 32, 64, 128):
        for babies in range(2 * cluster, min(2 * isqrt(degrees[0]), degrees[0] // 4), 2 * cluster):
            box = covering(degrees, 1, babies, degrees[0] // (4 * babies))
            plans = (box._replace(group=-(-box.giants // count), cluster=cluster) for count in range(1, 9))
            yield from (plan for plan in plans if plan.forest.rows + 2 * plan.group <= machine.tree_rows)


def _groups(giants: int, largest: int) -> Iterator[tuple[int, int]]:
    """Sizes that share the giants evenly. Paired terms come in twos."""
    sizes = sorted({-(-giants // -(-giants // size)) for size in range(1, largest + 1)})
    yield from ((size, 0) for size in sizes if size < 12)
    yield from ((size, 1) for size in sorted({size | 1 for size in sizes}) if 1 < size <= largest)


def covering(degrees: tuple[int, ...], ways: int, babies: int, giants: int) -> Plan:
    """A box of this size, in groups of one."""
    block = 2 * babies * ways
    left = [ell // 2 - block * min(ell // (2 * block or 1), giants * ways) for ell in degrees]
    return Plan(babies, giants, min(giants, 1), 0, min(left), max(left))


def priced(plan: Plan, degrees: tuple[int, ...], machine: Machine) -> Offer:
    return _offer(plan, _outside_cost(plan, degrees, machine), machine)


class _Outside(NamedTuple):
    """What does not depend on the groups: the multiples, Velu's own formulas, and the curve's power."""

    multiples: int
    codomain: int
    each_cell: int
    power: int


def _outside_cost(plan: Plan, degrees: tuple[int, ...], machine: Machine) -> _Outside:
    ways, spread, tasks, weights = machine.ways, machine.spread, machine.tasks, machine.weights
    step, low, high = weights.multiply, min(degrees), max(degrees)
    add, levels, rows = 2 * step + weights.square, ways.bit_length() - 1, -(-plan.rest // ways)
    used = min(high // 2, ways)
    additions = max(rows - 1, 0) + (used - 1).bit_length()
    if plan.giants:
        additions += levels + 2 * _ladder(tasks, ways) + 2 * tasks + _ladder(plan.babies, ways)
        additions += -(-plan.babies // tasks) + -(-plan.giants // tasks) - 2
    top, hidden = high.bit_length() - 1, (low ^ high).bit_length()
    power = max(top, 3) * weights.square + (high | (1 << hidden) - 1).bit_count() * step
    own_turns, fold = -(-plan.rest * spread // (ways * tasks)), (used - 1).bit_length()
    codomain = (-(-rows // tasks) - 2 + tasks + fold + 5 * (tasks > 1)) * step
    fold = (min(used, ways // spread) - 1).bit_length()
    each_cell = (2 * own_turns - 1 + tasks + fold) * step + weights.square
    return _Outside(additions * add, codomain, each_cell, power)


def _ladder(factor: int, ways: int) -> int:
    """Additions and doublings, of which two ways run two at once."""
    twos = (factor & -factor).bit_length() - 1
    bits = (factor >> twos).bit_length() - 1
    return twos + min(2 * bits, bits + 1 if ways > 1 else 2 * bits)


def _tables_cost(rows: int, each: int, power: int, machine: Machine) -> int:
    """Of the first fork. The curve's power goes to the last task, or if that has work aside to the first."""
    most, fewest = -(-rows // machine.tasks) * each, rows // machine.tasks * each
    return max(most + power, fewest + machine.aside) if machine.aside else max(most, fewest + power)


def _tree_offer(plan: Plan, outside: _Outside, weights: Weights) -> Offer:
    groups = [min(plan.group, plan.giants - first) for first in range(0, plan.giants, plan.group)]
    curve, point = (sum(plan.forest.group_cost(n, kind, weights) for n in groups) for kind in (False, True))
    shared = plan.forest.tables_cost(weights) + plan.giants * (2 * weights.multiply + weights.square)
    shared += outside.multiples + outside.power
    return Offer(plan, shared, outside.codomain + curve, outside.each_cell + point)


def _offer(plan: Plan, outside: _Outside, machine: Machine) -> Offer:
    if plan.cluster:
        return _tree_offer(plan, outside, machine.weights)
    if not plan.giants:
        shared = outside.multiples + _tables_cost(0, 0, outside.power, machine)
        return Offer(plan, shared, outside.codomain, outside.each_cell)
    weights, ways, group = machine.weights, machine.ways, plan.group
    step, term, reduce, move = weights.multiply, weights.term, weights.reduce, weights.move
    giants = -(-plan.giants // machine.tasks)
    full, last = divmod(giants, group)
    groups, surplus = full + (last > 0), plan.paired * ((group + 1) // 2 * term + reduce)
    terms = groups * (group + 1) // 2 if plan.paired else giants + groups
    dots = plan.babies * (terms * (term + plan.paired * move) + groups * (reduce + step + move))
    values = ways * dots + groups * (surplus + (ways - 1) * (plan.powers + 1) * move)
    rows = (full * group * (group + 1) + last * (last + 1)) // 2 - groups  # that the products make
    table = weights.square + (group + 1 + group // 2 * 3) * step + surplus
    crossing = (machine.tasks > 1) * plan.babies * plan.powers * _MOVES_BETWEEN_CORES * move
    tables = _tables_cost(plan.babies, table, outside.power, machine) + crossing
    shared = outside.multiples + tables + giants * (2 * step + weights.square)
    codomain = values + 2 * rows * term + (rows + giants - groups) * reduce + 2 * giants * move
    each_cell = machine.spread * (values + 2 * (rows + giants) * (step + move)) + 2 * groups * step
    return Offer(plan, shared, outside.codomain + codomain, outside.each_cell + each_cell)
