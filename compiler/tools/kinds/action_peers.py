"""The CSIDH reference and highctidh, whose functions differ only in their prefix and their private keys."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...frontend import load_specs, preset_names
from ...frontend.action import ActionSpec
from .action import Actions
from .codecs import Codec, Montgomery
from .interface import Parameter, Peer, Signature


def prefixes(spec: ActionSpec, *settings: str) -> Iterator[str]:
    """Of the symbols of each peer of this kind that has the spec's field, and these settings too."""
    from ...driver.action_compat import peer_prefix  # the driver is slow to import, and `load` needs no peer

    for name in (name for name in preset_names() if re.fullmatch(rf"{spec.kind}\d+", name)):
        (peer,) = load_specs(name)
        assert isinstance(peer, ActionSpec)
        if all(getattr(spec, key) == getattr(peer, key) for key in ("primes", "cofactor", *settings)):
            yield peer_prefix(peer)


def csidh_peer(actions: Actions, name: str, prefix: str, key_codec: Codec | None) -> Peer:
    """Without a codec it cannot hold our keys, and only validates."""
    a_out, a = (replace(curve, codec=Montgomery(actions.spec.p)) for curve in (actions.a_out, actions.public))
    functions = [Signature("validate", f"{prefix}validate", (a,), returns="bool")]
    if key_codec:
        key = Parameter("exponents", key_codec)
        functions += [
            Signature("keygen", f"{prefix}csidh_private", (replace(key, role="out"),), returns="void"),
            Signature("action", f"{prefix}csidh", (a_out, a, key), returns="bool"),
            Signature("action_validated", f"{prefix}action", (a_out, a, key), returns="void"),
        ]
    return Peer(name, tuple(functions))
