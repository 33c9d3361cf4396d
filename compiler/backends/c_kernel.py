"""Prints a packed kernel as a C function: on whole vectors, or slot by slot for the scalar backend."""

from collections.abc import Iterator

from ..ir.packed import Gather, Layer, PackedKernel, Step
from ..passes.bounds import StepBounds
from .c_constants import Function, kernel_name
from .layout import Layout

_FACTORS = ("lhs", "rhs")


def kernel_function(
    packed: PackedKernel, bounds: tuple[StepBounds, ...], layout: Layout, ways: int
) -> Function:
    kernel = packed.kernel
    printer = (_SlotPrinter if layout.vector == 1 else _VectorPrinter)(packed, layout, ways)
    lines = []
    for step, step_bounds in zip(packed.steps, bounds, strict=True):
        products = ", ".join(str(product) for product in step.products + step.beside if product)
        lines.append(f"/* {products}; {step_note(step_bounds, layout)} */")
        lines += printer.step(step, step_bounds)
    outputs = {
        o.name: g for o, g in zip(kernel.outputs, packed.outputs, strict=True) if o.name != printer.direct
    }
    lines += [f"/* {o.name} = ({o.forms[0]}, {o.forms[1]}) */" for o in kernel.outputs if o.name in outputs]
    if outputs:
        lines += printer.outputs(outputs)
    declared = (("be_row", printer.locals), ("be_factor", printer.factors))
    lines[:0] = [f"{c_type} {', '.join(names)};" for c_type, names in declared if names]
    parameters = [f"be_{'sum' if kernel.terms else 'row'} *{output.name}" for output in kernel.outputs]
    parameters += [f"const be_row *{source.name}" for source in kernel.inputs]
    name = kernel_name(kernel.name, ways)
    steps = f" Steps: {packed.shape}{f', in {ways} ways' * (ways > 1)}." if packed.steps else ""
    return Function(kernel.summary + steps, f"BE_FUNCTION void {name}({', '.join(parameters)})", tuple(lines))


def step_note(bounds: StepBounds, layout: Layout) -> str:
    """The result's size, in units of p or of its coefficients' bases."""
    values = (bounds.result[0] | bounds.result[1]).values
    hundredths = max(
        -(-100 * value // base) for value, base in zip(values, layout.modulus.bases, strict=True)
    )
    return f"within {hundredths / 100:.2f} {'p' if layout.coefficients == 1 else 'bases'}"


def _biases(bounds: StepBounds) -> list[str]:
    return [f"be_bias_{operand.bias}" for operand in bounds.operands if operand.bias]


class _Printer:
    """Outputs may be inputs too, so none is written before the last read of an input."""

    def __init__(self, packed: PackedKernel, layout: Layout, ways: int) -> None:
        self.layout, self.ways = layout, ways
        self.locals: dict[str, None] = {}
        self.factors: dict[str, None] = {}
        self.pointers = {row.name: row.name for row in packed.kernel.inputs}
        self.direct = None  # the output that the last step writes in place
        self.summed = packed.steps[-1] if packed.kernel.terms else None
        # The way that each output comes from, if the ways run different kernels.
        self.output_ways = {
            o.name: way for way, half in enumerate(packed.kernel.halves) for o in half.outputs
        }
        if len(packed.outputs) == 1 and packed.steps and packed.outputs[0].whole_row == packed.steps[-1].row:
            self.direct = self.pointers[packed.steps[-1].row] = packed.kernel.outputs[0].name
        if self.summed and not (self.direct and self.summed.right):
            raise ValueError(f"{packed.kernel.name} must end in a pair of products, and give just those")

    def pointer(self, row: str) -> str:
        if row not in self.pointers:
            self.locals[row] = None
        return self.pointers.get(row, f"&{row}")

    def member(self, row: str, member: str) -> str:
        pointer = self.pointer(row)
        return f"{pointer[1:]}.{member}" if pointer[0] == "&" else f"{pointer}->{member}"


class _VectorPrinter(_Printer):
    def step(self, step: Step, bounds: StepBounds) -> Iterator[str]:
        arguments = []
        forms = ("BE_LEFT", "BE_RIGHT") if step.right else ("BE_SQUARE",)
        for name, form, gather, operand in zip(_FACTORS, forms, step.operands, bounds.operands, strict=False):
            if gather.whole_row and self.layout.rows_are_factors and not operand.carry:
                arguments.append(self.pointer(gather.whole_row))
                continue
            self.factors[name] = None
            yield f"BE_FACTOR({name}, {form}, {int(operand.carry)}, {self._sum(gather)});"
            arguments.append(f"&{name}")
        arguments += _biases(bounds)
        function = kernel_name(
            "add_product" if step is self.summed else "mul" if step.right else "sqr", self.ways
        )
        yield f"{function}({self.pointer(step.row)}, {', '.join(arguments)});"

    def outputs(self, gathers: dict[str, Gather]) -> Iterator[str]:
        yield "BE_EACH_LIMB(j) {"
        for name, gather in gathers.items():
            total, way = self._sum(gather), self.output_ways.get(name)
            yield f"  const be_vec new_{name} = {total if way is None else f'be_from_way({total}, {way})'};"
        yield from (f"  {name}->limb[j] = new_{name};" for name in gathers)
        yield "}"

    def _sum(self, gather: Gather) -> str:
        if gather.beside:
            return f"be_alternate({', '.join(map(self._sum, gather.sides))})"
        total = ""
        for layer in gather.layers:
            signs = [pick.sign if (pick := layer[slot]) else 0 for slot in gather.slots]
            term = self._picked(layer)
            if total and set(signs) == {-1}:
                total = f"be_sub({total}, {term})"
                continue
            if set(signs) != {1}:
                term = f"be_signs({term}, {signs[0]}, {signs[-1]})"
            total = f"be_add({total}, {term})" if total else term
        return total

    def _picked(self, layer: Layer) -> str:
        picks = [pick for pick in layer if pick]
        first, second = layer[0] or picks[0]._replace(slot=0), layer[1] or picks[0]._replace(slot=1)
        x, y = self.member(first.row, "limb[j]"), self.member(second.row, "limb[j]")
        return (
            x
            if x == y and (first.slot, second.slot) == (0, 1)
            else f"be_pick({x}, {first.slot}, {y}, {second.slot})"
        )


class _SlotPrinter(_Printer):
    def step(self, step: Step, bounds: StepBounds) -> Iterator[str]:
        # Slot 0 of a direct output is written first, so slot 1 may not read an input's slot 0 in place.
        calls = []
        for slot in (slot for slot in (0, 1) if step.products[slot]):
            arguments = []
            square = all(gather.picks(slot) == step.left.picks(slot) for gather in step.operands)
            for name, gather in zip(_FACTORS, step.operands[: 1 if square else 2], strict=False):
                picks = gather.picks(slot)
                clobbered = step.row in self.pointers and len(picks) == 1 and picks[0].slot < slot
                if (
                    len(picks) == 1
                    and picks[0].sign > 0
                    and not (clobbered and picks[0].row in self.pointers)
                ):
                    arguments.append(self._slot(picks[0].row, picks[0].slot))
                else:
                    yield from self._sum(name, slot, gather)
                    arguments.append(self._slot(name, slot))
            # Either operand's bias covers a square, and the bounds allow for the smaller.
            arguments += [f"be_bias_{min(o.bias for o in bounds.operands)}"] if square else _biases(bounds)
            calls.append(
                f"be_{'sqr' if square else 'mul'}({self._slot(step.row, slot)}, {', '.join(arguments)});"
            )
        yield from calls

    def outputs(self, gathers: dict[str, Gather]) -> Iterator[str]:
        for name, gather in gathers.items():
            for slot in (0, 1):
                yield from self._sum(f"new_{name}", slot, gather)
        yield from (f"*{name} = new_{name};" for name in gathers)

    def _slot(self, row: str, slot: int) -> str:
        return "&" + self.member(row, f"slot[{slot}]")

    def _sum(self, row: str, slot: int, gather: Gather) -> Iterator[str]:
        target, total = self._slot(row, slot), "&be_zero"
        picks = sorted(gather.picks(slot), key=lambda pick: -pick.sign)
        if picks and picks[0].sign > 0:
            first = picks.pop(0)
            total = self._slot(first.row, first.slot)
        if not picks:
            yield f"{target[1:]} = {total[1:]};"
        for pick in picks:
            function = "be_add" if pick.sign > 0 else "be_subtract"
            yield f"{function}({target}, {total}, {self._slot(pick.row, pick.slot)});"
            total = target
