"""Each record's date."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache
from itertools import islice

from feedscrape.markup.dates import DateContext, read_date
from feedscrape.markup.parsing import Element, one_line
from feedscrape.readers.detection import signals
from feedscrape.readers.detection.signals import BYLINE_LETTERS, Found, name_of, text_of
from feedscrape.readers.records import HEADINGS, is_header_row

MOST_ELEMENTS = 400  # searched in one record
MOST_TRIES = 5  # per record; reading text that is no date can be slow
_DATE_ATTRIBUTES = ("datetime", "content", "data-datetime", "data-date", "data-timestamp", "data-time", "title")
_EDITED_NAME = re.compile(r"updated|modified")
_ADDRESS_DATE = re.compile(
    r"(?<!\d)(199\d|20[0-4]\d)[-/]?(0[1-9]|1[0-2])(?:[-/]?(0[1-9]|[12]\d|3[01])(?=[/_.-]|$)(?<!/\d\d(?=[_.-]))|(?=/))"
)
_DATE_COLUMN = re.compile(r"date|datum|posted|published|filed|decided|issued|released|日期|时间")
_OTHER_DATE = re.compile(r"argu|submit|clos|expir|deadline|due|updat|modif|revis")
_MONTH_DAY = re.compile(r"^\W?(0\d|1[0-2])[-/.]([0-3]\d)(?=\W?$| \d\d:)")
_SHORT_YEAR = re.compile(r"^\W?([0-3]\d[-/][01]\d[-/][0-3]\d)(?!\d)")
_PERIOD = re.compile(r"(?:[^\W\d]{3,12},? )?((?:19|20)\d\d)(?: ?年(?: ?\d\d?月)?)?")
_DIGIT = re.compile(r"\d")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")

_read = lru_cache(maxsize=1024)(read_date)  # each step asks about the same texts again


def find_dates(
    boxes: Sequence[Element], titles: Sequence[Found | None], links: Sequence[Found | None], context: DateContext
) -> list[Found | None]:
    """The date printed in each record, else in a heading above it, else in its link or its title."""
    columns = signals.Columns()
    dates = [_printed(box, title, columns, context) for box, title in zip(boxes, titles, strict=True)]
    if sum(map(bool, dates)) < len(dates) / 4:  # where few records seem dated, only markup is to be believed
        dates = [date if date and date.element is not None and _is_marked(date.element) else None for date in dates]
    if sum(map(bool, dates)) <= len(dates) / 2:
        above = _Headings(boxes, lambda element: _day_heading(element, context))
        headed = [above.over(box) for box in boxes]
        # One date that is no heading may be the page's own.
        telling = len({date.value for date in headed if date}) > 1 or all(
            date.element is not None and date.element.tag in HEADINGS for date in headed if date
        )
        if telling and sum(map(bool, headed)) > len(dates) / 2:
            dates = headed
    for index, (date, link, title) in enumerate(zip(dates, links, titles, strict=True)):
        dates[index] = _in_address(link, date, context) or date
        if dates[index] is None and title and _YEAR.search(title.value) and signals.looks_dated(title.value):
            dates[index] = Found(None, title.value)
    if yearless := [(index, date) for index, date in enumerate(dates) if date and not _YEAR.search(date.value)]:
        years = _Headings(boxes, _year_heading)
        for index, date in yearless:
            dates[index] = _in_year(date, years.over(boxes[index]), context)
    in_titles = Counter(bool(d and t and d.value == t.value) for d, t in zip(dates, titles, strict=True))
    if in_titles[True] < in_titles[False]:  # a few titles that mention a day are not dated by it
        dates = [None if d and t and d.value == t.value else d for d, t in zip(dates, titles, strict=True)]
    return dates


def find_updated(box: Element, context: DateContext) -> Found | None:
    for element in islice(box.iter("time", "meta"), MOST_TRIES * 4):
        if _EDITED_NAME.search(name := name_of(element)) and "published" not in name:
            return Found(element, date_text(element, context))
    return None


def date_text(element: Element, context: DateContext) -> str:
    """The text to read an element's date from: an attribute for machines before what people see."""
    for holder in (element, *islice(element.iterdescendants("time"), 1)):
        for name in _DATE_ATTRIBUTES:
            value = holder.get(name, "")
            if _DIGIT.search(value) and (name != "title" or _is_tooltip(holder, value)) and _read(value, context):
                return value
    text = text_of(element)
    if len(element) and len(text) < 30 and (leaf := signals.calendar_leaf(element)):
        return leaf
    if len(element) > 1 and len(text) < 30:
        return one_line(" ".join(element.itertext()))
    return text


def _is_tooltip(element: Element, title: str) -> bool:
    return len(title) < 50 and bool(_YEAR.search(title)) and (element.tag != "a" or signals.looks_dated(title))


def _is_marked(element: Element) -> bool:
    return element.tag == "time" or bool(element.get("datetime") or signals.DATE_NAME.search(name_of(element)))


def _printed(box: Element, title: Found | None, columns: signals.Columns, context: DateContext) -> Found | None:
    candidates = sorted(_candidates(box, title, columns), key=lambda candidate: -candidate[0])
    for _, element, text in (candidates or list(_scattered(box, title)))[:MOST_TRIES]:
        text = text or date_text(element, context)
        if len(text) <= 2 * BYLINE_LETTERS and _read(text, context):
            return Found(element, text)
    return None


def _candidates(
    box: Element, title: Found | None, columns: signals.Columns
) -> Iterator[tuple[float, Element, str | None]]:
    """Rank, element, and its text where only a part of that may be read."""
    for element in islice(box.iter(), MOST_ELEMENTS):
        tag = element.tag
        if tag in signals.UNSEEN_TAGS:
            continue
        name = name_of(element) if element is not box else ""
        named, edited = _date_role(name)
        if tag == "time" or element.get("datetime") or "datepublished" in name:
            yield 5 + ("publish" in name) - edited, element, None
            continue
        if tag == "td" and _DATE_COLUMN.search(header := columns.header(element)):
            yield (2 if _OTHER_DATE.search(header) else 4), element, None
        elif named or edited:
            yield (3.5 if len(element) < 2 else 3.4) - edited / 2, element, None
        elif 0 < len(element) < 5 and _may_be_leaf(element) and (leaf := signals.calendar_leaf(element)):
            yield (3.1 if _YEAR.search(leaf) else 2.9), element, leaf
        for holder in (element, *element):
            text = element.text if holder is element else holder.tail
            if not text or not _DIGIT.search(text):
                continue
            text = one_line(text)
            text = text.replace(title.value, " ").strip() if title else text
            if title and signals.width(title.value) > len(title.value):  # East Asian lists print "06-02", "21-06-02"
                text = _MONTH_DAY.sub(r"\1月\2日", _SHORT_YEAR.sub(r"20\1", text))
            if hint := signals.date_hint(text):
                if len(text) <= BYLINE_LETTERS:
                    label = text[: hint.start()] or _label(element.getprevious() if holder is element else holder)
                    yield (3 if len(text) < 45 else 2) - 1.1 * bool(_OTHER_DATE.search(label.lower())), element, text
                elif hint.start() < 30:  # a dateline that opens a paragraph
                    yield 1, element, text[: hint.end() + 6]


@lru_cache(maxsize=4096)
def _date_role(name: str) -> tuple[bool, float]:
    """Whether a name is that of a date, and the rank that it loses as that of an edit."""
    named = bool(signals.DATE_NAME.search(name))
    return named, 2.5 * bool(not named and _EDITED_NAME.search(name)) + 2.5 * ("datemodified" in name)


def _may_be_leaf(element: Element) -> bool:
    first = element[0]
    return first.tag not in ("a", "img") and len(first) < 2 and len((first.text or "").strip()) < 12


def _scattered(box: Element, title: Found | None) -> Iterator[tuple[float, Element, str | None]]:
    """Short lines whose date is spread over several elements, as when its month and year link to archives."""
    for element in islice(box.iter("a", "b", "span"), MOST_ELEMENTS):
        if _YEAR.fullmatch(element.text or "") and (line := element.getparent()) is not None and element is not box:
            text = text_of(line).replace(title.value, " ") if title else text_of(line)
            if len(text) <= BYLINE_LETTERS and signals.looks_dated(text):
                yield 1, line, text


def _label(element: Element | None) -> str:
    """The text of the element before a date, if that is its label."""
    text = "" if element is None or len(element) else (element.text or "").strip()
    return text if text.endswith(":") else ""


def _day_heading(element: Element, context: DateContext) -> str | None:
    if element.tag in HEADINGS or element.tag == "dt" or is_header_row(element) or signals.is_date_line(element):
        text = date_text(element, context)
        if len(text) < BYLINE_LETTERS and signals.looks_dated(text) and _read(text, context):
            return text
    return None


def _year_heading(element: Element) -> str | None:
    """The year in a heading such as "2021" or "March 2021"."""
    period = _PERIOD.fullmatch(text_of(element)) if element.tag in (*HEADINGS, "caption", "tr") else None
    return period[1] if period else None


def _in_year(date: Found, year: Found | None, context: DateContext) -> Found:
    """A day that is printed with no year, in the year of its heading. "3 days ago" is no such day."""
    if year and (reading := _read(date.value, context)) and reading.value and reading.relative:
        later = _read(date.value, replace(context, now=context.now + timedelta(days=2)))
        if later and later.value and later.value.day == reading.value.day:
            return Found(None, f"{year.value}-{reading.value:%m-%d}")
    return date


class _Headings:
    """What stands over groups of records. `read` gives the text of an element that is such a heading."""

    REACH = 4  # ancestors of a record whose earlier siblings are searched

    def __init__(self, boxes: Sequence[Element], read: Callable[[Element], str | None]) -> None:
        self.read = read
        self.taken = set(boxes)
        self.known: dict[Element, Found | None] = {}
        for box in boxes:
            self.taken.update(islice(box.iterancestors(), self.REACH))

    def over(self, box: Element) -> Found | None:
        for node in (box, *islice(box.iterancestors(), self.REACH - 1)):
            if node not in self.known:
                self.known[node] = self._before(node)
            if found := self.known[node]:
                return found
        return None

    def _before(self, node: Element) -> Found | None:
        for sibling in node.itersiblings(preceding=True):
            if sibling in self.known:
                return self.known[sibling]
            if sibling not in self.taken and len(sibling) < 4 and (text := self.read(sibling)):
                return Found(sibling, text)
        return None


def _in_address(link: Found | None, printed: Found | None, context: DateContext) -> Found | None:
    """The day in a link. Where a date is printed, the link only supplies its year or settles its order."""
    if not link or not (match := _ADDRESS_DATE.search(link.value)):
        return None
    year, month, day = int(match[1]), int(match[2]), int(match[3] or 0)
    if printed and (reading := _read(printed.value, context)):
        if reading.value is None:
            numbers = set(map(int, re.findall(r"\d+", printed.value)))
            agrees = {month, day} <= numbers
        else:
            agrees = reading.relative and reading.value.month == month and reading.value.year != year
            day = reading.value.day
        if not agrees:
            return None
    return Found(None, f"{year}-{month:02}-{day:02}") if day else None
