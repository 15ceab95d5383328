"""RSS 0.9x, 1.0 and 2.0 and Atom, through feedparser."""

import re
from io import BytesIO
from typing import Any

import feedparser

from feedscrape.items import Channel, Entry, Listing, Problem, ReadError
from feedscrape.markup.dates import DateContext
from feedscrape.markup.links import is_on_web, resolved
from feedscrape.markup.parsing import html_to_text
from feedscrape.readers.feeds import values
from feedscrape.readers.feeds.media import extend_channel, extend_entry
from feedscrape.readers.feeds.outline import LIFTED, OWN_ID, PERMALINK, outline

Parsed = dict[str, Any]  # feedparser's results, without the aliases and warnings of its own kind of dictionary

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w.-]++")


def read_xml_feed(text: str, address: str, context: DateContext) -> Listing:
    document = outline(text)
    values.check_count(document.entries)
    if document.cut_off and not document.entries:
        raise ReadError(Problem("feed-cut-off", "The feed breaks off before its first entry ends", level="failed"))
    parsed = _parse(document.xml, address)
    head = dict(parsed["feed"])
    is_atom = parsed.get("version", "").startswith("atom")
    listing = Listing("feed", _channel(head, address, is_atom))
    extend_channel(listing.channel, _runs(head, document.runs), address)
    dates = []
    for item in map(dict, parsed["entries"]):
        entry = _entry(item, listing.channel, address, is_atom)
        extend_entry(entry, _runs(item, document.runs), address)
        printed = (_string(item, "published") or _string(item, "created"), _string(item, "updated"))
        if entry != Entry() or any(printed):
            if is_atom:  # an Atom feed's author is that of every entry that names none
                entry.author = entry.author or listing.channel.author
            listing.entries.append(entry)
            dates.append(printed)
    values.set_dates(listing, dates, context)
    if document.cut_off:
        cause = f"The feed breaks off after {len(listing.entries)} entries, and the rest of it is missing"
        listing.problems.append(Problem("feed-cut-off", cause))
    if _is_garbled(text):
        advice = "Name its encoding, such as `http: {encoding: cp1252}`."
        listing.problems.append(Problem("feed-encoding", "The feed is not in the encoding that it declares", advice))
    return listing


def _is_garbled(text: str) -> bool:
    """Whether most letters beyond ASCII could not be decoded. A few are only a summary cut in mid-letter."""
    lost = text.count("\ufffd")
    return lost > 2 and 2 * lost > len(text) - len(text.encode("ascii", "ignore"))


def _parse(xml: str, address: str) -> Parsed:
    headers = {"content-type": "application/xml; charset=utf-8"}
    # A base slows every tag down; but without one, an entry's xml:base stays in force for the entries after it.
    if "xml:base" in xml and is_on_web(address):
        headers["content-location"] = address
    try:
        result = feedparser.parse(
            BytesIO(xml.encode()), response_headers=headers, resolve_relative_uris=False, sanitize_html=False
        )
    except (ArithmeticError, AssertionError, AttributeError, LookupError, NameError, TypeError, ValueError) as error:
        raise ReadError(
            Problem("feed-unreadable", f"The feed is too broken to read ({error!r})", level="failed")
        ) from error
    return dict(result)


def _runs(parsed: Parsed, runs: list[str]) -> list[str]:
    numbers = (key.removeprefix(LIFTED) for key in parsed if key.startswith(LIFTED))
    return [runs[int(number)] for number in numbers if number.isdecimal() and int(number) < len(runs)]


def _channel(head: Parsed, address: str, is_atom: bool) -> Channel:
    image = head.get("image")
    return Channel(
        title=_title(head, "title", is_atom),
        description=_title(head, "subtitle", is_atom),
        link=resolved(_link(head), address),
        language=_string(head, "language"),
        author=_author(head),
        image=resolved(
            (isinstance(image, dict) and _string(image, "href")) or _string(head, "logo") or _string(head, "icon"),
            address,
        ),
    )


def _entry(item: Parsed, channel: Channel, address: str, is_atom: bool) -> Entry:
    permalink = _string(item, PERMALINK)
    link = resolved(_link(item), address)
    # A guid is the entry's address unless it says otherwise, but many are only ids.
    if not link and permalink and is_on_web(permalink):
        link = permalink
    base = values.content_base(link, channel.link, address)
    # feedparser copies content into `summary`, but not into `summary_detail`.
    summary = _html(item.get("summary_detail"), base, address)
    content = max(_several(item, "content"), key=_richness, default=None)
    files = [link for link in _several(item, "links") if link.get("rel") == "enclosure"]
    enclosures = [values.enclosure(file.get("href"), file.get("type"), file.get("length"), address) for file in files]
    body = _html(content, base, address)
    if (
        not is_atom
        and body
        and summary
        and content
        and content.get("type") == "text/plain"
        and len(body) < len(summary)
    ):
        body = None  # feedparser takes any second description, however deeply nested, for the content
    entry = Entry(
        id=permalink or _string(item, OWN_ID) or _string(item, "id"),
        title=_title(item, "title", is_atom),
        link=link,
        summary=summary,
        content=body,
        author=_author(item),
        contributors=_names(_several(item, "contributors")),
        categories=_distinct([tag.get("label") or tag.get("term") for tag in _several(item, "tags")]),
        enclosures=list({file.url: file for file in enclosures if file}.values()),
    )
    entry.image = next((file.url for file in entry.enclosures if (file.type or "").startswith("image/")), None)
    return entry


def _string(parsed: Parsed, key: str) -> str | None:
    value = parsed.get(key)
    return values.line(value) if isinstance(value, str) else None


def _several(parsed: Parsed, key: str) -> list[Parsed]:
    """A feed's own element named `links` or `authors` replaces feedparser's list of that name with its text."""
    value = parsed.get(key)
    return value if isinstance(value, list) else []


def _richness(content: Parsed) -> tuple[bool, int]:
    return "html" in content.get("type", ""), len(content["value"])


def _link(parsed: Parsed) -> str | None:
    """The first alternate link, a web page for choice. Never the feed's own address or its hub."""
    links = [link for link in _several(parsed, "links") if link.get("rel") == "alternate" and link.get("href")]
    best = max(links, key=lambda link: "html" in link.get("type", ""), default=None)
    return best["href"] if best else _string(parsed, "link")


def _title(parsed: Parsed, key: str, is_atom: bool) -> str | None:
    detail = parsed.get(f"{key}_detail") or {}
    text = parsed.get(key)  # the detail's own value may be that of a nested element, such as an author's job title
    if not isinstance(text, str):
        return None
    if detail.get("type") == "application/xhtml+xml":
        return values.line(html_to_text(text))
    return values.line(text) if is_atom and detail.get("type") == "text/plain" else values.plain_text(text)


def _html(detail: Parsed | None, base: str, address: str) -> str | None:
    media_type = detail.get("type", "text/html") if detail else ""
    if not detail or not media_type.endswith(("html", "xml", "plain", "markdown")):
        return None
    html = detail["value"] if media_type.endswith("ml") else values.loose_html(detail["value"])
    stated = resolved(detail.get("base"), address)
    return values.placed(html, stated if stated and stated != address else base)


def _author(parsed: Parsed) -> str | None:
    names, text = _names(_several(parsed, "authors")), _string(parsed, "author") or ""
    if len(names) <= 1 and _EMAIL.search(text):  # feedparser mangles the name beside an address with a long ending
        return values.plain_text(_EMAIL.sub("", text).strip(" ()<>")) or text
    return ", ".join(names) or values.plain_text(text)


def _names(people: list[Parsed]) -> list[str]:
    return _distinct([person.get("name") for person in people])


def _distinct(texts: list[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(values.plain_text, texts))))
