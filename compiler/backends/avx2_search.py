"""The AVX2 layouts worth trying for a prime: those that no other beats in both speed and room."""

from collections.abc import Iterator
from dataclasses import replace
from operator import le

from ..passes.bounds import Operand, Overflow
from .avx2_sizes import Avx2Sizes
from .layout import Shape
from .modulus import Modulus, polynomial_moduli

_RADIXES = range(30, 21, -1)
_BLOCKS = (1, 2, 3, 4, 6)
_COEFFICIENTS = (2, 3, 4, 5, 6, 8)
_MOST_HALVINGS = 5
_SHORT_LEAVES = range(6, 13)  # where halving may stop
_MOST_FRAME_BYTES = 28 * 1024  # for the stack and the first cache, unless the leanest layouts need more
_MOST_COLUMN_PRODUCTS = 330  # in a reduction by columns, which is one run of code
_MOST_COLUMN_LIMBS = 48
_LONG_BASE = 8  # limbs; with fewer, and a zero limb below them, a strip only waits for its carries
_AMPLE_BITS = 28  # more room than this above p helps no program


def candidates(backend: type[Avx2Sizes], p: int, shape: Shape) -> Iterator[Avx2Sizes]:
    for modulus in (Modulus((p + 1,)), *polynomial_moduli(p, _COEFFICIENTS)):
        kept: list[tuple[int, ...]] = []
        layouts = [layout for radix in _RADIXES for layout in _layouts(backend, modulus, radix, shape)]
        if shape == Shape(2):
            layouts += [replace(layout, paired=True) for layout in layouts if layout.can_pair]
        for layout in sorted(layouts, key=lambda layout: (_cost(layout), _tightness(layout))):
            tightness = _tightness(layout)
            if not any(all(map(le, other, tightness)) for other in kept) and _can_multiply(layout):
                kept.append(tightness)
                yield layout


def _layouts(backend: type[Avx2Sizes], modulus: Modulus, radix: int, shape: Shape) -> Iterator[Avx2Sizes]:
    count, bits = len(modulus.bases), max(modulus.bases).bit_length()
    fewest = max(-(-(bits - 2) // radix), 1)  # the top limb may run over
    for limbs in (fewest, fewest + 1):
        for blocks, halvings in _cuts(limbs) if count == 1 else [(count, 0)] * (limbs < _SHORT_LEAVES.stop):
            for digits in range(limbs, limbs + 3):
                layout = backend(modulus, radix, limbs, digits, blocks, shape, halvings)
                alone = replace(layout, shape=Shape(shape.parts))
                if blocks > count and alone.step_frame_bytes > _MOST_FRAME_BYTES:
                    continue
                short = layout.reduction_products <= _MOST_COLUMN_PRODUCTS and limbs <= _MOST_COLUMN_LIMBS
                if short and (count == 1 or layout.zero_limbs):
                    yield layout
                short = short and layout.zero_limbs > 0 and len(layout.base_limbs[0]) < _LONG_BASE
                if count == 1 and digits % 2 == 0 and not short:
                    yield replace(layout, by_strips=True)


def _cuts(limbs: int) -> Iterator[tuple[int, int]]:
    """Counts of blocks and of halvings that leave a short leaf, and no block empty."""
    for blocks in _BLOCKS:
        for halvings in range(_MOST_HALVINGS + 1):
            short = -(-limbs // (blocks << halvings))
            if short in _SHORT_LEAVES or (short < _SHORT_LEAVES.start and not halvings):
                yield from [(blocks, halvings)] * ((blocks - 1) * short << halvings < limbs)


def _cost(layout: Avx2Sizes) -> int:
    return layout.step_cost(True, 1, 2) + 2 * layout.step_cost(False, 1, 2)


def _tightness(layout: Avx2Sizes) -> tuple[int, ...]:
    """In a column, in a leaf's limb, in the top limb, below R, and in what a reduction leaves."""
    bits, radix = max(layout.modulus.bases).bit_length(), layout.radix
    top = max(bits - radix * (layout.limbs - 1), radix - 6)
    summed = layout.growth << radix + layout.paired
    return radix, summed, top, max(bits - radix * layout.digits, -_AMPLE_BITS), layout.slack


def _can_multiply(layout: Avx2Sizes) -> bool:
    constant = Operand(False, 0, (layout.constant, layout.constant))
    try:
        layout.product(constant, constant, 0)
    except Overflow:
        return False
    return True
