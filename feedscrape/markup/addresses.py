"""Resolving and comparing addresses."""

import re
from typing import TYPE_CHECKING
from urllib.parse import unquote, urljoin, urlsplit

if TYPE_CHECKING:
    from feedscrape.markup.parsing import Element

_TRACKING = re.compile(r"(?:utm_\w+|fbclid|gclid|dclid|msclkid|yclid|igshid|mc_cid|mc_eid|_hs(?:enc|mi))(?:=|$)", re.I)
_SECOND_LEVELS = frozenset({"ac", "co", "com", "edu", "gov", "ne", "net", "or", "org"})
_ORIGIN = re.compile(r"https?://[\w.:-]+(?=[/?#]|$)", re.ASCII)
_PLAIN_HOST = re.compile(r"https?://([a-z0-9.-]*[a-z0-9])(?::[0-9]+)?/")
_FROM_ROOT = re.compile(r"(?:/[\w%~,+=@-][\w%~,+=@.-]*+)++/?(?:\?[!-\"$-~]+)?", re.ASCII)


def absolute(address: str | None, base: str) -> str | None:
    """Resolve an address as a browser would; None if it is empty or malformed."""
    if not address or not (address := address.strip()):
        return None
    # The commonest kinds need no resolving, which takes ten times as long as seeing that.
    if (origin := _ORIGIN.match(address)) and _FROM_ROOT.fullmatch(address, origin.end()):
        return address
    if _FROM_ROOT.fullmatch(address) and (origin := _ORIGIN.match(base)):
        return origin[0] + address
    try:
        return urljoin(base, address)
    except ValueError:
        return None


def destination(address: str | None, base: str) -> str | None:
    """Where a link leads; None if that is no document, as with `javascript:`, `mailto:` and a bare `#`."""
    if not address or address.strip() in ("#", "#!"):
        return None
    link = absolute(address, base)
    schemes = ("http:", "https:", "file:") if base.startswith("file:") else ("http:", "https:")
    if link and (link[:6].lower().startswith(schemes) or (not base and ":" not in link)):
        return link
    return None


def base_of(root: "Element", url: str) -> str:
    declared = (address for node in root.iter("base") if (address := node.get("href")) is not None)
    return destination(next(declared, None), url) or url


def host_of(address: str) -> str:
    """The host in lower case; empty for a local file or a malformed address."""
    if plain := _PLAIN_HOST.match(address):
        return plain[1]
    try:
        return (urlsplit(address).hostname or "").rstrip(".")
    except ValueError:
        return ""


def server_of(address: str) -> str:
    """Host and port, as far as the address names them."""
    return address.partition("//")[2].partition("/")[0].partition("?")[0].rpartition("@")[2].lower()


def within_site(host: str, site: str) -> bool:
    """Whether `host` is `site` or one of its subdomains, `www.` aside."""
    site = site.removeprefix("www.")
    return bool(site) and (host == site or host.endswith(f".{site}"))


def suffix_length(labels: list[str]) -> int:
    """How many of a host's last labels are no part of the site's own name: two in example.co.uk, else one."""
    return 2 if len(labels) > 2 and labels[-2] in _SECOND_LEVELS else 1


def canonical(link: str) -> str:
    """A key that is equal for two spellings of one link. It is not an address."""
    try:
        parts = urlsplit(link)
    except ValueError:
        return link
    host = parts.netloc.rpartition("@")[2].lower().removeprefix("www.").removesuffix(":80").removesuffix(":443")
    query = "&".join(sorted(pair for pair in parts.query.split("&") if pair and not _TRACKING.match(pair)))
    fragment = "" if _TRACKING.match(parts.fragment) else parts.fragment
    return unquote(f"{host}{parts.path.rstrip('/')}{'?' * bool(query)}{query}{'#' * bool(fragment)}{fragment}")
