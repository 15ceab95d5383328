"""What the three formats' specifications require of any feed that we write."""

import json
import re
from dataclasses import fields, replace
from datetime import datetime
from email.utils import parsedate_to_datetime

from lxml import etree

from feedscrape.exporters.jsonfeed import read_items
from feedscrape.exporters.render import render
from feedscrape.items import Entry, Feed, Item

FORMATS = ("rss", "atom", "json")
ATOM = "{http://www.w3.org/2005/Atom}"
SHARED_FIELDS = {field.name for field in fields(Entry)} & {field.name for field in fields(Item)}


def as_feed(listing, now):
    items = []
    for number, entry in enumerate(listing.entries):
        item = Item(source="harbour", **{name: getattr(entry, name) for name in SHARED_FIELDS})
        items.append(replace(item, id=entry.id or str(number), published=entry.published or now))
    return Feed("harbour", listing.channel, items)


def check_output(feed):
    """Render the feed, check each format, and check that its JSON gives the same bytes again."""
    files = render(feed, FORMATS)
    _check_rss(etree.fromstring(files["rss"]), len(feed.items))
    _check_atom(etree.fromstring(files["atom"]), len(feed.items))
    _check_json(json.loads(files["json"]), len(feed.items))
    channel, items = read_items(files["json"], feed.name)
    assert render(replace(feed, channel=channel, items=items), FORMATS) == files
    return files


def _check_rss(root, count):
    [channel] = root
    assert all(channel.findtext(name) for name in ("title", "link", "description"))
    assert len(channel.findall("item")) == count
    for item in channel.iter("item"):
        assert item.findtext("title") or item.findtext("description")
        assert item.find("guid").get("isPermaLink") == "false" or item.findtext("guid") == item.findtext("link")
        assert parsedate_to_datetime(item.findtext("pubDate")).tzinfo
        assert len(item.findall("enclosure")) <= 1
        assert all(set(file.attrib) == {"url", "length", "type"} for file in item.iter("enclosure"))


def _check_atom(root, count):
    entries = root.findall(f"{ATOM}entry")
    assert len(entries) == count
    for node in (root, *entries):
        assert all(len(node.findall(ATOM + name)) == 1 for name in ("id", "title", "updated"))
        assert re.fullmatch(r"[a-z]+:\S+", node.findtext(f"{ATOM}id"))
        assert re.fullmatch(r"[\d-]{10}T[\d:]{8}[-+]\d\d:\d\d", node.findtext(f"{ATOM}updated"))
    for entry in entries:
        assert entry.findtext(f"{ATOM}author/{ATOM}name") or root.findtext(f"{ATOM}author/{ATOM}name")
        assert entry.find(f"{ATOM}content").get("type") == "html"


def _check_json(document, count):
    assert (document["version"], len(document["items"])) == ("https://jsonfeed.org/version/1.1", count)
    assert document["title"]
    for item in document["items"]:
        assert item["id"] and isinstance(item["content_html"], str)
        assert datetime.fromisoformat(item["date_published"]).tzinfo
        assert all(file["url"] and file["mime_type"] for file in item.get("attachments", ()))
