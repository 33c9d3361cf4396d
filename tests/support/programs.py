"""Runs the C programs that include chain_io.h."""

import subprocess
from typing import NamedTuple

import pytest

from isogc.ir.statements import Failure

from .encoding import decode, encode

_EXIT_NO_BACKEND = 77


class Run(NamedTuple):
    exit_status: int
    outcome: object  # as checks.outcome gives it, or None if the program stopped early
    stderr: str


def run_program(command, spec, instance):
    """Skips the test if the program cannot run the backend that the command names."""
    data = encode(spec.p, [instance.a, instance.kernel_x, *instance.points_x])
    done = subprocess.run(list(map(str, command)), input=data, capture_output=True, check=False)
    if done.returncode == _EXIT_NO_BACKEND:
        pytest.skip("this CPU cannot run the backend")
    return Run(done.returncode, _outcome(spec, done.stdout), done.stderr.decode())


def _outcome(spec, output):
    if not output:
        return None
    if output[0]:
        return Failure(output[0] - 256)
    a_out, *images = decode(spec.p, output[1:])
    return a_out, tuple(images)
