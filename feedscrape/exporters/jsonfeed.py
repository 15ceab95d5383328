"""JSON Feed 1.1, and the way back: a published file holds enough to publish its items again."""

import json
from datetime import datetime
from html import escape
from typing import Any

from pydantic_core import to_json

from feedscrape.items import Channel, Enclosure, Feed, Item
from feedscrape.markup.parsing import html_to_text

Object = dict[str, Any]

VERSION = "https://jsonfeed.org/version/1.1"


def write(feed: Feed) -> bytes:
    """Expects a prepared feed."""
    channel = feed.channel
    document = _present(
        version=VERSION,
        title=channel.title,
        home_page_url=channel.link,
        feed_url=feed.addresses.get("json"),
        description=channel.description,
        icon=channel.image,
        authors=_authors(channel.author),
        language=channel.language,
        _feedscrape=_present(extensions=channel.extensions),
    )
    # One item a line reads and compares well.
    items = b",\n".join(to_json(item_json(item)) for item in feed.items)
    return b'%s,"items":[\n%s\n]}\n' % (to_json(document)[:-1], items)


def item_json(item: Item) -> Object:
    """Expects a prepared item."""
    summary = html_to_text(item.summary or "")
    own = {"status": item.status, "final_url": item.final_url, "method": item.method, "rule": item.rule}
    # The summary's HTML is repeated only where neither the plain summary nor the content gives it back.
    lost = item.summary != (escape(summary, quote=False) or None)
    return {
        **_present(id=item.id, url=item.link, title=item.title),
        "content_html": item.content or "",
        **_present(
            summary=summary,
            image=item.image,
            date_published=item.published.isoformat(),
            date_modified=item.updated and item.updated.isoformat(),
            authors=_authors(item.author),
            tags=item.categories,
            attachments=[
                _present(url=file.url, mime_type=file.type, size_in_bytes=file.length) for file in item.enclosures
            ],
        ),
        "_feedscrape": {
            **own,
            "fields": item.fields | _present(contributors=item.contributors),
            **_present(
                summary_is_content=lost and item.summary == item.content,
                summary_html=lost and item.summary != item.content and item.summary,
                extensions=item.extensions,
                restore=item.restore,
            ),
        },
    }


def read_items(data: bytes, source: str) -> tuple[Channel, list[Item]]:
    """The channel and items of a file that `write` made. Raises ValueError for any other."""
    try:
        document = json.loads(data)
        channel = Channel(
            title=document["title"],
            description=document.get("description"),
            link=document.get("home_page_url"),
            language=document.get("language"),
            author=_author(document),
            image=document.get("icon"),
            extensions=document.get("_feedscrape", {}).get("extensions", []),
        )
        return channel, [_item(item, source) for item in document["items"]]
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise ValueError(f"not a JSON feed that feedscrape wrote ({error!r})") from None


def _item(item: Object, source: str) -> Item:
    own = item["_feedscrape"]
    fields = dict(own["fields"])
    summary = own.get("summary_html") or escape(item.get("summary", ""), quote=False) or None
    return Item(
        id=item["id"],
        source=source,
        title=item.get("title"),
        link=item.get("url"),
        published=datetime.fromisoformat(item["date_published"]),
        updated=datetime.fromisoformat(item["date_modified"]) if "date_modified" in item else None,
        summary=item["content_html"] if own.get("summary_is_content") else summary,
        content=item["content_html"] or None,
        author=_author(item),
        contributors=fields.pop("contributors") if isinstance(fields.get("contributors"), list) else [],
        image=item.get("image"),
        categories=item.get("tags", []),
        enclosures=[
            Enclosure(file["url"], file["mime_type"], file.get("size_in_bytes")) for file in item.get("attachments", ())
        ],
        fields=fields,
        extensions=own.get("extensions", []),
        status=own["status"],
        final_url=own["final_url"],
        method=own["method"],
        rule=own["rule"],
        restore=own.get("restore", {}),
    )


def _present(**members: Any) -> Object:
    return {key: value for key, value in members.items() if value}


def _authors(name: str | None) -> list[Object]:
    return [{"name": name}] if name else []


def _author(parent: Object) -> str | None:
    return str(parent["authors"][0]["name"]) if "authors" in parent else None
