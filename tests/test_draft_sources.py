"""The draft configs for real sites, against saved copies of their pages."""

import json
from pathlib import Path

from feedscrape.config.loader import Catalog
from feedscrape.readers.listing import read_listing
from tests.corpus import pack
from tests.listings import NOW, page

CATALOG = Catalog(Path(__file__).parents[1] / "records")
DRAFTS = {"example-go-blog": "go-blog", "example-arxiv": "arxiv-cs-ai", "example-apple-security": "apple-releases"}


def test_the_examples_are_drafts():
    assert all(CATALOG.load(name).draft for name in DRAFTS)


def test_the_examples_read_their_pages():
    files = pack("listings")
    for name, saved in DRAFTS.items():
        source, truth = CATALOG.load(name), json.loads(files[f"{saved}.json"])
        listing = read_listing(page(files[f"{saved}.html"], source.url[0]), source, NOW)
        found = {(entry.link, entry.title, entry.published.date().isoformat()) for entry in listing.entries}
        wanted = {(record["link"], record["title"], record["date"]) for record in truth["records"]}
        assert (source.url, listing.problems) == ([truth["url"]], [])
        assert len(found & wanted) >= 0.99 * len(found | wanted), name
