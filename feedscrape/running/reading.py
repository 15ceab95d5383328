"""Checking a source: fetching each of its addresses, and committing what they list."""

from dataclasses import fields, replace
from datetime import timedelta

from feedscrape.digests import digest
from feedscrape.fetching.wants import FetchError
from feedscrape.items import Channel, Problem, ReadError
from feedscrape.markup.addresses import server_of
from feedscrape.reporting.health import judge_listing, moved_problem
from feedscrape.running.context import Track
from feedscrape.running.intake import Batch, release_strays, take_in
from feedscrape.running.paging import NO_LISTING, follow, listing_want, read_page, unread
from feedscrape.store.state import AddressState

# Some servers answer 304 for ever, so validators are trusted only this long.
_TRUST_VALIDATORS = timedelta(hours=24)
_SHRUNK = ("count", "feed-cut-off")  # problems that mean that entries are missing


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
        except NO_LISTING as error:
            errors.append(error)
            problems.append(unread(track, url, error, f"unread:{address_key(track, url)}"))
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

    listing = await read_page(track, page, known.kind)
    validators: tuple[str | None, ...] = page.etag, page.last_modified, body
    page.body = b""
    batch = Batch(key, listing.entries, first_page=0 if known.body else len(listing.entries))
    batch.reconfigured = track.state.restored or (known.kind is not None and not known.read_at)
    # Known items show that nothing was missed, unless a page failed last time or the config has changed.
    followed = await follow(track, listing, page.url, caught_up=trusted and known.body is not None)
    if followed.failure or listing.parts:  # an index of sitemaps may stay the same while its parts change
        validators = None, None, None
    with run.store.transaction():
        known.problems = listing.problems + judge_listing(listing, known, source, run.started)
        # A listing that has shrunk by mistake must not empty a long feed, or let `history` erase anything.
        shrunk = any(problem.kind in _SHRUNK for problem in known.problems) and (source.history or not listing.entries)
        batch.partial = bool(shrunk or followed.stopped_at_known or followed.failure)
        batch.faulty = bool(known.problems)
        take_in(track, batch)
        known.etag, known.last_modified, known.body = validators
        # The day after a whole read, all pages are read again.
        known.read_at, known.kind = known.read_at if followed.stopped_at_known else run.started, listing.kind
        track.state.addresses[key] = replace(known, renumbers=track.state.addresses[key].renumbers)
        _keep_channel(track, listing.channel, main=url == source.url[0])
        track.save()
    return [*problems, followed.failure] if followed.failure else problems


def _keep_channel(track: Track, channel: Channel, *, main: bool) -> None:
    old = track.state.channel
    if old is not None and not main:
        return
    if old is not None:
        channel = replace(old, **{key.name: value for key in fields(channel) if (value := getattr(channel, key.name))})
    if channel != old:
        track.state.channel, track.state.dirty = channel, True
