"""isogc bench --against. Our compat layer plays PQCrypto-SIDH; known answers check the other encodings."""

import json
import subprocess

import pytest
from support.actions import block, preset, vectors
from support.toys import TOYS, run_command
from support.workshop import installed

from isogc.tools.kinds import describe
from isogc.tools.toolchain import find_compiler, write_sources


@pytest.fixture(scope="module")
def objects(workshop, tmp_path_factory):
    directory, library = tmp_path_factory.mktemp("peer"), workshop.library(block(TOYS["sike"]))
    (directory / "compat" / "random").mkdir(parents=True)
    sources = write_sources(library.files, directory) + write_sources(library.compat, directory / "compat")
    for source in sources:
        find_compiler().run(["-fPIC", f"-I{directory}/compat", "-c", source, "-o", source.with_suffix(".o")])
    return [source.with_suffix(".o") for source in sources]


@pytest.fixture
def against(tmp_path):
    def run(path, *arguments, text=TOYS["sike"]):
        return run_command(
            tmp_path, "bench", text, "--seconds", 0, "--samples", 1, "--against", path, *arguments
        )

    return run


def mock(directory, source):
    (directory / "mock.c").write_text(source)
    return find_compiler().shared_library([directory / "mock.c"], directory / "libmock.so")


@pytest.mark.parametrize("name", ["sidh.so", "sidh.a", "without_randombytes.a"])
def test_each_function_is_timed_beside_the_peers(against, objects, tmp_path, name):
    path = tmp_path / f"lib, {name}"
    if path.suffix == ".a":
        members = [each for each in objects if name == "sidh.a" or "random" not in each.name]
        subprocess.run([installed("ar"), "rcs", path, *members], check=True)
    else:
        find_compiler().shared_library(objects, path)
    status, output, errors = against(path, "--json")
    assert (status, errors) == (0, "")
    for row in json.loads(output)["rows"]:
        assert row["speedup"] == pytest.approx(row["peer_cycles"] / row["cycles"], abs=0.01, rel=0.01)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('puts("hello"); return 0;', "toy_decaps on PQCrypto-SIDH disagrees"),
        ('fputs("no entropy", stderr); exit(7);', "exit status 7\nno entropy"),
    ],
)
def test_a_peer_that_is_wrong_or_stops_is_not_measured(against, tmp_path, body, message):
    head = "#include <stdio.h>\n#include <stdlib.h>\nint crypto_kem_dec_SIKEp12(void *ss, void *ct, void *sk)"
    status, output, errors = against(mock(tmp_path, f"{head} {{ {body} }}"))
    assert (status, output) == (1, "") and message in errors


def test_an_unfit_library_is_refused_with_a_hint(against, tmp_path):
    other = mock(tmp_path, "int crypto_kem_dec_SIKEp751(void) { return 0; }")
    for ran, message in [
        (against(tmp_path / "missing.so"), "does not exist"),
        (against(tmp_path / "mock.c"), "is not a shared library or an archive"),
        (against(other), "PQCrypto-SIDH has crypto_kem_keypair_SIKEp12 for keypair"),
        (against(other, text=TOYS["csidh"]), "no library has an interface that matches 'toy'"),
    ]:
        assert (ran.status, ran.output) == (2, "") and message in ran.errors


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("csidh512", "csidh"),
        ("csidh1024", "csidh"),
        ("ctidh511", "highctidh_511_csidh"),
        ("ctidh2048", "highctidh_2048_csidh"),
    ],
)
def test_a_peer_gets_the_bytes_of_its_own_known_answers(name, symbol):
    (peer,) = describe(preset(name)).peers()
    (action,) = (function for function in peer.functions if function.name == "action")
    valid = [vector for vector in vectors(name) if vector.a_out is not None]
    assert action.symbol == symbol and valid
    for vector in valid:
        assert action.buffers([(vector.a, vector.exponents)])[1:] == [vector.public_in, vector.private]
        assert action.outcomes([vector.public_out, b"", b""], [0]) == [(vector.a_out,)]


def test_keys_that_the_reference_cannot_hold_leave_only_validation():
    (peer,) = describe(preset("csidh512", "bounds=8")).peers()
    assert [function.name for function in peer.functions] == ["validate"]
    assert not list(describe(preset("ctidh512", "bounds=1")).peers())
