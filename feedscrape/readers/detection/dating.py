"""Each record's date."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from feedscrape.markup.dates import DateContext, read_date
from feedscrape.markup.parsing import Element
from feedscrape.readers.detection import signals
from feedscrape.readers.detection.signals import Found, name_of, text_of
from feedscrape.readers.records import HEADINGS, is_header_row

DATELINE_LETTERS = 110  # a longer text is prose, whose dates are those of its subject
MOST_ELEMENTS = 400  # searched in one record
MOST_TRIES = 5  # per record; reading text that is no date can be slow
_DATE_ATTRIBUTES = ("datetime", "content", "data-datetime", "data-date", "data-timestamp", "data-time", "title")
_EDITED_NAME = re.compile(r"updated|modified")
_ADDRESS_DATE = re.compile(r"(?<![\d])((?:19|20)\d\d)([-/]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?=[/_.-]|$)")
_DIGIT = re.compile(r"\d")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def find_dates(
    boxes: Sequence[Element], titles: Sequence[Found | None], links: Sequence[Found | None], context: DateContext
) -> list[Found | None]:
    """The date printed in each record, else in a heading above it, else in its link or its title."""
    dates = [_printed(box, title, context) for box, title in zip(boxes, titles, strict=True)]
    if sum(map(bool, dates)) <= len(dates) / 2:
        above = _Headings(boxes, context)
        headed = [above.over(box) for box in boxes]
        if sum(map(bool, headed)) > len(dates) / 2:
            dates = headed
    for index, (date, link, title) in enumerate(zip(dates, links, titles, strict=True)):
        if date is None or not _YEAR.search(date.value):
            dates[index] = _in_address(link, date, context) or date
        if dates[index] is None and title and _YEAR.search(title.value) and signals.looks_dated(title.value):
            dates[index] = Found(None, title.value)
    in_titles = Counter(bool(d and t and d.value == t.value) for d, t in zip(dates, titles, strict=True))
    if in_titles[True] < in_titles[False]:  # a few titles that mention a day are not dated by it
        dates = [None if d and t and d.value == t.value else d for d, t in zip(dates, titles, strict=True)]
    return dates


def date_text(element: Element, context: DateContext) -> str:
    """The text to read an element's date from: an attribute for machines before what people see."""
    for holder in (element, *islice(element.iterdescendants("time"), 1)):
        for name in _DATE_ATTRIBUTES:
            value = holder.get(name, "")
            if _DIGIT.search(value) and (name != "title" or _is_tooltip(holder, value)) and read_date(value, context):
                return value
    text = text_of(element)
    if len(element) > 1 and not signals.looks_dated(text):
        return " ".join(" ".join(element.itertext()).split())  # a calendar leaf: day and month with no space between
    return text


def _is_tooltip(element: Element, title: str) -> bool:
    return len(title) < 50 and bool(_YEAR.search(title)) and (element.tag != "a" or signals.looks_dated(title))


def _printed(box: Element, title: Found | None, context: DateContext) -> Found | None:
    candidates = sorted(_candidates(box, title), key=lambda candidate: -candidate[0])
    for _, element, text in candidates[:MOST_TRIES]:
        text = text or date_text(element, context)
        if len(text) <= 2 * DATELINE_LETTERS and read_date(text, context):
            return Found(element, text)
    return None


def _candidates(box: Element, title: Found | None) -> Iterator[tuple[float, Element, str | None]]:
    """Rank, element, and its text where only a part of that may be read."""
    for element in islice(box.iter(), MOST_ELEMENTS):
        tag = element.tag
        if tag in signals.UNSEEN_TAGS:
            continue
        name = name_of(element) if element is not box else ""
        named = bool(name and signals.DATE_NAME.search(name))
        edited = 2.5 * bool(name and not named and _EDITED_NAME.search(name)) + 2.5 * ("datemodified" in name)
        if tag == "time" or element.get("datetime") or "datepublished" in name:
            yield 5 + ("publish" in name) - edited, element, None
            continue
        if named or edited:
            yield (3.5 if len(element) < 2 else 3.4) - edited / 2, element, None
        elif 1 < len(element) < 5 and all(len(child) == 0 and 0 < len(child.text or "") < 12 for child in element):
            if signals.looks_dated(text := " ".join(" ".join(element.itertext()).split())) and len(text) < 30:
                yield 2.9, element, text
        for text in (element.text, *(child.tail for child in element)):
            if not text or not _DIGIT.search(text) or (title and title.value in " ".join(text.split())):
                continue
            text = " ".join(text.split())
            if hint := signals.DATE_HINT.search(text[: DATELINE_LETTERS * 2]):
                if len(text) <= DATELINE_LETTERS:
                    yield (3 if len(text) < 45 else 2), element, text
                elif hint.start() < 30:  # a dateline that opens a paragraph
                    yield 1, element, text[: hint.end() + 6]


class _Headings:
    """The dates that stand over groups of records."""

    REACH = 4  # ancestors of a record whose earlier siblings are searched

    def __init__(self, boxes: Sequence[Element], context: DateContext) -> None:
        self.context = context
        self.taken = set(boxes)
        self.known: dict[Element, Found | None] = {}
        for box in boxes:
            self.taken.update(islice(box.iterancestors(), self.REACH))

    def over(self, box: Element) -> Found | None:
        for level, node in enumerate((box, *islice(box.iterancestors(), self.REACH - 1))):
            if node not in self.known:
                self.known[node] = self._before(node, level)
            if found := self.known[node]:
                return found
        return None

    def _before(self, node: Element, level: int) -> Found | None:
        for sibling in node.itersiblings(preceding=True):
            if sibling in self.known:
                return self.known[sibling]
            if sibling in self.taken or len(sibling) > 3:
                continue
            heading = sibling.tag in HEADINGS or sibling.tag == "dt" or is_header_row(sibling)
            if heading or (level < 2 and signals.DATE_NAME.search(name_of(sibling))):
                text = date_text(sibling, self.context)
                if len(text) < DATELINE_LETTERS and signals.looks_dated(text) and read_date(text, self.context):
                    return Found(sibling, text)
        return None


def _in_address(link: Found | None, printed: Found | None, context: DateContext) -> Found | None:
    """The day in a link; it also gives the year to a printed date that has none."""
    if not link or not (match := _ADDRESS_DATE.search(link.value)):
        return None
    if printed and (reading := read_date(printed.value, context)) and reading.value:
        same_day = (reading.value.month, reading.value.day) == (int(match[3]), int(match[4]))
        if not (reading.relative and same_day and reading.value.year != int(match[1])):
            return None
    return Found(None, f"{match[1]}-{match[3]}-{match[4]}")
