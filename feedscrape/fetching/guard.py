"""The address guard: which IP addresses a request may connect to."""

from enum import Enum, auto
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from feedscrape.config.models import Source
from feedscrape.fetching.targets import Target, is_literal, parse_host, web_targets
from feedscrape.fetching.wants import FetchError

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Python's own table has changed between releases on these.
_NEVER_PUBLIC = [ip_network(block) for block in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "3fff::/20")]
# Where clouds hand out credentials: link-local for most, then Alibaba, Azure, Oracle, AWS and Google.
_METADATA = [
    ip_network(block)
    for block in (
        *("169.254.0.0/16", "100.100.100.200/32", "168.63.129.16/32", "192.0.0.192/32"),
        *("fd00:ec2::/32", "fd20:ce::254/128"),
    )
]


class Reach(Enum):
    PUBLIC = auto()
    LOCAL = auto()  # private addresses too, but no cloud metadata service
    ANY = auto()


def _unwrap(address: str) -> IPv4Address | IPv6Address:
    """The address that packets end up at: IPv6 has several ways to carry an IPv4 one."""
    ip = ip_address(address)
    if isinstance(ip, IPv4Address):
        return ip
    return IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip


def is_metadata(address: str) -> bool:
    ip = _unwrap(address)
    return any(ip in block for block in _METADATA)


@lru_cache(maxsize=1024)
def is_public(address: str) -> bool:
    ip = _unwrap(address)
    if ip.is_multicast or (ip.version == 6 and ip not in _GLOBAL_UNICAST):
        return False
    return ip.is_global and not any(ip in block for block in _NEVER_PUBLIC + _METADATA)


def reach_of(target: Target, source: Source) -> Reach:
    """How far an address found in this source's content may lead."""
    for host, port in map(parse_host, source.http.allow_private):
        if host == target.host and port in (None, target.port):
            return Reach.ANY
    if any((own.host, own.port) == (target.host, target.port) for own in web_targets(source.url)):
        # Whoever owns a name decides where it points, so the user vouched for less than with a literal.
        return Reach.ANY if is_literal(target.host) else Reach.LOCAL
    return Reach.PUBLIC


def permitted(target: Target, addresses: tuple[str, ...], reach: Reach) -> tuple[str, ...]:
    """Those of a host's addresses that may be connected to, in the order to try. Raises FetchError if none."""
    public = tuple(filter(is_public, addresses))
    if len(public) == len(addresses):
        return public
    private = tuple(
        address
        for address in addresses
        if address not in public and (reach is Reach.ANY or (reach is Reach.LOCAL and not is_metadata(address)))
    )
    if not (public or private):
        advice = f"If you trust it, add `{target.key}` to `http.allow_private`."
        raise FetchError("blocked", f"{target.key} is a private address, and was not fetched", advice)
    # Private first: otherwise a name with both kinds could serve links from its public address, then
    # refuse connections there so that the links are fetched from the private one.
    return private + public
