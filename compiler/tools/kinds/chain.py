"""A chain: one function, over Fp2 or Fp."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from random import Random

from ...frontend.spec import ChainSpec
from .. import oracle
from ..instances import kernel_kinds, random_instance
from .codecs import Complex, Several
from .interface import Function, Interface, Parameter, Values

_EDGE_CASES = 6  # of each sort: a valid one costs the oracle a whole chain


def describe(spec: ChainSpec) -> Interface:
    if (p := spec.p) is None:
        raise ValueError(f"{spec.name} has no prime, so it can be planned but not run")
    element, kinds = Complex(p), kernel_kinds(p, spec.ell, spec.e)

    def valid(generator: Random) -> Values:
        return tuple(random_instance(p, spec.ell, spec.e, spec.points, generator.getrandbits(32)))

    def edges(extremes: Sequence[int]) -> Iterator[Values]:
        elements = [pair for x in extremes for pair in ((x, 0), (0, x), (x, x), (x, -x % p))]
        Random(0).shuffle(elements)
        points = cycle(elements)
        instances = [random_instance(p, spec.ell, spec.e, spec.points, 0, kind) for kind in kinds]
        yield from map(tuple, instances)
        for a, kernel_x, _ in islice(cycle(instances), _EDGE_CASES if spec.points else 0):
            yield a, kernel_x, tuple(islice(points, spec.points))
        a, kernel_x, points_x = instances[0]
        yield a, kernel_x, (kernel_x, *points_x)[: spec.points]
        for x in ((2, 0), (p - 2, 0), (p, 0), (0, 0), *elements[:_EDGE_CASES]):
            yield from ((x, kernel_x, points_x), (a, x, points_x))

    parameters = (
        Parameter("a_out", element, "out"),
        Parameter("points_x", Several(element, spec.points), "both", secret=True),
        Parameter("a", element, secret=True),
        Parameter("kernel_x", element, secret=True),
    )
    answer = partial(oracle.chain, p, spec.ell, spec.e)
    function = Function(
        "chain", spec.name, parameters, oracle=answer, valid=valid, edges=edges, entries=("chain",)
    )
    return Interface(p, (function,))
