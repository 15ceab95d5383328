"""Articles that a page holds only as data, for its scripts to draw."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape, unescape

from feedscrape.article.auto.clues import Clues
from feedscrape.article.wording import mentions, words
from feedscrape.items import Page
from feedscrape.markup.parsing import Element, decode, html_to_text, parse_fragment, parse_html

_SHORTEST_DECLARED = 200  # characters; a shorter `articleBody` is a teaser
_DECLARED_LEAD = 3  # times the text found on the page, from which the declared body is the article
_SHORTEST_SCRIPTED = 1000  # characters of text; shorter passages are blurbs and notices
_SCRIPTED_LEAD = 3  # times the other passages together; with less, it is a part of the article, or one of several
_SHORTEST_TITLE = 3  # words; a shorter one names the site or a section, which any of its texts may mention
_STRING = re.compile(r'"[^"\\\n]*+(?>(?:\\.[^"\\\n]*+)*)"?')


def declared_body(clues: Clues, found: float = 0) -> Element | None:
    """The article as JSON-LD gives it, where the page itself shows little or none of it."""
    text = clues.body
    if len(text) < max(_SHORTEST_DECLARED, _DECLARED_LEAD * found):
        return None
    if "&lt;/" in text:
        text = unescape(text)
    if "</" not in text and "<br" not in text:
        text = "".join(f"<p>{escape(unescape(line))}</p>" for line in text.splitlines() if line.strip())
    return parse_fragment(text)


def scripted_body(page: Page, clues: Clues) -> Element | None:
    """The one long passage of HTML among the strings of a page's scripts, if it speaks of the page's subject."""
    scripts = (script.text or "" for script in parse_html(decode(page)).iter("script"))
    passages = {html_to_text(passage): passage for script in scripts for passage in _passages(script)}
    text = max(passages, key=len, default="")
    others = sum(len(other) for other in passages if other not in text)
    if len(text) < max(_SHORTEST_SCRIPTED, _SCRIPTED_LEAD * others):
        return None
    is_on_topic = mentions(clues.title, text) and mentions(clues.summary, text)
    return parse_fragment(passages[text]) if is_on_topic and len(words(clues.title)) >= _SHORTEST_TITLE else None


def _passages(code: str, *, nested: bool = False) -> Iterator[str]:
    for literal in _STRING.findall(code):
        if len(literal) > _SHORTEST_DECLARED:
            with suppress(ValueError):
                string = json.loads(literal, strict=False).strip()
                if string.startswith("<") and "</p>" in string:
                    yield string
                elif not nested:
                    yield from _passages(string, nested=True)  # JSON within JSON
