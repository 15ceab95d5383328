"""Putting an article's metadata together."""

from datetime import UTC, datetime

from lxml import etree

from feedscrape.article import linked_data
from feedscrape.article.metadata import ranking
from feedscrape.article.metadata.authors import author_candidates, evident_authors
from feedscrape.article.metadata.datelines import date_candidates, evident_date
from feedscrape.article.metadata.evidence import Evidence, plain
from feedscrape.article.metadata.titles import evident_title, title_candidates
from feedscrape.article.wording import overlap, same_words, words
from feedscrape.items import Article, Hints
from feedscrape.markup.addresses import absolute
from feedscrape.markup.dates import DateContext, read_date
from feedscrape.markup.parsing import Element, printable

_SUMMARIES = ("og:description", "description", "twitter:description")
_IMAGES = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src", "image")
_BEYONDWORDS = [
    etree.XPath(f"string(descendant-or-self::*/@data-beyondwords-{name})", smart_strings=False)
    for name in ("title", "author", "publish-date")
]
_TOP_LEVEL = 0.3  # what being an `h1` adds to a heading's likeness to the title, and the least that makes a headline


def read_metadata(evidence: Evidence, hints: Hints) -> Article:
    """What the page says about its article. The tree is left as it is."""
    root, beyondwords = evidence.root, "data-beyondwords-" in evidence.source  # which spares three searches of the tree
    weights = ranking.shipped()
    # Publishers set these attributes for the very purpose, so they outrank everything else.
    title, author, printed = (plain(attribute(root)) if beyondwords else "" for attribute in _BEYONDWORDS)
    chosen_title = choose_title(evidence, weights["title"], title or hints.title)
    article = Article(title=title or chosen_title, summary=_summary(evidence), image=_image(evidence))
    if "author" not in hints.known:
        stated = author or evident_authors(evidence)
        article.author = stated or ranking.best(author_candidates(evidence), weights["author"])
    if "published" not in hints.known:
        context = date_context(root, hints)
        reading = read_date(printed, context) if printed else None
        published = (reading and reading.value) or evident_date(evidence, context)
        article.published = published or ranking.best(date_candidates(evidence, context), weights["date"])
    return article


def date_context(root: Element, hints: Hints) -> DateContext:
    return DateContext(hints.now or datetime.now(UTC), hints.timezone, root.get("lang") or hints.language)


def choose_title(evidence: Evidence, weights: ranking.Weights, expected: str | None = None) -> str | None:
    """Also notes in `evidence` which element is the headline, since bylines and dates stand near it."""
    if evident := evident_title(evidence, expected):
        evidence.heading = evident[1]
        return evident[0]
    candidates, headings = title_candidates(evidence)
    agreeing = [c for c in candidates if expected and "shown" in c.traits and same_words(c.value, expected)]
    title = ranking.best(agreeing or candidates, weights)
    own = set(words(title or ""))
    fits = [(overlap(own, heading) + _TOP_LEVEL * (node.tag == "h1"), node) for heading, node in headings]
    fit, heading = max(fits, key=lambda pair: pair[0], default=(0, None))
    if fit >= _TOP_LEVEL:
        evidence.heading = heading
    return title


def _summary(evidence: Evidence) -> str | None:
    stated = [
        *(evidence.meta.get(name, "") for name in _SUMMARIES),
        linked_data.text_of(evidence.article, "description"),
    ]
    return next(filter(None, map(plain, stated)), None)


def _image(evidence: Evidence) -> str | None:
    linked = next(iter(linked_data.as_list(evidence.article.get("image"))), None)
    stated = [*map(evidence.meta.get, _IMAGES), linked.get("url") if isinstance(linked, dict) else linked]
    address = next((value for value in stated if value and isinstance(value, str)), "")
    return absolute(printable(address).replace("&amp;", "&"), evidence.url)
