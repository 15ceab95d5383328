"""The store: sources, items, events, the outbox, and hosts that asked us to wait."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterator, MutableMapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from feedscrape import limits
from feedscrape.store.coding import decode, encode
from feedscrape.store.database import connect
from feedscrape.store.item_table import ItemTable
from feedscrape.store.state import Event, EventKind, Message, SourceState


class Store:
    """Changes last once they are made inside `with store.transaction():`, which must hold no `await`."""

    def __init__(self, path: Path | None = None) -> None:
        """Without a path, the store is in memory."""
        self._connection = connect(path)
        self.items = ItemTable(self._connection)
        self.holds = Holds(self._connection)

    def transaction(self) -> sqlite3.Connection:
        self._connection.commit()  # a failure must not undo what waits for a shared commit
        return self._connection

    @asynccontextmanager
    async def shared_transaction(self) -> AsyncIterator[None]:
        """A transaction that has one commit with the others of this turn of the event loop, and fails by itself."""
        connection = self._connection
        if not connection.in_transaction:
            connection.execute("BEGIN IMMEDIATE")
        connection.execute("SAVEPOINT own")
        try:
            yield
        except BaseException:
            if connection.in_transaction:  # a full disk has ended it
                connection.execute("ROLLBACK TO own")
                connection.commit()
            raise
        connection.execute("RELEASE own")
        try:
            await asyncio.sleep(0)
        finally:
            connection.commit()

    def close(self) -> None:
        self._connection.close()

    def source_names(self) -> list[str]:
        return [name for (name,) in self._connection.execute("SELECT name FROM sources ORDER BY name")]

    def state(self, name: str) -> SourceState | None:
        row = self._connection.execute("SELECT state FROM sources WHERE name = ?", [name]).fetchone()
        return decode(SourceState, row[0]) if row else None

    def save_state(self, name: str, state: SourceState) -> None:
        query = "INSERT INTO sources VALUES (?, CAST(? AS TEXT)) ON CONFLICT DO UPDATE SET state = excluded.state"
        self._connection.execute(query, [name, encode(state)])

    def note(self, key: str) -> str | None:
        row = self._connection.execute("SELECT value FROM notes WHERE key = ?", [key]).fetchone()
        return str(row[0]) if row else None

    def save_note(self, key: str, value: str) -> None:
        self._connection.execute("REPLACE INTO notes VALUES (?, ?)", [key, value])

    def add_event(self, at: datetime, source: str, kind: EventKind, text: str) -> None:
        query = "INSERT INTO events (at, source, kind, text) VALUES (?, ?, ?, ?)"
        self._connection.execute(query, [at.isoformat(), source, kind, text])

    def events(self, *, source: str | None = None, kinds: Sequence[EventKind] = (), limit: int = -1) -> list[Event]:
        """Newest first."""
        of_kinds = f"AND kind IN ({', '.join('?' * len(kinds))})" if kinds else ""
        rows = self._connection.execute(
            f"SELECT * FROM events WHERE source = coalesce(?, source) {of_kinds} ORDER BY number DESC LIMIT ?",
            [source, *kinds, limit],
        )
        return [Event(number, datetime.fromisoformat(at), *rest) for number, at, *rest in rows]

    def trim_events(self) -> None:
        """Each kind has its own allowance, so that routine events do not push out the breakages."""
        query = "SELECT kind FROM events GROUP BY kind HAVING count(*) > ?"
        for (kind,) in self._connection.execute(query, [limits.EVENTS]).fetchall():
            self._connection.execute(
                "DELETE FROM events WHERE kind = :kind AND number <="
                " (SELECT number FROM events WHERE kind = :kind ORDER BY number DESC LIMIT 1 OFFSET :keep)",
                {"kind": kind, "keep": limits.EVENTS},
            )

    def queue(self, message: Message) -> None:
        self._connection.execute("INSERT INTO outbox (message) VALUES (CAST(? AS TEXT))", [encode(message)])

    def outbox(self) -> list[Message]:
        """Oldest first, but those that were refused go last, so that they hold up no others."""
        rows = self._connection.execute("SELECT number, message FROM outbox ORDER BY attempts, number")
        return [replace(decode(Message, message), number=number) for number, message in rows]

    def postpone(self, message: Message) -> None:
        self._connection.execute("UPDATE outbox SET attempts = attempts + 1 WHERE number = ?", [message.number])

    def unqueue(self, message: Message) -> None:
        self._connection.execute("DELETE FROM outbox WHERE number = ?", [message.number])


class Holds(MutableMapping[str, datetime]):
    """By host, the time before which it gets no request. Changes are committed at once."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._until = {host: datetime.fromisoformat(at) for host, at in connection.execute("SELECT * FROM holds")}

    def __getitem__(self, host: str) -> datetime:
        return self._until[host]

    def __setitem__(self, host: str, until: datetime) -> None:
        self._until[host] = until
        with self._connection:
            self._connection.execute("REPLACE INTO holds VALUES (?, ?)", [host, until.isoformat()])

    def __delitem__(self, host: str) -> None:
        del self._until[host]
        with self._connection:
            self._connection.execute("DELETE FROM holds WHERE host = ?", [host])

    def __iter__(self) -> Iterator[str]:
        return iter(self._until)

    def __len__(self) -> int:
        return len(self._until)
