"""Lane packing keeps a kernel's meaning, and fills the lanes."""

import inspect
from dataclasses import replace
from random import Random
from typing import get_args, get_origin, get_type_hints

import pytest

from isogc.formulas import escorted, fractions, isogenies, montgomery, origin, pairs
from isogc.ir.field import Field
from isogc.ir.interpreter import run_kernel, run_packed
from isogc.ir.kernel import Form, Input, Kernel, Output, Product
from isogc.ir.packed import Gather, Pick
from isogc.ir.trace import trace, wide
from isogc.passes.packing import gather_cost, pack

FIELD = Field(2**61 - 1)


def traced_formulas():
    for module in (escorted, fractions, isogenies, montgomery, origin, pairs):
        for name, formula in inspect.getmembers(module, inspect.isfunction):
            # hadamard takes any two values, and so is no kernel by itself.
            if formula.__module__ == module.__name__ and formula is not pairs.hadamard and name[0] != "_":
                result = get_type_hints(formula)["return"]
                count = len(get_args(result)) if get_origin(result) is tuple else 0
                kernel = trace(formula, *(f"out{number}" for number in range(count)))
                yield wide(kernel)
                if escorted.Escorted not in get_type_hints(formula).values():
                    yield kernel


FORMULAS = {kernel.name: kernel for kernel in traced_formulas()}


def random_kernel(seed):
    generator = Random(seed)
    inputs = tuple(Input(name, (f"{name}.u", f"{name}.v")) for name in "xyz"[: generator.randint(1, 3)])
    atoms = [atom for source in inputs for atom in source.atoms]

    def form(fewest):
        chosen = generator.sample(atoms, generator.randint(fewest, min(len(atoms), 3)))
        return Form.of((atom, generator.choice((-2, -1, -1, 1, 1, 1, 3))) for atom in chosen)

    products = []
    for number in range(generator.randint(0, 5)):
        left = form(1)
        products.append(Product(f"t{number}", left, left if generator.random() < 0.4 else form(1)))
        atoms.append(f"t{number}")
    outputs = tuple(Output(f"out{number}", (form(0), form(0))) for number in range(generator.randint(1, 2)))
    return Kernel(f"random{seed}", "", inputs, tuple(products), outputs)


def same_results(packed):
    generator = Random(0)
    inputs = [
        tuple((generator.randrange(FIELD.p), generator.randrange(FIELD.p)) for _ in source.atoms)
        for source in packed.kernel.inputs
    ]
    return run_packed(packed, FIELD, inputs) == run_kernel(packed.kernel, FIELD, inputs)


def assert_packs_faithfully(kernel):
    packed = pack(kernel)
    assert same_results(packed)
    placed = [product.name for step in packed.steps for product in step.products if product]
    assert sorted(placed) == sorted(product.name for product in kernel.products)

    # The interpreter reads an idle slot as zero, but in C it may hold anything.
    def filled(row):
        """A pair repeats in a wide kernel's second way."""
        return tuple(slot for slot, x in enumerate(row * 2 if kernel.wide and len(row) == 2 else row) if x)

    live = {(source.name, slot) for source in kernel.inputs for slot in filled(source.atoms)}

    def assert_reads_live_slots(gather, slots):
        assert gather.slots == slots
        assert {(pick.row, pick.slot) for slot in slots for pick in gather.picks(slot)} <= live

    for step in packed.steps:
        for gather in step.operands:
            assert_reads_live_slots(gather, filled(step.products))
        live |= {(step.row, slot) for slot in filled(step.products)}
    for output, gather in zip(kernel.outputs, packed.outputs, strict=True):
        assert_reads_live_slots(gather, filled(output.forms))


@pytest.mark.parametrize("name", FORMULAS)
def test_every_formula_packs_faithfully(name):
    assert_packs_faithfully(FORMULAS[name])


def test_random_kernels_pack_faithfully():
    for seed in range(60):
        assert_packs_faithfully(random_kernel(seed))
        assert_packs_faithfully(wide(random_kernel(seed)))


def test_the_comparison_sees_a_wrong_packing():
    packed = pack(FORMULAS["x_double"])
    swapped = Gather(tuple(layer[::-1] for layer in packed.outputs[0].layers))
    assert not same_results(replace(packed, outputs=(swapped,)))


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("x_add", "MSM"),
        ("evaluate_2", "MM"),
        ("evaluate_3", "MSM"),
        ("evaluate_4", "MSMM"),
        ("x_double", "SMM"),
        ("triple_apart", "SSSSMM"),
        ("wide_x_add_and_double", "MMM"),
    ],
)
def test_hot_kernels_fill_both_slots(name, shape):
    packed = pack(FORMULAS[name])
    assert packed.shape == shape
    assert all(all(step.products) for step in packed.steps)


@pytest.mark.parametrize(("name", "shape"), [("double", "SM"), ("triple", "SSSM")])
def test_two_ways_shorten_a_lone_point_s_steps(name, shape):
    assert pack(FORMULAS[f"wide_{name}"]).shape == shape


def test_squares_are_paired_with_each_other():
    def mixed(x: pairs.Pair, y: pairs.Pair):
        return pairs.Pair(x.u.square() + x.u * y.u, x.v * y.v + x.v.square())

    assert sorted(pack(trace(mixed)).shape) == ["M", "S"]


def test_products_commute_to_save_shuffles():
    def crossed(x: pairs.Pair, y: pairs.Pair):
        return pairs.Pair(x.u * y.u, y.v * x.v)

    assert gather_cost(pack(trace(crossed))) == 0


@pytest.mark.parametrize(
    ("layer", "row"),
    [
        ((Pick("x", 0, 1), Pick("x", 1, 1)), "x"),
        ((None, Pick("x", 1, 1)), "x"),
        ((Pick("x", 1, 1), Pick("x", 0, 1)), None),
        ((Pick("x", 0, 1), Pick("x", 1, -1)), None),
        ((Pick("x", 0, 1), Pick("y", 1, 1)), None),
    ],
)
def test_only_an_unchanged_row_stands_for_a_gather(layer, row):
    assert Gather((layer,)).whole_row == row
    assert Gather((layer, layer)).whole_row is None
