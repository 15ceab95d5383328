"""Putting a listing's entries in the store: new items, edits in place, and items that have left."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from feedscrape.items import Entry
from feedscrape.running.context import Track
from feedscrape.store.identity import Sighting, new_id, recognise, sightings
from feedscrape.store.state import AddressState, Inherited, Progress, StoredItem

ACTIVITY_DAYS = 30
_ARRIVALS = 20  # kept, to judge what silence is unusual


def take_in(
    track: Track, key: str, entries: Sequence[Entry], *, first_page: int = 0, fared: Sequence[Inherited] = ()
) -> AddressState:
    """`key` names the address that listed them, and `first_page` counts those on its first page.

    For a merge, `fared` runs beside `entries`.
    """
    items, state, root = track.run.store.items, track.state, track.root
    first_read = key not in state.addresses
    address = state.addresses.setdefault(key, AddressState())
    inheritance = dict(zip(map(id, entries), fared, strict=False))
    listing = sightings(entries, root)
    stored = items.candidates(track.name, key, [seen.marks for seen in listing])
    address.renumbers = recognise(listing, stored, key, renumbers=address.renumbers)

    known = [(position, seen.item) for position, seen in enumerate(listing) if seen.item]
    restored = any(item.listed and not item.address for _, item in known)
    # Below the last known item, these are a backlog and not news: what a feed cut to `max_items` could not
    # restore, and what is on pages that were not read before.
    cut = restored and track.source.output.max_items is not None
    last_known, oldest = known[-1] if known else (len(listing), None)
    backlog_from = max(last_known + 1, 0 if cut else first_page or len(listing))
    arrived = 0
    for position, seen in enumerate(listing):
        inherited = inheritance.get(id(seen.entry))
        if seen.item:
            _update(track, seen.item, seen, key, inherited)
            continue
        backlog = position >= backlog_from
        first_seen = oldest.first_seen - timedelta(seconds=1) if oldest and backlog else track.run.started
        item_id = new_id(seen, lambda candidate: items.has(track.name, candidate), root)
        item = StoredItem(track.name, item_id, seen.entry, seen.marks, first_seen, position, key)
        item.shared_link, item.inherited = seen.shared_link, inherited
        item.postdated = _ahead(seen.entry, track.run.started)
        track.place(item)
        items.set_fresh(track.name, item_id, export=True, announce=not backlog and (restored or not first_read))
        count_activity(track, item)
        arrived += 1

    still_listed = {seen.item.id for seen in listing if seen.item}
    for item in stored:
        if item.listed and item.address == key and item.id not in still_listed:
            item.listed = False
            track.place(item)
    state.unfinished |= state.dirty
    if arrived:
        track.new_items += arrived
        track.event("new", f"{arrived} new item{'s' * (arrived > 1)}")
        state.arrivals = sorted({*state.arrivals, track.run.started})[-_ARRIVALS:]
    return address


def release_strays(track: Track) -> None:
    """Once every address has been read, an item that none of them has claimed is no longer listed."""
    for item in track.run.store.items.listed(track.name):
        if item.address not in track.state.addresses:
            item.listed = False
            track.place(item)
    track.state.strays = False


def _update(track: Track, item: StoredItem, seen: Sighting, key: str, inherited: Inherited | None) -> None:
    if item.listed and item.address != key and item.address in track.state.addresses:
        return  # two addresses list it; the first keeps it, or each would undo the other's edits
    unchanged = (item.marks, item.shared_link, item.inherited) == (seen.marks, seen.shared_link, inherited)
    if item.listed and item.address == key and unchanged:
        return
    old, new = item.entry, seen.entry
    if item.verdict == "expired":
        item.verdict, item.progress = "waiting", Progress()
    if seen.marks.link != item.marks.link and not item.extracted:
        item.progress = Progress()
    # A field that stops being read is a stale selector far more often than an edit.
    new = replace(new, title=new.title or old.title, link=new.link or old.link)
    if new.published is None or (new.relative_date and old.published):
        new.published, new.relative_date = old.published, old.relative_date
    if new.published != old.published:
        item.postdated = _ahead(new, track.run.started)
    item.entry, item.marks, item.inherited = new, seen.marks, inherited
    item.address, item.listed, item.shared_link = key, True, seen.shared_link
    track.place(item)


def _ahead(entry: Entry, now: datetime) -> bool:
    return entry.published is not None and entry.published > now


def count_activity(track: Track, item: StoredItem) -> None:
    earliest = track.run.started - timedelta(days=ACTIVITY_DAYS)
    if item.sort_at > earliest.timestamp():
        day = datetime.fromtimestamp(item.sort_at, UTC).date().isoformat()
        activity = track.state.activity
        if day not in activity:
            activity = {other: count for other, count in activity.items() if other >= earliest.date().isoformat()}
        track.state.activity = activity | {day: activity.get(day, 0) + 1}
