"""From what a rule matched to a field's value."""

import re
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime

from feedscrape.article.media import repair_media
from feedscrape.article.rules.model import Field, Link
from feedscrape.markup.addresses import destination
from feedscrape.markup.dates import DateContext, read_date
from feedscrape.markup.matching import attribute
from feedscrape.markup.parsing import Element, printable
from feedscrape.markup.selectors import Found, text_of

_BY = re.compile(r"^(?:(?:written|posted|words|story)\s+)?by(?:[:\s]+|(?-i:(?=[A-Z][a-z])))", re.I)
_MOST_TRIED = 20  # matches of one selector
_LONGEST_LINE = 500  # characters; a longer title or byline is a selector that caught too much


@dataclass(frozen=True, slots=True)
class Reader:
    base: str
    dates: DateContext

    def value(self, field: Field | Link, matches: list[Found], *, every: bool = False) -> str | datetime | None:
        matches = matches[:_MOST_TRIED]
        if field == "published":
            readings = (read_date(text, self.dates) for found in matches for text in _date_texts(found) if text)
            return next((reading.value for reading in readings if reading and reading.value), None)
        if field in ("image", "single_page", "next_page"):
            addresses = map(_image if field == "image" else _link, matches)
            return next(filter(None, (destination(address, self.base) for address in addresses)), None)
        texts = [text for text in map(_text, matches) if text and (field == "summary" or len(text) <= _LONGEST_LINE)]
        if field == "author":
            texts = list(filter(None, (_BY.sub("", text).strip(" ,") for text in texts)))
        return ", ".join(dict.fromkeys(texts if every else texts[:1])) or None


def _text(found: Found) -> str:
    if not isinstance(found, str) and found.tag == "meta":
        found = attribute(found, "content") or ""
    return printable(text_of(found))


def _date_texts(found: Found) -> list[str | None]:
    if isinstance(found, str):
        return [found]
    inner = (time.get("datetime") for time in found.iter("time"))
    return [found.get("datetime"), attribute(found, "content"), *inner, text_of(found), found.get("title")]


def _link(found: Found) -> str | None:
    if isinstance(found, str):
        return found
    near = (found, *found.iterdescendants("a"), *found.iterancestors("a"))
    return next(filter(None, (node.get("href") for node in near)), None)


def _image(found: Found) -> str | None:
    if isinstance(found, str):
        return found
    holder: Element = found.makeelement("div")
    holder.append(deepcopy(found))
    repair_media(holder)
    sources = (image.get("src") for image in holder.iter("img"))
    return next(filter(None, sources), None) or attribute(found, "content") or found.get("href") or found.get("poster")
