"""The bounds pass: what it refuses, where it carries, and whether its bounds hold for extreme values."""

from itertools import chain, product

import pytest
from support.specs import chain_spec, made_spec

from isogc.backends.avx2 import Avx2
from isogc.backends.ifma import Ifma
from isogc.backends.modulus import Modulus
from isogc.backends.scalar import Scalar
from isogc.driver import compile_library
from isogc.formulas import isogenies, pairs
from isogc.ir import statements as ir
from isogc.ir.program import Procedure, Program
from isogc.ir.trace import trace
from isogc.passes.bounds import Bound, Operand, Overflow, bound_kernel, bound_program
from isogc.passes.packing import pack

PRODUCT, SQUARES = trace(pairs.product), trace(pairs.squares)
P127 = 2**127 - 1
SPECS = {
    "toy": chain_spec(431, 2, 3, points=1),
    "generic": made_spec(250, "largest", 5, 2, points=1),
    "sqisign": chain_spec(5 * 2**248 - 1, 4, 2, points=1),
    "sike": chain_spec(2**216 * 3**137 - 1, 3, 2, points=1),
}


@pytest.fixture(scope="module", params=SPECS.values(), ids=SPECS)
def targets(request):
    return {target.layout.name: target for target in compile_library(request.param).targets}


def plain(backend, p, radix, limbs, digits=None):
    return backend(Modulus((p + 1,)), radix, limbs, digits or limbs)


def row(value, low=0, high=0):
    return (Bound((value,), low, high),) * 2


def repeated(kernel):
    """A program that feeds a kernel its own output."""
    x = ir.Cell("x")
    body = (ir.Load(x, ir.Element("given")), ir.apply(kernel, *[x] * (1 + len(kernel.inputs))))
    return Program((Procedure("main", "", (), body, ("given",)),), ())


def carries(layout, kernel, *inputs):
    (step,), _ = bound_kernel(pack(kernel), inputs, layout)
    return [operand.carry for operand in step.operands]


def all_steps(target):
    for name, packed in target.kernels.items():
        yield from zip(packed.steps, target.bounds[name], strict=True)


def test_bounds_add_negate_and_join():
    a, b = Bound((3, 10), -1, 5), Bound((4, 2), -7, 2)
    assert a + b == Bound((7, 12), -8, 7)
    assert a + -b == Bound((7, 12), -3, 12)
    assert a | b == Bound((4, 10), -7, 5)
    assert (a.limb, b.limb) == (5, 7)


@pytest.mark.parametrize(
    ("tight", "roomy"),
    [
        pytest.param(plain(Scalar, P127, 64, 2), plain(Scalar, P127, 64, 3), id="sign bit"),
        pytest.param(plain(Ifma, 2**103 - 97, 52, 2), plain(Ifma, 2**103 - 97, 52, 3), id="52-bit factor"),
        pytest.param(plain(Avx2, P127, 28, 4), plain(Avx2, P127, 28, 5), id="top limb"),
        pytest.param(plain(Avx2, 2**607 - 1, 30, 21), plain(Avx2, 2**607 - 1, 28, 22), id="64-bit column"),
    ],
)
def test_a_layout_that_is_too_tight_is_refused(tight, roomy):
    with pytest.raises(Overflow):
        bound_program(repeated(SQUARES), tight)
    assert len(bound_program(repeated(SQUARES), roomy)[SQUARES.name]) == 1


@pytest.mark.parametrize(("backend", "radix"), [(Scalar, 64), (Ifma, 52), (Avx2, 24)])
def test_sums_that_grow_without_end_are_refused(backend, radix):
    with pytest.raises(Overflow):
        bound_program(repeated(trace(isogenies.kernel_sums)), plain(backend, P127, radix, 8))


@pytest.mark.parametrize(
    ("left", "right", "wanted"),
    [
        (2**28, 2**28, [False, False]),
        (3 * 2**29, 2**28, [True, False]),
        (2**28, 3 * 2**29, [False, True]),
        (3 * 2**29, 3 * 2**29, [True, True]),
    ],
)
def test_only_an_operand_that_would_leave_32_bits_is_carried(left, right, wanted):
    layout = Avx2(Modulus((P127 + 1,)), 28, 6, 6, blocks=2)  # Karatsuba adds two limbs
    assert carries(layout, PRODUCT, row(P127, -left, left), row(P127, -right, right)) == wanted


def test_one_carry_is_enough_when_only_the_columns_would_overflow():
    layout, wide = plain(Avx2, P127, 28, 5), row(P127, -(2**30), 2**30)
    assert sum(carries(layout, PRODUCT, wide, wide)) == 1


def test_a_square_has_half_the_room():
    layout, wide = plain(Ifma, P127, 52, 3), row(P127, 0, 2**62)
    assert carries(layout, PRODUCT, wide, wide) == [False, False]
    assert carries(layout, SQUARES, wide) == [True]


def test_a_row_too_wide_to_carry_is_refused():
    with pytest.raises(Overflow):
        carries(plain(Avx2, P127, 28, 5), SQUARES, row(P127, 0, 2**62))


@pytest.mark.parametrize(("backend", "radix", "limit"), [(Avx2, 28, 2**30), (Ifma, 52, 2**62)])
def test_a_carried_limb_stays_within_its_bound(backend, radix, limit):
    bound = plain(backend, P127, radix, 5).carried(Bound((P127,), -limit, limit))
    half = 2 ** (radix - 1) if backend is Avx2 else 0
    extremes = (-limit, -half - 1, -half, 0, 2**radix - half - 1, limit)
    for limb, below in product(extremes, repeat=2):
        assert bound.low <= (limb + half) % 2**radix - half + (below + half >> radix) <= bound.high


@pytest.mark.parametrize(("backend", "radix"), [(Avx2, 28), (Ifma, 52)])
def test_the_top_limb_covers_lower_limbs_that_pull_the_other_way(backend, radix):
    layout, limb = plain(backend, P127, radix, 156 // radix), 7 * 2**radix
    lower = sum(limb << radix * j for j in range(layout.limbs - 1))
    top = (P127 + lower) >> radix * (layout.limbs - 1)
    assert top <= layout.top_limb(Bound((P127,), -limb, limb))


def test_a_product_bound_covers_the_largest_reduction():
    """Montgomery's reduction of t gives t / R, plus less than p; the vector backends then take off p / 2."""
    for layout in (plain(Scalar, P127, 64, 3), plain(Ifma, P127, 52, 3), plain(Avx2, P127, 27, 5)):
        bounds = row(4 * P127)
        operand = Operand(False, layout.bias(bounds, square=False), bounds)
        factor = 4 * P127 + (operand.bias * P127 if layout.name == "ifma" else 0)
        added = P127 if layout.name == "scalar" else P127 // 2 + 1
        largest = (2 * factor**2 >> layout.radix * layout.digits) + added
        assert largest <= layout.product(operand, operand, 0).values[0] <= largest + P127 // 32


def test_a_steps_result_is_multiplied_again_without_a_carry(targets):
    for target in targets.values():
        for name, packed in target.kernels.items():
            results = {step.row for step in packed.steps}
            for step, bounds in zip(packed.steps, target.bounds[name], strict=True):
                for gather, operand in zip(step.operands, bounds.operands, strict=True):
                    assert not (gather.whole_row in results and operand.carry)


def test_biases_make_unsigned_factors_positive(targets):
    for name in ("ifma", "scalar"):
        bases = targets[name].layout.modulus.bases
        for step, bounds in all_steps(targets[name]):
            parts = 2 if name == "ifma" and not step.right else 1
            for operand in bounds.operands:
                for value, base in zip((operand.bounds[0] | operand.bounds[1]).values, bases, strict=True):
                    assert parts * value <= operand.bias * (base - 1)


def test_avx2_columns_fit_when_every_limb_is_extreme(targets):
    layout = targets["avx2"].layout
    reduction = max(sum(map(abs, limbs)) for limbs in layout.base_limbs) << layout.radix

    def extreme(bound):
        tops = (layout.top_limb(Bound((value,), bound.low, bound.high)) for value in bound.values)
        return [[bound.limb] * (layout.limbs - 1) + [top] for top in tops]

    for _, bounds in all_steps(targets["avx2"]):
        for slot in (0, 1):
            left, right = (extreme(bounds.operands[side].bounds[slot]) for side in (0, -1))
            for terms in layout.modulus.convolution:
                columns = [0] * (2 * layout.limbs)
                for factor, a, b in terms:
                    for (i, x), (j, y) in product(enumerate(left[a]), enumerate(right[b])):
                        columns[i + j] += 2 * factor * x * y
                assert max(columns) + reduction < 2**63
            for limbs, at in product((list(chain(*left)), list(chain(*right))), range(layout.leaf_limbs)):
                widest = sorted(limbs[at :: layout.leaf_limbs])[-layout.splitting.widest_sum :]
                assert sum(widest) <= 2**31
