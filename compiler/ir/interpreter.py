"""Runs programs on Python integers. It sees logic errors, not overflows or timing."""

from collections import ChainMap, Counter
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from dataclasses import field as dataclass_field
from random import Random
from typing import Any, assert_never

from . import statements as ir
from .evaluation import Pair, Row, rows_from_ways, run_kernel, run_packed, ways_from_rows
from .field import Field
from .numbers import WAY, Byte, Expression, Number, Public, Secret, Var, evaluate
from .packed import PackedKernel
from .program import Program

ZERO, ONE = (0, 0), (1, 0)

# By name: a list of elements, or of bytes.
Buffers = Mapping[str, Any]
_Key = tuple[str, int]


def run_program(
    program: Program,
    entry: str,
    field: Field,
    buffers: Buffers,
    packed: Mapping[str, PackedKernel] | None = None,
) -> int:
    """Updates the buffers and returns the status. With `packed`, kernels run as their packed steps."""
    return Machine(program, field, [buffers], packed).run(entry)[0]


@dataclass
class Machine:
    """One call, or with several instances a batch. `calls` counts each kernel's runs at each width."""

    program: Program
    field: Field
    instances: Sequence[Buffers]
    packed: Mapping[str, PackedKernel] | None = None
    teams: bool = True
    calls: Counter[tuple[str, int]] = dataclass_field(default_factory=Counter)
    declassified: list[tuple[ir.Declassify, int]] = dataclass_field(default_factory=list)
    shared: dict[_Key, list[Pair]] = dataclass_field(default_factory=dict)
    levels: dict[int, int] = dataclass_field(default_factory=dict)
    random: Random = dataclass_field(default_factory=lambda: Random(0))

    def run(self, entry: str) -> list[int]:
        """Returns each instance's status."""
        core = _Core(self, {}, [0] * len(self.instances))
        core.call(ir.Call(entry))
        return core.status


class _Leave(Exception):
    pass


class _Core:
    """Cells and secrets are lists with an entry for each unit: each way of each instance."""

    def __init__(self, machine: Machine, integers: MutableMapping[_Key, Any], status: list[int]) -> None:
        self.machine, self.field, self.integers, self.status = machine, machine.field, integers, status
        self.ways, self.sizes = machine.program.ways, dict(machine.program.array_sizes)
        self.units = range(self.ways * len(machine.instances))
        self.cells: dict[_Key, list[Pair]] = {}
        self.variables: dict[str, int] = {}
        self.number = 0

    def call(self, call: ir.Call) -> None:
        procedure, outer = self.machine.program.procedure(call.procedure), self.variables
        self.variables = dict(zip(procedure.parameters, map(self._value, call.arguments), strict=True))
        try:
            self._run(procedure.body)
        except _Leave:
            pass
        finally:
            self.variables = outer

    def _run(self, body: tuple[ir.Statement, ...]) -> None:
        for statement in body:
            if isinstance(statement, ir.OnCells):
                self._on_cells(statement)
            else:
                self._execute(statement)

    def _value(self, number: Number, unit: int | None = None) -> int:
        def read(leaf: Expression) -> int:
            value: int
            if isinstance(leaf, Var):
                return self.variables[leaf.name]
            if isinstance(leaf, Public):
                value = self.integers[self._key(leaf)]
            elif unit is None:
                raise ValueError(f"{leaf} is not public")
            elif isinstance(leaf, Secret):
                value = self.integers[self._key(leaf)][unit]
            elif isinstance(leaf, Byte):
                value = self.machine.instances[unit // self.ways][leaf.buffer][self._value(leaf.index)]
            else:
                assert leaf == WAY
                value = unit % self.ways
            return value

        return evaluate(number, read)

    def _flags(self, flag: Number) -> list[int]:
        flags = [self._value(flag, unit) for unit in self.units]
        if not set(flags) <= {0, 1}:
            raise ValueError(f"{flag} is not a flag")
        return flags

    def _key(self, place: ir.Cell | Public | Secret) -> _Key:
        index = self._value(place.index or 0)
        if not 0 <= index < self.sizes.get(place.name, 1):
            raise IndexError(f"{place} is outside its array")
        return place.name, index

    def _get(self, cell: ir.Cell) -> list[Pair]:
        return (self.cells if cell.scope == "own" else self.machine.shared)[self._key(cell)]

    def _put(self, cell: ir.Cell, pairs: list[Pair]) -> None:
        (self.cells if cell.scope == "own" else self.machine.shared)[self._key(cell)] = pairs

    def _in_all_ways(self, by_instance: Sequence[Any]) -> list[Any]:
        return [by_instance[unit // self.ways] for unit in self.units]

    def _live(self) -> Iterator[tuple[Buffers, int]]:
        """The buffers and the first unit of each instance that has not failed."""
        for instance, buffers in enumerate(self.machine.instances):
            if not self.status[instance]:
                yield buffers, instance * self.ways

    def _require(self, holds: Sequence[int], failure: ir.Failure) -> None:
        self.status = [old or (0 if ok else failure) for old, ok in zip(self.status, holds, strict=True)]

    def _results(self, apply: ir.Apply) -> list[list[Pair]]:
        """For each output."""
        kernel, width, machine = apply.kernel, apply.width, self.machine
        if width > self.ways:
            raise ValueError(f"{kernel.name} is wider than the program")
        cells = zip(kernel.inputs, apply.inputs, strict=True)
        columns = (rows_from_ways(self._get(cell), len(source.atoms)) for source, cell in cells)
        inputs, period = list(zip(*columns, strict=True)), kernel.copies(width)
        results: list[list[Row]] = []
        for unit in self.units:
            if unit % self.ways >= period:
                if inputs[unit] != inputs[unit - period]:
                    raise ValueError(f"the inputs of {kernel.name} do not repeat after {period} ways")
                results.append(results[unit - period])
            elif machine.packed is None:
                results.append(run_kernel(kernel, self.field, inputs[unit]))
            else:
                results.append(run_packed(machine.packed[kernel.name], self.field, inputs[unit]))
        machine.calls[kernel.name, width] += 1
        return [ways_from_rows(output) for output in zip(*results, strict=True)]

    def _on_cells(self, statement: ir.OnCells) -> None:
        field, instances = self.field, self.machine.instances
        match statement:
            case ir.Apply(_, outputs):
                for cell, pairs in zip(outputs, self._results(statement), strict=True):
                    self._put(cell, pairs)
            case ir.Copy(target, source, flag, way):
                pairs = self._get(source)
                if way is not None:
                    chosen = [range(self.ways)[self._value(way, unit)] for unit in self.units]
                    pairs = [pairs[unit - unit % self.ways + chosen[unit]] for unit in self.units]
                if "box" in (target.scope, source.scope) and pairs != self._in_all_ways(pairs[:: self.ways]):
                    raise ValueError("a box holds one way")
                self._put(
                    target, pairs if flag is None else _mixed(self._flags(flag), pairs, self._get(target))
                )
            case ir.Swap(first, second, flag):
                flags, a, b = self._flags(flag), self._get(first), self._get(second)
                self._put(first, _mixed(flags, b, a))
                self._put(second, _mixed(flags, a, b))
            case ir.Load(target, element):
                loaded = [buffers[element.buffer][self._value(element.index)] for buffers in instances]
                self._require([max(x) < field.p for x in loaded], ir.Failure.ENCODING)
                self._put(target, self._in_all_ways([(x, ONE) for x in loaded]))
            case ir.Fetch(target, table, first_index, second_index):
                pair = table.values[self._value(first_index)], table.values[self._value(second_index)]
                self._put(target, [pair for _ in self.units])
            case ir.Store(element, source):
                for buffers, unit in self._live():
                    buffers[element.buffer][self._value(element.index)] = self._get(source)[unit][0]
            case ir.Test(flag, source, slot, question):
                asked = [pair[slot] for pair in self._get(source)[:: self.ways]]
                answers = [int(x == ZERO if question == "zero" else field.is_square(x)) for x in asked]
                self.integers[self._key(flag)] = self._in_all_ways(answers)
            case ir.Solve(function, flag, target, source, slot):
                solve = field.inverse if function == "inverse" else field.root
                solutions = [solve(pair[slot]) for pair in self._get(source)[:: self.ways]]
                self.integers[self._key(flag)] = self._in_all_ways([int(x is not None) for x in solutions])
                self._put(target, self._in_all_ways([(x or ZERO, ONE) for x in solutions]))
            case ir.Draw(Secret() as secret):
                drawn = [self.machine.random.getrandbits(ir.DRAWN_BITS) for _ in instances]
                self.integers[self._key(secret)] = self._in_all_ways(drawn)
            case ir.Draw(ir.Cell() as cell):
                self._put(
                    cell, self._in_all_ways([(field.draw(self.machine.random), ONE) for _ in instances])
                )

    def _execute(self, statement: ir.Statement) -> None:
        assert not isinstance(statement, ir.OnCells)
        match statement:
            case ir.Call():
                self.call(statement)
            case ir.Loop(counter, start, stop, body, downwards):
                turns = range(self._value(start), self._value(stop))
                for self.variables[counter] in turns[::-1] if downwards else turns:
                    self._run(body)
            case ir.Each(counter, start, stop, apply):
                self._execute(ir.Loop(counter, start, stop, (apply,)))
            case ir.Sum():
                self._sum(statement)
            case ir.If(condition, body, otherwise):
                self._run(body if self._value(condition) else otherwise)
            case ir.While(condition, body):
                while self._value(condition):
                    self._run(body)
            case ir.Fork():
                self._fork(statement)
            case ir.Team():
                self._team(statement)
            case ir.Seed(buffer):
                self.machine.random.seed(bytes(self.machine.instances[0][buffer]))
            case ir.Set(target, value):
                self._set(target, value)
            case ir.Declassify(target, value):
                answer = sum(bool(self._value(value, unit)) for _, unit in self._live())
                self.machine.declassified.append((statement, answer))
                self._set(target, answer)
            case ir.Require(flag, failure):
                self._require(self._flags(flag)[:: self.ways], failure)
            case ir.Reveal():
                if all(self.status):
                    raise _Leave
            case ir.Signal(level):
                self.machine.levels[self.number] = level
            case ir.Note() | ir.Wait() | ir.Prefetch():
                pass
            case _:
                assert_never(statement)

    def _set(self, target: Var | Public | Secret | Byte, value: Number) -> None:
        if isinstance(target, Var):
            self.variables[target.name] = self._value(value)
        elif isinstance(target, Public):
            self.integers[self._key(target)] = self._value(value)
        elif isinstance(target, Secret):
            self.integers[self._key(target)] = [self._value(value, unit) for unit in self.units]
        else:
            for buffers, unit in self._live():
                buffers[target.buffer][self._value(target.index)] = self._value(value, unit) & 255

    def _sum(self, loop: ir.Sum) -> None:
        turns = range(self._value(loop.start), self._value(loop.stop))
        if not 0 < len(turns) <= loop.apply.kernel.terms:
            raise ValueError(f"{loop.apply.kernel.name} cannot add up {len(turns)} terms")
        terms = []
        for self.variables[loop.counter] in turns:
            terms += self._results(loop.apply)
        totals = [
            (self.field.combine([(u, 1) for u, _ in pairs]), self.field.combine([(v, 1) for _, v in pairs]))
            for pairs in zip(*terms, strict=True)
        ]
        self._put(loop.apply.outputs[0], totals)

    def _helper(self) -> "_Core":
        return _Core(self.machine, ChainMap({}, self.integers), self.status)

    def _fork(self, fork: ir.Fork) -> None:
        arguments = tuple(map(self._value, fork.call.arguments))
        helpers = [self._helper() for _ in range(fork.tasks)]
        # Backwards, so that a task which leans on an earlier one fails here.
        for task, helper in reversed(list(enumerate(helpers))):
            helper.call(ir.Call(fork.call.procedure, (task, *arguments)))
        for helper in helpers:
            assert isinstance(helper.integers, ChainMap)
            for key in (*helper.cells, *helper.integers.maps[0]):
                self.cells.pop(key, None)
                self.integers.pop(key, None)

    def _team(self, team: ir.Team) -> None:
        if not self.machine.teams:
            return self.call(team.alone)
        levels = self.machine.levels = {}
        cores = [self, *(self._helper() for _ in team.cores[1:])]
        running = [cores[number]._turns(name, number) for number, name in enumerate(team.cores)]
        while running:
            before = dict(levels), len(running)
            running = [turns for turns in running if next(turns, False)]
            if before == (levels, len(running)):
                raise RuntimeError("the cores wait for each other")

    def _turns(self, name: str, number: int) -> Iterator[bool]:
        """Runs a core's procedure, and yields whenever it has to wait."""
        self.number = number
        for statement in self.machine.program.procedure(name).body:
            while (
                isinstance(statement, ir.Wait)
                and self.machine.levels.get(statement.core, 0) < statement.level
            ):
                yield True
            self._run((statement,))


def _mixed(flags: list[int], if_set: list[Pair], otherwise: list[Pair]) -> list[Pair]:
    return [a if flag else b for flag, a, b in zip(flags, if_set, otherwise, strict=True)]
