import os

# As in a worker, which has one core.
os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")

import pytest
from hypothesis import settings

from tests.harness import Stack

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """Shared by the tests that break nothing."""
    with Stack(tmp_path_factory.mktemp("stack")) as running:
        yield running


@pytest.fixture
def own_stack(tmp_path):
    with Stack(tmp_path) as running:
        yield running


@pytest.fixture
def client(stack):
    with stack.client() as each:
        yield each


@pytest.fixture
def http(stack):
    with stack.http() as session:
        yield session


@pytest.fixture(scope="session")
def lesson(stack):
    """The first lesson's two runs."""
    return stack.client().compare("ce-vs-mse")
