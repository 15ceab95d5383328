"""RSS 2.0."""

from email.utils import format_datetime

from feedgen.entry import FeedEntry

from feedscrape.exporters.preparing import is_picture
from feedscrape.exporters.xml import DUBLIN_CORE, add, add_extensions, generator, stand_in_title
from feedscrape.items import Feed, Item
from feedscrape.markup.extensions import NAMESPACES
from feedscrape.markup.links import is_on_web
from feedscrape.markup.parsing import Element


def write(feed: Feed) -> bytes:
    """Expects a prepared feed."""
    channel = feed.channel

    def complete(root: Element) -> None:
        parent = root[0]
        if not feed.items:
            parent.remove(parent.findall("lastBuildDate")[0])
        if channel.author:
            add(parent, f"{{{DUBLIN_CORE}}}creator", channel.author)
        add_extensions(parent, channel.extensions)
        for item in feed.items:
            _add_item(parent, item)

    rss = generator(feed, complete)
    rss.description(channel.description or channel.title)
    if address := feed.addresses.get("rss"):
        rss.link(href=address, rel="self", type="application/rss+xml")
    rss.link(href=channel.link or address or _site_of(feed.items))  # feedgen takes the last link as the channel's
    if channel.image:
        rss.image(channel.image)
    return bytes(rss.rss_str(pretty=True))


def _site_of(items: list[Item]) -> str:
    """A stand-in for the channel's link, which RSS requires."""
    links = (item.link for item in items if item.link and is_on_web(item.link))
    return next(("/".join(link.split("/")[:3]) for link in links), "about:blank")


def _add_item(channel: Element, item: Item) -> None:
    entry = FeedEntry()
    entry.title(item.title or (None if item.content else stand_in_title(item)))
    if item.link:
        entry.link(href=item.link)
    entry.guid(item.id, permalink=item.id == item.link and is_on_web(item.id))
    entry.description(item.summary or item.content)
    if item.summary and item.content != item.summary:
        entry.content(item.content)
    entry.category([{"term": name} for name in item.categories])
    element = entry.rss_entry()
    channel.append(element)

    # feedgen switches the process's locale to write a date, and drops an author who has no email address.
    add(element, "pubDate", format_datetime(item.published))
    if item.author:
        add(element, f"{{{DUBLIN_CORE}}}creator", item.author)
    for name in item.contributors:
        add(element, f"{{{DUBLIN_CORE}}}contributor", name)
    # An item has one enclosure; Media RSS carries any others.
    for position, file in enumerate(sorted(item.enclosures, key=is_picture)):
        if position == 0:
            add(element, "enclosure", url=file.url, length=str(file.length or 0), type=file.type or "")
        else:
            size = {"fileSize": str(file.length)} if file.length else {}
            add(element, f"{{{NAMESPACES['media']}}}content", url=file.url, type=file.type or "", **size)
    add_extensions(element, item.extensions, item.image)
