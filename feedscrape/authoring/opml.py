"""Subscription lists: OPML as feed readers export it, which is often not well-formed, and plain lists."""

import re
from dataclasses import dataclass
from pathlib import Path

from feedscrape.items import Page
from feedscrape.markup.parsing import decode, one_line, parse_html
from feedscrape.project import Fatal

_OPML = re.compile(r"<(?:opml|outline)[\s>]", re.IGNORECASE)
_TAG = re.compile(r"<(outline|title)(?=[\s/>])", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Subscription:
    address: str  # as written
    title: str | None = None
    is_feed: bool = False  # or else it may be a page


def read_text(path: Path) -> str:
    try:
        return decode(Page("", path.read_bytes()))
    except OSError as error:
        raise Fatal(f"Cannot read {path}: {error.strerror}.") from None


def is_opml(text: str) -> bool:
    return bool(_OPML.search(text))


def read_opml(text: str) -> list[Subscription]:
    # An HTML parser keeps a bare & in an address, and expands no entity that the file declares. As `input`, an
    # outline has no children to nest too deep; and an empty <title/> would make text of all that follows it.
    root = parse_html(_TAG.sub(lambda tag: "<input" if tag[1].lower() == "outline" else "<meta", text))
    found = []
    for outline in root.iter("input"):
        feed = outline.get("xmlurl", "").strip()
        if address := feed or outline.get("htmlurl", "").strip() or outline.get("url", "").strip():
            title = one_line(outline.get("text") or outline.get("title") or "")
            found.append(Subscription(address, None if "://" in title else title or None, bool(feed)))
    return found


def read_list(text: str) -> list[Subscription]:
    """One address a line, or OPML. `#` begins a comment, and whatever follows an address is ignored."""
    if is_opml(text):
        return read_opml(text)
    lines = (line.split() for line in text.splitlines())
    return [Subscription(words[0].rstrip(",;")) for words in lines if words and not words[0].startswith("#")]
