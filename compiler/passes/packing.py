"""Lane packing: pairs a kernel's products into steps, and builds their operands with few shuffles."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import combinations, permutations
from itertools import product as cartesian

from ..ir.kernel import Form, Kernel, Product
from ..ir.packed import Gather, Layer, PackedKernel, Pick, Step

# Where each atom lies: its row and slot.
Places = Mapping[str, tuple[str, int]]

# In vector operations for each limb, roughly: only their order matters, and that they dwarf a shuffle.
_SQUARE_COST, _MULTIPLY_COST = 60, 100
# Only kernels that run once have more layers in a gather, or more groupings, than these.
_DEEPEST_SEARCH, _MOST_GROUPINGS = 4, 8


@cache
def pack(kernel: Kernel) -> PackedKernel:
    """The packing with the cheapest steps and, among those, the cheapest gathers."""
    if kernel.halves:
        return _side_by_side(kernel, *map(pack, kernel.halves))
    places = {atom: (source.name, slot) for source in kernel.inputs for slot, atom in enumerate(source.atoms)}
    groupings = list(_groupings(kernel.products, frozenset(places)))
    least = min(map(_step_cost, groupings))
    cheapest = [groups for groups in groupings if _step_cost(groups) == least][:_MOST_GROUPINGS]
    return min((_place(kernel, groups, places) for groups in cheapest), key=gather_cost)


def _side_by_side(kernel: Kernel, first: PackedKernel, second: PackedKernel) -> PackedKernel:
    def joint(a: Step, b: Step) -> Step:
        left = Gather(a.left.layers, b.left)
        right = Gather((a.right or a.left).layers, b.right or b.left) if a.right or b.right else None
        return Step(a.row, a.products, left, right, b.products)

    steps = tuple(joint(a, b) for a, b in zip(first.steps, second.steps, strict=True))
    return PackedKernel(kernel, steps, first.outputs + second.outputs)


def gather_cost(packed: PackedKernel) -> int:
    """Vector operations for each limb, outside the steps themselves."""
    gathers = [gather for step in packed.steps for gather in step.operands] + list(packed.outputs)
    return sum(map(_cost, gathers))


def _groupings(products: tuple[Product, ...], known: frozenset[str]) -> Iterator[list[tuple[Product, ...]]]:
    """Every way to run the products in ones and twos, each after its operands."""
    if not products:
        yield []
    ready = [product for product in products if product.left.atoms | product.right.atoms <= known]
    for group in [*combinations(ready, 2), *combinations(ready, 1)]:
        rest = tuple(product for product in products if product not in group)
        for later in _groupings(rest, known | {product.name for product in group}):
            yield [group, *later]


def _step_cost(groups: list[tuple[Product, ...]]) -> int:
    return sum(_SQUARE_COST if all(p.is_square for p in group) else _MULTIPLY_COST for group in groups)


def _place(kernel: Kernel, groups: list[tuple[Product, ...]], inputs: Places) -> PackedKernel:
    """Tries both slot orders for every step, since a result's place decides its users' shuffles."""
    best: list[tuple[int, tuple[Step, ...], Places]] = [(0, (), inputs)]
    for number, group in enumerate(groups):
        row = f"r{number}"
        first, second = group[0], group[1] if len(group) == 2 else None
        extended: list[tuple[int, tuple[Step, ...], Places]] = []
        for (cost, steps, places), slots in cartesian(best, ((first, second), (second, first))):
            step = min(_orientations(row, slots, places), key=_operand_cost)
            made = {product.name: (row, slot) for slot, product in enumerate(slots) if product}
            extended.append((cost + _operand_cost(step), (*steps, step), {**places, **made}))
        best = sorted(extended, key=lambda entry: entry[0])[:16]
    packings = (
        PackedKernel(kernel, steps, tuple(_output(output.forms, places) for output in kernel.outputs))
        for _, steps, places in best
    )
    return min(packings, key=gather_cost)


def _orientations(row: str, slots: tuple[Product | None, Product | None], places: Places) -> Iterator[Step]:
    """A product commutes, so the second slot's factors may go either way round."""
    (a, b), (c, d) = ((product.left, product.right) if product else (Form(), Form()) for product in slots)
    if (a, c) == (b, d):
        yield Step(row, slots, _gather((a, c), places), None)
    else:
        yield Step(row, slots, _gather((a, c), places), _gather((b, d), places))
        yield Step(row, slots, _gather((a, d), places), _gather((b, c), places))


def _operand_cost(step: Step) -> int:
    return sum(map(_cost, step.operands))


def _output(forms: tuple[Form, Form], places: Places) -> Gather:
    """An empty slot of a gather is idle, so an output that is zero becomes x - x."""
    atom = next(iter(places))
    zero = Form(((atom, 1), (atom, -1)))
    return _gather((forms[0] if forms[0].terms else zero, forms[1] if forms[1].terms else zero), places)


def _gather(forms: tuple[Form, Form], places: Places) -> Gather:
    picks: list[list[Pick | None]] = [
        [
            Pick(*places[atom], 1 if factor > 0 else -1)
            for atom, factor in form.terms
            for _ in range(abs(factor))
        ]
        for form in forms
    ]
    depth = max(map(len, picks))
    first, second = (side + [None] * (depth - len(side)) for side in picks)
    orders = dict.fromkeys(permutations(second)) if depth <= _DEEPEST_SEARCH else [tuple(second)]
    # A layer that only adds goes first, where it needs no operation at all.
    matchings = (sorted(zip(first, order, strict=True), key=_subtracts) for order in orders)
    return min((Gather(tuple(layers)) for layers in matchings), key=_cost)


def _subtracts(layer: Layer) -> bool:
    return any(pick and pick.sign < 0 for pick in layer)


def _cost(gather: Gather) -> int:
    if gather.beside:
        return 1 + sum(map(_cost, gather.sides))
    if gather.whole_row:
        return 0
    shuffles = {
        tuple(p and p[:2] for p in layer) for layer in gather.layers if not Gather(_added(layer)).whole_row
    }
    masks = sum(
        len({p.sign if (p := layer[slot]) else 0 for slot in gather.slots}) > 1 for layer in gather.layers
    )
    return len(gather.layers) + len(shuffles) + masks


def _added(layer: Layer) -> tuple[Layer]:
    first, second = (pick and pick._replace(sign=1) for pick in layer)
    return ((first, second),)
