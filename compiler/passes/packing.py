"""Lane packing: pairs a kernel's products into steps, and builds their operands with few shuffles."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import combinations, permutations
from itertools import product as cartesian

from ..ir.kernel import Form, Kernel, Product
from ..ir.packed import Gather, Layer, PackedKernel, Pick, Step

# Where each atom lies: its row, and each slot of that which holds it.
Places = Mapping[str, tuple[str, tuple[int, ...]]]
Group = tuple[Product, ...]
Slots = tuple[Product | None, ...]

# In vector operations for each limb, roughly: only their order matters, and that they dwarf a shuffle.
_SQUARE_COST, _MULTIPLY_COST = 60, 100
# Only kernels that run once have more layers in a gather, or more groupings, than these.
_DEEPEST_SEARCH, _MOST_GROUPINGS = 4, 8
_BEAM = 16


@cache
def pack(kernel: Kernel) -> PackedKernel:
    """The packing with the cheapest steps and, among those, the cheapest gathers."""
    places = {
        atom: (source.name, _holders(slot, len(source.atoms)))
        for source in kernel.inputs
        for slot, atom in enumerate(source.atoms)
    }
    cheapest = _groupings(kernel.products, kernel.wide)
    return min((_place(kernel, groups, places) for groups in cheapest), key=gather_cost)


def gather_cost(packed: PackedKernel) -> int:
    """Vector operations for each limb, outside the steps themselves."""
    gathers = [gather for step in packed.steps for gather in step.operands] + list(packed.outputs)
    return sum(map(_cost, gathers))


@cache
def _groupings(products: Group, wide: bool) -> list[tuple[Group, ...]]:
    """The cheapest ways to run the products in steps, each after its operands."""
    if not products:
        return [()]
    waiting = {product.name for product in products}
    ready = [product for product in products if waiting.isdisjoint(product.left.atoms | product.right.atoms)]
    if wide:
        kinds = ready, [product for product in ready if product.is_square]
        firsts = list(dict.fromkeys(tuple(kind[:4]) for kind in kinds if kind))
    else:
        firsts = [*combinations(ready, 2), *combinations(ready, 1)]
    groupings = [
        (group, *later)
        for group in firsts
        for later in _groupings(tuple(product for product in products if product not in group), wide)
    ]
    least = min(_step_cost(groups, wide) for groups in groupings)
    return [groups for groups in groupings if _step_cost(groups, wide) == least][:_MOST_GROUPINGS]


def _step_cost(groups: tuple[Group, ...], wide: bool) -> tuple[int, int]:
    """A step that leaves a way idle saves little, so a wide kernel has as few as it can."""
    costs = (_SQUARE_COST if all(p.is_square for p in group) else _MULTIPLY_COST for group in groups)
    return len(groups) * wide, sum(costs)


def _place(kernel: Kernel, groups: tuple[Group, ...], inputs: Places) -> PackedKernel:
    """Tries both slot orders for every way of a step, since a result's place decides its users' shuffles."""
    size = 4 if kernel.wide else 2
    best: list[tuple[int, tuple[Step, ...], Places]] = [(0, (), inputs)]
    for number, group in enumerate(groups):
        row, padded = f"r{number}", (*group, None)
        ways = [(padded[at : at + 2], padded[at : at + 2][::-1]) for at in range(0, len(group), 2)]
        extended: list[tuple[int, tuple[Step, ...], Places]] = []
        for (cost, steps, places), orders in cartesian(
            best[: _BEAM // (1 + 3 * kernel.wide)], cartesian(*ways)
        ):
            slots: Slots = sum(orders, ())
            step = min(_orientations(row, slots, places, size), key=_operand_cost)
            made = {p.name: (row, _holders(slot, len(slots))) for slot, p in enumerate(slots) if p}
            extended.append((cost + _operand_cost(step), (*steps, step), {**places, **made}))
        best = sorted(extended, key=lambda entry: entry[0])[:_BEAM]
    packings = (
        PackedKernel(kernel, steps, tuple(_output(output.forms, places, size) for output in kernel.outputs))
        for _, steps, places in best
    )
    return min(packings, key=gather_cost)


def _holders(slot: int, length: int) -> tuple[int, ...]:
    return (slot, slot + 2) if length == 2 else (slot,)


def _orientations(row: str, slots: Slots, places: Places, size: int) -> Iterator[Step]:
    """A product commutes, so the factors of each slot after the first may go either way round."""
    first, *others = ((product.left, product.right) if product else (Form(), Form()) for product in slots)
    for factors in cartesian([first], *(dict.fromkeys((pair, pair[::-1])) for pair in others)):
        left, right = zip(*factors, strict=True)
        gathered = None if left == right else _gather(right, places, size)
        yield Step(row, slots, _gather(left, places, size), gathered)


def _operand_cost(step: Step) -> int:
    return sum(map(_cost, step.operands))


def _output(forms: tuple[Form, ...], places: Places, size: int) -> Gather:
    """An empty slot of a gather is idle, so an output that is zero becomes x - x."""
    atom = next(iter(places))
    zero = Form(((atom, 1), (atom, -1)))
    return _gather(tuple(form if form.terms else zero for form in forms), places, size)


def _gather(forms: tuple[Form, ...], places: Places, size: int) -> Gather:
    def pick(atom: str, factor: int, slot: int) -> Pick:
        row, holders = places[atom]
        return Pick(row, holders[slot // 2 % len(holders)], 1 if factor > 0 else -1)

    return _layered(
        tuple(
            tuple(pick(atom, factor, slot) for atom, factor in form.terms for _ in range(abs(factor)))
            for slot, form in enumerate((*forms, Form())[:size] if len(forms) > 2 else forms * (size // 2))
        )
    )


@cache
def _layered(picks: tuple[tuple[Pick, ...], ...]) -> Gather:
    """Matches each slot's picks with those of the others."""
    depth = max(map(len, picks))
    matchings: Iterable[Iterable[Layer]]
    if len(picks) > 2:
        matchings = [zip(*(_padded_between_signs(side, depth) for side in picks), strict=True)]
    else:
        first, second = ((*side, *[None] * (depth - len(side))) for side in picks)
        orders = dict.fromkeys(permutations(second)) if depth <= _DEEPEST_SEARCH else [second]
        matchings = (zip(first, order, strict=True) for order in orders)
    # A layer that only adds goes first, where it needs no operation at all.
    return min((Gather(tuple(sorted(layers, key=_subtracts))) for layers in matchings), key=_cost)


def _padded_between_signs(picks: tuple[Pick, ...], depth: int) -> Layer:
    added, taken = (sorted(pick for pick in picks if pick.sign == sign) for sign in (1, -1))
    return *added, *[None] * (depth - len(picks)), *taken


def _subtracts(layer: Layer) -> bool:
    return any(pick and pick.sign < 0 for pick in layer)


@cache
def _cost(gather: Gather) -> int:
    if gather.whole_row:
        return 0
    shuffled = {tuple(p and p[:2] for p in layer) for layer in gather.layers if not _stays(layer)}
    # One shuffle reads two rows.
    shuffles = sum(1 if len({p[0] for p in layer if p}) <= 2 else 3 for layer in shuffled)
    masks = sum(
        len({p.sign if (p := layer[slot]) else 0 for slot in gather.slots}) > 1 for layer in gather.layers
    )
    return len(gather.layers) + shuffles + masks


def _stays(layer: Layer) -> bool:
    """Whether its picks are one row's, each in its own slot."""
    picks = [(slot, pick) for slot, pick in enumerate(layer) if pick]
    return all(pick[:2] == (picks[0][1].row, slot) for slot, pick in picks)
