"""What notifications say. They wait in the store's outbox until `delivery` sends them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Literal

from feedscrape.config.models import Source
from feedscrape.config.secrets import Secrets, cleaned, redact, repeated_in
from feedscrape.digests import digest
from feedscrape.items import Channel, Item
from feedscrape.markup.links import safe_address
from feedscrape.markup.parsing import html_to_text, parse_fragment, printable
from feedscrape.reporting.standing import HEADLINES
from feedscrape.reporting.terminal import counted, plain, shorten
from feedscrape.store.state import Event, Health, Message

_SUBJECT = 200  # characters
_EXCERPT = 300  # characters of a summary in an email
_DIGEST_LINES = 50
_SEEN = "\n\nSeen "
_HEADLINES_OF_SEVERAL = {"ok": "work again", "degraded": "are degraded", "failed": "have failed"}


def addressed(
    source: str,
    channel: Literal["webhook", "email", "failures"],
    targets: Sequence[str],
    subject: str,
    body: str,
    now: datetime,
) -> list[Message]:
    """A message for each address, in their order."""
    keys = tuple(map(digest, targets))
    return [Message(source, channel, key, slot, subject, body, now, peers=keys) for slot, key in enumerate(keys)]


def item_messages(
    source: Source, channel: Channel, items: Sequence[Item], now: datetime, secrets: Secrets
) -> Iterator[Message]:
    """`items` come newest first; a webhook gets them oldest first."""
    for item in reversed(items) if source.notify.webhook else ():
        delivery = digest(source.name, item.id)
        payload = {"delivery_id": delivery} | _without(secrets, _payload(source, channel, item))
        body = printable(json.dumps(payload, ensure_ascii=False))
        yield from addressed(source.name, "webhook", source.notify.webhook, delivery, body, now)
    if source.notify.email:
        mentions = _without(secrets, [_mention(item) for item in items])
        count = counted(len(items), "new item")
        subject = _without(secrets, f"{channel.title}: {(len(items) == 1 and items[0].title) or count}")
        body = "\n\n".join(
            "\n".join(filter(None, (_line(title, _SUBJECT), link, _line(summary, _EXCERPT))))
            for title, link, summary in mentions
        )
        yield from addressed(source.name, "email", source.notify.email, _line(subject, _SUBJECT), body or count, now)


def _without(secrets: Secrets, value: Any) -> Any:
    """JSON data, less what a feed would be made private for. A host from the environment stays, or links break."""
    if not secrets:
        return value
    return cleaned(value, lambda text: redact(text, repeated_in([text.encode("utf-8", "ignore")], secrets)))


def _payload(source: Source, channel: Channel, original: Item) -> dict[str, Any]:
    from feedscrape.article.finishing import finish
    from feedscrape.exporters.preparing import prepare

    # Without a method, the content gets no comment that names it.
    item = prepare(replace(original, method=None), clean=True, images=source.output.images)
    return {
        "source": {"name": source.name, "title": channel.title, "link": safe_address(channel.link)},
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
            "content": original.content or original.summary or "",
            "content_clean": item.content or "",
            "content_text": finish(parse_fragment(item.content or ""), "", None)[1],
        },
    }


def _mention(item: Item) -> list[str]:
    return [item.title or "", safe_address(item.link) or "", html_to_text(item.summary or item.content or "")]


def _line(text: str, width: int) -> str:
    return shorten(plain(printable(text)), width)


def failure_messages(name: str, targets: Sequence[str], health: Health, causes: str, now: datetime) -> list[Message]:
    # It names its time, since it may be delivered much later.
    body = f"{plain(redact(causes, {}))}{_SEEN}{now.astimezone(UTC):%Y-%m-%d %H:%M} UTC."
    messages = addressed(name, "failures", targets, f"feedscrape: {name} {HEADLINES[health]}", body, now)
    return [replace(message, health=health) for message in messages]


def joined(messages: Sequence[Message]) -> Message:
    """One run's breakages, or its recoveries, as one message. The names come first, since a service may cut it."""
    first, healths = messages[0], {message.health for message in messages}
    if len(messages) == 1:
        return first
    parts = [", ".join(message.source for message in messages)]
    if first.health != "ok":
        parts += [f"{each.source}: {each.body.rpartition(_SEEN)[0]}" for each in messages]
    headline = _HEADLINES_OF_SEVERAL[first.health] if first.health and len(healths) == 1 else "have problems"
    body = "\n\n".join(parts) + _SEEN + first.body.rpartition(_SEEN)[2]
    return replace(first, subject=f"feedscrape: {len(messages)} sources {headline}", body=body)


def digest_text(events: Sequence[Event]) -> tuple[str, str]:
    """The subject and body of a daily digest of failed extractions and deliveries."""
    lines = [plain(redact(f"{event.source}: {event.text}", {})) for event in events[:_DIGEST_LINES]]
    if len(events) > _DIGEST_LINES:
        lines.append(f"and {len(events) - _DIGEST_LINES} more; see `feedscrape events`")
    counts = ((sum(event.kind == f"{kind}-failed" for event in events), kind) for kind in ("extraction", "delivery"))
    tally = (counted(count, f"{kind} failure") for count, kind in counts if count)
    return f"feedscrape digest: {', '.join(tally)}", "\n".join(lines)
