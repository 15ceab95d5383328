"""Guesses the fields of JSON and XML records from the names of their keys."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from html import escape

from feedscrape.markup.parsing import html_to_text
from feedscrape.readers.entries import ADDRESS_FIELDS, DATE_FIELDS, HTML_FIELDS, Values

Flat = dict[tuple[str, ...], list[str]]  # a record's texts by the keys that lead to them

SAMPLE = 50  # records from which a list's keys are learnt
DEEPEST_KEY = 3

# Best first; compared in lower case, without punctuation.
_NAMES = {
    "id": "guid uuid id objectid",
    "title": "title headline heading subject name displayname label",
    "link": "permalink htmlurl weburl canonicalurl absoluteurl link url href uri loc path",
    "summary": "summary excerpt description abstract teaser standfirst dek snippet intro subtitle",
    "content": "contenthtml bodyhtml content body html articlebody text selftext",
    "author": "author authors byline creator by user username",
    "published": "dategmt published publishedat datepublished pubdate publishdate publisheddate publicationdate "
    "firstpublishedat publishtime date createdat createdutc created datecreated dateposted postedat posted "
    "releasedate datetime timestamp time",
    "updated": "modifiedgmt updated updatedat datemodified modified modifiedat lastmodified lastmod",
    "image": "image imageurl featuredimage coverimage thumbnail thumbnailurl thumb cover picture photo img",
    "categories": "categories tags category tag keywords topics section",
}
_RANKS = {field: {name: rank for rank, name in enumerate(names.split())} for field, names in _NAMES.items()}
# Keys that hold their parent's value, as `title.rendered` and `author.name` do.
_INNER = {
    **dict.fromkeys(_NAMES, ("rendered", "text", "value", "html")),
    **dict.fromkeys(ADDRESS_FIELDS, ("url", "href", "src", "html", "web", "canonical")),
    **dict.fromkeys(
        ("author", "categories"), ("name", "displayname", "fullname", "title", "label", "login", "username")
    ),
    "id": (),
}
_WRAPPERS = frozenset({"attributes", "data", "fields", "frontmatter", "item", "meta", "node", "properties", "source"})
_ADDRESS = re.compile(r"https?://\S|\.{0,2}/\S|\S+\.[a-z]{2,5}(?:\?\S*)?$")
_MARKUP = re.compile(r"</[a-z]\w*>|<(?:br|hr|img|p)\b[^<>]*>|&(?:[a-z]+|#\w+);", re.I)


def guess_keys(records: Sequence[Flat]) -> dict[str, list[tuple[str, ...]]]:
    """For each field, the keys that may hold it, best first."""
    sample = records[:SAMPLE]
    guesses: dict[str, list[tuple[str, ...]]] = {}
    keys = Counter(key for record in sample for key in record)
    for field in _NAMES:
        ranks = {key: rank for key in keys if (rank := _rank(field, key)) is not None}
        fitting = [key for key in ranks if _fits(field, [record[key][0] for record in sample if key in record])]
        if fitting:
            guesses[field] = sorted(fitting, key=ranks.__getitem__)
    return guesses


def field_called(name: str) -> str | None:
    """The item field that commonly goes by this name, as `published` does by `date`."""
    return next((field for field, ranks in _RANKS.items() if _folded(name) in ranks), None)


def list_merit(records: Sequence[Flat], count: int) -> float:
    """How much a list of `count` records, of which these are the first, looks like a page's entries."""
    guesses = guess_keys(records)
    worth = {"title": 3, "link": 2, "published": 3, "summary": 1, "content": 1, "image": 0.5, "author": 0.5}
    if guesses.keys().isdisjoint({"title", "link", "summary", "content"}):
        return 0
    return float(sum(worth.get(field, 0) for field in guesses) ** 2 * count**0.5)


def add_guessed(rows: Sequence[Values], records: Sequence[Flat], skip: Collection[str]) -> None:
    guesses = guess_keys(records)
    for field, keys in guesses.items():
        for row, record in zip(rows, records, strict=True) if field not in skip else ():
            if key := next((key for key in keys[: 1 if field == "id" else None] if key in record), None):
                row[field] = _shaped(field, key, record[key])


def as_html(text: str) -> str:
    """Text from an API, which does not say whether it is markup."""
    if _MARKUP.search(text):
        return text
    paragraphs = [escape(part.strip(), quote=False).replace("\n", "<br>") for part in re.split(r"\n\s*\n", text)]
    return paragraphs[0] if len(paragraphs) == 1 else "".join(f"<p>{part}</p>" for part in paragraphs if part)


def _shaped(field: str, key: tuple[str, ...], texts: list[str]) -> list[str]:
    if field in HTML_FIELDS:
        return [as_html(texts[0])]
    if field == "author":
        return [", ".join(texts)]
    if field in DATE_FIELDS and key[-1].lower().endswith("gmt"):
        return [f"{texts[0].removesuffix('Z')}Z"]
    return [html_to_text(text) for text in texts] if key[-1] in ("rendered", "html") and field == "title" else texts


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


@lru_cache(maxsize=16384)
def _rank(field: str, key: tuple[str, ...]) -> float | None:
    names = [_folded(part) for part in key]
    depth = 0
    while len(names) > 1 and names[0] in _WRAPPERS:
        names, depth = names[1:], depth + 1
    if len(names) > 2 or (len(names) == 2 and names[1] not in _INNER[field]):
        return None
    inner = _INNER[field].index(names[1]) / 10 if len(names) == 2 else 0
    if (rank := _RANKS[field].get(names[0])) is not None:
        return rank + depth + inner
    endings = {"title": ("title",), "link": ("link", "url"), "published": ("date",)}.get(field, ())
    other = re.search(r"image|img|thumb|avatar|icon|logo|api|author|sub|seo|update|modif|end|expir|comment", names[0])
    return 100.0 + depth if names[0].endswith(endings) and not other else None


def _fits(field: str, texts: list[str]) -> bool:
    if field == "link":
        return sum(" " not in text and not text.isdigit() for text in texts) > len(texts) / 2
    if field == "image":
        return sum(bool(_ADDRESS.match(text)) for text in texts) > len(texts) / 2
    if field in DATE_FIELDS:
        return any(len(text) > 5 and any(map(str.isdigit, text)) for text in texts)
    if field == "id":  # one that counts the records off would change as the list grows
        return len(set(texts)) == len(texts) and texts != [str(n) for n in range(len(texts))]
    return not all(text.isdigit() for text in texts)
