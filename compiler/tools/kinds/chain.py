"""A chain: one function, over Fp2 or Fp."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice, starmap
from random import Random
from typing import Any

from ...frontend.fp2 import Pair
from ...frontend.spec import ChainSpec
from .. import oracle
from ..instances import Instance, Kind, kernel_kinds, random_instance
from .codecs import Complex, Residue, Several
from .interface import Function, Interface, Parameter, Values

_EDGE_CASES = 6  # of each sort: a valid one costs the oracle a whole chain


def describe(spec: ChainSpec) -> Interface:
    if (p := spec.p) is None:
        raise ValueError(f"{spec.name} has no prime, so it can be planned but not run")
    real, kinds = spec.field == "fp", kernel_kinds(p, spec.ell, spec.e, spec.field)
    element = Residue(p) if real else Complex(p)

    def shown(x: Pair) -> Pair | int:
        return x[0] if real else x

    def values(a: Pair, kernel_x: Pair, points_x: Sequence[Pair]) -> Values:
        return shown(a), shown(kernel_x), tuple(map(shown, points_x))

    def answer(*inputs: Any) -> Values:
        a, kernel_x, *points_x = ((x, 0) if real else x for x in (*inputs[:2], *inputs[2]))
        a_out, images = oracle.chain(p, spec.ell, spec.e, a, kernel_x, points_x)
        return shown(a_out), tuple(map(shown, images))

    def instance(seed: int, kind: Kind | None = None) -> Instance:
        return random_instance(p, spec.ell, spec.e, spec.points, seed, kind, spec.field)

    def valid(generator: Random) -> Values:
        return values(*instance(generator.getrandbits(32)))

    def edges(extremes: Sequence[int]) -> Iterator[Values]:
        return starmap(values, edge_pairs(extremes))

    def edge_pairs(extremes: Sequence[int]) -> Iterator[tuple[Pair, Pair, Sequence[Pair]]]:
        elements = [
            pair for x in extremes for pair in ((x, 0), (0, x), (x, x), (x, -x % p))[: 1 if real else 4]
        ]
        Random(0).shuffle(elements)
        points = cycle(elements)
        instances = [instance(0, kind) for kind in kinds]
        # The oracle refuses sooner than it answers, so those come first.
        a, kernel_x, points_x = instances[0]
        for x in ((2, 0), (p - 2, 0), (p, 0), (0, 0), *elements[:_EDGE_CASES]):
            yield from ((x, kernel_x, points_x), (a, x, points_x))
        yield a, kernel_x, (kernel_x, *points_x)[: spec.points]
        yield from instances
        for a, kernel_x, _ in islice(cycle(instances), _EDGE_CASES if spec.points else 0):
            yield a, kernel_x, tuple(islice(points, spec.points))

    parameters = (
        Parameter("a_out", element, "out"),
        Parameter("points_x", Several(element, spec.points), "both", secret=True),
        Parameter("a", element, secret=True),
        Parameter("kernel_x", element, secret=True),
    )
    function = Function(
        "chain", spec.name, parameters, oracle=answer, valid=valid, edges=edges, entries=("chain",)
    )
    return Interface(p, (function,))
