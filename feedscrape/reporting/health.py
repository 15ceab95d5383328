"""Judging a source against its own history."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median

from feedscrape.config.models import Source
from feedscrape.items import Listing, Problem
from feedscrape.store.state import AddressState, SourceState, StoredItem

_WATCHED = ("title", "link", "published", "summary", "content", "author", "image", "enclosures")
_COUNT = ""  # the key of the record count among the field counts
_USUAL_READS = 7
_COLLAPSE = 1 / 3  # of the usual count
_SMALLEST_LIST = 5  # records; shorter lists come and go
_USUALLY_FILLED = 0.8
_NEW_NORMAL = timedelta(days=14)  # after which a change is taken to be meant
_LATEST = 10  # articles that speak for a source
_TOO_MANY_FAILURES = 1 / 3
_SILENCE = 3  # times the longest gap between new items
_SHORTEST_SILENCE = timedelta(days=3)
_FEWEST_ARRIVALS = 6


def judge_listing(listing: Listing, address: AddressState, source: Source, now: datetime) -> list[Problem]:
    """Compare a listing with the address's usual ones, and count it among them if it is like them."""
    counts = Counter(name for entry in listing.entries for name in _WATCHED if getattr(entry, name))
    counts.update(name for entry in listing.entries for name, value in entry.fields.items() if value)
    counts[_COUNT] = len(listing.entries)
    if address.unusual_since and now - address.unusual_since > _NEW_NORMAL:
        address.usual = []
    problems = _collapses(counts, address.usual, source) if address.usual else []
    address.unusual_since = (address.unusual_since or now) if problems else None
    if counts[_COUNT] and not problems:
        address.usual = [*address.usual, dict(counts)][-_USUAL_READS:]
    return problems


def _collapses(counts: Counter[str], usual: list[dict[str, int]], source: Source) -> list[Problem]:
    advice = f"Run `feedscrape preview {source.name}` to see what the site lists now."
    count, expected = counts[_COUNT], median(read[_COUNT] for read in usual)
    # With `next_page`, the count depends on how many pages were new.
    varies = source.records and (source.records.allow_empty or (source.records.next_page and count))
    problems = []
    if not varies and (count == 0 or (expected >= _SMALLEST_LIST and count < expected * _COLLAPSE)):
        problems.append(Problem("count", f"the record count fell from about {expected:.0f} to {count}", advice))
    for name in usual[-1] if count > 1 else ():
        if not counts[name] and median(read.get(name, 0) / read[_COUNT] for read in usual) >= _USUALLY_FILLED:
            problems.append(Problem(f"field:{name}", f"`{name}` used to be filled and is now always empty", advice))
    return problems


def moved_problem(url: str, target: str, source: Source) -> Problem:
    where = source.where("url", source.url.index(url))
    # The new address may hold the same secret in a form that we cannot recognise.
    target = target.partition("?")[0] + "?…" if source.secrets and "?" in target else target
    return Problem("moved", f"the address has moved permanently to {target}", f"Commit it at {where}.", "notice")


def judge_articles(window: Sequence[StoredItem]) -> list[Problem]:
    """`window` is the published items, newest first."""
    return _failing(window) + _stale_rules(window)


def _failing(window: Sequence[StoredItem]) -> list[Problem]:
    tried = [item for item in window if item.progress.attempts or item.progress.error]
    latest = sorted(tried, key=lambda item: item.first_seen, reverse=True)[:_LATEST]
    errors = [(item, item.progress.error) for item in latest if item.progress.error]
    if not errors:
        return []
    if missing := next((error for _, error in errors if error.kind == "browser"), None):
        return [replace(missing, level="failed")]
    commonest = Counter(error.kind for _, error in errors).most_common(1)[0][0]
    item, error = next((item, error) for item, error in errors if error.kind == commonest)
    example = item.progress.link or item.entry.link
    lack = "full text was not renewed" if all(item.extracted for item, _ in errors) else "no full text"
    text = f"{lack} for {len(errors)} of the latest {len(latest)} items, such as {example}: {error.text}"
    problem = Problem("articles", text, error.advice)
    return [problem if len(errors) >= len(latest) * _TOO_MANY_FAILURES else replace(problem, level="notice")]


def _stale_rules(window: Sequence[StoredItem]) -> list[Problem]:
    """A rule is stale if it missed the latest article that it was tried on."""
    extractions = sorted(filter(None, (item.extracted for item in window)), key=lambda done: done.at, reverse=True)
    latest: dict[str | None, list[Problem]] = {}
    for extracted in extractions:
        if extracted.trace.method and extracted.trace.rule not in latest:
            seen_on = f" (seen on {extracted.final_url})"
            problems = [replace(problem, text=problem.text + seen_on) for problem in extracted.trace.problems]
            latest[extracted.trace.rule] = problems
    return list({problem.kind: problem for problems in latest.values() for problem in problems}.values())


def judge_silence(state: SourceState) -> list[Problem]:
    if len(state.arrivals) < _FEWEST_ARRIVALS or state.checked_at is None or state.failures:
        return []
    longest = max(later - earlier for earlier, later in pairwise(state.arrivals))
    if state.checked_at - state.arrivals[-1] <= max(longest * _SILENCE, _SHORTEST_SILENCE):
        return []
    text = f"nothing new since {state.arrivals[-1]:%Y-%m-%d}, far longer than this source usually waits"
    return [Problem("silence", text, "Look whether the site now publishes somewhere else.")]
