"""Atom, as in RFC 4287."""

import re
from uuid import NAMESPACE_URL, uuid5

from feedgen.entry import FeedEntry

from feedscrape.exporters.xml import add, add_extensions, generator, last_change, stand_in_title
from feedscrape.items import Feed, Item
from feedscrape.markup.parsing import Element

_IRI = re.compile(r"""(?:https?://|urn:|tag:)(?:[^\s"<>\\^`{|}%\x7f-\x9f]|%[0-9A-Fa-f]{2})+""")


def write(feed: Feed) -> bytes:
    """Expects a prepared feed."""
    channel = feed.channel

    def complete(root: Element) -> None:
        add_extensions(root, channel.extensions)
        for item in feed.items:
            _add_entry(root, item)

    atom = generator(feed, complete)
    atom.id(_urn(channel.link or "", feed.name))
    atom.subtitle(channel.description)
    atom.logo(channel.image)
    if channel.author or not all(item.author for item in feed.items):  # every entry must have one, or inherit it
        atom.author(name=channel.author or channel.title)
    if address := feed.addresses.get("atom"):
        atom.link(href=address, rel="self", type="application/atom+xml")
    if channel.link:
        atom.link(href=channel.link, rel="alternate")
    return bytes(atom.atom_str(pretty=True))


def _urn(*names: str) -> str:
    return uuid5(NAMESPACE_URL, ascii(names)).urn


def _add_entry(root: Element, item: Item) -> None:
    entry = FeedEntry()
    # An id such as "17" is unique only within its source.
    entry.id(item.id if _IRI.fullmatch(item.id) else _urn(item.source, item.id))
    entry.title(item.title or stand_in_title(item))
    entry.published(item.published)
    entry.updated(last_change(item))
    if item.author:
        entry.author(name=item.author)
    entry.contributor([{"name": name} for name in item.contributors])
    entry.category([{"term": name} for name in item.categories])
    if item.summary and item.summary != item.content:
        entry.summary(item.summary, type="html")
    entry.content(item.content or "", type="html")
    element = entry.atom_entry()
    root.append(element)

    # feedgen loses every attribute of an entry's links but `href`.
    if item.link:
        add(element, "link", rel="alternate", href=item.link)
    for file in item.enclosures:
        size = {"length": str(file.length)} if file.length else {}
        add(element, "link", rel="enclosure", href=file.url, type=file.type or "", **size)
    add_extensions(element, item.extensions, item.image)
