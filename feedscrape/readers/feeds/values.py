"""Turning what any kind of feed says into an entry's fields."""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import escape, unescape

from feedscrape import limits
from feedscrape.article.media import repair_media
from feedscrape.items import Enclosure, Listing, Problem, ReadError
from feedscrape.markup.addresses import host_of
from feedscrape.markup.dates import DateContext, ambiguity_problem, read_dates
from feedscrape.markup.links import resolved, rewrite_addresses
from feedscrape.markup.parsing import html_to_text, inner_html, one_line, parse_fragment, printable

# Only these mark a title as HTML: "Using <dialog>" and "Vec<T>" are text.
_FORMATTING = re.compile(r"</(?:a|b|cite|code|div|em|font|h\d|i|p|small|span|strong|su[bp]|u)>|<br ?/>|<img\s", re.I)
_REFERENCE = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|\w+);")
# Begins with "=" so that the search skips ahead quickly.
_RELATIVE = re.compile(
    r"""=(?:(?<=srcset=)|(?:(?<=href=)|(?<=src=)|(?<=poster=)|(?<=cite=)|(?<=data=)|(?<=\s=))"""
    r"""\s*+["']?+(?!https?://|mailto:|#|data:))""",
    re.I,
)
_LAZY_MARKS = ("<noscript", "data-src", "data-lazy", "data-original")


def line(text: str | None) -> str | None:
    return one_line(printable(text or "")) or None


def plain_text(text: str | None) -> str | None:
    """A title or a name, from a field that some feeds fill with text and others with HTML."""
    if text and _FORMATTING.search(text):
        return line(html_to_text(text))
    return unescaped(text)


def unescaped(text: str | None) -> str | None:
    """Text that its feed escaped once too often."""
    return line(_REFERENCE.sub(lambda reference: unescape(reference[0]), text or ""))


def text_as_html(text: str) -> str:
    paragraphs = re.split(r"\n\s*\n", escape(text.strip(), quote=False))
    if len(paragraphs) == 1 and "\n" not in paragraphs[0]:
        return paragraphs[0]
    return "".join("<p>{}</p>".format(paragraph.replace("\n", "<br>")) for paragraph in paragraphs)


def loose_html(text: str) -> str:
    """HTML, from a field that should hold text and often holds HTML."""
    return text if _FORMATTING.search(text) else text_as_html(text)


def content_base(link: str | None, site: str | None, address: str) -> str:
    """What an entry's relative addresses were written for: its own page, unless that is on someone else's site."""
    if link and (site is None or host_of(link) in {host_of(site), host_of(address)}):
        return link
    return site or address


def placed(html: str | None, base: str) -> str | None:
    """HTML with absolute addresses, and its lazily loaded images in place."""
    if not html or not html.strip():
        return None
    lazy = any(mark in html for mark in _LAZY_MARKS)
    if not lazy and not _RELATIVE.search(html):
        return html
    root = parse_fragment(html)
    if lazy:
        repair_media(root)
    rewrite_addresses(root, lambda _, address: address if address.startswith("#") else resolved(address, base))
    return inner_html(root)


def enclosure(address: str | None, media_type: str | None, length: object, base: str) -> Enclosure | None:
    url = resolved(address, base)
    size = re.fullmatch(r"\s*(\d{1,18})\s*", str(length))
    return Enclosure(url, line(media_type), (int(size[1]) or None) if size else None) if url else None


def check_count(entries: int) -> None:
    if entries > limits.ENTRIES:
        text = f"The feed has {entries:,} entries, and the limit is {limits.ENTRIES:,}"
        raise ReadError(Problem("too-many-entries", text, "Use an address that lists fewer.", "failed"))


def set_dates(listing: Listing, printed: Sequence[tuple[str | None, str | None]], context: DateContext) -> None:
    """Give each entry its (published, updated) dates, read together so that they settle each other's order."""
    context = replace(context, language=context.language or listing.channel.language)
    texts = [text for pair in printed for text in pair]
    readings = read_dates(texts, context)
    for entry, published, updated in zip(listing.entries, readings[::2], readings[1::2], strict=True):
        if first := published if published and published.value else updated:
            entry.published, entry.relative_date = first.value, first.relative
        if updated and not updated.relative:
            entry.updated = updated.value
    unsettled = (text for text, reading in zip(texts, readings, strict=True) if reading and reading.ambiguous)
    if example := next(unsettled, None):
        listing.problems.append(ambiguity_problem(example))
