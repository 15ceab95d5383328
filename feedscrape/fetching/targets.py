"""One reading of an address, shared by the checks and the connection so that they cannot disagree."""

import re
import socket
from base64 import b64encode
from dataclasses import dataclass, field, replace
from functools import lru_cache
from ipaddress import IPv6Address
from urllib.parse import unquote_to_bytes, urlsplit

from w3lib.url import safe_url_string

from feedscrape.fetching.wants import FetchError

DEFAULT_PORTS = {"http": 80, "https": 443}
# An address whose path and query need no escaping and no resolving.
_PLAIN = re.compile(r"(https?://[\w.:-]+)((?:/[\w~,+=-][\w~,+=.-]*+)++/?(?:\?[\w~,+=&./-]+)?)", re.ASCII)
_NAME = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*")
# Browsers read a host that ends in a number as IPv4: 2130706433, 0x7f.1 and 0177.0.0.1 are all loopback.
_ENDS_IN_NUMBER = re.compile(r"(?:^|\.)(?:\d+|0x[\da-f]*)$")


@dataclass(frozen=True, slots=True)
class Target:
    scheme: str
    host: str  # ASCII, in lower case; an IP address is in its usual spelling
    port: int
    path: str  # with the query
    fragment: str = ""
    credentials: str | None = field(default=None, repr=False)  # `user:password@`, as an Authorization value

    @property
    def default_port(self) -> bool:
        return self.port == DEFAULT_PORTS[self.scheme]

    @property
    def key(self) -> str:
        """HOST, or HOST:PORT: what limits and holds apply to, and what messages call the server."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.default_port else f"{host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.key}"

    @property
    def url(self) -> str:
        return f"{self.origin}{self.path}#{self.fragment}" if self.fragment else f"{self.origin}{self.path}"


@lru_cache(maxsize=1024)
def parse_target(url: str) -> Target:
    """Raises FetchError for anything but a well-formed http(s) address."""
    if plain := _PLAIN.fullmatch(url):  # the origin is read once for all of a site's pages
        return replace(parse_target(plain[1]), path=plain[2])
    try:
        parts = urlsplit(safe_url_string(url))
        if parts.scheme not in DEFAULT_PORTS:
            raise FetchError("blocked", f"Only http and https addresses are fetched, not `{parts.scheme[:20]}:` ones")
        host = normal_host(parts.hostname or "")
        port = parts.port or DEFAULT_PORTS[parts.scheme]
    except ValueError:
        raise FetchError("address", "The address is malformed") from None
    credentials = None
    if parts.username or parts.password:
        pair = unquote_to_bytes(f"{parts.username or ''}:{parts.password or ''}")
        credentials = f"Basic {b64encode(pair).decode()}"
    path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return Target(parts.scheme, host, port, path, parts.fragment, credentials)


def normal_host(host: str) -> str:
    """The one spelling of a host. Raises ValueError if it is neither a name nor an IP address."""
    if ":" in host:
        return str(IPv6Address(host.partition("%")[0]))
    host = (host if host.isascii() else host.encode("idna").decode()).lower().removesuffix(".")
    if not _NAME.fullmatch(host):
        raise ValueError(host)
    if not _ENDS_IN_NUMBER.search(host):
        return host
    try:
        return socket.inet_ntoa(socket.inet_aton(host))
    except OSError:
        raise ValueError(host) from None


def is_literal(host: str) -> bool:
    """Whether a host in its normal spelling is an IP address."""
    return ":" in host or host.rpartition(".")[2].isdigit()


@lru_cache(maxsize=1024)
def parse_host(entry: str) -> tuple[str, int | None]:
    """The host and port of a config entry: HOST, HOST:PORT or a pasted address. A malformed one matches nothing."""
    entry = entry.strip().removeprefix("*.")
    if entry.count(":") > 1 and "[" not in entry and "/" not in entry:
        entry = f"[{entry}]"
    try:
        parts = urlsplit(entry if "//" in entry else f"//{entry}")
        return normal_host(parts.hostname or ""), parts.port
    except ValueError:
        return "", None


def web_targets(urls: list[str]) -> list[Target]:
    """The well-formed http(s) addresses among a source's own."""
    targets = []
    for url in urls:
        try:
            targets.append(parse_target(url))
        except FetchError:
            continue
    return targets
