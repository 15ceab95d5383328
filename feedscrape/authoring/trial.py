"""A crawl that writes nothing, and what it would have published."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import islice
from typing import Any

from feedscrape.config.models import Source
from feedscrape.exporters.jsonfeed import item_json
from feedscrape.exporters.preparing import prepare
from feedscrape.items import Item, Problem, Trace
from feedscrape.publishing.view import has_page, view
from feedscrape.readers.entries import ITEM_FIELDS
from feedscrape.reporting.progress import progress_bar
from feedscrape.running.articles import Fetched
from feedscrape.running.attempts import Due, attempt
from feedscrape.running.closing import problems_of
from feedscrape.running.context import Run, Track
from feedscrape.running.crawl import Crawl
from feedscrape.running.outcomes import record
from feedscrape.store.state import Health, StoredItem, health_of


@dataclass(slots=True)
class Row:
    stored: StoredItem
    item: Item
    dropped: str  # why a run would not publish it

    @property
    def error(self) -> Problem | None:
        """Why it has no full text."""
        return self.stored.progress.error


@dataclass
class Trial:
    track: Track
    problems: list[Problem]
    traces: list[Trace]  # of the articles that were fetched, with the rules that missed too
    skipped: int  # articles left unfetched because of the limit
    local: bool  # its items may link to files

    @cached_property
    def rows(self) -> list[Row]:
        """Newest first."""
        track, rows = self.track, []
        in_feed = {stored.id for stored in track.window()}
        for stored in () if track.crash else track.run.store.items.everything(track.name):
            seen = view(stored, track.source, track.run.started)
            reason = seen.reason or ("" if stored.id in in_feed else "beyond `output.max_items`")
            rows.append(Row(stored, seen.item, reason))
        return rows

    @property
    def state(self) -> Health:
        return health_of(self.problems)

    @property
    def published(self) -> list[Row]:
        return [row for row in self.rows if not row.dropped]

    def hits(self) -> dict[str, int]:
        """How many records filled each field. A field that has a selector is listed even with none."""
        counts = Counter(dict.fromkeys(("title", "link", "published"), 0))
        for row in self.rows:
            counts.update(row_values(row).keys())
        records = self.track.source.records
        counts.update({name: 0 for name, specs in (records.fields if records else {}).items() if specs})
        return dict(counts)

    def as_json(self, row: Row) -> dict[str, Any]:
        """The item as its JSON Feed would have it."""
        output = self.track.source.output
        return item_json(prepare(row.item, output.clean, output.images, self.local))


def row_values(row: Row) -> dict[str, Any]:
    """The fields that the source filled, by the names that configs use."""
    entry = row.stored.entry
    values = {key.name: getattr(entry, key.name) for key in fields(entry) if key.name in ITEM_FIELDS}
    values["enclosure"] = [file.url for file in entry.enclosures]
    return {name: value for name, value in (values | entry.fields).items() if value}


async def try_sources(
    run: Run, sources: Sequence[Source], articles: int | None = None, *, progress: bool = True
) -> dict[str, Trial]:
    """`articles` is the most that are fetched for each source: the newest."""
    sample = _Sample(articles)
    crawl = Crawl(run, sources, pipelines=sample.process)
    bar = progress_bar(lambda: {"Sources": (crawl.finished, len(sources)), "Articles": sample.progress})
    async with bar if progress else nullcontext():
        await crawl.run()
    trials = {}
    for name, track in crawl.tracks.items():
        members = [crawl.tracks[member] for member in track.source.merge if member in crawl.tracks]
        local = any(each.root for each in (track, *members))
        trials[name] = Trial(track, problems_of(track), sample.traces[name], sample.skipped[name], local)
    return trials


class _Sample:
    """The pipelines' work, for the newest items of each source only."""

    def __init__(self, size: int | None) -> None:
        self._size = size
        self._chosen: dict[str, set[str]] = {}
        self._started = self._finished = 0
        self.traces: dict[str, list[Trace]] = defaultdict(list)
        self.skipped: Counter[str] = Counter()

    @property
    def progress(self) -> tuple[int, int]:
        return self._finished, max(self._started, sum(map(len, self._chosen.values())))

    async def process(self, due: Due) -> None:
        if self._size is not None and due.id not in self._newest(due.track):
            self.skipped[due.track.name] += 1
            return
        self._started += 1
        await attempt(due)
        if isinstance(due.outcome, Fetched):
            self.traces[due.track.name].append(deepcopy(due.outcome.extraction.trace))
        await record(due)
        self._finished += 1

    def _newest(self, track: Track) -> set[str]:
        if track.name not in self._chosen:
            source = track.source
            wanted = (stored.id for stored in track.window() if has_page(stored, source) or not source.fulltext.enabled)
            self._chosen[track.name] = set(islice(wanted, self._size))
        return self._chosen[track.name]
