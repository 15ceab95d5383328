"""The one selector language: a start tag, XPath, CSS, or a map that refines one of them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from feedscrape.limits import REGEX_SECONDS
from feedscrape.markup.css import compile_css
from feedscrape.markup.matching import attribute
from feedscrape.markup.parsing import Element, one_line, visible_text
from feedscrape.markup.start_tags import compile_start_tag
from feedscrape.markup.xpaths import check_xpath, compile_xpath

if TYPE_CHECKING:
    import regex

__all__ = ["Found", "Selector", "Spec", "check_selector", "check_xpath", "compile_selector", "describe", "text_of"]

Spec = str | dict[str, str]
Found = Element | str

_KEYS = ("select", "before", "attr", "match", "template", "value")
_XPATH = re.compile(r"[/(@]|\.(?:[/.\[]|$)|[a-z-]+\(")
_EMPTY = "the selector is empty; YAML reads an unquoted # as a comment, so write an id in quotes, like '#main'"


@dataclass(frozen=True, slots=True)
class Selector:
    """A compiled selector. Its methods raise ValueError when an XPath fails or a `match` takes too long."""

    expression: str  # the start tag, XPath, CSS or JMESPath; empty for a map that has none
    nodes: Callable[[Element], list[Found]]  # like `select`, but an XPath's strings stay tied to the tree
    before: bool = False
    attr: str | None = None
    match: "regex.Pattern[str] | None" = None
    template: str | None = None
    value: str | None = None

    def select(self, root: Element) -> list[Found]:
        """The matches in `root`, itself included, in document order and not yet refined."""
        return [str(found) if isinstance(found, str) else found for found in self.nodes(root)]

    def refine(self, found: Found) -> Found | None:
        """Apply a map's `attr`, `match` and `template` to a match; None if that leaves nothing."""
        if self.value is not None:
            return self.value
        if self.attr and not isinstance(found, str):
            if (value := attribute(found, self.attr)) is None:
                return None
            found = value
        if self.match:
            try:
                matched = self.match.search(text_of(found), timeout=REGEX_SECONDS)
            except TimeoutError:
                raise ValueError(f"the regular expression `{self.match.pattern}` takes too long") from None
            if not matched:
                return None
            found = next((group for group in matched.groups() if group is not None), matched[0])
        if self.template:
            text = text_of(found)
            return self.template.replace("{}", text) if text else None
        return found

    def values(self, root: Element) -> list[Found]:
        """The refined matches."""
        return [refined for found in self.select(root) if (refined := self.refine(found)) is not None]


def text_of(found: Found) -> str:
    return one_line(found) if isinstance(found, str) else visible_text(found)


def describe(spec: Spec) -> str:
    """A selector as it would be written in YAML."""
    return spec if isinstance(spec, str) else "{" + ", ".join(f"{key}: {value}" for key, value in spec.items()) + "}"


def check_selector(spec: object, *, json: bool = False) -> None:
    """Raise ValueError unless `spec` is a selector. With `json`, JMESPath is one too."""
    if spec is None or spec == "":
        raise ValueError(_EMPTY)
    if isinstance(spec, dict):
        _check_map(spec)
    elif not isinstance(spec, str):
        raise ValueError("a selector is text or a map; put quotes around one that begins with [")
    expression = compile_selector(spec, json=json).expression
    if _XPATH.match(expression):
        try:
            check_xpath(expression)
        except ValueError:
            if not (json and _is_jmespath(expression)):
                raise


def compile_selector(spec: Spec, *, json: bool = False) -> Selector:
    """With `json`, an expression that is valid only as JMESPath compiles, and selects nothing in a tree."""
    return _compile((("select", spec),) if isinstance(spec, str) else tuple(spec.items()), json)


def _check_map(spec: dict[object, object]) -> None:
    for key, value in spec.items():
        if key not in _KEYS:
            raise ValueError(f"`{key}` is not a key of a selector; its keys are {', '.join(_KEYS)}")
        if key in ("select", "before") and not value:
            raise ValueError(_EMPTY)
        if not isinstance(value, str) or not value:
            raise ValueError(f"`{key}` needs text; put quotes around a value that begins with #, [ or {{")
    if not spec:
        raise ValueError("a selector map needs `select`, `before` or `value`")
    if "select" in spec and "before" in spec:
        raise ValueError("a selector takes `select` or `before`, not both")
    if "value" in spec and len(spec) > 1:
        raise ValueError("`value` is a constant and takes no other keys")
    if "{}" not in str(spec.get("template", "{}")):
        raise ValueError("`template` needs {} where the selected text goes")


@lru_cache(maxsize=4096)
def _compile(items: tuple[tuple[str, str], ...], json: bool) -> Selector:
    spec = dict(items)
    written = spec.get("select", spec.get("before"))
    expression = (written or "").strip()
    value = spec.get("value")
    nodes: Callable[[Element], list[Found]]
    if written is None:
        nodes = _itself if value is None else lambda root: [value]
    else:
        try:
            nodes = _compile_expression(expression)
        except ValueError:
            if not (json and _is_jmespath(expression)):
                raise
            nodes = _nothing
    match = _compile_match(spec["match"]) if "match" in spec else None
    return Selector(expression, nodes, "before" in spec, spec.get("attr"), match, spec.get("template"), value)


def _itself(root: Element) -> list[Found]:
    return [root]


def _nothing(root: Element) -> list[Found]:
    return []


def _compile_expression(expression: str) -> Callable[[Element], list[Found]]:
    if not expression:
        raise ValueError(_EMPTY)
    if expression.startswith("<"):
        tag = compile_start_tag(expression)
        return lambda root: [*tag.find(root)]
    return compile_xpath(expression) if _XPATH.match(expression) else compile_css(expression)


def _compile_match(pattern: str) -> "regex.Pattern[str]":
    import regex

    try:
        return regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"`{pattern}` is not a regular expression: {error}") from None


def _is_jmespath(expression: str) -> bool:
    import jmespath
    from jmespath.exceptions import JMESPathError

    try:
        jmespath.compile(expression)
    except JMESPathError:
        return False
    return True
