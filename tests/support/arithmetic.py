"""A library from any program, and a way to run it in C beside the interpreter.

An entry reads elements from `seeds` and bytes from `flags`, and writes elements to `results`.
"""

import ctypes
from dataclasses import dataclass

from isogc.algorithms.rehearsal import REHEARSAL_ELEMENTS
from isogc.backends.c_library import Assembly, Code
from isogc.backends.scalar import Scalar
from isogc.backends.select import Target, choose_layout
from isogc.frontend.spec import ChainSpec
from isogc.ir import statements as ir
from isogc.ir.field import Field
from isogc.ir.interpreter import Machine
from isogc.ir.numbers import Var
from isogc.ir.program import Procedure, Program
from isogc.tools.toolchain import find_compiler, write_sources

from .workshop import STRICT

BUFFERS = ("results", "seeds", "flags")

_RUNNER = """
static unsigned char run_work[RT_BATCH_WORK_BYTES];

int run(int batched, int entry, int count, uint8_t *out, uint8_t *in, uint8_t *flags, const size_t *sizes) {
  rt_buffers buffers = {.results = {out, sizes[0]}, .seeds = {in, sizes[1]}, .flags = {flags, sizes[2]}};
  const rt_backend *backend = rt_current_backend();
  int status[RT_MOST_INSTANCES], any = 0;
  rt_run_code(batched ? &backend->batch : &backend->single, entry, run_work, &buffers, 0, count, status);
  for (int i = 0; i < count; i++) any |= status[i];
  return any;
}
"""


def entry(name, *body):
    return Procedure(name, name, (), body, BUFFERS)


def program(ways, *procedures, **array_sizes):
    """With the self-test's entry, which every library has."""
    i, cell = Var("i"), ir.Cell("echo")
    echo = ir.Load(cell, ir.Element("seeds", i)), ir.Store(ir.Element("results", i), cell)
    rehearse = entry("rehearse", ir.Loop("i", 0, REHEARSAL_ELEMENTS, echo))
    return Program((*procedures, rehearse), tuple(array_sizes.items()), ways)


def target(backend, p, shape, make_program):
    """The backend's own choice of layout. `make_program` takes the count of ways."""
    made = make_program(backend.ways_for(shape))
    return choose_layout(backend, p, shape, made, tuple(ir.Call(entry.name) for entry in made.entries))


def assembly(single, batch=None):
    """Of one backend's targets. Beside a vector backend, the scalar one has only the self-test."""
    layout = single.layout
    codes = [Code(single, batch)]
    if not isinstance(layout, Scalar):
        codes.append(Code(target(Scalar, layout.p, layout.shape, program)))
    return Assembly(ChainSpec("tested", layout.p, 2, 1), codes, batches=bool(batch))


@dataclass
class Compiled:
    """`single` and `batch` are targets of one backend, with the same entries."""

    single: Target
    batch: Target | None
    symbols: ctypes.CDLL

    @staticmethod
    def of(directory, single, batch=None, flags=("-O2",), compiler=None, more_c=""):
        files = assembly(single, batch).render("library", {})
        files["tested.c"] += _RUNNER + more_c
        sources = write_sources(files, directory)
        path = (compiler or find_compiler()).shared_library(
            sources, directory / "tested.so", (*STRICT, *flags)
        )
        return Compiled(single, batch, ctypes.CDLL(str(path)))

    def runs_here(self):
        return self.symbols.tested_use_backend(self.single.layout.name.encode()) == 0

    def run(self, target, name, instances, results):
        """Each instance is (seeds, flags), with seeds as pairs. Returns so many results for each."""
        assert self.runs_here()
        size, parts = target.layout.fp_bytes, target.layout.shape.parts
        seeds = b"".join(x.to_bytes(size, "little") for each, _ in instances for e in each for x in e[:parts])
        flags = b"".join(bytes(each) for _, each in instances)
        output = ctypes.create_string_buffer(len(instances) * results * parts * size)
        strides = (ctypes.c_size_t * 3)(*(len(data) // len(instances) for data in (output, seeds, flags)))
        number = [entry.name for entry in target.program.entries].index(name)
        batched = target.layout.shape.batched
        assert self.symbols.run(batched, number, len(instances), output, seeds, flags, strides) == 0
        raw = output.raw
        values = [int.from_bytes(raw[at : at + size], "little") for at in range(0, len(raw), size)]
        elements = [(values[at], values[at + 1] if parts == 2 else 0) for at in range(0, len(values), parts)]
        return [elements[at : at + results] for at in range(0, len(elements), results)]


def interpreted(target, name, instances, results):
    """What `Compiled.run` must give."""
    buffers = [{"seeds": seeds, "flags": flags, "results": [(0, 0)] * results} for seeds, flags in instances]
    field = Field(target.layout.p, target.layout.shape.parts)
    assert not any(Machine(target.program, field, buffers).run(name))
    return [each["results"] for each in buffers]
