"""Block names become C functions, macro prefixes and file names; this checks that they can."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from .errors import SpecError
from .syntax import Word

MAX_NAME_LENGTH = 64

_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_INTERNAL = re.compile(r"isogc|rt(_|$)", re.IGNORECASE)
_RESERVED_FAMILIES = re.compile(
    r"""u?int(_least|_fast)?\d+_t | U?INT\w*_(MIN|MAX|WIDTH|C)   # stdint.h
      | (bit|signature)_[A-Z0-9]\w*                             # cpuid.h
      | (atomic|memory_order|pthread|posix|GOMP|kmp)_\w+
    """,
    re.VERBOSE,
)
_FLOAT_WIDTH_SUFFIX = re.compile(r"f(32|64|128)x?$")  # math.h has expf32, expf64x, ... beside exp


def check_names(names: Sequence[Word]) -> None:
    """The libraries of one spec must fit in one directory, even where file names ignore case."""
    for index, name in enumerate(names):
        _check_usable(name)
        for earlier in names[:index]:
            _check_distinct(earlier, name)


def public_names(name: str, header: str) -> set[str]:
    """The functions and macros that a block's header declares."""
    code = re.sub(r"(?s)/\*.*?\*/", "", header)
    return set(re.findall(rf"\b{name}(?:_\w+)?(?=\()|(?<=#define ){name.upper()}_\w+", code))


@cache
def _reserved_names() -> frozenset[str]:
    text = files(__package__).joinpath("reserved_names.txt").read_text(encoding="utf-8")
    return frozenset(re.sub(r"#.*", "", text).split())


def _check_usable(name: Word) -> None:
    text = name.text
    if len(text) > MAX_NAME_LENGTH:
        raise SpecError(name.position, f"the name is longer than {MAX_NAME_LENGTH} characters", "shorten it")
    if not _IDENTIFIER.fullmatch(text):
        raise SpecError(
            name.position,
            f"{text!r} cannot be the name of a C function",
            "use ASCII letters, digits and '_', and start with a letter",
        )
    if _INTERNAL.match(text):
        raise SpecError(
            name.position,
            f"the name '{text}' is reserved",
            "the generated code keeps names that start with 'isogc' or 'rt_' for itself; choose another",
        )
    if _FLOAT_WIDTH_SUFFIX.sub("", text) in _reserved_names() or _RESERVED_FAMILIES.fullmatch(text):
        raise SpecError(
            name.position,
            f"the name '{text}' is reserved by C, C++ or their libraries",
            f"choose another, such as 'my_{text}'",
        )


def _check_distinct(earlier: Word, name: Word) -> None:
    where = f"'{earlier.text}' on line {earlier.position.line}"
    if name.text.lower() == earlier.text.lower():
        raise SpecError(
            name.position,
            f"the name '{name.text}' repeats {where}",
            "give each block its own name; they must differ by more than letter case",
        )
