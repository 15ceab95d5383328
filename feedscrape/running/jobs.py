"""What workers are asked to do. Each imports its code when called, so that the main process never loads it."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING

from feedscrape.config.models import Format, Source
from feedscrape.digests import digest
from feedscrape.items import Article, Extraction, Feed, Hints, Listing, Page

if TYPE_CHECKING:
    from feedscrape.article.rules.planning import Planner
    from feedscrape.running.parcels import Parcel

_STUB = 1500  # characters
_SHORTEST_TITLE = 8  # characters; any text may seem to speak of a shorter one
_IMAGE_ADDRESS = re.compile(r'<img\b[^>]*?\ssrc="([^"]*)')


def read(page: Page, source: Source, now: datetime, known: frozenset[str], was: str | None) -> Listing:
    from feedscrape.readers.listing import read_listing

    listing = read_listing(page, source, now, known, was=was)
    if source.fulltext.exclude or source.fulltext.include:
        from feedscrape.article.extraction import filter_content

        # `view` applies these where no time limit can reach, so content that they choke on must not be stored.
        for html in filter(None, (text for entry in listing.entries for text in (entry.summary, entry.content))):
            filter_content(html, source)
    return listing


def extract(page: Page, planner: "Parcel[Planner]", hints: Hints) -> tuple[Extraction, str, bool]:
    """The extraction, a digest of its body, and whether that speaks of the item's title."""
    from feedscrape.article.extraction import extract_page
    from feedscrape.article.walls import about

    extraction = extract_page(page, planner.open(), hints)
    article = extraction.article
    # A paywall's stub has the right headline too, so the headline counts only above a long text.
    opening = Article(title=article.title if len(article.text) > _STUB else None, text=article.text[:_STUB])
    on_topic = hints.title is not None and len(hints.title) >= _SHORTEST_TITLE and about(hints.title, opening)
    # A comic's pages may differ only in their image.
    images = (image[1] for image in islice(_IMAGE_ADDRESS.finditer(article.html), 3))
    return extraction, digest(article.text, *images), on_topic


def render(feed: Feed, formats: Sequence[Format]) -> dict[Format, bytes]:
    from feedscrape.exporters.render import render

    return render(feed, formats)
