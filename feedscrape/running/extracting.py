"""Feeding one source's due items from the store through the pipelines, spread over hosts."""

from collections import Counter, defaultdict, deque
from collections.abc import Awaitable, Callable, Iterable

from feedscrape.fetching.wants import FetchError
from feedscrape.markup.addresses import server_of
from feedscrape.running.attempts import (
    Due,
    attempt,
    extraction_config,
    learn_boilerplate,
    needs_attempt,
    stale_community_rule,
)
from feedscrape.running.context import Track
from feedscrape.running.gate import PER_HOST
from feedscrape.running.outcomes import record
from feedscrape.running.tasks import together
from feedscrape.store.state import StoredItem

Pipelines = Callable[[Due], Awaitable[None]]

# In a row, from one host. Its other items then wait for the next run instead of taking the time limit each.
_MOST_TIMEOUTS = 6


async def plain_pipelines(due: Due) -> None:
    """The pipelines' work, for runs that have no Scrapy engine."""
    await attempt(due)
    await record(due)


class Extractor:
    def __init__(self, pipelines: Pipelines) -> None:
        self._pipelines = pipelines
        self._timeouts: Counter[str] = Counter()
        self.queued = 0
        self.finished = 0

    async def extract_due(self, track: Track) -> None:
        """One attempt at each item that needs one and will be published."""
        config, tried = extraction_config(track), set[str]()
        # An article can change its item's verdict, and so bring another item into the feed.
        while due := self._plan(track, config, tried):
            await self._run(track, due, config)

    async def refetch(self, track: Track, items: Iterable[StoredItem], overwrite: list[str]) -> None:
        await self._run(track, _by_host(items), extraction_config(track), overwrite)

    def _plan(self, track: Track, config: str, tried: set[str]) -> dict[str, deque[str]]:
        window, needy = [], []
        # Items that wait are expected to take a place. The more that did not, the further ahead we look.
        places = track.capacity
        spare = max(0, len(tried) - places) // 2
        for stored in track.run.store.items.in_order(track.name, html=False):
            window.append(stored)
            if wanted := needs_attempt(track, stored, config):
                needy.append(stored)
            if stored.verdict == "waiting" and wanted and stored.id not in tried and spare:
                spare -= 1
            elif stored.verdict == "shown" or (wanted and stored.id not in tried):
                places -= 1
            if not places:
                break
        # A stale community rule may be mended at any time, with no change to the config.
        track.state.unfinished = bool(needy) or any(map(stale_community_rule, window))
        due = [stored for stored in needy if stored.id not in tried]
        if due and not tried:
            learn_boilerplate(track, window)
        tried.update(stored.id for stored in due)
        return _by_host(due)

    async def _run(
        self, track: Track, due: dict[str, deque[str]], config: str, overwrite: list[str] | None = None
    ) -> None:
        async def lane(host: str, ids: deque[str]) -> None:
            while ids:
                item = Due(track, ids.popleft(), config, overwrite)
                async with track.run.gate(host):
                    if self._timeouts[host] < _MOST_TIMEOUTS:
                        await self._pipelines(item)
                        timed_out = isinstance(item.outcome, FetchError) and item.outcome.kind == "timeout"
                        self._timeouts[host] = self._timeouts[host] + 1 if timed_out else 0
                item.outcome = None  # Scrapy keeps a dropped item in a reference cycle
                self.finished += 1

        self.queued += sum(map(len, due.values()))
        await together(lane(host, ids) for host, ids in due.items() for _ in range(min(PER_HOST, len(ids))))


def _by_host(items: Iterable[StoredItem]) -> dict[str, deque[str]]:
    ids: dict[str, deque[str]] = defaultdict(deque)
    for stored in items:
        ids[server_of(stored.progress.link or stored.entry.link or "")].append(stored.id)
    return ids
