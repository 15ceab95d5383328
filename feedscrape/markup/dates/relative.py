"""Dates told from the present: "3 hours ago", "gestern", "3小时前"."""

import re
from datetime import UTC, timedelta
from functools import lru_cache

from feedscrape.markup.dates.clock import on_day
from feedscrape.markup.dates.context import DateContext, Reading
from feedscrape.markup.dates.words import ago_phrases, day_words, languages

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_SECONDS |= {"month": 30 * _SECONDS["day"], "year": 365 * _SECONDS["day"]}
_OLDEST = 50 * _SECONDS["year"]  # "200 years ago" is prose
_COUNTS = dict.fromkeys(("a", "an", "one", "einer", "einem", "un", "une", "una", "um", "uma", "een", "en", "ett"), 1)
_COUNTS |= {"two": 2, "three": 3, "a few": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9}
_COUNT = re.compile(rf"(?<![\d.,])(\d{{1,3}})\s?(?=\D)|\b({'|'.join(sorted(_COUNTS, reverse=True))})\s")
_JUST_NOW = frozenset({"just now", "moments ago", "gerade eben", "à l'instant", "только что", "刚刚", "剛剛", "방금"})
# A word such as "today" is a date only when it stands alone or before a time: not in "USA Today".
_PART = re.compile(
    r"(?:^|[|·•,:(–—]|\s-\s)\s?(?:(?:last\s)?(?:posted|published|updated)\s)?"
    r"(?P<words>[^\d|·•,:()–—\s][^\d|·•,:()–—]{1,24}?)"
    r"(?=\s?(?:$|[|·•,)–—]|-\s)|\sby\s|(?:\s[^\W\d]{1,4}\.?){0,2}\s?\d\d?(?:[:.h]\d\d|\s?[ap]m))"
)
_LARGER_PART = re.compile(r"(?<!\d)(\d{1,3})\s?([^\W\d]+)(?:,|\sand)?\s?$")  # of "8 years, 2 months ago"
_SPACE_OR_DOT = re.compile(r"[\s.]+")
_UNSPACED = "\u0e00"  # Thai and the East Asian scripts, which lie above it, put no space after a word
_LOOK_AROUND = 30  # characters: the longest phrase on either side of its number


def relative_date(text: str, context: DateContext) -> Reading | None:
    lowered = text.replace("İ", "i").replace("’", "'").lower()
    names = languages(context.language)
    for count in _COUNT.finditer(lowered):
        if found := _ago(lowered, count, names):
            seconds, span = found
            moment = context.now.astimezone(UTC).replace(microsecond=0) - timedelta(seconds=seconds)
            return Reading(moment.astimezone(context.zone), relative=True, span=span)
    for part in _PART.finditer(lowered):
        if part["words"] in _JUST_NOW:
            return Reading(context.now.replace(microsecond=0), relative=True, span=part.span("words"))
        if (days := day_words(names).get(part["words"])) is not None:
            moment, span = on_day(context.today - timedelta(days=days), text, part.span("words"), context)
            return Reading(moment, relative=True, span=span)
    return None


@lru_cache(maxsize=4096)
def _phrases_starting(names: tuple[str, ...], letters: str) -> list[tuple[str, str, str]]:
    return [phrase for phrase in ago_phrases(names).get(letters[:1], ()) if letters.startswith(phrase[1][:3])]


def _ago(text: str, count: re.Match[str], names: tuple[str, ...]) -> tuple[int, tuple[int, int]] | None:
    """How many seconds ago the phrase around a number says, and where the phrase stands."""
    following = _SPACE_OR_DOT.sub(" ", text[count.end() : count.end() + _LOOK_AROUND])
    for before, after, unit in _phrases_starting(names, following[:3]):
        if not following.startswith(after) or (after[-1] < _UNSPACED and following[len(after) :][:1].isalpha()):
            continue
        preceding = text[max(0, count.start() - _LOOK_AROUND) : count.start()].rstrip()
        if not preceding.endswith(before):
            continue
        if before and before[0] < _UNSPACED and preceding[: -len(before)][-1:].isalpha():
            continue
        seconds = (int(count[1]) if count[1] else _COUNTS[count[2]]) * _SECONDS[unit]
        start = text.rindex(before, 0, count.start())
        if not before and (larger := _LARGER_PART.search(text, max(0, start - _LOOK_AROUND), start)):
            ending = after.split()[-1] if " " in after else after[-1]
            for _, words, larger_unit in ago_phrases(names).get(larger[2][0], ()):
                if words.replace(" ", "") == larger[2] + ending and _SECONDS[larger_unit] > _SECONDS[unit]:
                    seconds, start = seconds + int(larger[1]) * _SECONDS[larger_unit], larger.start()
                    break
        end = count.end()
        for word in after.split():
            end = text.index(word, end) + len(word)
        return (seconds, (start, end)) if seconds <= _OLDEST else None
    return None
