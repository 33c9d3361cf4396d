"""isogc: a compiler for isogeny computations."""

__version__ = "0.1.0"
