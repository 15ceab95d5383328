"""Which items need their full text, one attempt at it, and what the outcome does to the stored item."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from feedscrape.digests import digest
from feedscrape.fetching.google_news import is_google_news
from feedscrape.fetching.wants import FetchError
from feedscrape.items import Article, Entry, Hints, Problem, community_name
from feedscrape.markup.parsing import html_to_text
from feedscrape.publishing.view import FILLED, has_page
from feedscrape.running.articles import Fetched, fetch_article
from feedscrape.running.context import Track
from feedscrape.running.worker import JobError
from feedscrape.store.state import Extracted, Progress, StoredItem

ATTEMPTS = 3
_LATE_RETRY = timedelta(hours=6)
_WHOLE_POST = 600  # characters; a feed that gives this much has no need of a page that gives less
_REPEATS = 3  # articles that a block of text must be in to count as the site's, not the author's
_REMEMBERED_BLOCKS = 100
_REMEMBERED_WALLS = 20
_WALL = Problem(
    "wall",
    "different items gave the same page, as a consent wall, a challenge page or a paywall does",
    "Send the site's cookie with `http.headers`, or try `fulltext.browser: chromium`.",
)
_REPLACED = replace(_WALL, text="another page has taken the article's place, as a consent wall or a paywall does")
_NOT_TRIED = ("held", "browser")  # the host asked us to wait, or there is no browser to try with
_NO_ARTICLE = "Run `feedscrape extract` on the address to see what the site sends."


@dataclass(repr=False)
class Due:
    """An item on its way through the pipelines."""

    track: Track
    id: str
    config: str  # `extraction_config` of the source
    overwrite: Collection[str] | None = None  # the fields that `refetch` replaces; None outside it
    link: str | None = None  # the publisher's address, once a Google News link is resolved
    outcome: Fetched | FetchError | JobError | None = None
    crash: Exception | None = None  # raised in a pipeline, where Scrapy would only log it
    _stored: StoredItem | None = None

    def __repr__(self) -> str:
        return f"<item of {self.track.name}>"

    def stored(self) -> StoredItem:
        # While it is on its way, only a wall that another item finds can change it, by taking its article away.
        if self._stored is None or self._stored.extracted:
            self._stored = self.track.run.store.items.get(self.track.name, self.id)
        assert self._stored is not None
        return self._stored


def extraction_config(track: Track) -> str:
    options = track.source.model_dump_json(
        include={"fulltext", "http"}, exclude={"fulltext": {"on_failure"}}, exclude_defaults=True
    )
    return digest(track.redact(options))


def item_config(track: Track, stored: StoredItem, config: str) -> str:
    """A digest of all that the user, or a mended community rule, can change about one item's extraction."""
    extracted = stored.extracted
    links = filter(None, (stored.progress.link, stored.entry.link, extracted.final_url if extracted else None))
    parts: list[str | bytes] = [config, *track.run.library.fingerprints(links)]
    if rule := stale_community_rule(stored):
        file = track.run.project.community_rules / rule
        parts.append(file.read_bytes() if file.is_file() else b"")
    return digest(*parts)


def stale_community_rule(stored: StoredItem) -> str | None:
    """The name of the community's file, if it failed this item."""
    trace = stored.extracted.trace if stored.extracted else None
    return community_name(trace.rule) if trace and trace.problems else None


def needs_attempt(track: Track, stored: StoredItem, config: str) -> bool:
    progress = stored.progress
    if not has_page(stored, track.source):
        return _unresolved(stored) and progress.attempts < ATTEMPTS
    if progress.config != item_config(track, stored, config):
        return True
    if progress.succeeded:
        return False
    return progress.attempts < ATTEMPTS or (progress.retry_at is not None and progress.retry_at <= track.run.started)


def _unresolved(stored: StoredItem) -> bool:
    return not (stored.progress.link or stored.inherited) and is_google_news(stored.entry.link or "")


async def attempt(due: Due) -> None:
    track, stored = due.track, due.stored()
    source, entry = track.source, stored.entry
    summary = html_to_text(entry.summary or entry.content or "")[:1000]
    language = source.language or (track.state.channel.language if track.state.channel else None)
    repeated = frozenset(track.state.boilerplate)
    replaced = _overwritten(due, stored)
    known = frozenset(name for name in ("author", "published") if getattr(entry, name) and name not in replaced)
    hints = Hints(entry.title, summary or None, source.timezone, language, repeated, track.run.started, known)
    link = stored.progress.link or entry.link or ""
    try:
        if _unresolved(stored):
            link = due.link = await track.run.transport.resolve(link, source)
        if has_page(stored, source):
            due.outcome = await fetch_article(track, link, hints)
    except (FetchError, JobError) as error:
        due.outcome = error


def _overwritten(due: Due, stored: StoredItem) -> list[str]:
    return sorted({*(stored.extracted.overwrite if stored.extracted else ()), *(due.overwrite or ())})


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
    extracted.overwrite = _overwritten(due, stored)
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
    return _REPLACED if is_replaced else _WALL if body in state.walls else None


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


def learn_boilerplate(track: Track, window: Sequence[StoredItem]) -> None:
    """Remember the text that the source's articles repeat, as a hint for later ones."""
    articles = {tuple(item.extracted.blocks) for item in window[:20] if item.extracted}
    counts = Counter(block for blocks in articles for block in set(blocks))
    known = set(track.state.boilerplate)
    repeated = [block for block, count in counts.items() if count >= max(_REPEATS, len(articles) / 2)]
    track.state.boilerplate = [*track.state.boilerplate, *sorted(set(repeated) - known)][-_REMEMBERED_BLOCKS:]
