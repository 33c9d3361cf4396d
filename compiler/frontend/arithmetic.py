"""Exact evaluation of expressions, within limits that keep every input quick."""

import re
from fractions import Fraction

from .errors import Position, SpecError
from .syntax import Number

MAX_VALUE_BITS = 12288
MAX_EXPRESSION_LENGTH = 8192
MAX_NESTING = 64

_HEX = re.compile(r"0x[0-9a-f]+(_[0-9a-f]+)*")
_DECIMAL = re.compile(r"([0-9]+(_[0-9]+)*(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]{1,3})?")


def literal(written: str, position: Position) -> Number:
    text = written.lower()
    if len(text) > MAX_VALUE_BITS // 3:  # Python refuses to read much longer ones
        raise _too_large(position)
    if _HEX.fullmatch(text):
        return _bounded(Fraction(int(text, 16)), text, position)
    if _DECIMAL.fullmatch(text):
        return _bounded(Fraction(text), text, position)
    raise SpecError(position, f"{written!r} is not a number", "write numbers as 431, 0x1af, 25.8 or 2^372")


def add(left: Number, right: Number) -> Number:
    return _joined(left.value + right.value, left, " + ", right)


def subtract(left: Number, right: Number) -> Number:
    return _joined(left.value - right.value, left, " - ", right)


def multiply(left: Number, right: Number) -> Number:
    return _joined(left.value * right.value, left, " * ", right)


def exponentiate(base: Number, exponent: Number) -> Number:
    if exponent.value < 0 or exponent.value.denominator != 1:
        raise SpecError(
            exponent.position, f"the exponent {exponent.text} is not allowed", "use a whole number, 0 or more"
        )
    # Judged before it is computed, or 9^9^9 would take all the memory.
    if (_bits(base.value) - 1) * exponent.value > MAX_VALUE_BITS:
        raise _too_large(base.position)
    return _joined(base.value**exponent.value.numerator, base, "^", exponent)


def negate(operand: Number, position: Position) -> Number:
    return _bounded(-operand.value, f"-{operand.text}", position, operand.nesting)


def parenthesise(inner: Number, position: Position) -> Number:
    if inner.nesting == MAX_NESTING:
        raise SpecError(position, f"parentheses nest more than {MAX_NESTING} deep", "simplify the expression")
    return _bounded(inner.value, f"({inner.text})", position, inner.nesting + 1)


def _joined(value: Fraction, left: Number, operator: str, right: Number) -> Number:
    return _bounded(value, left.text + operator + right.text, left.position, max(left.nesting, right.nesting))


def _bounded(value: Fraction, text: str, position: Position, nesting: int = 0) -> Number:
    if _bits(value) > MAX_VALUE_BITS:
        raise _too_large(position)
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise SpecError(
            position,
            f"the expression is longer than {MAX_EXPRESSION_LENGTH} characters",
            "write its value as one number",
        )
    return Number(value, text, position, nesting)


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _too_large(position: Position) -> SpecError:
    return SpecError(
        position,
        f"the value has more than {MAX_VALUE_BITS} bits",
        "check the digits and exponents; a^b^c means a^(b^c)",
    )
