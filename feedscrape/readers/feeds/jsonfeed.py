"""JSON Feed 1 and 1.1. A value of the wrong type costs only its field."""

import json
import re
from typing import Any

from feedscrape.items import Channel, Entry, Listing, Problem, ReadError
from feedscrape.markup.dates import DateContext
from feedscrape.markup.links import resolved
from feedscrape.markup.parsing import printable
from feedscrape.readers.feeds import values

Object = dict[str, Any]

_VERSION = re.compile(r'"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org')


def read_json_feed(text: str, address: str, context: DateContext) -> Listing | None:
    if not _VERSION.search(text):
        return None
    try:
        feed = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise ReadError(Problem("feed-unreadable", f"The JSON feed is broken: {error}", level="failed")) from None
    if "jsonfeed.org" not in (_text(feed, "version") or ""):
        return None
    if not isinstance(feed.get("items"), list):
        raise ReadError(Problem("feed-unreadable", "The JSON feed has no list of `items`", level="failed"))
    items = _objects(feed, "items")
    values.check_count(len(items))
    channel = Channel(
        title=values.line(_text(feed, "title")),
        description=values.line(_text(feed, "description")),
        link=resolved(_text(feed, "home_page_url"), address),
        language=values.line(_text(feed, "language")),
        author=_author(feed),
        image=resolved(_text(feed, "icon") or _text(feed, "favicon"), address),
    )
    listing = Listing("feed", channel, [_entry(item, channel, address) for item in items])
    values.set_dates(
        listing, [(_text(item, "date_published"), _text(item, "date_modified")) for item in items], context
    )
    return listing


def _entry(item: Object, channel: Channel, address: str) -> Entry:
    link = resolved(_text(item, "url") or _text(item, "external_url"), address)
    content = _text(item, "content_html") or values.text_as_html(_text(item, "content_text") or "")
    tags = item["tags"] if isinstance(item.get("tags"), list) else []
    files = (
        values.enclosure(_text(file, "url"), _text(file, "mime_type"), file.get("size_in_bytes"), address)
        for file in _objects(item, "attachments")
    )
    return Entry(
        id=values.line(_text(item, "id")),
        title=values.unescaped(_text(item, "title")),
        link=link,
        summary=values.text_as_html(_text(item, "summary") or "") or None,
        content=values.placed(content, values.content_base(link, channel.link, address)),
        author=_author(item) or channel.author,
        image=resolved(_text(item, "image") or _text(item, "banner_image"), address),
        categories=list(dict.fromkeys(filter(None, (values.line(tag) for tag in tags if isinstance(tag, str))))),
        enclosures=[file for file in files if file],
    )


def _text(parent: Object, key: str) -> str | None:
    value = parent.get(key)
    return printable(str(value)) if type(value) in {str, int, float} else None


def _objects(parent: Object, key: str) -> list[Object]:
    value = parent.get(key)
    return [member for member in (value if isinstance(value, list) else [value]) if isinstance(member, dict) and member]


def _author(parent: Object) -> str | None:
    people = _objects(parent, "authors") or _objects(parent, "author")
    return values.line(", ".join(filter(None, (_text(person, "name") for person in people))) or _text(parent, "author"))
