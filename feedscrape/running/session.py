"""Opening a project for a run: its lock, its store and its output folder."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from feedscrape.exporters.files import OutputFolder
from feedscrape.items import Problem
from feedscrape.project import Fatal, Project
from feedscrape.running.context import Run
from feedscrape.running.shards import Shard
from feedscrape.store.database import is_damage, set_aside
from feedscrape.store.store import Store

logging.getLogger("filelock").setLevel(logging.WARNING)


class Overlap(Fatal):
    """Another run holds the lock."""


def store_path(project: Project, shard: Shard) -> Path:
    return project.state / f"state{shard.suffix}.db"


@contextmanager
def open_run(project: Project, shard: Shard) -> Iterator[Run]:
    """Raises Fatal, naming the cause, if the store or the folders fail at any point."""
    path = store_path(project, shard)
    try:
        _make_folders(project)
        # The system releases this lock when the process ends, however it ends.
        with FileLock(project.state / f"run{shard.suffix}.lock", timeout=0):
            run = _start(project, path)
            try:
                with closing(run.store):
                    yield run
            except sqlite3.Error as error:
                if is_damage(error):
                    raise Fatal(f"{_set_aside(project, path, error)} Run again to restore it.") from None
                raise
    except Timeout:
        raise Overlap("Another run is still working in this folder; this one does nothing.") from None
    except sqlite3.Error as error:
        raise Fatal(f"Cannot use {project.shown(path)}: {error}. Check free space and permissions.") from None
    except OSError as error:
        where = project.shown(Path(error.filename).parent if error.filename else project.output)
        raise Fatal(f"Cannot write in {where}: {error.strerror}. Check free space and permissions.") from None


@contextmanager
def read_store(project: Project, shard: Shard) -> Iterator[Store]:
    """For looking only, so it needs no lock and works during a run."""
    path = store_path(project, shard)
    if not path.exists():
        sharded = any(project.state.glob("state-*.db"))
        raise Fatal(
            "Nothing is stored here. " + ("Name a shard with --shard." if sharded else "Run `crawl feeds` first.")
        )
    try:
        with closing(Store(path)) as store:
            yield store
    except sqlite3.Error as error:
        raise Fatal(f"Cannot read {project.shown(path)}: {error}.") from None


def _make_folders(project: Project) -> None:
    if project.state.resolve().is_relative_to(project.output.resolve()):
        raise Fatal("The state folder is inside the output folder, where it would be published. Move one of them.")
    project.state.mkdir(parents=True, exist_ok=True)
    project.output.mkdir(parents=True, exist_ok=True)
    if not (ignore := project.state / ".gitignore").exists() and project.state.name == ".feedscrape":
        ignore.write_text("*\n")
    if not os.access(project.output, os.W_OK):
        raise Fatal(f"Cannot write in {project.shown(project.output)}: it is read-only.")


def _start(project: Project, path: Path) -> Run:
    notices = []
    try:
        store = Store(path)
    except sqlite3.Error as error:
        if not is_damage(error):
            raise
        advice = "Items are restored from the published JSON feeds."
        notices.append(Problem("store", _set_aside(project, path, error), advice, "notice"))
        store = Store(path)
    return Run(project, store, OutputFolder(project.output), notices=notices)


def _set_aside(project: Project, path: Path, error: sqlite3.Error) -> str:
    cause = " ".join(str(error).split())[:100]
    return f"{project.shown(path)} is corrupt ({cause}), and was set aside as {set_aside(path).name}."
