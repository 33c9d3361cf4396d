"""Programs: procedures whose control flow and indexes are public, and whose cells and flags are secret."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from . import statements as ir
from .kernel import Kernel
from .numbers import Expression, Integers, Lookup, Public, Secret, parts_of
from .statements import Cell, Statement

_Named = TypeVar("_Named", Kernel, Integers, ir.Elements)
_COMMON_AND_FLAT = frozenset((ir.Apply, ir.Call, ir.Copy, ir.Set, ir.Note))


@dataclass(frozen=True)
class Procedure:
    """One with buffers is an entry, which C calls; what it calls may use them too.

    One with a core number is that core's part in a `Team`.
    """

    name: str
    summary: str
    parameters: tuple[str, ...]
    body: tuple[Statement, ...]
    buffers: tuple[str, ...] = ()
    core: int | None = None


@dataclass(frozen=True)
class Program:
    """Procedures come before any other that calls them. Arrays of cells and integers have sizes by name."""

    procedures: tuple[Procedure, ...]
    array_sizes: tuple[tuple[str, int], ...]
    ways: int = 1

    def procedure(self, name: str) -> Procedure:
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Procedure]:
        return {procedure.name: procedure for procedure in self.procedures}

    @property
    def entries(self) -> tuple[Procedure, ...]:
        return tuple(procedure for procedure in self.procedures if procedure.buffers)

    def statements(self) -> tuple[Statement, ...]:
        return self._statements

    @cached_property
    def _statements(self) -> tuple[Statement, ...]:
        return tuple(statement for procedure in self.procedures for statement in walk(procedure.body))

    def kernels(self) -> tuple[Kernel, ...]:
        return self._kernels

    @cached_property
    def _kernels(self) -> tuple[Kernel, ...]:
        return _distinct(s.kernel for s in self.statements() if isinstance(s, ir.Apply))

    @cached_property
    def cores(self) -> int:
        """The most that a statement can use."""
        forks = (s.tasks for s in self.statements() if isinstance(s, ir.Fork))
        return max((1, *forks, *(len(s.cores) for s in self.statements() if isinstance(s, ir.Team))))

    def cells(self) -> tuple[Cell, ...]:
        """Every cell that is written, as it is declared: an array's index is its size."""
        return self._cells

    @cached_property
    def _cells(self) -> tuple[Cell, ...]:
        sizes = dict(self.array_sizes)
        written = {cell.name: cell.scope for s in self.statements() for cell in written_cells(s)}
        return tuple(Cell(name, sizes.get(name), scope) for name, scope in written.items())

    def integers(self) -> tuple[Public | Secret, ...]:
        """As they are declared."""
        sizes = dict(self.array_sizes)
        stored = (number for number in self._numbers if isinstance(number, Public | Secret))
        return tuple(dict.fromkeys(replace(number, index=sizes.get(number.name)) for number in stored))

    def integer_tables(self) -> tuple[Integers, ...]:
        return _distinct(number.table for number in self._numbers if isinstance(number, Lookup))

    def element_tables(self) -> tuple[ir.Elements, ...]:
        return _distinct(s.table for s in self.statements() if isinstance(s, ir.Fetch))

    @cached_property
    def _numbers(self) -> tuple[Expression, ...]:
        return tuple(dict.fromkeys(number for s in self.statements() for number in numbers_in(s)))


def _distinct(named: Iterable[_Named]) -> tuple[_Named, ...]:
    first: dict[str, _Named] = {}
    for each in named:
        known = first.setdefault(each.name, each)
        if known is not each and known != each:
            raise ValueError(f"two different things are named {each.name}")
    return tuple(first.values())


def walk(body: Iterable[Statement]) -> Iterator[Statement]:
    """Every statement, nested ones included."""
    for statement in body:
        yield statement
        if type(statement) in _COMMON_AND_FLAT:
            continue
        match statement:
            case ir.Loop() | ir.While():
                yield from walk(statement.body)
            case ir.If(_, taken, otherwise):
                yield from walk(taken + otherwise)
            case ir.Each(apply=inner) | ir.Sum(apply=inner) | ir.Fork(call=inner) | ir.Team(alone=inner):
                yield inner


def rewritten(
    body: Iterable[Statement], rule: Callable[[Statement], Iterable[Statement]]
) -> tuple[Statement, ...]:
    """Replaces each statement by what the rule makes of it, the bodies of loops and branches first."""
    result: list[Statement] = []
    for statement in body:
        if isinstance(statement, ir.Loop | ir.While | ir.If):
            statement = replace(statement, body=rewritten(statement.body, rule))
        if isinstance(statement, ir.If):
            statement = replace(statement, otherwise=rewritten(statement.otherwise, rule))
        result += rule(statement)
    return tuple(result)


def callees(body: Iterable[Statement]) -> Iterator[str]:
    for statement in walk(body):
        if isinstance(statement, ir.Call):
            yield statement.procedure
        elif isinstance(statement, ir.Team):
            yield from statement.cores


def numbers_in(statement: Statement) -> Iterator[Expression]:
    """All expressions of the statement itself, without those of the statements in it."""
    for value in vars(statement).values():
        for item in value if isinstance(value, tuple) else (value,):
            number = item.index if isinstance(item, (Cell, ir.Element)) else item
            if isinstance(number, Expression):
                yield from parts_of(number)


def written_cells(statement: Statement) -> tuple[Cell, ...]:
    match statement:
        case ir.Apply():
            return statement.outputs
        case ir.Swap(first, second):
            return first, second
        case ir.Copy() | ir.Load() | ir.Fetch() | ir.Solve() | ir.Draw() if isinstance(
            statement.target, Cell
        ):
            return (statement.target,)
    return ()
