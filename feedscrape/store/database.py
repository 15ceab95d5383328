"""Opening the SQLite file: its schema, migrations, and what to do with one that is damaged or too new."""

import sqlite3
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from feedscrape.project import Fatal

# Script N takes a database from version N to N + 1. A released script is never edited.
MIGRATIONS: Sequence[str] = (
    """
    CREATE TABLE sources (name TEXT PRIMARY KEY, state TEXT NOT NULL);
    CREATE TABLE items (
        source TEXT NOT NULL, id TEXT NOT NULL,
        own TEXT, link TEXT, label TEXT NOT NULL, body TEXT, listed_by TEXT,
        verdict TEXT NOT NULL, sort_at REAL NOT NULL, first_seen REAL NOT NULL, position INTEGER NOT NULL,
        review_at REAL, data TEXT NOT NULL, html TEXT,
        UNIQUE (source, id)
    );
    CREATE INDEX items_by_own ON items (source, own) WHERE own IS NOT NULL;
    CREATE INDEX items_by_link ON items (source, link) WHERE link IS NOT NULL;
    CREATE INDEX items_by_label ON items (source, label);
    CREATE INDEX items_by_body ON items (source, body) WHERE body IS NOT NULL;
    CREATE INDEX items_listed ON items (source, listed_by) WHERE listed_by IS NOT NULL;
    CREATE INDEX items_to_review ON items (source, review_at) WHERE review_at IS NOT NULL;
    CREATE INDEX items_in_order ON items (source, sort_at DESC, first_seen DESC, position)
        WHERE verdict IN ('shown', 'waiting');
    CREATE TABLE fresh (
        source TEXT NOT NULL, id TEXT NOT NULL, export INTEGER NOT NULL, announce INTEGER NOT NULL,
        PRIMARY KEY (source, id)
    ) WITHOUT ROWID;
    CREATE TABLE events (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        at TEXT NOT NULL, source TEXT NOT NULL, kind TEXT NOT NULL, text TEXT NOT NULL
    );
    CREATE TABLE outbox (number INTEGER PRIMARY KEY, attempts INTEGER NOT NULL DEFAULT 0, message TEXT NOT NULL);
    CREATE TABLE holds (host TEXT PRIMARY KEY, until TEXT NOT NULL);
    CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    """,
)
_COMPANIONS = ("-wal", "-shm")
_CHECKED_BYTES = 8 * 2**20  # checking a larger file would make every run pay for the history


class Damaged(sqlite3.DatabaseError):
    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


def connect(path: Path | None) -> sqlite3.Connection:
    """Open the database, or one in memory, at the current version."""
    connection = sqlite3.connect(path or ":memory:", timeout=30)
    try:
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise Fatal(
                f"{path} has format {version}, from a newer feedscrape; this one reads up to {len(MIGRATIONS)}. "
                "Upgrade feedscrape. The file was not changed."
            )
        small = path and path.stat().st_size < _CHECKED_BYTES
        if small and (verdict := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise Damaged(verdict)
        # With a write-ahead log, a commit survives a killed process without waiting for the disk.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        connection.execute("PRAGMA temp_store = MEMORY")  # for what a savepoint may have to undo
        for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
            connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT;")
    except BaseException:
        connection.close()
        raise
    return connection


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def set_aside(path: Path) -> Path:
    """Move a damaged database to a name that nothing else has."""
    aside = path.with_name(f"{path.name}.corrupt-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}")
    for suffix in (*_COMPANIONS, ""):
        if (file := Path(f"{path}{suffix}")).exists():
            file.rename(f"{aside}{suffix}")
    return aside
