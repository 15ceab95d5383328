"""Finds a page's records and their fields with no selectors given."""

from feedscrape.items import Entry


def find_records(html: str, url: str) -> list[Entry]:
    """The entries of a page's main list, in its order; none if the page has no list."""
    from feedscrape.readers.webpage import detected_entries  # which itself builds on this package

    return detected_entries(html, url)
