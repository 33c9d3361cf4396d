"""Prints kernels and programs as stable text, one operation a line."""

from collections.abc import Iterator
from typing import assert_never

from . import program as ir
from .kernel import Kernel
from .packed import Gather, PackedKernel


def kernel_text(kernel: Kernel) -> str:
    lines = [f"kernel {kernel.name}({', '.join(source.name for source in kernel.inputs)})"]
    lines += [f"  {product}" for product in kernel.products]
    lines += [f"  {output.name} = ({output.forms[0]}, {output.forms[1]})" for output in kernel.outputs]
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

    return f"[{slot_text(0)} | {slot_text(1)}]"


def program_text(program: ir.Program) -> str:
    lines = [f"array {name}[{size}]" for name, size in program.array_sizes]
    for procedure in program.procedures:
        parameters = (*procedure.parameters, *(buffer.name for buffer in procedure.buffers))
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
        case ir.Apply(kernel, outputs, inputs):
            yield f"{_listed(outputs)} = {kernel.name}({_listed(inputs)})"
        case ir.Call(procedure, arguments):
            yield f"call {procedure}({_listed(arguments)})"
        case ir.Loop(counter, start, stop, body, downwards):
            yield f"for {counter} in [{start}, {stop}){' downwards' * downwards}"
            yield from _block(body)
        case ir.Each(counter, start, stop, apply):
            yield f"each {counter} in [{start}, {stop})"
            yield from _block((apply,))
        case ir.Copy(target, source, flag):
            yield f"{target} = {source}" + (f" if {flag}" if flag else "")
        case ir.Load(target, element):
            yield f"{target} = load {element}"
        case ir.Store(element, source):
            yield f"store {element} = {source}.0"
        case ir.Test(flag, source, slot):
            yield f"{flag} = {source}.{slot} is zero"
        case ir.Solve(function, flag, target, source, slot):
            yield f"{target}, {flag} = {function} {source}.{slot}"
        case ir.Require(flag, value, failure):
            yield f"require {'' if value else 'not '}{flag} else {failure.name}"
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
