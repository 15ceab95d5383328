"""What iTunes and Media RSS elements add to an entry or a channel."""

from feedscrape.items import Channel, Entry
from feedscrape.markup.extensions import (
    ADDRESS_ATTRIBUTES,
    is_image,
    parse_extensions,
    text_of,
    write_extensions,
)
from feedscrape.markup.links import resolved
from feedscrape.markup.parsing import Element
from feedscrape.readers.feeds.values import enclosure, loose_html, placed, plain_text

Found = dict[str, list[Element]]  # by name, in document order


def extend_entry(entry: Entry, runs: list[str], base: str) -> None:
    """Keep the elements, and fill from them the fields that the entry left empty."""
    entry.extensions, found = _read(runs, base)
    entry.title = entry.title or plain_text(_text(found, "itunes:title", "media:title"))
    entry.author = entry.author or plain_text(_text(found, "itunes:author"))
    entry.image = entry.image or _image(found)
    # Beside an article, Media RSS describes a picture and not the entry.
    summaries = ("itunes:summary",) if entry.content else ("itunes:summary", "media:description", "itunes:subtitle")
    if not entry.summary and (text := _text(found, *summaries)):
        entry.summary = placed(loose_html(text), base)
    if not entry.enclosures and (files := [node for node in found.get("media:content", ()) if _is_playable(node)]):
        best = max(files, key=lambda node: node.get("isDefault") == "true")  # they are one recording in several sizes
        if file := enclosure(best.get("url"), best.get("type"), best.get("fileSize"), base):
            entry.enclosures.append(file)


def extend_channel(channel: Channel, runs: list[str], base: str) -> None:
    channel.extensions, found = _read(runs, base)
    channel.author = plain_text(_text(found, "itunes:author")) or channel.author
    channel.description = channel.description or plain_text(_text(found, "itunes:summary", "itunes:subtitle"))
    channel.image = channel.image or _image(found)


def _read(runs: list[str], base: str) -> tuple[list[str], Found]:
    found: Found = {}

    def note(name: str, element: Element) -> bool:
        if name == "itunes:image" and not element.get("href"):  # often written as text, or like a thumbnail
            element.set("href", element.attrib.pop("url", "") or text_of(element))
            element.text = None
        for key in ADDRESS_ATTRIBUTES.intersection(element.keys()):
            element.set(key, resolved(element.get(key), base) or "")
        found.setdefault(name, []).append(element)
        return True

    return write_extensions(parse_extensions(runs), note) if runs else [], found


def _text(found: Found, *names: str) -> str | None:
    return next(filter(None, (text_of(node) for name in names for node in found.get(name, ()))), None)


def _image(found: Found) -> str | None:
    for name in ("media:thumbnail", "media:content", "itunes:image"):
        # WordPress lists the author's avatar among the media.
        pictures = [node for node in found.get(name, ()) if is_image(node) and "/avatar/" not in node.get("url", "")]
        if pictures:
            widest = max(pictures, key=_width) if name == "media:thumbnail" else pictures[0]
            return widest.get("url") or widest.get("href") or None
    return None


def _width(node: Element) -> int:
    width = node.get("width", "")
    return int(width) if width.isdecimal() and len(width) < 6 else 0


def _is_playable(node: Element) -> bool:
    return node.get("type", node.get("medium", "")).startswith(("audio", "video"))
