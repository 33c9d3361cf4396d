"""Prints a checked spec as a block that parses back to it."""

from decimal import Decimal, localcontext
from fractions import Fraction
from textwrap import wrap

from .spec import Costs, Printed, Spec

_WIDTH = 104


def spec_lines(spec: Spec) -> list[str]:
    settings = spec.settings() | {"cores": spec.cores, "vector": spec.vector}
    lines = [line for key, value in settings.items() for line in _setting_lines(key, value)]
    if spec.costs:
        lines.append(costs_text(spec.costs))
    return [f"{spec.kind} {spec.name} {{", *(f"  {line}" for line in lines), "}"]


def _setting_lines(key: str, value: Printed) -> list[str]:
    if isinstance(value, tuple):
        return wrap(f"{key} = {list(value)}", _WIDTH, subsequent_indent="  ", break_long_words=False)
    return [f"{key} = {value}"]


def costs_text(costs: Costs) -> str:
    entries = (f"{key} = {_value_text(value)}" for key, value in vars(costs).items() if value is not None)
    return f"costs {{ {'  '.join(entries)} }}"


def _value_text(value: Fraction | tuple[Fraction, ...]) -> str:
    """Exact, since a spec's numbers are decimals."""
    if isinstance(value, tuple):
        return f"[{', '.join(map(_value_text, value))}]"
    with localcontext(prec=value.numerator.bit_length() + value.denominator.bit_length()):
        return f"{Decimal(value.numerator) / value.denominator:f}"
