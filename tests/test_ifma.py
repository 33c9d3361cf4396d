"""The IFMA backend in every shape: programs against the interpreter, and steps at their bounds."""

import ctypes
from random import Random

import pytest
from support.arithmetic import Compiled, target
from support.exercises import assert_agrees, exercises
from support.workshop import EMULATED, NATIVE, installed

from isogc.backends.ifma import Ifma
from isogc.backends.ifma_folds import LongFold, ShortFold
from isogc.backends.layout import Shape
from isogc.passes.bounds import Bound, Operand, Overflow
from isogc.tools.toolchain import Compiler

# Primes of no special form, by their bits.
P249, P511, P699, P1020 = 3**157 + 196, 3**322 + 1994, 3**441 + 68, 3**643 + 652
P2048, P2695 = 3**1292 + 1442, 3**1700 + 7538
P434, P751 = 2**216 * 3**137 - 1, 2**372 * 3**239 - 1


def only(kind, **wanted):
    """The backend with just these of its layouts, in any shape that has one."""

    class Narrowed(Ifma):
        @classmethod
        def candidates(cls, p, shape):
            layouts = list(Ifma.candidates(p, shape))
            alike = (each for each in layouts if type(each) is kind)
            return [x for x in alike if all(getattr(x, key) == wanted[key] for key in wanted)] or layouts

    return Narrowed


# The prime, the parts of an element, the layouts, and how to compile.
CASES = {
    "one limb": (13, 1, only(Ifma), NATIVE),
    "one limb, Fp2": (431, 2, only(Ifma), EMULATED),
    "quotient digits": (P511, 1, only(Ifma), NATIVE),
    "polynomial": (P434, 1, only(Ifma, coefficients=2), NATIVE),
    "polynomial, Fp2": (P751, 2, only(Ifma, coefficients=3), NATIVE),
    "polynomial, Fp2, emulated": (P434, 2, only(Ifma, coefficients=2), EMULATED),
    "long rows": (2**1279 - 1, 1, only(Ifma, coefficients=1), NATIVE),
    "short, p = 1 mod 4": (2**255 - 19, 1, only(ShortFold), "clang"),
    "short": (P511, 1, only(ShortFold), NATIVE),
    "short, emulated": (P511, 1, only(ShortFold), EMULATED),
    "short, Fp2": (P249, 2, only(ShortFold), NATIVE),
    "long": (P2048, 1, only(LongFold), NATIVE),
    "long, emulated": (P699, 1, only(LongFold), EMULATED),
    "long, clang": (P1020, 1, only(LongFold), "clang"),
    "long, Fp2": (P1020, 2, only(LongFold), NATIVE),
    "long, rolled and carried": (P2695, 1, only(LongFold, carries_results=True), NATIVE),
}

_RAW_STEPS = """
void raw_step(int square, int width, void *result, const void *left, const void *right, const int64_t *bias) {
  static ifma_row r, a, b;
  memcpy(&a, left, sizeof a), memcpy(&b, right, sizeof b);
  if (square) (width == 2 ? ifma_sqr_x2 : ifma_sqr_x4)(&r, &a, bias);
  else (width == 2 ? ifma_mul_x2 : ifma_mul_x4)(&r, &a, &b, bias, bias);
  memcpy(result, &r, sizeof r);
}
"""


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_c_agrees_with_integers(case, workshop, tmp_path):
    p, parts, backend, how = case
    single, batch = (target(backend, p, Shape(parts, batched), exercises) for batched in (False, True))
    compiler = Compiler((installed("clang-19", "clang"),)) if how == "clang" else None
    flags = NATIVE if how != EMULATED and workshop.has_ifma() else EMULATED
    compiled = Compiled.of(tmp_path, single, batch, flags, compiler, _RAW_STEPS * (parts == 1))
    assert_agrees(compiled, Random(0))
    if parts == 1:
        for square in (False, True):
            for width in (2, 4):
                assert_step_keeps_its_bound(compiled, square, width, Random(1))


def largest_operand(layout, square):
    """About the largest value, and then the largest limbs, that a step takes without a carry."""

    def operand(bases, limb):
        bound = Bound(tuple(bases * (base - 1) for base in layout.modulus.bases), -limb, limb)
        return Operand(False, layout.bias((bound, bound), square), (bound, bound))

    def fits(candidate):
        try:
            return bool(layout.product(candidate, None if square else candidate, 0))
        except Overflow:
            return False

    bases = next(n for n in (2**20, *range(400, 0, -1)) if fits(operand(n, 0)))
    limbs = (2**bits - 2**54 for bits in range(63, 54, -1))
    return next(operand(bases, limb) for limb in limbs if fits(operand(bases, limb)))


def strained_limbs(layout, operand, random):
    """One lane. With its bias, each coefficient is as small or as large as it may be, or has full limbs."""
    bound, radix, limbs = operand.bounds[0], layout.radix, []
    for value, base in zip(bound.values, layout.modulus.bases, strict=True):
        lift = operand.bias * base - operand.bias
        full = min((1 << (value + lift).bit_length() - 1) - 1 - lift, value)
        digits = layout.limbs_of(random.choice((value, -value, max(full, -value), 0)))
        for j in range(layout.limbs - 1):
            moved = random.choice((-1, 1)) * ((bound.high >> radix) - 2)
            digits[j], digits[j + 1] = digits[j] + (moved << radix), digits[j + 1] - moved
        limbs += digits
    return limbs


def coefficients(layout, limbs):
    return [
        sum(limb << layout.radix * j for j, limb in enumerate(limbs[start : start + layout.limbs]))
        for start in range(0, layout.row_limbs, layout.limbs)
    ]


def assert_step_keeps_its_bound(compiled, square, width, random):
    layout = compiled.single.layout
    operand = largest_operand(layout, square)
    claim = layout.product(operand, None if square else operand, 0)
    scale = layout.modulus.wrap.denominator * pow(2, -layout.radix * layout.digits, layout.p)
    row = ctypes.c_int64 * (8 * layout.row_limbs)
    bias = (ctypes.c_int64 * layout.row_limbs)(*layout.bias_table(operand.bias).values)

    def residue(limbs):
        return sum(c * layout.modulus.bases[0] ** i for i, c in enumerate(coefficients(layout, limbs)))

    for _ in range(10):
        a, b = (
            [strained_limbs(layout, operand, random) for _ in range(2 * width)] * (4 // width) for _ in "ab"
        )
        result = row()
        rows = (row(*(limb for vector in zip(*lanes, strict=True) for limb in vector)) for lanes in (a, b))
        compiled.symbols.raw_step(square, width, result, *rows, bias)
        for lane, (x, y) in enumerate(zip(a, a if square else b, strict=True)):
            limbs = result[lane::8]
            assert (residue(limbs) - residue(x) * residue(y) * scale) % layout.p == 0
            assert all(
                abs(c) <= most for c, most in zip(coefficients(layout, limbs), claim.values, strict=True)
            )
            assert all(claim.low <= limb <= claim.high for j, limb in enumerate(limbs, 1) if j % layout.limbs)


@pytest.mark.parametrize(
    ("p", "shape", "kind"),
    [
        (P511, Shape(1), ShortFold),
        (P511, Shape(1, True), ShortFold),
        (P1020, Shape(1), LongFold),
        (P2048, Shape(2), LongFold),
        (P751, Shape(2, True), Ifma),
        (2**1279 - 1, Shape(1, True), Ifma),
    ],
    ids=lambda value: value.bit_length() if isinstance(value, int) else None,
)
def test_each_kind_of_prime_gets_its_own_arithmetic(p, shape, kind):
    assert type(target(Ifma, p, shape, exercises).layout) is kind


@pytest.mark.parametrize("parts", [1, 2])
def test_every_size_has_a_layout(parts):
    """Layouts need only an odd modulus. These fill their last limb, or just begin it."""
    for bits in (52, 103, 549, 676, 2099, 2100, 9216):
        for batched in (False, True):
            p = Random(bits).getrandbits(bits) | 3 | 3 << bits - 2
            layout = target(Ifma, p, Shape(parts, batched), exercises).layout
            assert layout.radix * layout.row_limbs < bits + 110
