"""Comparisons of a compiled chain with the oracle."""

from functools import cache

from isogc.tools import oracle
from isogc.tools.errors import CallError
from isogc.tools.instances import kernel_kinds, random_instance


def outcome(function, *arguments):
    """The result, or the status that refuses the input."""
    try:
        return function(*arguments)
    except CallError as error:
        return error.status


@cache
def expected(spec, instance):
    return outcome(oracle.chain, spec.p, spec.ell, spec.e, *instance)


def assert_agrees(chain, instance):
    assert outcome(chain, *instance) == expected(chain.spec, instance), f"{chain.backend()} on {instance}"


_random_instance = cache(random_instance)


def valid_instances(spec, seed=0):
    """One for each kind of kernel that the spec allows."""
    kinds = kernel_kinds(spec.p, spec.ell, spec.e)
    return tuple(_random_instance(spec.p, spec.ell, spec.e, spec.points, seed, kind) for kind in kinds)
