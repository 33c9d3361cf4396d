"""isogc: a compiler for isogeny computations. `isogc.load` runs what it generates."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use: the compiler's own modules import this one, and the command line must start quickly.
_HOMES = {
    "load": ".tools.load",
    "CallError": ".tools.errors",
    "BatchError": ".tools.errors",
    "ToolchainError": ".tools.toolchain",
    "SpecError": ".frontend",
    "Failure": ".ir.statements",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
