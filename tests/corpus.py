"""Real pages and feeds that belong to their publishers, and so are not in the repository."""

import os
import tarfile
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("FEEDSCRAPE_CORPUS", Path(__file__).parents[2] / "shared" / "corpus"))


def pack(name):
    """The files of one pack, by name. Skips the test where the corpus is absent."""
    path = FOLDER / f"{name}.tar.xz"
    if not path.exists():
        pytest.skip(f"the {name} corpus is not here; FEEDSCRAPE_CORPUS names its folder")
    with tarfile.open(path, "r|*") as tar:
        return {member.name: tar.extractfile(member).read() for member in tar if member.isfile()}
