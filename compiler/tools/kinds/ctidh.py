"""CTIDH, beside highctidh."""

from collections.abc import Iterator

from ...frontend.ctidh import CtidhSpec
from .action import Actions
from .action_peers import csidh_peer, prefixes
from .interface import Interface, Peer


def describe(spec: CtidhSpec) -> Interface:
    actions = Actions(spec)

    def peers() -> Iterator[Peer]:
        for prefix in prefixes(spec, "batches", "bounds"):
            yield csidh_peer(actions, "highctidh", prefix, actions.exponents.codec)

    return Interface(spec.p, tuple(actions.functions()), peers)
