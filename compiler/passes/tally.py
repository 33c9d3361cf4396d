"""Counts what a program does by following its public integers alone.

Pricing an action runs millions of statements, so each procedure is first turned into closures.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property
from operator import itemgetter

from ..ir import statements as ir
from ..ir.numbers import OPERATORS, Lookup, Number, Operation, Public, Var
from ..ir.program import Program, callees, numbers_in, walk

# How often a kernel runs at a width. Any other statement on cells counts under its type's name and width 0.
Tally = Counter[tuple[str, int]]
Counts = Mapping[tuple[str, int], int]

_Variables = dict[str, int]
_Total = defaultdict[tuple[str, int], int]  # faster than a Counter
_Value = Callable[[_Variables], int]
_Run = Callable[[_Variables, _Total, int], None]  # adds its work to the total, so many times


class Tallies:
    """The work of all cores together, with one core in place of a `Team`, and each `Declassify` as usual."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.publics: dict[tuple[str, int], int] = {}
        self._procedures: dict[str, Callable[[tuple[int, ...]], Counts]] = {}

    def of(self, *body: ir.Statement) -> Tally:
        self.publics.clear()
        total: _Total = defaultdict(int)
        self._body(body)({}, total, 1)
        return Counter({key: count for key, count in total.items() if count > 0})

    def _of_fork(self, tasks: list[Counts]) -> Iterable[Counts]:
        """What counts of it."""
        return tasks

    @cached_property
    def _stateful(self) -> set[str]:
        """The procedures whose work may depend on more than their arguments, or change what others do."""
        names: set[str] = set()
        for procedure in self.program.procedures:
            numbers = (number for statement in walk(procedure.body) for number in numbers_in(statement))
            if any(isinstance(number, Public) for number in numbers) or names & {*callees(procedure.body)}:
                names.add(procedure.name)
        return names

    def _procedure(self, name: str) -> Callable[[tuple[int, ...]], Counts]:
        """Its closures wait for the first call: a procedure may call itself, or have been pruned."""
        kept: _Run | None = None

        def call(arguments: tuple[int, ...]) -> Counts:
            nonlocal kept
            procedure = self.program.procedure(name)
            body = kept or self._body(procedure.body)
            if arguments or name in self._stateful:  # the others run once, and may be long
                kept = body
            total: _Total = defaultdict(int)
            body(dict(zip(procedure.parameters, arguments, strict=True)), total, 1)
            return total

        if name not in self._procedures:
            self._procedures[name] = call if name in self._stateful else cache(call)
        return self._procedures[name]

    def _value(self, number: Number) -> _Value:
        match number:
            case int():
                return lambda _: number
            case Var(name):
                return itemgetter(name)
            case Operation(symbol, left, right):
                operator, first, second = OPERATORS[symbol], self._value(left), self._value(right)
                return lambda variables: operator(first(variables), second(variables))
            case Lookup(table, index):
                values, place = table.values, self._value(index)
                return lambda variables: values[place(variables)]
        assert isinstance(number, Public), f"{number} is not public"
        publics, place = self.publics, self._value(number.index or 0)
        return lambda variables: publics[number.name, place(variables)]

    def _body(self, body: Iterable[ir.Statement]) -> _Run:
        parts = [part for part in map(self._statement, body) if part]

        def run(variables: _Variables, total: _Total, times: int) -> None:
            for part in parts:
                part(variables, total, times)

        return parts[0] if len(parts) == 1 else run

    def _statement(self, statement: ir.Statement) -> _Run | None:
        match statement:
            case ir.Apply(kernel, _, _, width):
                return _counting((kernel.name, width))
            case (ir.Call() as call) | ir.Team(alone=call):
                return self._call(call)
            case ir.Test(question="square"):
                return _counting(("Square", 0))
            case _ if isinstance(statement, ir.OnCells):
                return _counting((type(statement).__name__, 0))
            case ir.Set(Var() | Public() as target, given) | ir.Declassify(target, _, given):
                return self._assignment(target, self._value(given))
            case ir.Loop():
                return self._loop(statement)
            case ir.If():
                return self._branch(statement)
            case ir.Each() | ir.Sum():
                return self._kernel_loop(statement)
            case ir.While():
                return self._while(statement)
            case ir.Fork():
                return self._fork(statement)
        return None

    def _call(self, call: ir.Call) -> _Run:
        procedure, arguments = self._procedure(call.procedure), [*map(self._value, call.arguments)]

        def run(variables: _Variables, total: _Total, times: int) -> None:
            for key, count in procedure(tuple([value(variables) for value in arguments])).items():
                total[key] += times * count

        return run

    def _fork(self, fork: ir.Fork) -> _Run:
        procedure, arguments = self._procedure(fork.call.procedure), [*map(self._value, fork.call.arguments)]

        def run(variables: _Variables, total: _Total, times: int) -> None:
            values = [value(variables) for value in arguments]
            for counts in self._of_fork([procedure((task, *values)) for task in range(fork.tasks)]):
                for key, count in counts.items():
                    total[key] += times * count

        return run

    def _assignment(self, target: Var | Public, value: _Value) -> _Run:
        name, publics = target.name, self.publics
        if isinstance(target, Var):
            return lambda variables, *_: variables.__setitem__(name, value(variables))
        place = self._value(target.index or 0)
        return lambda variables, *_: publics.__setitem__((name, place(variables)), value(variables))

    def _branch(self, branch: ir.If) -> _Run:
        holds, taken, otherwise = (
            self._value(branch.condition),
            *map(self._body, (branch.body, branch.otherwise)),
        )
        return lambda variables, total, times: (taken if holds(variables) else otherwise)(
            variables, total, times
        )

    def _while(self, loop: ir.While) -> _Run:
        holds, body = self._value(loop.condition), self._body(loop.body)

        def run(variables: _Variables, total: _Total, times: int) -> None:
            while holds(variables):
                body(variables, total, times)

        return run

    def _loop(self, loop: ir.Loop) -> _Run:
        start, stop, body = self._value(loop.start), self._value(loop.stop), self._body(loop.body)
        counter, direction, alike = loop.counter, 1 - 2 * loop.downwards, not self._steers(loop)

        def run(variables: _Variables, total: _Total, times: int) -> None:
            turns = range(start(variables), stop(variables))[::direction]
            if alike:
                turns, times = turns[:1], times * len(turns)
            for variables[counter] in turns:
                body(variables, total, times)

        return run

    def _kernel_loop(self, loop: ir.Each | ir.Sum) -> _Run:
        start, stop, name = self._value(loop.start), self._value(loop.stop), loop.apply.kernel.name
        width = min(self.program.ways, 2)

        def run_each(variables: _Variables, total: _Total, times: int) -> None:
            together, alone = divmod(stop(variables) - start(variables), width)
            total[name, width] += times * together
            total[name, 1] += times * alone

        def run_sum(variables: _Variables, total: _Total, times: int) -> None:
            total[name, loop.apply.width] += times * (stop(variables) - start(variables))
            total["Sum", 0] += times

        return run_each if isinstance(loop, ir.Each) else run_sum

    def _steers(self, loop: ir.Loop) -> bool:
        """Whether the turns of a loop may differ in their work."""
        for statement in walk(loop.body):
            if isinstance(statement, ir.Set | ir.Declassify) and isinstance(statement.target, Var | Public):
                return True
            if isinstance(statement, ir.Call) and statement.procedure in self._stateful:
                return True
            steering = isinstance(statement, ir.Call | ir.Loop | ir.Each | ir.Sum | ir.If | ir.While)
            if steering and Var(loop.counter) in numbers_in(statement):
                return True
        return False


def _counting(key: tuple[str, int]) -> _Run:
    def run(_: _Variables, total: _Total, times: int) -> None:
        total[key] += times

    return run
