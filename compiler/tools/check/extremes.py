"""Operands that random inputs never reach."""

from collections.abc import Sequence

from ...backends.layout import Layout


def extreme_integers(layouts: Sequence[Layout]) -> list[int]:
    """The ends of the range 0 to p - 1, and limbs at their limits: as given, and as a row will hold them."""
    p = layouts[0].p
    values = {0, 1, 2, p - 2, p - 1, p // 2, p // 2 + 1, 2 ** (p.bit_length() - 1) - 1}
    for layout in layouts:
        radix, bases = layout.radix, layout.modulus.bases
        unscale = pow(_value(layout, layout.working_limbs(1)), -1, p)
        patterns = [1]
        for digit in (2**radix - 1, 2 ** (radix - 1), 2 ** (radix - 1) - 1):
            filled = sum(digit << radix * limb for limb in range(layout.limbs))
            coefficients = [filled % 2 ** (base.bit_length() - 1) for base in bases]
            patterns.append(_value(layout, [limb for x in coefficients for limb in layout.limbs_of(x)]))
        values |= {x * factor % p for x in patterns for factor in (1, unscale, -unscale)}
    return sorted(values)


def _value(layout: Layout, limbs: Sequence[int]) -> int:
    base: int = layout.modulus.bases[0]
    places = (divmod(index, layout.limbs) for index in range(len(limbs)))
    return sum(limb * base**i << layout.radix * j for limb, (i, j) in zip(limbs, places, strict=True))
