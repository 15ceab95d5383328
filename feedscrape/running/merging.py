"""A merge is a source whose listing is what its members publish."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import fields

from feedscrape.digests import digest
from feedscrape.items import Channel, Entry, Item
from feedscrape.markup.addresses import canonical
from feedscrape.publishing.view import view
from feedscrape.running.context import Track
from feedscrape.running.intake import release_strays, take_in
from feedscrape.store.state import Inherited


def read_members(track: Track, members: Sequence[Track], absent: Collection[str]) -> None:
    """The items of `absent` members stay as the merge has them."""
    state = track.state
    members = [member for member in members if member.state.channel]
    revisions = digest(*(f"{member.name} {member.state.revision}" for member in members))
    if not members or revisions == state.members:
        return
    items = _each_article_once(members)
    entries = [_entry(item) for item in items]
    fared = [Inherited(item.source, item.status, item.final_url, item.method, item.rule) for item in items]
    links = {canonical(item.link) for item in items if item.link}
    for stored in track.run.store.items.listed(track.name) if absent else ():
        if stored.inherited and stored.inherited.member in absent and stored.marks.link not in links:
            entries.append(stored.entry)
            fared.append(stored.inherited)
    # A member that is new to the merge makes it a new address, whose backlog notifies no one.
    key = digest(*sorted([*absent, *(member.name for member in members)]))
    with track.run.store.transaction():
        state.addresses = {other: address for other, address in state.addresses.items() if other == key}
        take_in(track, key, entries, fared=fared)
        release_strays(track)
        state.channel = Channel(description=f"Merged from {len(track.source.merge)} sources")
        state.members, state.dirty = revisions, True
        track.save()


def _each_article_once(members: Sequence[Track]) -> list[Item]:
    chosen: dict[object, Item] = {}
    for member in members:
        shown = [stored for stored in member.window() if stored.verdict == "shown"]
        items = [view(stored, member.source, member.run.started).item for stored in shown]
        links = Counter(canonical(item.link) for item in items if item.link)
        for stored, item in zip(shown, items, strict=True):
            link = canonical(item.link) if item.link and stored.entry.link and not stored.shared_link else None
            key = link if link and links[link] == 1 else (member.name, item.id)
            if key not in chosen or (item.method and not chosen[key].method):
                chosen[key] = item
    return list(chosen.values())


def _entry(item: Item) -> Entry:
    entry = Entry(**{key.name: getattr(item, key.name) for key in fields(Entry) if hasattr(item, key.name)})
    entry.id = item.id if ":" in item.id else f"{item.source}:{item.id}"  # two members may both have an item "1"
    return entry
