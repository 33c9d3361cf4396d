"""Wires the passes together: from a checked spec to the text of its files. Each kind has a module."""

from importlib import import_module

from ..frontend.spec import Spec
from .library import Library

__all__ = ["Library", "compile_library"]


def compile_library(spec: Spec) -> Library:
    library: Library = import_module(f".{spec.kind}", __name__).compile_library(spec)
    return library
