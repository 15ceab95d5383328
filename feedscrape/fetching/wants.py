"""What is asked of the fetcher, what one request gives, and how a fetch fails."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from feedscrape import limits
from feedscrape.config.models import Browser, Source

Purpose = Literal["source", "listing", "article"]


@dataclass(frozen=True, slots=True)
class Want:
    """One page to fetch for a source.

    A "source" is an address that the user named: robots.txt is not consulted, and it may be private.
    A "listing" (a next page, a sitemap part) and an "article" were found in content.
    """

    url: str
    source: Source
    purpose: Purpose
    etag: str | None = None
    last_modified: str | None = None
    browser: Browser | None = None
    scroll: bool = False
    wait_for: str | dict[str, str] | None = None
    rule_headers: Callable[[str], dict[str, str]] | None = None  # site-rule headers for an address

    @property
    def limit(self) -> int:
        """The most bytes that the page may hold, decompressed."""
        return limits.ARTICLE_BYTES if self.purpose == "article" else limits.SOURCE_BYTES


@dataclass(slots=True)
class Answer:
    """The reply to one request, whatever its status."""

    url: str
    status: int
    headers: dict[str, str]  # names in lower case
    body: bytes = b""  # decompressed
    cookies: list[str] = field(default_factory=list)  # the Set-Cookie headers
    seconds: float = 0  # how long it took, not counting the wait for its turn
    media: bool = False  # not a document, so the body was left on the server
    rendered: bool = False  # the body is a browser's DOM, in UTF-8


class FetchError(Exception):
    """A page could not be had. The text names hosts but never whole addresses, which may hold secrets."""

    def __init__(
        self,
        kind: str,
        text: str,
        advice: str = "",
        host_down: bool = False,
        status: int | None = None,
        held_until: datetime | None = None,
    ) -> None:
        super().__init__(kind, text, advice, host_down, status, held_until)
        self.kind = kind  # one word that stays the same while the cause does
        self.text = text
        self.advice = advice
        self.host_down = host_down  # a network failure or a server error: worth a later try
        self.status = status
        self.held_until = held_until  # for kind "held": nothing was sent, because of an earlier Retry-After

    def __str__(self) -> str:
        return self.text


def too_large(limit: int) -> FetchError:
    return FetchError("too_large", f"The page is larger than the limit of {limit // limits.MEGABYTE} MB")


def timed_out(host: str, seconds: float) -> FetchError:
    text = f"The request to {host} timed out after {seconds:.3g} s"
    return FetchError("timeout", text, "If the site is only slow, raise FEEDSCRAPE_TIMEOUT.", host_down=True)


def unresolved(host: str) -> FetchError:
    advice = "Check the address, and this machine's network."
    return FetchError("dns", f"The name {host} could not be resolved", advice, host_down=True)
