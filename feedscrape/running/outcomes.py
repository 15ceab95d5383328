"""What the outcome of an attempt does to the stored item."""

from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta

from feedscrape.fetching.wants import FetchError
from feedscrape.items import Article, Entry, Problem
from feedscrape.markup.parsing import html_to_text
from feedscrape.publishing.view import FILLED
from feedscrape.running.articles import Fetched
from feedscrape.running.attempts import ATTEMPTS, Due, item_config
from feedscrape.running.context import Track
from feedscrape.store.state import Extracted, Progress, StoredItem

_LATE_RETRY = timedelta(hours=6)
_WHOLE_POST = 600  # characters; a feed that gives this much has no need of a page that gives less
_REMEMBERED_WALLS = 20
_WALL = Problem(
    "wall",
    "different items gave the same page, as a consent wall, a challenge page or a paywall does",
    "Send the site's cookie with `http.headers`, or try `fulltext.browser: chromium`.",
)
_REPLACED = replace(_WALL, text="another page has taken the article's place, as a consent wall or a paywall does")
_NOT_TRIED = ("held", "browser")  # the host asked us to wait, or there is no browser to try with
_NO_ARTICLE = "Run `feedscrape extract` on the address to see what the site sends."


async def record(due: Due) -> None:
    track, stored, outcome = due.track, due.stored(), due.outcome
    progress = stored.progress
    progress.link = due.link or progress.link
    if due.overwrite is not None or progress.config != item_config(track, stored, due.config):
        stored.progress = progress = Progress(gave_up=progress.gave_up, link=progress.link)
    async with track.run.store.shared_transaction():
        if isinstance(outcome, Fetched):
            progress.attempts += 1
            _record_page(due, stored, outcome)
        elif isinstance(outcome, FetchError):
            progress.attempts += outcome.kind not in _NOT_TRIED
            _fail(track, stored, Problem(outcome.kind, outcome.text, outcome.advice), host_down=outcome.host_down)
        elif outcome:
            progress.attempts += 1
            _fail(track, stored, Problem("limit", f"extraction stopped: {outcome}", _NO_ARTICLE))
        else:
            progress.error = None
        progress.config = item_config(track, stored, due.config)
        track.place(stored)
        track.save()


def _record_page(due: Due, stored: StoredItem, fetched: Fetched) -> None:
    track, extraction = due.track, fetched.extraction
    article, trace = extraction.article, extraction.trace
    failure = extraction.failure and Problem("page", extraction.failure, _NO_ARTICLE)
    failure = failure or _as_wall(track, stored, fetched)
    if failure and (stored.extracted or not _has_whole_post(stored.entry, article)):
        stale = [str(problem) for problem in trace.problems]
        _fail(track, stored, replace(failure, advice=" ".join(stale)) if stale else failure)
        return
    trace.steps = [step for step in trace.steps if step.hits]
    extracted = Extracted(replace(article, text=""), track.run.started, fetched.final_url, trace, len(article.text))
    extracted.body, extracted.blocks, extracted.media = fetched.body, extraction.blocks, fetched.media
    extracted.on_topic = fetched.on_topic
    if failure:  # the feed's own text stays
        extracted = Extracted(Article(), track.run.started, fetched.final_url)
    elif fetched.cut_short and stored.extracted and stored.extracted.length > extracted.length:
        extracted = stored.extracted
    extracted.overwrite = due.overwritten(stored)
    if due.overwrite is not None and stored.extracted:
        _keep_unchosen(extracted, stored.extracted, due.overwrite)
    if not stored.extracted or stored.progress.attempts == 1:
        track.state.count("extracted")
    if stored.extracted and stored.extracted.body != extracted.body:
        stored.superseded = stored.extracted
    stored.extracted = extracted
    stored.progress.succeeded, stored.progress.gave_up = not fetched.cut_short, False
    stored.progress.error = Problem("page", fetched.cut_short, _NO_ARTICLE) if fetched.cut_short else None
    stored.progress.retry_at = None


def _has_whole_post(entry: Entry, instead_of: Article) -> bool:
    return len(html_to_text(entry.content or entry.summary or "")) >= max(_WHOLE_POST, len(instead_of.text))


def _keep_unchosen(extracted: Extracted, old: Extracted, chosen: Collection[str]) -> None:
    """`body` stays the new page's, so that a wall is still known by it."""
    for name in FILLED:
        if name not in chosen and (value := getattr(old.article, name)):
            setattr(extracted.article, name, value)
    if "content" not in chosen:
        extracted.article.html, extracted.length, extracted.trace = old.article.html, old.length, old.trace
        extracted.blocks = old.blocks


def _as_wall(track: Track, stored: StoredItem, fetched: Fetched) -> Problem | None:
    """Why the store shows a page to be a wall, if it does. Other items that got the same body lose it too."""
    state, body = track.state, fetched.body
    if not body:
        return None
    others = [
        other
        for other in track.run.store.items.with_body(track.name, body)
        if other.id != stored.id and (other.marks.title != stored.marks.title or not stored.entry.title)
    ]
    if len(others) == 1 and (fetched.on_topic or (others[0].extracted and others[0].extracted.on_topic)):
        return _WALL if body in state.walls else None  # a story that was posted again
    is_replaced = _is_another_page(fetched, stored.extracted)
    if (others or is_replaced) and body not in state.walls:
        state.walls = [*state.walls, body][-_REMEMBERED_WALLS:]
    for other in others:
        earlier = other.superseded
        other.extracted, other.superseded = earlier if earlier and earlier.body not in state.walls else None, None
        state.count("extracted", -1)
        _fail(track, other, _WALL)
        track.place(other)
    if is_replaced:
        return _REPLACED
    return _WALL if body in state.walls else None


def _is_another_page(fetched: Fetched, old: Extracted | None) -> bool:
    """Whether a page that had the item's article now has a shorter text, on something else, under another title."""
    if not (old and old.body and old.on_topic) or fetched.on_topic or fetched.extraction.trace.method != "auto":
        return False
    article = fetched.extraction.article
    return article.title != old.article.title and len(article.text) < old.length


def _fail(track: Track, stored: StoredItem, error: Problem, *, host_down: bool = False) -> None:
    progress = stored.progress
    progress.succeeded, progress.error = False, replace(error, text=track.redact(error.text))
    if progress.attempts == ATTEMPTS and not progress.retry_at:
        progress.gave_up = True
        progress.retry_at = track.run.started + _LATE_RETRY if host_down else None
        track.state.count("failed")
        track.event("extraction-failed", f"{stored.entry.link or ''}: {error.text}")
    elif progress.attempts > ATTEMPTS:
        progress.retry_at = None
