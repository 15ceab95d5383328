"""What the stages of a run share."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING, Protocol

from feedscrape.config.models import Source
from feedscrape.config.secrets import Secrets, redact
from feedscrape.digests import digest
from feedscrape.exporters.files import OutputFolder
from feedscrape.fetching.wants import Want
from feedscrape.items import Entry, Page, Problem
from feedscrape.project import Project
from feedscrape.publishing.view import View, view
from feedscrape.running.gate import Gate
from feedscrape.running.parcels import Parcel
from feedscrape.running.workers import Workers
from feedscrape.store.state import EventKind, SourceState, StoredItem
from feedscrape.store.store import Store

if TYPE_CHECKING:
    from feedscrape.article.rules.library import RuleLibrary
    from feedscrape.article.rules.planning import Planner

_FEED_ITEMS = 100  # unless the source lists more


class Transport(Protocol):
    async def fetch(self, want: Want) -> Page: ...

    async def resolve(self, url: str, source: Source) -> str: ...


@dataclass
class Run:
    project: Project
    store: Store = field(default_factory=Store)
    output: OutputFolder | None = None  # without one, no file is written and no one is notified
    clock: Callable[[], datetime] = field(default_factory=lambda: partial(datetime.now, UTC))
    workers: Workers = field(default_factory=Workers)
    gate: Gate = field(default_factory=Gate)
    notices: list[Problem] = field(default_factory=list)  # problems that belong to no one source
    transport: Transport = field(init=False)
    rules_refresh: asyncio.Task[None] | None = field(default=None, init=False)

    @cached_property
    def started(self) -> datetime:
        """The time of everything that this run sees, so that the order of its answers changes nothing."""
        return self.clock()

    @cached_property
    def library(self) -> "RuleLibrary":
        from feedscrape.article.rules.library import RuleLibrary

        return RuleLibrary(self.project.records / "rules", self.project.community_rules)

    def was_private(self, name: str) -> bool:
        """Whether a source is published under a private name, whatever its config says now."""
        state = self.store.state(name)
        return bool(state.private if state and state.files else self.output and self.output.token_of(name))

    def track(self, source: Source) -> "Track":
        return Track(self, source, self.store.state(source.name) or SourceState())


@dataclass(eq=False)
class Track:
    """One source during a run."""

    run: Run
    source: Source
    state: SourceState
    new_items: int = 0
    unreached: bool = False  # it was due, and its check has not finished
    crash: Problem | None = None  # what stopped the work on it

    @property
    def name(self) -> str:
        return self.source.name

    @cached_property
    def planner(self) -> "Parcel[Planner]":
        """What a worker needs to extract this source's articles."""
        from feedscrape.article.rules.planning import Planner

        return Parcel(Planner(self.source, self.run.library))

    @property
    def is_down(self) -> bool:
        return bool(self.crash or self.state.failures or not self.state.channel)

    @property
    def capacity(self) -> int:
        return self.source.output.max_items or max(_FEED_ITEMS, self.run.store.items.listed_count(self.name))

    def window(self) -> list[StoredItem]:
        """The items in the feed, and those among them that wait for their full text; newest first."""
        window, room = [], self.capacity
        for stored in self.run.store.items.in_order(self.name):
            window.append(stored)
            if not (room := room - (stored.verdict == "shown")):
                break
        return window

    def shown(self, window: Iterable[StoredItem]) -> list[tuple[StoredItem, View]]:
        """What the feed has of a window, in the feed's order. Ties keep the source's order."""
        shown = (stored for stored in window if stored.verdict == "shown")
        pairs = [(stored, view(stored, self.source, self.run.started, judged=True)) for stored in shown]
        return sorted(pairs, key=lambda pair: (pair[1].order_at, pair[0].first_seen, -pair[0].position), reverse=True)

    @cached_property
    def root(self) -> str:
        """What local links begin with."""
        local = any(url.startswith("file:") for url in self.source.url)
        return f"{self.source.folder.resolve().as_uri()}/" if local else ""

    def fingerprint(self, *keys: str) -> str:
        """A digest of some config keys (default: all). A renewed secret, or a moved folder, is no change."""
        text = self.source.model_dump_json(include=set(keys) or None, exclude_defaults=True)
        return digest(self.portable(text))

    def portable(self, text: str) -> str:
        text = self.redact(text)
        return text.replace(self.root, "") if "file:" in text else text

    @property
    def secrets(self) -> Secrets:
        """With those of earlier configs that stored items may hold."""
        return self.state.secrets | self.source.secrets

    def presentable(self, text: str) -> str:
        """Fit to be shown. Unlike `portable`, it depends on what is stored, so it is not for digests."""
        text = self.portable(text)
        return redact(text, self.state.secrets) if self.state.secrets else text

    def redact(self, text: str) -> str:
        return redact(text, self.source.secrets) if self.source.secrets else text

    def place(self, stored: StoredItem, *, only_if_moved: bool = False) -> None:
        """Work out an item's verdict and order, and save it."""
        seen = view(stored, self.source, self.run.started)
        placement = seen.verdict, seen.sort_at, seen.review_at
        if only_if_moved and placement == (stored.verdict, stored.sort_at, stored.review_at):
            return
        if seen.verdict == "hidden" and stored.listed and stored.verdict != "hidden":
            self.state.count("hidden")
        elif seen.verdict == "expired":
            # Its marks stay, so that it is not new if the source lists it again.
            stored.entry = Entry(published=stored.entry.published)
            stored.extracted = stored.superseded = None
        stored.verdict, stored.sort_at, stored.review_at = placement
        self.run.store.items.save(stored)
        self.state.dirty = True

    def save(self) -> None:
        self.run.store.save_state(self.name, self.state)

    def event(self, kind: EventKind, text: str) -> None:
        self.run.store.add_event(self.run.started, self.name, kind, self.presentable(text))
