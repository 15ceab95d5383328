"""Writing one source's files from the store, then queueing the news of its new items."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote

from feedscrape import limits
from feedscrape.config.models import Format
from feedscrape.config.secrets import combined, public_address
from feedscrape.exporters.files import SUFFIXES, file_name
from feedscrape.items import Channel, Feed, Item
from feedscrape.reporting.health import judge_articles
from feedscrape.reporting.notifications import item_messages
from feedscrape.running import jobs
from feedscrape.running.context import Track
from feedscrape.running.privacy import privacy_problems, secrets_in
from feedscrape.running.restoring import restore_notes, source_notes
from feedscrape.store.state import Recent, StoredItem

_RECENT = 5  # items on the status page


async def export(track: Track, members: Sequence[Track] = ()) -> list[Item]:
    """Returns the items that are published for the first time."""
    state, window = track.state, track.window()
    items = _published(track, window)
    problems = judge_articles(window)
    if track.run.output and state.channel:
        await _write(track, items, members)
        problems += privacy_problems(track)
    with track.run.store.transaction():
        new = _announce(track, window, items, members)
        state.items, state.output_problems, state.dirty = len(items), problems, False
        state.exports += 1
        state.recent = [_recent(track, item) for item in items[:_RECENT]]
        retries = [at.timestamp() for stored in window if (at := stored.progress.retry_at) and at > track.run.started]
        state.review_at = min(filter(None, [*retries, track.run.store.items.next_review(track.name)]), default=None)
        track.save()
    return new


def channel_of(track: Track) -> Channel:
    source, own = track.source, track.state.channel or Channel()
    return replace(
        own,
        title=source.title or own.title or source.name,
        description=source.description or own.description,
        language=source.language or own.language,
        link=public_address(own.link or next(iter(source.url), None), source.secrets),
    )


def _published(track: Track, window: Sequence[StoredItem]) -> list[Item]:
    shown, unannounced = track.shown(window), track.run.store.items.unannounced(track.name)
    for stored, seen in shown:
        seen.item.restore = restore_notes(stored, seen.item, unannounced=stored.id in unannounced)
    items = [seen.item for _, seen in shown]
    if items:  # news that is withheld for now must be news to a restored store too
        accounted_for = [stored.id for stored in window if stored.verdict == "shown" or stored.id in unannounced]
        items[-1].restore |= source_notes(track, accounted_for)
    return items


def _recent(track: Track, item: Item) -> Recent:
    return Recent(item.title and item.title[:200], item.link, item.published, item.status, item.method, item.rule)


async def _write(track: Track, items: list[Item], members: Sequence[Track]) -> None:
    state, folder = track.state, track.run.output
    assert folder is not None
    private = track.source.output.private or bool(state.forced_private)
    documents = await _render(track, items, members, private=private)
    if repeated := secrets_in(documents.values(), track, members):
        state.secrets |= repeated
        private = True
        state.forced_private = state.forced_private or f"its items repeat the secret {min(repeated.values())}"
        if items:  # a restored store must know them too, whatever the config says by then
            items[-1].restore["secrets"] = repeated
        documents = await _render(track, items, members, private=True)
    files = {file_name(track.name, kind, state.token if private else None): documents[kind] for kind in documents}
    obsolete = {*state.files, *(file_name(track.name, kind) for kind in SUFFIXES if private)}
    if state.token and not private:
        obsolete.update(file_name(track.name, kind, state.token) for kind in SUFFIXES)
    await asyncio.to_thread(folder.write, files, obsolete - files.keys())
    state.files, state.private = {name: folder.stamp(name) for name in files}, private


async def _render(track: Track, items: list[Item], members: Sequence[Track], *, private: bool) -> dict[Format, bytes]:
    output, base = track.source.output, track.run.project.base_url
    if private and not track.state.token:
        # Saved before any file has it, so that a killed run leaves no second address behind.
        track.state.token = secrets.token_hex(16)
        with track.run.store.transaction():
            track.save()
    token = track.state.token if private else None
    addresses = {str(kind): base + quote(file_name(track.name, kind, token)) for kind in output.formats if base}
    local = any(other.root for other in (track, *members))
    feed = Feed(track.name, channel_of(track), items, addresses, output.clean, output.images, local)
    return await track.run.workers.call(limits.SOURCE_SECONDS, jobs.render, feed, output.formats)


def _announce(
    track: Track, window: Sequence[StoredItem], items: Sequence[Item], members: Sequence[Track]
) -> list[Item]:
    store = track.run.store
    fresh = store.items.fresh(track.name)
    shown = {item.id: item for item in items}
    waiting = {stored.id for stored in window} - shown.keys()
    for item_id, (_, announce) in fresh.items():
        if item_id not in waiting:
            later = announce and item_id in shown and shown[item_id].status == "processing"
            store.items.set_fresh(track.name, item_id, export=False, announce=later)
    news = [item for item in items if item.id in fresh and fresh[item.id][1] and item.status != "processing"]
    announced = {item.id for item in news}
    for stored in window:
        if stored.id in announced:
            store.items.save(replace(stored, announced=True))
    if news and track.run.output:
        hidden = combined(each.secrets for each in (track, *members))
        for message in item_messages(track.source, channel_of(track), news, track.run.started, hidden):
            store.queue(message)
    return [item for item in items if item.id in fresh and fresh[item.id][0]]
