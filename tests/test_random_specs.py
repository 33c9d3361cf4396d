"""Random specs of every kind compile, and agree with the oracles. ISOGC_RANDOM_SPECS=200 runs that many."""

import os
from random import Random

import pytest
from support.random_specs import random_spec

from isogc.frontend import parse_specs
from isogc.tools.kinds import describe

BATCH = 9


@pytest.mark.parametrize("seed", range(int(os.environ.get("ISOGC_RANDOM_SPECS", "5"))))
def test_a_random_spec(workshop, seed):
    (spec,) = parse_specs(text := random_spec(seed))
    flags = ("-O1", "-Wpedantic", "-fopenmp", *["-DISOGC_EMULATE"] * (not workshop.has_ifma()))
    library, generator = workshop.load(spec, flags, None), Random(seed)
    for function in describe(spec).functions:
        solved = [function.solved_case(generator) for _ in range(BATCH if function.batch else 3)]
        method, inputs = getattr(library, function.name), [case.inputs for case, _ in solved]
        for backend in library.backends():
            library.use_backend(backend)
            if function.batch:
                results = method(*zip(*inputs, strict=True)) if function.inputs else method(BATCH)
            else:
                results = [method(*each) for each in inputs]
            for result, (_, expected) in zip(results, solved, strict=True):
                outputs = result if len(function.outputs) > 1 else (result,) * len(function.outputs)
                # What draws its own randomness has a twin that takes it as an input.
                assert function.random_bytes or function.is_right(outputs, expected), (
                    text,
                    function.name,
                    backend,
                )
