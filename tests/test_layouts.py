"""What the backends compute before any C: Karatsuba's sums, polynomial moduli, limbs, tables and costs."""

from fractions import Fraction
from math import prod
from random import Random

import pytest

from isogc.backends.avx2 import Avx2
from isogc.backends.costs import merge_costs
from isogc.backends.ifma import Ifma
from isogc.backends.karatsuba import additions, splitting
from isogc.backends.layout import Shape
from isogc.backends.modulus import Modulus, polynomial_moduli
from isogc.backends.scalar import Scalar
from isogc.frontend import Costs
from isogc.passes.schedule import CostModel

PRIMES = {
    "toy": 431,
    "mersenne": 2**127 - 1,
    "sqisign248": 5 * 2**248 - 1,
    "p434": 2**216 * 3**137 - 1,
    "p751": 2**372 * 3**239 - 1,
    "generic": 2**256 - 189,
    "long": 3**441 + 68,
}
COUNTS = (2, 3, 4, 5, 6, 8)
MODULI = {f"{name}/{len(m.bases)}": m for name, p in PRIMES.items() for m in polynomial_moduli(p, COUNTS)}
BUILT_IN = CostModel(100, (80, 120), 50, 1000)

each_count_of_blocks = pytest.mark.parametrize("blocks", [1, 2, 3, 4, 5, 6, 8, 9])
each_modulus = pytest.mark.parametrize("modulus", MODULI.values(), ids=MODULI)
each_prime = pytest.mark.parametrize("p", PRIMES.values(), ids=PRIMES)


def integers(count, seed):
    generator = Random(seed)
    return [generator.randrange(-(2**40), 2**40) for _ in range(count)]


def times(matrix, vector):
    return [sum(x * y for x, y in zip(row, vector, strict=True)) for row in matrix]


def evaluated(coefficients, base):
    return sum(coefficient * base**i for i, coefficient in enumerate(coefficients))


def leaf_products(a, b):
    spread = splitting(len(a)).spread
    return [x * y for x, y in zip(times(spread, a), times(spread, b), strict=True)]


def assert_additions_apply(matrix):
    plan, inputs = additions(matrix), integers(len(matrix[0]), 2)
    values = list(inputs)
    for a, sign, b in plan.operations:
        assert sign in (1, -1)
        values.append(values[a] + sign * values[b])
    assert [values[output] for output in plan.outputs] == times(matrix, inputs)


def element(layout, limbs):
    """The residue that a row's limbs stand for."""
    starts = range(0, layout.row_limbs, layout.limbs)
    coefficients = [evaluated(limbs[start : start + layout.limbs], 2**layout.radix) for start in starts]
    return evaluated(coefficients, layout.modulus.bases[0]) % layout.p


def layouts(p, *backends):
    shapes = (Shape(parts=2), Shape(parts=1))
    return [layout for backend in backends for shape in shapes for layout in backend.candidates(p, shape)]


@each_count_of_blocks
def test_karatsuba_multiplies_polynomials(blocks):
    a, b = integers(blocks, 0), integers(blocks, 1)
    wanted = [
        sum(a[i] * b[k - i] for i in range(blocks) if 0 <= k - i < blocks) for k in range(2 * blocks - 1)
    ]
    assert times(splitting(blocks).collect, leaf_products(a, b)) == wanted


@each_count_of_blocks
def test_overlapped_halves_multiply_integers(blocks):
    a, b, base = integers(blocks, 0), integers(blocks, 1), 2**40
    halves = [half for leaf in leaf_products(a, b) for half in divmod(leaf, base)[::-1]]
    product = evaluated(times(splitting(blocks).overlapped(), halves), base)
    assert product == evaluated(a, base) * evaluated(b, base)


@each_count_of_blocks
def test_each_leaf_is_a_block_or_the_sum_of_two_earlier_leaves(blocks):
    split, values = splitting(blocks), integers(blocks, 0)
    wanted = times(split.spread, values)
    for first, second in split.halves[blocks:]:
        values.append(values[first] + values[second])
    assert values == wanted


@pytest.mark.parametrize(
    ("blocks", "leaves", "widest"), [(2, 3, 2), (3, 6, 2), (4, 9, 4), (6, 18, 4), (8, 27, 8)]
)
def test_karatsuba_sizes(blocks, leaves, widest):
    assert (splitting(blocks).leaves, splitting(blocks).widest_sum) == (leaves, widest)


@each_count_of_blocks
def test_additions_apply_karatsubas_matrices(blocks):
    assert_additions_apply(splitting(blocks).collect)
    assert_additions_apply(splitting(blocks).overlapped())


@pytest.mark.parametrize("count", COUNTS)
def test_additions_apply_wrapped_matrices(count):
    for first, last in ((1, 1), (1, 2), (3, 1), (2, 3), (1, 5), (27, 1), (4, 7), (1, 32)):
        assert_additions_apply(splitting(count).wrapped(Modulus((first,) * (count - 1) + (last,))))


def test_additions_apply_random_matrices():
    generator = Random(0)
    for _ in range(300):
        rows = [[generator.randint(-4, 4) for _ in range(5)] for _ in range(generator.randint(1, 4))]
        for row in rows:
            row[generator.randrange(5)] = generator.randint(1, 9)
        assert_additions_apply(tuple(map(tuple, rows)))


def test_additions_share_a_repeated_pair():
    assert len(additions(((1, -1, 1, 0), (1, -1, 0, 1))).operations) == 3


def test_only_primes_near_a_power_have_polynomial_moduli():
    assert polynomial_moduli(PRIMES["generic"], COUNTS) == []
    g = 2**62 * 3**40
    assert polynomial_moduli(PRIMES["p751"], (6,)) == [Modulus((g,) * 5 + (g // 3,))]


@each_prime
def test_a_modulus_factors_p_plus_one_and_wraps_with_a_small_factor(p):
    for modulus in (Modulus((p + 1,)), *polynomial_moduli(p, COUNTS)):
        g, wrap = modulus.bases[0], modulus.wrap
        assert prod(modulus.bases) == p + 1
        assert (g ** len(modulus.bases) * wrap.denominator - wrap.numerator) % p == 0
        assert wrap.numerator * wrap.denominator <= 32


@each_modulus
def test_coefficients_are_centred_and_keep_the_residue(modulus):
    p = modulus.p
    for x in (0, 1, -1, p // 2, p // 2 + 1, p, Random(0).randrange(p * p)):
        coefficients = modulus.coefficients(x)
        assert evaluated(coefficients, modulus.bases[0]) % p == x % p
        assert all(abs(c) <= base // 2 + 1 for c, base in zip(coefficients, modulus.bases, strict=True))


@each_modulus
def test_wrapped_products_are_scaled_products_mod_p(modulus):
    count, g = len(modulus.bases), modulus.bases[0]
    a, b = integers(count, 0), integers(count, 1)
    product = [sum(factor * a[i] * b[j] for factor, i, j in terms) for terms in modulus.convolution]
    assert times(splitting(count).wrapped(modulus), leaf_products(a, b)) == product
    wanted = modulus.wrap.denominator * evaluated(a, g) * evaluated(b, g)
    assert (evaluated(product, g) - wanted) % modulus.p == 0


@each_prime
def test_constants_keep_their_value_and_their_stated_limb_range(p):
    for layout in layouts(p, Ifma, Avx2):
        for x in (1, p - 1, p // 2, Random(0).randrange(p)):
            limbs, bound = layout.residue_limbs(x), layout.constant
            assert element(layout, limbs) == x
            for j, limb in enumerate(limbs, 1):
                assert (
                    bound.low <= limb <= bound.high
                    if j % layout.limbs
                    else abs(limb) <= layout.top_limb(bound)
                )


@each_prime
def test_biases_are_multiples_of_p(p):
    for layout in layouts(p, Ifma, Scalar):
        if not layout.bias((layout.constant,) * 2, square=False):
            continue
        limbs = layout.bias_table(7).values
        assert any(limbs)
        assert element(layout, limbs) == 0


@each_prime
def test_centring_adds_a_multiple_of_p(p):
    for layout in layouts(p, Ifma, Avx2):
        bases = layout.modulus.bases
        coefficients = [evaluated(layout.centring_columns(base), 2**layout.radix) for base in bases]
        assert evaluated(coefficients, bases[0]) % p == 0


@each_prime
def test_base_limbs_are_what_a_quotient_digit_is_multiplied_by(p):
    for layout in layouts(p, Ifma, Avx2):
        values = [
            evaluated(row, 2**layout.radix) << layout.radix * layout.zero_limbs for row in layout.base_limbs
        ]
        assert values == (list(layout.modulus.bases) if layout.zero_limbs else [p])
        assert (layout.negated_inverse * p + 1) % 2**layout.radix == 0


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        (None, BUILT_IN),
        (Costs(mul=Fraction(200)), CostModel(200, (160, 240), 100, 2000)),
        (Costs(eval=(Fraction(8),)), CostModel(10, (8,), 5, 100)),
        (Costs(construct=Fraction(0)), CostModel(100, (80, 120), 0, 1000)),
        (Costs(construct=Fraction(0), sync=Fraction(100)), CostModel(10, (8, 12), 0, 100)),
        (Costs(mul=Fraction(1), sync=Fraction(0)), CostModel(10, (8, 12), 5, 0)),
        (Costs(Fraction("25.8"), (Fraction("22.8"), Fraction(30))), CostModel(258, (228, 300), 129, 2580)),
    ],
)
def test_missing_costs_keep_their_ratio_and_all_become_integers(given, wanted):
    assert merge_costs(BUILT_IN, given) == wanted
