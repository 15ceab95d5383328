"""Reads one page of a source, whatever it turns out to be."""

from datetime import datetime

from feedscrape.config.models import Source
from feedscrape.items import Listing, Page
from feedscrape.markup.dates import DateContext
from feedscrape.readers.attempt import Attempt
from feedscrape.readers.feeds import read_feed


def read_listing(
    page: Page, source: Source, now: datetime, known: frozenset[str] = frozenset(), was: str | None = None
) -> Listing:
    """The entries on a page. `known` holds the source's earlier links, canonical; `was` is its last `Listing.kind`."""
    return read_page(page, source, now, known, was).listing


def read_page(
    page: Page, source: Source, now: datetime, known: frozenset[str] = frozenset(), was: str | None = None
) -> Attempt:
    """As `read_listing`, with a way to write an HTML page's records down as selectors."""
    context = DateContext(now, source.timezone, source.language, source.date_format)
    if (feed := read_feed(page, context)) is not None:
        return Attempt(feed)
    from feedscrape.readers.scraping import scrape  # many runs read only feeds

    return scrape(page, source, context, known, was)
