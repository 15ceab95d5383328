"""What the index files say. Private sources are not in it, and its text holds no secrets."""

from dataclasses import dataclass, field
from datetime import date, datetime
from urllib.parse import quote

from feedscrape.config.loader import Broken
from feedscrape.config.models import Source
from feedscrape.config.secrets import public_address
from feedscrape.exporters.files import SUFFIXES
from feedscrape.items import Channel, Problem
from feedscrape.markup.links import safe_address
from feedscrape.store.state import Event, Health, Recent, SourceState

ACTIVITY_DAYS = 30  # that are counted, and charted


@dataclass(slots=True)
class SourceReport:
    name: str
    title: str
    state: Health
    problems: list[Problem] = field(default_factory=list)
    since: datetime | None = None  # when it stopped being ok
    checked: date | None = None  # only the day, so that a run with no news rewrites no file
    site: str | None = None
    feeds: dict[str, str] = field(default_factory=dict)  # format: address; relative without a base address
    items: int = 0
    recent: list[Recent] = field(default_factory=list)
    activity: dict[str, int] = field(default_factory=dict)  # ISO day: items, for about the last ACTIVITY_DAYS
    counts: dict[str, int] = field(default_factory=dict)  # extracted, failed, hidden: under the current config
    totals: dict[str, int] = field(default_factory=dict)
    merged: bool = False  # its items are those of other sources


@dataclass(slots=True)
class Overview:
    stem: str  # of the index files: "index", or "index-1-of-4" for a shard
    today: date
    base_url: str  # where the output folder is served, ending in a slash; may be empty
    sources: list[SourceReport]
    events: list[Event]  # the latest, newest first
    changes: list[Event]  # the latest breakages and recoveries, newest first


def report(config: Source | Broken, state: SourceState, base_url: str) -> SourceReport:
    channel = state.channel or Channel()
    title = config.title if isinstance(config, Source) else None
    serious = [standing.since for standing in state.standing if standing.problem.level != "notice"]
    result = SourceReport(config.name, title or config.name, state.health, since=min(serious, default=None))
    result.problems = [standing.problem for standing in state.standing]
    result.checked, result.items = state.checked_at and state.checked_at.date(), state.items
    result.merged = isinstance(config, Source) and bool(config.merge)
    if not state.private:  # else it was made private for repeating a secret, and only that is told
        result.title = title or channel.title or config.name
        result.site = public_address(channel.link, config.secrets) if isinstance(config, Source) else None
        served_at = safe_address(base_url) or ""
        result.feeds = {
            kind: served_at + quote(config.name + suffix)
            for kind, suffix in SUFFIXES.items()
            if config.name + suffix in state.files
        }
        result.recent, result.activity = state.recent, state.activity
        result.counts, result.totals = state.counts, state.totals
    return result
