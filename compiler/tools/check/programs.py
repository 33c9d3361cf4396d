"""Compiles a library as one of `check`'s builds."""

from ...backends.c_backend import runtime_source
from ...driver import Library
from .. import cache
from ..kinds import Signature
from ..programs import Program, library_sources
from ..toolchain import Compiler
from . import claims
from .builds import Build, has_ifma, is_clang
from .trials import all_functions


def is_emulated(build: Build, compiler: Compiler) -> bool:
    """Whether ifma's instructions are."""
    return "-DISOGC_EMULATE" in build.flags or not (build.checker == "native" or has_ifma(compiler))


def compile_build(build: Build, library: Library) -> Program:
    functions: list[Signature] = [*all_functions(library)]
    compiler, prelude, additions = build.compiler(), "", runtime_source("tools/rehearse.h")
    if build.checker == "bounds":
        prelude, additions = claims.PRELUDE, additions + claims.claims_source(library)
        functions.append(claims.COUNT_CLAIMS)
    if build.follows_secrets:
        prelude = runtime_source("tools/abridge.h")
    if build.checker == "valgrind":
        prelude += runtime_source("tools/valgrind_adx.h")
    name = library.assembly.spec.name
    sources = library_sources(name, library.files, functions, prelude=prelude, additions=additions)
    flags = [
        *build.flags,
        *["-DISOGC_EMULATE"] * is_emulated(build, compiler),
        *["-fopenmp"] * _has_threads(build, library, compiler),
    ]
    return Program(cache.compiled(sources.files, compiler, flags), sources)


def _has_threads(build: Build, library: Library, compiler: Compiler) -> bool:
    """The taint checkers find fault with clang's OpenMP library itself."""
    suits = build.checker not in ("bounds", "recorder") and not (build.follows_secrets and is_clang(compiler))
    return library.assembly.spec.cores > 1 and suits and compiler.has_openmp()
