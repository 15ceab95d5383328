"""The changes that rules make to a tree."""

import re
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from lxml import etree

from feedscrape.markup.matching import outermost
from feedscrape.markup.parsing import Element, printable, remove_all
from feedscrape.markup.selectors import Found, Selector, text_of

TAG_NAME = re.compile(r"[A-Za-z][\w-]*")
# Unwrapping waits until every rule has run, so that an element chosen as content is still there to be found.
_UNWRAPPED = "feedscrape-unwrapped"
_REMOVED = "feedscrape-removed"


def elements(found: Iterable[Found]) -> list[Element]:
    return [node for node in found if not isinstance(node, str)]


def discard(matches: list[Found]) -> None:
    """Remove elements, and attributes and text nodes that an XPath selected."""
    for found in matches:
        if isinstance(found, etree._ElementUnicodeResult) and (owner := found.getparent()) is not None:
            if found.attrname:
                owner.attrib.pop(found.attrname, "")
            elif found.is_tail:
                owner.tail = None
            else:
                owner.text = None
    remove_all(elements(matches))


def keep_only(matches: list[Element]) -> None:
    """Remove everything but the matches, their descendants and the tags of their ancestors."""
    kept = set(outermost(matches))
    ancestors: set[Element] = set()
    for match in kept:
        for ancestor in match.iterancestors():
            if ancestor in ancestors:
                break
            ancestors.add(ancestor)
    for ancestor in ancestors:
        ancestor.text = None
        for child in list(ancestor):
            if child in kept or child in ancestors:
                child.tail = " " if child.tail else None
            else:
                ancestor.remove(child)


def rename(tag: str, element: Element) -> None:
    element.tag = tag.lower()


def wrap(tag: str, element: Element) -> None:
    if element.getparent() is not None:
        parent = element.makeelement(tag.lower())
        parent.tail, element.tail = element.tail, None
        element.addprevious(parent)
        parent.append(element)


def unwrap(element: Element) -> None:
    if element.tag not in ("html", "body"):
        element.tag = _UNWRAPPED


def finish_unwrapping(root: Element) -> None:
    etree.strip_tags(root, _UNWRAPPED)


def mark_removed(element: Element) -> None:
    if element.getparent() is not None:
        element.tag = _REMOVED


def finish_removing(root: Element) -> None:
    remove_all(root.iter(_REMOVED))


def set_attribute(name: str, selector: Selector, element: Element) -> None:
    if values := selector.values(element):
        element.set(name, printable(text_of(values[0])))


def call(name: str, project: Path, element: Element) -> None:
    """Run the user's `module.function`, whose module lies in their project's folder or is installed."""
    module, _, function = name.rpartition(".")
    if str(project) not in sys.path:
        sys.path.append(str(project))
    try:
        getattr(import_module(module), function)(element)
    except Exception as error:  # the user's code may raise anything, and must cost no more than this edit
        raise ValueError(f"`{name}` raised {type(error).__name__}: {error}") from error
