"""Comparing short texts by their words, in any script."""

import re
from collections.abc import Set

# Scripts written without spaces are compared character by character.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[^\W{_UNSPACED}]+|[{_UNSPACED}]")
_ASCII_WORD = re.compile("[a-z0-9_]+")  # the same, and quicker
_SHARED_WORDS = 0.4  # of a title's words, found in the article that it belongs to
_STEM = 5  # characters compared, so that inflected forms match
_SHORTEST_WORD = 4  # characters; shorter words are mostly grammar


def words(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text.lower())


def same_words(one: str, other: str) -> bool:
    if one == other:
        return one != ""
    first = _WORD.search(one.lower())  # most texts differ at once
    return first is not None and first[0] in other.lower() and words(one) == words(other)


def overlap(one: Set[str], other: Set[str]) -> float:
    """From 0 for nothing in common to 1 for the same words."""
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0.0


def stems(text: str) -> set[str]:
    return {word[:_STEM] for word in words(text) if len(word) >= _SHORTEST_WORD or not word.isascii()}


def mentions(title: str, text: str) -> bool:
    wanted = stems(title)
    return len(wanted & stems(text)) >= _SHARED_WORDS * len(wanted)
