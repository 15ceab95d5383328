"""Small feeds, listings and articles for tests to serve."""

import random
from html import escape

_WORDS = (  # noqa: SIM905
    "the harbour ferry council tide crew pier morning island route ticket weather bridge market boat summer repair "
    "said would after during before while and with for from near about new old long quiet early late small"
).split()


def rss(*entries, title="Harbour news", channel=""):
    """Each entry is a dict of element names and text."""
    items = "".join(
        "<item>" + "".join(f"<{name}>{escape(str(text))}</{name}>" for name, text in entry.items()) + "</item>"
        for entry in entries
    )
    return (
        '<?xml version="1.0" encoding="utf-8"?><rss version="2.0"><channel>'
        f"<title>{title}</title><description>Local news</description>{channel}{items}</channel></rss>"
    )


def story(number, **more):
    """An entry that links to `/NUMBER.html`; later numbers are newer. A value of None leaves its element out."""
    entry = {
        "title": f"Story number {number}",
        "link": f"/{number}.html",
        "guid": f"story-{number}",
        "description": f"Summary of story {number}.",
        "pubDate": f"Mon, 05 Jan 2026 {number // 60 % 24:02}:{number % 60:02}:00 GMT",
    }
    return {name: text for name, text in (entry | more).items() if text is not None}


def prose(seed, paragraphs=5):
    """Paragraphs that differ for every seed."""
    rng = random.Random(str(seed))

    def sentence():
        return f"{' '.join(rng.choices(_WORDS, k=8))}, {' '.join(rng.choices(_WORDS, k=7))}.".capitalize()

    return "".join(f"<p>{' '.join(sentence() for _ in range(4))}</p>" for _ in range(paragraphs))


def article(number, extra="", head="", container="story"):
    """The page of `story(number)`. Its text holds "Full text NUMBER"."""
    return (
        f'<!doctype html><html lang="en"><head><title>Story number {number} | Harbour news</title>{head}</head><body>'
        '<nav><a href="/">Home</a> <a href="/about">About</a></nav>'
        f'<article><h1>Story number {number}</h1><div class="{container}">'
        f"<p>Full text {number} begins here, with the news that the ferry will sail as planned this week.</p>"
        f"{prose(number, 2)}{extra}{prose(-number - 1, 3)}</div></article>"
        "<footer>All rights reserved</footer></body></html>"
    )


def listing(*numbers, wrapper='div class="post"', more=""):
    """A page with a card for each `story`."""
    cards = "".join(
        f'<{wrapper}><h2><a href="/{number}.html">Story number {number}</a></h2>'
        f"<p>Summary of story {number}, which goes on for a few words more.</p></{wrapper.split()[0]}>"
        for number in numbers
    )
    return f"<!doctype html><title>Harbour news</title><h1>News</h1><main>{cards}</main>{more}"


def publish(site, *numbers, path="/feed.xml"):
    """Serve a feed of these stories, with their articles, and return its address."""
    site.pages[path] = rss(*map(story, numbers))
    for number in numbers:
        site.pages.setdefault(f"/{number}.html", article(number))
    return site.url(path)
