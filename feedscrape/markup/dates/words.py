"""Month names, relative phrases and day/month order by language, from the CLDR tables that dateparser ships."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

# Tried when a page names no language, or the wrong one. Any other of dateparser's 200 works when it is named.
COMMON = (
    *("en", "de", "fr", "es", "pt", "it", "nl", "ru", "pl", "uk", "cs", "sk", "tr", "sv", "da", "nb", "fi", "hu"),
    *("ro", "el", "bg", "hr", "sl", "sr-Cyrl", "sr-Latn", "lt", "lv", "et", "ca", "id", "vi", "th", "ar", "he", "fa"),
    *("hi", "bn", "zh", "zh-Hant", "ja", "ko"),
)
_VARIANTS = {"no": ("nb", "nn"), "zh": ("zh", "zh-Hant"), "sr": ("sr-Cyrl", "sr-Latn"), "iw": ("he",), "in": ("id",)}
_MONTHS = "january february march april may june july august september october november december"
_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
_NUMBER_GROUP = re.compile(r"\(\\d[^)]*\)")
# Spellings that sites use and CLDR lacks.
_MORE_MONTHS = {
    "ar": {"كانون الثاني": 1, "شباط": 2, "آذار": 3, "نيسان": 4, "أيار": 5, "حزيران": 6, "تموز": 7, "آب": 8}
    | {"أيلول": 9, "تشرين الأول": 10, "تشرين الثاني": 11, "كانون الأول": 12},
    "de": {"maerz": 3, "jän": 1, "feber": 2},
    "hi": {"फरवरी": 2, "सितम्बर": 9, "अक्टूबर": 10, "नवम्बर": 11, "दिसम्बर": 12},
}


@cache
def _folder() -> Path:
    spec = find_spec("dateparser")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("dateparser is not installed")
    return Path(spec.origin).parent / "data" / "date_translation_data"


@lru_cache(maxsize=512)
def _table(language: str) -> dict[str, Any]:
    """One language's table. Importing it the usual way would first load all of dateparser, which is slow."""
    path = _folder() / f"{language}.py"
    if not path.is_file():
        return {}
    module = ModuleType(language)
    SourceFileLoader(language, str(path)).exec_module(module)
    return dict(module.info)


@lru_cache(maxsize=512)
def split_tag(tag: str | None) -> tuple[str, str]:
    """The language and region of a tag such as "pt_BR"; either may be empty."""
    match = re.match(r"\s*([a-z]{2,3})(?![a-z])(?:[-_][a-z]{4})?(?:[-_]([a-z]{2})\b)?", (tag or "").lower())
    return (match[1], (match[2] or "").upper()) if match else ("", "")


@lru_cache(maxsize=512)
def languages(tag: str | None) -> tuple[str, ...]:
    """The languages to expect under a tag. Templates leave English dates on pages in every language."""
    language = split_tag(tag)[0]
    return (*_VARIANTS.get(language, (language,)), "en") if language else COMMON


@lru_cache(maxsize=512)
def usual_order(tag: str | None) -> str | None:
    """How the tag's readers order a date ("DMY", "MDY" or "YMD"), if they agree."""
    language, region = split_tag(tag)
    if not language or (language == "en" and region in {"", "CA"}):
        return None
    table = _table(languages(tag)[0])
    regional = table.get("locale_specific", {}).get(f"{language}-{region}")
    if language == "en" and region != "US" and regional is None:
        return None
    order: str | None = (regional or {}).get("date_order", table.get("date_order"))
    return order


@lru_cache(maxsize=4096)
def _fold(word: str) -> str:
    """Without case, dots or accents, which sites drop and upper-casing loses."""
    letters = unicodedata.normalize("NFD", word.casefold().replace("ı", "i"))
    return re.sub("[.\u0300-\u036f]", "", letters)


@lru_cache(maxsize=512)
def _months(names: tuple[str, ...]) -> dict[str, int]:
    meanings: defaultdict[str, set[int]] = defaultdict(set)
    for language in names:
        for number, month in enumerate(_MONTHS.split(), 1):
            for word in _table(language).get(month, ()):
                meanings[_fold(word)].add(number)
        for word, number in _MORE_MONTHS.get(language, {}).items():
            meanings[_fold(word)].add(number)
    # "Listopad" is November in Polish and October in Croatian.
    return {word: min(numbers) for word, numbers in meanings.items() if len(numbers) == 1}


def month_number(word: str, tag: str | None, *, any_language: bool) -> int | None:
    """The month that a word names in the page's language or English, or else in any common one."""
    key = _fold(word)
    own = _months(languages(tag)[:-1]).get(key) if split_tag(tag)[0] else None
    return own or _months(("en",)).get(key) or (_months(COMMON).get(key) if any_language else None)


def _phrases(table: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    templates = [
        (*_NUMBER_GROUP.split(pattern.replace(r"\s*", " ")), unit)
        for unit in _UNITS
        for pattern in table.get("relative-type-regex", {}).get(rf"\1 {unit} ago", ())
        if len(_NUMBER_GROUP.findall(pattern)) == 1
    ]
    yield from ((before, after, unit) for before, after, unit in templates)
    # The templates lack many plurals and short forms, which the lists of unit words have.
    ago_leads = any(before for before, _, _ in templates)
    for ago in table.get("ago", ()):
        for unit in _UNITS:
            for word in table.get(unit, ()):
                yield (ago, word, unit) if ago_leads else ("", f"{word} {ago}", unit)


@lru_cache(maxsize=512)
def ago_phrases(names: tuple[str, ...]) -> dict[str, list[tuple[str, str, str]]]:
    """(words before the number, words after it, unit), by the first letter after the number, longest first."""
    phrases: dict[tuple[str, str], str] = {}
    for language in names:
        for before, after, unit in _phrases(_table(language)):
            key = (before.strip().lower(), after.strip().lower())
            if key[1] and phrases.get(key) in {None, "month"}:  # "5m ago" is minutes
                phrases[key] = unit
    index = defaultdict(list)
    for (before, after), unit in sorted(phrases.items(), key=lambda pair: -len(pair[0][1])):
        index[after[0]].append((before, after, unit))
    return dict(index)


@lru_cache(maxsize=512)
def day_words(names: tuple[str, ...]) -> dict[str, int]:
    """ "Today", "yesterday" and the day before, with how many days ago each is."""
    return {
        word.lower(): days
        for language in reversed(names)
        for days in range(3)
        for word in _table(language).get("relative-type", {}).get(f"{days} day ago", ())
    }
