"""The index files."""

import json

from feedscrape.reporting.overview import Overview, SourceReport


def render_index(overview: Overview) -> dict[str, bytes]:
    """By file name."""
    return {f"{overview.stem}.json": _json(overview)}


def _json(overview: Overview) -> bytes:
    sources = {source.name: _source_json(source) for source in overview.sources}
    return json.dumps({"sources": sources}, ensure_ascii=False).encode() + b"\n"


def _source_json(source: SourceReport) -> dict[str, object]:
    return {
        "title": source.title,
        "state": source.state,
        "problems": [str(problem) for problem in source.problems],
        "since": source.since and source.since.isoformat(timespec="seconds"),
        "checked": source.checked and source.checked.isoformat(),
        "items": source.items,
        "feeds": source.feeds,
        "counts": source.counts,
        "totals": source.totals,
    }
