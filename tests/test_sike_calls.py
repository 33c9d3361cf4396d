"""The functions of a `sike` library on toy primes: the oracle's bytes, and the rules of the interface."""

import ctypes
from functools import cache
from hashlib import shake_256
from random import Random

import pytest
from support.sike import TOYS, UNTOUCHED, Source, buffer, emulating, load_sike

from isogc.ir.statements import Failure
from isogc.tools import sike_oracle as oracle

COUNT = 19  # two groups and a part of one
OPERATIONS = ["keypair", "encaps", "decaps", "public_a", "public_b", "shared_a", "shared_b"]

each_toy = pytest.mark.parametrize("sike", TOYS, indirect=True)


@pytest.fixture
def sike(workshop, request):
    return load_sike(workshop, TOYS[getattr(request, "param", "odd_power")], *emulating(workshop))


@cache
def cases(spec, name):
    """The inputs of COUNT calls, and their outputs when they draw from one Source(1)."""
    generator, source = Random(name), Source(1)
    if name == "keypair":
        return [()] * COUNT, [oracle.keypair(spec, source) for _ in range(COUNT)]
    if name == "encaps":
        rows = [(pk,) for pk, _ in cases(spec, "keypair")[1]]
        return rows, [oracle.encaps(spec, *row, source) for row in rows]
    if name == "decaps":
        pairs = list(zip(cases(spec, "keypair")[1], cases(spec, "encaps")[1], strict=True))
        return [(ct, sk) for (_, sk), (ct, _) in pairs], [ss for _, (_, ss) in pairs]
    side, other = (spec.alice, "b") if name.endswith("a") else (spec.bob, "a")
    # Bits above the secret's own are set too, and must not count.
    secrets = [bytes(side.secret_bytes), b"\xff" * side.secret_bytes]
    secrets += [generator.randbytes(side.secret_bytes) for _ in range(COUNT - 2)]
    if name.startswith("public"):
        return [(sk,) for sk in secrets], [oracle.public_key(spec, side, sk) for sk in secrets]
    rows = list(zip(cases(spec, f"public_{other}")[1], secrets, strict=True))
    return rows, [oracle.shared(spec, side, *row) for row in rows]


@each_toy
@pytest.mark.parametrize("name", OPERATIONS)
def test_calls_and_batches_agree_with_the_oracle(sike, name):
    rows, expected = cases(sike.spec, name)
    for _ in sike.backends():
        sike.source = Source(1)
        assert [sike.call(name, *row) for row in rows] == expected
        sizes = sike.source.sizes
        for count in (0, 1, 2, 7, 8, 9, COUNT):
            sike.source = Source(1)
            assert sike.call_batch(name, rows[:count]) == (0, [0] * count, expected[:count])
            assert sike.source.sizes == sizes[: len(sizes) // COUNT * count]


@each_toy
def test_both_parties_reach_one_secret(sike):
    sk_a, sk_b = buffer(bytes(sike.spec.alice.secret_bytes)), buffer(bytes(sike.spec.bob.secret_bytes))
    for seed in range(20):
        sike.source, source = Source(seed), Source(seed)
        assert sike.own("secret_a")(sk_a) == sike.own("secret_b")(sk_b) == 0
        assert [sk_a.raw, sk_b.raw] == [oracle.secret(s, source) for s in (sike.spec.alice, sike.spec.bob)]
        pk_a, pk_b = sike.call("public_a", sk_a), sike.call("public_b", sk_b)
        assert sike.call("shared_a", pk_b, sk_a) == sike.call("shared_b", pk_a, sk_b)


def damaged(spec, ct, generator):
    size = 2 * spec.fp_bytes
    x_p, x_q, x_r, rest = ct[:size], ct[size : 2 * size], ct[2 * size : 3 * size], ct[3 * size :]
    for at in generator.sample(range(len(ct)), 24):
        yield ct[:at] + bytes([ct[at] ^ 1 << generator.randrange(8)]) + ct[at + 1 :]
    yield from (bytes(len(ct)), b"\xff" * len(ct), generator.randbytes(len(ct)))
    yield from (x_q + x_p + x_r + rest, x_p + x_r + x_q + rest, x_p + x_p + x_r + rest)
    yield x_p + x_q + bytes(size) + rest
    yield plus_p(spec, ct)


def plus_p(spec, key):
    """Another encoding of the same key."""
    size = spec.fp_bytes
    value = int.from_bytes(key[:size], "little")
    return (value + (256**size - 1 - value) // spec.p * spec.p).to_bytes(size, "little") + key[size:]


@each_toy
def test_damaged_ciphertexts_get_the_rejection_secret(sike):
    spec = sike.spec
    (ct, sk), ss = (column[0] for column in cases(spec, "decaps"))
    rows = [(bad, sk) for bad in damaged(spec, ct, Random(2))]
    expected = [oracle.decaps(spec, *row) for row in rows]
    if spec.alice.secret_bits > 40:  # or else a wrong message may well give the right key
        stand_in = sk[: spec.message_bytes]
        assert expected == [shake_256(stand_in + bad).digest(len(ss)) for bad, _ in rows]
    mixed = [row for bad in rows for row in (bad, (ct, sk))]
    for _ in sike.backends():
        assert [sike.call("decaps", *row) for row in rows] == expected
        assert sike.call_batch("decaps", mixed) == (
            0,
            [0] * len(mixed),
            [s for e in expected for s in (e, ss)],
        )


@each_toy
@pytest.mark.parametrize("name", ["shared_a", "shared_b"])
def test_keys_are_reduced_and_never_refused(sike, name):
    (pk, sk), j = (column[3] for column in cases(sike.spec, name))
    assert plus_p(sike.spec, pk) != pk or sike.spec.p.bit_length() % 8 == 0
    junk = [(key, sk) for key in (bytes(len(pk)), b"\xff" * len(pk), Random(3).randbytes(len(pk)))]
    for _ in sike.backends():
        assert sike.call(name, plus_p(sike.spec, pk), sk) == j
        assert sike.call_batch(name, [*junk, (pk, sk)] * 2)[:2] == (0, [0] * 8)
        assert sike.call_batch(name, [*junk, (pk, sk)] * 2)[2][3::4] == [j, j]


def test_coins_stand_for_the_draws(sike):
    spec, source = sike.spec, Source(1)
    sike.source = Source()
    pk, sk = sike.call("keypair_from", source(spec.message_bytes) + source(spec.bob.secret_bytes))
    assert (pk, sk) == cases(spec, "keypair")[1][0]
    assert sike.call("encaps_from", pk, Source(1)(spec.message_bytes)) == cases(spec, "encaps")[1][0]
    assert sike.source.sizes == []


@pytest.mark.parametrize(("name", "draw"), [("keypair", 0), ("keypair", 1), ("encaps", 0)])
def test_a_failing_source_writes_nothing(sike, name, draw):
    for function, error in ((sike.own(name), Failure.RANDOM), (sike.peer(name), 1)):
        sike.source, outputs = Source(failing=[draw]), sike.outputs(name)
        assert function(*outputs, *cases(sike.spec, name)[0][0]) == error
        assert [out.raw for out in outputs] == [out.raw for out in sike.outputs(name)]
        assert len(sike.source.sizes) == draw + 1


@pytest.mark.parametrize("name", ["secret_a", "secret_b"])
def test_a_failing_source_gives_no_secret(sike, name):
    sike.source, sk = Source(failing=[0, 1]), buffer(UNTOUCHED * 16)
    assert (sike.own(name)(sk), sk.raw) == (Failure.RANDOM, UNTOUCHED * 16)
    assert sike.peer(name)(sk) == 1


@pytest.mark.parametrize("failing", [[0], [3, 8, 9, 18], range(COUNT)], ids=str)
def test_a_failed_slot_spoils_no_other(sike, failing):
    rows, source = cases(sike.spec, "encaps")[0], Source(1)
    untouched = tuple(out.raw for out in sike.outputs("encaps"))
    expected = [
        untouched if i in failing else oracle.encaps(sike.spec, *rows[i], source) for i in range(COUNT)
    ]
    statuses = [Failure.RANDOM * (i in failing) for i in range(COUNT)]
    for _ in sike.backends():
        sike.source = Source(1, failing)
        assert sike.call_batch("encaps", rows) == (Failure.RANDOM, statuses, expected)


@pytest.mark.parametrize("sike", ["smallest", "odd_power"], indirect=True)
@pytest.mark.parametrize("name", OPERATIONS[1:])
def test_any_output_may_be_any_input(sike, name):
    rows, expected = cases(sike.spec, name)
    function = sike.functions[name]
    for out, size in enumerate(function.outputs.values()):
        for shared in range(len(function.inputs)):
            inputs = [b"".join(column) for column in zip(*rows, strict=True)]
            outputs = sike.outputs(name, COUNT)
            inputs[shared] = outputs[out] = buffer(inputs[shared].ljust(COUNT * size))
            sike.source = Source(1)
            assert sike.call_batch(name, rows, outputs, inputs)[2] == expected

            inputs, outputs = list(rows[0]), sike.outputs(name)
            inputs[shared] = outputs[out] = buffer(inputs[shared].ljust(size))
            sike.source = Source(1)
            assert sike.own(name)(*outputs, *inputs) == 0
            assert outputs[out][:size] == (expected[0][out] if len(outputs) > 1 else expected[0])


@pytest.mark.parametrize("name", OPERATIONS)
def test_twins_keep_to_their_work_space_and_clear_it(workshop, sike, name):
    rows, _ = cases(sike.spec, name)
    size, inputs = workshop.constant(sike.spec, "WORK_BYTES"), [b"".join(c) for c in zip(*rows, strict=True)]
    status = (ctypes.c_int * COUNT)()
    for _ in sike.backends():
        for suffix, count, extra in (("", 1, ()), ("_batch", COUNT, (status, ctypes.c_size_t(COUNT)))):
            space, results = buffer(UNTOUCHED * (size + 66)), []
            for twin, work in (("", ()), ("_with", (ctypes.byref(space, 1),))):
                sike.source, outputs = Source(), sike.outputs(name, count)
                assert sike.own(name + suffix + twin)(*work, *outputs, *inputs, *extra) == 0
                results.append([output.raw for output in outputs])
            assert results[0] == results[1]
            assert space[:1] + space[1 + size :] == UNTOUCHED * 66
            assert set(space.raw) == {0, *UNTOUCHED}


@pytest.mark.parametrize("x", "ab")
def test_the_peers_key_exchange_takes_its_own_order_of_arguments(sike, x):
    side = sike.spec.alice if x == "a" else sike.spec.bob
    sike.source, sk = Source(4), buffer(bytes(side.secret_bytes))
    assert (sike.peer(f"secret_{x}")(sk), sk.raw) == (0, oracle.secret(side, Source(4)))
    for name in (f"public_{x}", f"shared_{x}"):
        row, expected = (column[4] for column in cases(sike.spec, name))
        (output,) = sike.outputs(name)
        assert (sike.peer(name)(*reversed(row), output), output.raw) == (0, expected)
