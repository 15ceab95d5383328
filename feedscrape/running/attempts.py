"""Which items need their full text, and one attempt at it."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from feedscrape.digests import digest
from feedscrape.fetching.google_news import is_google_news
from feedscrape.fetching.wants import FetchError
from feedscrape.items import Hints, community_name
from feedscrape.markup.parsing import html_to_text
from feedscrape.publishing.view import has_page
from feedscrape.running.articles import Fetched, fetch_article
from feedscrape.running.context import Track
from feedscrape.running.worker import JobError
from feedscrape.store.state import StoredItem

ATTEMPTS = 3
_REPEATS = 3  # articles that a block of text must be in to count as the site's, not the author's
_REMEMBERED_BLOCKS = 100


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

    def overwritten(self, stored: StoredItem) -> list[str]:
        """The fields that this `refetch`, or an earlier one, takes from the article."""
        return sorted({*(stored.extracted.overwrite if stored.extracted else ()), *(self.overwrite or ())})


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
    replaced = due.overwritten(stored)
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


def learn_boilerplate(track: Track, window: Sequence[StoredItem]) -> None:
    """Remember the text that the source's articles repeat, as a hint for later ones."""
    articles = {tuple(item.extracted.blocks) for item in window[:20] if item.extracted}
    counts = Counter(block for blocks in articles for block in set(blocks))
    known = set(track.state.boilerplate)
    repeated = [block for block, count in counts.items() if count >= max(_REPEATS, len(articles) / 2)]
    track.state.boilerplate = [*track.state.boilerplate, *sorted(set(repeated) - known)][-_REMEMBERED_BLOCKS:]
