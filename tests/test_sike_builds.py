"""Programs built around a `sike` library: the example, the compat layer's linking, and secret taint."""

import os
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from support.sike import HOOK, TOYS, compat_sources, emulating
from support.workshop import NATIVE, STRICT, installed

from isogc.tools.toolchain import Compiler, find_compiler

ROOT = Path(__file__).parent.parent
LEAK_STATUS = 99

TWO_SETS = """
#include <stdio.h>
int crypto_kem_keypair_SIKEp9(unsigned char *, unsigned char *);
int crypto_kem_keypair_SIKEp10(unsigned char *, unsigned char *);
#ifdef OWN
int randombytes(unsigned char *out, unsigned long long size) {
  while (size--) *out++ = 7;
  return 0;
}
#endif
int main(void) {
  unsigned char pk[99], first[99], second[99];
  if (crypto_kem_keypair_SIKEp9(pk, first) || crypto_kem_keypair_SIKEp10(pk, second)) return 1;
  for (int i = 0; i < 16; i++) printf("%02x%02x", first[i], second[i]);
}
"""


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


def test_the_example_builds_and_runs(tmp_path):
    settings = [f"ISOGC={sys.executable} -m isogc", f"BUILD={tmp_path}", f"CC={os.environ.get('CC', 'cc')}"]
    done = run(installed("make"), "-sC", ROOT / "examples" / "sike", *settings)
    assert (done.returncode, done.stderr) == (0, "")
    assert "SIKEp434: both sides have" in done.stdout


@pytest.mark.parametrize("archived", [False, True], ids=["objects", "archives"])
def test_two_sets_link_together_and_the_users_randombytes_wins(workshop, tmp_path, archived):
    cc, parts = find_compiler(), []
    for spec in (TOYS["smallest"], TOYS["one_step"]):
        objects = [workshop.object_file(spec, NATIVE, None)]
        for source in compat_sources(workshop, spec):
            objects.append(tmp_path / f"{spec.name}_{source.stem}.o")
            cc.run([*STRICT, "-Wpedantic", "-c", source, "-o", objects[-1]])
        archive = tmp_path / f"lib{spec.name}.a"
        subprocess.run([installed("ar"), "rcs", archive, *objects], check=True)
        parts += [archive] if archived else objects
    (tmp_path / "main.c").write_text(TWO_SETS)
    cc.run([tmp_path / "main.c", *parts, "-o", tmp_path / "system"])
    cc.run([tmp_path / "main.c", "-DOWN", *parts, "-o", tmp_path / "own"])
    assert run(tmp_path / "own").stdout == "07" * 32
    drawn = {run(tmp_path / "system").stdout for _ in range(2)}
    assert [len(text) for text in drawn] == [64, 64]


def test_every_header_says_that_sike_is_broken(workshop):
    library = workshop.library(TOYS["smallest"])
    assert "BROKEN" in library.files["smallest.h"]
    assert "BROKEN" in library.compat["P9_api.h"]


@cache
def tainted(workshop, name, checker):
    """The command that runs sike_taint.c. valgrind cannot run AVX-512, and MemorySanitizer can."""
    spec, cc = replace(TOYS[name], name="toy"), installed("gcc" if checker == "valgrind" else "clang-19")
    flags = ("-O2", HOOK, "-DISOGC_DECLASSIFY=declassify")
    if checker == "valgrind":
        launcher = [installed("valgrind"), "--quiet", f"--error-exitcode={LEAK_STATUS}"]
        flags += ("-DISOGC_EMULATE",)
    else:
        launcher = ["env", f"MSAN_OPTIONS=exitcode={LEAK_STATUS}"]
        flags += ("-fsanitize=memory", "-fno-sanitize-memory-param-retval", "-DWITH_MSAN", "-DISOGC_PORTABLE")
        flags += emulating(workshop)
    directory = workshop.source(spec).parent
    sources = [Path(__file__).parent / "support" / "sike_taint.c", workshop.object_file(spec, flags, cc)]
    Compiler((cc,)).run([*STRICT, *flags, f"-I{directory}", *sources, "-o", directory / checker])
    return *launcher, directory / checker


@pytest.mark.parametrize(("name", "checker"), [("odd_power", "valgrind"), ("two_parts", "msan")])
@pytest.mark.parametrize("backend", ["ifma", "avx2", "scalar"])
def test_nothing_depends_on_a_secret(workshop, name, checker, backend):
    done = run(*tainted(workshop, name, checker), backend)
    if done.returncode == 77:
        pytest.skip(f"this CPU cannot run {backend}")
    assert done.returncode == 0, done.stderr
    assert run(*tainted(workshop, name, checker), backend, "leak").returncode == LEAK_STATUS
