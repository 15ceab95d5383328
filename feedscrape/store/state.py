"""What is stored about sources and items. These are kept as JSON, so a new field needs a default."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from feedscrape.items import Article, Channel, Enclosure, Entry, Method, Problem, Status, Trace

Verdict = Literal["shown", "waiting", "hidden", "expired"]
Health = Literal["ok", "degraded", "failed"]


def health_of(problems: Iterable[Problem]) -> Health:
    levels = {problem.level for problem in problems}
    return "failed" if "failed" in levels else "degraded" if "degraded" in levels else "ok"


@dataclass(frozen=True, slots=True)
class Marks:
    """What an entry is recognised by."""

    own: str | None  # the source's id
    link: str | None  # canonical
    title: str  # a digest, of the text where there is no title
    date: str | None  # unless it is relative
    text: str  # a digest of title, summary and content
    whole: str  # a digest of every field: equal when nothing was edited


@dataclass(slots=True)
class Extracted:
    """The article layer of an item."""

    article: Article  # without `text`
    at: datetime
    final_url: str | None = None
    trace: Trace = field(default_factory=Trace)
    length: int = 0  # characters of text
    body: str | None = None  # a digest of the text: a wall gives different items the same one
    on_topic: bool = False  # the text speaks of the item's title
    blocks: list[int] = field(default_factory=list)
    media: Enclosure | None = None  # the link was a file, not a page
    overwrite: list[str] = field(default_factory=list)  # fields for which `refetch` prefers the article


@dataclass(slots=True)
class Progress:
    """The attempts at an item's full text under one config."""

    config: str = ""
    attempts: int = 0
    succeeded: bool = False
    gave_up: bool = False
    error: Problem | None = None
    retry_at: datetime | None = None  # the one late attempt after its host was down
    link: str | None = None  # the publisher's address behind a Google News link


@dataclass(slots=True)
class Inherited:
    """How a merged item fared in its own source."""

    member: str
    status: Status
    final_url: str | None
    method: Method | None
    rule: str | None
    news: bool = False  # its own source announced it, or will


@dataclass(slots=True)
class StoredItem:
    source: str
    id: str  # the published id
    entry: Entry
    marks: Marks
    first_seen: datetime
    position: int  # in the listing that first had it; breaks ties between dates
    address: str = ""  # the key of the source's address that lists it; empty when restored
    listed: bool = True
    shared_link: bool = False  # other entries have the same link, so that page is not this one's text
    postdated: bool = False  # its date was ahead of the clock
    extracted: Extracted | None = None
    superseded: Extracted | None = None  # brought back if `extracted` proves to be a wall
    progress: Progress = field(default_factory=Progress)
    inherited: Inherited | None = None
    announced: bool = False  # it was news when it was published, whether or not anyone listens
    # The outcome of `view`, kept so that a feed is read without going through the whole history.
    verdict: Verdict = "waiting"
    sort_at: float = 0
    review_at: float | None = None


@dataclass(slots=True)
class AddressState:
    """One `url` of a source."""

    etag: str | None = None
    last_modified: str | None = None
    body: str | None = None  # a digest of the response
    read_at: datetime | None = None  # when a response was last parsed
    kind: str | None = None
    renumbers: bool = False  # it has given one entry's id to another
    problems: list[Problem] = field(default_factory=list)  # of the last parse; they outlast a 304
    usual: list[dict[str, int]] = field(default_factory=list)  # record and field counts of recent healthy reads
    unusual_since: datetime | None = None


@dataclass(slots=True)
class Standing:
    """A problem that has not gone away."""

    problem: Problem
    since: datetime
    printed_at: datetime


@dataclass(slots=True)
class Recent:
    """An item as the status page lists it."""

    title: str | None
    link: str | None
    published: datetime
    status: Status
    method: Method | None
    rule: str | None


@dataclass(slots=True)
class SourceState:
    # Digests of the config: all of it, the part that decides entries, and the part that decides verdicts.
    config: str = ""
    reading: str = ""
    viewing: str = ""

    addresses: dict[str, AddressState] = field(default_factory=dict)
    strays: bool = False  # some items may be listed by no present address: restored, or of a removed `url`
    restored: bool = False  # and not yet read since
    cut_off: dict[str, datetime] = field(default_factory=dict)  # after a restore: listed entries that the feed left out
    channel: Channel | None = None  # None until the source has been read
    checked_at: datetime | None = None
    failures: int = 0  # checks in a row that read nothing
    boilerplate: list[int] = field(default_factory=list)  # text blocks that its articles repeat
    walls: list[str] = field(default_factory=list)  # bodies that came back for different items

    unfinished: bool = False  # items may be due for full text
    dirty: bool = False  # the files are behind the store
    review_at: float | None = None  # when time alone next changes something
    files: dict[str, int | None] = field(default_factory=dict)  # name: stamp
    exports: int = 0  # so far
    members: str = ""  # for a merge, a digest of its members' `exports` when it read them
    token: str | None = None  # the unguessable part of private file names
    private: bool = False
    secrets: dict[str, str] = field(default_factory=dict)  # those that its items have repeated, so are stored anyway
    forced_private: str | None = None  # why, if its config does not say so

    check_problems: list[Problem] = field(default_factory=list)
    output_problems: list[Problem] = field(default_factory=list)
    standing: list[Standing] = field(default_factory=list)
    told: Health = "ok"  # what the last breakage or recovery said
    followers: list[str] = field(default_factory=list)  # `notify.failures` as written, for when the file is unreadable

    items: int = 0
    recent: list[Recent] = field(default_factory=list)
    arrivals: list[datetime] = field(default_factory=list)  # the latest checks that found new items
    activity: dict[str, int] = field(default_factory=dict)  # day: items
    counts: dict[str, int] = field(default_factory=dict)  # extracted, failed and hidden, under the current config
    totals: dict[str, int] = field(default_factory=dict)

    @property
    def health(self) -> Health:
        return health_of(standing.problem for standing in self.standing)

    def count(self, outcome: str, change: int = 1) -> None:
        for counter in (self.counts, self.totals):
            counter[outcome] = max(0, counter.get(outcome, 0) + change)


EventKind = Literal["new", "problem", "cleared", "broke", "mended", "extraction-failed", "delivered", "delivery-failed"]


@dataclass(frozen=True, slots=True)
class Event:
    number: int
    at: datetime
    source: str
    kind: EventKind
    text: str


@dataclass(frozen=True, slots=True)
class Message:
    """A notification that has yet to be delivered."""

    source: str
    channel: Literal["webhook", "email", "failures"]
    target: str  # a digest of the address, which may be a secret
    slot: int  # its place in the config's list, for when the address has been corrected since
    subject: str  # for a webhook, the delivery id
    body: str
    queued_at: datetime
    number: int = 0
    peers: tuple[str, ...] = ()  # digests of all addresses in that list, none of which is a correction of this one
    health: Health | None = None  # what a breakage or recovery says that its source has become
