"""A feed, as the bytes of each format. Equal feeds give equal bytes: no clock is read."""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

from feedscrape.exporters.preparing import prepare_feed
from feedscrape.items import Feed

if TYPE_CHECKING:
    from feedscrape.config.models import Format

# Imported when asked for, as feedgen is slow to load.
_WRITERS = {"rss": "rss", "atom": "atom", "json": "jsonfeed"}


def render(feed: Feed, formats: Iterable["Format"]) -> dict["Format", bytes]:
    prepared = prepare_feed(feed)
    return {name: import_module(f"feedscrape.exporters.{_WRITERS[name]}").write(prepared) for name in formats}
