"""What a page declares about itself, in its `meta` tags and its JSON-LD."""

from dataclasses import dataclass
from html import unescape
from itertools import islice
from urllib.parse import unquote

from feedscrape.article import linked_data
from feedscrape.article.linked_data import Thing
from feedscrape.article.wording import words
from feedscrape.markup.parsing import Element

_MOST_TITLES = 3
_SAME, _UNRELATED = 0.8, 0.4  # of a headline's words, found in the page's titles


@dataclass(frozen=True, slots=True)
class Declared:
    pairs: list[tuple[str, str]]  # each tag's name, in lower case, and its value
    meta: dict[str, str]  # the first value of each name
    things: list[Thing]


def read_declared(root: Element, url: str) -> Declared:
    pairs, scripts = [], []
    for node in root.iter("meta", "script"):
        if node.tag == "script":
            scripts.append(node)
        elif (name := node.get("property") or node.get("name") or node.get("itemprop")) and (
            value := node.get("content") or node.get("value")
        ):
            pairs.append((name.lower(), value))
    meta = dict(reversed(pairs))
    return Declared(pairs, meta, _own(linked_data.things(scripts), root, meta, url))


def _own(things: list[Thing], root: Element, meta: dict[str, str], url: str) -> list[Thing]:
    """Without the articles of other pages, as in teasers, and with the page's own first."""
    addresses = (url, meta.get("og:url", url))
    articles = [thing for thing in things if linked_data.text_of(thing, "headline")]
    if len(articles) < 2 and not any(_is_elsewhere(article, addresses) for article in articles):
        return things
    shown = ("".join(node.itertext()) for node in islice(root.iter("title", "h1"), _MOST_TITLES))
    titles = set(words(" ".join([meta.get("og:title", ""), *shown])))
    fits = [_fit(thing, titles) for thing in things]
    best = max(fit for fit in fits if fit is not None)
    least_elsewhere = max(best, _SAME)
    least_here = _UNRELATED if best >= _SAME else 0
    kept = []
    for thing, fit in zip(things, fits, strict=True):
        if fit is None or fit >= (least_elsewhere if _is_elsewhere(thing, addresses) else least_here):
            is_lesser = fit is not None and fit < best
            kept.append(((linked_data.rank(thing), is_lesser), thing))
    return [thing for _, thing in sorted(kept, key=lambda pair: pair[0])]


def _fit(thing: Thing, titles: set[str]) -> float | None:
    """The share of its headline's words, or of its name's, that the titles have. None if it has no headline."""
    if not linked_data.text_of(thing, "headline"):
        return None
    names = (set(words(unescape(linked_data.text_of(thing, key)))) for key in ("headline", "name"))
    return max((len(name & titles) / len(name) for name in names if name), default=0)


def _is_elsewhere(article: Thing, addresses: tuple[str, str]) -> bool:
    """Whether it states an address, and that is not one of the page's."""
    stated = linked_data.address_of(article)
    return bool(stated) and _last_part(stated) not in map(_last_part, addresses)


def _last_part(address: str) -> str:
    """Of the path, since one page may have several hosts, prefixes and queries."""
    path = address.partition("#")[0].partition("?")[0].rstrip("/").removesuffix("/amp")
    return unquote(path.rpartition("/")[2])
