"""Item filters. While an article is awaited a condition may be undecided, so tests answer True, False or None."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from functools import cached_property
from typing import Literal

from feedscrape.config.models import Condition, Source
from feedscrape.items import Item
from feedscrape.markup.parsing import html_to_text
from feedscrape.markup.patterns import compile_pattern

Decision = tuple[Literal["shown", "waiting", "hidden"], str]  # and why, unless shown


def decide(item: Item, source: Source, now: datetime, awaited: Collection[str] = ()) -> Decision:
    """`awaited` names the fields that the article has yet to fill or replace."""
    if not (source.filters.keep or source.filters.drop):
        return "shown", ""
    subject = _Subject(item, now, awaited)
    for index, condition in enumerate(source.filters.drop):
        if subject.meets(condition):
            return "hidden", f"matches the drop filter at {source.where('filters', 'drop', index)}"
    kept = _any(map(subject.meets, source.filters.keep)) if source.filters.keep else True
    if kept is None:
        return "waiting", "the keep filters wait for the full text"
    return ("shown", "") if kept else ("hidden", f"matches no keep filter at {source.where('filters', 'keep')}")


def age_limits(item: Item, source: Source) -> Iterator[datetime]:
    """The times at which an `older_than` condition turns true for this item."""
    for condition in (*source.filters.keep, *source.filters.drop):
        if condition.older_than is not None and item.published.year < 9000:
            yield item.published + condition.older_than


class _Subject:
    def __init__(self, item: Item, now: datetime, awaited: Collection[str]) -> None:
        self.item, self.now, self.awaited = item, now, awaited

    @cached_property
    def summary(self) -> str:
        return html_to_text(self.item.summary or "")

    @cached_property
    def content(self) -> str:
        return html_to_text(self.item.content) if self.item.content else self.summary

    def meets(self, condition: Condition) -> bool | None:
        results = []
        for key, value in condition:
            if key == "older_than" and value is not None:
                result = None if "published" in self.awaited else self.now - self.item.published >= value
            elif value:
                keys = ("title", "summary", "content") if key == "text" else (key,)
                result = _any(self._holds(name, value) for name in keys)
            else:
                continue
            if result is False:
                return False
            results.append(result)
        return None if None in results else True

    def _holds(self, key: str, patterns: list[str]) -> bool | None:
        if key in self.awaited:
            return None
        return any(compile_pattern(pattern)(text) for text in self._texts(key) for pattern in patterns)

    def _texts(self, key: str) -> list[str]:
        if key in ("summary", "content"):
            return [getattr(self, key)]
        if key in ("title", "author", "link"):
            return [getattr(self.item, key) or ""]
        if key in ("categories", "contributors"):
            return list(getattr(self.item, key))
        return [self.item.fields.get(key, "")]


def _any(results: Iterable[bool | None]) -> bool | None:
    outcome: bool | None = False
    for result in results:
        if result:
            return True
        if result is None:
            outcome = None
    return outcome
