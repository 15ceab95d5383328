"""What RSS and Atom share: a feedgen generator, and the elements that it cannot write."""

from collections.abc import Callable
from datetime import UTC, datetime
from html import escape

from feedgen.feed import FeedGenerator
from lxml import etree

from feedscrape.items import Feed, Item
from feedscrape.markup.extensions import NAMESPACES, parse_extensions
from feedscrape.markup.parsing import Element, html_to_text

DUBLIN_CORE = "http://purl.org/dc/elements/1.1/"
_NEVER = datetime(1970, 1, 1, tzinfo=UTC)
_TITLE_LENGTH = 80  # characters, for a title made from an item's text


class _Completion:
    """A feedgen extension that hands the root element to a function before it is written."""

    def __init__(self, complete: Callable[[Element], None]) -> None:
        self.extend_rss = self.extend_atom = complete

    def extend_ns(self) -> dict[str, str]:
        return {"dc": DUBLIN_CORE, **NAMESPACES}


def generator(feed: Feed, complete: Callable[[Element], None]) -> FeedGenerator:
    """A generator with what both formats say of a channel. `complete` adds the rest to its root element."""
    result = FeedGenerator()
    result.title(feed.channel.title)
    result.generator("feedscrape")
    result.language(feed.channel.language)
    result.updated(max(map(last_change, feed.items), default=_NEVER))
    result.register_extension("completion", lambda: _Completion(complete))
    return result


def last_change(item: Item) -> datetime:
    return max(item.published, item.updated or item.published)


def stand_in_title(item: Item) -> str:
    text = html_to_text(item.summary or item.content or "")
    if len(text) > _TITLE_LENGTH:
        return text[:_TITLE_LENGTH].rsplit(" ", 1)[0] + "…"
    return text or item.link or "Untitled"


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: str) -> Element:
    element = etree.SubElement(parent, tag, attributes)
    element.text = text
    return element


def add_extensions(parent: Element, extensions: list[str], image: str | None = None) -> None:
    """Append the extension elements, and the lead image as a thumbnail unless they already show it."""
    if image and not any(f'"{escape(image)}"' in piece for piece in extensions):
        add(parent, f"{{{NAMESPACES['media']}}}thumbnail", url=image)
    if extensions:
        parent.extend(parse_extensions(extensions))
