"""dctidh2048 against keys and a secret made by dCTIDH (set 2047m6l194, commit ec5df98c2824)."""

import subprocess
from ctypes import c_int
from hashlib import sha256
from pathlib import Path
from random import Random

import pytest
from support.action_calls import buffer, source_of
from support.action_programs import Layer, compat_directory, usual_object
from support.actions import preset
from support.workshop import installed

from isogc.tools.toolchain import Compiler

ALICE_PRIVATE = bytes.fromhex(
    "0104050708090a0d1012131516181a1b1d22232425292b2e303136383b3c3d3e444748494a4d4e505153595c606266676b70"
    "71777883878a8b8e919a9c9fa4a8a9aab2bfc002010100020102020001010200020202000100010200010101000202020202"
    "0001020100010102000002020001020000020102000102000002000001010101020200010101"
)
BOB_PUBLIC = bytes.fromhex(
    "a7d3f5b634e2775fbcfa364d6bc57f73abc6b31e4f0369447e4744e60d3c4a379f15ec24d80326f56cdd3f4010a985c3b1ff"
    "983c878e9d3cf6ea792dc5302a18766a77989efe87ef95f9b53ab855eeeb3b28f88fe3b7f184f9ffd2895ae3adc1f559d334"
    "681dc6db69b0e3f9fca052983f2a998e6f2522823e13d78ebe18a5b6cf6af1c71a4fd05686acd798fcc7142faae496596f73"
    "353cd2fe94bbe29c0a2552fc886c201abd8f1e3dcb5b3514244f74aa2807cba159a2854311297ab1a345692ac816138084c2"
    "432688239f6108bc37aa4513231db5da34a0bfd60ca13e882c617226dcee8b001f67254e58f33bf73f232dde4c7af4051fed"
    "8c30b9c7351d2900000000000000"
)
ALICE_CURVE_DIGEST = "9aa2412a91f5f964aff7cf3558b0e9afca5786bdcaf3a2d16239c4e0f2c66716"
SECRET_DIGEST = "f33fae7747e098d8c0e6cf0d5dfe4a54592d47b0a003b580d56a600b80d552bf"

BASE = bytes(256) + (4).to_bytes(8, "little")


@pytest.fixture(scope="module")
def layer(workshop):
    layer = Layer(workshop, preset("dctidh2048"), "secsidh_CTIDH2047m6l194_")
    layer.draw_from(source_of(Random(1).randbytes))
    return layer


def derive(layer, public, private):
    secret = buffer(b"\xff" * 256)
    status = layer.call("derive", secret, public, private, returns=c_int)
    assert status == 0 or (status, secret.raw) == (-1, bytes(256))
    return None if status else secret.raw


def test_a_stored_key_keeps_its_curve_and_its_secrets(layer):
    """The peer itself refuses the base curve."""
    assert sha256(derive(layer, BASE, ALICE_PRIVATE)).hexdigest() == ALICE_CURVE_DIGEST
    assert sha256(derive(layer, BOB_PUBLIC, ALICE_PRIVATE)).hexdigest() == SECRET_DIGEST


def test_a_new_key_is_stored_as_the_peer_would_read_it(layer):
    public, private = buffer(bytes(264)), buffer(bytes(138))
    assert layer.call("keygen", public, private, returns=c_int) == 0
    assert derive(layer, BASE, private) == public.raw[:256]
    assert derive(layer, public, ALICE_PRIVATE)


def test_bad_keys_are_refused(layer):
    ordinary, short_seed = b"\1" + BASE[1:], bytes(256) + (2).to_bytes(8, "little")
    for public in (ordinary, short_seed, b"\xff" * 264):
        assert derive(layer, public, ALICE_PRIVATE) is None
    # A repeated prime, a prime of the next batch, an index past the last prime, and an unknown direction.
    for at, value in ((1, ALICE_PRIVATE[0]), (8, 18), (68, 194), (70, 3)):
        assert (
            derive(layer, BOB_PUBLIC, ALICE_PRIVATE[:at] + bytes([value]) + ALICE_PRIVATE[at + 1 :]) is None
        )


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_a_stored_key_is_converted_in_constant_time(workshop, tmp_path, cc):
    spec, main = preset("dctidh2048"), Path(__file__).with_name("support") / "secsidh_taint.c"
    (layer,) = compat_directory(workshop, spec).glob("lib*.c")
    others = {*layer.parent.glob("*.c")} - {layer}
    flags = ["-O2", "-DISOGC_DECLASSIFY=declassify", f'-DLAYER="{layer}"']
    Compiler((installed(cc),)).run(
        [*flags, main, *others, usual_object(workshop, spec), "-o", tmp_path / "taint"]
    )
    subprocess.run([installed("valgrind"), "--quiet", "--error-exitcode=99", tmp_path / "taint"], check=True)
