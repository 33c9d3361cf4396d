"""SIKE's known answers, through the compat layer and with NIST's generator, as the peer runs them."""

import re
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from support.sike import Source, load_sike
from support.specs import preset
from support.teams import CPUS, PATIENT

from isogc.tools import sike_oracle

KAT = Path(__file__).resolve().parents[2] / "shared" / "data" / "kat"
SETS = ["sike434", "sike503", "sike610", "sike751"]


class NistSource:
    """SP 800-90A's CTR_DRBG on AES-256, with no derivation function."""

    def __init__(self, seed):
        self.state = bytes(48)
        self._advance(0, seed)

    def __call__(self, size):
        return self._advance(size, bytes(48))

    def _advance(self, size, provided):
        counter = (int.from_bytes(self.state[32:], "big") + 1).to_bytes(16, "big")
        stream = Cipher(algorithms.AES(self.state[:32]), modes.CTR(counter)).encryptor()
        output = stream.update(bytes(size + -size % 16))
        self.state = stream.update(provided)
        return output[:size]


@cache
def records(spec):
    path = KAT / f"PQCkemKAT_{spec.secret_key_bytes}.rsp"
    if not path.exists():
        pytest.skip(f"needs {path}")
    found = re.findall(r"seed = (\w+)\s+pk = (\w+)\s+sk = (\w+)\s+ct = (\w+)\s+ss = (\w+)", path.read_text())
    assert len(found) == 100
    return [tuple(map(bytes.fromhex, record)) for record in found]


@pytest.fixture
def on_cores(workshop, monkeypatch):
    """One build serves both counts, since OpenMP's limit on threads selects the plan."""
    monkeypatch.setattr("isogc.driver.sike_codes.BUDGET", 100_000)  # a full search outlasts the compile
    with ExitStack() as undo:

        def load(name, cores, *flags):
            if len(CPUS) < cores:
                pytest.skip("no team forms on one CPU")
            sike = load_sike(workshop, preset(name, "cores=2"), "-fopenmp", PATIENT, *flags)
            undo.callback(sike.symbols.omp_set_num_threads, sike.symbols.omp_get_max_threads())
            sike.symbols.omp_set_num_threads(cores)
            return sike

        yield load


def assert_answers(sike, chosen):
    for seed, pk, sk, ct, ss in chosen:
        sike.source = NistSource(seed)
        assert sike.call("keypair", function=sike.peer("keypair")) == (pk, sk)
        assert sike.call("encaps", pk, function=sike.peer("encaps")) == (ct, ss)
        assert sike.call("decaps", ct, sk, function=sike.peer("decaps")) == ss


@pytest.mark.parametrize("name", SETS)
@pytest.mark.parametrize("cores", [1, 2])
def test_known_answers(on_cores, name, cores):
    chosen, sike = records(preset(name)), on_cores(name, cores)
    for _ in sike.backends():
        assert_answers(sike, chosen)
        assert sike.own("cores_used")() == cores


@pytest.mark.parametrize("name", SETS)
def test_known_answers_in_batches(on_cores, name):
    chosen = records(preset(name))[:19]
    sike = on_cores(name, min(2, len(CPUS)))
    sizes = sike.spec.message_bytes, sike.spec.bob.secret_bytes, sike.spec.message_bytes
    draws = [list(map(NistSource(record[0]), sizes)) for record in chosen]
    _, pks, sks, cts, secrets = zip(*chosen, strict=True)
    for _ in sike.backends():
        left = [coins for row in draws for coins in row[:2]] + [row[2] for row in draws]
        sike.source = lambda size, left=left: left.pop(0)
        assert sike.call_batch("keypair", [()] * len(chosen))[2] == list(zip(pks, sks, strict=True))
        assert sike.call_batch("encaps", [(pk,) for pk in pks])[2] == list(zip(cts, secrets, strict=True))
        assert sike.call_batch("decaps", list(zip(cts, sks, strict=True)))[2] == list(secrets)


@pytest.mark.parametrize("cores", [1, 2])
def test_known_answers_on_emulated_ifma(on_cores, cores):
    chosen, sike = records(preset("sike434"))[:3], on_cores("sike434", cores, "-DISOGC_EMULATE")
    assert list(sike.backends("ifma"))
    assert_answers(sike, chosen)


@pytest.mark.parametrize("name", SETS)
def test_the_oracle_gives_the_known_answers(name):
    spec = preset(name)
    seed, pk, sk, ct, ss = records(spec)[0]
    source = NistSource(seed)
    assert sike_oracle.keypair(spec, source) == (pk, sk)
    assert sike_oracle.encaps(spec, pk, source) == (ct, ss)


@pytest.mark.parametrize("name", [*SETS, "esidh443", "esidh765"])
def test_presets_agree_with_the_oracle(workshop, on_cores, name):
    """This one needs no file."""
    narrow = ["vector=1"] * (name == "esidh765")  # it has the programs of esidh443, and is slow to compile
    sike = on_cores(name, 1) if name in SETS else load_sike(workshop, preset(name, *narrow))
    source = Source(5)
    pk, sk = sike_oracle.keypair(sike.spec, source)
    ct, ss = sike_oracle.encaps(sike.spec, pk, source)
    for _ in sike.backends():
        sike.source = Source(5)
        assert sike.call("keypair") == (pk, sk)
        assert sike.call("encaps", pk) == (ct, ss)
        assert sike.call_batch("decaps", [(ct, sk)] * 8)[2] == [sike.call("decaps", ct, sk)] * 8 == [ss] * 8
