"""Keeps a git checkout of the community's rules up to date."""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from feedscrape.items import Problem

GIT_SECONDS = 60  # for one git command; the whole set is about 2 MB
_KIND = "community-rules"
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS": "", "GCM_INTERACTIVE": "never"}
# Set inside a git hook, these would point our commands at the user's own repository.
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


class _GitError(Exception):
    pass


def refresh(folder: Path, repo: str, hours: float, now: datetime, *, force: bool = False) -> Problem | None:
    """Clone or fast-forward, unless that was tried in the last `hours`. With 0 hours, only `force` touches git."""
    if not (force or hours):
        return None
    if folder.is_dir() and not (folder / ".git").exists() and any(folder.iterdir()):
        # Rules that were put there by hand are used as they are.
        return _notice(f"{folder.name}/ is not a git checkout", "Remove it to have one made.") if force else None
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(_beside(folder, "lock"), timeout=3 * GIT_SECONDS):
            return _refresh_if_due(folder, repo, 0 if force else hours, now)
    except Timeout:
        return _notice("another run is still updating them")
    except OSError as error:
        return _notice(f"their folder cannot be written: {error.strerror}")


def _refresh_if_due(folder: Path, repo: str, hours: float, now: datetime) -> Problem | None:
    memo = _beside(folder, "tried")
    shown_repo = _CREDENTIALS.sub("", repo)
    with suppress(OSError, ValueError, KeyError, TypeError):
        last = json.loads(memo.read_text("utf-8"))
        is_recent = 0 <= now.timestamp() - last["at"] < hours * 3600
        if is_recent and last["repo"] == shown_repo and (last["problem"] or folder.exists()):
            return Problem(**last["problem"]) if last["problem"] else None

    def remember(problem: Problem | None) -> None:
        said = problem and asdict(problem)
        memo.write_text(json.dumps({"at": now.timestamp(), "repo": shown_repo, "problem": said}), "utf-8")

    # Noted first: if every run is killed while git hangs, the next must still get on with its articles.
    remember(_notice("the last try was interrupted"))
    try:
        problem = _fast_forward(folder, repo) if (folder / ".git").exists() else _clone(folder, repo)
    except _GitError as error:
        problem = _notice(_CREDENTIALS.sub("", str(error)))
    remember(problem)
    return problem


def _clone(folder: Path, repo: str) -> Problem | None:
    """The checkout gets its name only when it is whole."""
    partial = _beside(folder, "partial")
    shutil.rmtree(partial, ignore_errors=True)
    try:
        _git(None, "clone", "--quiet", "--depth=1", "--", repo, str(partial))
        partial.replace(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    return None


def _fast_forward(folder: Path, repo: str) -> Problem | None:
    _git(folder, "fetch", "--quiet", "--", repo, "HEAD")
    try:
        _git(folder, "merge", "--quiet", "--ff-only", "FETCH_HEAD")
    except _GitError as error:
        advice = f"Move any edits to records/rules/, delete {folder.name}/, and run `feedscrape rules update`."
        return _notice(f"their checkout has diverged, and is left alone ({error})", advice)
    return None


def _git(checkout: Path | None, *arguments: str) -> None:
    environment = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY} | _NO_PROMPTS
    place = ("--git-dir", str(checkout / ".git"), "--work-tree", str(checkout)) if checkout else ()
    try:
        # In a session of its own, ssh has no terminal to ask on, and git's helpers can be stopped with it.
        process = subprocess.Popen(
            ["git", "-c", "gc.auto=0", *place, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
    except FileNotFoundError:
        raise _GitError("git is not installed") from None
    with process:
        try:
            output = process.communicate(timeout=GIT_SECONDS)[1].decode("utf-8", "replace")
        except subprocess.TimeoutExpired:
            if hasattr(os, "killpg"):
                os.killpg(process.pid, signal.SIGTERM)
            process.kill()
            raise _GitError(f"git did not finish in {GIT_SECONDS} s") from None
    if process.returncode:
        reasons = re.findall(r"^(?:fatal|error): (.+)", output, re.M) or [output.strip() or "it gave no reason"]
        raise _GitError(f"git {arguments[0]} failed: {reasons[0].rstrip('.:')}")


def _beside(folder: Path, suffix: str) -> Path:
    return folder.with_name(f".{folder.name}.{suffix}")


def _notice(why: str, advice: str = "Extraction goes on; `feedscrape rules update` tries again.") -> Problem:
    return Problem(_KIND, f"the community rules were not updated: {why}", advice, "notice")
