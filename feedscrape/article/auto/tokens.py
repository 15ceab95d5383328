"""The words of many texts at once, as numbers that are the same on every machine."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from feedscrape.article.auto.outline import Ints, flagged

SLOT_BITS = 18
SLOTS = 1 << SLOT_BITS

Hashes = NDArray[np.uint64]

_KEY_BYTES = 8  # a word is known by its beginning, which doubles as stemming
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(_KEY_BYTES + 1)], np.uint64)
# As arrays, since numpy would make one of each number at every use.
_MIXER, _SHIFT, _ONE_SHIFT, _OTHER_SHIFT = (np.array(n, np.uint64) for n in (0x9E3779B97F4A7C15, 64 - SLOT_BITS, 29, 7))


def _folding(digit: str) -> bytes:
    """A byte table that lowers letters, keeps separators and other scripts, and makes the rest spaces."""
    ascii_part = (
        c.lower() if c.isalpha() or c == "\0" else digit if c.isdigit() else " " for c in map(chr, range(128))
    )
    return "".join(ascii_part).encode() + bytes(range(128, 256))


_PROSE, _NAMES = _folding("0"), _folding(" ")


@dataclass(slots=True)
class Tokens:
    hashes: Hashes
    lengths: Ints  # bytes
    texts: Ints  # which text each comes from


def prose_tokens(data: bytes) -> Tokens:
    """The words of separated texts. Numbers of one length are one word."""
    return _tokens(data.translate(_PROSE))


def name_tokens(data: bytes) -> Tokens:
    """The parts of names such as `articleBody` and `post-42`, numbers aside."""
    raw = np.frombuffer(data, np.uint8)
    humps = flagged((raw[:-1] >= ord("a")) & (raw[1:] - np.uint8(ord("A")) < 26)) + 1
    cuts = [0, *humps.tolist(), len(data)]
    return _tokens(b" ".join([data[start:end] for start, end in pairwise(cuts)]).translate(_NAMES))


def joined(one: Hashes, other: Hashes) -> Hashes:
    """A hash of each pair."""
    mixed: Hashes = one ^ (one >> _ONE_SHIFT) ^ (other >> _OTHER_SHIFT)
    return mixed * _MIXER


def slots(hashes: Hashes) -> Ints:
    """Places in a table of `SLOTS` entries."""
    return (hashes >> _SHIFT).view(np.int64)


def _tokens(folded: bytes) -> Tokens:
    padded = b" " + folded + b" " * _KEY_BYTES
    data = np.frombuffer(padded, np.uint8)
    in_word = data > ord(" ")
    edges = flagged(in_word[1:] != in_word[:-1]) + 1
    starts = edges[::2]
    lengths = edges[1::2] - starts
    # Overlapping views: entry i is the eight bytes from offset i.
    windows: Hashes = np.ndarray(len(padded) - _KEY_BYTES + 1, "<u8", padded, strides=(1,))
    keys = windows[starts] & _MASKS.take(lengths, mode="clip")
    ends = starts.searchsorted(flagged(data == 0))
    counts = ends.copy()
    counts[1:] -= ends[:-1]
    return Tokens(keys * _MIXER, lengths, np.arange(len(ends)).repeat(counts))
