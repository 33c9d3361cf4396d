"""Runs kernels and programs on Python integers. It sees logic errors, not overflows or timing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from dataclasses import field as dataclass_field
from typing import assert_never

from . import program as ir
from .field import Field, Fp2
from .kernel import Form, Kernel
from .packed import Gather, PackedKernel

Pair = tuple[Fp2, Fp2]
ZERO, ONE = (0, 0), (1, 0)


def run_kernel(kernel: Kernel, field: Field, inputs: Sequence[Pair]) -> list[Pair]:
    atoms: dict[str, Fp2] = {}
    for source, pair in zip(kernel.inputs, inputs, strict=True):
        atoms.update(zip(source.atoms, pair, strict=True))

    def value(form: Form) -> Fp2:
        return field.combine([(atoms[atom], factor) for atom, factor in form.terms])

    for product in kernel.products:
        atoms[product.name] = field.multiply(value(product.left), value(product.right))
    return [(value(output.forms[0]), value(output.forms[1])) for output in kernel.outputs]


def run_packed(packed: PackedKernel, field: Field, inputs: Sequence[Pair]) -> list[Pair]:
    rows = {source.name: pair for source, pair in zip(packed.kernel.inputs, inputs, strict=True)}

    def gathered(gather: Gather) -> Pair:
        first, second = (
            field.combine([(rows[row][index], sign) for row, index, sign in gather.picks(slot)])
            for slot in (0, 1)
        )
        return first, second

    for step in packed.steps:
        left, right = gathered(step.left), gathered(step.right or step.left)
        rows[step.row] = field.multiply(left[0], right[0]), field.multiply(left[1], right[1])
    return [gathered(gather) for gather in packed.outputs]


def run_program(
    program: ir.Program,
    entry: str,
    field: Field,
    buffers: Mapping[str, list[Fp2]],
    packed: Mapping[str, PackedKernel] | None = None,
) -> int:
    """Updates the buffers and returns the status. With `packed`, kernels run as their packed steps."""
    first, shared = program.procedure(entry), _Shared(program, field, buffers, packed)
    bodies = [procedure.body for procedure in (program.team if first.core == 0 else (first,))]
    cores = [_Core(shared, number) for number in range(len(bodies))]
    running = [core.turns(body) for core, body in zip(cores, bodies, strict=True)]
    while running:
        before = dict(shared.levels), len(running)
        running = [turns for turns in running if next(turns, False)]
        if before == (shared.levels, len(running)):
            raise RuntimeError("the cores wait for each other")
    return cores[0].status


@dataclass
class _Shared:
    program: ir.Program
    field: Field
    buffers: Mapping[str, list[Fp2]]
    packed: Mapping[str, PackedKernel] | None
    cells: dict[tuple[str, int, int], Pair] = dataclass_field(default_factory=dict)
    levels: dict[int, int] = dataclass_field(default_factory=dict)


class _Core:
    def __init__(self, shared: _Shared, number: int) -> None:
        self.program, self.field, self.buffers = shared.program, shared.field, shared.buffers
        self.packed, self.cells, self.levels = shared.packed, shared.cells, shared.levels
        self.number, self.sizes = number, dict(shared.program.array_sizes)
        self.flags: dict[str, bool] = {}
        self.status = 0

    def turns(self, body: tuple[ir.Statement, ...]) -> Iterator[bool]:
        """Runs an entry's or a core's body, and yields whenever it has to wait."""
        for statement in body:
            while isinstance(statement, ir.Wait) and self.levels.get(statement.core, 0) < statement.level:
                yield True
            if isinstance(statement, ir.Reveal) and self.status:
                return
            self._execute(statement, {})

    def run(self, body: tuple[ir.Statement, ...], variables: Mapping[str, int]) -> None:
        for statement in body:
            self._execute(statement, variables)

    def _execute(self, statement: ir.Statement, variables: Mapping[str, int]) -> None:
        def number(index: ir.Index) -> int:
            return ir.value_of(index, variables)

        def key(cell: ir.Cell) -> tuple[str, int, int]:
            index = number(cell.index or 0)
            if not 0 <= index < self.sizes.get(cell.name, 1):
                raise IndexError(f"{cell} is outside its array")
            return cell.name, index, -1 if cell.shared else self.number

        match statement:
            case ir.Apply(kernel, outputs, inputs):
                pairs = [self.cells[key(cell)] for cell in inputs]
                if self.packed is None:
                    results = run_kernel(kernel, self.field, pairs)
                else:
                    results = run_packed(self.packed[kernel.name], self.field, pairs)
                self.cells.update(zip(map(key, outputs), results, strict=True))
            case ir.Call(name, arguments):
                callee = self.program.procedure(name)
                self.run(callee.body, dict(zip(callee.parameters, map(number, arguments), strict=True)))
            case ir.Loop(counter, start, stop, body, downwards):
                for value in range(number(start), number(stop))[:: -1 if downwards else 1]:
                    self.run(body, {**variables, counter: value})
            case ir.Each(counter, start, stop, apply):
                self._execute(ir.Loop(counter, start, stop, (apply,)), variables)
            case ir.Copy(target, source, flag):
                if flag is None or self.flags[flag]:
                    self.cells[key(target)] = self.cells[key(source)]
            case ir.Load(target, element):
                loaded = self.buffers[element.buffer][number(element.index)]
                self._require(max(loaded) < self.field.p, ir.Failure.ENCODING)
                self.cells[key(target)] = loaded, ONE
            case ir.Store(element, source):
                self.buffers[element.buffer][number(element.index)] = self.cells[key(source)][0]
            case ir.Test(flag, source, slot):
                self.flags[flag] = self.cells[key(source)][slot] == ZERO
            case ir.Solve(function, flag, target, source, slot):
                solve = self.field.inverse if function == "inverse" else self.field.root
                solution = solve(self.cells[key(source)][slot])
                self.flags[flag] = solution is not None
                self.cells[key(target)] = solution or ZERO, ONE
            case ir.Require(flag, value, failure):
                self._require(self.flags[flag] == value, failure)
            case ir.Signal(level):
                self.levels[self.number] = level
            case ir.Note() | ir.Reveal() | ir.Wait() | ir.Prefetch():
                pass
            case _:
                assert_never(statement)

    def _require(self, holds: bool, failure: ir.Failure) -> None:
        if not holds and not self.status:
            self.status = failure
