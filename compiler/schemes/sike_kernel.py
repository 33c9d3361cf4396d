"""SIDH's kernel point P + [s]Q and its first multiples, which a strategy's first column needs.

A multiple [c](P + [s]Q) needs s only modulo the order of [c]Q. So it can have a short ladder of its own,
which runs beside the kernel point's in another way or on another core.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from ..algorithms import ladder
from ..algorithms.isogeny import CURVE
from ..algorithms.ladder import FixedBasis, Scalar
from ..algorithms.scalars import residue
from ..formulas import sidh
from ..frontend import curves
from ..frontend.bases import Powers, degree
from ..frontend.fp2 import Fp2, Pair
from ..frontend.sike import Side, SikeSpec
from ..ir.statements import Call, Cell, Copy, Element, Elements, Fetch, Load, Statement, apply
from ..ir.trace import trace

PEER_POINTS = ladder.TOTAL, ladder.BASE, ladder.DIFFERENCE

_ONE = (1, 0)


@dataclass(frozen=True)
class Node:
    """A multiple in its slot: the one before it, times these prime powers."""

    slot: int
    factor: Powers = ()


def multiply(target: int, source: int, factor: Powers) -> Iterator[Statement]:
    for prime, exponent in factor:
        if exponent:
            yield Call(f"multiply_{prime}", (target, source, exponent))
            source = target
    if source != target:
        yield Copy(Cell("point", target), Cell("point", source))


def load_peer_key() -> tuple[Statement, ...]:
    """Its points and their curve."""
    products = Cell("products")
    return (
        *(Load(cell, Element("peer_key", index)) for index, cell in enumerate(PEER_POINTS)),
        apply(trace(sidh.symmetric_products), products, *PEER_POINTS),
        apply(trace(sidh.curve_through), CURVE, products, *PEER_POINTS),
    )


@dataclass(frozen=True)
class Column:
    """From the kernel point down, on the starting curve if `fixed`, or else on the curve of `peer_key`."""

    spec: SikeSpec
    letter: str
    fixed: bool
    ways: int
    nodes: tuple[Node, ...]

    @property
    def side(self) -> Side:
        return self.spec.alice if self.letter == "a" else self.spec.bob

    def stream(self, first: int, stop: int) -> tuple[Statement, ...]:
        """Sets the curve, and makes these nodes: the first by a ladder, and the others from it."""
        slot, scalar = self.nodes[first].slot, self._scalar(first)
        if self.fixed:
            start = (self._starting_curve(), *ladder.fixed_ladder(self._basis(first), scalar))
        else:
            start = (*load_peer_key(), *ladder.three_point_ladder(scalar, CURVE, self.ways))
        to_node = () if self.fixed else multiply(slot, slot, self._cofactor(first))
        return *start, Copy(Cell("point", slot), ladder.TOTAL), *to_node, *self._descent(first, stop)

    def side_by_side(self, cut: int) -> tuple[Statement, ...]:
        """All the nodes of a fixed basis, with the ladder of one more in the second way."""
        return (
            self._starting_curve(),
            *ladder.fixed_ladders(self._basis(0), self._scalar(0), self._basis(cut), self._scalar(cut)),
            *(
                Copy(Cell("point", self.nodes[at].slot), ladder.TOTAL, way=way)
                for way, at in enumerate((0, cut))
            ),
            *self._descent(0, cut),
            *self._descent(cut, len(self.nodes)),
        )

    def _descent(self, first: int, stop: int) -> Iterator[Statement]:
        for above, node in zip(self.nodes[first:], self.nodes[first + 1 : stop], strict=False):
            yield from multiply(node.slot, above.slot, node.factor)

    def _starting_curve(self) -> Statement:
        fraction = ((self.spec.a + 2) % self.spec.p, 0), (4, 0)
        return Fetch(CURVE, Elements("starting_curve", fraction), 0, 1)

    def _cofactor(self, at: int) -> Powers:
        exponents: Counter[int] = Counter()
        for node in self.nodes[: at + 1]:
            exponents.update(dict(node.factor))
        return tuple(sorted((+exponents).items()))

    def _scalar(self, at: int) -> Scalar:
        cofactor = self._cofactor(at)
        modulus = degree(self.side.powers) // degree(cofactor)
        return residue("secret", self.side.secret_bits, modulus, _label(self.letter, cofactor))

    def _basis(self, at: int) -> FixedBasis:
        cofactor = self._cofactor(at)
        p, q, difference = self.side.basis
        for node in self.nodes[: at + 1]:  # step by step, since the nodes above have cached theirs
            p, q, difference = (_multiple(self.spec, x, degree(node.factor)) for x in (p, q, difference))
        starts = Elements(f"starts_{_label(self.letter, cofactor)}", (_ONE, p, difference))
        if self.letter == "a":  # the doubles of every multiple are among Q's own
            doubles = _doubles(self.spec, self.side.basis[1], self.side.powers[0][1])
            return FixedBasis(starts, Elements("doubles_a", doubles), 1 + dict(cofactor).get(2, 0))
        doubles = _doubles(self.spec, q, self._scalar(at).bits)
        return FixedBasis(starts, Elements(f"doubles_{_label(self.letter, cofactor)}", doubles), 1)


def _label(letter: str, powers: Sequence[tuple[int, int]]) -> str:
    return "_".join((letter, *(f"{prime}_{exponent}" for prime, exponent in powers)))


@cache
def _multiple(spec: SikeSpec, x: Pair, n: int) -> Pair:
    multiple = curves.multiply(Fp2(spec.p, spec.a), Fp2(spec.p, *x), n)
    assert multiple is not None, "the basis has its full order"
    return multiple.pair


@cache
def _doubles(spec: SikeSpec, x: Pair, count: int) -> tuple[Pair, ...]:
    values = [_ONE, x]
    while len(values) <= count:
        values.append(_multiple(spec, values[-1], 2))
    return tuple(values)
