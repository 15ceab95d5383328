"""Selectors written as a start tag, which states the least that an element must have."""

import re
from html import unescape

from feedscrape.markup.matching import Compound, Filter, having, where

_NAME = re.compile(r"<\s*([^\W\d][\w:.-]*|\*)")
_ATTRIBUTE = re.compile(
    r"""\s*([^\s=<>/"'“”‘’{}]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|["“”„]([^"“”„]*)["“”]|['‘’]([^'‘’]*)['‘’]"""
    r"""|([^\s<>"'“”„‘’]+?)(?=\s|/?>|$)))?"""
)
_END = re.compile(r"\s*/?\s*>\s*(?:</[\w:.-]+>)?")
_WORD_LISTS = frozenset({"class", "rel", "itemprop"})


def _filters(name: str, value: str) -> list[Filter]:
    if not value.strip():
        return [having(name)]
    if name.lower() in _WORD_LISTS:
        return [having(name, "~=", word) for word in value.split()]
    if name.lower() == "style":
        # An inspector shows styles with its own spacing.
        wanted = _declarations(value)
        return [where(lambda element: wanted <= _declarations(element.get("style", "")))]
    return [having(name, "=", value)]


def _declarations(style: str) -> set[str]:
    return set("".join(style.lower().split()).split(";")) - {""}


def compile_start_tag(text: str) -> Compound:
    name = _NAME.match(text)
    if not name:
        raise ValueError(f'`{text}` is not a start tag; write one like <div class="post">')
    filters: list[Filter] = []
    position = name.end()
    while found := _ATTRIBUTE.match(text, position):
        value = next((group for group in found.groups()[1:] if group), "")
        filters += _filters(found[1], unescape(value) if ";" in value else value)
        position = found.end()
    if not (end := _END.match(text, position)):
        raise ValueError(f"the start tag `{text}` is not closed; check its quotes and the final >")
    if end.end() < len(text):
        raise ValueError(f"`{text}` is more than one start tag; give one, or write a CSS selector such as `h2 a`")
    tag = name[1].lower()
    return Compound(None if tag == "*" else tag, tuple(filters), implied=tag == "tbody" and not filters)
