"""Runs kernels on Python integers, as traced or as packed."""

from collections.abc import Sequence

from .field import Field, Fp2
from .kernel import Form, Kernel
from .packed import Gather, PackedKernel

Pair = tuple[Fp2, Fp2]


def run_kernel(kernel: Kernel, field: Field, inputs: Sequence[Pair]) -> list[Pair]:
    atoms: dict[str, Fp2] = {}
    for source, pair in zip(kernel.inputs, inputs, strict=True):
        atoms.update(zip(source.atoms, pair, strict=True))

    def value(form: Form) -> Fp2:
        return field.combine([(atoms[atom], factor) for atom, factor in form.terms])

    for product in kernel.products:
        atoms[product.name] = field.multiply(value(product.left), value(product.right))
    return [(value(output.forms[0]), value(output.forms[1])) for output in kernel.outputs]


def run_packed(packed: PackedKernel, field: Field, inputs: Sequence[Pair]) -> list[Pair]:
    def outputs_in(way: int) -> list[Pair]:
        rows = {source.name: pair for source, pair in zip(packed.kernel.inputs, inputs, strict=True)}

        def gathered(gather: Gather) -> Pair:
            first, second = (
                field.combine(
                    [(rows[row][index], sign) for row, index, sign in gather.sides[-way].picks(slot)]
                )
                for slot in (0, 1)
            )
            return first, second

        for step in packed.steps:
            left, right = gathered(step.left), gathered(step.right or step.left)
            rows[step.row] = field.multiply(left[0], right[0]), field.multiply(left[1], right[1])
        return [gathered(gather) for gather in packed.outputs]

    if not packed.kernel.halves:
        return outputs_in(0)
    split = len(packed.kernel.halves[0].outputs)
    return outputs_in(0)[:split] + outputs_in(1)[split:]
