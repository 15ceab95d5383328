"""RSS, Atom and JSON Feed, recognised by their content."""

from feedscrape.readers.feeds.reading import read_feed

__all__ = ["read_feed"]
