"""The programs in examples/, built and run by their Makefile."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.action_programs import usual_object
from support.actions import preset
from support.workshop import installed

from isogc.commands.output import write_generated


@pytest.fixture(scope="module")
def examples(workshop, tmp_path_factory):
    """A copy, in which the library that other tests compile is already built."""
    directory, spec = tmp_path_factory.mktemp("examples") / "copy", preset("ctidh512")
    shutil.copytree(Path(__file__).parents[1] / "examples", directory, ignore=shutil.ignore_patterns("build"))
    library = workshop.library(spec)
    write_generated(directory / "build", library.files)
    write_generated(directory / "build" / "compat", library.compat)
    shutil.copyfile(usual_object(workshop, spec), directory / "build" / "ctidh512.o")
    return directory


def make(examples, target):
    command = [installed("make"), "--silent", "-C", examples, target, f"PYTHON={sys.executable}"]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_c(examples):
    assert make(examples, "c") == "C: Alice and Bob share a secret\n"


def test_go(examples):
    installed("go")
    assert "Go: Alice and Bob share a secret\n" in make(examples, "go")


def test_python(examples):
    pytest.importorskip("highctidh")
    library = (examples / "build" / "highctidh_512.so").resolve()
    assert make(examples, "python") == f"Python: Alice and Bob share a secret, by {library}\n"
