"""Seeded valid inputs for a chain, on supersingular curves."""

from random import Random
from typing import Literal, NamedTuple

from ..frontend.curves import multiply
from ..frontend.fp2 import Fp2, Pair
from ..ir.field import Field
from .oracle import chain, has_order

Kind = Literal["plain", "twist", "above_origin"]

_WALK_LENGTH = 12
_LARGEST_STEP, _WIDEST_WALK = 200, 2048  # beyond these degrees and bits, a step over Fp takes seconds


class Instance(NamedTuple):
    """The last three arguments of oracle.chain."""

    a: Pair
    kernel_x: Pair
    points_x: tuple[Pair, ...]


def kernel_kinds(p: int, ell: int, e: int, field: str = "fp2") -> tuple[Kind, ...]:
    """The kinds of kernel of order ell^e that supersingular curves have.

    Over Fp2 such a curve's group is (Z/(p+1))^2, and its twist's is (Z/(p-1))^2. Over Fp both have order p+1.
    """
    if field == "fp":
        return () if (p + 1) % ell**e else ("plain", "twist")
    kinds: list[Kind] = []
    if (p + 1) % ell**e == 0:
        kinds += ["plain"] if ell % 2 else ["plain", "above_origin"]
    if (p - 1) % ell**e == 0 and ell % 2:
        kinds.append("twist")
    return tuple(kinds)


def random_instance(
    p: int, ell: int, e: int, points: int = 0, seed: int = 0, kind: Kind | None = None, field: str = "fp2"
) -> Instance:
    """A curve, a kernel point of order ell^e, and points outside the kernel, on the curve or its twist.

    Without a kind, the first of kernel_kinds is taken. Raises ValueError if there is no such kernel.
    """
    kinds = kernel_kinds(p, ell, e, field)
    if not kinds:
        raise ValueError(f"no supersingular curve over this field has a point of order {ell}^{e}")
    if kind is not None and kind not in kinds:
        raise ValueError(f"supersingular curves over this field have no {kind} kernel of order {ell}^{e}")
    generator = Random(seed)
    a = _rational_curve(p, generator) if field == "fp" else _supersingular_curve(p, generator)
    kernel = _kernel(a, ell, e, kind or kinds[0], field, generator)
    pushed: list[Pair] = []
    while len(pushed) < points:
        x = _element(p, field, generator)
        # A random x is in the kernel with probability below 1/p: only small fields need the costly test.
        if p.bit_length() > 64 or multiply(a, x, ell**e) is not None:
            pushed.append(x.pair)
    return Instance(a.pair, kernel.pair, tuple(pushed))


def _element(p: int, field: str, generator: Random) -> Fp2:
    return Fp2(p, generator.randrange(p), generator.randrange(p) if field == "fp2" else 0)


def _rational_curve(p: int, generator: Random) -> Fp2:
    """Over Fp: a neighbour of y^2 = x^3 + x, or one step of small odd degree from there."""
    a = Fp2(p, generator.choice((6, -6)))
    ell = next((n for n in range(3, _LARGEST_STEP, 2) if (p + 1) % n == 0), None)
    if ell is None or p.bit_length() > _WIDEST_WALK:
        return a
    kernel = _kernel(a, ell, 1, generator.choice(("plain", "twist")), "fp", generator)
    return Fp2(p, *chain(p, ell, 1, a.pair, kernel.pair)[0])


def _supersingular_curve(p: int, generator: Random) -> Fp2:
    """The end of a random walk of 2-isogenies from y^2 = x^3 + x."""
    a = Fp2(p, 0)
    for _ in range(_WALK_LENGTH):
        root = (a**2 - 4).sqrt()
        assert root is not None, "a supersingular curve has all its 2-torsion over Fp2"
        twice_kernel = generator.choice((root, -root)) - a
        a = 2 - twice_kernel**2
    return a


def _kernel(a: Fp2, ell: int, e: int, kind: Kind, field: str, generator: Random) -> Fp2:
    on_twist = kind == "twist"
    exponent = a.p - 1 if on_twist and field == "fp2" else a.p + 1
    while True:
        x = _element(a.p, field, generator)
        y_squared = x * (x**2 + a * x + 1)
        if Field(a.p, 1 if field == "fp" else 2).is_square(y_squared.pair) == on_twist:
            continue
        kernel = multiply(a, x, exponent // ell**e)
        if kernel is not None and _is_of_kind(a, kernel, ell, e, kind):
            return kernel


def _is_of_kind(a: Fp2, kernel: Fp2, ell: int, e: int, kind: Kind) -> bool:
    if ell % 2:
        return has_order(a, kernel, ell, e)
    bottom = multiply(a, kernel, ell**e // 2)
    return bottom is not None and (bottom == 0) == (kind == "above_origin")
