"""Reads a page that is no feed: JSON, XML or HTML."""

import re
from contextlib import suppress
from functools import partial
from typing import Any

from feedscrape.config.models import Records, Source
from feedscrape.items import Listing, Page, Problem, ReadError
from feedscrape.markup.dates import DateContext
from feedscrape.markup.parsing import Element, decode
from feedscrape.markup.selectors import Spec
from feedscrape.readers import failures, jsondata, sitemaps, webpage, xmldata
from feedscrape.readers.attempt import Attempt
from feedscrape.readers.healing import holds_known, read_and_heal
from feedscrape.readers.suggest import describe_reading
from feedscrape.readers.table import Table, blamed_on, field_table

# JSONP's callback, and the prefixes that stop a script tag from running an answer.
_JSON_WRAPPING = re.compile(
    r"\s*(?:\)\]\}',?|while\(1\);|for ?\(;;\);|(?:/\*\*/)?\s*(?:var )?[\w$.]+\s*[(=])\s*(?=[{\[])"
)
_FIRST_TAG = re.compile(r"(?>\s+|<\?.*?>|<!--.*?-->|<!(?!--)(?:[^\[>]|\[.*?\])*+>)*+<([^\s/>]+)", re.S)
_HTML_SIGN = re.compile(r"<(?:!doctype html|html|head|body)[\s>]", re.I)
_HTML_OPENERS = re.compile(
    r"a|article|b|base|br|center|div|dl|font|form|h[1-6r]|head|header|html|body|img|li|link|main|meta|nav|ol|p|pre"
    r"|script|section|span|style|table|tbody|title|tr|ul",
    re.I,
)


def scrape(page: Page, source: Source, context: DateContext, known: frozenset[str], was: str | None) -> Attempt:
    text = decode(page).lstrip("\ufeff")
    with blamed_on(source):
        if (data := _json_in(text)) is not None:
            attempt = Attempt(_read_json(data, page.url, source, context, known))
        elif (root := _xml_in(text)) is not None:
            attempt = Attempt(_read_xml(root, page.url, source, context, known))
        else:
            attempt = _read_html(text, page, source, context, known)
    failures.check(attempt.listing, page, source, known, was)
    return attempt


def _json_in(text: str) -> Any:
    if _JSON_WRAPPING.match(text):
        return jsondata.load_within(text)
    if not re.match(r"\s*[{\[]", text):
        return None
    try:
        return jsondata.load(text)
    except ValueError as error:
        if _HTML_SIGN.search(text):
            return None
        raise ReadError(Problem("unreadable", f"The answer is broken JSON: {error}", level="failed")) from None


def _xml_in(text: str) -> Element | None:
    first = _FIRST_TAG.match(text)
    if not first or first[1].lower() == "html":
        return None
    if not first[0].lstrip().startswith("<?xml") and (
        _HTML_OPENERS.fullmatch(first[1]) or _HTML_SIGN.search(text, 0, 4096)
    ):
        return None
    return xmldata.parse_xml(text)


def _read_json(data: Any, base: str, source: Source, context: DateContext, known: frozenset[str]) -> Listing:
    def read(start: Spec | None, table: Table) -> Attempt:
        listing = jsondata.read_json(data, start, table, base, context)
        return Attempt(listing, lambda: {"start": jsondata.guess_list(data)[0]})

    listing = read_and_heal(read, source, known)
    if not (records := source.records or Records()).embedded:
        listing.next_page = jsondata.next_page(data, records.next_page, base)
    return listing


def _read_xml(root: Element, base: str, source: Source, context: DateContext, known: frozenset[str]) -> Listing:
    records = source.records or Records()
    if root.tag == "sitemapindex" or (root.tag in sitemaps.ROOTS and records.start is None):
        return sitemaps.read_sitemap(root, field_table(source), base, context)

    def read(start: Spec | None, table: Table) -> Attempt:
        listing = xmldata.read_xml(root, start, table, base, context)
        return Attempt(listing, lambda: {"start": f"<{str(xmldata.guess_starts(root)[0].tag).rpartition('}')[2]}>"})

    listing = read_and_heal(read, source, known)
    listing.next_page = xmldata.next_page(root, records.next_page, base)
    return listing


def _read_html(text: str, page: Page, source: Source, context: DateContext, known: frozenset[str]) -> Attempt:
    records = source.records or Records()
    reopen = partial(webpage.open_document, text, page.url, context)
    document = reopen()
    if records.embedded:
        return Attempt(_read_embedded(document, records, source, known))
    following = webpage.next_page(document, records.next_page)
    attempts: list[Attempt] = []

    def read(start: Spec | None, table: Table) -> Attempt:
        own = reopen() if attempts else document  # reading may move elements
        reading = webpage.read_document(own, start, table)

        def selectors() -> dict[str, Any] | None:
            return describe_reading(own, webpage.read_starts(own, reading.starts, {}) if table else reading, reopen)

        attempts.append(Attempt(reading.listing, selectors))
        return attempts[-1]

    listing = read_and_heal(read, source, known)
    if not listing.entries and records.start is None and not records.fields:
        listing.entries, listing.hits = (found := webpage.read_scripts(document)).entries, found.hits
    listing.next_page = following
    return Attempt(listing, attempts[0].selectors)


def _read_embedded(document: webpage.Document, records: Records, source: Source, known: frozenset[str]) -> Listing:
    assert records.embedded
    found = jsondata.embedded(records.embedded, document.root)
    listing = Listing("json")
    data: Any = None
    for data in [*found, found] if len(found) > 1 else found:  # one script of several, or one record in each
        listing = _read_json(data, document.base, source, document.context, known)
        if len(listing.entries) > (len(found) > 1 and records.start is None):
            break
    if not found and known and holds_known(healed := webpage.read_document(document, None, {}).listing, known):
        text = f"{source.where('records', 'embedded')}: `embedded` finds no JSON; the records were found in the HTML"
        listing = healed
        listing.problems.append(Problem("stale-start", text, "Remove the `records` section to keep it so."))
    listing.channel = document.channel
    if records.next_page and found:
        with suppress(ValueError):  # it may be meant for the page, and not for its data
            listing.next_page = jsondata.next_page(data, records.next_page, document.base)
        with suppress(ValueError):
            listing.next_page = listing.next_page or webpage.next_page(document, records.next_page)
    return listing
