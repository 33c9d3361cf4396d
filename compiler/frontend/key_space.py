"""The keys of a csidh, ctidh or dctidh block: vectors of exponents, with one for each prime."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product
from math import comb, prod
from random import Random

from .action import ActionSpec, BatchedSpec
from .csidh import CsidhSpec


@dataclass(frozen=True)
class Group:
    """`size` consecutive exponents. Each is one of `values`, and their sizes sum to `bound` at most."""

    size: int
    values: range
    bound: int

    def count(self) -> int:
        if self.size < 2:
            return sum(abs(value) <= self.bound for value in self.values) if self.size else 1
        return sum(self.weight_counts())

    def weight_counts(self) -> list[int]:
        """For a batch: how many members have 0, 1, ... exponents that are not 0."""
        # Choose those exponents, the running sums of their sizes, and their signs.
        return [
            comb(self.size, weight) * (comb(self.bound, weight) if self.values[-1] > 1 else 1) << weight
            for weight in range(min(self.size, self.bound) + 1)
        ]

    def __contains__(self, exponents: Sequence[int]) -> bool:
        return all(value in self.values for value in exponents) and sum(map(abs, exponents)) <= self.bound

    def unrank(self, rank: int) -> tuple[int, ...]:
        """The member with so many before it, in lexicographic order."""
        exponents, bound = [], self.bound
        for size in reversed(range(self.size)):
            for value in (value for value in self.values if abs(value) <= bound):
                members = Group(size, self.values, bound - abs(value)).count()
                if rank < members:
                    break
                rank -= members
            exponents.append(value)
            bound -= abs(value)
        return tuple(exponents)


def groups(spec: ActionSpec) -> tuple[Group, ...]:
    if isinstance(spec, CsidhSpec):
        return tuple(Group(1, values, values[-1]) for values in spec.exponent_ranges)
    assert isinstance(spec, BatchedSpec)
    largest = [min(bound, 1) if spec.kind == "dctidh" else bound for bound in spec.bounds]
    return tuple(
        Group(size, range(-most, most + 1), bound)
        for size, most, bound in zip(spec.batches, largest, spec.bounds, strict=True)
    )


def key_count(spec: ActionSpec) -> int:
    return prod(group.count() for group in groups(spec))


def key_is_legal(spec: ActionSpec, exponents: Sequence[int]) -> bool:
    rest = iter(exponents)
    return len(exponents) == len(spec.primes) and all(
        [next(rest) for _ in range(group.size)] in group for group in groups(spec)
    )


def random_key(spec: ActionSpec, rng: Random) -> tuple[int, ...]:
    """Uniform, and not constant time."""
    return tuple(chain.from_iterable(group.unrank(rng.randrange(group.count())) for group in groups(spec)))


def all_keys(spec: ActionSpec) -> Iterator[tuple[int, ...]]:
    members = ([group.unrank(rank) for rank in range(group.count())] for group in groups(spec))
    return (tuple(chain.from_iterable(parts)) for parts in product(*members))
