"""The values of item filters: whole words in any letter case, or `/regular expressions/`."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from feedscrape import limits

_REGEX = re.compile(r"/(.+)/([a-z]?)", re.DOTALL)
# Chinese, Japanese, Thai, Lao, Tibetan, Burmese and Khmer put no spaces between words; Korean joins its particles on.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
# `\w` leaves out the vowel signs of Indic scripts, which are inside words.
_LETTER = re.compile(rf"(?![{_UNSPACED}])[^\W_]|[\u0900-\u0963\u0966-\u0dff]")
_TYPOGRAPHY = {"’": "'", "‘": "'", "“": '"', "”": '"', "‐": "-", "\xad": "", "\u0307": ""}


@cache
def compile_pattern(value: str) -> Callable[[str], bool]:
    """A test for text. A regular expression raises TimeoutError if it takes too long."""
    written = _REGEX.fullmatch(value)
    if written and written[2] in ("", "i"):
        return _regular_expression(written[1], ignore_case=bool(written[2]))
    if written and written[2] in "gmsux":
        raise ValueError(f"`{value}`: the only flag of a regular expression is i")
    if not (phrase := _fold(" ".join(value.split()))):
        raise ValueError("a filter value is empty; put quotes around a value that begins with #")
    return lambda text: _has_phrase(_fold(text), phrase)


def _regular_expression(source: str, *, ignore_case: bool) -> Callable[[str], bool]:
    import regex  # unlike `re`, it can time out

    try:
        compiled = regex.compile(source, regex.IGNORECASE if ignore_case else 0)
    except regex.error as error:
        raise ValueError(f"/{source}/ is not a regular expression: {error}; put \\ before a literal symbol") from None
    return lambda text: compiled.search(text, timeout=limits.REGEX_SECONDS) is not None


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", text).casefold()
    for fancy, plain in _TYPOGRAPHY.items():
        text = text.replace(fancy, plain)
    return text


def _has_phrase(text: str, phrase: str) -> bool:
    start = text.find(phrase)
    while start >= 0:
        if not (_splits_word(text, start) or _splits_word(text, start + len(phrase))):
            return True
        start = text.find(phrase, start + 1)
    return False


def _splits_word(text: str, position: int) -> bool:
    return position > 0 and bool(_LETTER.match(text, position - 1) and _LETTER.match(text, position))
