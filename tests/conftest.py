"""Fixtures that share compiled code between tests, since compiling takes most of the suite's time."""

import os
import re
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support")

from support.workshop import VARIANTS, Workshop  # noqa: E402

settings.register_profile("isogc", derandomize=True, deadline=None, database=None)
settings.load_profile("isogc")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    lines = Path(__file__).with_name("thorough.txt").read_text(encoding="utf-8").splitlines()
    thorough = re.compile("|".join(line for line in lines if not line.startswith("#")))
    for item in items:
        if thorough.search(item.nodeid):
            item.add_marker(pytest.mark.thorough)


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    root = tmp_path_factory.mktemp("workshop")
    # Each worker of pytest-xdist has its base directory inside that of the whole run.
    return Workshop(root, root.parents[1] if "PYTEST_XDIST_WORKER" in os.environ else root)


@pytest.fixture(params=VARIANTS)
def variant(request):
    """The name of one way to run a chain: a backend, built natively or as plain C."""
    return request.param


@pytest.fixture(scope="session", autouse=True)
def private_cache(workshop):
    """Keeps what isogc.load compiles out of the user's own cache."""
    os.environ["ISOGC_CACHE"] = str(workshop.objects / "cache")
