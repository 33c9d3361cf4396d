"""Prints a program's integers as C. An expression that differs between units reads the unit from `u`."""

from functools import cached_property

from ..ir import statements as ir
from ..ir.numbers import (
    WAY,
    Byte,
    Expression,
    Integers,
    Lookup,
    Number,
    Operation,
    Public,
    Secret,
    is_secret,
    parts_of,
)
from ..ir.program import Program
from .c_constants import Table
from .layout import Layout


class NumberPrinter:
    def __init__(self, program: Program, layout: Layout) -> None:
        self.program, self.layout = program, layout

    def public(self, number: Number) -> str:
        if is_secret(number) or WAY in parts_of(number):
            raise ValueError(f"{number} is not public")
        return self.text(number)

    def condition(self, number: Number) -> str:
        """Compilers warn of a product or a shift in a condition."""
        arithmetic = isinstance(number, Operation) and number.symbol not in ("<", "==")
        return f"({self.public(number)}) != 0" if arithmetic else self.public(number)

    def text(self, number: Number) -> str:
        match number:
            case Operation("<" | "==" as symbol, left, right) if is_secret(number):
                return f"rt_{'less' if symbol == '<' else 'equal'}({self.text(left)}, {self.text(right)})"
            case Operation("*", Expression() as left, Expression() as right) if is_secret(number):
                return f"rt_times({self.text(left)}, {self.text(right)})"
            case Operation("+" | "-", Expression() as left, Expression() as right) if is_secret(
                left
            ) != is_secret(right):
                return f"rt_opaque({self.text(left)}) {number.symbol} rt_opaque({self.text(right)})"
            case Operation("/" | "%") if is_secret(number):
                raise ValueError(f"the time of {number} depends on a secret")
            case Operation(">>", _, right) if is_secret(right):  # or it may become bt, which valgrind reports
                return f"rt_opaque({number.text(self.text)})"
            case Operation("<<", int(left), right):
                return f"INT64_C({left}) << ({self.text(right)})"
            case Operation():
                return number.text(self.text)
            case Public(name, index) | Secret(name, index):
                return f"w->{name}{self.subscript(index)}{'[u]' * self.varies(number)}"
            case Byte(buffer, index):
                return f"(int64_t){self.byte(buffer, index)}"
            case Lookup(table, index):
                return f"be_{table.name}[{self.public(index)}]"
            case _ if number == WAY:
                return "u" if self.layout.ways > 1 else "0"
        return str(number)

    def subscript(self, index: Number | None) -> str:
        return "" if index is None else f"[{self.public(index)}]"

    def byte(self, buffer: str, index: Number) -> str:
        return f"RT_BYTES({buffer}, {'u' if self.layout.shape.batched else 0})[{self.public(index)}]"

    def varies(self, number: Number) -> bool:
        if isinstance(number, Secret):
            return self.layout.shape.batched or (self.layout.ways > 1 and number.name in self._by_way)
        return False

    def declaration(self, integer: Public | Secret) -> str:
        c_type = "int" if isinstance(integer, Public) else "int64_t"
        return f"{c_type} {integer}{'[BE_UNITS]' * self.varies(integer)}"

    def bytes_of(self, integer: Public | Secret) -> int:
        assert isinstance(integer.index, int | None)
        return 8 * (integer.index or 1) * (self.layout.units if self.varies(integer) else 1)

    @cached_property
    def _by_way(self) -> set[str]:
        """The secrets that may differ between the ways. The others are kept once."""
        sources = {
            (s.target.name, "way" if part == WAY else part.name if isinstance(part, Secret) else "")
            for s in self.program.statements()
            if isinstance(s, ir.Set) and isinstance(s.target, Secret)
            for part in parts_of(s.value)
        }
        names = {"way"}
        while more := {target for target, source in sources if source in names} - names:
            names |= more
        return names


def integer_table(table: Integers) -> Table:
    largest = max(map(abs, table.values))
    bits = next(bits for bits in (8, 16, 32, 64) if not largest >> bits - 1)
    return Table(f"be_{table.name}", f"int{bits}_t", list(table.values))
