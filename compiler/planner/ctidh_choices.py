"""A choice of batches and their bounds, and the choices next to it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

Move = tuple[int, int]  # a place, counting through the bounds and then the inner edges, and a step


class Choice(NamedTuple):
    edges: tuple[int, ...]  # each batch's first index, and then the number of primes
    bounds: tuple[int, ...]

    @property
    def batches(self) -> tuple[int, ...]:
        return tuple(stop - first for first, stop in pairwise(self.edges))

    def parts(self) -> Iterator[tuple[int, int, int]]:
        return zip(self.edges, self.edges[1:], self.bounds, strict=False)


def moved(choice: Choice, moves: Sequence[Move]) -> Choice:
    values, count = [*choice.bounds, *choice.edges[1:]], len(choice.bounds)
    for place, step in moves:
        values[place] += step
    return Choice((0, *values[count:]), tuple(values[:count]))


def regrouped(choice: Choice) -> Iterator[Choice]:
    """With two batches joined, or with the end of one left unused."""
    edges, bounds = choice
    for k, (first, stop, bound) in enumerate(choice.parts()):
        for joint in range(max(bound, bounds[k - 1]), bound + bounds[k - 1] + 1) if k else ():
            yield Choice(edges[:k] + edges[k + 1 :], (*bounds[: k - 1], joint, *bounds[k + 1 :]))
        for cut in range(first + 1, stop):
            yield Choice((*edges[: k + 1], cut, *edges[k + 1 :]), (*bounds[: k + 1], 0, *bounds[k + 1 :]))


def merged(choice: Choice) -> Choice:
    """Neighbours that are never used become one batch."""
    kept = [k for k, bound in enumerate(choice.bounds) if bound or not k or choice.bounds[k - 1]]
    return Choice((*(choice.edges[k] for k in kept), choice.edges[-1]), tuple(choice.bounds[k] for k in kept))
