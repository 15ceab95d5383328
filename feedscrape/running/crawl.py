"""The order of a run: each source is prepared, checked, extracted and exported; merges follow their members."""

import asyncio
import errno
import logging
import sqlite3
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from feedscrape import limits
from feedscrape.config.loader import Broken
from feedscrape.config.models import Source
from feedscrape.items import Item, Problem
from feedscrape.running.context import Run, Track
from feedscrape.running.exporting import export
from feedscrape.running.extracting import Extractor, Pipelines, plain_pipelines
from feedscrape.running.merging import read_members
from feedscrape.running.preparing import prepare
from feedscrape.running.privacy import follow_members
from feedscrape.running.reading import check
from feedscrape.running.schedule import is_due, next_check
from feedscrape.running.tasks import together
from feedscrape.running.worker import JobError
from feedscrape.store.state import SourceState

logger = logging.getLogger(__name__)

Fetch = Callable[[Track], Awaitable[None]]

_EXPORTS_AT_ONCE = 6  # each holds a whole feed in memory
_ONE_FILE_ERRORS = (errno.ENAMETOOLONG, errno.EISDIR)


class Crawl:
    """`await crawl.run()` leaves each source's outcome in `tracks`.

    `resting` sources are only there for the merges that name them. `unfetched` ones are only prepared and exported,
    and `urgent` ones skip their back-off. `fetch` replaces the usual fetching, as `rebuild` and `refetch` do.
    `on_new` is given the items that are published for the first time.
    """

    def __init__(
        self,
        run: Run,
        sources: Iterable[Source],
        *,
        resting: Sequence[Source | Broken] = (),
        unfetched: Collection[str] = (),
        urgent: Collection[str] = (),
        pipelines: Pipelines = plain_pipelines,
        fetch: Fetch | None = None,
        on_new: Callable[[Track, Sequence[Item]], Awaitable[None]] | None = None,
    ) -> None:
        self.tracks = {source.name: run.track(source) for source in sources}
        self.extractor = Extractor(pipelines)
        self.stopped = False
        self._known = {config.name: run.track(config) for config in resting if isinstance(config, Source)} | self.tracks
        self._broken = {config.name: config for config in resting if isinstance(config, Broken)}
        self._unfetched, self._urgent = unfetched, urgent
        self._fetch = fetch or self._check_and_extract
        self._on_new = on_new
        self._exports: dict[str, asyncio.Task[None]] = {}
        self._export_turns = asyncio.Semaphore(_EXPORTS_AT_ONCE)
        self._fetching: asyncio.Task[None] | None = None
        self.finished = 0

    def stop(self) -> None:
        """Fetch no more, and publish what is finished."""
        self.stopped = True
        if self._fetching:
            self._fetching.cancel()

    async def run(self) -> None:
        """Raises sqlite3.Error or OSError if the store or the output folder cannot be written."""
        readers = [track for track in self.tracks.values() if track.source.url]
        # Before any request is under way: going through a long history would make those time out.
        for track in readers:
            with _contained(track):
                prepare(track)
        try:
            if not self.stopped:
                overdue_first = sorted(readers, key=lambda track: next_check(track.source, track.state))
                self._fetching = asyncio.create_task(together(map(self._work_on, overdue_first)))
                await asyncio.wait([self._fetching])
                if not self._fetching.cancelled():
                    self._fetching.result()
            await asyncio.gather(*map(self._export_once, (track for track in readers if track.state.dirty)))
            await asyncio.gather(*self._exports.values())
        finally:
            for task in self._exports.values():
                task.cancel()
        for track in self.tracks.values():
            if track.source.merge:
                await self._merge(track)

    async def _work_on(self, track: Track) -> None:
        with _contained(track):
            if not track.crash and track.name not in self._unfetched:
                await self._fetch(track)
        if track.state.dirty:
            await asyncio.shield(self._export_once(track))
        self.finished += 1

    async def _check_and_extract(self, track: Track) -> None:
        state = track.state
        if is_due(track.source, state, track.run.started, back_off=track.name not in self._urgent):
            track.unreached = True
            await check(track)
            track.unreached = False
        if state.unfinished:
            await self.extractor.extract_due(track)

    def _export_once(self, track: Track) -> asyncio.Task[None]:
        if track.name not in self._exports:
            self._exports[track.name] = asyncio.create_task(self._export(track))
        return self._exports[track.name]

    async def _export(self, track: Track, members: Sequence[Track] = ()) -> None:
        if track.crash:
            return
        async with self._export_turns:
            with _contained(track):
                new = await export(track, members)
                if new and self._on_new and not members:
                    await self._on_new(track, new)

    async def _merge(self, track: Track) -> None:
        members = [self._known[name] for name in track.source.merge if name in self._known]
        with _contained(track):
            prepare(track)
            broken = [self._broken[name] for name in track.source.merge if name in self._broken]
            follow_members(track, members, broken)
            read_members(track, members)
            track.state.check_problems = _member_problems(track, self._known)
            track.state.checked_at = max(filter(None, (member.state.checked_at for member in members)), default=None)
        if track.state.dirty:
            await self._export(track, members)
        self.finished += 1


def _member_problems(track: Track, known: dict[str, Track]) -> list[Problem]:
    down = [name for name in track.source.merge if name not in known or known[name].is_down]
    if not down:
        return []
    private = {name for name in down if name in known and known[name].source.output.private}
    names = ("a private source" if name in private or track.run.was_private(name) else name for name in down)
    text = f"{', '.join(names)} could not be read, or is a draft, so only items stored before are merged"
    return [Problem("unread:members", text, level="degraded" if track.state.channel else "failed")]


@contextmanager
def _contained(track: Track) -> Iterator[None]:
    """Let nothing but a failing store or disk get from one source to the others."""
    try:
        yield
    except TimeoutError:
        text = f"a regular expression in `filters` took more than the limit of {limits.REGEX_SECONDS} s on one item"
        _crash(track, text, f"Simplify it at {track.source.where('filters')}; nested repeats are the usual cause.")
    except sqlite3.Error:
        raise
    except OSError as error:
        if error.errno not in _ONE_FILE_ERRORS:
            raise
        _crash(track, f"its files cannot be written: {error.strerror}", "Rename the source.")
    except JobError as error:
        _crash(track, f"its feed could not be written: {error}", "Lower `output.max_items`, or report it.")
    except Exception as error:
        logger.exception("Unexpected error in %s", track.name)
        _crash(track, f"unexpected {type(error).__name__}: {error}", "This is a fault in feedscrape; please report it.")


def _crash(track: Track, text: str, advice: str) -> None:
    # The transaction was rolled back, so the state in memory may be ahead of the store.
    track.state = track.run.store.state(track.name) or SourceState()
    track.crash = Problem("crash", text, advice, "failed")
