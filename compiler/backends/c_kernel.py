"""Prints a packed kernel as a C function."""

from ..ir.packed import PackedKernel
from ..passes.bounds import StepBounds
from .c_constants import Function, kernel_name
from .c_steps import printer_for
from .layout import Layout


def kernel_function(
    packed: PackedKernel, bounds: tuple[StepBounds, ...], layout: Layout, ways: int
) -> Function:
    kernel = packed.kernel
    printer = printer_for(layout)(packed, layout, ways)
    name, lines = kernel_name(kernel.name, ways), []
    for number, (step, step_bounds) in enumerate(zip(packed.steps, bounds, strict=True)):
        products = ", ".join(str(product) for product in step.products + step.beside if product)
        lines.append(f"/* {products}; {step_note(step_bounds, layout)} */")
        lines += printer.step(step, step_bounds)
        if step is not printer.summed:
            lines.append(f"ISOGC_CLAIM({name}, {number}, {printer.pointer(step.row)});")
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
    steps = f" Steps: {packed.shape}{f', in {ways} ways' * (ways > 1)}." if packed.steps else ""
    return Function(kernel.summary + steps, f"BE_FUNCTION void {name}({', '.join(parameters)})", tuple(lines))


def step_note(bounds: StepBounds, layout: Layout) -> str:
    """The result's size, in units of p or of its coefficients' bases."""
    values = (bounds.result[0] | bounds.result[1]).values
    hundredths = max(
        -(-100 * value // base) for value, base in zip(values, layout.modulus.bases, strict=True)
    )
    return f"within {hundredths / 100:.2f} {'p' if layout.coefficients == 1 else 'bases'}"
