"""The time of day and the zone printed beside a date."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from feedscrape.markup.dates.context import DateContext
from feedscrape.markup.dates.words import split_tag

_NAMES_BY_HOURS = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT COT PET",
    -4: "AST EDT CLT VET", -3.5: "NST", -3: "ADT ART BRT CLST UYT", -2.5: "NDT", -2: "BRST", 0: "GMT UT UTC WET Z",
    1: "BST CET MET MEZ WAT WEST", 2: "CAT CEDT CEST EET MESZ MEST SAST", 3: "EAT EEST IDT MSK TRT TSİ МСК",
    3.5: "IRST", 4: "GST MSD", 5: "PKT", 5.5: "IST", 5.75: "NPT", 7: "ICT WIB", 8: "AWST HKT MYT PHT SGT WITA",
    9: "JST KST WIT", 9.5: "ACST", 10: "AEST", 10.5: "ACDT", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
_HOURS = {name: hours for hours, names in _NAMES_BY_HOURS.items() for name in names.split()}
# An abbreviation that several zones share, by the language or region that tells them apart.
_LOCAL_HOURS = {("CST", "zh"): 8, ("IST", "IE"): 1, ("IST", "he"): 2, ("PST", "PH"): 8, ("AST", "ar"): 3}
_SEASONAL = {"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "America/Los_Angeles"}

_MORNING, _AFTERNOON = "上午|早上|凌晨|午前|오전", "下午|中午|晚上|午後|오후"
_TIME = rf"""
    (?P<time>
      (?:(?:(?P<early>{_MORNING})|(?P<late>{_AFTERNOON}))\s?)?
      (?<!\d)(?P<hour>\d\d?)
      (?: [:：](?P<minute>\d\d?)(?:[:：](?P<second>\d\d?)(?:[.,](?P<fraction>\d+))?)?(?!\d)
        | (?:h|\sh\s|\.(?=\d\d\s?(?:uhr|uur|[ap]\.?m|wib|h\b|$))
            |(?<=kl\.\s\d\d)\.|(?<=kl[o\s]\s\d\d)\.)(?P<loose>\d\d)(?!\d)
        | \s?[時时点시](?:\s?(?P<eastern>\d\d?)\s?[分분])?
        | (?=\s?(?:[ap]\.?m|uhr)\b) )
      (?:\s?(?P<half>[ap])\.?\s?m\b\.?|\s?(?:uhr|uur|hrs?|hs|h)\b)?
      (?:\s{{0,2}}\(?(?P<zone>(?:gmt|utc|ut)?\s?(?P<sign>[-+−])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?![\d:])
                  |[^\W\d]{{1,4}}\b)\)?)?
    )"""
_FILLER = r"[\s,|·•@–—/.-]{0,5}"
# A weekday in brackets and a word such as "at", "um" or "a las" may stand between a date and its time.
_AFTER = re.compile(
    rf"(?:\s?[(（][^\W\d]{{1,3}}[)）]|\s?(?:星期|周)\w)?{_FILLER}(?:[^\W\d]{{1,5}}\b[.:,]?\s{{1,2}}){{0,2}}?[tT_(]?{_TIME}",
    re.X | re.I,
)
_BEFORE = re.compile(rf"{_TIME}{_FILLER}(?:[^\W\d]{{2,10}}[.,]{{0,2}}\s){{0,2}}$", re.X | re.I)
_LOOK_BACK = 45  # characters: a time, a zone and a weekday


def on_day(day: date, text: str, span: tuple[int, int], context: DateContext) -> tuple[datetime, tuple[int, int]]:
    """The moment that a day printed at `span` stands for, and the span with its time. Midnight if none is given."""
    start, end = span
    match = _AFTER.match(text, end)
    if not match and ":" in text[max(0, start - _LOOK_BACK) : start]:
        match = _BEFORE.search(text, max(0, start - _LOOK_BACK), start)
    if not match or (clock := _clock(match)) is None:
        return datetime.combine(day, time(), context.zone), span
    moment = datetime.combine(day, clock)
    zone = _zone(match, moment, context)
    stop = match.end("time")
    if match["zone"] and zone is None:
        stop = match.start() + len(text[match.start() : match.start("zone")].rstrip(" ("))
    return moment.replace(tzinfo=zone or context.zone), (min(start, match.start("time")), max(end, stop))


def _clock(match: re.Match[str]) -> time | None:
    hour = int(match["hour"])
    minute = int(match["minute"] or match["loose"] or match["eastern"] or 0)
    half = (match["half"] or "").lower()
    if hour < 12 and (half == "p" or match["late"]):
        hour += 12
    elif hour == 12 and (half == "a" or match["early"]):
        hour = 0
    if hour > 23 or minute > 59:
        return None
    second = min(int(match["second"] or 0), 59)  # leap seconds
    return time(hour, minute, second, int((match["fraction"] or "")[:6].ljust(6, "0")))


def _zone(match: re.Match[str], moment: datetime, context: DateContext) -> tzinfo | None:
    name = match["zone"]
    if not name:
        return None
    if match["sign"]:
        # "10:00-12:00" is a span of time.
        if name[0] == "-" and not match["second"] and match.string[match.start("zone") - 1] != " ":
            machine_written = match.string[match.start("time") - 1] == "T"
            if not machine_written:
                return None
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        return timezone(offset if match["sign"] == "+" else -offset) if offset < timedelta(hours=15) else None
    if name.lower() in {"z", "gmt", "utc", "мск"}:
        name = name.upper()
    if name in _SEASONAL:
        return ZoneInfo(_SEASONAL[name])
    if name == context.zone.tzname(moment):
        return context.zone
    language, region = split_tag(context.language)
    hours = _LOCAL_HOURS.get((name, language)) or _LOCAL_HOURS.get((name, region)) or _HOURS.get(name)
    if hours is None:
        return None
    return timezone(timedelta(hours=hours)) if hours else UTC
