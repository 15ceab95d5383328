"""Building the index files as trees, so that text can never become markup.

A template engine would take longer to load than a small run takes to write all four files.
"""

import re
from datetime import UTC, date, datetime

from lxml.builder import E, ElementMaker

from feedscrape.config.secrets import redact
from feedscrape.markup.links import is_on_web, safe_address
from feedscrape.markup.parsing import Element, printable

Child = Element | str | None

_MAKE = ElementMaker(makeelement=E("owner").makeelement)  # in one document, where `E` would make one for each element


def shown(text: str) -> str:
    """Without the characters that XML forbids, and without the passwords of addresses."""
    text = text if text.isprintable() else printable(text)
    return redact(text, {}) if "@" in text else text


def tag(name: str, /, *children: Child, **attributes: str | None) -> Element:
    """`tag("p.note", "text", aria_label="…")`. Children and attributes that are None are left out."""
    name, *classes = name.split(".")
    element: Element = _MAKE(
        name, *[shown(each) if isinstance(each, str) else each for each in children if each is not None]
    )
    if classes:
        element.set("class", " ".join(classes))
    for key, value in attributes.items():
        if value is not None:
            element.set(key.replace("_", "-"), shown(value))
    return element


def web_address(address: str | None) -> str | None:
    address = safe_address(address)
    return address if address and is_on_web(address) else None


def link(text: str, address: str | None) -> Element:
    """A link to a site; only text, unless the address is on the web."""
    href = web_address(address)
    return tag("a" if href else "span", text, href=href, dir="auto")


def with_code(text: str) -> list[Child]:
    """The parts of a message, with those between backticks as code."""
    parts = text.split("`")
    if len(parts) % 2 == 0:
        parts[-2:] = ["`".join(parts[-2:])]
    return [tag("code", part) if index % 2 else part for index, part in enumerate(parts)]


def sentence(text: str) -> str:
    """With a capital, unless it begins with an address or a name."""
    return text[0].upper() + text[1:] if re.match("(?:the|an?|its|no|nothing|published|unexpected) ", text) else text


def day_name(day: date, today: date | None = None) -> str:
    """Such as "5 Jan 2026"; without the year if it is today's."""
    name = f"{day.day} {day:%b}"
    return name if today and day.year == today.year else f"{name} {day.year}"


def time_tag(moment: datetime, today: date) -> Element:
    moment = moment.astimezone(UTC)
    return tag("time", f"{day_name(moment, today)}, {moment:%H:%M}", datetime=moment.isoformat(timespec="minutes"))
