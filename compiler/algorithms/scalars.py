"""A secret scalar in one of the caller's buffers, modulo a public number."""

from functools import partial

from ..ir.numbers import Integers, Number, Secret, Var, bit
from ..ir.statements import Loop, Set
from .ladder import Scalar

_DIGIT_BITS = 56
_DIGIT_MASK = (1 << _DIGIT_BITS) - 1


def residue_sizes(bits: int) -> tuple[tuple[str, int], ...]:
    """The arrays that residues of a scalar this long need."""
    return tuple((name, bits // _DIGIT_BITS + 1) for name in ("residue", "lessened"))


def residue(buffer: str, bits: int, modulus: int, label: str) -> Scalar:
    """Of the buffer's low bits. `label` names the modulus. Only one residue can be in use at a time."""
    kept = (modulus - 1).bit_length()
    if modulus >> bits or modulus == 1 << kept:
        return Scalar(min(bits, kept), partial(bit, buffer))
    count, j = kept // _DIGIT_BITS + 1, Var("j")
    digits = Integers(
        f"modulus_{label}", tuple(modulus >> _DIGIT_BITS * k & _DIGIT_MASK for k in range(count))
    )
    digit, lessened, carry, borrow = (
        Secret("residue", j),
        Secret("lessened", j),
        Secret("carry"),
        Secret("borrow"),
    )
    double_and_subtract = (
        Set(carry, carry + 2 * digit),
        Set(digit, carry & _DIGIT_MASK),
        Set(carry, carry >> _DIGIT_BITS),
        Set(borrow, borrow + digit - digits[j]),
        Set(lessened, borrow & _DIGIT_MASK),
        Set(borrow, borrow >> _DIGIT_BITS),
    )
    take_bit = (
        Set(carry, bit(buffer, Var("i"))),
        Set(borrow, 0),
        Loop("j", 0, count, double_and_subtract),
        Loop("j", 0, count, (Set(digit, lessened ^ (digit ^ lessened) & borrow),)),
    )
    prepare = Loop("j", 0, count, (Set(digit, 0),)), Loop("i", 0, bits, take_bit, downwards=True)
    return Scalar(kept, _residue_bit, prepare)


def _residue_bit(position: Number) -> Number:
    return Secret("residue", position // _DIGIT_BITS) >> position % _DIGIT_BITS & 1
