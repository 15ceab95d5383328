"""Small measures of text and markup that list detection and the field finders share."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from feedscrape.markup.parsing import CLASS, Element, one_line, visible_text

UNSEEN_TAGS = frozenset({"head", "noscript", "option", "script", "select", "style", "svg", "template", "textarea"})

TITLE_NAME = re.compile(
    r"(?<!sub)(?<!sub-)(?<!sub_)(?:title|titre|titel|titulo|headline|heading)|subject|\btit\b|p-name"
)
DATE_NAME = re.compile(r"(?<!up)(?<!candi)date|time|publish|posted|created|fecha|datum")
AUTHOR_NAME = re.compile(r"author|byline|\bauto?e?u?r\b|creator|\bby\b|username|writer")
ASIDE_NAME = re.compile(r"categor|\bcat\b|\btags?\b|comment|share|social|kicker|label|badge|topic|avatar")
# Addresses that list or share items, and so are none themselves.
_SIDE_ADDRESS = re.compile(
    r"/(?:tags?|categor(?:y|ies|ia|ie)|kategorie|authors?|autor|label|users?|profile|members?)/(?!v?\d+\.)[^/]+/?$"
    r"|/page/\d+/?$|/(?:login|cart)\b"
    r"|[?&](?:cat|tag|author|paged?|replytocom|add-to-cart|share)=|#(?:comments?|respond|disqus_thread)\b"
    r"|/(?:sharer?|intent)[/.?]"
)
# Cheap, and wrong now and then: it says where reading a date is worth its cost.
_DATE_HINT = re.compile(
    r"(?=\d)(?:"  # those that begin with a figure, which most places in a text do not have
    r"\d{4} ?[-/.年년] ?\d{1,2} ?[-/.月월] ?\d{1,2}|(?<![\dv.])\d\d?[-/.] ?\d\d?[-/.] ?(?:19|20)?\d\d(?!\d)|\d ?月 ?\d"
    r"|\b\d{1,2}(?:\.|st|nd|rd|th|er)?[ -](?:de |of )?[^\s\d]{3,12},?[ -](?:de )?(?:19|20|২০|२०)\d\d\b"
    r"|\b\d{1,2}(?:\.|st|nd|rd|th)?[ -](?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|\b\d\d[-/]\d\d \d\d:\d\d"
    r"|\d+ ?[a-z]{1,7}\.? ago\b|\d ?(?:分钟|小时|天|時間|分|日)前|\d \w+ назад)"
    r"|\b(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.? \d{1,4}(?!\d)|(?:vor|hace|il y a) \d+ )"
    r"|[^\s\d]{3} \d{1,2}, ?(?:19|20)\d\d\b"
    r"|^(?:\W?\d\d-\d\d\W?|[\[(]?(?:0\d[./]|1[0-2]/|20\d\d[01]\d)[0-3]\d[\])]?)$"
)
_SPLIT_DATE = re.compile(  # a day, or a month and a day, set apart from the rest
    r"(\d\d?(?:[-./]\d\d)?) (\d{4}(?:[-./年]\d\d?月?)?)|(\d{4}(?:[-./年]\d\d?月?)?) (\d\d?(?:[-./]\d\d)?)"
)
_BEFORE_DIGIT = 12  # letters of a date before its first figure, as in "September 3"
_DIGIT = re.compile(r"\d")
_WIDE = re.compile("[\u3040-\u9fff\uac00-\ud7af]")

BYLINE_LETTERS = 110  # a longer text is prose, whose dates are those of its subject
HINT_LETTERS = 2 * BYLINE_LETTERS  # searched for a date
DATE_LINE_WIDTH = 45  # letters in a date with its weekday and a label
HEADLINE_WIDTH = 36  # letters from which a text is fully as long as a headline
PROSE_WIDTH = 220  # letters from which it is more likely a paragraph


@dataclass(slots=True)
class Found:
    """A field's value, and the element that gave it."""

    element: Element | None
    value: str


def width(text: str) -> int:
    """Length in Latin letters: an East Asian character says about as much as two."""
    return len(text) if text.isascii() else len(text) + len(_WIDE.findall(text))


def headline_fit(letters: int) -> float:
    """From 0 to 1: how well a text of this width suits a headline."""
    return min(letters / HEADLINE_WIDTH, 1.0) if letters <= PROSE_WIDTH else max(PROSE_WIDTH / letters, 0.4)


def looks_dated(text: str) -> bool:
    return date_hint(text) is not None


def date_hint(text: str) -> re.Match[str] | None:
    return _date_hint(text[:HINT_LETTERS]) if _DIGIT.search(text) else None


@lru_cache(maxsize=4096)
def _date_hint(text: str) -> re.Match[str] | None:
    digit = _DIGIT.search(text)
    start = max(digit.start() - _BEFORE_DIGIT, 0) if digit else len(text)
    return _DATE_HINT.search(text.replace("İ", "i").lower(), start)  # "İ" would become two letters, and shift the match


def calendar_leaf(element: Element) -> str | None:
    """A date whose day, month and year are set apart by markup, as on a calendar's leaf."""
    parts = [part for text in islice(element.itertext(), 20) if (part := str(text).strip())]
    if not 1 < len(parts) < 5 or max(map(len, parts)) > 11 or not _DIGIT.search(text := " ".join(parts)):
        return None
    if split := _SPLIT_DATE.fullmatch(text):
        numbers = re.findall(r"\d+", f"{split[2] or split[3]} {split[1] or split[4]}")
        return "-".join(numbers) if len(numbers) == 3 else None
    return text if looks_dated(text) else None


@lru_cache(maxsize=4096)
def is_side_address(address: str) -> bool:
    return bool(_SIDE_ADDRESS.search(address.lower()))


def name_of(element: Element) -> str:
    """What a page calls an element, in lower case."""
    keys = element.keys()
    if "itemprop" in keys or "data-testid" in keys:
        return _words(element.get("class", ""), element.get("itemprop", ""), element.get("data-testid", ""))
    return _words(element.get(CLASS, "")) if "class" in keys else ""


@lru_cache(maxsize=4096)
def _words(*names: str) -> str:
    # Blog engines copy an item's tags and categories into its classes, and style sheets hold words too.
    name = re.sub(r"(?<!\S)(?:(?:tag|category)-(?!name|label|link|list)\S+|\S*[:\[]\S*|text-\S+)", "", " ".join(names))
    return name.lower().replace("_", "-").strip()


def text_of(element: Element) -> str:
    return visible_text(element) if len(element) else one_line(element.text or "")


def is_date_line(element: Element) -> bool:
    """Whether an element holds a date and little else, as one that stands over a group of records does."""
    if len(element) > 3 or any(link.get("href", "#")[:1] != "#" for link in element.iterdescendants("a")):
        return False
    return len(text := text_of(element)) < DATE_LINE_WIDTH and looks_dated(text)


def in_sentence(anchor: Element) -> bool:
    """Whether a link is on a few words of running text."""
    previous, parent = anchor.getprevious(), anchor.getparent()
    wrapped = parent is not None and parent.tag in ("b", "em", "i", "span", "strong", "u") and len(parent) == 1
    if parent is not None and wrapped and not (parent.text or "").strip():
        anchor, previous, parent = parent, parent.getprevious(), parent.getparent()
    before = (previous.tail if previous is not None else parent.text if parent is not None else "") or ""
    before = before.strip()
    if not before or (len(before) < 40 and looks_dated(before)):
        return False
    return len(before) > 40 or (len(before) > 3 and len((anchor.tail or "").strip()) > 25)


class Columns(dict[Element, list[str]]):
    """The header texts of tables, in lower case, read once each."""

    def header(self, cell: Element) -> str:
        row = cell.getparent()
        table = next(cell.iterancestors("table"), None)
        if row is None or table is None:
            return ""
        if table not in self:
            first = next((row for row in islice(table.iter("tr"), 3) if len(row) > 1), None)
            heads = first is not None and (first.find("td") is None or first.find(".//a[@href]") is None)
            self[table] = [text_of(head).lower()[:40] for head in first] if heads and first is not None else []
        return self[table][row.index(cell)] if len(row) == len(self[table]) else ""


def is_hidden(element: Element) -> bool:
    style = element.get("style")
    if style and "display:none" in style.replace(" ", ""):
        return True
    return element.get("hidden") is not None
