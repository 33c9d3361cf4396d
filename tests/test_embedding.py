"""Libraries of every kind in one program, built and run as users do it."""

import re
import subprocess
from dataclasses import replace
from functools import cache

import pytest
from support.embedding import LIBRARIES, MAIN, calls_directory, run_embedded
from support.workshop import NATIVE, STRICT, installed, on_x86

from isogc.tools.toolchain import Compiler, available_cpus

SCALAR = tuple(replace(spec, vector=1) for spec in LIBRARIES)
LIBC = {"memcpy", "memmove", "memset", "memcmp", "bcmp", "strcmp", "getrandom"}

each_compiler = pytest.mark.parametrize("cc", ["gcc", "clang"])


def objects(workshop, cc="gcc", flags=(), specs=LIBRARIES):
    return [workshop.object_file(spec, (*NATIVE, "-Wpedantic", *flags), cc) for spec in specs]


def link(workshop, output, cc, parts, *flags, specs=LIBRARIES):
    include = f"-I{calls_directory(workshop, specs)}"
    main = ["-x", "c++", MAIN, "-x", "none"] if "++" in cc else [MAIN]
    Compiler((installed(cc),)).run(["-O1", include, *flags, *main, *parts, "-pthread", "-o", output])
    return output


@cache
def program(workshop, cc):
    return link(workshop, workshop.root / f"embed-{cc}", cc, objects(workshop, cc), "-Wl,-z,now")


def assert_runs(*command, backends=None):
    lines = run_embedded(*command)
    for spec in LIBRARIES:
        ran = [line[2] for line in lines if line[0] == spec.name]
        assert ran[-1] == "scalar"
        assert ran == (backends if backends and spec.vector > 1 else ran)
        assert {line[1] for line in lines if line[0] == spec.name} == {ran[0]}


def output_of(*command):
    return subprocess.run(
        [installed(command[0]), *command[1:]], capture_output=True, text=True, check=True
    ).stdout


@each_compiler
@pytest.mark.parametrize("job", ["calls", "threads"])
def test_no_warning_and_right_answers_in_unaligned_buffers(workshop, cc, job):
    assert_runs(program(workshop, cc), job)


@pytest.mark.parametrize("flags", ["-static", "-pie -fPIE", "-no-pie", "-static-pie -fPIE"])
def test_kinds_of_executable(workshop, tmp_path, flags):
    assert_runs(link(workshop, tmp_path / "main", "gcc", objects(workshop), *flags.split()), "calls")


def test_a_shared_library(workshop, tmp_path):
    shared = Compiler(("gcc",)).shared_library(
        objects(workshop), tmp_path / "all.so", ["-Wl,-z,text,-z,defs"]
    )
    assert_runs(link(workshop, tmp_path / "main", "gcc", [shared]), "calls")


@pytest.mark.parametrize("cc", ["g++", "clang++"])
def test_headers_in_cxx(workshop, tmp_path, cc):
    for spec in LIBRARIES:
        header = workshop.source(spec).with_suffix(".h")
        output_of(cc, "-x", "c++", "-std=c++11", *STRICT[1:], "-Wpedantic", "-fsyntax-only", header)
    assert_runs(link(workshop, tmp_path / "main", cc, objects(workshop)), "calls")


def test_link_time_optimisation(workshop, tmp_path):
    specs = (LIBRARIES[0], *SCALAR[1:])
    parts = objects(workshop, "gcc", ("-flto",), specs)
    flags = ("-O2", "-flto", "-flto-partition=one")
    assert_measures(workshop, link(workshop, tmp_path / "main", "gcc", parts, *flags, specs=specs), specs)


def test_musl(workshop, tmp_path):
    specs = (LIBRARIES[0], *SCALAR[1:])
    parts = objects(workshop, "musl-gcc", (), specs)
    assert_runs(link(workshop, tmp_path / "main", "musl-gcc", parts, "-static", specs=specs), "threads")


@pytest.mark.parametrize("machine", ["aarch64", "s390x"])
def test_other_architectures(workshop, tmp_path, machine):
    cc = f"{machine}-linux-gnu-gcc"
    main = link(workshop, tmp_path / "main", cc, objects(workshop, cc), "-static")
    assert_runs(installed(f"qemu-{machine}"), main, "calls", backends=["scalar"])


@on_x86
@pytest.mark.parametrize(
    ("cpu", "backends"),
    [
        ("core2duo", ["scalar"]),
        ("SandyBridge", ["scalar"]),  # AVX, but no AVX2
        ("Haswell", ["avx2", "scalar"]),  # BMI2, but no ADX
        ("Broadwell,-bmi2", ["avx2", "scalar"]),
        ("Broadwell,-xsave", ["scalar"]),  # the operating system cannot save wide registers
    ],
)
def test_dispatch_on_older_cpus(workshop, cpu, backends):
    assert_runs(installed("qemu-x86_64"), "-cpu", cpu, program(workshop, "gcc"), "calls", backends=backends)


@each_compiler
def test_the_stack_is_not_executable(workshop, cc):
    assert re.search(r"GNU_STACK.* RW +0x", output_of("readelf", "-lW", program(workshop, cc)))


@each_compiler
@pytest.mark.parametrize("spec", LIBRARIES, ids=lambda spec: spec.name)
def test_only_prefixed_names_and_no_static_scratch(workshop, spec, cc):
    (path,) = objects(workshop, cc, specs=[spec])
    symbols = [line.split() for line in output_of("nm", "-P", path).splitlines()]
    assert all(name.startswith(spec.name) for name, kind, *_ in symbols if kind.isupper() and kind != "U")
    assert {name for name, kind, *_ in symbols if kind == "U" and not name.startswith("_")} <= LIBC
    assert sum(int(symbol[3], 16) for symbol in symbols if symbol[1] in "bB") <= 64
    assert all(name.startswith(spec.name.upper()) for name in workshop.macros(spec))


def assert_measures(workshop, main, specs):
    """Calls keep to the stated stack, and nothing left there or in the work space depends on a secret."""
    by_name, lines = {spec.name: spec for spec in specs}, run_embedded(main, "stack")
    assert {line[0] for line in lines} == set(by_name)
    for name, _, backend, *measures in lines:
        stack, work = (workshop.constant(by_name[name], f"{part}_BYTES") for part in ("STACK", "WORK"))
        assert measures
        for symbol, twin, used, differing in (measure.split(",") for measure in measures):
            assert 0 < int(used) <= stack - work * int(twin), (symbol, twin, backend)
            if by_name[name].kind != "chain" and not symbol.endswith("_batch"):
                assert int(used) <= workshop.constant(by_name[name], "CALL_STACK_BYTES"), (symbol, backend)
            # dCTIDH leaves a copy of the public curve, which it passes from one program to the next.
            public = workshop.constant(by_name[name], "FP_BYTES") * (symbol == "seeded_public_key")
            assert int(differing) <= public, f"{symbol} leaves traces of a secret on {backend}"


@each_compiler
def test_stack_use_is_as_stated_and_secrets_are_wiped(workshop, cc):
    assert_measures(workshop, program(workshop, cc), LIBRARIES)


def careless(workshop, tmp_path, spec):
    """The arguments that compile the library without its wiping."""
    source, path = workshop.source(spec), tmp_path / "careless.c"
    path.write_text(source.read_text().replace("  memset(data, 0, size);", "  (void)size;"))
    return [path, f"-I{source.parent}"]


@pytest.mark.skipif(available_cpus() < 2, reason="needs two CPUs")
def test_another_core_keeps_no_secret(workshop, tmp_path):
    """SIKE has teams, and batches whose instances the cores share."""
    specs = (replace(SCALAR[2], cores=2),)

    def left_by(parts):
        main = link(
            workshop, tmp_path / "main", "gcc", parts, "-fopenmp", "-DISOGC_PATIENCE=1e6", specs=specs
        )
        ((_, _, _, *measures),) = run_embedded(main, "helper")
        return {
            symbol: (int(written), int(differing))
            for symbol, written, differing in (m.split(",") for m in measures)
        }

    wiped = left_by([workshop.source(specs[0]), "-O2"])
    assert wiped["kem_encaps"][0] > 0 and not any(differing for _, differing in wiped.values()), wiped
    assert left_by(careless(workshop, tmp_path, specs[0]))["kem_encaps"][1] > 0


def test_a_library_that_does_not_wipe_is_noticed(workshop, tmp_path):
    specs = SCALAR[:1]
    main = link(workshop, tmp_path / "main", "gcc", careless(workshop, tmp_path, specs[0]), specs=specs)
    with pytest.raises(AssertionError, match="traces of a secret"):
        assert_measures(workshop, main, specs)
