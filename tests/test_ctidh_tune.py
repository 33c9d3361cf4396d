"""Tuning batches and bounds, against trying every choice and against the planner's own costs."""

from dataclasses import replace
from itertools import combinations, pairwise, product

import pytest
from support.actions import block, preset

from isogc.backends.scalar import Scalar
from isogc.driver.action_codes import priced
from isogc.driver.ctidh_codes import tuned
from isogc.frontend import SpecError
from isogc.frontend.key_space import key_count
from isogc.planner.ctidh_choices import Choice
from isogc.planner.ctidh_tune import StepCost, Tuner
from isogc.schemes.ctidh import Ctidh

PRIMES = (3, 5, 7, 11, 13)


@pytest.mark.parametrize(("kind", "keys"), [("ctidh", 40), ("ctidh", 900), ("dctidh", 12), ("dctidh", 100)])
def test_it_is_near_the_best_of_all_choices(kind, keys):
    spec = block(f"{kind} toy {{ primes = {list(PRIMES)}  cofactor = 12  batches = [5]  bounds = 1 }}")
    steps = [StepCost(20 + 3 * ell, 2 * ell, 12 * ell.bit_length()) for ell in PRIMES]
    tuner = Tuner(PRIMES, steps, 300, kind == "dctidh", keys)

    def choices():
        for edges in ((0, *cuts, 5) for n in range(5) for cuts in combinations(range(1, 5), n)):
            limits = (stop - first if kind == "dctidh" else 5 for first, stop in pairwise(edges))
            yield from (Choice(edges, bounds) for bounds in product(*(range(n + 1) for n in limits)))

    def suffices(choice):
        return key_count(replace(spec, batches=choice.batches, bounds=choice.bounds)) >= keys

    best = tuner.best(lambda: None)
    assert suffices(best)
    assert tuner.cost(best) <= 1.05 * min(map(tuner.cost, filter(suffices, choices())))


def test_it_beats_the_preset_in_the_planners_own_costs():
    spec = preset("ctidh512", "vector=1")
    better = tuned(spec, key_count(spec))
    assert key_count(better) >= key_count(spec) and sum(better.batches) == len(spec.primes)
    new, old = (priced(Ctidh, each, Scalar).planned().plan.cost for each in (better, spec))
    assert new < old


@pytest.mark.parametrize(("kind", "most"), [("ctidh", 255**5), ("dctidh", 3**5)])
def test_the_largest_key_space_and_beyond(kind, most):
    spec = block(
        f"{kind} toy {{ primes = {list(PRIMES)}  cofactor = 12  batches = [5]  bounds = 1  vector = 1 }}"
    )
    assert key_count(tuned(spec, most)) == most
    assert key_count(tuned(spec, 1)) > 1
    with pytest.raises(SpecError, match="give only"):
        tuned(spec, most + 1)
