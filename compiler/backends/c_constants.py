"""Macros, tables and functions, as the C that defines them."""

import re
from dataclasses import dataclass

_LINE = re.compile(r"\S.{0,113}(?= |$)")  # wraps as textwrap would, which is too slow for megabytes


@dataclass(frozen=True)
class Define:
    name: str
    value: int | str
    comment: str = ""

    def __str__(self) -> str:
        return f"#define {self.name} {self.value}" + (f" /* {self.comment} */" if self.comment else "")


@dataclass(frozen=True)
class Table:
    """With `lanes`, each entry fills a whole aligned vector."""

    name: str
    c_type: str
    values: list[int] | list[list[int]]
    comment: str = ""
    lanes: int = 1

    def __str__(self) -> str:
        shape = f"[{len(self.values)}]"
        if isinstance(self.values[0], list):
            shape += f"[{len(self.values[0])}]"
        alignment = ""
        if self.lanes > 1:
            shape, alignment = f"{shape}[{self.lanes}]", f"_Alignas({8 * self.lanes}) "
        body = "  " + "\n  ".join(_LINE.findall(", ".join(map(self._entry, self.values))))
        comment = f" /* {self.comment} */" if self.comment else ""
        return f"static const RT_UNUSED {alignment}{self.c_type} {self.name}{shape} = {{{comment}\n{body}}};"

    def _entry(self, value: int | list[int]) -> str:
        if isinstance(value, list):
            return f"{{{', '.join(map(self._entry, value))}}}"
        # A hex constant may be unsigned, and then a minus sign wraps it.
        text = str(value) if value < 10 else f"{value:#x}"
        return text if self.lanes == 1 else f"RT_{self.lanes}_TIMES({text})"


Constant = Define | Table


@dataclass(frozen=True)
class Function:
    """For a template to lay out. With a condition, only the preprocessor's yes keeps it."""

    comment: str
    signature: str
    body: tuple[str, ...]
    condition: str = ""


def kernel_name(name: str, width: int) -> str:
    return f"be_{name}" + (f"_x{width}" if width > 1 else "")
