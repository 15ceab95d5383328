"""A merge is a source whose listing is what its members publish."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields
from datetime import UTC, datetime

from feedscrape.digests import digest
from feedscrape.items import Channel, Entry, Item
from feedscrape.markup.addresses import canonical
from feedscrape.running.context import Track
from feedscrape.running.intake import Batch, release_strays, take_in
from feedscrape.store.state import Inherited

_EVER = datetime.min.replace(tzinfo=UTC)


def read_members(track: Track, members: Sequence[Track]) -> None:
    """The items of a member that is broken, or has nothing stored, stay as the merge has them."""
    state = track.state
    members = [member for member in members if member.state.channel]
    absent = set(track.source.merge).difference(member.name for member in members)
    exports = digest(*(f"{member.name} {member.state.exports}" for member in members))
    if not (members or state.channel) or exports == state.members:
        return
    key = digest(*sorted(track.source.merge))
    # A merge's first run has no news. With other members, it has only what this run found: the rest may be backlog.
    since = _EVER if key in state.addresses else track.run.started if state.channel else None
    chosen = _each_article_once(members, since)
    entries = [_entry(item) for item, _ in chosen]
    fared = [Inherited(item.source, item.status, item.final_url, item.method, item.rule, news) for item, news in chosen]
    links = {canonical(entry.link) for entry in entries if entry.link}
    for stored in track.run.store.items.listed(track.name) if absent else ():
        if stored.inherited and stored.inherited.member in absent and stored.marks.link not in links:
            entries.append(stored.entry)
            fared.append(stored.inherited)
    with track.run.store.transaction():
        state.addresses = {other: address for other, address in state.addresses.items() if other == key}
        take_in(track, Batch(key, entries, fared=fared))
        release_strays(track)
        state.channel = Channel(description="Several sources in one feed")
        state.members, state.dirty = exports, True
        track.save()


def _each_article_once(members: Sequence[Track], since: datetime | None) -> list[tuple[Item, bool]]:
    """Each with whether it is news in its own source, and was first seen no earlier than `since`."""
    chosen: dict[object, tuple[Item, bool]] = {}
    for member in members:
        pending = member.run.store.items.unannounced(member.name)
        shown = [(stored, seen.item) for stored, seen in member.shown(member.window())]
        links = Counter(canonical(item.link) for _, item in shown if item.link)
        for stored, item in shown:
            link = canonical(item.link) if item.link and stored.entry.link and not stored.shared_link else None
            key = link if link and links[link] == 1 else (member.name, item.id)
            if key not in chosen or (item.method and not chosen[key][0].method):
                recent = since is not None and stored.first_seen >= since
                chosen[key] = item, recent and (stored.announced or stored.id in pending)
    return list(chosen.values())


def _entry(item: Item) -> Entry:
    entry = Entry(**{key.name: getattr(item, key.name) for key in fields(Entry) if hasattr(item, key.name)})
    entry.id = item.id if ":" in item.id else f"{item.source}:{item.id}"  # two members may both have an item "1"
    return entry
