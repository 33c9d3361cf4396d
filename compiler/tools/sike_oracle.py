"""What SIDH and SIKE must return, on bytes: textbook point addition, then the chain oracle."""

from collections.abc import Callable, Sequence
from hashlib import shake_256

from ..frontend.curves import multiply
from ..frontend.fp2 import Fp2, Pair
from ..frontend.sike import Side, SikeSpec
from .oracle import chain

Draw = Callable[[int], bytes]
"""Gives that many random bytes."""
_Point = tuple[Fp2, Fp2] | None


def secret(side: Side, draw: Draw) -> bytes:
    return _scalar(side, draw(side.secret_bytes)).to_bytes(side.secret_bytes, "little")


def public_key(spec: SikeSpec, side: Side, sk: bytes) -> bytes:
    other = spec.bob if side == spec.alice else spec.alice
    return _encode(spec, _isogeny(spec.p, side, side.basis, sk, other.basis)[1])


def shared(spec: SikeSpec, side: Side, peer_pk: bytes, sk: bytes) -> bytes:
    """The j-invariant. Raises ValueError if the key gives no kernel of the right order."""
    a = Fp2(spec.p, *_isogeny(spec.p, side, _decode(spec, peer_pk), sk, ())[0])
    return _encode(spec, [(256 * (a**2 - 3) ** 3 / (a**2 - 4)).pair])


def keypair(spec: SikeSpec, draw: Draw) -> tuple[bytes, bytes]:
    stand_in = draw(spec.message_bytes)
    scalar = secret(spec.bob, draw)
    pk = public_key(spec, spec.bob, scalar)
    return pk, stand_in + scalar + pk


def encaps(spec: SikeSpec, pk: bytes, draw: Draw) -> tuple[bytes, bytes]:
    message = draw(spec.message_bytes)
    scalar = shake_256(message + pk).digest(spec.alice.secret_bytes)
    ct = public_key(spec, spec.alice, scalar) + _padded(message, shared(spec, spec.alice, pk, scalar))
    return ct, shake_256(message + ct).digest(spec.message_bytes)


def decaps(spec: SikeSpec, ct: bytes, sk: bytes) -> bytes:
    """It needs no check of the ciphertext: what a check refuses, encrypting again cannot give."""
    size, key_size = spec.message_bytes, spec.public_key_bytes
    stand_in, scalar, pk = sk[:size], sk[size:-key_size], sk[-key_size:]
    try:
        message = _padded(ct[key_size:], shared(spec, spec.bob, ct[:key_size], scalar))
    except ValueError:
        message = stand_in
    if public_key(spec, spec.alice, shake_256(message + pk).digest(spec.alice.secret_bytes)) != ct[:key_size]:
        message = stand_in
    return shake_256(message + ct).digest(size)


def _padded(message: bytes, j: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(message, shake_256(j).digest(len(message)), strict=True))


def _scalar(side: Side, sk: bytes) -> int:
    return int.from_bytes(sk, "little") % (1 << side.secret_bits)


def _encode(spec: SikeSpec, elements: Sequence[Pair]) -> bytes:
    return b"".join(part.to_bytes(spec.fp_bytes, "little") for element in elements for part in element)


def _decode(spec: SikeSpec, data: bytes) -> list[Pair]:
    size = spec.fp_bytes
    parts = [int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size)]
    return list(zip(parts[::2], parts[1::2], strict=True))


def _isogeny(
    p: int, side: Side, basis: Sequence[Pair], sk: bytes, points: Sequence[Pair]
) -> tuple[Pair, Sequence[Pair]]:
    """The codomain and the images, on the curve that the basis lies on."""
    x_p, x_q, x_r = (Fp2(p, *x) for x in basis)
    curve = (1 - x_p * x_q - x_p * x_r - x_q * x_r) ** 2 / (4 * x_p * x_q * x_r) - x_p - x_q - x_r
    a, kernel = curve.pair, _kernel(curve, x_p, x_q, x_r, _scalar(side, sk)).pair
    left = side.degree
    for ell, e in _chains(side):
        left //= ell**e
        part = multiply(Fp2(p, *a), Fp2(p, *kernel), left)
        if part is None:
            raise ValueError("the kernel's order is too small")
        a, points = chain(p, ell, e, a, part.pair, [*points, kernel] if left > 1 else points)
        if left > 1:
            *points, kernel = points
    return a, points


def _chains(side: Side) -> Sequence[tuple[int, int]]:
    """A power of 2 goes in steps of 4, after one of 2 if its exponent is odd."""
    prime, e = side.powers[0]
    return [(2, 1)] * (e % 2) + [(4, e // 2)] if prime == 2 else side.powers


def _kernel(a: Fp2, x_p: Fp2, x_q: Fp2, x_r: Fp2, scalar: int) -> Fp2:
    """x(P + [scalar]Q)."""
    y_p, y_q = ((x * (x**2 + a * x + 1)).sqrt() for x in (x_p, x_q))
    if y_p is None or y_q is None:
        raise ValueError("the basis is not on the curve")
    difference = _add(a, (x_p, y_p), (x_q, -y_q))
    total: _Point = x_p, y_p
    power: _Point = x_q, (y_q if difference is not None and difference[0] == x_r else -y_q)
    for bit in reversed(f"{scalar:b}"):
        total, power = _add(a, total, power) if bit == "1" else total, _add(a, power, power)
    if total is None:
        raise ValueError("the kernel is trivial")
    return total[0]


def _add(a: Fp2, first: _Point, second: _Point) -> _Point:
    if first is None or second is None:
        return first or second
    (x1, y1), (x2, y2) = first, second
    if x1 == x2 and y1 == -y2:
        return None
    slope = (3 * x1**2 + 2 * a * x1 + 1) / (2 * y1) if x1 == x2 else (y2 - y1) / (x2 - x1)
    x = slope**2 - a - x1 - x2
    return x, slope * (x1 - x) - y1
