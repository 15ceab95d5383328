"""Refuses a page that is no listing, and says why."""

import re

from feedscrape.config.models import Records, Source
from feedscrape.fetching.challenges import challenge
from feedscrape.items import Listing, Page, Problem, ReadError
from feedscrape.markup.parsing import decode, parse_html, visible_text
from feedscrape.markup.selectors import describe
from feedscrape.readers.discovery import feeds_in
from feedscrape.readers.healing import holds_known

SHELL_LETTERS = 300  # a page with scripts and less text than this is drawn by them
_KINDS = {"html": "a web page", "json": "JSON", "xml": "XML", "sitemap": "a sitemap"}
_ERROR_TITLE = re.compile(
    r"(?:^|[|–—:-] )(?:error:? ?)?(?:(?:40[0-4]|410|429|50[0-4])(?: error)?|(?:\d{3} )?(?:(?:page |file )?not found"
    r"|forbidden|access denied|bad gateway|service (?:temporarily )?unavailable|internal server error)|error"
    r"|(?:under|down for|site) maintenance|account suspended)(?:$|[.!]| [|–—:-]|:)",
    re.I,
)


def check(listing: Listing, page: Page, source: Source, known: frozenset[str], was: str | None) -> None:
    """Raise ReadError unless a page that is not a feed gave entries that can be trusted."""
    records = source.records or Records()
    if listing.parts:
        return
    detected = records.start is None or any(problem.kind == "stale-start" for problem in listing.problems)
    if detected and listing.entries:
        error = _is_error_page(listing) and not any(entry.published for entry in listing.entries)
        replaced = was == "feed" and bool(known)
        if error or (replaced and not holds_known(listing, known)):
            raise ReadError(_cause(listing, page, source, was))
        if replaced:
            text = f"The address gave a feed and now gives {_KINDS[listing.kind]}, whose records are published"
            listing.problems.append(Problem("no-longer-a-feed", text, _feed_advice(listing, page)))
    if not listing.entries:
        problem = _cause(listing, page, source, was)
        if not (records.allow_empty and problem.kind == "no-records"):
            raise ReadError(problem)


def _is_error_page(listing: Listing) -> bool:
    return listing.kind == "html" and bool(_ERROR_TITLE.search(listing.channel.title or ""))


def _cause(listing: Listing, page: Page, source: Source, was: str | None) -> Problem:
    title = f" titled “{listing.channel.title[:80]}”" if listing.channel.title else ""
    if not page.body.strip():
        return Problem("empty-page", "The answer is empty", "Check the address in a browser.", "failed")
    if service := challenge(page.status, {}, page.body):
        text = f"The site answered with a bot challenge ({service})"
        return Problem(
            "challenge", text, "Try `records.browser`, or a cookie from your browser in `http.headers`.", "failed"
        )
    if was == "feed":
        text = f"The address gave a feed and now gives {_KINDS[listing.kind]}{title}"
        return Problem("no-longer-a-feed", text, _feed_advice(listing, page), "failed")
    if _is_error_page(listing):
        return Problem("error-page", f"The answer is an error page{title}", "Check the address in a browser.", "failed")
    if stale := [p for p in listing.problems if p.kind in ("stale-field:title", "stale-field:link")]:
        return Problem(stale[0].kind, stale[0].text, stale[0].advice, "failed")
    return Problem("no-records", *_no_records(listing, page, source, title), "failed")


def _no_records(listing: Listing, page: Page, source: Source, title: str) -> tuple[str, str]:
    records = source.records or Records()
    look = f"`feedscrape preview {source.name} --source` shows what was fetched."
    empty = "If the list can be empty, set `records.allow_empty: true`."
    advice = f"Name where each record begins in `records.start`; {look} {empty}"
    text = f"No list of records was found in {_KINDS[listing.kind]}{title}"
    for key, spec in (("embedded", records.embedded), ("start", records.start)):
        if spec:
            setting = f"{source.where('records', key)}: `{key}: {describe(spec)}`"
            text = f"{setting} finds no records in {_KINDS[listing.kind]}{title}"
            advice = f"Correct it, or remove it to have the records found automatically; {look} {empty}"
    advice = " ".join([*(problem.text for problem in listing.problems if problem.kind == "detected"), advice])
    if listing.kind == "html":
        root = parse_html(decode(page))
        if feeds := feeds_in(root, page.url):
            advice = f"The page advertises a feed, which could be the `url`: {feeds[0]} {advice}"
        elif not records.browser and root.find(".//script") is not None and len(visible_text(root)) < SHELL_LETTERS:
            advice = f"Scripts seem to draw this page: try `records.browser: chromium`. {advice}"
    return text, advice


def _feed_advice(listing: Listing, page: Page) -> str:
    feeds = feeds_in(parse_html(decode(page)), page.url) if listing.kind == "html" else []
    if others := [feed for feed in feeds if feed != page.url]:
        return f"The page advertises {others[0]}; if the feed has moved there, change `url`."
    return "If this lasts, find the feed's new address with `feedscrape add`, or set `records.start` to read the page."
