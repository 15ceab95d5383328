"""The status page: one static file that loads nothing else."""

import heapq
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from feedscrape.exporters.index.charts import chart, days_until
from feedscrape.exporters.index.elements import Child, day_name, sentence, tag, time_tag, with_code
from feedscrape.exporters.index.sources import anchor, brief_row, item_row, outcome_table, source_row, title_of
from feedscrape.markup.parsing import Element, outer_html
from feedscrape.reporting.overview import Overview, SourceReport
from feedscrape.reporting.terminal import counted
from feedscrape.store.state import Event

DETAILED = 500  # sources; the rest get one line each, so that the page of a large fleet still opens
_LATEST = 8  # items in the side panel
_LATEST_OF_ONE = 3  # of them from one source, unless it is the only one
_EVENTS = 6  # shown without asking for more
_LEAST_SHARE = 0.015  # of the meter, so that one failure among thousands can be seen
_STATES = ("failed", "degraded", "ok")
_EVENT_TONES = {"problem": "degraded", "cleared": "ok", "extraction-failed": "failed", "delivery-failed": "failed"}
_EVENT_LEADS = {"cleared": "Cleared: ", "extraction-failed": "No full text: "}
_COLOURS = {"failed": "#d92d20", "degraded": "#dc8a06", "ok": "#12a150"}  # of the tab's icon
_WAVES = "M9 23h.01M9 15.5a7.5 7.5 0 0 1 7.5 7.5M9 9a14 14 0 0 1 14 14"


def status_page(overview: Overview) -> bytes:
    sources = sorted(overview.sources, key=_urgency)
    states: Counter[str] = Counter(source.state for source in sources)
    worst = sources[0].state if sources else "ok"
    style, script = (Path(__file__).with_name(name).read_text("utf-8") for name in ("page.css", "page.js"))
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=f"{policy}; base-uri 'none'; form-action 'none'"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", name="referrer", content="no-referrer"),
        tag("meta", name="robots", content="noindex"),
        tag("title", f"{_headline(states)} · feedscrape"),
        tag("link", rel="icon", href="data:image/svg+xml," + quote(outer_html(_logo(_COLOURS[worst])))),
        tag("link", rel="alternate", type="application/rss+xml", title="Status", href=f"{overview.stem}.xml"),
        tag("style", style),
    )
    main = tag("main", _verdict(states, overview.today), *_content(overview, sources)) if sources else _empty()
    footer = tag("footer", "Written by feedscrape. Times are in UTC. Private sources are not listed.")
    body = tag("body", _masthead(overview.stem), main, footer, tag("script", script))
    return f"<!doctype html>\n{outer_html(tag('html', head, body, lang='en'))}\n".encode()


def _urgency(source: SourceReport) -> tuple[int, bool, str, str]:
    return _STATES.index(source.state), not source.problems, source.title.casefold(), source.name


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _logo(colour: str) -> Element:
    waves = tag("path", d=_WAVES, fill="none", stroke="#fff", stroke_width="3.5", stroke_linecap="round")
    tile = tag("rect", width="32", height="32", rx="8", fill=colour)
    return tag("svg", tile, waves, xmlns="http://www.w3.org/2000/svg", viewBox="0 0 32 32", aria_hidden="true")


def _masthead(stem: str) -> Element:
    files = (
        tag("a", "OPML", href=f"{stem}.opml", title="All feeds, to import into a reader"),
        tag("a", "Status feed", href=f"{stem}.xml", title="Breakages and recoveries, as RSS"),
        tag("a", "JSON", href=f"{stem}.json", title="This page, for programs"),
    )
    return tag("header", tag("span.brand", _logo("currentColor"), "feedscrape"), tag("nav", *files, aria_label="Files"))


def _headline(states: Counter[str]) -> str:
    total = states.total()
    if unwell := total - states["ok"]:
        return f"{unwell:,} of {counted(total, 'source')} need{'s' * (unwell == 1)} attention"
    return {0: "No sources to show", 1: "Your source is healthy"}.get(total, f"All {total:,} sources are healthy")


def _verdict(states: Counter[str], today: date) -> Element:
    shares = {state: max(states[state] / states.total(), _LEAST_SHARE) for state in _STATES if states[state]}
    parts, start = [], 0.0
    for state, share in shares.items():
        width = 100 * share / sum(shares.values())
        parts.append(tag(f"rect.{state}", x=f"{start:.2f}%", width=f"{width:.2f}%", height="100%"))
        start += width
    legend = (tag(f"span.key.{state}", tag("b", f"{states[state]:,}"), f" {state}") for state in _STATES)
    as_of = tag(
        "span.as-of", tag("span", "As of "), tag("time", day_name(today), datetime=today.isoformat(), id="written")
    )
    stale = "No run has updated this page for some days. Check that the job is still running."
    return tag(
        "div.verdict",
        tag("h1", _headline(states)),
        tag("svg.meter", *parts, aria_hidden="true"),
        tag("p.legend", *legend, as_of),
        tag("p.banner", stale, id="stale", hidden=""),
    )


def _content(overview: Overview, sources: Sequence[SourceReport]) -> list[Element]:
    today, days = overview.today, days_until(overview.today)
    rows = [source_row(source, days, today) for source in sources[:DETAILED]]
    rows += [brief_row(source, today) for source in sources[DETAILED:]]
    unwell = sum(source.state != "ok" for source in sources)
    tools = tag(
        "div.tools",
        tag("input", type="search", id="filter", placeholder="Filter sources", aria_label="Filter sources", hidden=""),
        tag("span.quiet", id="matches", role="status"),
        tag("a.skip", "Skip to activity", href="#activity"),
    )
    cut = f"Only the first {DETAILED} sources show their items here; `feedscrape items NAME` lists any source's."
    lists = tag(
        "div.lists.three-formats" if any(len(source.feeds) > 2 for source in sources) else "div.lists",
        tools,
        _source_list("Needs attention", rows[:unwell]),
        _source_list("Healthy", rows[unwell:]),
        tag("p.quiet", *with_code(cut)) if len(sources) > DETAILED else None,
    )
    own = [source for source in sources if not source.merged]  # a merge repeats the items of others
    panels = tag("div.panels", _activity(own, days), _latest(own, today), _events(overview), id="activity")
    return [lists, panels]


def _source_list(heading: str, rows: Sequence[Element]) -> Element | None:
    return tag("section", tag("h2", heading), tag("ul.sources", *rows)) if rows else None


def _panel(heading: str, *content: Child) -> Element:
    return tag("section", tag("h2", heading), tag("div.card", *content))


def _sum(counters: Iterable[Mapping[str, int]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for counter in counters:
        total.update(counter)
    return total


def _activity(sources: Sequence[SourceReport], days: Sequence[str]) -> Element:
    activity = _sum(source.activity for source in sources)
    total = sum(activity[day] for day in days)
    figure = tag("p.figure", tag("b", f"{total:,}"), f" item{'s' * (total != 1)} in {len(days)} days")
    outcomes = outcome_table(_sum(source.counts for source in sources), _sum(source.totals for source in sources))
    return _panel("Activity", figure, chart(activity, days), outcomes)


def _latest(sources: Sequence[SourceReport], today: date) -> Element:
    most = _LATEST_OF_ONE if len(sources) > 1 else _LATEST
    # An item dated ahead would stay on top until its day came.
    pairs = ((item, source) for source in sources for item in source.recent[:most] if item.published.date() <= today)
    latest = heapq.nlargest(_LATEST, pairs, key=lambda pair: pair[0].published)
    rows = [item_row(item, today, _jump(title_of(source), source.name)) for item, source in latest]
    return _panel("Latest items", tag("ol.entries", *rows) if rows else tag("p.quiet", "No items yet."))


def _events(overview: Overview) -> Element:
    rows = [_event(event, overview.today) for event in overview.events]
    first = tag("ol.entries", *rows[:_EVENTS]) if rows else tag("p.quiet", "Nothing has happened yet.")
    rest = rows[_EVENTS:]
    more = tag("details.older", tag("summary", counted(len(rest), "older event")), tag("ol.entries", *rest))
    return _panel("Recent events", first, more if rest else None)


def _event(event: Event, today: date) -> Element:
    text = tag("span", *with_code(sentence(_EVENT_LEADS.get(event.kind, "") + event.text)))
    facts = tag("small", _jump(event.source, event.source), " · ", time_tag(event.at, today))
    return tag(f"li.event.{_EVENT_TONES.get(event.kind, 'notice')}", text, facts)


def _jump(text: str, name: str) -> Element:
    return tag("a", text, href=f"#{anchor(name)}", dir="auto")


def _empty() -> Element:
    steps = (
        tag("li", "Add a site, or an OPML file of them", tag("code", "feedscrape add https://example.org/news")),
        tag("li", "Write its feed, now and from cron", tag("code", "feedscrape crawl feeds")),
    )
    lead = tag("p.quiet", "Each source will appear here with its health, its latest items and links to subscribe.")
    return tag("main.empty", tag("h1", _headline(Counter())), lead, tag("ol.card", *steps))
