"""isogc.load: from a spec to functions that Python can call."""

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

from ..frontend import Position, Spec, SpecError, load_specs, parse_specs
from ..frontend.errors import suggest
from . import cache
from .binding import Compiled, bind
from .toolchain import ToolchainError, find_compiler, openmp_flags


def load(
    spec: str | os.PathLike[str], /, *, block: str | None = None, openmp: bool | None = None, **settings: Any
) -> Compiled:
    """Builds, compiles and loads a preset, a spec file, or the text of a spec. Both steps are cached.

    `settings` override the spec's, as `--set` does. `block` picks one of several. OpenMP is used if `openmp`
    is true, which by default it is only if `cores` > 1 is given here.
    """
    overrides = list(_overrides(settings))
    if isinstance(spec, str) and "{" in spec and not os.path.exists(spec):
        specs = parse_specs(spec.removeprefix("\ufeff"), overrides=overrides)
    else:
        # A path object names a file, even one that is called like a preset.
        specs = load_specs(spec if isinstance(spec, str) else os.path.abspath(spec), overrides)
    chosen, compiler = _choose(specs, block), find_compiler()
    asked = "cores" in settings if openmp is None else openmp
    flags = ["-O2", "-fPIC", "-shared", *(openmp_flags(chosen.cores, compiler) if asked else ())]
    files = cache.generated(chosen)
    path = cache.compiled(files, compiler, flags)
    try:
        return bind(chosen, path, json.loads(files[f"{chosen.name}.json"]))
    except OSError as error:
        raise ToolchainError(f"cannot load what the C compiler built: {error}") from error


def _overrides(settings: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _overrides(value, f"{prefix}{key}.")
        elif isinstance(value, list | tuple | range):
            yield f"{prefix}{key}=[{', '.join(map(str, value))}]"
        else:
            yield f"{prefix}{key}={value}"


def _choose(specs: tuple[Spec, ...], block: str | None) -> Spec:
    by_name = {spec.name: spec for spec in specs}
    if block is None and len(specs) > 1:
        hint = f"name one with block=: {', '.join(by_name)}"
        raise SpecError(specs[1].position, f"the spec has {len(specs)} blocks", hint)
    if block is not None and block not in by_name:
        raise SpecError(
            Position(specs[0].position.file), f"no block is named '{block}'", suggest(block, by_name)
        )
    return specs[0] if block is None else by_name[block]
