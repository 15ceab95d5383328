"""Putting a listing's entries in the store: new items, edits in place, and items that have left."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime, timedelta

from feedscrape.items import Entry
from feedscrape.reporting.overview import ACTIVITY_DAYS
from feedscrape.reporting.terminal import counted
from feedscrape.running.context import Track
from feedscrape.store.identity import Sighting, new_id, recognise, short_key, sightings
from feedscrape.store.state import AddressState, Inherited, Progress, StoredItem

_ARRIVALS = 20  # kept, to judge what silence is unusual
# These go empty through a stale selector far more often than through an edit.
_NEVER_EMPTIED = ("title", "link")


@dataclass(slots=True)
class Batch:
    """What one address lists."""

    key: str  # of the address
    entries: Sequence[Entry]
    first_page: int = 0  # how many of them are on its first page, if later ones may never have been read
    partial: bool = False  # it may list more, so an item that is missing has not left
    faulty: bool = False  # it was read with a problem, so a field that is empty was not emptied
    reconfigured: bool = False  # it is the first under a new config, which may read dates differently
    fared: Sequence[Inherited] = ()  # for a merge, beside `entries`


def take_in(track: Track, batch: Batch) -> None:
    """Call it inside a transaction."""
    items, state = track.run.store.items, track.state
    first_read = batch.key not in state.addresses
    address = state.addresses.setdefault(batch.key, AddressState())
    inheritance = dict(zip(map(id, batch.entries), batch.fared, strict=False))
    listing = sightings(batch.entries, track.root)
    stored = items.candidates(track.name, batch.key, [seen.marks for seen in listing])
    address.renumbers = recognise(listing, stored, batch.key, renumbers=address.renumbers, redated=batch.reconfigured)

    known = [(position, seen.item) for position, seen in enumerate(listing) if seen.item]
    # On an address's first read, only what is above an item that we have can be news.
    news_before = len(listing) if batch.fared or not first_read else known[0][0] if known else 0
    arrived = 0
    for position, seen in enumerate(listing):
        inherited = inheritance.get(id(seen.entry))
        if seen.item:
            _update(track, seen.item, seen, batch, inherited)
            continue
        backlog = state.cut_off.get(short_key(seen.marks))
        if known and position > known[-1][0] and position >= batch.first_page > 0:  # on a page not read before
            backlog = known[-1][1].first_seen - timedelta(seconds=1)
        item = _add(track, seen, batch.key, position, backlog or track.run.started, inherited)
        news = not backlog and position < news_before and (inherited is None or inherited.news)
        items.set_fresh(track.name, item.id, export=not backlog, announce=news)
        arrived += 1

    still_listed = {item.id for _, item in known}
    for item in () if batch.partial else stored:
        if item.listed and item.address == batch.key and item.id not in still_listed:
            item.listed = False
            track.place(item)
    state.unfinished |= state.dirty
    if arrived:
        track.new_items += arrived
        track.event("new", counted(arrived, "new item"))
        state.arrivals = sorted({*state.arrivals, track.run.started})[-_ARRIVALS:]


def release_strays(track: Track) -> None:
    """Once every address has been read, an item that none of them has claimed is no longer listed."""
    for item in track.run.store.items.listed(track.name):
        if item.address not in track.state.addresses:
            item.listed = False
            track.place(item)
    track.state.dirty |= bool(track.state.cut_off)
    track.state.strays, track.state.restored, track.state.cut_off = False, False, {}


def _add(
    track: Track, seen: Sighting, address: str, position: int, first_seen: datetime, inherited: Inherited | None
) -> StoredItem:
    item_id = new_id(seen, lambda candidate: track.run.store.items.has(track.name, candidate), track.root)
    item = StoredItem(track.name, item_id, seen.entry, seen.marks, first_seen, position, address)
    item.shared_link, item.inherited = seen.shared_link, inherited
    item.postdated = _ahead(seen.entry, track.run.started)
    track.place(item)
    count_activity(track, item)
    return item


def _update(track: Track, item: StoredItem, seen: Sighting, batch: Batch, inherited: Inherited | None) -> None:
    if item.listed and item.address != batch.key and item.address in track.state.addresses:
        return  # two addresses list it; the first keeps it, or each would undo the other's edits
    unchanged = (item.marks, item.shared_link, item.inherited) == (seen.marks, seen.shared_link, inherited)
    if item.listed and item.address == batch.key and unchanged and not batch.reconfigured:
        return
    if item.verdict == "expired":
        item.verdict, item.progress = "waiting", Progress()
    if seen.marks.link != item.marks.link and not item.extracted:
        item.progress = Progress()
    entry = _edited(item.entry, seen.entry, faulty=batch.faulty)
    if entry.published != item.entry.published:
        item.postdated = _ahead(entry, track.run.started)
    item.entry, item.marks, item.inherited = entry, seen.marks, inherited
    item.address, item.listed, item.shared_link = batch.key, True, seen.shared_link
    track.place(item)


def _edited(old: Entry, new: Entry, *, faulty: bool) -> Entry:
    kept = (key.name for key in fields(Entry) if key.name != "relative_date") if faulty else _NEVER_EMPTIED
    entry = replace(new, **{name: getattr(old, name) for name in kept if not getattr(new, name)})
    if faulty:
        entry.fields = old.fields | new.fields
    if new.published is None or (new.relative_date and old.published):
        entry.published, entry.relative_date = old.published, old.relative_date
    return entry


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
