"""What an item is when published: its entry and article merged, overridden and filtered."""

import re
from dataclasses import dataclass
from datetime import datetime
from html import escape
from zoneinfo import ZoneInfo

from feedscrape.config.models import Override, Source
from feedscrape.config.secrets import public_address
from feedscrape.items import Item, Status
from feedscrape.markup.addresses import canonical
from feedscrape.markup.parsing import html_to_text
from feedscrape.publishing.filters import age_limits, decide
from feedscrape.store.state import Extracted, StoredItem, Verdict

FILLED = ("title", "summary", "published", "author", "image")  # from the article, where the source has none
_IMAGE = re.compile(r"<img\b[^>]*>", re.IGNORECASE)
_TIE_BREAK = 1e-10  # turns a timestamp into a fraction of a second
_PICTURE_PAGE = 500  # characters; with less text than this, a page's images are its point


@dataclass(slots=True)
class View:
    item: Item
    verdict: Verdict
    reason: str  # why it is not shown
    sort_at: float  # decides which items a feed has room for; not by articles' dates, or all would have to be fetched
    order_at: float  # its place among them
    review_at: float | None  # when time alone may change the verdict


def view(stored: StoredItem, source: Source, now: datetime, *, judged: bool = False) -> View:
    """`judged` takes the stored verdict as it is, which spares running the filters on the whole text again."""
    item = _merged(stored, source)
    sorted_by = stored.first_seen if stored.postdated else stored.entry.published or stored.first_seen
    dated_by_source = stored.entry.published and item.published == stored.entry.published
    ordered_by = sorted_by if dated_by_source else min(item.published, stored.first_seen)
    override = _override_for(stored, item, source)
    if override:
        _apply(override, item, source)
        if override.published:
            sorted_by = ordered_by = min(item.published, now)
    expires = None
    if source.history and not stored.listed and not override:
        expires = min(ordered_by, stored.first_seen) + source.history
    moments = [expires, *age_limits(item, source)]
    review_at = min((moment.timestamp() for moment in moments if moment and moment > now), default=None)
    places = sorted_by.timestamp(), ordered_by.timestamp()
    if stored.extracted and not stored.entry.published and sorted_by == stored.first_seen:
        # Among undated items first seen together, those with later articles stay longer.
        places = places[0] + places[1] * _TIE_BREAK, places[1]
    if stored.verdict == "expired" or (expires and expires <= now):
        return View(item, "expired", "older than `history`", *places, None)
    verdict, reason = (stored.verdict, "") if judged else _verdict(item, stored, source, override, now)
    return View(item, verdict, reason, *places, review_at)


def has_page(stored: StoredItem, source: Source) -> bool:
    """Whether the item is one that gets full text."""
    link = stored.entry.link
    if not source.fulltext.enabled or source.merge or link is None:
        return False
    if stored.shared_link:  # unless it was this item's page before other entries came to link to it
        return bool(stored.extracted and stored.extracted.on_topic)
    return "#" not in link or link.partition("#")[0] not in source.url  # else it is a place on the listing itself


def _verdict(
    item: Item, stored: StoredItem, source: Source, override: Override | None, now: datetime
) -> tuple[Verdict, str]:
    if source.merge and not stored.listed:
        return "hidden", "no longer published by its source"
    if override:
        return ("hidden", "hidden by an override") if override.hide else ("shown", "")
    awaited: list[str] = []
    if item.status == "processing":
        awaited = ["content", *(name for name in FILLED if not getattr(stored.entry, name))]
    verdict, reason = decide(item, source, now, awaited)
    if verdict == "shown" and item.status != "done" and source.fulltext.on_failure == "drop" and not source.merge:
        # One that has failed for good and left the source is not looked at again on every run.
        hopeless = item.status == "failed" and not stored.listed and not stored.progress.retry_at
        return "hidden" if hopeless else "waiting", "withheld without its full text, under `on_failure: drop`"
    return verdict, reason


def _status(stored: StoredItem, source: Source) -> Status:
    if stored.extracted or not has_page(stored, source):
        return "done"
    return "failed" if stored.progress.gave_up else "processing"


def _merged(stored: StoredItem, source: Source) -> Item:
    entry = stored.entry
    item = Item(
        id=stored.id,
        source=source.name,
        title=entry.title,
        link=stored.progress.link or entry.link or _page_address(source),
        published=entry.published or stored.first_seen,
        updated=entry.updated,
        summary=_filtered(entry.summary, source),
        content=_filtered(entry.content, source),
        author=entry.author,
        contributors=entry.contributors,
        image=entry.image,
        categories=entry.categories,
        enclosures=entry.enclosures,
        fields=entry.fields,
        extensions=entry.extensions,
        status=_status(stored, source),
    )
    if fared := stored.inherited:
        item.status, item.final_url, item.method, item.rule = fared.status, fared.final_url, fared.method, fared.rule
    elif stored.extracted and has_page(stored, source):
        _add_article(item, stored, stored.extracted)
    return item


def _page_address(source: Source) -> str | None:
    return public_address(source.url[0], source.secrets) if source.url else None


def _filtered(html: str | None, source: Source) -> str | None:
    if not html or source.merge or not (source.fulltext.exclude or source.fulltext.include):
        return html
    from feedscrape.article.extraction import filter_content

    return filter_content(html, source)


def _add_article(item: Item, stored: StoredItem, extracted: Extracted) -> None:
    article, own = extracted.article, item.content or item.summary or ""
    item.final_url = extracted.final_url
    if extracted.media and all(file.url != extracted.media.url for file in item.enclosures):
        item.enclosures = [*item.enclosures, extracted.media]
    # HTML is never shorter than its text, which saves parsing every summary.
    if article.html and (len(own) <= extracted.length or len(html_to_text(own)) <= extracted.length):
        item.content, item.method, item.rule = article.html, extracted.trace.method, extracted.trace.rule
    elif extracted.length < _PICTURE_PAGE and not _IMAGE.search(own) and (images := _IMAGE.findall(article.html)):
        item.content = "".join(f"<p>{image}</p>" for image in images) + own
    for name in FILLED:
        value = getattr(article, name)
        if value and (name in extracted.overwrite or not getattr(stored.entry, name)):
            setattr(item, name, escape(value, quote=False) if name == "summary" else value)


def _override_for(stored: StoredItem, item: Item, source: Source) -> Override | None:
    if not source.overrides:
        return None
    if stored.id in source.overrides:
        return source.overrides[stored.id]
    links = {canonical(link) for link in (stored.entry.link, stored.progress.link, item.final_url) if link}
    return next((override for key, override in source.overrides.items() if canonical(key) in links), None)


def _apply(override: Override, item: Item, source: Source) -> None:
    for name, value in override:
        if name != "hide" and value is not None:
            setattr(item, name, value)
    if item.published.tzinfo is None:
        item.published = item.published.replace(tzinfo=ZoneInfo(source.timezone))
    if override.content is not None:
        item.method = item.rule = None
