"""isogc.load: its functions, its errors, and its cache."""

import inspect
import os
import pickle
import shlex
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.actions import block
from support.toys import TEAM, TOYS

import isogc
from isogc.tools import cache, csidh_oracle, oracle, sike_oracle
from isogc.tools.instances import random_instance
from isogc.tools.toolchain import find_compiler

KEY, OTHER_KEY = (1, 0, -2, 2, 0, 1, -1, 0), (0, 2, 0, 0, -1, 1, 0, 2)


def test_a_chain_takes_and_gives_integers():
    chain, instance = isogc.load(TOYS["chain"]), random_instance(431, 3, 3, 1)
    expected = oracle.chain(431, 3, 3, *instance)
    assert chain(*instance) == chain.chain(**instance._asdict()) == expected
    assert list(inspect.signature(chain.chain).parameters) == ["a", "kernel_x", "points_x"]
    assert (chain.p, chain.backend(), chain.selftest(), chain.cores_used()) == (431, "scalar", True, 1)


def test_sike_agrees_with_its_oracle():
    sike = isogc.load(TOYS["sike"])
    pk, sk = sike.keypair()
    ct, ss = sike.encaps(pk)
    assert sike.decaps(ct, sk) == sike_oracle.decaps(sike.spec, ct, sk) == ss
    pairs = sike.keypair_batch(3)
    sealed = sike.encaps_batch(public for public, _ in pairs)
    assert sike.decaps_batch([ct for ct, _ in sealed], [sk for _, sk in pairs]) == [ss for _, ss in sealed]
    assert sike.keypair_batch(0) == sike.decaps_batch([], []) == []


@pytest.mark.parametrize("kind", ["csidh", "ctidh"])
def test_two_parties_share_a_curve(kind):
    library = isogc.load(TOYS[kind])
    ours, theirs = library.keygen(), library.keygen()
    a, b = library.action(0, ours), library.action(0, theirs)
    assert a == csidh_oracle.action(library.spec, 0, ours) and library.validate(a) is True
    assert library.action(b, ours) == library.action_validated(a, theirs)


def test_a_failed_batch_keeps_the_other_results():
    csidh = isogc.load(TOYS["csidh"])
    with pytest.raises(isogc.BatchError, match="1 of 3 instances failed") as caught:
        csidh.action_batch([0, 2, 0], [KEY, KEY, OTHER_KEY])
    first, refused, last = pickle.loads(pickle.dumps(caught.value)).results
    assert (first, last) == (csidh.action(0, KEY), csidh.action(0, OTHER_KEY))
    assert refused.status == caught.value.status == isogc.Failure.SINGULAR


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((2, KEY), isogc.CallError, "SINGULAR"),
        ((-1, KEY), isogc.CallError, "ENCODING"),
        ((block(TOYS["csidh"]).p, KEY), isogc.CallError, "ENCODING"),
        ((2**64, KEY), isogc.CallError, "ENCODING"),
        ((0, (3, *KEY[1:])), isogc.CallError, "KEY"),
        ((0, (257, *KEY[1:])), isogc.CallError, "KEY"),
        ((0, KEY[1:]), ValueError, "exponents: expected 8 items, not 7"),
        ((b"\0", KEY), ValueError, "a: expected 4 bytes, not 1"),
        ((0.0, KEY), TypeError, "a: "),
        ((0,), TypeError, "exponents"),
    ],
)
def test_bad_arguments_raise(arguments, error, message):
    with pytest.raises(error, match=message):
        isogc.load(TOYS["csidh"]).action(*arguments)


def test_every_spelling_of_an_element_gives_the_same_result():
    chain, (a, kernel_x, points_x) = isogc.load(TOYS["chain"]), random_instance(431, 3, 3, 1)
    re, im = (part.to_bytes(2, "little") for part in a)
    for spelling in (list(a), iter(a), re + im, bytearray(re + im), (re, a[1])):
        assert chain(spelling, kernel_x, iter(points_x)) == oracle.chain(431, 3, 3, a, kernel_x, points_x)


@pytest.mark.parametrize(
    ("a", "error", "message"),
    [
        ((0, -1), isogc.CallError, "ENCODING"),
        ((2**16, 0), isogc.CallError, "ENCODING"),
        ((0, 0, 0), ValueError, "a: expected 2 items, not 3"),
        (b"\0\0", ValueError, "a: expected 4 bytes, not 2"),
        ((0, 0.0), TypeError, "a: "),
    ],
)
def test_bad_pairs_raise(a, error, message):
    with pytest.raises(error, match=message):
        isogc.load(TOYS["chain"])(a, *random_instance(431, 3, 3, 1)[1:])


def test_other_mistakes_raise():
    csidh = isogc.load(TOYS["csidh"])
    with pytest.raises(ValueError, match="2 for a and 1 for exponents"):
        csidh.action_batch([0, 0], [KEY])
    with pytest.raises(isogc.CallError, match="BACKEND"):
        csidh.use_backend("avx2")
    with pytest.raises(isogc.SpecError, match="did you mean 'points'"):
        isogc.load(TOYS["chain"], point=2)
    with pytest.raises(isogc.SpecError, match="no such file or preset"):
        isogc.load("csidh513")


def test_settings_and_a_block_choose_the_library(tmp_path):
    (path := tmp_path / "two.isog").write_text(TOYS["csidh"] + TOYS["csidh"].replace("toy", "other"))
    with pytest.raises(isogc.SpecError, match="block=: toy, other"):
        isogc.load(path)
    with pytest.raises(isogc.SpecError, match="did you mean 'other'"):
        isogc.load(path, block="othr")
    library = isogc.load(path, block="other", bounds=[1] * 7 + [3], style="one_point", costs={"mul": 2.5})
    assert library.report["bounds"] == [1] * 7 + [3] and library.spec.costs.mul == 2.5
    assert library.action(0, [1] * 7 + [3]) == csidh_oracle.action(library.spec, 0, [1] * 7 + [3])


def test_openmp_is_used_only_when_asked():
    if not find_compiler().has_openmp():
        pytest.skip("needs OpenMP")
    libraries = [isogc.load(TEAM, **options) for options in ({}, {"cores": 2}, {"openmp": True})]
    libraries.append(isogc.load(TEAM, cores=2, openmp=False))
    assert [hasattr(each.symbols, "omp_get_max_threads") for each in libraries] == [False, True, True, False]
    instance = random_instance(libraries[1].p, 3, 13)
    assert libraries[1](*instance[:2]) == oracle.chain(libraries[1].p, 3, 13, *instance)


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """Gives an empty cache, and a compiler that counts its runs."""
    log, cc = tmp_path / "log", tmp_path / "counting-cc"
    log.touch()
    cc.write_text(
        f'#!/bin/sh\necho >> {shlex.quote(str(log))}\nexec {shlex.join(find_compiler().command)} "$@"\n'
    )
    cc.chmod(0o700)
    monkeypatch.setenv("CC", str(cc))
    monkeypatch.setenv("ISOGC_CACHE", str(tmp_path / "cache"))
    return lambda: len(log.read_text())


def test_processes_and_threads_that_load_at_once_compile_once(compiles, tmp_path):
    instance = random_instance(431, 3, 3, 1)
    expected = oracle.chain(431, 3, 3, *instance)
    command = [
        sys.executable,
        "-c",
        f"import isogc; print(isogc.load({TOYS['chain']!r})(*{tuple(instance)}))",
    ]
    with ThreadPoolExecutor(6) as pool:
        printed = [pool.submit(subprocess.check_output, command, text=True) for _ in range(3)]
        returned = [pool.submit(lambda: isogc.load(TOYS["chain"])(*instance)) for _ in range(3)]
    assert [each.result() for each in printed + returned] == [f"{expected}\n"] * 3 + [expected] * 3
    assert compiles() == 1
    assert [path.is_dir() for path in (tmp_path / "cache").iterdir()] == [True, True]
    isogc.load(TOYS["chain"], e=2)
    assert compiles() == 2


def test_a_failed_compile_leaves_nothing_that_a_later_load_could_take(compiles, tmp_path):
    cc = tmp_path / "counting-cc"
    working = cc.read_text()
    cc.write_text('#!/bin/sh\nfor last; do :; done\necho half > "$last"\necho out of memory >&2\nexit 1\n')
    with pytest.raises(isogc.ToolchainError, match="out of memory"):
        isogc.load(TOYS["chain"])
    assert not list((tmp_path / "cache").glob("*/output"))
    cc.write_text(working)
    assert isogc.load(TOYS["chain"]).selftest()


@pytest.mark.parametrize("flaw", ["anyone can write to it", "it is a file"])
def test_an_unfit_cache_is_not_used(tmp_path, monkeypatch, flaw):
    root = tmp_path / "cache"
    if flaw == "it is a file":
        root.touch()
    else:
        root.mkdir()
        root.chmod(0o777)
    monkeypatch.setenv("ISOGC_CACHE", str(root))
    entry = cache.cached(flaw, lambda directory: (directory / "file").write_text("text"))
    assert (entry / "file").read_text() == "text" and root not in entry.parents


def test_only_old_entries_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setenv("ISOGC_CACHE", str(tmp_path))
    old, used = (cache.cached(name, lambda _: None) for name in ("old", "used"))
    (foreign := tmp_path / "isogc-notes").mkdir()
    for path in (old, used, foreign):
        os.utime(path, (0, 0))
    assert cache.cached("used", lambda _: pytest.fail("filled twice")) == used
    new = cache.cached("new", lambda _: None)
    assert set(tmp_path.iterdir()) == {used, foreign, new}


def test_threads_with_small_stacks_can_call_at_once():
    csidh, usual = isogc.load(TOYS["csidh"]), threading.stack_size(256 * 1024)
    try:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda key: csidh.action_batch([0] * 9, [key] * 9), [KEY, OTHER_KEY] * 4))
    finally:
        threading.stack_size(usual)
    assert results == [[csidh_oracle.action(csidh.spec, 0, key)] * 9 for key in (KEY, OTHER_KEY)] * 4


def test_importing_isogc_loads_no_compiler_pass():
    code = "import isogc, sys; print([name for name in sys.modules if name.startswith('isogc.')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
