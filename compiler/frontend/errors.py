"""Mistakes in the user's input, located in its source."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


@dataclass(frozen=True)
class Position:
    """A place in a spec. Lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1

    @classmethod
    def of_offset(cls, file: str, text: str, offset: int) -> "Position":
        return cls(file, text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class SpecError(Exception):
    """Bad input: shown to the user without a traceback."""

    def __init__(self, position: Position, message: str, hint: str = "") -> None:
        super().__init__(position, message, hint)
        self.position = position
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        headline = f"{self.position}: error: {self.message}"
        return f"{headline}\n  hint: {self.hint}" if self.hint else headline


def suggest(word: str, choices: Iterable[str]) -> str:
    """A hint that names the choice nearest to a misspelt word, or else all of them."""
    options = list(choices)
    nearest = get_close_matches(word.lower(), options, n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(options)}"
