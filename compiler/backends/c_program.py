"""Prints a program's procedures as C, for any backend. Cells, integers and the call live in `w`."""

from collections.abc import Iterator
from typing import assert_never

from ..ir import statements as ir
from ..ir.numbers import Byte, Number, Secret, Var
from ..ir.program import Procedure, Program, walk
from ..passes.packing import pack
from .c_constants import Function, kernel_name
from .c_numbers import NumberPrinter
from .layout import Layout


class ProgramPrinter:
    def __init__(self, program: Program, layout: Layout) -> None:
        self.program, self.layout, self.numbers = program, layout, NumberPrinter(program, layout)
        self.forked = {s.call.procedure for s in program.statements() if isinstance(s, ir.Fork)}

    def functions(self, procedure: Procedure) -> Iterator[Function]:
        """A forked procedure comes with the adapter that the runtime calls."""
        name, lines = f"be_{procedure.name}", self._block(procedure.body)
        targets = (s.target for s in walk(procedure.body) if isinstance(s, ir.Set | ir.Declassify))
        variables = dict.fromkeys(t.name for t in targets if isinstance(t, Var))
        if declared := [f"{name} = 0" for name in variables if name not in procedure.parameters]:
            lines.insert(0, f"int {', '.join(declared)};")
        if procedure.buffers:
            signature = f"BE_FUNCTION void {name}(void *work)"
            lines.insert(0, "be_work *w = be_enter(work);")
        elif procedure.core is not None:
            signature = f"BE_FUNCTION int {name}(rt_team *team, void *work)"
            lines = [f"const int core = {procedure.core};", "be_work *w = work;", *lines, "return 0;"]
        else:
            parameters = ("RT_UNUSED be_work *w", *(f"RT_UNUSED int {name}" for name in procedure.parameters))
            signature = f"BE_FUNCTION void {name}({', '.join(parameters)})"
        condition = "" if procedure.core is None else "RT_TEAMS"
        yield Function(procedure.summary, signature, tuple(lines), condition)
        if procedure.name in self.forked:
            arguments = ("work", "task", *(f"given[{k}]" for k in range(len(procedure.parameters) - 1)))
            signature = f"RT_FUNCTION void {name}_task(void *work, int task, RT_UNUSED const int *given)"
            yield Function("That as a task.", signature, (f"{name}({', '.join(arguments)});",))

    def _block(self, body: tuple[ir.Statement, ...]) -> list[str]:
        return [
            line
            for s in body
            for line in (self._on_cells(s) if isinstance(s, ir.OnCells) else self._lines(s))
        ]

    def _at(self, cell: ir.Cell) -> str:
        return f"&w->{'shared->' * (cell.scope != 'own')}{cell.name}{self.numbers.subscript(cell.index)}"

    def _assign(self, secret: Secret, value: str) -> str:
        return f"{'BE_EACH_UNIT(u) ' * self.numbers.varies(secret)}{self.numbers.text(secret)} = {value};"

    def _answer(self, flag: Secret, call: str) -> Iterator[str]:
        """The call has a bit for each instance."""
        if self.layout.shape.batched:
            yield f"{{ const unsigned answers = {call}; {self._assign(flag, 'answers >> u & 1')} }}"
        else:
            yield self._assign(flag, call)

    def _call(self, apply: ir.Apply, outputs: list[str]) -> str:
        name = kernel_name(apply.kernel.name, self.layout.step_width(apply.width))
        return f"{name}({', '.join((*outputs, *map(self._at, apply.inputs)))});"

    def _on_cells(self, statement: ir.OnCells) -> Iterator[str]:
        at, public, text = self._at, self.numbers.public, self.numbers.text
        match statement:
            case ir.Apply(_, outputs):
                yield self._call(statement, list(map(at, outputs)))
            case ir.Copy(target, source) if "box" in (target.scope, source.scope):
                yield f"be_{'send' if target.scope == 'box' else 'receive'}({at(target)}, {at(source)});"
            case ir.Copy(target, source, flag, way) if way is not None and self.layout.ways > 1:
                where = text(1 if flag is None else flag)
                yield f"BE_MOVE({at(target)}, {at(source)}, {where}, {text(way)});"
            case ir.Copy(target, source, None):
                yield f"be_copy({at(target)}, {at(source)});"
            case ir.Copy(target, source, flag):
                assert flag is not None
                yield f"BE_WHERE(be_select, {at(target)}, {at(source)}, {text(flag)});"
            case ir.Swap(first, second, flag):
                yield f"BE_WHERE(be_swap, {at(first)}, {at(second)}, {text(flag)});"
            case ir.Load(target, ir.Element(buffer, index)):
                yield f"be_load({at(target)}, &w->call, w->call.buffers->{buffer}, {public(index)});"
            case ir.Fetch(target, table, first_index, second_index):
                entries = (f"be_{table.name}[{public(index)}]" for index in (first_index, second_index))
                yield f"be_fetch({at(target)}, {', '.join(entries)}, {stored_parts(table)});"
            case ir.Store(ir.Element(buffer, index), source, declassify):
                place = f"&w->call, w->call.buffers->{buffer}, {public(index)}"
                yield f"be_store({place}, {at(source)}, {int(declassify)});"
            case ir.Test(flag, source, slot, question):
                yield from self._answer(flag, f"be_test(rt_element_is_{question}, {at(source)}, {slot})")
            case ir.Solve(function, flag, target, source, slot):
                yield from self._answer(flag, f"be_solve({at(target)}, rt_{function}, {at(source)}, {slot})")
            case ir.Draw(Secret() as secret):
                yield self._assign(secret, "rt_draw_number(&w->call.stream)")
            case ir.Draw(ir.Cell() as cell):
                yield f"be_draw({at(cell)}, &w->call.stream);"

    def _lines(self, statement: ir.Statement) -> Iterator[str]:
        assert not isinstance(statement, ir.OnCells)
        public, text = self.numbers.public, self.numbers.text
        match statement:
            case ir.Call(procedure, arguments):
                yield f"be_{procedure}({', '.join(('w', *map(public, arguments)))});"
            case ir.Loop(i, start, stop, body, downwards):
                yield from _braced(self._for(i, start, stop, downwards), self._block(body))
            case ir.Each(i, start, stop, apply) if self.layout.ways > 1:
                # Downwards, since a walk needs its last point next: the other turns then hide its latency.
                head = f"for (int {i} = {public(stop - 2)}; {i} >= {_operand(public(start))}; {i} -= 2)"
                yield from _braced(head, list(self._joined(apply, i)))
                last = self._block((ir.Loop(i, start, start + 1, (apply,)),))
                yield from _braced(f"if ({public((stop - start) % 2)})", last)
            case ir.Each(i, start, stop, apply):
                yield from self._lines(ir.Loop(i, start, stop, (apply,)))
            case ir.Sum(i, start, stop, apply):
                width, total = self.layout.step_width(apply.width), self._at(apply.outputs[0])
                last_step = f"{kernel_name(apply.kernel.name, width)}, {len(pack(apply.kernel).steps) - 1}"
                lines = [
                    "be_sum sum;",
                    "be_start_sum(&sum);",
                    *_braced(self._for(i, start, stop), [self._call(apply, ["&sum"])]),
                    f"{kernel_name('finish_sum', width)}({total}, &sum);",
                    f"ISOGC_CLAIM({last_step}, {total});",
                ]
                yield from ("{", *_indented(lines), "}")
            case ir.If(condition, body, otherwise):
                yield from (f"if ({self.numbers.condition(condition)}) {{", *_indented(self._block(body)))
                yield from ("} else {", *_indented(self._block(otherwise)), "}") if otherwise else ("}",)
            case ir.While(condition, body):
                yield from _braced(f"while ({self.numbers.condition(condition)})", self._block(body))
            case ir.Fork(tasks, ir.Call(procedure, arguments)):
                given = f"(const int[]){{{', '.join(map(public, arguments or (0,)))}}}"
                yield f"rt_fork(w, BE_HEAD_BYTES, {tasks}, be_{procedure}_task, {given});"
            case ir.Team(cores, alone):
                functions = ", ".join(f"be_{name}" for name in cores)
                yield from _braced(
                    f"if (!RT_TEAM(w, BE_HEAD_BYTES, {len(cores)}, {functions}))", self._block((alone,))
                )
            case ir.Seed(buffer):
                yield f"rt_seed(&w->call.stream, RT_BYTES({buffer}, 0), w->call.first);"
            case ir.Set(Secret() as secret, value):
                yield self._assign(secret, text(value))
            case ir.Set(Byte(buffer, index), value):
                byte = self.numbers.byte(buffer, index)
                yield f"BE_EACH_LIVE(u) {byte} = (uint8_t)rt_declassified({text(value)});"
            case ir.Set(target, value):
                yield f"{text(target)} = {public(value)};"
            case ir.Declassify(target, value):
                yield f"RT_DECLASSIFY_COUNT({text(target)}, BE_INSTANCES, {text(value)});"
            case ir.Require(flag, failure):
                yield f"BE_REQUIRE({text(flag)}, RT_ERROR_{failure.name});"
            case ir.Reveal():
                yield "if (rt_all_failed(&w->call)) return;"
            case ir.Signal(level):
                yield f"RT_SIGNAL({level});"
            case ir.Wait(core, level):
                yield f"RT_WAIT({core}, {level});"
            case ir.Prefetch(cell, writing):
                yield f"RT_PREFETCH({self._at(cell)[1:]}, {int(writing)});"
            case ir.Note(note):
                yield f"/* {note} */"
            case _:
                assert_never(statement)

    def _for(self, i: str, start: Number, stop: Number, downwards: bool = False) -> str:
        public = self.numbers.public
        if downwards:
            return f"for (int {i} = {public(stop - 1)}; {i} >= {_operand(public(start))}; {i}--)"
        return f"for (int {i} = {public(start)}; {i} < {_operand(public(stop))}; {i}++)"

    def _joined(self, apply: ir.Apply, counter: str) -> Iterator[str]:
        """Turns i and i + 1 in alternate ways. Other cells are the same in all ways already."""
        cells = apply.outputs + apply.inputs
        joined = {cell: f"{cell.name}_x2" for cell in cells if cell.index == Var(counter)}

        def both(cell: ir.Cell) -> str:
            return f"{self._at(cell)}, {self._at(cell[Var(counter) + 1])}"

        yield f"be_row {', '.join(joined.values())};"
        yield from (f"be_join(&{row}, {both(cell)});" for cell, row in joined.items() if cell in apply.inputs)
        arguments = (f"&{joined[cell]}" if cell in joined else self._at(cell) for cell in cells)
        yield f"{kernel_name(apply.kernel.name, self.layout.step_width(2))}({', '.join(arguments)});"
        yield from (f"be_split({both(cell)}, &{joined[cell]});" for cell in apply.outputs)


def stored_parts(table: ir.Elements) -> int:
    return 1 + any(imaginary for _, imaginary in table.values)


def _operand(text: str) -> str:
    return f"({text})" if " " in text else text


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _braced(head: str, lines: list[str]) -> Iterator[str]:
    if len(lines) == 1 and not lines[0].startswith(("if", "/*")):
        yield f"{head} {lines[0]}"
    else:
        yield from (f"{head} {{", *_indented(lines), "}")
