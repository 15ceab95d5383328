import pytest

from tests.project import Project
from tests.server import Site


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def site():
    with Site() as running:
        yield running
