"""What notifications say. They wait in the store's outbox until `delivery` sends them."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from feedscrape.config.models import Source
from feedscrape.config.secrets import redact
from feedscrape.digests import digest
from feedscrape.items import Channel, Item
from feedscrape.markup.parsing import html_to_text
from feedscrape.store.state import Event, Message

_EXCERPT = 300  # characters of a summary in an email
_DIGEST_LINES = 50


def item_messages(source: Source, channel: Channel, items: Sequence[Item], now: datetime) -> Iterator[Message]:
    """`items` come newest first; a webhook gets them oldest first."""
    for item in reversed(items) if source.notify.webhook else ():
        delivery = digest(source.name, item.id)
        body = json.dumps(_payload(source, channel, item) | {"delivery_id": delivery}, ensure_ascii=False)
        for slot, target in enumerate(source.notify.webhook):
            yield Message(source.name, "webhook", digest(target), slot, delivery, body, now)
    for slot, target in enumerate(source.notify.email):
        news = (
            items[0].title if len(items) == 1 and items[0].title else f"{len(items)} new item{'s' * (len(items) > 1)}"
        )
        subject, body = f"{channel.title}: {news}", "\n\n".join(map(_mention, items))
        subject, body = (redact(text, source.secrets) for text in (" ".join(subject.split())[:200], body))
        yield Message(source.name, "email", digest(target), slot, subject, body, now)


def _payload(source: Source, channel: Channel, item: Item) -> dict[str, Any]:
    from feedscrape.markup.sanitize import sanitize

    content = item.content or item.summary or ""
    return {
        "source": {"name": source.name, "title": channel.title, "link": channel.link},
        "item": {
            "id": item.id,
            "title": item.title,
            "link": item.link,
            "summary": html_to_text(item.summary or ""),
            "author": item.author,
            "published": item.published.isoformat(),
            "updated": item.updated and item.updated.isoformat(),
            "image": item.image,
            "categories": item.categories,
            "enclosures": [{"url": file.url, "type": file.type, "length": file.length} for file in item.enclosures],
            "fields": item.fields,
            "status": item.status,
            "final_url": item.final_url,
            "content": content,
            "content_clean": sanitize(content, item.final_url or item.link, clean=True),
            "content_text": html_to_text(content),
        },
    }


def _mention(item: Item) -> str:
    summary = html_to_text(item.summary or "")
    excerpt = summary if len(summary) <= _EXCERPT else summary[:_EXCERPT].rpartition(" ")[0] + " …"
    return "\n".join(filter(None, (item.title, item.link, excerpt)))


def failure_messages(name: str, targets: Sequence[str], subject: str, body: str, now: datetime) -> Iterator[Message]:
    for slot, target in enumerate(targets):
        yield Message(name, "failures", digest(target), slot, f"feedscrape: {subject}", body, now)


def digest_text(events: Sequence[Event]) -> tuple[str, str]:
    """The subject and body of a daily digest of failed extractions and deliveries."""
    lines = [f"{event.source}: {event.text}" for event in events[:_DIGEST_LINES]]
    if len(events) > _DIGEST_LINES:
        lines.append(f"and {len(events) - _DIGEST_LINES} more; see `feedscrape events`")
    extractions = sum(event.kind == "extraction-failed" for event in events)
    subject = f"feedscrape: failed extractions: {extractions}, failed deliveries: {len(events) - extractions}"
    return subject, "\n".join(lines)
