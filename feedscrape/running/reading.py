"""Checking a source: fetching each of its addresses, following its pages, and committing what they list."""

from dataclasses import fields, replace
from datetime import timedelta

from feedscrape import limits
from feedscrape.digests import digest
from feedscrape.fetching.wants import FetchError, Want
from feedscrape.items import Channel, Listing, Page, Problem, ReadError
from feedscrape.markup.addresses import canonical, server_of
from feedscrape.reporting.health import judge_listing, moved_problem
from feedscrape.running import jobs
from feedscrape.running.context import Track
from feedscrape.running.intake import release_strays, take_in
from feedscrape.running.worker import JobError
from feedscrape.store.identity import mark
from feedscrape.store.state import AddressState

# Some servers answer 304 for ever, so validators are trusted only this long.
_TRUST_VALIDATORS = timedelta(hours=24)
_DEFAULT_PAGES = 3
_NO_LISTING = (FetchError, ReadError, JobError)


def address_key(track: Track, url: str) -> str:
    return digest(track.portable(url))


async def check(track: Track) -> None:
    state, urls = track.state, track.source.url
    problems: list[Problem] = []
    errors: list[Exception] = []
    for url in urls:
        try:
            async with track.run.gate(server_of(url)):
                problems += await _read_address(track, url)
        except _NO_LISTING as error:
            errors.append(error)
            problems.append(_unread(track, url, error, f"unread:{address_key(track, url)}"))
    nothing_read = len(errors) == len(urls)
    if nothing_read:
        problems = [replace(problem, level="failed") for problem in problems]
    if not (nothing_read and all(isinstance(error, FetchError) and error.kind == "held" for error in errors)):
        state.failures = state.failures + 1 if nothing_read else 0
    if state.strays and not errors:
        with track.run.store.transaction():
            release_strays(track)
    state.check_problems, state.checked_at = problems, track.run.started


async def _read_address(track: Track, url: str) -> list[Problem]:
    run, source, key = track.run, track.source, address_key(track, url)
    known = track.state.addresses.get(key, AddressState())
    trusted = known.read_at is not None and timedelta() <= run.started - known.read_at < _TRUST_VALIDATORS
    want = listing_want(track, url, first=True)
    page = await run.transport.fetch(
        replace(want, etag=known.etag, last_modified=known.last_modified) if trusted else want
    )
    problems = [moved_problem(url, page.moved_to, source)] if page.moved_to and page.moved_to != url else []
    body = digest(page.body)
    if page.status == 304 and not trusted:
        raise ReadError(Problem("unread", "the server answered 304 Not Modified to a request for the whole page"))
    if page.status == 304 or (trusted and body == known.body):
        return problems

    listing = await _read(track, page, known)
    validators = page.etag, page.last_modified, body
    page.body = b""
    # An index of sitemaps may stay the same while its parts change.
    complete, first_page = not listing.parts, len(listing.entries)
    if failure := await _follow(track, listing, page.url, known):
        problems.append(failure)
        complete = False
    with run.store.transaction():
        address = take_in(track, key, listing.entries, first_page=first_page)
        address.etag, address.last_modified, address.body = validators if complete else (None, None, None)
        address.read_at, address.kind = run.started, listing.kind
        address.problems = listing.problems + judge_listing(listing, address, source, run.started)
        _keep_channel(track, listing.channel, main=url == source.url[0])
        track.save()
    return problems


async def _read(track: Track, page: Page, known: AddressState) -> Listing:
    run = track.run
    links = run.store.items.listed_links(track.name) if known.kind else frozenset()
    return await run.workers.call(limits.SOURCE_SECONDS, jobs.read, page, track.source, run.started, links, known.kind)


async def _follow(track: Track, listing: Listing, url: str, known: AddressState) -> Problem | None:
    """Add the entries of further pages to `listing`, up to items that we have, a loop or `max_pages`."""
    records = track.source.records
    most = records.max_pages if records else _DEFAULT_PAGES
    visited = {canonical(url)}
    # After a page failed, or the config changed, known items do not show that nothing was missed.
    caught_up = known.body is not None
    waiting = [*listing.parts, *_next_page(track, listing, caught_up)]
    pages = 0 if listing.parts else 1
    while waiting and pages < most:
        if canonical(url := waiting.pop(0)) in visited:
            continue
        visited.add(canonical(url))
        pages += 1
        try:
            page = await track.run.transport.fetch(listing_want(track, url, first=False))
            more = await _read(track, page, AddressState())
        except _NO_LISTING as error:
            if _is_past_the_end(error) and (listing.entries or waiting):
                continue
            if not listing.entries:
                raise
            return _unread(track, url, error, "unread:page")
        visited.add(canonical(page.url))
        listing.entries += more.entries
        waiting += [*more.parts, *_next_page(track, more, caught_up)]
    return None


def _is_past_the_end(error: Exception) -> bool:
    """Many sites link one page past their last."""
    if isinstance(error, ReadError):
        return error.problem.kind in ("no-records", "empty-page")
    return isinstance(error, FetchError) and error.status == 404


def _next_page(track: Track, listing: Listing, caught_up: bool) -> list[str]:
    if not (listing.next_page and listing.entries):
        return []
    # The last entry decides, since the first may be pinned.
    if caught_up and track.run.store.items.knows(track.name, mark(listing.entries[-1], track.root)):
        return []
    return [listing.next_page]


def listing_want(track: Track, url: str, *, first: bool) -> Want:
    want, records = Want(url, track.source, "source" if first else "listing"), track.source.records
    return replace(want, browser=records.browser, scroll=records.scroll, wait_for=records.wait_for) if records else want


def _keep_channel(track: Track, channel: Channel, *, main: bool) -> None:
    old = track.state.channel
    if old is not None and not main:
        return
    if old is not None:
        channel = replace(old, **{key.name: value for key in fields(channel) if (value := getattr(channel, key.name))})
    if channel != old:
        track.state.channel, track.state.dirty = channel, True


def _unread(track: Track, url: str, error: Exception, kind: str) -> Problem:
    shown = track.portable(url)
    if isinstance(error, FetchError):
        return Problem(kind, f"{shown}: {error.text}", error.advice)
    if isinstance(error, ReadError):
        return Problem(kind, error.problem.text, error.problem.advice)
    return Problem(kind, f"{shown} could not be read: {error}", "Simplify its selectors, or report the page.")
