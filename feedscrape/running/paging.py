"""Reading one page of a source, and the pages or sitemaps that it leads to."""

from dataclasses import dataclass, replace

from feedscrape import limits
from feedscrape.config.models import DEFAULT_PAGES
from feedscrape.fetching.wants import FetchError, Want
from feedscrape.items import Listing, Page, Problem, ReadError
from feedscrape.markup.addresses import canonical
from feedscrape.running import jobs
from feedscrape.running.context import Track
from feedscrape.running.worker import JobError
from feedscrape.store.identity import mark

NO_LISTING = (FetchError, ReadError, JobError)


@dataclass(slots=True)
class Followed:
    stopped_at_known: bool = False
    failure: Problem | None = None


def listing_want(track: Track, url: str, *, first: bool) -> Want:
    want, records = Want(url, track.source, "source" if first else "listing"), track.source.records
    return replace(want, browser=records.browser, scroll=records.scroll, wait_for=records.wait_for) if records else want


async def read_page(track: Track, page: Page, was: str | None = None) -> Listing:
    run = track.run
    links = run.store.items.listed_links(track.name)
    return await run.workers.call(limits.SOURCE_SECONDS, jobs.read, page, track.source, run.started, links, was)


async def follow(track: Track, listing: Listing, url: str, *, caught_up: bool) -> Followed:
    """Add further pages' entries to `listing`, up to a loop, `max_pages` or, if `caught_up`, items that we have."""
    records, followed = track.source.records, Followed()
    pages_left = (records.max_pages if records else DEFAULT_PAGES) - (not listing.parts)
    visited = {canonical(url)}

    def onward(page: Listing) -> list[str]:
        if not (page.next_page and page.entries):
            return list(page.parts)
        # The last entry decides, since the first may be pinned.
        if caught_up and track.run.store.items.knows(track.name, mark(page.entries[-1], track.root)):
            followed.stopped_at_known = pages_left > 0
            return []
        return [page.next_page]

    waiting = onward(listing)
    while waiting and pages_left:
        if canonical(url := waiting.pop(0)) in visited:
            continue
        visited.add(canonical(url))
        pages_left -= 1
        try:
            page = await track.run.transport.fetch(listing_want(track, url, first=False))
            more = await read_page(track, page)
        except NO_LISTING as error:
            if _is_past_the_end(error) and (listing.entries or waiting):
                continue
            if not listing.entries:
                raise
            followed.failure = unread(track, url, error, "unread:page")
            break
        visited.add(canonical(page.url))
        listing.entries += more.entries
        waiting += onward(more)
    return followed


def _is_past_the_end(error: Exception) -> bool:
    """Many sites link one page past their last."""
    if isinstance(error, ReadError):
        return error.problem.kind in ("no-records", "empty-page")
    return isinstance(error, FetchError) and error.status == 404


def unread(track: Track, url: str, error: Exception, kind: str) -> Problem:
    shown = track.portable(url)
    if isinstance(error, FetchError):
        return Problem(kind, f"{shown}: {error.text}", error.advice)
    if isinstance(error, ReadError):
        return Problem(kind, error.problem.text, error.problem.advice)
    return Problem(kind, f"{shown} could not be read: {error}", "Simplify its selectors, or report the page.")
