"""Decapsulation's check of a ciphertext: its points must generate Bob's torsion. It uses no secret."""

from collections.abc import Iterable, Iterator

from ..algorithms.addition_chain import DOUBLE
from ..algorithms.checks import require_zero
from ..algorithms.isogeny import CURVE
from ..formulas import isogenies, sidh
from ..frontend.bases import Powers
from ..frontend.sike import SikeSpec
from ..ir.numbers import WAY, Secret
from ..ir.statements import Cell, Copy, Failure, Loop, Require, Statement, Test, apply
from ..ir.trace import trace
from ..passes.widen import widened
from .sike_kernel import PEER_POINTS, load_peer_key, multiply

CHECK_SLOTS = 4

_POINT, _PROBE, _SQUARE = Cell("point"), Cell("probe"), Secret("square")


def descend(spec: SikeSpec, which: Iterable[int], ways: int) -> Iterator[Statement]:
    """Takes P to slot 0, or Q to slot 1, or both, down to the order that has each of Bob's primes once."""
    factor: Powers = tuple((prime, exponent - 1) for prime, exponent in spec.bob.powers)
    slots = tuple(which)
    yield from load_peer_key()
    yield from (Copy(_POINT[slot], PEER_POINTS[slot]) for slot in slots)
    if ways > 1 and len(slots) > 1:
        yield from (Copy(_POINT[0], _POINT[1], WAY), *widened(multiply(0, 0, factor)))
        yield from (Copy(_POINT[slot], _POINT[0], way=slot) for slot in (1, 0))
    else:
        for slot in slots:
            yield from multiply(slot, slot, factor)


def require_basis(spec: SikeSpec) -> Iterator[Statement]:
    """After both points have descended."""
    primes = [prime for prime, _ in spec.bob.powers]
    for prime in primes:
        for slot in (0, 1):
            yield from multiply(2 + slot, slot, tuple((other, 1) for other in primes if other != prime))
        yield from _require_independent(_POINT[2], _POINT[3], prime)
        for slot in (2, 3):
            yield from _require(_POINT[slot], 1, zero=False)
            yield from multiply(slot, slot, ((prime, 1),))
            # A point of another order can turn an addition chain into (0 : 0), which is not infinity.
            yield from (*_require(_POINT[slot], 1, zero=True), *_require(_POINT[slot], 0, zero=False))
    # The first isogeny of an odd power of two has degree 2, so the order must also be a multiple of 8.
    if spec.alice.powers[0][1] % 2:
        yield apply(trace(sidh.halving_conditions), _PROBE, CURVE)
        for slot in (0, 1):
            yield from (Test(_SQUARE, _PROBE, slot, "square"), Require(_SQUARE, Failure.ORDER))


def _require_independent(p: Cell, q: Cell, prime: int) -> Iterator[Statement]:
    """Of points of that order: up to sign, q is none of p's multiples."""

    def differs(multiple: Cell) -> tuple[Statement, ...]:
        return apply(trace(sidh.cross_difference), _PROBE, multiple, q), *_require(_PROBE, 0, zero=False)

    yield from differs(p)
    if prime > 3:
        previous, multiple, _ = PEER_POINTS  # the isogeny loads them afresh
        advance = trace(isogenies.next_multiple, "before", "after")
        turn = *differs(multiple), apply(advance, previous, multiple, previous, multiple, p)
        yield from (Copy(previous, p), apply(DOUBLE, multiple, p, CURVE), Loop("k", 1, prime // 2, turn))


def _require(cell: Cell, slot: int, zero: bool) -> tuple[Statement, ...]:
    return require_zero(cell, slot, zero, Failure.ORDER)
