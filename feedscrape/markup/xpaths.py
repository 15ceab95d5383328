"""XPath 1.0 as people write it: copied from an inspector, or meant for the inside of one record."""

import re
from collections.abc import Callable, Iterator
from itertools import islice, product
from typing import Any

from lxml import etree

from feedscrape.markup.parsing import Element

_NAMESPACES = {"re": "http://exslt.org/regular-expressions"}
_STRING = r""""[^"]*"|'[^']*'"""
_CURLY = re.compile(rf"{_STRING}|[“”](?P<double>[^“”]*)[“”]|[‘’](?P<single>[^‘’]*)[‘’]")
_ID_CALL = re.compile(rf"{_STRING}|(?<![\w@-])id\(\s*(?P<id>{_STRING})\s*\)")
_PREFIXED = re.compile(rf"{_STRING}|(?<![\w.-])(?P<name>[A-Za-z][\w-]*:[A-Za-z][\w.-]*+)(?!\s*\()")
_TBODY = re.compile(r"(?<!/)(/tbody(?:\[1\])?)(?=/)|(?<=//)(tbody)(?=/)")
_FROM_ANYWHERE = re.compile(r"(?:^|[(|,\[=]|\b(?:and|or)\s)\s*//")
_CALL_OR_BRACKET = re.compile(rf"{_STRING}|(?P<name>[A-Za-z][\w-]*(?::[\w-]+)?)?\s*\(|\)")
_ONE_PATH = re.compile(r"(?:[\w*@/.:-]|\(\)|\[[^\[\]]*\])+")
_ATTRIBUTE_TEST = re.compile(
    r"""\[\s*(?:@[\w-]+\s*= | contains\(\s*(?:@[\w-]+|concat\('\ ',\s*normalize-space\(@\w+\),\s*'\ '\))\s*,)
    \s*(["'])(?P<value>[\w -]+)\1\s*\)?\s*\]""",
    re.ASCII | re.VERBOSE,
)
_OPERATORS = ("and", "or", "div", "mod")
_MAX_SPELLINGS = 16  # of one path with and without each `tbody`


def _respell(expression: str) -> str:
    """The expression in the terms of our trees, which have no id table and know prefixes only as part of names."""
    expression = _CURLY.sub(
        lambda m: f'"{m["double"]}"' if m["double"] else f"'{m['single']}'" if m["single"] else m[0], expression
    )
    expression = _ID_CALL.sub(lambda m: f"//*[@id={m['id']}]" if m["id"] else m[0], expression)
    return _PREFIXED.sub(lambda m: f"*[name()='{m['name']}']" if m["name"] else m[0], expression)


def _with_and_without_tbody(expression: str) -> list[str]:
    """Browsers add `tbody` to tables that have none; the parser does not."""
    choices: list[tuple[str, ...]] = []
    position = 0
    for found in _TBODY.finditer(expression):
        choices += [(expression[position : found.start()],), (found[0], "" if found[1] else "table")]
        position = found.end()
    return ["".join(parts) + expression[position:] for parts in islice(product(*choices), _MAX_SPELLINGS)]


def _calls(expression: str) -> Iterator[str]:
    opened: list[int | None] = []
    for found in _CALL_OR_BRACKET.finditer(expression):
        if found[0].endswith("("):
            opened.append(found.start() if found["name"] and found["name"] not in _OPERATORS else None)
        elif found[0] == ")" and opened and (start := opened.pop()) is not None:
            yield expression[start : found.end()]


def _refusal(expression: str, error: Exception) -> ValueError:
    return ValueError(f"`{expression}` is not a valid XPath 1.0 expression: {str(error).lower()}")


def needed_text(expression: str) -> str:
    """A word that a page's source must hold for the path to match, if one of its steps tests an attribute."""
    tests = _ATTRIBUTE_TEST.finditer(expression) if _ONE_PATH.fullmatch(expression) else ()
    # One word, since some templates write an attribute's spaces as references.
    return max((word for test in tests for word in test["value"].split()), key=len, default="")


def check_xpath(expression: str) -> None:
    """Raise ValueError for an expression that does not compile, or that fails only on the pages that reach a call."""
    probe = etree.Element("p")
    compile_xpath(expression)(probe)
    for call in _calls(_respell(expression)):
        try:
            probe.xpath(f"self::*[{call}]", namespaces=_NAMESPACES)
        except (etree.XPathError, re.error, TypeError) as error:
            raise _refusal(expression, ValueError(f"{error} at `{call}`")) from None


def compile_xpath(expression: str) -> Callable[[Element], list[Element | str]]:
    """The result's strings know their `getparent()` where they are attributes or text nodes."""
    text = _respell(expression.strip())
    try:
        paths = [etree.XPath(spelling, namespaces=_NAMESPACES) for spelling in _with_and_without_tbody(text)]
    except (etree.XPathError, ValueError) as error:
        raise _refusal(expression, error) from None
    confined = bool(_FROM_ANYWHERE.search(re.sub(_STRING, "''", text)))

    def evaluate(path: etree.XPath, root: Element) -> Any:
        if confined and root.getroottree().getroot() is not root:
            # A tree made from an element treats it as the whole document.
            return etree.ElementTree(root).xpath(path.path, namespaces=_NAMESPACES)
        return path(root)

    def select(root: Element) -> list[Element | str]:
        try:
            return next(filter(None, (_as_list(evaluate(path, root)) for path in paths)), [])
        except (etree.XPathError, re.error, TypeError) as error:
            raise _refusal(expression, error) from None

    return select


def _as_list(result: Any) -> list[Element | str]:
    if isinstance(result, list):
        return [node for node in result if isinstance(node, str) or isinstance(getattr(node, "tag", None), str)]
    if isinstance(result, bool):
        return ["true"] if result else []
    if isinstance(result, float):
        return [] if result != result else [f"{result:.15g}"]  # NaN: the text was not a number
    return [result] if result else []
