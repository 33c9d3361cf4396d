"""What the generated header promises a caller: errors, aliasing, scratch memory and backends."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from support.checks import assert_agrees, expected, valid_instances
from support.encoding import buffer, encode
from support.specs import FAMILIES
from support.workshop import NATIVE, PLAIN_C

from isogc.frontend.curves import multiply
from isogc.frontend.fp2 import Fp2
from isogc.frontend.spec import fp_bytes
from isogc.ir.statements import Failure
from isogc.tools.binding import BACKENDS, CompiledChain
from isogc.tools.toolchain import find_compiler, write_sources

ERROR_BACKEND, ERROR_SELFTEST = -5, -6
GUARD = b"\xa5" * 64
SPEC = FAMILIES["4"]

each_family = pytest.mark.parametrize("spec", FAMILIES.values(), ids=FAMILIES)


def encoded(spec, instance):
    return (
        encode(spec.p, [instance.a]),
        encode(spec.p, [instance.kernel_x]),
        encode(spec.p, instance.points_x),
    )


def encoded_result(spec, instance):
    a_out, images = expected(spec, instance)
    return encode(spec.p, [a_out]), encode(spec.p, images)


def with_point(instance, index, x):
    return instance._replace(points_x=(*instance.points_x[:index], x, *instance.points_x[index + 1 :]))


def bad_inputs(spec, instance):
    """Pairs of a status and an input that deserves it. Where several faults meet, the first one counts."""
    p, ell, e = spec.p, spec.ell, spec.e
    a, kernel = Fp2(p, *instance.a), Fp2(p, *instance.kernel_x)
    largest = 256 ** fp_bytes(p) - 1
    for x in [(p, 0), (0, p), (largest, 1), (1, largest)]:
        yield Failure.ENCODING, instance._replace(a=x)
        yield Failure.ENCODING, instance._replace(kernel_x=x)
        for index in range(spec.points):
            yield Failure.ENCODING, with_point(instance, index, x)
            yield Failure.ENCODING, with_point(instance, index, x)._replace(a=(2, 0))
    for singular in [(2, 0), (p - 2, 0)]:
        for kernel_x in [instance.kernel_x, (0, 0), (1, 0), (p - 1, 0)]:
            yield Failure.SINGULAR, instance._replace(a=singular, kernel_x=kernel_x)

    prime, length = (2, 2 * e) if ell == 4 else (ell, e)
    subgroup = [multiply(a, kernel, prime**power).pair for power in range(length)]
    for x in [*subgroup[1:], instance.points_x[0]]:
        yield Failure.ORDER, instance._replace(kernel_x=x)
        yield Failure.ORDER, with_point(instance, 0, x)._replace(kernel_x=x)
    for x in subgroup:
        for index in range(spec.points):
            yield Failure.POINT, with_point(instance, index, x)


@each_family
def test_errors_write_nothing(workshop, spec, variant):
    function = workshop.chain(spec, variant).symbols[spec.name]
    for valid in valid_instances(spec):
        for status, instance in bad_inputs(spec, valid):
            a, kernel_x, points_x = encoded(spec, instance)
            before = [b"\x5a" * len(a), points_x, a, kernel_x]
            arguments = [buffer(data) for data in before]
            assert function(*arguments) == status == expected(spec, instance), instance
            assert [argument.raw for argument in arguments] == before


def test_error_macros(workshop):
    refusals = {"ENCODING": -1, "SINGULAR": -2, "ORDER": -3, "POINT": -4}
    values = refusals | {"BACKEND": ERROR_BACKEND, "SELFTEST": ERROR_SELFTEST}
    assert {name: workshop.constant(SPEC, f"ERROR_{name}") for name in values} == values


@each_family
def test_fp_bytes(workshop, spec):
    assert workshop.constant(spec, "FP_BYTES") == fp_bytes(spec.p)


@each_family
def test_only_the_outputs_are_written_at_any_alignment(workshop, spec, variant):
    function = workshop.chain(spec, variant).symbols[spec.name]
    instance = valid_instances(spec)[0]
    a, kernel_x, points_x = encoded(spec, instance)
    before = [bytes(len(a)), points_x, a, kernel_x]
    arguments = [buffer(GUARD[:3] + data + GUARD) for data in before]
    assert function(*(ctypes.byref(argument, 3) for argument in arguments)) == 0
    after = [*encoded_result(spec, instance), a, kernel_x]
    assert [argument.raw for argument in arguments] == [GUARD[:3] + data + GUARD for data in after]


@each_family
@pytest.mark.parametrize("shared", ["a", "kernel_x"])
def test_a_out_may_be_an_input(workshop, spec, shared, variant):
    function = workshop.chain(spec, variant).symbols[spec.name]
    instance = valid_instances(spec)[0]
    a, kernel_x, points_x = map(buffer, encoded(spec, instance))
    a_out = a if shared == "a" else kernel_x
    assert function(a_out, points_x, a, kernel_x) == 0
    assert (a_out.raw, points_x.raw) == encoded_result(spec, instance)


@each_family
def test_a_may_be_one_of_the_points(workshop, spec, variant):
    function = workshop.chain(spec, variant).symbols[spec.name]
    instance = valid_instances(spec)[0]
    instance = with_point(instance, 0, instance.a)
    a_out, kernel_x, points_x = map(buffer, encoded(spec, instance))
    assert function(a_out, points_x, points_x, kernel_x) == 0
    assert (a_out.raw, points_x.raw) == encoded_result(spec, instance)


@each_family
@pytest.mark.parametrize("misalignment", [0, 1, 8, 33, 63])
def test_with_stays_inside_the_callers_memory(workshop, spec, misalignment, variant):
    function = workshop.chain(spec, variant).symbols[f"{spec.name}_with"]
    instance = valid_instances(spec)[0]
    a, kernel_x, points_x = map(buffer, encoded(spec, instance))
    size = workshop.constant(spec, "WORK_BYTES")
    memory = buffer(GUARD[:1] * (size + 3 * len(GUARD)))
    start = len(GUARD) + (misalignment - ctypes.addressof(memory)) % len(GUARD)
    assert function(ctypes.byref(memory, start), a, points_x, a, kernel_x) == 0
    assert (a.raw, points_x.raw) == encoded_result(spec, instance)
    assert set(memory.raw[:start] + memory.raw[start + size :]) == {GUARD[0]}


@each_family
def test_selftest_passes_and_keeps_the_backend(workshop, spec, variant):
    chain = workshop.chain(spec, variant)
    backend = chain.backend()
    assert chain.symbols[f"{spec.name}_selftest"]() == 0
    assert chain.backend() == backend


def test_selftest_notices_broken_arithmetic(workshop, tmp_path):
    """The emulated ifma backend's carries shift by one bit too few."""
    files = {name: text.replace(">> 52", ">> 51") for name, text in workshop.library(SPEC).files.items()}
    path = find_compiler().shared_library(write_sources(files, tmp_path), tmp_path / "broken.so", PLAIN_C)
    assert CompiledChain(SPEC, path).symbols[f"{SPEC.name}_selftest"]() == ERROR_SELFTEST


def test_threads_do_not_disturb_each_other(workshop, variant):
    chain = workshop.chain(SPEC, variant)
    instances = [instance for seed in range(4) for instance in valid_instances(SPEC, seed)] * 25
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda instance: chain(*instance), instances))
    assert results == [expected(SPEC, instance) for instance in instances]


def native_backends():
    cpuinfo = Path("/proc/cpuinfo")
    if not cpuinfo.exists():
        pytest.skip("needs /proc/cpuinfo to learn what the CPU has")
    flags = cpuinfo.read_text().split()
    return (*(name for name, flag in [("ifma", "avx512ifma"), ("avx2", "avx2")] if flag in flags), "scalar")


@pytest.mark.parametrize("flags", [NATIVE, PLAIN_C], ids=["native", "emulated"])
def test_first_backend_is_the_widest_that_runs_natively(workshop, flags):
    chain = workshop.load_anew(SPEC, flags, None)
    native = [name for name in native_backends() if flags == NATIVE or name != "ifma"]
    assert chain.backend() == native[0]


def test_backends_are_those_that_the_cpu_has(workshop):
    assert workshop.load(SPEC, NATIVE, None).backends() == native_backends()


@pytest.mark.parametrize("name", [b"", b"neon", b"IFMA", b"scalar ", b"avx"])
def test_an_unknown_backend_is_refused(workshop, name):
    chain = workshop.chain(SPEC, "scalar")
    assert chain.symbols[f"{SPEC.name}_use_backend"](name) == ERROR_BACKEND
    assert chain.backend() == "scalar"


@pytest.mark.parametrize(("vector", "emitted"), [(4, BACKENDS[1:]), (1, BACKENDS[2:])])
def test_vector_limits_the_backends(workshop, vector, emitted):
    spec = replace(SPEC, vector=vector)
    assert set(workshop.library(spec).report["backends"]) == set(emitted)
    chain = workshop.chain(spec, "scalar")
    assert chain.backends() == tuple(name for name in native_backends() if name in emitted)
    for backend in chain.backends():
        chain.use_backend(backend)
        assert_agrees(chain, valid_instances(spec)[0])


@each_family
def test_counted_madd52_equals_the_report(workshop, spec):
    chain = workshop.chain(spec, "ifma_emulated")
    counts = set()
    for instance in valid_instances(spec) + valid_instances(spec, 1):
        chain.take_counts()
        chain(*instance)
        counts.add(chain.take_counts())
    (count,) = counts  # They are the same for every kernel.
    assert count.madd52 == workshop.library(spec).report["backends"]["ifma"]["multiplies"]
    assert count.arithmetic > 0 and count.permutes > 0
    assert chain.take_counts() == (0, 0, 0)
