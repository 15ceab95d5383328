"""Applies the rules that remove and change elements.

The user's own selectors remove at once. Other people's, and `strip_id_or_class`, whose substrings match more than
was meant, wait until the content is chosen, and then cannot take it away.
"""

import re
from collections import Counter

from lxml import etree

from feedscrape.article.rules import edits
from feedscrape.article.rules.model import Rule
from feedscrape.article.rules.tracing import Tracer
from feedscrape.markup.matching import outermost
from feedscrape.markup.parsing import Element, remove_all

MARK = "data-feedscrape-strip"
# Of the content's text. An element that holds more is the article's own wrapper, whatever its name.
_OWN_SHARE = 0.9
_BORROWED_SHARE = 0.5
_AUTOMATIC_SHARE = 0.3  # other people's rules that would take more from automatic content, together, are out of date
_SHORTEST_ARTICLE = 200  # characters; less text than this beside a picture may well be all clutter
_MARKED = etree.XPath(f"descendant::*/@{MARK}/..")
_TEXT_LENGTH = etree.XPath("string-length(normalize-space())")


def exclude(tracer: Tracer, root: Element, rules: list[Rule] | None = None) -> None:
    for rule in tracer.each("exclude") if rules is None else rules:
        edits.discard(tracer.find(rule, root))


def include(tracer: Tracer, root: Element) -> bool:
    """Keep only what `include` entries match. With no match at all, nothing is removed and the result is False."""
    matches = [element for rule in tracer.each("include") for element in edits.elements(tracer.find(rule, root))]
    edits.keep_only(matches)
    return bool(matches)


def strip(tracer: Tracer, root: Element) -> None:
    """Remove what the user's `strip` rules match, and mark what other people's do for `sweep`."""
    for rule in tracer.each("strip"):
        matches = tracer.find(rule, root)
        if not tracer.is_own(rule):
            for element in edits.elements(matches):
                element.set(MARK, "")
            matches = [found for found in matches if isinstance(found, str)]
        edits.discard(matches)


def transform(tracer: Tracer, root: Element) -> None:
    for rule in tracer.each("transform"):
        assert rule.edit
        try:
            for element in edits.elements(tracer.find(rule, root)):
                rule.edit(element)
        except ValueError as error:
            tracer.fail(rule, error)
        edits.finish_removing(root)


def sweep(tracer: Tracer, content: Element, chosen: list[Element]) -> None:
    """Remove from the content what was marked or is named, except for the `chosen` elements themselves."""
    _strip_images(tracer, content)
    may_be_marked = chosen or tracer.has_matched("strip")
    doomed = dict.fromkeys(_MARKED(content) if may_be_marked else (), _BORROWED_SHARE) | _named(tracer, content)
    if doomed:
        total = _TEXT_LENGTH(content)
        for element in chosen:
            doomed.pop(element, None)
        is_short = total < _SHORTEST_ARTICLE and content.find(".//img") is not None
        sizes = {element: _TEXT_LENGTH(element) for element in doomed}
        borrowed = outermost(element for element, share in doomed.items() if share < _OWN_SHARE)
        if not chosen and sum(sizes[element] for element in borrowed) > _AUTOMATIC_SHARE * total and not is_short:
            doomed = {element: share for element, share in doomed.items() if share == _OWN_SHARE}
        remove_all(element for element, share in doomed.items() if is_short or sizes[element] <= share * total)
    if may_be_marked:
        etree.strip_attributes(content, MARK)


def _strip_images(tracer: Tracer, content: Element) -> None:
    for rule in tracer.each("strip_image"):
        images = [image for image in content.iter("img") if rule.value in image.get("src", "")]
        tracer.count(rule, len(images))
        remove_all(images)


def _named(tracer: Tracer, content: Element) -> dict[Element, float]:
    """The elements that `strip_id_or_class` matches, in one walk, each with the share of text that it may take."""
    rules = list(tracer.each("strip_named"))
    if not rules:
        return {}
    anything = re.compile("|".join(re.escape(rule.value) for rule in rules))
    hits: Counter[Rule] = Counter()
    doomed = {}
    for element in content.iterdescendants():
        names = f"{element.get('id', '')}\n{element.get('class', '')}"
        if anything.search(names):
            matching = [rule for rule in rules if rule.value in names]
            hits.update(matching)
            doomed[element] = _OWN_SHARE if any(map(tracer.is_own, matching)) else _BORROWED_SHARE
    for rule in rules:
        tracer.count(rule, hits[rule])
    return doomed
