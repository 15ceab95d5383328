"""What `add` needs to know about one page. Runs in a worker."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from feedscrape.config.models import Records, Source
from feedscrape.fetching.google_news import is_google_news
from feedscrape.items import Entry, Page, Problem, ReadError
from feedscrape.markup.addresses import canonical
from feedscrape.markup.parsing import html_to_text

_SHORT = 500  # characters; an item with less is a teaser
_SHORT_SUMMARY = 1000  # for one paragraph that is not offered as the content
_ENOUGH = 30  # entries to judge a source by
_TRAILS_OFF = re.compile(
    r"(?:…|\.\.\.)\W{0,3}(?:$|The post )|(?:read|continue|keep) (?:more|on|reading|the (?:full|rest))\b[^.]{0,100}\.?$"
    r"|(?:weiterlesen|lire la suite|leer más|читать далее)\W*$",
    re.IGNORECASE,
)
_PLAYED = re.compile(r'medium="(?:video|audio)"|type="(?:video|audio)/|x-shockwave-flash')


@dataclass(slots=True)
class Examined:
    kind: str | None = None  # `Listing.kind`; None if it lists nothing
    problem: Problem | None = None  # why not
    title: str | None = None
    entries: list[tuple[str | None, str | None]] = field(default_factory=list)  # canonical link, folded title
    cut_short: bool = False
    google_news: bool = False
    records: dict[str, Any] | None = None  # the section that gives the detected records
    feeds: list[str] = field(default_factory=list)  # those that it advertises


def examine(page: Page, source: Source, now: datetime) -> Examined:
    from feedscrape.readers.discovery import advertised_feeds
    from feedscrape.readers.listing import read_page

    try:
        attempt = read_page(page, source, now)
    except ReadError as error:
        return Examined(problem=error.problem, feeds=advertised_feeds(page))
    listing, entries = attempt.listing, attempt.listing.entries
    examined = Examined(listing.kind, title=listing.channel.title)
    examined.entries = [(each.link and canonical(each.link), each.title and each.title.casefold()) for each in entries]
    examined.cut_short = bool(listing.parts) or are_cut_short(entries[:_ENOUGH], page.url)
    examined.google_news = any(is_google_news(entry.link or "") for entry in entries)
    if listing.kind == "html":
        examined.feeds, section = advertised_feeds(page), attempt.selectors()
        if section and (not source.records or _agrees_with_defaults(section, page, source, now, entries)):
            examined.records = section
    return examined


def _agrees_with_defaults(
    section: dict[str, Any], page: Page, source: Source, now: datetime, entries: list[Entry]
) -> bool:
    """Whether a section gives the entries that the `records` section of `_defaults.yaml` gave."""
    from feedscrape.readers.listing import read_listing

    try:
        written = read_listing(page, source.model_copy(update={"records": Records(**section)}), now).entries
    except (ReadError, ValueError):
        return False
    return [(entry.link, entry.title) for entry in written] == [(entry.link, entry.title) for entry in entries]


def are_cut_short(entries: Sequence[Entry], url: str) -> bool:
    """Whether at least half of the entries have more to read on a page of their own."""
    pages = [entry.link.partition("#")[0] if entry.link else url for entry in entries]
    uses = Counter([url, *pages])
    short = sum(uses[page] == 1 and _is_teaser(entry) for entry, page in zip(entries, pages, strict=True))
    return short > 0 and short * 2 >= len(entries)


def _is_teaser(entry: Entry) -> bool:
    played = any((file.type or "").startswith(("audio/", "video/")) for file in entry.enclosures)
    if played or any(map(_PLAYED.search, entry.extensions)):
        return False
    html = entry.content or entry.summary or ""
    text = html_to_text(html)
    if text and not entry.title:  # a short note is all there is to it
        return bool(_TRAILS_OFF.search(text[-300:]))
    summary_only = not entry.content and html.count("<p") <= 1
    return len(text) < (_SHORT_SUMMARY if summary_only else _SHORT) or bool(_TRAILS_OFF.search(text[-300:]))


def agreement(page: Examined, feed: Examined, *, front: bool) -> float:
    """How well a feed lists a page's entries, from 0 to 1; 0 if it cannot stand in for the page."""
    links, titles = ({key for key in keys if key} for keys in zip(*page.entries, strict=True))
    shared = [index for index, (link, title) in enumerate(feed.entries) if link in links or title in titles]
    # A front mixes its latest entries with others; a section's page and its feed begin alike.
    share = 1 / 3 if front else 1 / 2
    if not shared or len(shared) < share * min(len(page.entries), len(feed.entries)):
        return 0
    # The whole site's feed holds a section's entries too, but among many more.
    if not front and len(shared) <= share * (shared[-1] + 1):
        return 0
    return len(shared) / max(len(page.entries), shared[-1] + 1)
