"""Programs that run a library's functions on request: runtime/tools/isogc_runner.c, with a table of calls."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from ..backends.c_backend import TEMPLATES, runtime_source
from ..frontend.spec import Spec
from .kinds import Signature

_SPARE_STACK = 16 << 20  # sanitizers and peers need more than the header says
_AnySpec = TypeVar("_AnySpec", bound=Spec)


@dataclass(frozen=True)
class Sources:
    """The text of a program, and the names of what it can be asked to run."""

    files: Mapping[str, str]
    functions: tuple[str, ...]
    timers: tuple[str, ...] = ()
    stack_bytes: int = _SPARE_STACK


@dataclass(frozen=True)
class Program:
    path: Path
    sources: Sources


def library_sources(
    name: str,
    files: Mapping[str, str],
    functions: Sequence[Signature],
    *,
    prelude: str = "",
    additions: str = "",
    timers: Sequence[str] = (),
) -> Sources:
    """The prelude goes before the library and the additions after it. They define each isogc_time_TIMER."""
    library = {f"{name}.inc": f'#line 1 "{name}.c"\n' + files[f"{name}.c"], f"{name}.h": files[f"{name}.h"]}
    stack_bytes = 2 * json.loads(files[f"{name}.json"])["stack_bytes"] + _SPARE_STACK
    return _sources(library, functions, timers, stack_bytes, name=name, prelude=prelude, additions=additions)


def foreign_sources(functions: Sequence[Signature], additions: str = "") -> Sources:
    """For functions that the linker finds elsewhere, or that the additions define."""
    return _sources({}, functions, (), _SPARE_STACK, name="", additions=additions)


def with_plain_internals(spec: _AnySpec) -> _AnySpec:
    """Additions call a backend's static functions, whose names step aside for a block named like them."""
    return replace(spec, name="renamed") if re.match("(?i)ifma|avx2|scalar", spec.name) else spec


def _sources(
    library: Mapping[str, str],
    functions: Sequence[Signature],
    timers: Sequence[str],
    stack: int,
    **values: str,
) -> Sources:
    # No block's name starts with isogc, so none of its files can be among these.
    files = {
        "isogc_runner.h": runtime_source("tools/isogc_runner.h"),
        "isogc_runner.c": f"#define ISOGC_STACK_BYTES {stack}\n" + runtime_source("tools/isogc_runner.c"),
        "isogc_calls.c": TEMPLATES.get_template("calls.c.j2").render(
            values, functions=functions, timers=timers
        ),
    }
    return Sources(
        files | dict(library), tuple(function.name for function in functions), tuple(timers), stack
    )
