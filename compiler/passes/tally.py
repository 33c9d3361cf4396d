"""Counts what a program does by following its public integers alone."""

from collections import Counter
from functools import cached_property

from ..ir import statements as ir
from ..ir.numbers import Expression, Number, Public, Var, evaluate
from ..ir.program import Program, callees, numbers_in, walk

# How often a kernel runs at a width. Any other statement on cells counts under its type's name and width 0.
Tally = Counter[tuple[str, int]]


class Tallies:
    """The work of all cores together, with one core in place of a `Team`, and each `Declassify` as usual."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.known: dict[ir.Call, Tally] = {}
        self.alike: dict[int, tuple[ir.Loop, bool]] = {}
        self.publics: dict[tuple[str, int], int] = {}

    def of(self, *body: ir.Statement) -> Tally:
        self.publics = {}
        calls: Tally = Counter()
        self._visit(body, {}, calls, 1)
        return +calls

    @cached_property
    def _stateful(self) -> set[str]:
        """The procedures whose work may depend on more than their arguments, or change what others do."""
        names: set[str] = set()
        for procedure in self.program.procedures:
            numbers = (number for statement in walk(procedure.body) for number in numbers_in(statement))
            if any(isinstance(number, Public) for number in numbers) or names & {*callees(procedure.body)}:
                names.add(procedure.name)
        return names

    def _value(self, number: Number, variables: dict[str, int]) -> int:
        if type(number) is int:  # most are, and pricing an action asks millions of times
            return number
        if type(number) is Var:
            return variables[number.name]

        def read(leaf: Expression) -> int:
            if isinstance(leaf, Var):
                return variables[leaf.name]
            assert isinstance(leaf, Public), f"{leaf} is not public"
            return self.publics[leaf.name, evaluate(leaf.index or 0, read)]

        return evaluate(number, read)

    def _visit(
        self, body: tuple[ir.Statement, ...], variables: dict[str, int], calls: Tally, times: int
    ) -> None:
        def value(number: Number) -> int:
            return self._value(number, variables)

        for statement in body:
            match statement:
                case ir.Apply(kernel, _, _, width):
                    calls[kernel.name, width] += times
                case ir.Test(question="square"):
                    calls["Square", 0] += times
                case _ if isinstance(statement, ir.OnCells):
                    calls[type(statement).__name__, 0] += times
                case ir.Call(name, arguments) | ir.Team(alone=ir.Call(name, arguments)):
                    self._call(ir.Call(name, tuple(map(value, arguments))), calls, times)
                case ir.Fork(tasks, ir.Call(name, arguments)):
                    for task in range(tasks):
                        self._call(ir.Call(name, (task, *map(value, arguments))), calls, times)
                case ir.Loop(counter, start, stop, inner, downwards):
                    turns = range(value(start), value(stop))[:: 1 - 2 * downwards]
                    alike = self._turns_are_alike(statement)
                    for variables[counter] in turns[:1] if alike else turns:
                        self._visit(inner, variables, calls, times * len(turns) if alike else times)
                case ir.Each(_, start, stop, apply):
                    width = min(self.program.ways, 2)
                    together, alone = divmod(value(stop) - value(start), width)
                    calls[apply.kernel.name, width] += times * together
                    calls[apply.kernel.name, 1] += times * alone
                case ir.Sum(_, start, stop, apply):
                    calls[apply.kernel.name, apply.width] += times * (value(stop) - value(start))
                    calls["Sum", 0] += times
                case ir.If(condition, taken, otherwise):
                    self._visit(taken if value(condition) else otherwise, variables, calls, times)
                case ir.While(condition, inner):
                    while value(condition):
                        self._visit(inner, variables, calls, times)
                case ir.Set(Var(name), given) | ir.Declassify(Var(name), _, given):
                    variables[name] = value(given)
                case ir.Set(Public(name, index), given) | ir.Declassify(Public(name, index), _, given):
                    self.publics[name, value(index or 0)] = value(given)

    def _call(self, call: ir.Call, calls: Tally, times: int) -> None:
        if call.procedure in self._stateful or call not in self.known:
            callee, self.known[call] = self.program.procedure(call.procedure), Counter()
            variables = {
                name: self._value(x, {}) for name, x in zip(callee.parameters, call.arguments, strict=True)
            }
            self._visit(callee.body, variables, self.known[call], 1)
        for key, count in self.known[call].items():
            calls[key] += times * count

    def _turns_are_alike(self, loop: ir.Loop) -> bool:
        # By identity, since hashing a body is as dear as walking it. Holding the loop reserves its id.
        if id(loop) not in self.alike:
            self.alike[id(loop)] = loop, not self._steers(loop.counter, loop.body)
        return self.alike[id(loop)][1]

    def _steers(self, counter: str, body: tuple[ir.Statement, ...]) -> bool:
        """Whether the turns of a loop may differ in their work."""
        for statement in walk(body):
            if isinstance(statement, ir.Set | ir.Declassify) and isinstance(statement.target, Var | Public):
                return True
            if isinstance(statement, ir.Call) and statement.procedure in self._stateful:
                return True
            steering = isinstance(statement, ir.Call | ir.Loop | ir.Each | ir.Sum | ir.If | ir.While)
            if steering and Var(counter) in numbers_in(statement):
                return True
        return False
