"""Prints kernels and programs as stable text, one operation a line."""

from collections.abc import Iterator
from typing import assert_never

from . import statements as ir
from .kernel import Kernel
from .packed import Gather, PackedKernel
from .program import Program


def kernel_text(kernel: Kernel) -> str:
    lines = [f"kernel {kernel.name}({', '.join(source.name for source in kernel.inputs)})"]
    lines += [f"  {product}" for product in kernel.products]
    lines += [f"  {output.name} = ({_listed(output.forms)})" for output in kernel.outputs]
    return "\n".join(lines)


def packed_text(packed: PackedKernel, step_notes: tuple[str, ...]) -> str:
    lines = [f"packed {packed.kernel.name}  ; {packed.shape or 'no steps'}"]
    for step, note in zip(packed.steps, step_notes, strict=True):
        operands = ", ".join(_gather_text(gather) for gather in step.operands)
        lines.append(f"  {step.row} = {'mul' if step.right else 'sqr'} {operands}  ; {note}")
    for output, gather in zip(packed.kernel.outputs, packed.outputs, strict=True):
        lines.append(f"  {output.name} = {_gather_text(gather)}")
    return "\n".join(lines)


def _gather_text(gather: Gather) -> str:
    def slot_text(slot: int) -> str:
        return " ".join(f"{'-+'[sign > 0]}{row}.{index}" for row, index, sign in gather.picks(slot)) or "idle"

    return f"[{' | '.join(map(slot_text, range(gather.size)))}]"


def program_text(program: Program) -> str:
    lines = [f"array {name}[{size}]" for name, size in program.array_sizes]
    for procedure in program.procedures:
        parameters = (*procedure.parameters, *procedure.buffers)
        kind = "core" if procedure.core is not None else "entry" if procedure.buffers else "procedure"
        lines.append(f"{kind} {procedure.name}({_listed(parameters)})")
        lines += _block(procedure.body)
    return "\n".join(lines)


def _block(body: tuple[ir.Statement, ...]) -> list[str]:
    return [f"  {line}" for statement in body for line in _lines(statement)]


def _listed(items: tuple[object, ...]) -> str:
    return ", ".join(map(str, items))


def _lines(statement: ir.Statement) -> Iterator[str]:
    match statement:
        case ir.Apply(kernel, outputs, inputs, width):
            yield f"{_listed(outputs)} = {kernel.name}({_listed(inputs)})" + f" in {width} ways" * (width > 1)
        case ir.Call(procedure, arguments):
            yield f"call {procedure}({_listed(arguments)})"
        case ir.Loop(counter, start, stop, body, downwards):
            yield f"for {counter} in [{start}, {stop}){' downwards' * downwards}"
            yield from _block(body)
        case ir.Each(counter, start, stop, apply) | ir.Sum(counter, start, stop, apply):
            yield f"{type(statement).__name__.lower()} {counter} in [{start}, {stop})"
            yield from _block((apply,))
        case ir.If(condition, body, otherwise):
            yield from (f"if {condition}", *_block(body), *["else"] * bool(otherwise), *_block(otherwise))
        case ir.While(condition, body):
            yield from (f"while {condition}", *_block(body))
        case ir.Fork(tasks, call):
            yield from (f"fork {tasks} tasks", *_block((call,)))
        case ir.Team(cores, alone):
            yield from (f"team {_listed(cores)}, or else", *_block((alone,)))
        case ir.Copy(target, source, flag, way):
            yield (
                f"{target} = {source}"
                + f" from way {way}" * (way is not None)
                + f" if {flag}" * (flag is not None)
            )
        case ir.Swap(first, second, flag):
            yield f"swap {first}, {second} if {flag}"
        case ir.Load(target, element):
            yield f"{target} = load {element}"
        case ir.Fetch(target, table, first_index, second_index):
            yield f"{target} = {table.name}[{first_index}], {table.name}[{second_index}]"
        case ir.Store(element, source):
            yield f"store {element} = {source}.0"
        case ir.Test(flag, source, slot, question):
            yield f"{flag} = {source}.{slot} is {question}"
        case ir.Solve(function, flag, target, source, slot):
            yield f"{target}, {flag} = {function} {source}.{slot}"
        case ir.Seed(buffer):
            yield f"seed with {buffer}"
        case ir.Draw(drawn):
            yield f"{drawn} = draw"
        case ir.Set(integer, value):
            yield f"{integer} = {value}"
        case ir.Declassify(public, value):
            yield f"{public} = declassify {value}"
        case ir.Require(flag, failure):
            yield f"require {flag} else {failure.name}"
        case ir.Reveal():
            yield "reveal status"
        case ir.Signal(level):
            yield f"signal {level}"
        case ir.Wait(core, level):
            yield f"wait for core {core} to signal {level}"
        case ir.Prefetch(cell, writing):
            yield f"prefetch {cell} to {'write' if writing else 'read'}"
        case ir.Note(text):
            yield f"; {text}"
        case _:
            assert_never(statement)
