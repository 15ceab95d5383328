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
    places = {_last_part(url), _last_part(meta.get("og:url", url))}
    articles = [thing for thing in things if linked_data.text_of(thing, "headline")]
    addresses = map(linked_data.address_of, articles)
    is_abroad = [bool(address) and _last_part(address) not in places for address in addresses]
    if len(articles) < 2 and not any(is_abroad):
        return things
    shown = ("".join(node.itertext()) for node in islice(root.iter("title", "h1"), _MOST_TITLES))
    titles = set(words(" ".join([meta.get("og:title", ""), *shown])))
    fits = [_fit(thing, titles) for thing in articles]
    best, lesser, others = max(fits), set(), set()
    for thing, fit, abroad in zip(articles, fits, is_abroad, strict=True):
        if fit < max(best, _SAME) if abroad else fit < _UNRELATED and best >= _SAME:
            others.add(id(thing))
        elif fit < best:
            lesser.add(id(thing))
    kept = (thing for thing in things if id(thing) not in others)
    return sorted(kept, key=lambda thing: (linked_data.rank(thing), id(thing) in lesser))


def _fit(article: Thing, titles: set[str]) -> float:
    names = (set(words(unescape(linked_data.text_of(article, key)))) for key in ("headline", "name"))
    return max((len(name & titles) / len(name) for name in names if name), default=0)


def _last_part(address: str) -> str:
    """Of the path, since one page may have several hosts, prefixes and queries."""
    path = address.partition("#")[0].partition("?")[0].rstrip("/").removesuffix("/amp")
    return unquote(path.rpartition("/")[2])
