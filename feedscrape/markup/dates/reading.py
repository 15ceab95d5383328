"""Choosing the date that a text gives, and settling the order of its day and month."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from feedscrape.items import Problem
from feedscrape.markup.dates.calendar import YEARS, Printed, printed_days
from feedscrape.markup.dates.clock import on_day
from feedscrape.markup.dates.context import DateContext, Reading
from feedscrape.markup.dates.relative import relative_date
from feedscrape.markup.dates.words import usual_order

_AHEAD = timedelta(days=7)  # a day with no year that lies further ahead than this is last year's
_EPOCH_AHEAD = timedelta(days=366)  # a number that lies further ahead is an id or a telephone number
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.]{5,18}(?:Z|[-+]\d\d:?\d\d)?)?|\d{8}(?:T\d{4,6}(?:Z|[-+]\d{4})?)?", re.A)
_EPOCH = re.compile(r"([1-9]\d{9})(?:\.\d+|\d{3})?", re.A)
_SPACES = re.compile(r"[^\S ]|[\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_RUN_OF_SPACES = re.compile(" {2,}")
_DIRECTIVES = dict.fromkeys("dmHIMS", r"\d\d?") | dict.fromkeys("aAbBpZ", r"[^\W\d]{2,9}")
_DIRECTIVES |= {"Y": r"\d{4}", "y": r"\d\d", "z": r"(?:Z|[-+]\d\d:?\d\d)", "%": "%"}

Orders = dict[str, set[bool]]  # by separator: whether the day came first in the dates that leave no doubt


def read_date(text: str, context: DateContext) -> Reading | None:
    """The first date in the text that has a year; failing that, one without, or a relative phrase."""
    return _read(text, context, {})


def read_dates(texts: Sequence[str | None], context: DateContext) -> list[Reading | None]:
    """The dates of one page. A 25/03/2026 among them settles what 03/04/2026 means."""
    orders: Orders = {}
    readings = [_read(text, context, orders) if text else None for text in texts]
    if orders:  # again, now that every date has been seen
        readings = [_read(text, context, orders) if text else None for text in texts]
    return readings


def ambiguity_problem(example: str) -> Problem:
    numeric = re.search(r"\d\d?(\s?[-/–]\s?)\d\d?\1(\d{4}|\d\d)", example)
    printed, separator, year = numeric.group(0, 1, 2) if numeric else (example.strip(), "/", "yyyy")
    day_first, month_first = (
        separator.join([*order, "%y" if len(year) == 2 else "%Y"]) for order in (("%d", "%m"), ("%m", "%d"))
    )
    return Problem(
        "ambiguous-date",
        f"Dates such as {printed} could have the day or the month first, so they are not used",
        f'Set `date_format: "{day_first}"` or `date_format: "{month_first}"`.',
    )


def _read(text: str, context: DateContext, orders: Orders) -> Reading | None:
    spaced = text if text.isprintable() else _SPACES.sub(" ", text)
    if "  " not in spaced:
        return _read_line(spaced, context, orders)
    reading = _read_line(_RUN_OF_SPACES.sub(" ", spaced), context, orders)
    if reading is None:
        return None
    start, end = reading.span
    for run in _RUN_OF_SPACES.finditer(spaced):
        start += (len(run[0]) - 1) * (run.start() < start)
        end += (len(run[0]) - 1) * (run.start() < end)
    return Reading(reading.value, reading.relative, reading.ambiguous, (start, end))


def _read_line(text: str, context: DateContext, orders: Orders) -> Reading | None:
    if context.date_format and (reading := _formatted(text, context.date_format, context)):
        return reading
    if moment := _machine_written(text.strip(), context):
        return Reading(moment, span=(len(text) - len(text.lstrip()), len(text.rstrip())))
    yearless = None
    for printed in printed_days(text, context):
        if printed.year is None:
            yearless = yearless or _reading(printed, text, context)
        elif printed.year in YEARS:
            reading = (
                _ordered(printed, text, context, orders) if printed.separator else _reading(printed, text, context)
            )
            if reading:
                return reading
    relative = relative_date(text, context)
    if yearless and relative:
        return min(yearless, relative, key=lambda reading: reading.span)
    return yearless or relative


def _machine_written(text: str, context: DateContext) -> datetime | None:
    if _ISO.fullmatch(text):
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            return None
        return moment.replace(tzinfo=moment.tzinfo or context.zone) if moment.year in YEARS else None
    if epoch := _EPOCH.fullmatch(text):
        moment = datetime.fromtimestamp(int(epoch[1]), UTC)
        return moment if moment < context.now + _EPOCH_AHEAD else None
    return None


def _reading(printed: Printed, text: str, context: DateContext) -> Reading | None:
    try:
        if printed.year is None:
            day = _latest(printed.month, printed.day, context.today + _AHEAD)
        else:
            day = date(printed.year, printed.month, printed.day)
    except ValueError:
        return None
    moment, span = on_day(day, text, printed.span, context)
    return Reading(moment, relative=printed.year is None, span=span)


def _latest(month: int, day: int, limit: date) -> date:
    year = limit.year - ((month, day) > (limit.month, limit.day))
    return date(year - year % 4 if (month, day) == (2, 29) else year, month, day)


def _ordered(printed: Printed, text: str, context: DateContext, orders: Orders) -> Reading | None:
    day_first = _reading(printed, text, context)
    if printed.day == printed.month:
        return day_first
    month_first = _reading(printed._replace(day=printed.month, month=printed.day), text, context)
    if not (day_first and month_first):
        if day_first or month_first:
            orders.setdefault(printed.separator, set()).add(day_first is not None)
        return day_first or month_first
    settled = _day_comes_first(printed.separator, context, orders.get(printed.separator, set()))
    if settled is None:
        return Reading(None, ambiguous=True, span=day_first.span)
    return day_first if settled else month_first


def _day_comes_first(separator: str, context: DateContext, seen: set[bool]) -> bool | None:
    if context.date_format and (order := re.search("%d.*%m|(%m.*%d)", context.date_format)):
        return not order[1]
    if len(seen) == 1:
        return True in seen
    if separator == ".":
        return True
    return {"DMY": True, "MDY": False}.get(usual_order(context.language) or "")


@lru_cache(maxsize=256)
def _format_pattern(date_format: str) -> re.Pattern[str]:
    """Finds what may fit a strptime format, which itself takes only whole texts."""
    pattern = re.sub(
        r"%(.)|.", lambda part: _DIRECTIVES.get(part[1], r"\w{1,9}") if part[1] else re.escape(part[0]), date_format
    )
    return re.compile(rf"(?<!\d){pattern}(?!\d)", re.I)


def _formatted(text: str, date_format: str, context: DateContext) -> Reading | None:
    match = _format_pattern(date_format).search(text)
    if not match:
        return None
    has_year = re.search("%[YyG]", date_format)
    try:
        # A leap year stands in for a missing one, so that 29 February can be read.
        printed, layout = (match[0], date_format) if has_year else (f"{match[0]} 2000", f"{date_format} %Y")
        moment = datetime.strptime(printed, layout)  # noqa: DTZ007 - the zone is added below
    except (ValueError, re.error):
        return None
    day = moment.date()
    if not has_year:
        day = _latest(day.month, day.day, context.today + _AHEAD) if re.search("%[dj]", layout) else context.today
    if day.year not in YEARS:
        return None
    if re.search("%[HI]", date_format):
        # strptime drops a zone's name, and reads none that the format leaves out.
        named, _ = on_day(day, text[match.start() :], (0, _time_starts(match[0])), context)
        zone = moment.tzinfo or named.tzinfo
        return Reading(datetime.combine(day, moment.time(), zone), relative=not has_year, span=match.span())
    moment, span = on_day(day, text, match.span(), context)
    return Reading(moment, relative=not has_year, span=span)


def _time_starts(text: str) -> int:
    clock = re.search(r"\d\d?:\d\d", text)
    return clock.start() if clock else len(text)
