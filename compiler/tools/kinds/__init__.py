"""Each kind of block, described once for all the tools. Its module has `describe(spec)`."""

from functools import lru_cache
from importlib import import_module

from ...frontend.spec import Spec
from .interface import Case, Function, Interface, Outcome, Peer, Signature, Values

__all__ = ["Case", "Function", "Interface", "Outcome", "Peer", "Signature", "Values", "describe"]


@lru_cache(maxsize=64)
def describe(spec: Spec) -> Interface:
    interface: Interface = import_module(f".{spec.kind}", __name__).describe(spec)
    return interface
