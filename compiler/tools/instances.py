"""Seeded valid inputs for a chain, on supersingular curves."""

from random import Random
from typing import Literal, NamedTuple

from .fp2 import Fp2, Pair
from .oracle import has_order, multiply

Kind = Literal["plain", "twist", "above_origin"]

_WALK_LENGTH = 12


class Instance(NamedTuple):
    """The last three arguments of oracle.chain."""

    a: Pair
    kernel_x: Pair
    points_x: tuple[Pair, ...]


def kernel_kinds(p: int, ell: int, e: int) -> tuple[Kind, ...]:
    """The kinds of kernel of order ell^e that supersingular curves over Fp2 have.

    Such a curve's group is (Z/(p+1))^2, and its twist's is (Z/(p-1))^2.
    """
    kinds: list[Kind] = []
    if (p + 1) % ell**e == 0:
        kinds += ["plain"] if ell % 2 else ["plain", "above_origin"]
    if (p - 1) % ell**e == 0 and ell % 2:
        kinds.append("twist")
    return tuple(kinds)


def random_instance(
    p: int, ell: int, e: int, points: int = 0, seed: int = 0, kind: Kind | None = None
) -> Instance:
    """A curve, a kernel point of order ell^e, and points outside the kernel, on the curve or its twist.

    Without a kind, the first of kernel_kinds is taken. Raises ValueError if there is no such kernel.
    """
    kinds = kernel_kinds(p, ell, e)
    if not kinds:
        raise ValueError(f"{ell}^{e} divides neither p + 1 nor p - 1")
    if kind is not None and kind not in kinds:
        raise ValueError(f"supersingular curves over this field have no {kind} kernel of order {ell}^{e}")
    generator = Random(seed)
    a = _supersingular_curve(p, generator)
    kernel = _kernel(a, ell, e, kind or kinds[0], generator)
    pushed: list[Pair] = []
    while len(pushed) < points:
        x = _element(p, generator)
        # A random x is in the kernel with probability below 1/p: only small fields need the costly test.
        if p.bit_length() > 64 or multiply(a, x, ell**e) is not None:
            pushed.append(x.pair)
    return Instance(a.pair, kernel.pair, tuple(pushed))


def _element(p: int, generator: Random) -> Fp2:
    return Fp2(p, generator.randrange(p), generator.randrange(p))


def _supersingular_curve(p: int, generator: Random) -> Fp2:
    """The end of a random walk of 2-isogenies from y^2 = x^3 + x."""
    a = Fp2(p, 0)
    for _ in range(_WALK_LENGTH):
        root = (a**2 - 4).sqrt()
        assert root is not None, "a supersingular curve has all its 2-torsion over Fp2"
        twice_kernel = generator.choice((root, -root)) - a
        a = 2 - twice_kernel**2
    return a


def _kernel(a: Fp2, ell: int, e: int, kind: Kind, generator: Random) -> Fp2:
    on_twist = kind == "twist"
    exponent = a.p - 1 if on_twist else a.p + 1
    while True:
        x = _element(a.p, generator)
        if (x * (x**2 + a * x + 1)).is_square() == on_twist:
            continue
        kernel = multiply(a, x, exponent // ell**e)
        if kernel is not None and _is_of_kind(a, kernel, ell, e, kind):
            return kernel


def _is_of_kind(a: Fp2, kernel: Fp2, ell: int, e: int, kind: Kind) -> bool:
    if ell % 2:
        return has_order(a, kernel, ell, e)
    bottom = multiply(a, kernel, ell**e // 2)
    return bottom is not None and (bottom == 0) == (kind == "above_origin")
