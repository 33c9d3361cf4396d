"""The stand-ins for the CSIDH reference and highctidh: their structs, their samplers, and how they link."""

import ctypes
import subprocess
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from support.action_calls import buffer, key_bytes, source_of
from support.action_programs import Layer, compat_directory, usual_object
from support.actions import TOYS, preset, vectors
from support.workshop import STRICT, installed

from isogc.driver.action_compat import peer_preset
from isogc.tools.toolchain import Compiler, find_compiler

SUPPORT = Path(__file__).with_name("support")
SIZES = (511, 512, 1024, 2048)
FILL = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t)


def layer_of(workshop, name, seed=0):
    layer = Layer(workshop, preset(name), f"highctidh_{name[5:]}_" if name.startswith("ctidh") else "")
    layer.draw_from(source_of(Random(seed).randbytes))
    return layer


@pytest.mark.parametrize("name", ["csidh512", "csidh1024", "ctidh512"])
def test_structs_hold_the_bytes_of_the_peer(workshop, name):
    layer = layer_of(workshop, name)
    for case in vectors(name):
        curve = buffer(case.public_in)
        assert (
            layer.call("validate", curve)
            == layer.call("csidh", curve, curve, case.private)
            == bool(case.public_out)
        )
        assert curve.raw == case.public_out or not case.public_out


def test_the_reference_s_demo_can_print_a_key(workshop):
    p, plain = preset("csidh512").p, buffer(bytes(64))
    layer_of(workshop, "csidh512").call("fp_dec", plain, (-(2**512) % p).to_bytes(64, "little"))
    assert int.from_bytes(plain.raw, "little") == p - 1


@pytest.mark.parametrize(("name", "over"), [("csidh512", b"\x60"), ("ctidh512", key_bytes((7, -7)))])
def test_a_failure_gives_a_random_element(workshop, name, over):
    layer, spec, results = layer_of(workshop, name), preset(name), []
    ordinary, two, past_p = (x.to_bytes(64, "little") for x in (1, 2**513 % spec.p, spec.p))
    good, over = bytes(74), over.ljust(74, b"\0")
    for curve, key in ((ordinary, good), (two, good), (past_p, good), (bytes(64), over)):
        out = buffer(bytes(64))
        assert not layer.call("csidh", out, curve, key)
        results.append(out.raw)
    for curve, key in ((two, good), (past_p, good), (bytes(64), over)):
        layer.call("action", out := buffer(bytes(64)), curve, key)
        results.append(out.raw)
    assert len(set(results)) == 7
    assert all(2**480 < int.from_bytes(result, "little") < spec.p for result in results)


@pytest.mark.parametrize("name", ["csidh512", "csidh1024"])
def test_a_seeded_source_gives_the_keys_of_the_reference(workshop, name):
    spec, layer, rng = preset(name), layer_of(workshop, name, seed=5), Random(5)
    for _ in range(20):
        kept = []
        while len(kept) < len(spec.primes):
            kept += [byte & 15 for byte in rng.randbytes(64) if min(byte, 256 - byte) <= spec.bounds[0]]
        layer.call("csidh_private", key := buffer(b"\xff" * (len(spec.primes) // 2)))
        assert list(key.raw) == [kept[i] | kept[i + 1] << 4 for i in range(0, len(spec.primes), 2)]
    assert layer.call("csidh", buffer(bytes(spec.fp_bytes)), bytes(spec.fp_bytes), key)


def coarse_bytes(seed):
    """For odd seeds, few enough different int32 values that the sampler meets ties."""
    rng = Random(seed)
    mask = b"\x01\x00\x00\xff" if seed % 2 else b"\xff" * 4
    return lambda size: bytes(byte & mask[i % 4] for i, byte in enumerate(rng.randbytes(size)))


@pytest.mark.parametrize("size", SIZES)
def test_a_seeded_callback_gives_the_keys_of_highctidh(workshop, size):
    theirs, layer = pytest.importorskip("highctidh").ctidh(size), layer_of(workshop, f"ctidh{size}")
    for seed in range(12):
        their_draw, our_draw, contexts = coarse_bytes(seed), coarse_bytes(seed), set()

        def fill_theirs(out, context, draw=their_draw):
            out[:] = draw(len(out))

        def fill_ours(out, count, context, draw=our_draw, contexts=contexts):
            contexts.add(context)
            ctypes.memmove(out, draw(count), count)

        function = "csidh_private_withrng" + "_bytes" * (seed > 8)
        layer.call(function, key := buffer(b"\x55" * theirs.sk_size), ctypes.c_size_t(seed), FILL(fill_ours))
        assert key.raw == bytes(theirs.generate_secret_key(rng=fill_theirs))
        assert (our_draw(8), contexts) == (their_draw(8), {seed})
        assert layer.call("csidh_private_valid", key)
    assert not layer.call("csidh_private_valid", key_bytes((-128,)) + key.raw[1:])


@pytest.mark.parametrize("size", SIZES)
def test_keys_are_exchanged_with_highctidh(workshop, size):
    """Each side validates and uses the other's public key."""
    theirs, layer = pytest.importorskip("highctidh").ctidh(size), layer_of(workshop, f"ctidh{size}")
    their_key = theirs.generate_secret_key()
    our_key, curve, sent = (
        buffer(bytes(count)) for count in (theirs.sk_size, theirs.pk_size, theirs.pk_size)
    )

    layer.call("csidh_private", our_key)
    assert layer.call("csidh", curve, layer.symbols[f"highctidh_{size}_base"], our_key)
    layer.call("public_key_to_bytes", sent, curve)
    their_secret = theirs.dh(
        their_key, theirs.public_key.frombytes(sent.raw, validate=False), lambda a, _: bytes(a)
    )

    layer.call("public_key_from_bytes", curve, bytes(theirs.derive_public_key(their_key)))
    assert layer.call("csidh", curve, curve, our_key)
    assert curve.raw == their_secret


def test_three_libraries_link_into_one_program(workshop, tmp_path):
    """Statically, and as plain objects; with the default randombytes, and with the program's own."""
    compiler, objects, includes = find_compiler(), [], []
    for spec in map(preset, ("csidh512", "ctidh511", "ctidh512")):
        includes.append(f"-I{compat_directory(workshop, spec)}")
        objects.append(usual_object(workshop, spec))
        for source in sorted(compat_directory(workshop, spec).glob("*.c")):
            objects.append(tmp_path / f"{spec.name}-{source.stem}.o")
            compiler.run([*STRICT, "-O2", "-c", source, "-o", objects[-1]])
    subprocess.run([installed("ar"), "rcs", tmp_path / "all.a", *objects], check=True)
    sources = [SUPPORT / f"compat_{name}.c" for name in ("user", "short_names")]
    for own, libraries in ((True, [tmp_path / "all.a"]), (True, objects), (False, [tmp_path / "all.a"])):
        flags = [*STRICT, "-Wpedantic", *includes, *["-DOWN_RANDOMBYTES"] * own]
        compiler.run([*flags, *sources, *libraries, "-o", tmp_path / "user"])
        draws = int(subprocess.check_output([tmp_path / "user"]).split()[0])
        assert (draws > 0) == own


def test_a_big_endian_machine_holds_the_same_words(workshop, tmp_path):
    specs = [preset(name, "vector=1") for name in ("csidh512", "ctidh511", "ctidh512")]
    arguments = [*STRICT, "-O1", "-static", SUPPORT / "compat_user.c", SUPPORT / "compat_short_names.c"]
    for spec in specs:
        directory = compat_directory(workshop, spec)
        arguments += [f"-I{directory}", *directory.glob("*.c"), workshop.source(spec)]
    Compiler((installed("s390x-linux-gnu-gcc"),)).run([*arguments, "-o", tmp_path / "user"])
    low_word = int(subprocess.check_output([installed("qemu-s390x"), tmp_path / "user"]).split()[1])
    layer_of(workshop, "csidh512").call("csidh", curve := buffer(bytes(64)), bytes(64), b"\x1f" + bytes(36))
    assert low_word == int.from_bytes(curve.raw[:8], "little") != 0


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_the_samplers_reveal_only_their_rejections(workshop, tmp_path, cc):
    arguments = ["-O2", "-DISOGC_DECLASSIFY=declassify", SUPPORT / "compat_taint.c", "-o", tmp_path / "taint"]
    for spec in map(preset, ("csidh512", "ctidh512")):
        directory = compat_directory(workshop, spec)
        arguments += [f"-I{directory}", *directory.glob("lib*.c"), usual_object(workshop, spec)]
    valgrind = installed("valgrind")
    Compiler((installed(cc),)).run(arguments)
    subprocess.run([valgrind, "--quiet", "--error-exitcode=99", tmp_path / "taint"], check=True)


def test_only_a_library_that_takes_all_its_keys_stands_in_for_a_peer():
    reference = preset("csidh512")
    assert peer_preset(replace(preset("csidh512", "bounds=8", "cores=2"), name="wider")) == reference
    assert peer_preset(replace(reference, bounds=(*[9] * 73, 4))) is None
    assert peer_preset(preset("csidh512", "style=dummy_free")) is None
    assert peer_preset(preset("ctidh512", "bounds=20")) is None
    assert peer_preset(TOYS["batched"]) is None
