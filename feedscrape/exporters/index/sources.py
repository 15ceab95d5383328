"""One source on the status page, and the pieces that the page's side panels share with it."""

from collections.abc import Mapping, Sequence
from datetime import date
from urllib.parse import quote

from feedscrape.exporters.index.charts import sparkline
from feedscrape.exporters.index.elements import Child, day_name, link, sentence, tag, time_tag, web_address, with_code
from feedscrape.items import Problem
from feedscrape.markup.addresses import host_of
from feedscrape.markup.parsing import Element
from feedscrape.reporting.overview import SourceReport
from feedscrape.reporting.terminal import counted
from feedscrape.store.state import Recent

OUTCOMES = ("extracted", "failed", "hidden")
_FORMATS = {"rss": "RSS", "atom": "Atom", "json": "JSON"}
_LONGEST_TITLE = 200  # characters


def anchor(name: str) -> str:
    return f"source-{quote(name)}"


def title_of(source: SourceReport) -> str:
    return source.title[:_LONGEST_TITLE]


def source_row(source: SourceReport, days: Sequence[str], today: date) -> Element:
    """A row that opens on the latest items. Its problems show without opening it."""
    summary = tag("summary", _label(source), sparkline(source.activity, days))
    return _row(source, today, tag("details", summary, _details(source, today)))


def brief_row(source: SourceReport, today: date) -> Element:
    return _row(source, today, _label(source))


def _row(source: SourceReport, today: date, head: Element) -> Element:
    feeds = [tag("a", _FORMATS[kind], href=address) for kind, address in source.feeds.items()]
    subscribe = tag("span.feeds", *feeds, role="group", aria_label=f"Subscribe to {source.name}") if feeds else None
    problems = None
    if source.problems:
        since = tag("span.quiet", " since ", time_tag(source.since, today)) if source.since else None
        level = "notice" if source.state == "ok" else source.state
        problems = tag("div.problems", tag("p", badge(level), since), *map(_problem, source.problems))
    return tag(f"li.source.{source.state}", head, subscribe, problems, id=anchor(source.name))


def _label(source: SourceReport) -> Element:
    facts = f"{counted(source.items, 'item')} · {source.name}"
    return tag("span.label", tag("b", title_of(source), dir="auto"), " ", tag("small", facts))


def _problem(problem: Problem) -> Element:
    advice = tag("p.advice", tag("b", "What to do"), " ", *with_code(problem.advice)) if problem.advice else None
    return tag("div.problem", tag("p", *with_code(sentence(problem.text))), advice)


def _details(source: SourceReport, today: date) -> Element:
    site = web_address(source.site)
    checked = tag("time", f"Checked {day_name(day, today)}", datetime=str(day)) if (day := source.checked) else None
    facts = tag("p.quiet", *_dotted(link(host_of(site), site) if site else None, checked))
    items = tag("ol.entries", *(item_row(item, today) for item in source.recent)) if source.recent else None
    outcomes = (
        outcome_table(source.counts, source.totals)
        if any(source.counts.values()) or any(source.totals.values())
        else None
    )
    return tag("div.more", items, outcomes, facts)


def item_row(item: Recent, today: date, source: Element | None = None) -> Element:
    facts = _dotted(source, time_tag(item.published, today), badge(item.status), item.method)
    if item.rule:
        facts += [" ", tag("code", item.rule)]
    return tag("li", link(item.title or "Untitled", item.link), tag("small", *facts))


def outcome_table(counts: Mapping[str, int], totals: Mapping[str, int]) -> Element:
    def row(label: str, values: Mapping[str, int]) -> Element:
        return tag("tr", tag("th", label, scope="row"), *(tag("td", f"{values.get(key, 0):,}") for key in OUTCOMES))

    head = tag("tr", *(tag("th", name.capitalize(), scope="col") for name in ("articles", *OUTCOMES)))
    return tag("table", tag("thead", head), tag("tbody", row("Current config", counts), row("In total", totals)))


def badge(state: str) -> Element:
    return tag(f"span.badge.{state}", state)


def _dotted(*parts: Child) -> list[Element | str]:
    return [piece for part in parts if part is not None for piece in (" · ", part)][1:]
