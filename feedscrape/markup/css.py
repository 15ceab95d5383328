"""CSS selectors, with jQuery's additions.

cssselect refuses lists and combinators inside `:not()` and `:has()`, jQuery's positions and unquoted values such
as `[property=og:title]`, so the structure is read here and only the rarer pseudo-classes are left to it.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from lxml import etree

from feedscrape.markup.matching import Chain, Compound, Filter, attribute, follow, having, in_order, origins, where
from feedscrape.markup.parsing import BLOCK_TAGS, Element, one_line, own_text, visible_text

_ESCAPE = r"\\[\da-fA-F]{1,6}\s?|\\."
_WORD = rf"(?:[\w-]|{_ESCAPE}|[^\x00-\x7f\s“”‘’])+"
_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[“”][^“”]*[“”]|[‘’][^‘’]*[‘’]"""
_TAG = re.compile(rf"\*|{_WORD}(?:\|{_WORD})?")
_CLASS_OR_ID = re.compile(rf"([.#])({_WORD})")
_ATTRIBUTE = re.compile(
    rf"""\[\s*((?![\d-]){_WORD}(?::{_WORD})?)\s*(?:([~|^$*!]?=)\s*({_STRING}|[^\s\]"']+)\s*([iIsS])?\s*)?\]"""
)
_PSEUDO = re.compile(r"(::?)([a-zA-Z-]+)")
_BRACKET = re.compile(rf"{_STRING}|[()]")
_COMBINATOR = re.compile(r"\s*([>+~]?)\s*")
_POSITION = re.compile(r"(nth|nth-last|first|last|only)-(child|of-type)")
_MAX_NESTING = 16  # of :not(), :has() and :is()
# A container with this many more characters than the block that holds the text is not "nearest" to it.
_NEAR_CHARACTERS = 500

_SLICES = {"first": slice(1), "last": slice(-1, None), "even": slice(0, None, 2), "odd": slice(1, None, 2)}
_INDEXED: dict[str, Callable[[int], slice]] = {
    "eq": lambda index: slice(index, index + 1 or None),
    "gt": lambda index: slice(0) if index == -1 else slice(index + 1, None),
    "lt": slice,
}
_KINDS: dict[str, Callable[[Element], object]] = {
    "header": lambda element: element.tag in ("h1", "h2", "h3", "h4", "h5", "h6"),
    "input": lambda element: element.tag in ("input", "textarea", "select", "button"),
    "parent": lambda element: len(element) or element.text,
    "hidden": lambda element: _is_hidden(element),
    "visible": lambda element: not _is_hidden(element),
}
_HIDING_STYLE = re.compile(r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)


def hides(element: Element) -> bool:
    """Whether an element's own attributes hide it."""
    return element.get("hidden") is not None or bool(_HIDING_STYLE.search(element.get("style", "")))


def _is_hidden(element: Element) -> bool:
    return element.get("type") == "hidden" or any(map(hides, (element, *element.iterancestors())))


@dataclass(frozen=True, slots=True)
class _Alternative:
    """One member of a comma-separated list."""

    chain: Chain
    read: Callable[[Element], str | None] | None = None  # from `::attr()` or `::text`


def _unquote(text: str) -> str:
    text = text[1:-1] if re.fullmatch(_STRING, text) else text
    return re.sub(_ESCAPE, _unescape, text) if "\\" in text else text


def _unescape(escape: re.Match[str]) -> str:
    body = escape[0][1:]
    return chr(int(body, 16)) if re.match(r"[\da-fA-F]", body) else body


def _own_or_inner_text(element: Element) -> str | None:
    return own_text(element) or visible_text(element) or None


def _containing(text: str, *, any_case: bool = False) -> Filter:
    wanted = one_line(text.casefold() if any_case else text)

    def contains(element: Element) -> bool:
        actual = one_line(etree.tostring(element, method="text", encoding="unicode", with_tail=False))
        return wanted in (actual.casefold() if any_case else actual)

    return where(contains)


def _nearest(text: str) -> Filter:
    containing = _containing(text)

    def is_near(element: Element) -> bool:
        blocks = containing(list(element.iterdescendants(*BLOCK_TAGS)), element)
        return not blocks or len(visible_text(element)) - len(visible_text(blocks[-1])) < _NEAR_CHARACTERS

    def nearest(elements: list[Element], root: Element) -> list[Element]:
        holders = containing(elements, root)
        outer = {ancestor for holder in holders for ancestor in holder.iterancestors()}
        return [holder for holder in holders if holder not in outer and is_near(holder)]

    return nearest


def _matching(chains: list[Chain], *, wanted: bool) -> Filter:
    def matching(elements: list[Element], root: Element) -> list[Element]:
        matched: set[Element] = set()
        for chain in chains:
            if len(chain) == 1:  # judged among the candidates, so that `li:not(:first)` means what it does in jQuery
                matched.update(chain[0].narrow(list(filter(chain[0].names, elements)), root))
            else:
                matched.update(follow(chain, root))
        return [element for element in elements if (element in matched) == wanted]

    return matching


def _has(chains: list[Chain]) -> Filter:
    def has(elements: list[Element], root: Element) -> list[Element]:
        holders = set().union(*(origins(chain, root) for chain in chains))
        return [element for element in elements if element in holders]

    return has


def _positioned(place: str, of_type: bool, argument: str | None) -> Filter:
    """Counts each parent's children once, where cssselect's XPath counts them for every child."""
    from cssselect.parser import parse_series, tokenize

    try:
        tokens = [token for token in tokenize(argument or "") if token.type not in ("S", "EOF")]
        step, first = parse_series(tokens) if place.startswith("nth") else (0, 1)
    except (ValueError, SyntaxError):
        raise ValueError(f"`{argument or ''}` is not a position such as 2, odd or 3n+1") from None

    def fits(position: int) -> bool:
        return position == first if not step else (position - first) % step == 0 and (position - first) // step >= 0

    def positioned(elements: list[Element], root: Element) -> list[Element]:
        fitting: set[Element] = set()
        for parent, tag in {(element.getparent(), element.tag if of_type else None) for element in elements}:
            row = [root] if parent is None else [*parent.iterchildren(etree.Element)]
            row = [child for child in row if tag in (None, child.tag)]
            if place != "only" or len(row) == 1:
                ordered = reversed(row) if place.endswith("last") else row
                fitting.update(child for position, child in enumerate(ordered, 1) if fits(position))
        return [element for element in elements if element in fitting]

    return positioned


def _standard(source: str) -> Filter:
    from cssselect import HTMLTranslator, SelectorError

    try:
        return where(etree.XPath(HTMLTranslator().css_to_xpath(source, "self::")))
    except SelectorError:
        raise ValueError(f"`{source}` is not a known pseudo-class; in a class name, write a colon as `\\:`") from None


def _pseudo_class(name: str, argument: str | None, depth: int) -> Filter:
    if position := _POSITION.fullmatch(name):
        return _positioned(position[1], position[2] == "of-type", argument)
    if argument is None:
        if name in _SLICES:
            return lambda elements, root: elements[_SLICES[name]]
        if name == "scope":
            return lambda elements, root: [element for element in elements if element is root]
        return where(_KINDS[name]) if name in _KINDS else _standard(f":{name}")
    if name in _INDEXED:
        if not re.fullmatch(r"[+-]?\d+", argument):
            raise ValueError(f"`:{name}()` needs a whole number, counted from 0")
        part = _INDEXED[name](int(argument))
        return lambda elements, root: elements[part]
    if name in ("contains", "icontains", "content"):
        if not (text := _unquote(argument)).strip():
            raise ValueError(f"`:{name}()` needs some text")
        return _nearest(text) if name == "content" else _containing(text, any_case=name == "icontains")
    if name in ("not", "is", "where", "matches", "has"):
        chains = [alternative.chain for alternative in _Reader(argument, depth + 1).alternatives()]
        return _has(chains) if name == "has" else _matching(chains, wanted=name != "not")
    return _standard(f":{name}({argument})")


class _Reader:
    """Reads a selector list from left to right."""

    def __init__(self, text: str, depth: int = 0) -> None:
        if depth > _MAX_NESTING:
            raise ValueError("it is nested too deeply")
        self.text, self.depth, self.position = text, depth, 0

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.position):
            self.position = found.end()
        return found

    def at(self, prefix: str) -> bool:
        return self.text.startswith(prefix, self.position)

    def unexpected(self) -> ValueError:
        rest = self.text[self.position :]
        return ValueError(f"`{rest}` is unexpected" if rest else "it ends too early")

    def alternatives(self) -> list[_Alternative]:
        found = [self.alternative()]
        while self.at(","):
            self.position += 1
            found.append(self.alternative())
        if self.position < len(self.text):
            raise self.unexpected()
        return found

    def alternative(self) -> _Alternative:
        chain: list[Compound] = []
        while gap := self.take(_COMBINATOR):
            if chain and not gap[1] and (self.position == len(self.text) or self.at(",")):
                break
            if self.at("::") and not gap[1]:
                read = self.pseudo_element(whole=bool(gap[0]))
                return _Alternative(chain or [Compound()], read)
            if chain and not gap[0]:
                raise self.unexpected()
            chain.append(self.compound(gap[1] or " "))
        return _Alternative(chain)

    def compound(self, combinator: str) -> Compound:
        start = self.position
        name = self.take(_TAG)
        tag = _unquote(name[0]).lower().replace("|", ":") if name and name[0] != "*" else None
        if tag and not tag[0].isalpha() and tag[0] != "_":
            raise ValueError(f"`{tag}` is not a tag name")
        filters: list[Filter] = []
        plain = True
        while not self.at("::"):
            if found := self.take(_CLASS_OR_ID):
                key, operator = ("class", "~=") if found[1] == "." else ("id", "=")
                filters.append(having(key, operator, _unquote(found[2])))
                plain = False
            elif found := self.take(_ATTRIBUTE):
                value, any_case = _unquote(found[3] or ""), found[4] in ("i", "I")
                filters.append(having(_unquote(found[1]), found[2] or "", value, any_case=any_case))
                plain = False
            elif found := self.take(_PSEUDO):
                filters.append(_pseudo_class(found[2].lower(), self.argument(), self.depth))
            else:
                break
        if self.position == start:
            raise self.unexpected()
        return Compound(tag, tuple(filters), combinator, implied=tag == "tbody" and plain)

    def argument(self) -> str | None:
        if not self.at("("):
            return None
        depth = 0
        for found in _BRACKET.finditer(self.text, self.position):
            depth += {"(": 1, ")": -1}.get(found[0], 0)
            if not depth:
                argument, self.position = self.text[self.position + 1 : found.start()], found.end()
                return argument.strip()
        raise ValueError("a bracket is not closed")

    def pseudo_element(self, *, whole: bool) -> Callable[[Element], str | None]:
        found = self.take(_PSEUDO)
        name, argument = found and found[2].lower(), self.argument()
        self.position = len(self.text) - len(self.text[self.position :].lstrip())
        if name == "text" and argument is None:
            return visible_text if whole else _own_or_inner_text
        if name == "attr" and argument:
            key = _unquote(argument)
            return lambda element: attribute(element, key)
        raise ValueError("only `::text` and `::attr(NAME)` can follow a selector")


def compile_css(text: str) -> Callable[[Element], list[Element | str]]:
    try:
        alternatives = _Reader(text).alternatives()
    except (ValueError, etree.XPathError) as error:
        raise ValueError(f"`{text}` is not a CSS selector: {error}") from None

    def select(root: Element) -> list[Element | str]:
        reads = {
            element: alternative.read
            for alternative in reversed(alternatives)
            for element in follow(alternative.chain, root)
        }
        elements = in_order(reads, root) if len(alternatives) > 1 else reads
        found = (read(element) if (read := reads[element]) else element for element in elements)
        return [each for each in found if each is not None]

    return select
