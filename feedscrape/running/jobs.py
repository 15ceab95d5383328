"""What workers are asked to do. Each imports its code when called, so that the main process never loads it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from feedscrape.config.models import Format, Source
from feedscrape.digests import digest
from feedscrape.items import Extraction, Feed, Hints, Listing, Page

if TYPE_CHECKING:
    from feedscrape.article.rules.library import RuleLibrary

_LONGER_THAN_A_STUB = 1500  # characters
_OPENING = 400  # characters, in which an article shows what it is about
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


def extract(page: Page, source: Source, library: "RuleLibrary", hints: Hints) -> tuple[Extraction, str | None]:
    """The extraction, and a digest of its body unless that is plainly this item's own article."""
    from feedscrape.article.extraction import extract_page
    from feedscrape.article.walls import about

    extraction = extract_page(page, source, library, hints)
    article = extraction.article
    opening = replace(article, text=article.text[:_OPENING])
    if len(article.text) > _LONGER_THAN_A_STUB and hints.title and about(hints.title, opening):
        return extraction, None
    # A comic's pages may differ only in their image.
    return extraction, digest(article.text, *_IMAGE_ADDRESS.findall(article.html)[:3])


def render(feed: Feed, formats: Sequence[Format]) -> dict[Format, bytes]:
    from feedscrape.exporters.render import render

    return render(feed, formats)
