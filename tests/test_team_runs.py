"""Compiled teams on real threads: the oracle's result and no hang, wherever they are called from.

No test here depends on speed. Those that count cores use a leader that never gives up on its team.
"""

import platform
import re
import subprocess
from contextlib import ExitStack
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import pytest
from support.checks import expected, valid_instances
from support.programs import run_program
from support.specs import chain_spec, made_spec
from support.teams import CPUS, PATIENT, launcher, needs_two_cpus, on_cores
from support.vectors import VECTORS, invariants
from support.workshop import Workshop, installed

from isogc.ir.statements import Failure
from isogc.tools.binding import BACKENDS

OPENMP = ("-O1", "-fopenmp", "-Wpedantic")
TEAM = (*OPENMP, PATIENT)
OPTIMISED = ("-O2", "-fopenmp", "-Wpedantic", PATIENT)
SANITIZED = (*TEAM, "-fsanitize=thread")
RACE_STATUS, LEAK_STATUS = 66, 99

# Each is long enough to wrap around the ring of isogenies.
TEAMS = {
    2: on_cores(made_spec(127, "special", 2, 71, points=3), 2),
    3: on_cores(made_spec(100, "generic", 3, 40, points=3), 3),
    4: on_cores(made_spec(127, "special", 4, 40, points=8), 4),
    8: on_cores(made_spec(127, "generic", 5, 36, points=12), 8),
}
ALL_BACKENDS = replace(TEAMS[4], vector=8, cores=3)

each_library = pytest.mark.parametrize("cc", ["gcc", "clang-19"], ids=["libgomp", "libomp"])


@pytest.fixture(autouse=True)
def brief_search(monkeypatch):
    """A full search takes longer than the compile, and any plan will do here."""
    monkeypatch.setattr("isogc.driver.chain.BUDGET", 60_000)


def cores_of(run):
    return [int(count) for count in re.findall(r"^cores (\d+)$", run.stderr, re.MULTILINE)]


def cores_used(command, spec, instance=None):
    """For each call that the command makes. They must all give the oracle's outcome."""
    instance = instance or valid_instances(spec)[-1]
    run = run_program(command, spec, instance)
    assert (run.exit_status, run.outcome) == (0, expected(spec, instance)), run.stderr
    return cores_of(run)


def caller(workshop, spec, cc, situation="plain", calls=3, flags=TEAM, backend="scalar"):
    return [workshop.program(spec, flags, cc, "team_caller.c"), backend, situation, calls]


@needs_two_cpus
@each_library
@pytest.mark.parametrize("cores", TEAMS)
def test_teams_agree_with_the_oracle(workshop, cores, cc):
    spec = TEAMS[cores]
    for instance in valid_instances(spec):
        assert cores_used([*launcher(), *caller(workshop, spec, cc)], spec, instance) == [cores] * 3


@needs_two_cpus
@each_library
@pytest.mark.parametrize("backend", BACKENDS)
def test_each_backend_runs_a_team(workshop, backend, cc):
    planned = workshop.library(ALL_BACKENDS).report["backends"][backend]["cores"]
    command = [*launcher(), *caller(workshop, ALL_BACKENDS, cc, flags=OPTIMISED, backend=backend)]
    assert cores_used(command, ALL_BACKENDS) == [planned] * 3 and planned > 1


@needs_two_cpus
def test_the_emulated_ifma_backend_runs_a_team(workshop):
    """Without AVX-512, no other test runs that backend's plan."""
    command = caller(workshop, ALL_BACKENDS, None, flags=(*TEAM, "-DISOGC_EMULATE"), backend="ifma")
    assert cores_used([*launcher(), *command], ALL_BACKENDS) == [3] * 3


def vector_cases():
    """Each size of team takes every fourth chain that is long enough to share."""
    sizes = cycle([3, 4, 8, 2])
    for case in VECTORS:
        (vector,) = case.values
        if vector is None or vector.e >= 40:
            cores = next(sizes)
            yield pytest.param(vector, cores, id=f"{case.id}-{cores}", marks=case.marks)


@needs_two_cpus
@pytest.mark.parametrize(("vector", "cores"), list(vector_cases()))
def test_teams_agree_with_pari(workshop, vector, cores):
    spec = on_cores(chain_spec(vector.p, vector.ell, vector.e, len(vector.instance.points_x)), cores)
    run = run_program([*launcher(), *caller(workshop, spec, "gcc")], spec, vector.instance)
    assert (run.exit_status, cores_of(run)) == (0, [cores] * 3), run.stderr
    assert invariants(vector.p, *run.outcome) == vector.invariants


@needs_two_cpus
@pytest.mark.parametrize("cores", TEAMS)
def test_errors_write_nothing(workshop, cores):
    """The program aborts if a refused call changes an output."""
    spec = TEAMS[cores]
    valid = valid_instances(spec)[0]
    faults = {
        Failure.ENCODING: valid._replace(kernel_x=(spec.p, 0)),
        Failure.SINGULAR: valid._replace(a=(2, 0)),
        Failure.ORDER: valid._replace(kernel_x=valid.points_x[0]),
        Failure.POINT: valid._replace(points_x=(*valid.points_x[1:], valid.kernel_x)),
    }
    for status, instance in faults.items():
        assert expected(spec, instance) == status
        assert cores_used([*launcher(), *caller(workshop, spec, "gcc")], spec, instance) == [cores] * 3


@needs_two_cpus
@each_library
@pytest.mark.parametrize(
    ("settings", "possible"),
    [
        ("OMP_THREAD_LIMIT=1", {1}),
        ("OMP_THREAD_LIMIT=3", {1}),
        ("OMP_NUM_THREADS=1", {1}),
        ("OMP_NUM_THREADS=2", {4}),
        ("OMP_MAX_ACTIVE_LEVELS=0", {1}),
        ("OMP_DYNAMIC=true", {1, 4}),
        ("OMP_WAIT_POLICY=passive", {4}),
        ("OMP_PROC_BIND=true", {4}),
        ("OMP_PROC_BIND=master OMP_PLACES=threads", {1, 4}),
    ],
)
def test_openmp_settings(workshop, settings, possible, cc):
    used = cores_used([*launcher(*settings.split()), *caller(workshop, TEAMS[4], cc)], TEAMS[4])
    assert len(used) == 3 and set(used) <= possible


@each_library
def test_started_on_one_cpu(workshop, cc):
    command = [*launcher(), installed("taskset"), "--cpu-list", CPUS[0], *caller(workshop, TEAMS[4], cc)]
    assert cores_used(command, TEAMS[4]) == [1] * 3


@each_library
@pytest.mark.parametrize("situation", ["pinned", "pinned_later"])
def test_moved_to_one_cpu(workshop, situation, cc):
    """The OpenMP library may not notice, and then the team shares that CPU."""
    used = cores_used([*launcher(), *caller(workshop, TEAMS[2], cc, situation)], TEAMS[2])
    assert len(used) >= 3 and set(used) <= {1, 2}


@each_library
@pytest.mark.parametrize("patience", [(), ("-DISOGC_PATIENCE=0",)], ids=["default", "impatient"])
def test_beside_busy_processes(workshop, patience, cc):
    """Teams may be abandoned at any point here. The callers and the busy processes share two CPUs."""
    confined = [installed("taskset"), "--cpu-list", ",".join(map(str, CPUS[:2]))]
    command = [*launcher(), *confined, *caller(workshop, TEAMS[3], cc, calls=70, flags=(*OPENMP, *patience))]
    with ExitStack() as stack:
        for _ in range(2):
            busy = subprocess.Popen([*confined, "sh", "-c", "while kill -0 $PPID; do :; done"])
            stack.enter_context(busy)
            stack.callback(busy.kill)
        used = cores_used(command, TEAMS[3])
    assert len(used) == 70 and set(used) <= {1, 3}


@needs_two_cpus
@each_library
@pytest.mark.parametrize(("cores", "stalled", "alone"), [(8, 1, 1 + 64), (2, 66, 1 + 64 + 1 + 128)])
def test_an_abandoned_team_falls_back_and_is_tried_again(workshop, cores, stalled, alone, cc):
    """A stall rests the team for 64 calls, and a second one for twice as many."""
    program = workshop.program(TEAMS[cores], TEAM, cc, "team_stall.c")
    used = cores_used([*launcher(), program, "scalar", alone + 2, stalled], TEAMS[cores])
    assert used == [1] * alone + [cores] * 2


@each_library
@pytest.mark.parametrize("levels", [1, 4])
def test_inside_the_callers_parallel_region(workshop, levels, cc):
    command = [*launcher(f"OMP_MAX_ACTIVE_LEVELS={levels}"), *caller(workshop, TEAMS[2], cc, "in_region")]
    assert cores_used(command, TEAMS[2]) == [1] * 18


@each_library
def test_inside_a_region_of_one_thread(workshop, cc):
    used = cores_used([*launcher(), *caller(workshop, TEAMS[2], cc, "in_region_of_one")], TEAMS[2])
    assert len(used) == 3 and set(used) <= {1, 2}


@needs_two_cpus
@each_library
@pytest.mark.parametrize("cores", [2, 4])
def test_many_callers_at_once(workshop, cores, cc):
    used = cores_used([*launcher(), *caller(workshop, TEAMS[cores], cc, "threads", 10)], TEAMS[cores])
    assert len(used) == 60 and set(used) - {1} == {cores}


@needs_two_cpus
@each_library
@pytest.mark.parametrize(
    ("situation", "used"), [("forked_after_team", [2, 1, 2]), ("forked_after_region", [1, 2])]
)
def test_a_forked_child_runs_alone_and_its_parent_keeps_the_team(workshop, situation, used, cc):
    assert cores_used([*launcher(), *caller(workshop, TEAMS[2], cc, situation, 1)], TEAMS[2]) == used


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_without_openmp(workshop, cc):
    spec = TEAMS[2]
    chain = workshop.load(spec, ("-O1", "-Wpedantic"), cc)
    for instance in valid_instances(spec):
        assert chain(*instance) == expected(spec, instance)
        assert chain.symbols[f"{spec.name}_cores_used"]() == 1


def sanitizer():
    """ThreadSanitizer cannot map its memory under some kernels' address randomisation."""
    fixed = ["setarch", platform.machine(), "--addr-no-randomize"]
    allowed = subprocess.run(["env", *fixed, "true"], capture_output=True, check=False).returncode == 0
    suppressions = Path(__file__).with_name("support") / "libomp.supp"
    options = f"TSAN_OPTIONS=exitcode={RACE_STATUS} halt_on_error=1 suppressions='{suppressions}'"
    return [*launcher(options), *(fixed if allowed else ())]


@needs_two_cpus
@each_library
@pytest.mark.parametrize("cores", [2, 4])
def test_thread_sanitizer_is_clean(workshop, cores, cc):
    spec = TEAMS[cores]
    assert cores_used([*sanitizer(), *caller(workshop, spec, cc, flags=SANITIZED)], spec) == [cores] * 3
    assert cores in cores_used([*sanitizer(), *caller(workshop, spec, cc, "threads", flags=SANITIZED)], spec)
    stalled = workshop.program(spec, SANITIZED, cc, "team_stall.c")
    assert cores_used([*sanitizer(), stalled, "scalar", 2, 1], spec) == [1, 1]


@needs_two_cpus
@each_library
def test_thread_sanitizer_catches_a_missing_wait(workshop, tmp_path, cc):
    """The follower drops its first wait, so nothing orders its first read and the leader's write."""
    spec, broken = TEAMS[2], Workshop(tmp_path, tmp_path)
    head, _, tail = workshop.source(spec).read_text().partition("RT_WAIT(0, ")
    broken.source(spec).write_text(head + tail.partition(";")[2])
    command = [*sanitizer(), *caller(broken, spec, cc, flags=SANITIZED)]
    run = run_program(command, spec, valid_instances(spec)[0])
    assert run.exit_status == RACE_STATUS and "data race" in run.stderr, run.stderr


@needs_two_cpus
@each_library
@pytest.mark.parametrize("backend", BACKENDS)
def test_stack_use_is_within_the_stated_bound(workshop, backend, cc):
    """This is the first call, which also starts the OpenMP library and its threads."""
    spec, instance = ALL_BACKENDS, valid_instances(ALL_BACKENDS)[0]
    program = workshop.program(spec, OPTIMISED, cc, "stack_depth.c")
    run = run_program([*launcher(), program, backend], spec, instance)
    assert (run.exit_status, run.outcome) == (0, expected(spec, instance))
    assert 0 < int(run.stderr) <= workshop.constant(spec, "STACK_BYTES")


@needs_two_cpus
def test_nothing_in_a_team_depends_on_the_kernel(workshop):
    """The planted branch shows that valgrind followed the secret through the hand-overs."""
    spec, instance = TEAMS[3], valid_instances(TEAMS[3])[0]
    valgrind = [installed("valgrind"), "--quiet", "--fair-sched=try", f"--error-exitcode={LEAK_STATUS}"]
    program = workshop.program(spec, (*OPTIMISED, "-DISOGC_DECLASSIFY=declassify"), "gcc", "taint.c")
    command = [*launcher("OMP_WAIT_POLICY=passive"), *valgrind, program, "scalar"]
    run = run_program(command, spec, instance)
    assert (run.exit_status, run.outcome) == (0, expected(spec, instance)), run.stderr
    assert run_program([*command, "leak"], spec, instance).exit_status == LEAK_STATUS
