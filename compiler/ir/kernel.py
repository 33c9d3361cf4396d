"""Kernels: straight-line field arithmetic, as products of integer combinations of earlier values."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Form:
    """An integer combination of atoms. An atom is one element of an input, or a product."""

    terms: tuple[tuple[str, int], ...] = ()

    @staticmethod
    def of(terms: Iterable[tuple[str, int]]) -> "Form":
        total: dict[str, int] = {}
        for atom, factor in terms:
            total[atom] = total.get(atom, 0) + factor
        return Form(tuple(sorted((atom, factor) for atom, factor in total.items() if factor)))

    @property
    def atoms(self) -> frozenset[str]:
        return frozenset(atom for atom, _ in self.terms)

    def __str__(self) -> str:
        text = ""
        for atom, factor in sorted(self.terms, key=lambda term: term[1] < 0):
            text += " - " if factor < 0 else " + "
            text += atom if abs(factor) == 1 else f"{abs(factor)} {atom}"
        return "0" if not text else text[3:] if text[1] == "+" else "-" + text[3:]


@dataclass(frozen=True)
class Product:
    name: str
    left: Form
    right: Form

    @property
    def is_square(self) -> bool:
        return self.left == self.right

    def __str__(self) -> str:
        left, right = (f"({form})" if " " in str(form) else str(form) for form in (self.left, self.right))
        return f"{self.name} = {left}^2" if self.is_square else f"{self.name} = {left} * {right}"


@dataclass(frozen=True)
class Input:
    """A row of field elements, such as a projective point, and the atoms that name them."""

    name: str
    atoms: tuple[str, ...]


@dataclass(frozen=True)
class Output:
    name: str
    forms: tuple[Form, ...]


@dataclass(frozen=True)
class Kernel:
    """Its rows are pairs. Only in a wide kernel may they be longer, and then they fill two ways."""

    name: str
    summary: str
    inputs: tuple[Input, ...]
    products: tuple[Product, ...]
    outputs: tuple[Output, ...]
    terms: int = 0  # for a `Sum`: the most outputs that it adds up
    wide: bool = False  # whether its products spread over two ways; its pairs are then lone rows

    def __hash__(self) -> int:
        return hash(self.name)

    def copies(self, width: int) -> int:
        """How many times a call of this width computes each product."""
        return 1 if self.wide else width
