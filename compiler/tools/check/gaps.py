"""What a run of `check` did not show."""

from collections.abc import Iterator, Sequence

from ...driver import Library
from .builds import Build
from .session import Result


def gaps(library: Library, builds: Sequence[Build], results: Sequence[Result]) -> Iterator[str]:
    skipped: dict[str | None, list[str]] = {}
    for result in (result for result in results if result.status == "skipped"):
        skipped.setdefault(result.reason, []).append(result.build)
    yield from (f"{', '.join(names)}: {reason}" for reason, names in skipped.items())
    for result in (result for result in results if result.unfinished):
        yield f"{result.build}: the end of {', '.join(result.unfinished)}, for want of --seconds"

    ran = [result for result in results if result.backends]
    tainted = [r for build, r in zip(builds, results, strict=True) if r.backends and build.follows_secrets]
    backends = [code.single.layout.name for code in library.assembly.codes]
    for backend in backends if ran else ():
        if not any(backend in result.backends for result in ran):
            yield f"the {backend} backend: none of these builds runs it on this CPU"
        elif backend == "ifma" and not _has_real_ifma(ran):
            yield "ifma's real instructions: only their emulation ran"
    if not tainted:
        yield "constant time: no valgrind or msan build ran"
    elif "ifma" in backends and _has_real_ifma(tainted):
        yield "constant time of ifma's real instructions from gcc: only clang's msan can follow AVX-512"
    elif "ifma" in backends:
        yield "constant time of ifma's real instructions: that takes an msan build on a CPU with IFMA"
    if library.assembly.cores > 1 and ran and all(result.cores == 1 for result in ran):
        yield "calls on several cores: none ran; they take OpenMP and two free CPUs"
    elif library.assembly.cores > 1 and tainted and all(result.cores == 1 for result in tainted):
        yield "constant time on several cores: that takes a valgrind-gcc build with OpenMP"


def _has_real_ifma(results: Sequence[Result]) -> bool:
    return any("ifma" in result.backends and not result.emulated for result in results)
