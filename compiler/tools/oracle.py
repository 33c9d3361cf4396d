"""What a chain must return, from affine formulas on Python integers.

The oracle defines the output bytes. It shares no code with the compiler's formulas, so that a
mistake in either shows as a disagreement. Curves are y^2 = x^3 + a*x^2 + x, a point is its x-coordinate,
and None is the point at infinity.
"""

from collections.abc import Callable, Sequence

from ..frontend.curves import Point, multiply, quotient
from ..frontend.fp2 import Fp2, Pair
from ..ir.statements import Failure
from .errors import CallError

Isogeny = tuple[Fp2, Callable[[Fp2], Point]]
"""The codomain's coefficient, and the map on finite points."""


def chain(
    p: int, ell: int, e: int, a: Pair, kernel_x: Pair, points_x: Sequence[Pair] = ()
) -> tuple[Pair, tuple[Pair, ...]]:
    """The codomain of the ell^e-isogeny with this kernel, and the images of the points.

    Raises CallError with the first status that applies.
    """
    if not all(0 <= part < p for element in (a, kernel_x, *points_x) for part in element):
        raise CallError(Failure.ENCODING)
    curve, kernel = Fp2(p, *a), Fp2(p, *kernel_x)
    if curve**2 == 4:
        raise CallError(Failure.SINGULAR)
    if not has_order(curve, kernel, ell, e):
        raise CallError(Failure.ORDER)
    codomain, images = _whole_chain(curve, kernel, ell, e, [Fp2(p, *x) for x in points_x])
    finite_images = tuple(image.pair for image in images if image is not None)
    if len(finite_images) < len(images):
        raise CallError(Failure.POINT)
    return codomain.pair, finite_images


def has_order(a: Fp2, x: Point, ell: int, e: int) -> bool:
    """Whether x has order exactly ell^e, on the curve or on its twist."""
    prime = 2 if ell == 4 else ell
    bottom = multiply(a, x, ell**e // prime)
    return bottom is not None and multiply(a, bottom, prime) is None


def _whole_chain(a: Fp2, kernel: Fp2, ell: int, e: int, points: list[Point]) -> tuple[Fp2, list[Point]]:
    """_walk, except that a 2-chain above (0, 0) starts with a negated 4-step: no 2-step fits there."""
    if ell != 2 or e == 1 or multiply(a, kernel, 2 ** (e - 1)) != 0:
        return _walk(a, kernel, ell, e, points)
    a, images = _walk(a, multiply(a, kernel, 2 ** (e - 2)), 4, 1, [*points, kernel])
    *points, rest = (None if x is None else -x for x in images)
    return (-a, points) if e == 2 else _walk(-a, rest, 2, e - 2, points)


def _walk(a: Fp2, kernel: Point, ell: int, e: int, points: list[Point]) -> tuple[Fp2, list[Point]]:
    """e steps of degree ell. Halving the chain keeps the work at e log e operations."""
    assert kernel is not None, "the order was checked"
    if e == 1:
        a, image = _step(a, kernel, ell)
        return a, [None if x is None else image(x) for x in points]
    first, second = e // 2, e - e // 2
    a, (*points, rest) = _walk(a, multiply(a, kernel, ell**second), ell, first, [*points, kernel])
    return _walk(a, rest, ell, second, points)


def _step(a: Fp2, k: Fp2, ell: int) -> Isogeny:
    if ell == 2:
        return _two_at_origin(a) if k == 0 else _two(k)
    if ell == 4:
        return _four_above_origin(a, k) if k**2 == 1 else _four(k)
    return _odd(a, k, ell)


def _two(k: Fp2) -> Isogeny:
    return 2 - 4 * k**2, lambda x: quotient(x * (k * x - 1), x - k)


def _two_at_origin(a: Fp2) -> Isogeny:
    """x -> t = x + a + 1/x maps onto y^2 = t(t - a - 2)(t - a + 2); then a root r moves to 0."""
    roots = (Fp2(a.p, 0), a + 2, a - 2)
    # The three products multiply to -16(a^2 - 4)^2, a square, so one of them is a square too.
    r, q = next(
        (r, q)
        for i, r in enumerate(roots)
        if (q := ((r - roots[i - 1]) * (r - roots[i - 2])).sqrt()) is not None
    )
    return (3 * r - 2 * a) / q, lambda x: quotient(x**2 + (a - r) * x + 1, q * x)


def _four(k: Fp2) -> Isogeny:
    def image(x: Fp2) -> Point:
        return quotient(
            x * (k * x - 1) ** 2 * ((k**2 + 1) * x - 2 * k), (x - k) ** 2 * (k**2 + 1 - 2 * k * x)
        )

    return 4 * k**4 - 2, image


def _four_above_origin(a: Fp2, k: Fp2) -> Isogeny:
    """k is 1 or -1, and (a, x) -> (k*a, k*x) moves it to 1."""
    b = k * a

    def image(x: Fp2) -> Point:
        w = k * x
        return quotient((w + 1) ** 2 * (w**2 + b * w + 1), (2 - b) * w * (w - 1) ** 2)

    return 2 * (b + 6) / (b - 2), image


def _odd(a: Fp2, k: Fp2, ell: int) -> Isogeny:
    """Costello and Hisil's form of Vélu's formulas. Fractions spare a large degree most of its time."""
    one = Fp2(a.p, 1)
    multiples = [(k, one), ((k**2 - 1) ** 2, 4 * k * (k**2 + a * k + 1))][: ell // 2]
    while len(multiples) < ell // 2:
        (u0, v0), (u, v) = multiples[-2:]
        multiples.append(((u * k - v) ** 2 * v0, (u - k * v) ** 2 * u0))

    def image(x: Fp2) -> Point:
        top = bottom = one
        for u, v in multiples:
            top, bottom = top * (x * u - v), bottom * (x * v - u)
        return quotient(x * top**2, bottom**2)

    # Over the multiples m, the sum of 1/m - m is total / both, and their product is tops^2 / both.
    total, both, tops = one - 1, one, one
    for u, v in multiples:
        uv = u * v
        total, both, tops = total * uv + (v - u) * (v + u) * both, both * uv, tops * u
    return (tops**2 / both) ** 2 * (a + 6 * total / both), image
