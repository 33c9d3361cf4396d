"""Turns a formula, written as ordinary Python arithmetic, into a kernel."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, get_type_hints

from .kernel import Form, Input, Kernel, Output, Product


@dataclass(frozen=True)
class Value:
    """A field element while tracing. Sums stay symbolic; each new product is recorded once."""

    form: Form
    products: list[Product]

    def __add__(self, other: "Value") -> "Value":
        return Value(Form.of(self.form.terms + other.form.terms), self.products)

    def __neg__(self) -> "Value":
        return -1 * self

    def __sub__(self, other: "Value") -> "Value":
        return self + -other

    def __rmul__(self, scale: int) -> "Value":
        return Value(Form.of((atom, scale * factor) for atom, factor in self.form.terms), self.products)

    def __mul__(self, other: "Value") -> "Value":
        factors = {self.form, other.form}
        product = next((known for known in self.products if {known.left, known.right} == factors), None)
        if product is None:
            product = Product(f"t{len(self.products)}", self.form, other.form)
            self.products.append(product)
        return Value(Form.of([(product.name, 1)]), self.products)

    def square(self) -> "Value":
        return self * self


def trace(formula: Callable[..., Any], *output_names: str) -> Kernel:
    """Each parameter is annotated as a named tuple of Values. It returns one, or one for each name."""
    products: list[Product] = []
    inputs, arguments = [], []
    types = get_type_hints(formula)
    for name in inspect.signature(formula).parameters:
        atoms = tuple(f"{name}.{field}" for field in types[name]._fields)
        inputs.append(Input(name, atoms))
        arguments.append(types[name](*(Value(Form.of([(atom, 1)]), products) for atom in atoms)))
    result = formula(*arguments)
    results = zip(output_names, result, strict=True) if output_names else [("out", result)]
    outputs = tuple(Output(name, tuple(value.form for value in row)) for name, row in results)
    summary = (inspect.getdoc(formula) or "").partition("\n")[0]
    return Kernel(formula.__name__, summary, tuple(inputs), tuple(products), outputs)


def summed(kernel: Kernel, terms: int) -> Kernel:
    """For a `Sum` of at most so many turns. The kernel's one output must be a pair of its products."""
    return replace(kernel, name=f"sum_{terms}_{kernel.name}", terms=terms)


def wide(kernel: Kernel) -> Kernel:
    """For an `Apply` of width 2, so that a step can take four products."""
    return replace(kernel, name=f"wide_{kernel.name}", wide=True)
