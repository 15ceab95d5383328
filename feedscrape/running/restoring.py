"""A published JSON feed says enough about its items to rebuild a lost or outdated store."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from feedscrape.exporters.files import OutputFolder, file_name
from feedscrape.items import Article, Entry, Item, Problem, Trace
from feedscrape.markup.parsing import html_to_text
from feedscrape.publishing.view import view
from feedscrape.running.attempts import ATTEMPTS
from feedscrape.running.context import Run, Track
from feedscrape.running.intake import count_activity
from feedscrape.running.reading import address_key
from feedscrape.store.identity import short_key
from feedscrape.store.state import AddressState, Extracted, Inherited, Marks, Progress, StoredItem

_LONG_ENOUGH = timedelta(days=1)


def restore_notes(stored: StoredItem, item: Item, *, unannounced: bool) -> dict[str, Any]:
    """What `restore` needs beyond the item itself."""
    marks = stored.marks
    notes = {
        # A merged item's text is its member's, which is sanitized when that is restored.
        "marks": [marks.own, marks.link, marks.title, marks.date, "" if stored.inherited else marks.text],
        "seen": stored.first_seen.isoformat(),
        "position": stored.position,
        "shared": stored.shared_link,
        "postdated": stored.postdated,
        "undated": stored.entry.published is None,
        "config": stored.progress.config,
        "member": stored.inherited and stored.inherited.member,
        "link": stored.entry.link != item.link and stored.entry.link,
        "resolved": stored.progress.link,
        "overwrite": stored.extracted and stored.extracted.overwrite,
        "news": unannounced and item.status == "processing",
    }
    return {key: value for key, value in notes.items() if value}


def source_notes(track: Track, accounted_for: Collection[str]) -> dict[str, Any]:
    """For a feed's last item: what tells news from backlog.

    That is the addresses that have been read, and the listed entries that the feed leaves out for any reason.
    """
    left_out = track.run.store.items.listed(track.name, but=accounted_for)
    keys = {short_key(stored.marks) for stored in left_out} | track.state.cut_off.keys()
    return {"read": sorted(track.state.addresses)} | ({"cut_off": " ".join(sorted(keys))} if keys else {})


def forgotten(run: Run, names: Iterable[str]) -> set[str]:
    """Those of these sources that the store knows nothing of, and that can be restored."""
    folder, unknown = run.output, set(names).difference(run.store.source_names())
    return {name for name in unknown if folder and _json_feed(folder, name, folder.token_of(name))}


def restore(track: Track) -> None:
    """Take in the items of a JSON feed that this store did not write: from another machine, shard or time."""
    state, folder, items = track.state, track.run.output, track.run.store.items
    assert folder is not None
    state.token = state.token or folder.token_of(track.name)
    name = _json_feed(folder, track.name, state.token)
    if name is None or folder.stamp(name) == state.files.get(name):
        return
    from feedscrape.exporters.jsonfeed import read_items

    try:
        channel, published = read_items((folder.path / name).read_bytes(), track.name)
        missing = [_stored(item, track) for item in published if _is_ahead(item, track)]
        news = {item.id for item in published if item.restore.get("news")}
        read = {key for item in published for key in item.restore.get("read", ())}
        cut_off = [key for item in published for key in item.restore.get("cut_off", "").split()]
        secrets = {key: value for item in published for key, value in item.restore.get("secrets", {}).items()}
    except (ValueError, KeyError, TypeError, AttributeError):
        return  # not one of ours; it is replaced like any other
    for stored in missing:
        known = items.has(track.name, stored.id)
        track.place(stored)
        items.set_fresh(track.name, stored.id, export=False, announce=stored.id in news)
        if not known:
            count_activity(track, stored)
    state.channel = state.channel or channel
    state.secrets |= secrets
    if missing:
        before = min(datetime.fromtimestamp(min(stored.sort_at for stored in missing), UTC), track.run.started)
        state.cut_off = dict.fromkeys(cut_off, before - timedelta(seconds=1))
        state.strays, state.restored, state.checked_at, state.members = True, True, None, ""
        for key in read if track.source.merge else read & {address_key(track, url) for url in track.source.url}:
            state.addresses.setdefault(key, AddressState())
        for address in state.addresses.values():
            address.read_at = None


def _json_feed(folder: OutputFolder, source: str, token: str | None) -> str | None:
    return next(filter(folder.size, (file_name(source, "json", each) for each in (token, None))), None)


def _is_ahead(item: Item, track: Track) -> bool:
    """Whether the store lacks a published item, or still waits for an outcome that it has had."""
    if (stored := track.run.store.items.get(track.name, item.id)) is None:
        return True
    settled = bool(item.final_url) or item.status == "failed"
    return settled and view(stored, track.source, track.run.started, judged=True).item.status == "processing"


def _stored(item: Item, track: Track) -> StoredItem:
    notes = item.restore
    own, link, title, date, text = notes["marks"]
    entry = Entry(own, item.title, notes.get("link", item.link if link else None), item.summary)
    for name in ("author", "contributors", "updated", "image", "categories", "enclosures", "fields"):
        setattr(entry, name, getattr(item, name))
    entry.extensions, entry.content = item.extensions, None if item.method and not track.source.merge else item.content
    entry.published = None if notes.get("undated") else item.published
    if date:  # the published one may be an override's, or the article's
        entry.published = datetime.fromisoformat(date).astimezone(item.published.tzinfo)
    first_seen = datetime.fromisoformat(notes["seen"])
    stored = StoredItem(track.name, item.id, entry, Marks(own, link, title, date, text, ""), first_seen, 0)
    stored.position, stored.shared_link = int(notes.get("position", 0)), bool(notes.get("shared"))
    stored.postdated = bool(notes.get("postdated"))
    stored.progress = progress = Progress(notes.get("config", ""), link=notes.get("resolved"))
    if track.source.merge:
        stored.inherited = Inherited(notes.get("member", ""), item.status, item.final_url, item.method, item.rule)
    elif item.status == "failed":
        progress.attempts, progress.gave_up = ATTEMPTS, True
        progress.error = Problem("page", "it had failed before the store was restored")
    elif item.status == "processing" and track.run.started - first_seen > _LONG_ENOUGH:
        progress.attempts = ATTEMPTS - 1  # or with no store on any run, it would be tried for ever
    elif item.status == "done" and item.final_url:
        html = item.content or "" if item.method else ""
        dated = None if item.published == first_seen.replace(microsecond=0) else item.published
        article = Article(html, "", item.title, item.author, dated, None, item.image)
        article.summary = html_to_text(item.summary or "") or None
        length = len(html) if item.method else 0  # it has already won against the feed's own text
        stored.extracted = Extracted(article, first_seen, item.final_url, Trace(item.method, item.rule), length)
        stored.extracted.on_topic, stored.extracted.overwrite = bool(item.method), list(notes.get("overwrite", ()))
        progress.attempts, progress.succeeded = 1, True
    return stored
