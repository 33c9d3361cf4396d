"""Specs that are planned on several cores, and a way to run their programs."""

import os
from dataclasses import replace
from fractions import Fraction

import pytest

from isogc.frontend.spec import Costs

# However loaded the machine, the leader then keeps its team, so a test can count the cores.
PATIENT = "-DISOGC_PATIENCE=1e9"
CPUS = sorted(os.sched_getaffinity(0))

needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="no team forms on one CPU")


def on_cores(spec, cores, vector=1):
    """Free hand-overs make a team pay even on a short chain."""
    return replace(spec, cores=cores, vector=vector, costs=Costs(sync=Fraction(0)))


def launcher(*settings):
    """The start of a command that has only these OpenMP settings. A hang ends it, and its children."""
    inherited = [f"--unset={name}" for name in os.environ if name.startswith(("OMP_", "GOMP_", "KMP_"))]
    return ["timeout", "--signal=KILL", "120", "env", *inherited, *settings]
