"""The self-test of a class-group action's program."""

from collections.abc import Sequence
from functools import cache
from itertools import count

from ..algorithms import velu
from ..algorithms.isogeny import CURVE, KERNEL
from ..algorithms.multiples import Multiples
from ..algorithms.rehearsal import rehearsal
from ..frontend.curves import multiply
from ..frontend.fp2 import Fp2
from ..ir.numbers import Secret
from ..ir.program import Procedure
from ..ir.statements import Copy, Elements, Fetch, Set, Statement

_LARGEST_DEGREE = 200  # enough for the square-root formulas, and quick in the interpreter
_LEAST_GENERIC_BITS = 64  # in a smaller field an arbitrary point may break a chain, but not a ladder


def action_rehearsal(p: int, multiples: Multiples, isogenies: velu.Velu, turns: Sequence[int]) -> Procedure:
    """Backends lay out an isogeny in different ways, and agree only on a true kernel."""
    work: list[Statement] = [multiples.begin(0, 0, twins=0), multiples.times_cofactor(), multiples.end()]
    if p.bit_length() > _LEAST_GENERIC_BITS:
        work += [multiples.begin(1, 1, twins=0), multiples.times(len(multiples.primes) - 1), multiples.end()]
    small = [k for k, primes in enumerate(isogenies.degrees) if turns[k] and primes[-1] <= _LARGEST_DEGREE]
    if small:
        ell = isogenies.degrees[small[-1]][0]
        start = Elements("rehearsed_isogeny", ((2, 0), (4, 0), (_kernel_x(p, ell), 0), (1, 0)))
        work += [Fetch(CURVE, start, 0, 1), Fetch(KERNEL, start, 2, 3), Set(velu.DEGREE, ell)]
        work += [Set(isogenies.real, 1)] if isinstance(isogenies.real, Secret) else []
        work += [isogenies.call(small[-1], 0, 3), Copy(CURVE, velu.CODOMAIN)]
    return rehearsal(*work)


@cache
def _kernel_x(p: int, ell: int) -> int:
    """Of a point of order ell, on the curve with A = 0 or on its twist."""
    multiples = (multiply(Fp2(p, 0), Fp2(p, x), (p + 1) // ell) for x in count(2))
    return next(x for x in multiples if x is not None).re
