"""Which stored item an entry is, and the id that a new one is published under.

No single mark can be trusted: sources regenerate their ids, give one id or one link to several entries,
and edit titles. So entries are paired with items in passes, from the strongest evidence to the weakest.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC

from feedscrape.digests import digest
from feedscrape.items import Entry
from feedscrape.markup.addresses import canonical
from feedscrape.markup.parsing import html_to_text
from feedscrape.store.coding import encode
from feedscrape.store.state import Marks, StoredItem

Key = Callable[[Marks], Hashable]


@dataclass(slots=True)
class Sighting:
    """An entry in a listing."""

    entry: Entry
    marks: Marks
    shared_link: bool = False
    shared_own: bool = False
    item: StoredItem | None = None  # what it was before, once recognised


def mark(entry: Entry, root: str = "") -> Marks:
    """`root` is cut from local links, so that marks are the same wherever the project is checked out."""
    dated = None if entry.relative_date else entry.published
    title = entry.title or html_to_text(entry.summary or entry.content or "")
    return Marks(
        own=entry.id,
        link=canonical(entry.link.removeprefix(root)) if entry.link else None,
        title=digest(" ".join(title.casefold().split()) or "".join(file.url for file in entry.enclosures)),
        date=dated.astimezone(UTC).isoformat() if dated else None,
        text=digest(entry.title, entry.summary, entry.content),
        whole=digest(encode(replace(entry, published=dated))),
    )


def sightings(entries: Iterable[Entry], root: str = "") -> list[Sighting]:
    """The distinct entries of a listing: a story that is both featured and listed counts once."""
    distinct: dict[Hashable, Sighting] = {}
    for entry in entries:
        marks = mark(entry, root)
        # Without a link, two notices with one heading and date are told apart by their text.
        key = (marks.own, marks.link, marks.title, marks.date, None if marks.link else marks.text)
        distinct.setdefault(key, Sighting(entry, marks))
    links = Counter(seen.marks.link for seen in distinct.values())
    owns = Counter(seen.marks.own for seen in distinct.values())
    for seen in distinct.values():
        seen.shared_link = seen.marks.link is not None and links[seen.marks.link] > 1
        seen.shared_own = seen.marks.own is not None and owns[seen.marks.own] > 1
    return list(distinct.values())


def recognise(
    listing: Sequence[Sighting], stored: Sequence[StoredItem], address: str, *, renumbers: bool, redated: bool = False
) -> bool:
    """Set `item` on the entries seen before. Returns whether the source is now known to pass ids around.

    With `redated`, the same printed dates may have been read differently.
    """
    free = {item.id: item for item in stored}

    def pair(key: Key, plausible: Callable[[Sighting, StoredItem], bool] = lambda seen, item: True) -> None:
        if not (unpaired := [seen for seen in listing if seen.item is None]):
            return
        by_key = defaultdict(list)
        for item in free.values():
            by_key[key(item.marks)].append(item)
        for seen in unpaired:
            if (value := key(seen.marks)) is not None:
                seen.item = next((item for item in by_key[value] if item.id in free and plausible(seen, item)), None)
                if seen.item:
                    del free[seen.item.id]

    def own_link(seen: Sighting, item: StoredItem) -> bool:
        return seen.marks.link is not None and not (seen.shared_link or item.shared_link)

    def link_decides(seen: Sighting, item: StoredItem) -> bool:
        # In a merge, one article may arrive from another member, with another id and date.
        reused = not item.inherited and _reuses_link(seen.marks, item.marks, alone=len(listing) == 1)
        return own_link(seen, item) and not reused

    def own_id_decides(seen: Sighting, item: StoredItem) -> bool:
        new, old = seen.marks, item.marks
        if seen.shared_own:
            return False
        if new.title == old.title:
            return not renumbers or new.date == old.date
        # Another address, or a source that numbers by position, may use this id for something else.
        all_changed = new.link != old.link and _both_differ(new.date, old.date)
        return not (renumbers or all_changed or item.address not in (address, ""))

    def moved(seen: Sighting, item: StoredItem) -> bool:
        return item.listed and item.address == address and labels[seen.marks.title, seen.marks.date] == 1

    def reread(seen: Sighting, item: StoredItem) -> bool:
        return item.listed and (redated or None in (seen.marks.date, item.marks.date))

    pair(lambda marks: (marks.own, marks.link, marks.date, marks.text))
    pair(lambda marks: (marks.link, marks.date, marks.text) if marks.link or marks.date else None, _id_is_gone(listing))
    pair(lambda marks: (marks.own, marks.link, marks.title, marks.date))
    pair(lambda marks: (marks.own, marks.link), own_link)
    pair(lambda marks: marks.link, link_decides)
    owns = {seen.marks.own for seen in listing if seen.marks.own and not seen.shared_own}
    renumbers = renumbers or any(
        seen.item and seen.item.address == address and seen.marks.own != seen.item.marks.own in owns for seen in listing
    )
    pair(lambda marks: marks.own, own_id_decides)
    labels = Counter((seen.marks.title, seen.marks.date) for seen in listing)
    pair(lambda marks: (marks.title, marks.date) if marks.date else None, moved)
    pair(lambda marks: (marks.own, marks.link, marks.text), reread)
    return renumbers


def _id_is_gone(listing: Sequence[Sighting]) -> Callable[[Sighting, StoredItem], bool]:
    """Equal text under a new id is the same item, unless that item is still listed as itself."""
    present = {(seen.marks.own, seen.marks.link, seen.marks.title, seen.marks.date) for seen in listing}
    return lambda _, item: (item.marks.own, item.marks.link, item.marks.title, item.marks.date) not in present


def _reuses_link(new: Marks, old: Marks, *, alone: bool) -> bool:
    """Whether this is a new entry at a standing address, as a daily forecast is."""
    if not _both_differ(new.own, old.own) or new.text == old.text:
        return False
    return _both_differ(new.date, old.date) or (alone and new.date is None and new.title != old.title)


def _both_differ(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and one != other


def short_key(marks: Marks) -> str:
    """Enough to tell, among one listing's entries, those that were listed before."""
    return digest(marks.link, marks.title)[:10]


def new_id(seen: Sighting, taken: Callable[[str], bool], root: str = "") -> str:
    """The source's own id, else a link that no other entry has, else a digest of title and date."""
    marks = seen.marks
    link = seen.entry.link.removeprefix(root) if seen.entry.link and not seen.shared_link else None
    for choice in (None if seen.shared_own else marks.own, link):
        if choice and not taken(choice):
            return choice
    made = digest(marks.own, marks.link, marks.title, marks.date)
    while taken(f"urn:feedscrape:{made}"):
        made = digest(made, marks.text)
    return f"urn:feedscrape:{made}"
