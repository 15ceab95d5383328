"""What a page declares about itself, in its `meta` tags and its JSON-LD."""

from dataclasses import dataclass
from html import unescape
from itertools import islice
from urllib.parse import unquote

from feedscrape.article import linked_data
from feedscrape.article.wording import mentions
from feedscrape.markup.parsing import Element

_MOST_TITLES = 3


@dataclass(frozen=True, slots=True)
class Declared:
    pairs: list[tuple[str, str]]  # each tag's name, in lower case, and its value
    meta: dict[str, str]  # the first value of each name
    things: list[linked_data.Thing]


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
    things = [thing for thing in linked_data.things(scripts) if not _is_elsewhere(thing, root, meta, url)]
    return Declared(pairs, meta, things)


def _is_elsewhere(thing: linked_data.Thing, root: Element, meta: dict[str, str], url: str) -> bool:
    """Whether this is another page's article, as in a teaser: both its address and its headline are foreign."""
    headline = linked_data.text_of(thing, "headline")
    if not (headline and (address := linked_data.address_of(thing))):
        return False
    if _last_part(address) in (_last_part(url), _last_part(meta.get("og:url", url))):
        return False
    shown = ("".join(node.itertext()) for node in islice(root.iter("title", "h1"), _MOST_TITLES))
    titles = " ".join([meta.get("og:title", ""), *shown])
    return not any(mentions(unescape(name), titles) for name in (headline, linked_data.text_of(thing, "name")) if name)


def _last_part(address: str) -> str:
    """Of the path, since one page may have several hosts, prefixes and queries."""
    return unquote(address.partition("#")[0].partition("?")[0].rstrip("/").rpartition("/")[2])
