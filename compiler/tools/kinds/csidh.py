"""CSIDH, beside its reference implementation."""

from collections.abc import Iterator
from typing import Any

from ...frontend.csidh import CsidhSpec
from .action import Actions
from .action_peers import csidh_peer, prefixes
from .codecs import Octets
from .interface import Interface, Peer

_LARGEST_NIBBLE = 7


class _Nibbles(Octets):
    """Two exponents in each byte, the first in the high half."""

    def _encode(self, value: Any) -> bytes:
        return bytes((high & 15) << 4 | low & 15 for high, low in zip(value[::2], value[1::2], strict=True))


def describe(spec: CsidhSpec) -> Interface:
    actions = Actions(spec)

    def peers() -> Iterator[Peer]:
        for prefix in prefixes(spec):
            codec = _Nibbles(len(spec.primes) // 2) if max(spec.bounds) <= _LARGEST_NIBBLE else None
            yield csidh_peer(actions, "CSIDH reference", prefix, codec)

    return Interface(spec.p, tuple(actions.functions()), peers)
