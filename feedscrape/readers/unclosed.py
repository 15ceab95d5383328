"""Records whose end tag is missing. A parser puts each inside the one before, and so they do not repeat."""

from collections import defaultdict
from itertools import islice, takewhile

from feedscrape.markup.parsing import Element

LEAST_NESTED = 4  # records inside the first; fewer may be the wrappers of a layout
MOST_LEVELS = 3  # between one record and the next, as in font > p > font
_NEVER_IMPLIED = ("article", "center", "div", "font", "span")  # no start tag ends one of these


def close_records(root: Element) -> None:
    """Make siblings of elements that nest in a single line and each open with a link in the same place."""
    inner: defaultdict[Element, list[Element]] = defaultdict(list)
    for element in root.iter(*_NEVER_IMPLIED):
        if len(element) and (outer := _outer_twin(element)) is not None:
            inner[outer].append(element)
    nested = {element for twins in inner.values() for element in twins}
    for first in [outer for outer in inner if outer not in nested]:
        line = [first]
        while len(twins := inner.get(line[-1], [])) == 1:
            line += twins
        if len(line) > LEAST_NESTED and not twins:
            # What follows the list closed only the innermost records, and so lies in the others.
            rest = [after for element in reversed(line[1:]) for after in element.itersiblings()]
            for element in reversed(line[1:] + rest):
                first.addnext(element)


def _outer_twin(element: Element) -> Element | None:
    shape = _shape(element)
    for outer in islice(element.iterancestors(), MOST_LEVELS):
        if outer.tag == element.tag and _shape(outer) == shape:
            own, first = next(element.iter("a"), None), next(outer.iter("a"), None)
            if own is None or first is None or own is first:
                return None
            return outer if _way_up(own, element) == _way_up(first, outer) else None
    return None


def _way_up(link: Element, top: Element) -> list[object]:
    return [_shape(above) for above in takewhile(lambda above: above is not top, link.iterancestors())]


def _shape(element: Element) -> object:
    return element.tag, element.get("class"), element.get("id") is None
