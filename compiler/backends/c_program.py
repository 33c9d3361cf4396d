"""Prints a program's procedures as C, for any backend. Cells, flags and the status live in `w`."""

from collections.abc import Iterator
from typing import assert_never

from ..ir import program as ir
from .c_kernel import Function, kernel_name


def procedure_function(procedure: ir.Procedure, ways: int) -> Function:
    name, lines = f"be_{procedure.name}", statement_lines(procedure.body, ways)
    if not procedure.buffers and procedure.core is None:
        parameters = ", ".join(("be_work *w", *(f"int {name}" for name in procedure.parameters)))
        return Function(procedure.summary, f"BE_FUNCTION void {name}({parameters})", tuple(lines))
    buffers = [f"{'' if buffer.writable else 'const '}uint8_t *{buffer.name}" for buffer in procedure.buffers]
    used = {s.element.buffer for s in ir.walk(procedure.body) if isinstance(s, ir.Load | ir.Store)}
    opening = [f"(void){buffer.name};" for buffer in procedure.buffers if buffer.name not in used]
    if procedure.core is None:
        leading, opening = ["void *work"], ["be_work *w = work;", *opening]
    else:
        leading = ["rt_team *team", "void *work", "void *shared"]
        opening = [
            f"const int core = {procedure.core};",
            "be_work *w = work;",
            "w->shared = shared;",
            *opening,
        ]
    signature = f"RT_FUNCTION int {name}({', '.join(leading + buffers)})"
    return Function(procedure.summary, signature, (*opening, "w->status = 0;", *lines, "return 0;"))


def statement_lines(body: tuple[ir.Statement, ...], ways: int) -> list[str]:
    return [line for statement in body for line in _lines(statement, ways)]


def _braced(head: str, lines: list[str]) -> Iterator[str]:
    if len(lines) == 1:
        yield f"{head} {lines[0]}"
    else:
        yield from (f"{head} {{", *(f"  {line}" for line in lines), "}")


def _lines(statement: ir.Statement, ways: int) -> Iterator[str]:
    match statement:
        case ir.Apply(kernel, outputs, inputs):
            yield f"be_{kernel.name}({', '.join(f'&w->{cell}' for cell in outputs + inputs)});"
        case ir.Call(procedure, arguments):
            yield f"be_{procedure}({', '.join(map(str, ('w', *arguments)))});"
        case ir.Loop(i, start, stop, body, downwards):
            up, down = f"{start}; {i} < {stop}; {i}++", f"{ir.shifted(stop, -1)}; {i} >= {start}; {i}--"
            yield from _braced(f"for (int {i} = {down if downwards else up})", statement_lines(body, ways))
        case ir.Each(i, start, stop, apply) if ways > 1:
            yield from _braced(
                f"for (int {i} = {start}; {i} + 1 < {stop}; {i} += 2)", list(_joined(apply, i))
            )
            last = ir.Loop(i, ir.shifted(stop, -1), stop, (apply,))
            yield from _braced(f"if (({stop} - {start}) % 2)", list(_lines(last, ways)))
        case ir.Each(i, start, stop, apply):
            yield from _lines(ir.Loop(i, start, stop, (apply,)), ways)
        case ir.Copy(target, source, None) if target.shared or source.shared:
            yield f"be_{'send' if target.shared else 'receive'}(&w->{target}, &w->{source});"
        case ir.Copy(target, source, None):
            yield f"w->{target} = w->{source};"
        case ir.Copy(target, source, flag):
            yield f"rt_select(&w->{target}, &w->{source}, sizeof(be_row), w->{flag});"
        case ir.Load(target, element):
            yield _require(f"be_load(&w->{target}, {element.buffer}, {element.index})", ir.Failure.ENCODING)
        case ir.Store(element, source):
            yield f"be_store({element.buffer}, {element.index}, &w->{source});"
        case ir.Test(flag, source, slot):
            yield f"w->{flag} = be_is_zero(&w->{source}, {slot});"
        case ir.Solve(function, flag, target, source, slot):
            yield f"w->{flag} = be_solve(&w->{target}, rt_{function}, &w->{source}, {slot});"
        case ir.Require(flag, value, failure):
            yield _require(f"{'' if value else '~'}w->{flag}", failure)
        case ir.Reveal():
            yield "if (rt_reveal(&w->status)) return rt_reveal(&w->status);"
        case ir.Signal(level):
            yield f"RT_SIGNAL({level});"
        case ir.Wait(core, level):
            yield f"RT_WAIT({core}, {level});"
        case ir.Prefetch(cell, writing):
            yield f"RT_PREFETCH(w->{cell}, {int(writing)});"
        case ir.Note(text):
            yield f"/* {text} */"
        case _:
            assert_never(statement)


def _require(mask: str, failure: ir.Failure) -> str:
    return f"rt_require(&w->status, {mask}, RT_ERROR_{failure.name});"


def _joined(apply: ir.Apply, counter: str) -> Iterator[str]:
    """Turns i and i + 1 in the two halves of a vector. Other cells are the same in both halves already."""
    cells = apply.outputs + apply.inputs
    joined = {cell: f"{cell.name}_x2" for cell in cells if cell.index == ir.Var(counter)}

    def halves(cell: ir.Cell) -> str:
        return f"&w->{cell}, &w->{cell.name}[{counter} + 1]"

    yield f"be_row {', '.join(joined.values())};"
    yield from (f"be_join(&{row}, {halves(cell)});" for cell, row in joined.items() if cell in apply.inputs)
    arguments = (f"&{joined[cell]}" if cell in joined else f"&w->{cell}" for cell in cells)
    yield f"{kernel_name(apply.kernel.name, 2)}({', '.join(arguments)});"
    yield from (f"be_split({halves(cell)}, &{joined[cell]});" for cell in apply.outputs)
