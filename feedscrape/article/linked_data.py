"""A page's JSON-LD."""

import json
import re
from collections.abc import Iterable
from typing import Any

from feedscrape.markup.parsing import Element

Thing = dict[str, Any]

_START = re.compile(r"\{|(?<!CDATA)\[(?=\s*\{)")
_DECODER = json.JSONDecoder(strict=False)
_NESTING = ("@graph", "mainEntity", "mainEntityOfPage")
_DEEPEST_STEP = 2  # a section holds steps, and a step holds directions
_ARTICLE_ENDINGS = ("Article", "Posting", "Report", "Review", "Recipe", "HowTo", "Question", "Episode")


def things(scripts: Iterable[Element]) -> list[Thing]:
    """The page's top-level things: articles first, then pages, then the rest."""
    texts = [script.text or "" for script in scripts if "ld+json" in script.get("type", "")]
    return sorted([thing for text in texts for thing in _parse(text)], key=rank)


def rank(thing: Thing) -> int:
    """0 for an article, 1 for a page, 2 for anything else."""
    kinds = types(thing)
    if any(kind.endswith(_ARTICLE_ENDINGS) for kind in kinds):
        return 0
    return 1 if any(kind.endswith("Page") for kind in kinds) else 2


def types(thing: Thing) -> list[str]:
    return [kind for kind in as_list(thing.get("@type")) if isinstance(kind, str)]


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def text_of(thing: Thing, key: str) -> str:
    """A property's first value, if that is text."""
    return _text(next(iter(as_list(thing.get(key))), None))


def address_of(thing: Thing) -> str:
    """That of the page which the thing is on, if it says."""
    page = thing.get("mainEntityOfPage")
    stated = (text_of(thing, "url"), text_of(page, "@id") if isinstance(page, dict) else _text(page))
    return next(filter(None, stated), "")


def _text(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("@value")
    return value if isinstance(value, str) else ""


def body_of(thing: Thing) -> str:
    """An article's whole text, as HTML or as lines. A how-to's is its introduction and its steps."""
    parts = as_list(thing.get("articleBody"))
    if text := "\n".join(filter(None, map(_text, parts))):
        return text
    steps = [part for step in as_list(thing.get("step")) for part in _directions(step) if part]
    return "\n".join([text_of(thing, "description"), *steps]) if steps else ""


def _directions(step: Any, depth: int = 0) -> list[str]:
    """A step is text, or has some, or lists further steps."""
    if not isinstance(step, dict):
        return [step] if isinstance(step, str) else []
    inner = as_list(step.get("itemListElement")) if depth < _DEEPEST_STEP else []
    name, text = text_of(step, "name"), text_of(step, "text")
    # Many sites make a step's name from its opening words.
    return [
        "" if text.startswith(name.rstrip(".…")) else name,
        text,
        *(line for part in inner for line in _directions(part, depth + 1)),
    ]


def _parse(script: str) -> list[Thing]:
    start = _START.search(script)
    try:
        # Real pages leave line breaks in strings, and CDATA marks or a semicolon around the value.
        pending = [_DECODER.raw_decode(script, start.start() if start else 0)[0]]
    except (ValueError, RecursionError):
        return []
    found = []
    for value in pending:
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            found.append(value)
            pending += (value[key] for key in _NESTING if key in value)
    return found
