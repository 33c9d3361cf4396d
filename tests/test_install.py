"""An installed isogc works away from the checkout: its data files travel with it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parent.parent
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
BUILD = ["build", "p434_3", "--set", "e=3", "-o"]


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def wheel_of(source):
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", source / "dist", source)
    (wheel,) = (source / "dist").iterdir()
    return wheel


def git_url_of(source):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--message", "Snapshot")
    return f"git+{source.as_uri()}"


@pytest.fixture
def source(tmp_path):
    """A copy of the work tree, since setuptools leaves files in the tree that it builds."""
    copy = tmp_path / "source"
    leftovers = shutil.ignore_patterns(
        ".git", ".venv", ".*cache", "__pycache__", "*.egg-info", "build", "dist"
    )
    shutil.copytree(CHECKOUT, copy, ignore=leftovers)
    return copy


@pytest.mark.parametrize("package", [wheel_of, git_url_of])
def test_an_installed_isogc_builds_the_same_files(package, source, tmp_path):
    site = tmp_path / "site"
    run(*PIP, "install", *OFFLINE, "--target", site, package(source))
    shutil.rmtree(source)

    # -S skips .pth files, so that an editable install cannot supply a file that the package lacks.
    libraries = [entry for entry in sys.path if entry.endswith("-packages")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(site), *libraries])}
    run(sys.executable, "-S", site / "bin" / "isogc", *BUILD, "installed", cwd=tmp_path, env=environment)

    run(sys.executable, "-m", "isogc", *BUILD, "expected", cwd=tmp_path)
    assert contents(tmp_path / "installed") == contents(tmp_path / "expected")
