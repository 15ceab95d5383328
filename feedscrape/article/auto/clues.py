"""What a page's metadata, its address and the item say about the article, before its text is read."""

import re
from dataclasses import dataclass

from feedscrape.article import linked_data
from feedscrape.article.declared import Declared
from feedscrape.items import Hints
from feedscrape.markup.parsing import Element

# Replies are the content of a forum thread and clutter under an article, so the kind of page matters.
_NEWS = re.compile(r"(?<![a-z])(?:newsarticle|reportagenewsarticle|liveblogposting)")
_DISCUSSION = re.compile(r"discuss|qapage|forum|thread|topic|/t/|/questions/|/comments/|community|discourse")
_GENRES = (
    _NEWS,
    re.compile(r"(?<![a-z])(?:article|blogposting|blogs?|news|20\d\d)(?![a-z])"),
    re.compile(r"(?<![a-z])(?:products?|productgroup|dp|itm)(?![a-z])"),
    _DISCUSSION,
    re.compile(r"collection|itemlist|categor|/c/|/tags?/|/shop"),
    re.compile(r"(?<![a-z])(?:docs?|documentation|techarticle|reference|manual|wiki|api)(?![a-z])"),
)


@dataclass(frozen=True, slots=True)
class Clues:
    title: str
    headline: Element | None
    summary: str
    body: str  # the text as JSON-LD gives it
    description: str  # JSON-LD's, which for a product or a post is often its whole text
    image: str
    is_news: bool
    is_discussion: bool
    genre: tuple[int, ...]  # for each of `_GENRES`, whether the page's types and its address suggest it


def read_clues(page: Declared, url: str, hints: Hints, title: str | None, headline: Element | None) -> Clues:
    meta, things = page.meta, page.things
    types = [kind for thing in things[:10] for kind in linked_data.types(thing)]
    declared = " ".join([*types, meta.get("og:type", ""), meta.get("generator", "")])[:300].lower()
    address = url[:300].lower()
    path = address.split("/", 3)[3:] or [""]
    genre = [2 * bool(words.search(declared)) + bool(words.search(address)) for words in _GENRES]
    described = (linked_data.text_of(thing, key) for thing in things[:10] for key in ("description", "text"))
    headlines = [linked_data.text_of(thing, "headline") for thing in things]
    foremost = next(filter(None, headlines), "")
    own = (thing for thing, stated in zip(things, headlines, strict=True) if stated in ("", foremost))
    return Clues(
        title=title or hints.title or "",
        headline=headline,
        summary=hints.summary or meta.get("og:description") or meta.get("description", ""),
        body=next(filter(None, map(linked_data.body_of, own)), ""),
        description=max(described, key=len, default=""),
        image=meta.get("og:image", ""),
        is_news=bool(_NEWS.search(declared)),
        is_discussion=genre[_GENRES.index(_DISCUSSION)] > 0,
        genre=(*genre, path[0].strip("/").count("/"), path[0].count("-"), "article:published_time" in meta),
    )
