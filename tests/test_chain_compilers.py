"""The generated file under gcc and clang: no warning, right results, its own names, and a bounded stack."""

import subprocess

import pytest
from support.checks import assert_agrees, expected, valid_instances
from support.programs import run_program
from support.specs import FAMILIES, made_spec, preset
from support.workshop import NATIVE, installed

from isogc.tools.binding import BACKENDS

SPECS = {"p751_4": preset("p751_4"), "2_single": FAMILIES["2_single"], "7": FAMILIES["7"]}

each_spec = pytest.mark.parametrize("spec", SPECS.values(), ids=SPECS)
each_compiler = pytest.mark.parametrize("cc", ["gcc", "clang"])


def symbols(path):
    """Each symbol's name, by nm's letter for its kind."""
    lines = subprocess.run([installed("nm"), "-P", path], capture_output=True, text=True, check=True).stdout
    return dict(line.split()[:2] for line in lines.splitlines())


@each_spec
@each_compiler
def test_compiles_without_warnings_and_agrees(workshop, spec, cc):
    for chain in workshop.each_backend(spec, cc):
        for instance in valid_instances(spec):
            assert_agrees(chain, instance)


@pytest.mark.parametrize(
    ("cc", "flags"),
    [
        ("gcc", ("-O0",)),
        ("clang", ("-O0",)),
        ("gcc", ("-O3", "-march=native", "-fno-omit-frame-pointer")),
        ("clang-19", ("-Os", "-fno-omit-frame-pointer")),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_other_optimisation_levels(workshop, cc, flags):
    chain = workshop.load(FAMILIES["4"], flags, cc)
    for backend in chain.backends():
        chain.use_backend(backend)
        for instance in valid_instances(chain.spec):
            assert_agrees(chain, instance)


@each_spec
@each_compiler
def test_symbols(workshop, spec, cc):
    kinds = symbols(workshop.object_file(spec, NATIVE, cc))
    external = {name for name, kind in kinds.items() if kind.isupper() and kind != "U"}
    assert {
        spec.name + suffix for suffix in ("", "_with", "_backend", "_use_backend", "_selftest")
    } <= external
    assert all(name.startswith(spec.name) for name in external)
    needed = {name for name, kind in kinds.items() if kind == "U" and not name.startswith("_")}
    assert needed <= {"memcpy", "memmove", "memset", "memcmp", "bcmp", "strcmp"}


@each_spec
def test_header_macros_carry_the_name(workshop, spec):
    assert [name for name in workshop.macros(spec) if not name.startswith(spec.name.upper())] == []


@pytest.mark.parametrize(
    ("spec", "cc", "level"),
    [
        *((spec, cc, "-O2") for spec in SPECS.values() for cc in ("gcc", "clang")),
        *((FAMILIES["4"], cc, "-O0") for cc in ("gcc", "clang")),
        (SPECS["p751_4"], "clang", "-O0"),
        (made_spec(58, "generic", 4, 2, 64), None, "-O2"),
        (made_spec(2048, "largest", 4, 5, 2), None, "-O2"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
@pytest.mark.parametrize("backend", BACKENDS)
def test_stack_use_is_within_the_stated_bound(workshop, spec, cc, level, backend):
    instance = valid_instances(spec)[0]
    run = run_program([workshop.program(spec, (level,), cc, "stack_depth.c"), backend], spec, instance)
    assert (run.exit_status, run.outcome) == (0, expected(spec, instance))
    assert 0 < int(run.stderr) <= workshop.constant(spec, "STACK_BYTES")


@pytest.mark.parametrize("family", ["2_single", "4_sike", "7"])
@pytest.mark.parametrize("backend", BACKENDS)
def test_no_undefined_behaviour_or_stray_access(workshop, family, backend):
    spec = FAMILIES[family]
    flags = ("-O1", "-DISOGC_EMULATE", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
    # The leak checker needs ptrace, which containers may forbid, and the chain has no heap.
    command = ["env", "ASAN_OPTIONS=detect_leaks=0", workshop.program(spec, flags, "clang-19", "call_once.c")]
    for instance in valid_instances(spec):
        run = run_program([*command, backend], spec, instance)
        assert run == (0, expected(spec, instance), "")
