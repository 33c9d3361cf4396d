"""Prints a checked spec as a block that parses back to it."""

from decimal import Decimal, localcontext
from fractions import Fraction

from .spec import ChainSpec, Costs

SETTINGS = ("ell", "e", "points", "field", "cores", "vector")


def spec_lines(spec: ChainSpec) -> list[str]:
    lines = [f"p = {spec.p_text or spec.p}", *(f"{key} = {getattr(spec, key)}" for key in SETTINGS)]
    if spec.costs:
        lines.append(costs_text(spec.costs))
    return [f"chain {spec.name} {{", *(f"  {line}" for line in lines), "}"]


def costs_text(costs: Costs) -> str:
    entries = (f"{key} = {_value_text(value)}" for key, value in vars(costs).items() if value is not None)
    return f"costs {{ {'  '.join(entries)} }}"


def _value_text(value: Fraction | tuple[Fraction, ...]) -> str:
    """Exact, since a spec's numbers are decimals."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(_value_text, value))}]"
    with localcontext(prec=value.numerator.bit_length() + value.denominator.bit_length()):
        return f"{Decimal(value.numerator) / value.denominator:f}"
