"""The plain data that passes between stages.

Titles, names and categories are plain text; `summary`, `content` and `html` are HTML, unsanitized until
export. Addresses are absolute and times are aware. `Entry`, `Channel`, `Article`, `Trace` and `Problem`
are stored as JSON, so a new field needs a default.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

Method = Literal["fields", "rule", "auto", "manual"]
Status = Literal["done", "processing", "failed"]

COMMUNITY = "community"  # the folder that the community's rule files are said to be in


@dataclass(slots=True)
class Page:
    """A fetched or local document."""

    url: str  # the final address, after redirects
    body: bytes
    content_type: str = ""  # the whole header, charset included
    encoding: str | None = None  # overrides what the header and the document declare
    status: int = 200
    etag: str | None = None
    last_modified: str | None = None
    moved_to: str | None = None  # set when every redirect on the way was permanent
    length: int | None = None  # the announced size of a media file whose body was not downloaded


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that a source's owner should know."""

    kind: str  # stays the same while the problem lasts, so that it is reported once
    text: str  # the cause
    advice: str = ""  # what to do
    level: Literal["notice", "degraded", "failed"] = "degraded"

    def __str__(self) -> str:
        stop = "" if self.text.endswith((".", "?")) else "."
        return f"{self.text}{stop} {self.advice}" if self.advice else self.text


@dataclass(slots=True)
class Enclosure:
    url: str
    type: str | None = None
    length: int | None = None  # bytes


@dataclass(slots=True)
class Entry:
    """One record, as its source gives it."""

    id: str | None = None  # the source's own
    title: str | None = None
    link: str | None = None  # None for a record with no link of its own
    summary: str | None = None
    content: str | None = None
    author: str | None = None
    contributors: list[str] = field(default_factory=list)
    published: datetime | None = None
    updated: datetime | None = None
    relative_date: bool = False  # `published` came from text such as "3 hours ago" or "28 Dec", so the first stays
    image: str | None = None
    categories: list[str] = field(default_factory=list)
    enclosures: list[Enclosure] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)  # extra fields
    extensions: list[str] = field(default_factory=list)  # iTunes, Podcasting 2.0 and Media RSS elements, as XML


@dataclass(slots=True)
class Channel:
    """What a source says about itself."""

    title: str | None = None
    description: str | None = None
    link: str | None = None
    language: str | None = None
    author: str | None = None
    image: str | None = None
    extensions: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Listing:
    """One page of a source, read."""

    kind: Literal["feed", "html", "json", "xml", "sitemap"]
    channel: Channel = field(default_factory=Channel)
    entries: list[Entry] = field(default_factory=list)
    next_page: str | None = None
    parts: list[str] = field(default_factory=list)  # the sitemaps that a sitemap index names, newest first
    problems: list[Problem] = field(default_factory=list)
    hits: dict[str, int] = field(default_factory=dict)  # field name: how many records it filled


class ReadError(Exception):
    """A page gives no listing."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


@dataclass(slots=True)
class Article:
    """What extraction found on an article's page. `html` and `text` are empty if it found nothing."""

    html: str = ""
    text: str = ""
    title: str | None = None
    author: str | None = None
    published: datetime | None = None
    summary: str | None = None  # plain text
    image: str | None = None


@dataclass(frozen=True)  # with slots too, it would be pickled field by field, in Python
class Hints:
    """What a crawl knows about an article before reading its page."""

    title: str | None = None
    summary: str | None = None  # plain text
    timezone: str = "UTC"
    language: str | None = None
    repeated: frozenset[int] = frozenset()  # `Extraction.blocks` values found in several of the source's articles
    now: datetime | None = None  # for dates such as "yesterday"; default: the clock
    known: frozenset[str] = frozenset()  # of `author` and `published`, those that the item has: they are not looked for


@dataclass(slots=True)
class Step:
    """What one rule line did."""

    origin: str  # FILE:LINE
    rule: str  # the line, as a person would recognise it
    hits: int = 0
    note: str = ""  # why it was not applied or not used, or the error that it raised


@dataclass(slots=True)
class Trace:
    """How an article was extracted."""

    method: Method | None = None
    rule: str | None = None  # the file whose rules chose the content, or that matched the host
    steps: list[Step] = field(default_factory=list)
    fell_back: bool = False  # a content rule exists, but automatic extraction gave the content
    problems: list[Problem] = field(default_factory=list)  # stale content rules, broken rule files


def community_name(file: str | None) -> str | None:
    """The name of a rule file in the community's set, if it is one of those."""
    folder, _, name = (file or "").partition("/")
    return name if folder == COMMUNITY else None


@dataclass(slots=True)
class Extraction:
    """The result of extracting one page."""

    article: Article = field(default_factory=Article)
    trace: Trace = field(default_factory=Trace)
    single_page: str | None = None  # the whole article is at this address
    next_page: str | None = None
    failure: str | None = None  # why this is not the article: a wall, a logged-out page, no content
    blocks: list[int] = field(default_factory=list)  # stable hashes of the content's text blocks


@dataclass(slots=True)
class Item:
    """An item as it is published."""

    id: str
    source: str
    title: str | None
    link: str | None
    published: datetime
    updated: datetime | None = None
    summary: str | None = None
    content: str | None = None
    author: str | None = None
    contributors: list[str] = field(default_factory=list)
    image: str | None = None
    categories: list[str] = field(default_factory=list)
    enclosures: list[Enclosure] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    extensions: list[str] = field(default_factory=list)
    status: Status = "done"
    final_url: str | None = None
    method: Method | None = None
    rule: str | None = None
    restore: dict[str, Any] = field(default_factory=dict)  # JSON values that only a lost store needs


@dataclass(slots=True)
class Feed:
    """One source's output, before it is sanitized and serialized."""

    name: str
    channel: Channel
    items: list[Item]
    addresses: dict[str, str] = field(default_factory=dict)  # format: the file's public address, if known
    clean: bool = False
    images: bool = True
    local: bool = False  # read from files, so `file:` addresses are kept
