"""The oracle against outside answers, and against what any isogeny must satisfy."""

from itertools import product
from random import Random

import pytest
from support.checks import outcome
from support.specs import make_prime
from support.vectors import VECTORS, invariants

from isogc.frontend.fp2 import Fp2
from isogc.ir.statements import Failure
from isogc.tools.instances import kernel_kinds, random_instance
from isogc.tools.oracle import chain, has_order, multiply

P = make_prime(80, 2**12 * 3**5 * 5**3 * 13**2, "generic")
TWIST_P = make_prime(80, 3**5, "twist")
CHAINS = [
    *((P, 2, e, kind) for e in (1, 2, 3, 8) for kind in ("plain", "above_origin")),
    *((P, 4, e, kind) for e in (1, 2, 5) for kind in ("plain", "above_origin")),
    (P, 3, 1, "plain"),
    (P, 3, 5, "plain"),
    (P, 5, 3, "plain"),
    (P, 13, 2, "plain"),
    (TWIST_P, 3, 5, "twist"),
]
each_chain = pytest.mark.parametrize(
    ("p", "ell", "e", "kind"), CHAINS, ids=[f"{ell}^{e}-{kind}" for _, ell, e, kind in CHAINS]
)


def right_side(a, x):
    return x * (x**2 + a * x + 1)


def negated(p, x):
    return (-Fp2(p, *x)).pair


@pytest.mark.parametrize("vector", VECTORS)
def test_agrees_with_pari(vector):
    assert invariants(vector.p, *chain(vector.p, vector.ell, vector.e, *vector.instance)) == vector.invariants


def test_square_roots_of_a_whole_field():
    field = [Fp2(19, re, im) for re, im in product(range(19), repeat=2)]
    roots = {(x * x).pair: x for x in field if (x.re or x.im) % 2 == 0}
    assert [x.sqrt() for x in field] == [roots.get(x.pair) for x in field]
    assert [x.is_square() for x in field] == [x.pair in roots for x in field]


def test_ladder_matches_chords_and_tangents():
    a, x, _ = random_instance(P, 3, 5)
    a, x = Fp2(P, *a), Fp2(P, *x)
    y = right_side(a, x).sqrt()
    u, v = x, y
    for n in range(2, 3**5):
        slope = (3 * x**2 + 2 * a * x + 1) / (2 * y) if n == 2 else (v - y) / (u - x)
        u = slope**2 - a - x - u
        v = slope * (x - u) - y
        assert multiply(a, x, n) == u
    assert multiply(a, x, 3**5) is None


@each_chain
@pytest.mark.parametrize("seed", range(4))
def test_map_commutes_with_multiplication_on_the_stated_codomain(p, ell, e, kind, seed):
    """This fails for a wrong sign of the codomain, which j cannot see."""
    a, kernel_x, (x,) = random_instance(p, ell, e, 1, seed, kind)
    multiples = [multiply(Fp2(p, *a), Fp2(p, *x), n).pair for n in (1, 2, 7)]
    a_out, images = chain(p, ell, e, a, kernel_x, multiples)
    assert list(images) == [multiply(Fp2(p, *a_out), Fp2(p, *images[0]), n).pair for n in (1, 2, 7)]


@each_chain
def test_multiples_of_the_generator_are_in_the_kernel(p, ell, e, kind):
    a, kernel_x, _ = random_instance(p, ell, e, kind=kind)
    for n in {1, ell ** (e - 1), ell**e - 1}:
        x = multiply(Fp2(p, *a), Fp2(p, *kernel_x), n).pair
        assert outcome(chain, p, ell, e, a, kernel_x, [x]) == Failure.POINT


@each_chain
def test_instances_are_of_their_kind(p, ell, e, kind):
    instance = random_instance(p, ell, e, 2, 5, kind)
    a, kernel = Fp2(p, *instance.a), Fp2(p, *instance.kernel_x)
    assert has_order(a, kernel, ell, e)
    assert right_side(a, kernel).is_square() == (kind != "twist")
    assert (ell % 2 == 0 and multiply(a, kernel, ell**e // 2) == 0) == (kind == "above_origin")
    assert instance == random_instance(p, ell, e, 2, 5, kind) != random_instance(p, ell, e, 2, 6, kind)


@pytest.mark.parametrize("kind", ["plain", "above_origin"])
@pytest.mark.parametrize("seed", range(4))
def test_two_2_steps_are_a_negated_4_step(kind, seed):
    instance = random_instance(P, 4, 1, 1, seed, kind)
    a_out, (image,) = chain(P, 4, 1, *instance)
    assert chain(P, 2, 2, *instance) == (negated(P, a_out), (negated(P, image),))


def test_steps_follow_the_curve_models_of_sike():
    for ell, codomain in [
        (2, lambda a, k: 2 - 4 * k**2),
        (3, lambda a, k: (a * k - 6 * k**2 + 6) * k),
        (4, lambda a, k: 4 * k**4 - 2),
    ]:
        a, k, _ = random_instance(P, ell, 1)
        assert chain(P, ell, 1, a, k)[0] == codomain(Fp2(P, *a), Fp2(P, *k)).pair


def test_quotient_by_the_origin_has_the_right_j_on_any_curve():
    generator = Random(1)
    for _ in range(100):
        a = Fp2(P, generator.randrange(P), generator.randrange(P))
        j, _ = invariants(P, *chain(P, 2, 1, a.pair, (0, 0)))
        assert j == (16 * (a**2 + 12) ** 3 / (a**2 - 4) ** 2).pair


def test_the_first_error_that_applies_is_raised():
    a, kernel_x, (x,) = random_instance(P, 3, 5, 1)
    assert outcome(chain, P, 3, 5, (2, 0), x, [(0, P)]) == Failure.ENCODING
    assert outcome(chain, P, 3, 5, (2, 0), x, [x]) == Failure.SINGULAR
    assert outcome(chain, P, 3, 5, (P - 2, 0), x, [x]) == Failure.SINGULAR
    assert outcome(chain, P, 3, 5, a, x, [x]) == Failure.ORDER
    assert outcome(chain, P, 3, 4, a, kernel_x) == outcome(chain, P, 3, 6, a, kernel_x) == Failure.ORDER
    assert outcome(chain, P, 3, 5, a, kernel_x, [x, kernel_x]) == Failure.POINT


def test_half_the_order_is_not_enough_for_degree_4():
    a, kernel_x, _ = random_instance(P, 2, 5)
    assert outcome(chain, P, 4, 3, a, kernel_x) == outcome(chain, P, 4, 2, a, kernel_x) == Failure.ORDER


def test_impossible_instances_are_refused():
    assert kernel_kinds(431, 5, 1) == ("twist",)
    with pytest.raises(ValueError, match="no supersingular curve"):
        random_instance(431, 3, 4)
    with pytest.raises(ValueError, match="no above_origin kernel"):
        random_instance(431, 3, 3, kind="above_origin")
