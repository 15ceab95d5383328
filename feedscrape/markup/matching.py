"""What start tags and CSS selectors compile to, and how it finds elements.

Each step filters a list in document order. That is what jQuery's `:first` and `:eq()` are defined on, and it
stays linear where the XPath for `div div` is quadratic.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from lxml import etree

from feedscrape.markup.parsing import Element

Filter = Callable[[list[Element], Element], list[Element]]  # (candidates, root) -> those that pass

# Sites mix these up, and Postlight's parsers were written against pages that had them renamed.
_META_SPELLINGS = {"name": "property", "property": "name", "content": "value", "value": "content"}
_OPERATORS: dict[str, Callable[[str, str], bool]] = {
    "": lambda actual, wanted: True,
    "=": lambda actual, wanted: actual == wanted,
    "!=": lambda actual, wanted: actual != wanted,
    "~=": lambda actual, wanted: wanted in actual and wanted in actual.split(),
    "|=": lambda actual, wanted: actual == wanted or actual.startswith(f"{wanted}-"),
    "^=": lambda actual, wanted: bool(wanted) and actual.startswith(wanted),
    "$=": lambda actual, wanted: bool(wanted) and actual.endswith(wanted),
    "*=": lambda actual, wanted: bool(wanted) and wanted in actual,
}


def _spellings(name: str) -> tuple[str, ...]:
    return (name,) if name == name.lower() else (name, name.lower())


def attribute(element: Element, name: str) -> str | None:
    """An attribute's value, in any letter case of its name and, on `meta`, under either spelling."""
    name = name.lower()
    values = {str(key).rpartition("}")[2].lower(): str(value) for key, value in element.items()}
    if name not in values and element.tag == "meta":
        name = _META_SPELLINGS.get(name, name)
    return values.get(name)


def having(name: str, operator: str = "", wanted: str = "", *, any_case: bool = False) -> Filter:
    """Keeps the elements whose attribute compares to `wanted` as in CSS."""
    compare, names = _OPERATORS[operator], _spellings(name)
    on_meta = _META_SPELLINGS.get(name.lower())
    wanted = wanted.lower() if any_case else wanted

    def passes(element: Element) -> bool:
        absent = True
        for key in (*names, on_meta) if on_meta and element.tag == "meta" else names:
            if (actual := element.get(key)) is not None:
                if compare(actual.lower() if any_case else actual, wanted):
                    return True
                absent = False
        return absent and operator == "!="

    return where(passes)


def where(test: Callable[[Element], object]) -> Filter:
    return lambda elements, root: list(filter(test, elements))


@dataclass(frozen=True, slots=True)
class Compound:
    """Conditions on one element, and how it relates to the element before it in the selector."""

    tag: str | None = None  # lower case
    filters: tuple[Filter, ...] = ()
    combinator: str = " "
    implied: bool = False  # a plain `tbody`, which browsers add to a table that has none

    def find(self, root: Element) -> list[Element]:
        found = self.narrow(self.named(root), root)
        return self.with_implied(found, root)

    def named(self, root: Element) -> list[Element]:
        if self.tag is None:
            return list(root.iter(etree.Element))
        if isinstance(root.getroottree().parser, etree.HTMLParser):
            return list(root.iter(self.tag))
        return [element for element in root.iter(etree.Element) if self.names(element)]

    def names(self, element: Element) -> bool:
        local = str(element.tag).rpartition("}")[2].lower()
        return self.tag in (None, local, f"{element.prefix}:{local}")

    def narrow(self, elements: list[Element], root: Element) -> list[Element]:
        for keep in self.filters:
            elements = keep(elements, root)
        return elements

    def with_implied(self, found: list[Element], root: Element, after: "_Relation | None" = None) -> list[Element]:
        """Lets a table whose rows have no `tbody` stand in for it."""
        if not self.implied:
            return found
        tables = [table for table in root.iter("table") if table.find("tr") is not None]
        if after:
            tables = [table for table in tables if table in after.anchors or (after.far and after.holds(table))]
        return in_order([*found, *tables], root)


Chain = Sequence[Compound]


def _previous(element: Element) -> Element | None:
    return next(element.itersiblings(etree.Element, preceding=True), None)


def _parent(element: Element) -> Element | None:
    return element.getparent()


# How to step back from an element, and whether the step may be repeated.
_COMBINATORS = {" ": (_parent, True), ">": (_parent, False), "~": (_previous, True), "+": (_previous, False)}


class _Relation:
    """Whether a combinator leads to an element from one of the `anchors`."""

    def __init__(self, combinator: str, anchors: Iterable[Element]) -> None:
        self.back, self.far = _COMBINATORS[combinator]
        self.anchors = set(anchors)
        self._reached: dict[Element | None, bool] = {None: False, **dict.fromkeys(self.anchors, True)}

    def holds(self, element: Element) -> bool:
        node = self.back(element)
        if not self.far:
            return node in self.anchors
        passed = []
        while node is not None and node not in self._reached:
            passed.append(node)
            node = self.back(node)
        self._reached.update(dict.fromkeys(passed, self._reached[node]))
        return self._reached[node]


def follow(chain: Chain, root: Element) -> list[Element]:
    """The elements that a chain of compounds ends at. A chain that begins with `>` begins at `root`."""
    found, rest = (chain[0].find(root), chain[1:]) if chain[0].combinator == " " else ([root], chain)
    for compound in rest:
        if not found:
            break
        relation = _Relation(compound.combinator, found)
        found = compound.narrow(list(filter(relation.holds, compound.named(root))), root)
        found = compound.with_implied(found, root, relation)
    return found


def origins(chain: Chain, root: Element) -> set[Element]:
    """The elements from which a chain can be followed to its end, as `:has()` asks."""
    reached: set[Element] | None = None
    for compound in reversed(chain):
        back, far = _COMBINATORS[compound.combinator]
        found = [element for element in compound.find(root) if reached is None or element in reached]
        reached = set()
        for element in found:
            node = back(element)
            while node is not None and node not in reached:
                reached.add(node)
                node = back(node) if far else None
    return reached or set()


def in_order(elements: Iterable[Element], root: Element) -> list[Element]:
    """Elements inside `root`, once each, in document order."""
    wanted = set(elements)
    return [element for element in root.iter() if element in wanted] if len(wanted) > 1 else list(wanted)


def outermost(elements: Iterable[Element]) -> list[Element]:
    """Without the elements that lie inside another of them."""
    unique = list(dict.fromkeys(elements))
    inside = _Relation(" ", unique)
    return [element for element in unique if not inside.holds(element)]
