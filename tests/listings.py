"""Builds small listings and reads them."""

from datetime import UTC, datetime

from feedscrape.config.models import Source
from feedscrape.items import Page
from feedscrape.markup.addresses import canonical
from feedscrape.readers.listing import read_listing

URL = "https://harbour.example/news/"
NOW = datetime(2026, 6, 1, tzinfo=UTC)
TITLES = [
    "Night ferry returns after the winter refit",
    "Dredging of the inner basin starts on Monday",
    "Lifeboat crew honoured for the January rescue",
    "Fish market moves to the old customs house",
]
LINKS = [f"https://harbour.example/news/story-{n}" for n in range(1, 5)]
KNOWN = frozenset(map(canonical, LINKS[:2]))
MENU = "".join(f'<li><a href="/{word}">{word}</a></li>' for word in ("Home", "About", "Berths", "Tides", "Contact"))


def repeat(template):
    """The template once for each story, with {n}, {title}, {link} and {date} filled in."""
    return "".join(
        template.format(n=n, title=title, link=f"story-{n}", date=f"{n + 12} May 2026")
        for n, title in enumerate(TITLES, 1)
    )


def site(content, title="Harbour news"):
    return f"""<!doctype html><html lang="en-GB"><title>{title}</title><meta name="description" content="From the quay">
    <body><div class="top"><ul>{MENU}</ul></div><div id="content">{content}</div><footer>© Harbour</footer></html>"""


def page(body, url=URL):
    return Page(url, body if isinstance(body, bytes) else body.encode(), "text/html; charset=utf-8")


def read(body, known=frozenset(), was=None, url=URL, **records):
    return read_listing(page(body, url), Source(url=url, records=records or None), NOW, known, was)


def column(listing, name):
    return [getattr(entry, name) for entry in listing.entries]


def days(listing):
    return [date and date.day for date in column(listing, "published")]
