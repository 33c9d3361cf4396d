"""Differential addition chains from tables: for a public prime, or for a secret one of a range."""

from ..ir.numbers import WAY, Integers, Number, Secret, Var, choose, equal, less, minimum
from ..ir.program import Procedure
from ..ir.statements import Call, Copy, If, Loop, Set, Statement, Swap, Test, apply
from .addition_chain import ADD, DOUBLE, chain_code, differential_chain
from .isogeny import CURVE
from .twins import LINK, POINT, Twins

CHOSEN = Secret("chosen")  # the index of a secret prime
SPARED = Secret("spared")  # bit s says that side s keeps its value; a lone point is side 0

_I, _AT, _SIDE, _GUARDED = map(Var, ("i", "at", "side", "guarded"))


def scan(target: Secret, table: Integers, first: Number, stop: Number) -> tuple[Statement, ...]:
    """target = table[CHOSEN], which is one of first to stop - 1."""
    entry = Var("entry")
    take = Set(target, target | equal(CHOSEN, entry) * table[entry])
    return Set(target, 0), Loop("entry", first, stop, (take,))


def chain_procedures(primes: tuple[int, ...], twins: Twins) -> tuple[Procedure, ...]:
    """public_chain(at, side, index, guarded) and secret_chain(at, side, first, stop, guarded)."""
    codes = Integers("chain_codes", tuple(map(chain_code, primes)))
    lengths = Integers("chain_lengths", tuple(len(differential_chain(ell)) for ell in primes))
    point = POINT[_AT]
    start = (
        Copy(LINK[0], point),
        Copy(LINK[1], point),
        apply(DOUBLE, LINK[2], point, CURVE, width=twins.width),
    )
    public, secret = (start + body(codes, lengths, twins.width) for body in (_public, _secret))
    return (
        _end(twins.ways),
        Procedure("public_chain", "point[at] times a prime.", ("at", "side", "index", "guarded"), public),
        Procedure(
            "secret_chain",
            "point[at] times the chosen prime, in the time of the range's longest chain.",
            ("at", "side", "first", "stop", "guarded"),
            secret,
        ),
    )


def _public(codes: Integers, lengths: Integers, width: int) -> tuple[Statement, ...]:
    """The sum takes the difference's place, and the operand that is dropped is the next difference."""
    index, d, a, b, dropped = map(Var, ("index", "d", "a", "b", "dropped"))
    turn = (
        apply(ADD, LINK[d], LINK[b], LINK[a], LINK[d], width=width),
        Set(dropped, choose(codes[index] >> _I & 1, b, a)),
        Set(a, a + b - dropped),
        Set(b, d),
        Set(d, dropped),
    )
    places = Set(d, 0), Set(a, 1), Set(b, 2)
    return *places, Loop("i", 0, lengths[index], turn), Call("end_chain", (_AT, _SIDE, b, _GUARDED))


def _secret(codes: Integers, lengths: Integers, width: int) -> tuple[Statement, ...]:
    first, stop, shortest, longest = map(Var, ("first", "stop", "shortest", "longest"))
    code, length = Secret("chain_code"), Secret("chain_length")
    total, small, large = (LINK[(_I + k) % 3] for k in range(3))
    extremes = (
        Set(shortest, minimum(shortest, lengths[_I])),
        Set(longest, choose(less(longest, lengths[_I]), lengths[_I], longest)),
    )
    turn = (
        apply(ADD, total, large, small, total, width=width),
        If(less(shortest, _I + 2), (Copy(LINK[3], total, equal(length, _I + 1)),)),
        Swap(small, large, code >> _I & 1),
    )
    return (
        *scan(code, codes, first, stop),
        *scan(length, lengths, first, stop),
        Set(shortest, lengths[first]),
        Set(longest, 0),
        Loop("i", first, stop, extremes),
        Copy(LINK[3], LINK[0]),
        Loop("i", 0, longest, turn),
        Call("end_chain", (_AT, _SIDE, 3, _GUARDED)),
    )


def _end(ways: int) -> Procedure:
    zero, broken = Secret("zero"), Secret("broken")
    result, other = LINK[Var("result")], LINK[(Var("result") + 1) % 4]
    guard: tuple[Statement, ...] = Test(zero, result, 0), Set(broken, zero << _SIDE)
    if ways > 1:
        guard += Copy(other, result, way=1), Test(zero, other, 0), Set(broken, broken | zero << 1)
    kept = (SPARED | broken) >> (WAY & 1 if ways > 1 else _SIDE) & 1
    body = Set(broken, 0), If(_GUARDED, guard), Copy(POINT[_AT], result, 1 - kept)
    summary = "After (0 : 0) the point stays: its order is below the prime, so it is as good as its multiple."
    return Procedure("end_chain", summary, ("at", "side", "result", "guarded"), body)
