"""The AVX2 backend's steps in every shape and every kind of layout, against the interpreter's integers."""

from dataclasses import fields
from random import Random

import pytest
from support.actions import preset
from support.arithmetic import Compiled, target
from support.exercises import assert_agrees, exercises

from isogc.backends.avx2 import Avx2
from isogc.backends.avx2_strips import Strips
from isogc.backends.layout import Shape
from isogc.backends.select import Target
from isogc.passes.bounds import Bound, Operand, Overflow

P434 = 2**216 * 3**137 - 1
CSIDH_512, CTIDH_1024, DCTIDH = (preset(name).p for name in ("csidh512", "ctidh1024", "dctidh2048"))

# The prime, its parts, whether to run a batch too, and the kind of layout.
CASES = {
    "one limb": (419, 1, True, lambda layout: layout.limbs == 1),
    "one limb, Fp2": (419, 2, True, lambda layout: layout.limbs == 1),
    "quotient digits": (2**130 - 5, 1, False, lambda layout: not (layout.zero_limbs or layout.by_strips)),
    "cut carries": (65 * 2**376 - 1, 1, False, lambda layout: layout.slack and not layout.by_strips),
    "polynomial": (P434, 2, True, lambda layout: (layout.coefficients, layout.radix) == (4, 27)),
    "paired leaves": (
        2**372 * 3**239 - 1,
        2,
        False,
        lambda layout: layout.paired and layout.coefficients == 4,
    ),
    "one zero limb": (
        2**40 * 3**67 - 1,
        2,
        False,
        lambda layout: layout.zero_limbs == 1 and layout.fused_kernels,
    ),
    "polynomial, Fp": (5 * 2**248 - 1, 1, True, lambda layout: layout.coefficients > 1),
    "strips": (CSIDH_512, 1, True, lambda layout: (layout.limbs, layout.by_strips) == (18, True)),
    "strips, Fp2": (2**384 - 317, 2, True, lambda layout: layout.by_strips),
    "many tiles": (CTIDH_1024, 1, True, lambda layout: layout.by_strips and layout.strips.tiles > 10),
    "many leaves": (4 * 887 * 3**800 - 1, 2, False, lambda layout: layout.blocks > 4 and layout.paired),
    "halved, zero limbs": (DCTIDH, 1, False, lambda layout: layout.halvings and layout.strips.lag > 4),
    "halved, one tile": (2**2203 - 1, 2, True, lambda layout: layout.halvings and layout.strips.tiles == 1),
    "widest, Fp2": (
        4 * 3119 * 33949 * 3**5796 - 1,
        2,
        False,
        lambda layout: layout.halvings > 3 and layout.paired,
    ),
}


class Trimming(Avx2):
    def product(self, left, right, slot):
        if left.carry < 2:
            raise Overflow
        return super().product(left, right, slot)


def check(p, parts, batches, is_wanted, directory, backend=Avx2):
    class Wanted(Avx2):
        @classmethod
        def candidates(cls, p, shape):
            return (
                backend(**{f.name: getattr(layout, f.name) for f in fields(layout)})
                for layout in Avx2.candidates(p, shape)
                if is_wanted(layout)
            )

    targets = [
        target(Wanted, p, Shape(parts, batched), exercises) for batched in (False, True)[: 1 + batches]
    ]
    compiled = Compiled.of(directory, *targets)
    if not compiled.runs_here():
        pytest.skip("this CPU cannot run avx2")
    assert_agrees(compiled, Random(0))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_every_statement_agrees_with_the_interpreter(case, tmp_path):
    check(*case, tmp_path)


@pytest.mark.parametrize(("p", "count"), [(2**255 - 19, 1), (P434, 4)], ids=["integer", "polynomial"])
def test_trimming_keeps_every_value(p, count, tmp_path):
    check(p, 2, False, lambda layout: layout.coefficients == count, tmp_path, Trimming)


@pytest.mark.parametrize("bits", [3, 29, 61, 300, 700, 1500, 3000, 6000, 9216])
@pytest.mark.parametrize("shape", [Shape(1), Shape(2, True)], ids=["Fp", "Fp2 batch"])
def test_some_layout_holds_a_program_at_any_size(bits, shape):
    odd = Random(bits).getrandbits(bits) | 1 << bits - 1 | 1
    roomiest = min(
        Avx2.candidates(odd, shape), key=lambda layout: (layout.radix, -layout.limbs, -layout.digits)
    )
    assert Target.of(roomiest, exercises(roomiest.ways)).bounds


@pytest.mark.parametrize("p", [CSIDH_512, DCTIDH, 2**521 - 1, 2**255 - 19])
@pytest.mark.parametrize("radix", [29, 26])
def test_tiles_hold_a_multiple_of_p_plus_one(p, radix):
    limbs = p.bit_length() // radix + 1
    strips = Strips(p, radix, limbs, limbs + limbs % 2)
    table = strips.tables[0]
    base = table[:2] + [x for m in range(3, len(table), 3) for x in (table[m], table[m] + table[m + 2])]
    assert sum(limb << radix * (2 * strips.lag + j) for j, limb in enumerate(base)) % p == 1
    assert all(table[m] + table[m + 1] == base[2 * m // 3 - 1] for m in range(3, len(table), 3))


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_sum_is_carried_before_its_columns_overflow(size):
    layout = target(Avx2, CSIDH_512, Shape(1), exercises).layout
    limb = size << layout.radix - 1
    operand = Operand(False, 0, (Bound((layout.p,), -limb, limb - 1),) * 2)
    (most,) = map(int, layout.term_arguments(operand, operand))
    assert most * (layout.limbs - 1) * limb**2 + layout.strips.largest_column < 2**63
    assert (most + 1) * layout.limbs * limb**2 + layout.strips.largest_column > 2**63
