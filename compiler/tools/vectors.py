"""Valid inputs and their right outputs, from the oracles alone."""

from collections.abc import Sequence
from random import Random
from typing import Any

from ..frontend.spec import Spec
from .kinds import Function, Values, describe
from .kinds.interface import Parameter


def vectors(spec: Spec, functions: Sequence[Function], seed: int, count: int) -> dict[str, Any]:
    """A function's vectors do not depend on which others are asked for, or on how many."""
    found = [
        _vector(function, Random(f"{seed} {number}")) for function in functions for number in range(count)
    ]
    return {"name": spec.name, "kind": spec.kind, "p": hex(describe(spec).p), "seed": seed, "vectors": found}


def _vector(function: Function, generator: Random) -> dict[str, Any]:
    case, outputs = function.solved_case(generator)
    assert isinstance(outputs, tuple)
    randomness = {"randomness": case.randomness.hex()} if case.randomness else {}
    return {
        "function": function.symbol,
        "inputs": _values(function.inputs, case.inputs),
        **randomness,
        "outputs": _values(function.outputs, outputs),
        "input_bytes": _bytes(function.inputs, case.inputs),
        "output_bytes": _bytes(function.outputs, outputs),
    }


def _values(parameters: Sequence[Parameter], values: Values) -> dict[str, Any]:
    return {p.name: p.codec.to_json(value) for p, value in zip(parameters, values, strict=True)}


def _bytes(parameters: Sequence[Parameter], values: Values) -> dict[str, str]:
    return {p.name: p.codec.encode(value).hex() for p, value in zip(parameters, values, strict=True)}
