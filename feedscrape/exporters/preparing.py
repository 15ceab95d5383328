"""Making items and channels safe and complete, once for every format. Preparing twice changes nothing."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from mimetypes import MimeTypes

from feedscrape.items import Channel, Enclosure, Feed, Item
from feedscrape.markup.extensions import ADDRESS_ATTRIBUTES, is_image, parse_extensions, text_of, write_extensions
from feedscrape.markup.links import safe_address, srcset_candidates
from feedscrape.markup.parsing import Element, one_line, printable
from feedscrape.markup.sanitize import sanitize

_SHOWN_AS_HTML = frozenset({"itunes:summary", "itunes:subtitle", "media:description", "media:text"})
_TAG = re.compile(r"<[a-zA-Z/!]")
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+")
_MORE_TYPES = {".m4a": "audio/mp4", ".m4b": "audio/mp4", ".m4v": "video/mp4", ".ogg": "audio/ogg"}
_MORE_TYPES |= {".flac": "audio/flac", ".webp": "image/webp", ".epub": "application/epub+zip"}
_LANGUAGE = re.compile(r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]{2,8})*")
_USER_AND_PASSWORD = re.compile(r"^(https?://)[^/?#]*@", re.I)


def prepare(item: Item, clean: bool = False, images: bool = True, local: bool = False) -> Item:
    """The item as it is published: sanitized, with only safe addresses and characters that XML can hold."""
    link = safe_address(item.link, local=local, link=True)
    final_url = safe_address(item.final_url, local=local)

    def safe(html: str | None) -> str | None:
        return sanitize(html, final_url or link, clean=clean, images=images, local=local) or None if html else None

    summary = safe(item.summary)
    content = safe(item.content) or summary
    rule = _line(item.rule)
    if content and item.method:
        # Two hyphens or a ">" could end the comment.
        name = re.sub(r"(?<=-)-|[<>]", "_", " ".join(filter(None, (item.method, rule))))
        content = f"<!-- feedscrape: {name} -->{content}"
    enclosures = (_enclosure(enclosure, local) for enclosure in item.enclosures)
    return replace(
        item,
        id=_USER_AND_PASSWORD.sub(r"\1", _line(item.id) or ascii(item.id).replace(" ", "_")),
        title=_line(item.title),
        link=link,
        published=_moment(item.published),
        updated=item.updated and _moment(item.updated),
        summary=summary,
        content=content,
        author=_line(item.author),
        contributors=_lines(item.contributors),
        image=safe_address(item.image, local=local) if images else None,
        categories=_lines(item.categories),
        enclosures=[file for file in enclosures if file and (images or not is_picture(file))],
        fields={_field_name(name): printable(value) for name, value in item.fields.items()},
        extensions=_extensions(item.extensions, link, clean, images, local),
        final_url=final_url,
        rule=rule,
    )


def prepare_feed(feed: Feed) -> Feed:
    channel, local = feed.channel, feed.local
    link = safe_address(channel.link, local=local)
    language = _LANGUAGE.fullmatch((channel.language or "").strip().replace("_", "-"))
    addresses = {name: safe_address(address, local=True) for name, address in feed.addresses.items()}
    return replace(
        feed,
        channel=Channel(
            title=_line(channel.title) or _line(feed.name) or "Untitled",
            description=_line(channel.description),
            link=link,
            language=language[0] if language else None,
            author=_line(channel.author),
            image=safe_address(channel.image, local=local) if feed.images else None,
            extensions=_extensions(channel.extensions, link, feed.clean, feed.images, local),
        ),
        items=[prepare(item, feed.clean, feed.images, local) for item in feed.items],
        addresses={name: address for name, address in addresses.items() if address},
    )


def is_picture(enclosure: Enclosure) -> bool:
    return (enclosure.type or "").startswith("image/")


def _line(text: str | None) -> str | None:
    return one_line(printable(one_line(text))) or None if text else None


def _lines(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(_line, texts))))


def _field_name(name: str) -> str:
    """JSON Feed allows no "." and no leading "_" in an extension's keys."""
    return printable(name).replace(".", "_").lstrip("_")


def _moment(moment: datetime) -> datetime:
    """In whole seconds, with an offset in whole minutes, which is all that the formats can say."""
    offset = moment.utcoffset()
    return (moment.astimezone(UTC) if offset and offset.seconds % 60 else moment).replace(microsecond=0)


@cache
def _types_by_suffix() -> dict[str, str]:
    """From Python's own table and not the system's, so that output is the same on any machine."""
    return MimeTypes().types_map[True] | _MORE_TYPES


def _enclosure(enclosure: Enclosure, local: bool) -> Enclosure | None:
    url = safe_address(enclosure.url, local=local, link=True)
    if url is None:
        return None
    stated = _MEDIA_TYPE.match((enclosure.type or "").strip())
    suffix = "." + re.split("[?#]", url)[0].rpartition(".")[2].lower()
    media_type = stated[0].lower() if stated else _types_by_suffix().get(suffix, "application/octet-stream")
    return Enclosure(url, media_type, enclosure.length if enclosure.length and enclosure.length > 0 else None)


def _extensions(pieces: list[str], base: str | None, clean: bool, images: bool, local: bool) -> list[str]:
    def make_safe(name: str, element: Element) -> bool:
        if not images:
            if is_image(element):
                return False
            element.attrib.pop("img", "")
        for key in ADDRESS_ATTRIBUTES.intersection(element.keys()):
            if address := safe_address(element.get(key), local=local, link=True):
                element.set(key, address)
            elif key in {"img", "accountUrl"} or name == "podcast:person":
                del element.attrib[key]
            else:
                return False
        if any(safe_address(address) != address for address, _ in srcset_candidates(element.get("srcset", ""))):
            return False
        if name in _SHOWN_AS_HTML and _TAG.search(text := text_of(element)):
            del element[:]
            element.text = sanitize(text, base, clean=clean, images=images, local=local)
        return True

    return write_extensions(parse_extensions(pieces), make_safe) if pieces else []
