"""The text of a new config."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from feedscrape.authoring.examining import Examined
from feedscrape.config.schema import EDITOR_LINE
from feedscrape.fetching.google_news import HOST
from feedscrape.markup.parsing import one_line
from feedscrape.reporting.terminal import plain, shorten

ADDED_FROM = "# Added from "
GOOGLE_NEWS = (
    "Google News hides each publisher's address behind a page that its robots.txt disallows. To resolve",
    "these links all the same, and so get the full text, set `robots: false` for that host.",
)
_SAFE_UNQUOTED = re.compile(r"[^\W\d_][^#:'\"\\]*(?::[^\s#'\"\\][^#:'\"\\]*)*|\.[A-Za-z][^#:'\"\\]*")
_LONGEST_COMMENT = 300  # characters


def config_text(url: str, page: Examined, *, origin: str, title: str | None = None, browser: str | None = None) -> str:
    """`url` and `origin`, the address that the user gave, hold no secrets. A page with a problem is a draft."""
    lines = [EDITOR_LINE]
    if origin != url:
        lines.append(ADDED_FROM + one_line(plain(origin)))
    lines.append(f"url: {scalar(url)}")
    if title:
        lines.append(f"title: {scalar(title)}")
    if page.problem:
        lines += ["", _comment(page.problem.text), "# Remove the next line once `preview` shows items.", "draft: true"]
    if page.kind != "feed":
        lines += _records(page, browser)
    if page.cut_short or page.google_news:
        lines += ["", "# The items are cut short, so each one's article is fetched."]
        rendered = browser and page.kind != "feed"  # a site that draws its list with scripts draws its articles so too
        lines.append(f"fulltext: {{browser: {browser}}}" if rendered else "fulltext: true")
    else:
        lines += ["", "# fulltext: true   # fetch each item's article"]
    if page.google_news:
        lines += ["", *map(_comment, GOOGLE_NEWS), f"# http: {{hosts: {{{HOST}: {{robots: false}}}}}}"]
    return "\n".join(lines) + "\n"


def _records(page: Examined, browser: str | None) -> list[str]:
    section = (page.records or {}) | ({"browser": browser} if browser else {})
    if page.records:
        note = "# Each record begins at `start`. A field that is not listed is found automatically."
    elif page.kind:
        note = "# The records and their fields are found automatically; `records.start` would fix them."
    else:
        return ["", *_block({"records": section})] if section else []
    return ["", note, *(_block({"records": section}) if section else ())]


def _block(section: dict[str, Any], indent: str = "") -> Iterator[str]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield f"{indent}{key}:"
            yield from _block(value, indent + "  ")
        else:
            yield f"{indent}{key}: {scalar(value)}"


def scalar(text: str) -> str:
    """YAML that any reader takes for this text, in quotes only where it needs them."""
    if text.isprintable() and _SAFE_UNQUOTED.fullmatch(text) and yaml.safe_load(text) == text:
        return text
    if text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in escaped)


def _comment(text: str) -> str:
    return "# " + "".join(filter(str.isprintable, shorten(text, _LONGEST_COMMENT)))
