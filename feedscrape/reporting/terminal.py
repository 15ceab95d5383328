"""What a person sees in a terminal or a cron mail."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence

from feedscrape.markup.parsing import one_line

# A site's text must not move the cursor, retitle the window or reverse the line.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def say(text: str = "") -> None:
    print(plain(text))


def warn(text: str) -> None:
    print(plain(text), file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def shorten(text: str | None, width: int) -> str:
    line = one_line(text or "")
    return line if len(line) <= width else line[: width - 1] + "…"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Columns as wide as their contents; numbers to the right."""
    body = list(rows)
    numeric = [bool(body) and all(isinstance(row[index], int) for row in body) for index in range(len(header))]
    lines = [[one_line(plain(str(cell))) for cell in row] for row in (header, *body)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]

    def padded(cell: str, width: int, right: bool) -> str:
        space = " " * (width - _width(cell))
        return space + cell if right else cell + space

    return "\n".join("  ".join(map(padded, line, widths, numeric)).rstrip() for line in lines)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text if not unicodedata.combining(char))
