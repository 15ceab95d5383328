"""Stored dataclasses to JSON and back.

Queries cast between these bytes and SQLite's text, since making a `str` of an item costs more than parsing it.
"""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from feedscrape.store.database import Damaged

T = TypeVar("T")


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def encode(value: object, exclude: dict[str, Any] | None = None) -> bytes:
    kind: type = type(value)
    return _adapter(kind).dump_json(value, exclude=exclude)


def decode(kind: type[T], text: str | bytes) -> T:
    key: type = kind
    try:
        value: T = _adapter(key).validate_json(text)
    except ValidationError:
        raise Damaged(f"a stored {kind.__name__} is unreadable") from None
    return value


def decode_text(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise Damaged("a stored text is unreadable") from None
