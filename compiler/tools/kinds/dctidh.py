"""dCTIDH. A public key is bytes: a curve, then the seed of two points of full order on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from ...frontend.dctidh import SEED_BYTES, DctidhSpec
from ...frontend.key_space import random_key
from ...ir.statements import Failure
from .. import csidh_oracle as oracle
from ..errors import CallError
from .action import Actions
from .action_peers import prefixes
from .codecs import Montgomery, Octets
from .interface import Function, Interface, Parameter, Peer, Signature

_PEER_KEY_BYTES = 170

_seed_is_valid = lru_cache(maxsize=64)(oracle.seed_is_valid)


class _SeededActions(Actions):
    def __init__(self, spec: DctidhSpec) -> None:
        super().__init__(spec)
        self.public = Parameter("pk", Octets(self.a_out.codec.size + SEED_BYTES))

    def functions(self) -> Iterator[Function]:
        yield from super().functions()
        yield self.function(
            "public_key",
            replace(self.public, role="out"),
            self.exponents,
            oracle=self._public_key,
            valid=lambda generator: (random_key(self.spec, generator),),
            light=lambda generator: (self.light_key(generator),),
            vary=lambda _, generator: (random_key(self.spec, generator),),
            edges=lambda _: [(key,) for key in self.odd_keys()],
            entries=("action_validated", "find_seed"),
        )

    def public_of(self, a: int) -> bytes | None:
        seed = oracle.torsion_seed(self.spec, a)
        return None if seed is None else oracle.public_key_bytes(self.spec, a, seed)

    def curve_of(self, public: bytes) -> int:
        a, seed = _split(public)
        if not _seed_is_valid(self.spec, super().curve_of(a), seed):
            raise CallError(Failure.SEED)
        return a

    def odd_publics(self, extremes: Sequence[int]) -> list[bytes]:
        a, seed = _split(self.base)
        pairs = [(a, 0), (a, 1), (a, seed + 1), *((curve, seed) for curve in super().odd_publics(extremes))]
        return [oracle.public_key_bytes(self.spec, *pair) for pair in pairs]

    def _public_key(self, exponents: tuple[int, ...]) -> bytes:
        if (public := self.public_of(self.act(0, exponents))) is None:
            raise CallError(Failure.SEED)
        return public


def _split(public: bytes) -> tuple[int, int]:
    a, seed = public[:-SEED_BYTES], public[-SEED_BYTES:]
    return int.from_bytes(a, "little"), int.from_bytes(seed, "little")


@dataclass(frozen=True)
class _PeerKey(Octets):
    """The indices of as many primes as each batch's bound, dummies included; then their directions."""

    spec: DctidhSpec

    def _encode(self, value: Any) -> bytes:
        used_first = (sorted(span, key=lambda index: not value[index]) for span in self.spec.spans)
        ells = sorted(
            i for span, bound in zip(used_first, self.spec.bounds, strict=True) for i in span[:bound]
        )
        return bytes(ells + [value[index] % 3 for index in ells]).ljust(self.size, b"\0")


@dataclass(frozen=True)
class _PeerPublic(Octets):
    curve: Montgomery

    def encode(self, value: Any) -> bytes:
        return self.curve.encode(_split(value)[0]) + bytes(value[-SEED_BYTES:])


def describe(spec: DctidhSpec) -> Interface:
    def peers() -> Iterator[Peer]:
        for prefix in prefixes(spec, "batches", "bounds"):
            curve = Montgomery(spec.p)
            parameters = (
                Parameter("a_out", curve, "out"),
                Parameter("pk", _PeerPublic(curve.size + SEED_BYTES, curve)),
                Parameter("exponents", _PeerKey(_PEER_KEY_BYTES, spec)),
            )
            # Its walk applies some of a key's directions with the other sign. That takes just as long.
            yield Peer("dCTIDH", (Signature("action", f"{prefix}derive", parameters),), same_outputs=False)

    return Interface(spec.p, tuple(_SeededActions(spec).functions()), peers)
