"""Where spec text comes from: the user's files and the built-in presets."""

import os
from importlib.resources import files

from .errors import Position, SpecError, suggest

MAX_SPEC_BYTES = 256 * 1024

_PRESETS = files(__package__).joinpath("presets")


def preset_names() -> tuple[str, ...]:
    entries = (entry.name for entry in _PRESETS.iterdir())
    return tuple(sorted(name.removesuffix(".isog") for name in entries if name.endswith(".isog")))


def preset_text(name: str) -> str:
    if name.lower() not in preset_names():
        raise SpecError(Position(name), "no such preset", suggest(name, preset_names()))
    return _PRESETS.joinpath(f"{name.lower()}.isog").read_text(encoding="utf-8")


def read_source(source: str) -> tuple[str, str]:
    """The text of a file or preset, and the name that its errors carry."""
    # A preset wins, so that an output directory or a program named after it changes nothing.
    if source.lower() in preset_names():
        return preset_text(source), source.lower()
    return _read_file(source), source


def _read_file(path: str) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_SPEC_BYTES + 1)
    except FileNotFoundError:
        hint = "check the path" if os.sep in path else f"for a preset, {suggest(path, preset_names())}"
        raise SpecError(Position(path), "no such file or preset", hint) from None
    except (OSError, ValueError) as error:  # ValueError: the path holds a null character
        cause = getattr(error, "strerror", error)
        raise SpecError(
            Position(path), f"cannot read the spec: {cause}", "name a .isog file or a preset"
        ) from None
    if len(data) > MAX_SPEC_BYTES:
        raise SpecError(
            Position(path), f"the spec is larger than {MAX_SPEC_BYTES // 1024} KiB", "is this the right file?"
        )
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode()
        raise SpecError(
            Position.of_offset(path, before, len(before)), "the spec is not UTF-8 text", "save it as UTF-8"
        ) from None
