"""Sitemaps, news sitemaps and their indexes."""

from datetime import UTC, datetime

from feedscrape.items import Entry, Listing
from feedscrape.markup.dates import DateContext
from feedscrape.markup.parsing import Element
from feedscrape.readers.table import Table
from feedscrape.readers.xmldata import read_xml

ROOTS = ("urlset", "sitemapindex")

_UNDATED = datetime.min.replace(tzinfo=UTC)
_FIELDS = {
    "link": ["url > loc", "sitemap > loc"],
    "title": ["news > title", "video > title"],
    "published": ["news > publication_date", "video > publication_date"],
    "updated": ["lastmod"],
    "summary": ["video > description"],
    "image": ["image > loc", "video > thumbnail_loc"],
    "categories": ["news > keywords"],
}


def read_sitemap(root: Element, table: Table, base: str, context: DateContext) -> Listing:
    """The pages of a sitemap, or the parts of an index, newest first."""
    is_index = root.tag == "sitemapindex"
    fields = _FIELDS if is_index else {**_FIELDS, **table}
    listing = read_xml(root, "./sitemap" if is_index else "./url", fields, base, context)
    listing.kind = "sitemap"
    listing.hits = {name: count for name, count in listing.hits.items() if count or name in table}
    entries = sorted((entry for entry in listing.entries if entry.link), key=_when, reverse=True)
    if is_index:
        return Listing("sitemap", listing.channel, parts=[entry.link for entry in entries if entry.link])
    for entry in entries:
        if "categories" not in table:
            entry.categories = [word.strip() for words in entry.categories for word in words.split(",") if word.strip()]
        if entry.published is None and "published" not in table:
            # `lastmod` moves with every edit; the first one seen stands for the day of publication.
            entry.published, entry.relative_date = entry.updated, entry.updated is not None
    listing.entries = entries
    listing.channel.title = root.findtext("url/{*}news/{*}publication/{*}name")
    listing.channel.language = root.findtext("url/{*}news/{*}publication/{*}language")
    return listing


def _when(entry: Entry) -> datetime:
    return entry.published or entry.updated or _UNDATED
