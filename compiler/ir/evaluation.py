"""Runs kernels on Python integers, as traced or as packed."""

from collections.abc import Sequence

from .field import Field, Fp2
from .kernel import Form, Kernel
from .packed import Gather, PackedKernel

Pair = tuple[Fp2, Fp2]
Row = Sequence[Fp2]


def rows_from_ways(ways: Sequence[Pair], length: int) -> Sequence[Row]:
    """What a kernel reads in each way of a cell. A row that is longer than a pair spans two ways."""
    if length == 2:
        return ways
    return [(*ways[way & ~1], *ways[way | 1])[:length] for way in range(len(ways))]


def ways_from_rows(rows: Sequence[Row]) -> list[Pair]:
    """The reverse. An idle slot is zero."""
    starts = (2 * (way % 2) * (len(row) > 2) for way, row in enumerate(rows))
    return [(row[at], (*row, (0, 0))[at + 1]) for at, row in zip(starts, rows, strict=True)]


def run_kernel(kernel: Kernel, field: Field, inputs: Sequence[Row]) -> list[Row]:
    atoms: dict[str, Fp2] = {}
    for source, row in zip(kernel.inputs, inputs, strict=True):
        atoms.update(zip(source.atoms, row, strict=True))

    def value(form: Form) -> Fp2:
        return field.combine([(atoms[atom], factor) for atom, factor in form.terms])

    for product in kernel.products:
        atoms[product.name] = field.multiply(value(product.left), value(product.right))
    return [tuple(map(value, output.forms)) for output in kernel.outputs]


def run_packed(packed: PackedKernel, field: Field, inputs: Sequence[Row]) -> list[Row]:
    rows = {source.name: (*row, *row) for source, row in zip(packed.kernel.inputs, inputs, strict=True)}

    def gathered(gather: Gather) -> tuple[Fp2, ...]:
        return tuple(
            field.combine([(rows[row][index], sign) for row, index, sign in gather.picks(slot)])
            for slot in range(gather.size)
        )

    for step in packed.steps:
        rows[step.row] = tuple(map(field.multiply, gathered(step.left), gathered(step.right or step.left)))
    outputs = zip(packed.kernel.outputs, packed.outputs, strict=True)
    return [gathered(gather)[: len(output.forms)] for output, gather in outputs]
