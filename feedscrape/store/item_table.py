"""Queries on items. Each has an index, so that none but `everything` grows with the history."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap

from feedscrape.store.coding import decode, decode_text, encode
from feedscrape.store.state import Marks, StoredItem

_JSON = "CAST(data AS BLOB)"
_DATA = f"{_JSON}, CAST(html AS BLOB)"
_HTML = {"extracted": {"article": {"html": True}}}  # most of an item; in a column of its own, it needs no escaping
_IN = "IN (SELECT value FROM json_each(?))"
_NEWEST_FIRST = "ORDER BY sort_at DESC, first_seen DESC, position"
_BATCH = 500  # rows in memory at once when going through a whole source


class ItemTable:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def save(self, item: StoredItem) -> None:
        self._connection.execute(
            "INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, CAST(? AS TEXT), ?)"
            " ON CONFLICT DO UPDATE SET (own, link, label, body, listed_by, verdict, sort_at, review_at, data, html)"
            " = (excluded.own, excluded.link, excluded.label, excluded.body, excluded.listed_by,"
            " excluded.verdict, excluded.sort_at, excluded.review_at, excluded.data, excluded.html)",
            (
                *(item.source, item.id, item.marks.own, None if item.shared_link else item.marks.link),
                *(_label(item.marks), item.extracted and item.extracted.body, item.address if item.listed else None),
                *(item.verdict, item.sort_at, item.first_seen.timestamp(), item.position),
                *(item.review_at, encode(item, exclude=_HTML), item.extracted and item.extracted.article.html),
            ),
        )

    def get(self, source: str, item_id: str) -> StoredItem | None:
        return next(self._select(source, "id = ?", item_id), None)

    def has(self, source: str, item_id: str) -> bool:
        return bool(self._rows("1", source, "id = ?", item_id).fetchone())

    def candidates(self, source: str, address: str, marks: Sequence[Marks]) -> list[StoredItem]:
        """The items that these entries might be, and those listed before by the address or restored; latest first."""
        rows = {row for (row,) in self._rows("rowid", source, "listed_by IN (?, '')", address)}
        for column, values in (
            ("own", {mark.own for mark in marks}),
            ("link", {mark.link for mark in marks}),
            ("label", set(map(_label, marks))),
        ):
            rows.update(row for (row,) in self._rows("rowid", source, f"{column} {_IN}", _array(values)))
        found = self._connection.execute(
            f"SELECT {_DATA} FROM items WHERE rowid {_IN} ORDER BY rowid DESC", [_array(rows)]
        )
        return list(starmap(_item, found))

    def in_order(self, source: str, *, html: bool = True) -> Iterator[StoredItem]:
        """The items that are shown, or wait for their full text; newest first. Never save one read without `html`."""
        rows = self._rows(_DATA if html else _JSON, source, f"verdict IN ('shown', 'waiting') {_NEWEST_FIRST}")
        return starmap(_item, rows)

    def listed(self, source: str, *, but: Iterable[str] = ()) -> list[StoredItem]:
        return list(self._select(source, f"listed_by IS NOT NULL AND id NOT {_IN}", _array(but)))

    def listed_count(self, source: str) -> int:
        return int(self._rows("count(*)", source, "listed_by IS NOT NULL").fetchone()[0])

    def listed_links(self, source: str) -> frozenset[str]:
        return frozenset(link for (link,) in self._rows("link", source, "listed_by IS NOT NULL") if link)

    def knows(self, source: str, marks: Marks) -> bool:
        """Whether an entry is, on the face of it, one that has been seen."""
        tests = (("own = ?", marks.own), ("link = ?", marks.link), ("label = ?", None if marks.link else _label(marks)))
        return any(self._rows("1", source, test, value).fetchone() for test, value in tests if value)

    def with_link(self, source: str, link: str) -> StoredItem | None:
        return next(self._select(source, "link = ?", link), None)

    def with_body(self, source: str, body: str) -> list[StoredItem]:
        return list(self._select(source, "body = ? LIMIT 20", body))

    def fresh(self, source: str) -> dict[str, tuple[bool, bool]]:
        """By id, whether an item has yet to be exported as new, and whether it has yet to be announced."""
        rows = self._connection.execute("SELECT id, export, announce FROM fresh WHERE source = ?", [source])
        return {item_id: (bool(export), bool(announce)) for item_id, export, announce in rows}

    def unannounced(self, source: str) -> set[str]:
        return {item_id for item_id, (_, announce) in self.fresh(source).items() if announce}

    def set_fresh(self, source: str, item_id: str, *, export: bool, announce: bool) -> None:
        if export or announce:
            self._connection.execute("REPLACE INTO fresh VALUES (?, ?, ?, ?)", [source, item_id, export, announce])
        else:
            self._connection.execute("DELETE FROM fresh WHERE source = ? AND id = ?", [source, item_id])

    def to_review(self, source: str, now: float) -> list[StoredItem]:
        return list(self._select(source, "review_at <= ?", now))

    def next_review(self, source: str) -> float | None:
        earliest: float | None = self._rows("min(review_at)", source, "review_at IS NOT NULL").fetchone()[0]
        return earliest

    def everything(self, source: str) -> Iterator[StoredItem]:
        """All of a source's items, newest first. They may be saved meanwhile."""
        rows = [row for (row,) in self._rows("rowid", source, f"1 {_NEWEST_FIRST}")]
        for start in range(0, len(rows), _BATCH):
            query = f"SELECT {_DATA} FROM items WHERE rowid {_IN} {_NEWEST_FIRST}"
            found = self._connection.execute(query, [_array(rows[start : start + _BATCH])]).fetchall()
            yield from starmap(_item, found)

    def _rows(self, columns: str, source: str, condition: str, *values: object) -> sqlite3.Cursor:
        query = f"SELECT {columns} FROM items WHERE source = ? AND {condition}"
        return self._connection.execute(query, (source, *values))

    def _select(self, source: str, condition: str, *values: object) -> Iterator[StoredItem]:
        return starmap(_item, self._rows(_DATA, source, condition, *values))


def _item(data: bytes, html: bytes | None = None) -> StoredItem:
    item = decode(StoredItem, data)
    if item.extracted and html:
        item.extracted.article.html = decode_text(html)
    return item


def _label(marks: Marks) -> str:
    return f"{marks.title} {marks.date or ''}"


def _array(values: Iterable[object]) -> str:
    return json.dumps([value for value in values if value is not None])
