import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from feedscrape.article.rules.community import refresh

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
NOW = datetime(2026, 3, 3, tzinfo=UTC)
TOMORROW = NOW + timedelta(hours=25)


def commit(repository, name):
    repository.mkdir(exist_ok=True)
    (repository / name).write_text("body: //article")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-q"], ["add", name], ["commit", "-qm", name]):
        subprocess.run(["git", *identity, *arguments], cwd=repository, check=True)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "state" / "rules"


@pytest.fixture
def upstream(tmp_path):
    commit(tmp_path / "upstream", "a.txt")
    return tmp_path / "upstream"


def names(folder):
    return "".join(sorted(path.stem for path in folder.glob("*.txt")))


def test_clones_then_fast_forwards_when_due_or_forced(folder, upstream):
    assert refresh(folder, upstream.as_uri(), 0, NOW) is None
    assert not folder.exists()
    assert refresh(folder, upstream.as_uri(), 24, NOW) is None
    commit(upstream, "b.txt")
    assert refresh(folder, upstream.as_uri(), 24, NOW + timedelta(hours=1)) is None
    assert names(folder) == "a"
    assert refresh(folder, upstream.as_uri(), 24, TOMORROW) is None
    assert names(folder) == "ab"
    commit(upstream, "c.txt")
    assert refresh(folder, upstream.as_uri(), 24, TOMORROW, force=True) is None
    assert names(folder) == "abc"


def test_a_diverged_checkout_is_left_alone(folder, upstream):
    refresh(folder, str(upstream), 24, NOW)
    commit(folder, "m.txt")
    commit(upstream, "b.txt")
    assert "diverged" in refresh(folder, str(upstream), 24, TOMORROW).text
    assert names(folder) == "am"


def test_a_failure_is_a_notice_and_is_not_retried_at_once(folder, tmp_path):
    late = tmp_path / "late"
    problem = refresh(folder, str(late), 24, NOW)
    assert problem.level == "notice"
    commit(late, "a.txt")
    assert refresh(folder, str(late), 24, NOW + timedelta(hours=1)) == problem
    assert not folder.exists()
    assert refresh(folder, str(late), 24, TOMORROW) is None


def test_without_git(folder, upstream, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "git is not installed" in refresh(folder, str(upstream), 24, NOW).text


def test_a_folder_filled_by_hand_is_not_touched(folder, upstream):
    folder.mkdir(parents=True)
    (folder / "m.txt").write_text("")
    assert refresh(folder, str(upstream), 24, NOW) is None
    assert names(folder) == "m"
