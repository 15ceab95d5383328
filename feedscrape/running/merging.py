"""A merge is a source whose listing is what its members publish."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields

from feedscrape.digests import digest
from feedscrape.items import Channel, Entry, Item
from feedscrape.markup.addresses import canonical
from feedscrape.publishing.view import view
from feedscrape.running.context import Track
from feedscrape.running.intake import Batch, release_strays, take_in
from feedscrape.store.state import Inherited


def read_members(track: Track, members: Sequence[Track]) -> None:
    """The items of a member that is broken, or has nothing stored, stay as the merge has them."""
    state = track.state
    members = [member for member in members if member.state.channel]
    absent = set(track.source.merge).difference(member.name for member in members)
    revisions = digest(*(f"{member.name} {member.state.revision}" for member in members))
    if not members or revisions == state.members:
        return
    chosen = _each_article_once(members)
    entries = [_entry(item) for item, _ in chosen]
    fared = [Inherited(item.source, item.status, item.final_url, item.method, item.rule, news) for item, news in chosen]
    links = {canonical(entry.link) for entry in entries if entry.link}
    for stored in track.run.store.items.listed(track.name) if absent else ():
        if stored.inherited and stored.inherited.member in absent and stored.marks.link not in links:
            entries.append(stored.entry)
            fared.append(stored.inherited)
    # A member that is new to the merge makes it a new address, whose backlog notifies no one.
    key = digest(*sorted(track.source.merge))
    with track.run.store.transaction():
        state.addresses = {other: address for other, address in state.addresses.items() if other == key}
        take_in(track, Batch(key, entries, fared=fared))
        release_strays(track)
        state.channel = Channel(description="Several sources in one feed")
        state.members, state.dirty = revisions, True
        track.save()


def _each_article_once(members: Sequence[Track]) -> list[tuple[Item, bool]]:
    """Each with whether it is news in its own source."""
    chosen: dict[object, tuple[Item, bool]] = {}
    for member in members:
        pending = {key for key, (_, announce) in member.run.store.items.fresh(member.name).items() if announce}
        shown = [stored for stored in member.window() if stored.verdict == "shown"]
        items = [view(stored, member.source, member.run.started, judged=True).item for stored in shown]
        links = Counter(canonical(item.link) for item in items if item.link)
        for stored, item in zip(shown, items, strict=True):
            link = canonical(item.link) if item.link and stored.entry.link and not stored.shared_link else None
            key = link if link and links[link] == 1 else (member.name, item.id)
            if key not in chosen or (item.method and not chosen[key][0].method):
                chosen[key] = item, stored.announced or stored.id in pending
    return list(chosen.values())


def _entry(item: Item) -> Entry:
    entry = Entry(**{key.name: getattr(item, key.name) for key in fields(Entry) if hasattr(item, key.name)})
    entry.id = item.id if ":" in item.id else f"{item.source}:{item.id}"  # two members may both have an item "1"
    return entry
