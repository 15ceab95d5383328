"""Putting an article's metadata together."""

from datetime import UTC, datetime

from feedscrape.article import linked_data
from feedscrape.article.metadata import ranking
from feedscrape.article.metadata.authors import author_candidates
from feedscrape.article.metadata.datelines import date_candidates
from feedscrape.article.metadata.evidence import Evidence, gather, plain
from feedscrape.article.metadata.titles import title_candidates
from feedscrape.article.wording import overlap, same_words, words
from feedscrape.items import Article, Hints
from feedscrape.markup.addresses import absolute
from feedscrape.markup.dates import DateContext, read_date
from feedscrape.markup.parsing import Element

_SUMMARIES = ("og:description", "description", "twitter:description")
_IMAGES = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src", "image")
_BEYONDWORDS = ("data-beyondwords-title", "data-beyondwords-author", "data-beyondwords-publish-date")


def read_metadata(root: Element, url: str, hints: Hints, *, json_ld: bool = True) -> Article:
    """What the page says about its article. The tree is left as it is."""
    evidence = gather(root, url, json_ld=json_ld)
    weights = ranking.shipped()
    context = date_context(root, hints)
    # Publishers set these attributes by hand for the very purpose, so they outrank everything else.
    title, author, printed = (evidence.attributes.get(name, "") for name in _BEYONDWORDS)
    title = choose_title(evidence, weights["title"], hints.title, plain(title))
    reading = read_date(printed, context) if printed else None
    return Article(
        title=title,
        author=plain(author) or ranking.best(author_candidates(evidence), weights["author"]),
        published=(reading and reading.value) or ranking.best(date_candidates(evidence, context), weights["date"]),
        summary=_summary(evidence),
        image=_image(evidence),
    )


def date_context(root: Element, hints: Hints) -> DateContext:
    return DateContext(datetime.now(UTC), hints.timezone, root.get("lang") or hints.language)


def choose_title(
    evidence: Evidence, weights: ranking.Weights, expected: str | None = None, stated: str = ""
) -> str | None:
    """Also notes in `evidence` where the headline stands, since bylines and dates are near it."""
    candidates, headings = title_candidates(evidence)
    agreeing = [candidate for candidate in candidates if expected and same_words(candidate.value, expected)]
    title = stated or ranking.best([c for c in agreeing if "shown" in c.traits] or candidates, weights)
    own = set(words(title or ""))
    fits = [(overlap(own, heading) + 0.3 * (node.tag == "h1"), node) for heading, node in headings]
    fit, headline = max(fits, key=lambda pair: pair[0], default=(0, None))
    if headline is not None and fit >= 0.3:
        evidence.headline = next(iter(evidence.places([headline])), None)
    return title


def _summary(evidence: Evidence) -> str | None:
    stated = [evidence.meta.get(name, "") for name in _SUMMARIES]
    stated += (
        linked_data.text_of(thing, "description") for thing in evidence.things[:1] if linked_data.rank(thing) < 2
    )
    return next(filter(None, map(plain, stated)), None)


def _image(evidence: Evidence) -> str | None:
    stated = [evidence.meta.get(name, "") for name in _IMAGES]
    for thing in evidence.things[:1]:
        if linked_data.rank(thing) < 2:
            image = next(iter(linked_data.as_list(thing.get("image"))), None)
            stated.append(
                linked_data.text_of(image, "url") if isinstance(image, dict) else linked_data.text_of(thing, "image")
            )
    return absolute(plain(next(filter(None, stated), "")), evidence.url)
