"""The rows of `bench --count`: every backend in the file, whatever this CPU runs."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat

from ..frontend.spec import Spec
from . import cache
from .binding import Counts
from .counts import per_instance
from .programs import Program, library_sources
from .runner import Request, Runner
from .subject import Row, Subject
from .toolchain import Compiler, available_cpus


def count_rows(
    blocks: Sequence[tuple[Spec, Sequence[str]]], backends: Sequence[str], compiler: Compiler | None
) -> list[Row]:
    """Of the named functions of each block. With a compiler, emulated ifma counts too."""
    arguments = (*zip(*blocks, strict=True), repeat(backends), repeat(compiler))
    if (workers := min(len(blocks), available_cpus())) == 1:
        return [row for rows in map(_block_rows, *arguments) for row in rows]
    with ProcessPoolExecutor(workers) as pool:
        return [row for rows in pool.map(_block_rows, *arguments) for row in rows]


def _block_rows(
    spec: Spec, names: Sequence[str], asked: Sequence[str], compiler: Compiler | None
) -> list[Row]:
    subject = Subject(spec, names)
    backends = [backend for backend in subject.backends if backend in asked or not asked]
    counted = dict(_emulate(subject, compiler)) if compiler and "ifma" in backends else {}
    blank = dict.fromkeys(Counts._fields if compiler else ())
    return [
        subject.row(function, backend) | blank | (counted.get(function.name, {}) if backend == "ifma" else {})
        for function in subject.chosen
        for backend in backends
    ]


def _emulate(subject: Subject, compiler: Compiler) -> Iterator[tuple[str, Row]]:
    sources = library_sources(subject.spec.name, subject.files, subject.functions)
    program = Program(cache.compiled(sources.files, compiler, ["-O2", "-DISOGC_COUNT"]), sources)
    with Runner(program) as runner:
        for function in subject.chosen:
            cases = [subject.solved(function)[0]] * subject.lanes(function, "ifma")
            reply = runner.call(Request(function, cases, "ifma"))
            subject.confirm(function, "the ifma backend", reply.outcomes)
            each = (per_instance(total, len(cases)) for total in reply.counts)
            yield function.name, dict(zip(Counts._fields, each, strict=True))
