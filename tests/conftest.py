"""Settings that every test shares."""

import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the tests out of the user's cache of evaluations."""
    os.environ["EVOBOOK_CACHE"] = str(tmp_path_factory.mktemp("cache"))
