"""The index files that programs read: JSON, OPML, and RSS."""

import json
from email.utils import format_datetime

from lxml import etree

from feedscrape.digests import digest
from feedscrape.exporters.index.elements import shown, tag, web_address, with_code
from feedscrape.markup.parsing import Element, outer_html
from feedscrape.reporting.overview import Overview, SourceReport
from feedscrape.reporting.standing import HEADLINES, told_by
from feedscrape.store.state import Event

_BEST_READ = ("rss", "atom", "json")  # by how many readers understand them
_NO_ADDRESS = "about:blank"  # RSS requires an absolute link for the channel


def status_json(overview: Overview) -> bytes:
    sources = {source.name: _source_json(source) for source in overview.sources}
    return json.dumps({"sources": sources}, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"


def _source_json(source: SourceReport) -> dict[str, object]:
    return {
        "title": shown(source.title),
        "state": source.state,
        "problems": [shown(str(problem)) for problem in source.problems],
        "since": source.since and source.since.isoformat(timespec="seconds"),
        "checked": source.checked and source.checked.isoformat(),
        "items": source.items,
        "feeds": source.feeds,
        "counts": source.counts,
        "totals": source.totals,
    }


def opml(overview: Overview) -> bytes:
    """Each source once, so that importing it subscribes to nothing twice."""
    outlines = (
        tag("outline", type="rss", text=source.title, title=source.title, xmlUrl=feed, htmlUrl=web_address(source.site))
        for source in overview.sources
        if (feed := next(filter(None, map(source.feeds.get, _BEST_READ)), None))
    )
    return _xml(tag("opml", tag("head", tag("title", "feedscrape")), tag("body", *outlines), version="2.0"))


def changes_feed(overview: Overview) -> bytes:
    page = web_address(f"{overview.base_url}{overview.stem}.html")
    channel = tag(
        "channel",
        tag("title", "feedscrape status"),
        tag("link", page or _NO_ADDRESS),
        tag("description", "Sources that broke, and sources that work again"),
        tag("generator", "feedscrape"),
        *(_change(event, page) for event in overview.changes),
    )
    if page:
        address = page.removesuffix(".html") + ".xml"
        atom = "http://www.w3.org/2005/Atom"
        attributes = {"href": address, "rel": "self", "type": "application/rss+xml"}
        channel.insert(2, channel.makeelement(f"{{{atom}}}link", attributes, {"atom": atom}))
    return _xml(tag("rss", channel, version="2.0"))


def _change(event: Event, page: str | None) -> Element:
    health, problems = told_by(event)
    # Not the event's number, which a new store would give to another event.
    identity = digest(event.source, event.kind, event.at.isoformat())
    return tag(
        "item",
        tag("title", f"{event.source} {HEADLINES[health]}"),
        tag("link", page) if page else None,
        tag("description", "".join(outer_html(tag("p", *with_code(line))) for line in problems.split("\n"))),
        tag("guid", f"urn:feedscrape:status:{identity}", isPermaLink="false"),
        tag("pubDate", format_datetime(event.at)),
    )


def _xml(root: Element) -> bytes:
    return etree.tostring(root, encoding="utf-8", xml_declaration=True, pretty_print=True)
