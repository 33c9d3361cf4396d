"""Prints a kernel's steps and outputs: on whole rows, or slot by slot for batches and the scalar backend."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from ..ir.packed import Gather, Layer, PackedKernel, Step
from ..passes.bounds import Operand, StepBounds, squared_slots
from .c_constants import kernel_name
from .layout import Layout

_FACTORS = ("lhs", "rhs")


def printer_for(layout: Layout) -> type["StepPrinter"]:
    return _WordPrinter if layout.vector == 1 else _BatchPrinter if layout.shape.batched else _RowPrinter


class StepPrinter(ABC):
    """Outputs may be inputs too, so none is written before the last read of an input."""

    def __init__(self, packed: PackedKernel, layout: Layout, ways: int, fused: bool) -> None:
        self.packed, self.layout, self.ways, self.suffix = packed, layout, ways, "_FUSED" * fused
        self.locals: dict[str, None] = {}
        self.factors: dict[str, None] = {}
        self.pointers = {row.name: row.name for row in packed.kernel.inputs}
        self.direct = None  # the output that the last step writes in place
        self.summed = packed.steps[-1] if packed.kernel.terms else None
        if len(packed.outputs) == 1 and packed.steps and packed.outputs[0].whole_row == packed.steps[-1].row:
            self.direct = self.pointers[packed.steps[-1].row] = packed.kernel.outputs[0].name
        if self.summed and not self.direct:
            raise ValueError(f"{packed.kernel.name} must end in a pair of products, and give just those")

    @abstractmethod
    def step(self, step: Step, bounds: StepBounds) -> Iterator[str]: ...

    @abstractmethod
    def outputs(self, gathers: dict[str, Gather]) -> Iterator[str]: ...

    def pointer(self, row: str) -> str:
        if row not in self.pointers:
            self.locals[row] = None
        return self.pointers.get(row, f"&{row}")

    def member(self, row: str, member: str) -> str:
        pointer = self.pointer(row)
        return f"{pointer[1:]}.{member}" if pointer[0] == "&" else f"{pointer}->{member}"

    def slot(self, row: str, slot: int) -> str:
        return "&" + self.member(row, f"slot[{slot}]")

    def sides(
        self, step: Step, bounds: StepBounds, square: bool
    ) -> Iterator[tuple[str, str, Gather, Operand]]:
        """Each factor's name and form, where it comes from, and its bounds."""
        forms = ("BE_SQUARE",) if square else ("BE_LEFT", "BE_RIGHT")
        return zip(_FACTORS, forms, (step.left, step.right or step.left), bounds.operands, strict=False)

    def factor(self, name: str, form: str, operand: Operand, limb: str) -> str:
        self.factors[name] = None
        return f"BE_FACTOR{self.suffix}({name}, {form}, {int(operand.carry)}, {limb});"

    def call(self, step: Step, target: str, factors: list[str], bounds: StepBounds) -> str:
        function = "add_product" if step is self.summed else "mul" if len(factors) > 1 else "sqr"
        arguments = [
            target,
            *factors,
            *(f"be_bias_{o.bias}" for o in bounds.operands[: len(factors)] if o.bias),
        ]
        if step is self.summed:
            arguments += self.layout.term_arguments(bounds.operands[0], bounds.operands[-1])
        name = kernel_name(function, self.layout.step_width(self.packed.width_of(step, self.ways)))
        if self.suffix and step is not self.summed:
            name = f"BE_FUSED({name})"
        return f"{name}({', '.join(arguments)});"

    def reads_spoilt(self, step: Step, gather: Gather, slot: int) -> bool:
        """Slot 0 of a direct output is written first, and it may be slot 0 of any input."""
        written = step.row in self.pointers and step is not self.summed
        return written and any(pick.slot < slot and pick.row in self.pointers for pick in gather.picks(slot))


class _RowPrinter(StepPrinter):
    def step(self, step: Step, bounds: StepBounds) -> Iterator[str]:
        factors = []
        for name, form, gather, operand in self.sides(step, bounds, len(bounds.operands) == 1):
            if gather.whole_row and self.layout.rows_are_factors and not operand.carry:
                factors.append(self.pointer(gather.whole_row))
            else:
                yield self.factor(name, form, operand, self._sum(gather))
                factors.append(f"&{name}")
        yield self.call(step, self.pointer(step.row), factors, bounds)

    def outputs(self, gathers: dict[str, Gather]) -> Iterator[str]:
        yield f"BE_EACH_LIMB{self.suffix}(j) {{"
        yield from (f"  const be_vec new_{name} = {self._sum(gather)};" for name, gather in gathers.items())
        yield from (f"  {name}->limb[j] = new_{name};" for name in gathers)
        yield "}"

    def _sum(self, gather: Gather) -> str:
        total, suffix = "", "_wide" * (gather.size > 2)
        for layer in gather.layers:
            used = {slot: pick.sign if (pick := layer[slot]) else 0 for slot in gather.slots}
            signs = [used.get(slot, used[gather.slots[0]]) for slot in range(gather.size)]
            term = self._picked(layer)
            if total and set(signs) == {-1}:
                total = f"be_sub({total}, {term})"
                continue
            if set(signs) != {1}:
                term = f"be_signs{suffix}({term}, {', '.join(map(str, signs))})"
            total = f"be_add({total}, {term})" if total else term
        return total

    def _picked(self, layer: Layer) -> str:
        rows = list(dict.fromkeys(pick.row for pick in layer if pick))
        if len(rows) > 2:
            ways = (*layer[:2], None, None), (None, None, *layer[2:])
            return f"be_alternate({', '.join(map(self._picked, ways))})"
        x, y = (self.member(row, "limb[j]") for row in (rows[0], rows[-1]))
        places = [(rows.index(pick.row), pick.slot) if pick else (0, at) for at, pick in enumerate(layer)]
        if places == [(0, at) for at in range(len(layer))]:
            return x
        if len(layer) > 2:
            return f"be_pick_wide({x}, {y}, {', '.join(str(4 * row + slot) for row, slot in places)})"
        return f"be_pick({x}, {places[0][1]}, {y}, {places[1][1]})"


class _BatchPrinter(StepPrinter):
    def step(self, step: Step, bounds: StepBounds) -> Iterator[str]:
        lines: list[str] = []
        for slot in (slot for slot in (0, 1) if step.products[slot]):
            factors, square = [], slot in squared_slots(step) and step is not self.summed
            for name, form, gather, operand in self.sides(step, bounds, square):
                first, *others = gather.picks(slot)
                if self.reads_spoilt(step, gather, slot):
                    name = f"early_{name}"
                    lines.insert(0, self.factor(name, form, operand, self._sum(gather, slot)))
                elif others or first.sign < 0 or operand.carry or not self.layout.rows_are_factors:
                    lines.append(self.factor(name, form, operand, self._sum(gather, slot)))
                else:
                    name = self.slot(first.row, first.slot)[1:]
                factors.append(f"&{name}")
            lines.append(self.call(step, self.slot(step.row, slot), factors, bounds))
        yield from lines

    def outputs(self, gathers: dict[str, Gather]) -> Iterator[str]:
        places = [(name, slot) for name in gathers for slot in (0, 1)]
        yield f"BE_EACH_LIMB{self.suffix}(j) {{"
        yield from (f"  const be_vec new_{n}_{slot} = {self._sum(gathers[n], slot)};" for n, slot in places)
        yield from (f"  {n}->slot[{slot}].limb[j] = new_{n}_{slot};" for n, slot in places)
        yield "}"

    def _sum(self, gather: Gather, slot: int) -> str:
        total = ""
        for row, source, sign in sorted(gather.picks(slot), key=lambda pick: -pick.sign):
            term = self.member(row, f"slot[{source}].limb[j]")
            if sign < 0:
                total = f"be_sub({total or 'be_splat(0)'}, {term})"
            else:
                total = f"be_add({total}, {term})" if total else term
        return total


class _WordPrinter(StepPrinter):
    def step(self, step: Step, bounds: StepBounds) -> Iterator[str]:
        calls = []
        for slot in (slot for slot in (0, 1) if step.products[slot]):
            factors, square = [], slot in squared_slots(step) and step is not self.summed
            for name, _, gather, operand in self.sides(step, bounds, square):
                first, *others = gather.picks(slot)
                bias = self.layout.lift(operand.bounds[slot])
                if others or first.sign < 0 or bias or self.reads_spoilt(step, gather, slot):
                    yield from self._sum(name, slot, gather, bias)
                    factors.append(self.slot(name, slot))
                else:
                    factors.append(self.slot(first.row, first.slot))
            calls.append(self.call(step, self.slot(step.row, slot), factors, bounds))
        yield from calls

    def outputs(self, gathers: dict[str, Gather]) -> Iterator[str]:
        for name, gather in gathers.items():
            for slot in (0, 1):
                yield from self._sum(f"new_{name}", slot, gather)
        yield from (f"*{name} = new_{name};" for name in gathers)

    def _sum(self, row: str, slot: int, gather: Gather, bias: int = 0) -> Iterator[str]:
        """With a bias, the last operation is a subtraction, which adds that multiple of p too."""
        target = self.slot(row, slot)
        picks = sorted(gather.picks(slot), key=lambda pick: -pick.sign)
        terms = [(pick.sign, self.slot(pick.row, pick.slot)) for pick in picks]
        if bias and terms[-1][0] > 0:
            terms.append((-1, "&be_zero"))
        total = terms.pop(0)[1] if terms and terms[0][0] > 0 else "&be_zero"
        if not terms:
            yield f"{target[1:]} = {total[1:]};"
        for number, (sign, term) in enumerate(terms, 1):
            if bias and number == len(terms):
                yield f"be_subtract_up({target}, {total}, {term}, be_bias_{bias});"
            else:
                yield f"be_{'add' if sign > 0 else 'subtract'}({target}, {total}, {term});"
            total = target
