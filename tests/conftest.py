"""Fixtures that share compiled code between tests, since compiling takes most of the suite's time."""

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support")

from support.workshop import VARIANTS, Workshop  # noqa: E402

settings.register_profile("isogc", derandomize=True, deadline=None, database=None)
settings.load_profile("isogc")


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    return Workshop(tmp_path_factory.mktemp("workshop"))


@pytest.fixture(params=VARIANTS)
def variant(request):
    """The name of one way to run a chain: a backend, built natively or as plain C."""
    return request.param
