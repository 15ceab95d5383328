import pytest

from tests.project import Project
from tests.server import Site
from tests.world import World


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
