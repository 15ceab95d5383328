"""Telling a feed from any other page."""

import re
from dataclasses import replace

from feedscrape.items import Listing, Page
from feedscrape.markup.dates import DateContext
from feedscrape.markup.parsing import decode
from feedscrape.readers.feeds.outline import find_root

_HEAD_BYTES = 32 * 1024  # a feed's root element comes within this
_JSON_OBJECT = re.compile(r"\s*\{")


def read_feed(page: Page, context: DateContext) -> Listing | None:
    """The feed's channel and entries, or None if the page is no feed. Raises `ReadError`."""
    head = decode(replace(page, body=page.body[:_HEAD_BYTES]))
    # Each reader is imported only once it is needed, as feedparser is slow to load.
    if _JSON_OBJECT.match(head):
        from feedscrape.readers.feeds.jsonfeed import read_json_feed

        return read_json_feed(decode(page), page.url, context)
    if find_root(head):
        from feedscrape.readers.feeds.xmlfeed import read_xml_feed

        return read_xml_feed(decode(page), page.url, context)
    return None
