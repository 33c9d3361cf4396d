"""Prints a packed kernel as a C function."""

from collections import Counter
from collections.abc import Iterator

from ..ir.packed import PackedKernel
from ..ir.statements import Call
from ..passes.bounds import StepBounds
from .c_constants import Function, kernel_name
from .c_steps import printer_for
from .layout import Layout
from .select import Target

_FEWEST_HOT_STEPS, _LEAST_HOT_PERCENT = 1000, 15


def kernel_functions(target: Target) -> Iterator[Function]:
    """Each kernel at each of its widths. ABSORB comes first."""
    fused = _fused(target)
    for name, packed in target.kernels.items():
        for width in target.widths[name]:
            yield _function(packed, target.bounds[name], target.layout, width, (name, width) in fused)


def _fused(target: Target) -> set[tuple[str, int]]:
    """The kernels, with their widths, that take the largest share of some entry."""
    layout, count = target.layout, target.layout.fused_kernels
    if count is None:
        return {(name, width) for name, widths in target.widths.items() for width in widths}
    busiest: set[tuple[str, int]] = set()
    for entry in target.program.entries if count else ():
        steps: Counter[tuple[str, int]] = Counter()
        for (name, width), calls in target.tallies.of(Call(entry.name)).items():
            if width and not target.kernels[name].kernel.terms:
                steps[name, layout.step_width(width)] += calls * len(target.kernels[name].steps)
        if steps.total() >= _FEWEST_HOT_STEPS:
            least = _LEAST_HOT_PERCENT * steps.total() // 100
            busiest |= {key for key, number in steps.most_common(count) if number >= least}
    return busiest


def _function(
    packed: PackedKernel, bounds: tuple[StepBounds, ...], layout: Layout, ways: int, fused: bool
) -> Function:
    kernel = packed.kernel
    printer = printer_for(layout)(packed, layout, ways, fused)
    name, lines = kernel_name(kernel.name, ways), []
    for number, (step, step_bounds) in enumerate(zip(packed.steps, bounds, strict=True)):
        products = ", ".join(str(product) for product in step.products if product)
        lines.append(f"/* {products}; {step_note(step_bounds, layout)} */")
        lines += printer.step(step, step_bounds)
        if step is not printer.summed:
            lines.append(f"ISOGC_CLAIM({name}, {number}, {printer.pointer(step.row)});")
    outputs = {
        o.name: g for o, g in zip(kernel.outputs, packed.outputs, strict=True) if o.name != printer.direct
    }
    lines += [
        f"/* {o.name} = ({', '.join(map(str, o.forms))}) */" for o in kernel.outputs if o.name in outputs
    ]
    if outputs:
        lines += printer.outputs(outputs)
    declared = (("be_row", printer.locals), ("be_factor", printer.factors))
    lines[:0] = [f"{c_type} {', '.join(names)};" for c_type, names in declared if names]
    rows = [o.name for o in kernel.outputs if not kernel.terms] + [source.name for source in kernel.inputs]
    lines.insert(0, f"ISOGC_KERNEL({', '.join(rows)});")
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
