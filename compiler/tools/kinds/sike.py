"""SIKE's KEM and the SIDH functions, all on bytes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from random import Random
from typing import Any

from ...frontend.sike import Side, SikeSpec
from .. import sike_oracle as oracle
from .codecs import Octets
from .interface import Case, Function, Interface, Parameter, Peer, Signature, Values

_FORGERIES = 3  # each costs the oracle an isogeny or two


def describe(spec: SikeSpec) -> Interface:
    functions = (
        *_kem(spec),
        *_sidh(spec, "a", spec.alice, spec.bob),
        *_sidh(spec, "b", spec.bob, spec.alice),
    )
    return Interface(spec.p, functions, lambda: [_peer(spec, functions)])


def _function(spec: SikeSpec, name: str, *parameters: Parameter, **facts: Any) -> Function:
    return Function(name, f"{spec.name}_{name}", parameters, **facts)


def _out(parameter: Parameter) -> Parameter:
    return replace(parameter, role="out")


def _kem(spec: SikeSpec) -> Iterator[Function]:
    pk, ct = Parameter("pk", Octets(spec.public_key_bytes)), Parameter("ct", Octets(spec.ciphertext_bytes))
    sk = Parameter("sk", Octets(spec.secret_key_bytes), secret=True)
    ss = Parameter("ss", Octets(spec.message_bytes), "out")

    @cache
    def keys(seed: int) -> tuple[bytes, bytes]:
        return oracle.keypair(spec, Random(seed).randbytes)

    def public(generator: Random) -> Values:
        return keys(generator.getrandbits(32))[:1]

    def sealed(generator: Random) -> Values:
        public_key, secret_key = keys(generator.getrandbits(32))
        return oracle.encaps(spec, public_key, generator.randbytes)[0], secret_key

    def forged(extremes: Sequence[int]) -> Iterator[Values]:
        ciphertext, secret_key = sealed(generator := Random(0))
        yield ciphertext[:-1] + bytes([ciphertext[-1] ^ 1]), secret_key
        yield from ((bytes([byte]) * len(ciphertext), secret_key) for byte in (0, 255))
        for _ in range(_FORGERIES):
            parts = (x.to_bytes(spec.fp_bytes, "little") for x in generator.choices(extremes, k=6))
            yield b"".join(parts) + ciphertext[spec.public_key_bytes :], secret_key

    keypair = _function(
        spec,
        "keypair",
        _out(pk),
        _out(sk),
        oracle=partial(oracle.keypair, spec),
        random_bytes=spec.message_bytes + spec.bob.secret_bytes,
        entries=("public_b",),
    )
    encaps = _function(
        spec,
        "encaps",
        _out(ct),
        ss,
        pk,
        oracle=partial(oracle.encaps, spec),
        valid=public,
        random_bytes=spec.message_bytes,
        entries=("both_a",),
    )
    answer, entries = partial(oracle.decaps, spec), ("checked_shared_b", "public_a")
    decaps = _function(spec, "decaps", ss, ct, sk, oracle=answer, valid=sealed, edges=forged, entries=entries)
    for function in (keypair, encaps, decaps):
        yield from function.and_batch()
    yield from map(_from_coins, (keypair, encaps))


def _from_coins(function: Function) -> Function:
    """Its twin that takes the bytes which it would draw."""
    coins = Parameter("coins", Octets(function.random_bytes), secret=True)

    def answer(*inputs: Any) -> Any:
        return function.expected(Case(inputs[:-1], inputs[-1]))

    def valid(generator: Random) -> Values:
        inputs, randomness = function.case(generator)
        return *inputs, randomness

    name, symbol, parameters = (
        f"{function.name}_from",
        f"{function.symbol}_from",
        (*function.parameters, coins),
    )
    return Function(
        name, symbol, parameters, oracle=answer, valid=valid, entries=function.entries, minor=True
    )


def _sidh(spec: SikeSpec, x: str, side: Side, other: Side) -> Iterator[Function]:
    sk = Parameter("sk", Octets(side.secret_bytes), secret=True)
    pk = Parameter("pk", Octets(spec.public_key_bytes), "out")
    j, peer_pk = Parameter("j", Octets(2 * spec.fp_bytes), "out"), Parameter("peer_pk", pk.codec)
    extreme_secrets = [(bytes([byte]) * side.secret_bytes,) for byte in (0, 255)]

    def secret(generator: Random) -> Values:
        return (oracle.secret(side, generator.randbytes),)

    def exchange(generator: Random) -> Values:
        return oracle.public_key(spec, other, oracle.secret(other, generator.randbytes)), *secret(generator)

    def extreme_exchanges(_: object) -> list[Values]:
        theirs = exchange(Random(0))[0]
        return [(theirs, *ours) for ours in extreme_secrets]

    yield _function(
        spec, f"secret_{x}", _out(sk), oracle=partial(oracle.secret, side), random_bytes=side.secret_bytes
    )
    yield from _function(
        spec,
        f"public_{x}",
        pk,
        sk,
        oracle=partial(oracle.public_key, spec, side),
        valid=secret,
        edges=lambda _: extreme_secrets,
        entries=(f"public_{x}",),
    ).and_batch()
    yield from _function(
        spec,
        f"shared_{x}",
        j,
        peer_pk,
        sk,
        oracle=partial(oracle.shared, spec, side),
        valid=exchange,
        edges=extreme_exchanges,
        entries=(f"shared_{x}",),
    ).and_batch()


def _peer(spec: SikeSpec, functions: Sequence[Function]) -> Peer:
    """The KEM takes its parameters in our order, and SIDH in the opposite one."""
    from ...driver.sike_compat import peer_names  # the driver is slow to import, and `load` needs no peer

    ours, signatures = {function.name: function.parameters for function in functions}, []
    for name, symbol in peer_names(spec).items():
        signatures.append(Signature(name, symbol, ours[name] if "SIKE" in symbol else ours[name][::-1]))
    return Peer("PQCrypto-SIDH", tuple(signatures))
