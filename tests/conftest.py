import pytest
from hypothesis import settings

from tests.project import Project
from tests.server import Site
from tests.world import World

# The same examples on every run; `--hypothesis-profile=explore` looks for new ones.
settings.register_profile("explore", max_examples=3000, deadline=None)
settings.register_profile("steady", derandomize=True, deadline=None)
settings.load_profile("steady")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def world(tmp_path):
    return World(tmp_path / "world")
