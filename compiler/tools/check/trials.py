"""The calls that `check` makes, and what Python integers say that they must return."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, cycle, islice
from random import Random

from ...algorithms.rehearsal import REHEARSAL_ELEMENTS
from ...backends.c_library import Code
from ...backends.select import Target
from ...driver import Library
from ...ir.field import Field
from ...ir.interpreter import run_program
from ...ir.statements import Failure
from ..counts import cores_of, work_of
from ..kinds import Case, Function, Outcome, describe
from ..kinds.codecs import Octets, Residue, Several
from ..kinds.interface import Parameter
from .extremes import extreme_integers

_RANDOM_CASES = 3
_REHEARSALS = 32

_Solved = tuple[Case, Outcome | None]


@dataclass(frozen=True)
class Trial:
    """One call. A build that finishes the essential ones has run every function, and met every error."""

    function: Function
    backend: str
    solved: tuple[_Solved, ...]
    multiplies: float
    essential: bool
    cores: int = 1

    def __str__(self) -> str:
        return f"{self.function.name} on {self.backend}" + f" with {self.cores} cores" * (self.cores > 1)


def all_functions(library: Library) -> tuple[Function, ...]:
    """Those of the kind, the self-test, and its step on any elements."""
    spec, layout = library.assembly.spec, library.targets[0].layout
    elements = Several(Several(Residue(layout.p), layout.shape.parts), REHEARSAL_ELEMENTS)
    parameters = (
        Parameter("results", elements, "out"),
        Parameter("seeds", elements),
        Parameter("code", Octets(1)),
    )
    own = (
        Function("selftest", f"{spec.name}_selftest", ()),
        Function("arithmetic", "isogc_rehearse", parameters),
    )
    return (*describe(spec).functions, *own)


def make_trials(
    library: Library, chosen: Sequence[str], seed: int, seconds: float, rehearses: bool
) -> tuple[list[Trial], list[str]]:
    """With the names of the functions whose cases the oracle had no time to finish."""
    *functions, selftest, arithmetic = all_functions(library)
    functions, codes = [function for function in functions if function.name in chosen], library.assembly.codes
    extremes = extreme_integers([target.layout for target in library.targets])
    names = {function.single_name: function for function in functions}
    sources = {name: _cases(function, extremes, seed) for name, function in names.items()}
    for target in library.targets * rehearses:
        sources[f"arithmetic on {target.layout.prefix}"] = _rehearsals(target, extremes, seed)
    solved, unfinished = _solve(sources, seconds)

    trials = [Trial(selftest, codes[-1].single.layout.name, ((Case(()), ()),), 0, essential=False)]
    for code in codes:
        for target in code.targets:
            cases = solved.get(f"arithmetic on {target.layout.prefix}", ())
            trials += [Trial(arithmetic, target.layout.name, (case,), 0, essential=False) for case in cases]
        for function in functions:
            trials += _trials(function, solved[function.single_name], code, library)
    return trials, unfinished


def _trials(function: Function, solved: Sequence[_Solved], code: Code, library: Library) -> Iterator[Trial]:
    backend, cores = code.single.layout.name, cores_of(function, code, library)
    firsts = {
        expected if isinstance(expected, Failure) else None: case for case, expected in reversed(solved)
    }
    essential = [each for each in solved if each[0] in firsts.values()]
    if function.batch:
        # A full group and one more; then every case, so that refused ones lie between valid ones.
        lanes = code.batch.layout.instances if code.batch else 1
        groups = [(tuple(islice(cycle(essential[:2]), lanes + 1)), True), (tuple(solved), False)]
    else:
        groups = [((each,), each in essential) for each in solved]
    multiplies = work_of(function, code).multiplies
    for group, is_essential in groups:
        for threads in sorted({1, cores}):
            yield Trial(function, backend, group, multiplies * len(group), is_essential, threads)


def _solve(
    sources: dict[str, Iterator[_Solved]], seconds: float
) -> tuple[dict[str, list[_Solved]], list[str]]:
    """Takes a case from each in turn: always the first, and more until the time is up."""
    solved = {name: [next(source)] for name, source in sources.items()}
    deadline, left = time.monotonic() + seconds, dict(sources)
    spent = dict.fromkeys(sources, 0.0)
    while left and (start := time.monotonic()) < deadline:
        name = min(left, key=spent.__getitem__)
        if (case := next(left[name], None)) is None:
            del left[name]
        elif case not in solved[name]:
            solved[name].append(case)
        spent[name] += time.monotonic() - start
    return solved, list(left)


def _cases(function: Function, extremes: Sequence[int], seed: int) -> Iterator[_Solved]:
    generators = (Random(f"{seed} {number}") for number in range(_RANDOM_CASES))
    yield function.solved_case(next(generators))
    edges = (Case(inputs, bytes(function.random_bytes)) for inputs in function.edges(extremes))
    ends = [
        Case(function.valid(Random(seed)), bytes([byte]) * function.random_bytes)
        for byte in (0, 255)
        if function.random_bytes
    ]
    for case in chain(edges, ends, map(function.case, generators)):
        yield case, function.expected(case)


def _rehearsals(target: Target, extremes: Sequence[int], seed: int) -> Iterator[_Solved]:
    """The interpreter runs the same program on Python integers, so this tests limbs, carries and lanes."""
    layout, generator = target.layout, Random(seed)
    parts = layout.shape.parts
    for number in range(_REHEARSALS):
        # Some have random elements among the extreme ones, which alone often end in zero.
        pool = [*extremes, *(generator.randrange(layout.p) for _ in range(len(extremes) * (number % 2)))]
        seeds = [
            (generator.choice(pool), generator.choice(pool) * (parts - 1)) for _ in range(REHEARSAL_ELEMENTS)
        ]
        results = [(0, 0)] * REHEARSAL_ELEMENTS
        status = run_program(
            target.program, "rehearse", Field(layout.p, parts), {"seeds": seeds, "results": results}
        )
        given, expected = (tuple(element[:parts] for element in elements) for elements in (seeds, results))
        yield (
            Case((given, bytes([2 if layout.forked else layout.shape.batched]))),
            Failure(status) if status else (expected,),
        )
