"""Finding a day of the calendar in text: in figures, or with its month's name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from feedscrape.markup.dates.context import DateContext
from feedscrape.markup.dates.words import month_number, split_tag, usual_order

YEARS = range(1900, 2101)
_BUDDHIST_YEARS, _BUDDHIST_ERA = range(2500, 2644), 543
_ERAS = {"令和": 2018, "平成": 1988, "民國": 1911, "民国": 1911}  # the year before each era's first


class Printed(NamedTuple):
    """A day as it is printed."""

    year: int | None
    month: int
    day: int
    span: tuple[int, int]
    separator: str = ""  # set when the figures were taken as day, then month, and might be the other way round


_NUMBER = re.compile(r"(?<!\d)\d{1,4}(?!\d)")
# Not \w, which leaves out the vowel signs of Indian and Thai words.
_LETTER = r"[^\s\d!-@\[-`{-~\u2000-\u206f\u3000-\u303f\uff00-\uff20·«»،]"
_MONTH = rf"(?P<month>{_LETTER}{{1,2}}\.{_LETTER}\.|(?:كانون|تشرين)\s{_LETTER}+|{_LETTER}{{2,15}}+)"
_ORDINAL = r"(?:\s?(?:st|nd|rd|th)\b|er\b|\.?[º°ª]|-?го\b|e\b)?"
_GAP = r"[\s.,،/-]{0,4}"
_YEAR = r"(?:del?\s|of\s|พ\.ศ\.\s?)?(?P<year>\d{4}|['’]\d\d)(?!\d|:\d\d(?!:?\d\d))"
_ENDS = r"(?![\d%]|[./]\d)"

_YEAR_FIRST = re.compile(r"(\d{4})(\s?[-/.–]\s?)(\d\d?)\2(\d\d?)(?!\d|\.\d)")
_YEAR_LAST = re.compile(rf"(\d\d?)(\s?[-/.–]\s?)(\d\d?)\2(\d{{4}}|\d\d){_ENDS}(?!-\d+(?![\d:]))")
_EASTERN = re.compile(r"(?:(\d{1,4})\s?[年년]\s?)?(\d\d?)\s?[月월]\s?(\d\d?)(?(1)\s?[日일号號]?|\s?[日일号號])")
_VIETNAMESE = re.compile(r"(\d\d?)\s(?:tháng|thg|th)\s?(\d\d?)(?:,?\s(?:năm\s)?(\d{4}))?(?!\d)", re.I)
_DAY_MONTH = re.compile(
    rf"(?P<day>\d\d?){_ORDINAL}(?:\s?[-–]\s?\d\d?(?=\.?\s))?{_GAP}(?:(?:de|of)\s|d['’])?{_MONTH}"
    rf"(?:{_GAP}{_YEAR}|[-/](?P<short>\d\d)(?![\d:])|\s(?P<mail>\d\d)(?=\s\d\d:\d\d))?",
    re.I,
)
_DAY_YEAR = re.compile(rf"(?P<day>\d\d?)(?!\d|:\d){_ORDINAL}(?:(?:\s?[-–]\s?\d\d?{_ORDINAL})?{_GAP}{_YEAR})?", re.I)
_MONTH_BEFORE = re.compile(rf"(?<!{_LETTER}){_MONTH}\.?[\s/-]{{0,3}}$")
_YEAR_MONTH = re.compile(rf"(?P<year>\d{{4}})(?:\sm\.)?{_GAP}{_MONTH}{_GAP}(?P<day>\d\d?)(?![\d:]|,?\s\d{{4}})")
_YEAR_AFTER_TIME = re.compile(r"\s\d\d:\d\d:\d\d\s(?:[A-Z]{3,4}\s|[-+]\d{4}\s)?(\d{4})\b")  # as Unix prints dates
_DOTTED_DAY = re.compile(r"(\d\d)\.(\d\d)\.(?=,?\s|$)")
_MONTH_DAY = re.compile(r"(\d\d)[-/](\d\d)(?=\s\d\d?:\d\d|\s*$)")
_TIME_FOLLOWS = re.compile(r",?\s\d\d?:\d\d")
_NOT_A_DATE = re.compile(r"(?:\d[-./]|[$€£¥#+]|\bv|\b(?:version|ver|tel|phone|fax)[.:]?\s?)$", re.I)
_GLUED_NAME = re.compile(r"[A-ZÀ-Þ][a-zß-ÿ]+$")
_LOOK_BACK = 20  # characters: the longest month name, and a gap


def printed_days(text: str, context: DateContext) -> Iterator[Printed]:
    """Everything in the text that is laid out like a day, in order. The days may not exist."""
    for number in _NUMBER.finditer(text):
        start = number.start()
        if found := _in_figures(text, start, context):
            yield found
        elif len(number[0]) == 4:
            yield from _named(_YEAR_MONTH.match(text, start), context)
        elif len(number[0]) <= 2:
            # In "2 March 3, 2024" the first number is something else, and gives only a day with no year.
            yield from _named(_DAY_MONTH.match(text, start), context)
            yield from _month_first(text, start, context)


def _year(figures: str, context: DateContext) -> int:
    year = int(figures.lstrip("'’"))
    if len(figures) < 4:
        return year + (2000 if year + 2000 <= context.now.year + 10 else 1900)
    return year


def _in_figures(text: str, start: int, context: DateContext) -> Printed | None:
    if match := _EASTERN.match(text, start):
        year = _year(match[1], context) if match[1] else None
        if match[1] and len(match[1]) < 4:
            era = _ERAS.get(text[max(0, start - 2) : start]) or (_ERAS["民國"] if len(match[1]) == 3 else None)
            year = era + int(match[1]) if era else year
        return Printed(year, int(match[2]), int(match[3]), match.span())
    if match := _VIETNAMESE.match(text, start):
        return Printed(int(match[3]) if match[3] else None, int(match[2]), int(match[1]), match.span())
    found = _separated(text, start, context)
    if found and _NOT_A_DATE.search(text, max(0, start - _LOOK_BACK), start):
        return None
    return found


def _separated(text: str, start: int, context: DateContext) -> Printed | None:
    if match := _YEAR_FIRST.match(text, start):
        return Printed(int(match[1]), int(match[3]), int(match[4]), match.span())
    if match := _YEAR_LAST.match(text, start):
        first, separator, second, last = match.groups()
        if len(last) == 2:
            if separator != "/" and len(first + second) < 4 and not _TIME_FOLLOWS.match(text, match.end()):
                return None  # a version or a score: 3.9.18, 2-1-10
            if _short_year_leads(context):
                return Printed(_year(first, context), int(second), int(last), match.span())
        year = _year(last, context)
        if year in _BUDDHIST_YEARS and split_tag(context.language)[0] == "th":
            year -= _BUDDHIST_ERA
        return Printed(year, int(second), int(first), match.span(), separator.strip())
    if match := _DOTTED_DAY.match(text, start):
        return Printed(None, int(match[2]), int(match[1]), match.span())
    if (match := _MONTH_DAY.match(text, start)) and split_tag(context.language)[0] in {"zh", "ja", "ko"}:
        return Printed(None, int(match[1]), int(match[2]), match.span())
    return None


def _short_year_leads(context: DateContext) -> bool:
    if context.date_format:
        return context.date_format.startswith("%y")
    return usual_order(context.language) == "YMD"


def _month(word: str, *, dated: bool, context: DateContext) -> int | None:
    """With no year beside it, a word of another language ("set", "des", "pro") is no evidence of a date."""
    if not dated and word in {"may", "march"}:
        return None
    any_language = dated or (not context.language and len(word) > 3)
    return month_number(word, context.language, any_language=any_language) or (
        month_number(word[1:], "he", any_language=False) if word[0] == "ב" else None  # Hebrew joins "in" to the name
    )


def _named(match: re.Match[str] | None, context: DateContext) -> Iterator[Printed]:
    if match is None:
        return
    parts = match.groupdict()
    figures = parts["year"] or parts.get("short") or parts.get("mail")
    if month := _month(match["month"], dated=bool(parts["year"]), context=context):
        year = _year(figures, context) if figures else None
        if year is not None and year in _BUDDHIST_YEARS and "ก" <= match["month"][0] <= "๛":
            year -= _BUDDHIST_ERA
        yield Printed(year, month, int(match["day"]), match.span())


def _month_first(text: str, start: int, context: DateContext) -> Iterator[Printed]:
    name = _MONTH_BEFORE.search(text, max(0, start - _LOOK_BACK), start)
    if not name or not (match := _DAY_YEAR.match(text, start)):
        return
    word, figures = name["month"], match["year"]
    if glued := _GLUED_NAME.search(word):  # the text of neighbouring elements runs together: "NewsMarch 3, 2024"
        word = glued[0]
    if not figures and (late := _YEAR_AFTER_TIME.match(text, match.end())):
        figures = late[1]
    if month := _month(word, dated=bool(figures), context=context):
        year = _year(figures, context) if figures else None
        yield Printed(year, month, int(match["day"]), (name.end("month") - len(word), match.end()))
