"""What a source's `http` section means for one address."""

from dataclasses import dataclass
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

from feedscrape.config.models import HostOptions, Source
from feedscrape.config.secrets import is_harmless
from feedscrape.fetching.targets import Target, parse_host, parse_target, web_targets
from feedscrape.fetching.wants import FetchError, Want
from feedscrape.markup.addresses import within_site

_ACCEPT_PAGE = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_ACCEPT_FEED = "application/rss+xml,application/atom+xml,application/feed+json,application/xml;q=0.9,*/*;q=0.8"


@dataclass(frozen=True, slots=True)
class Options:
    headers: dict[str, str]  # the user's own
    proxy: str | None
    delay: float | None
    robots: bool
    encoding: str | None


def options_for(target: Target, want: Want) -> Options:
    http = want.source.http
    homes = [own for own in web_targets(want.source.url) if shares_secrets(own, target)]
    headers = {name: value for name, value in http.headers.items() if homes or is_harmless(name)}
    logins = (own.credentials for own in (target, *homes) if own.credentials and own.host == target.host)
    if login := next(logins, None):
        headers.setdefault("Authorization", login)

    proxy, delay, robots = http.proxy, http.delay, http.robots
    # A feed that misnames its encoding says nothing about the other sites that it links to.
    encoding = http.encoding if homes or want.purpose != "article" else None
    for host in _host_sections(target, want.source):
        headers |= host.headers
        proxy = host.proxy or proxy
        encoding = host.encoding or encoding
        delay = delay if host.delay is None else host.delay
        robots = robots if host.robots is None else host.robots
    return Options(headers, proxy, delay, robots is not False, encoding)


def shares_secrets(own: Target, target: Target) -> bool:
    """Another port may be another service, and what was given for https must not travel in the clear."""
    upgrade = own.default_port and target.default_port and target.scheme == "https"
    return within_site(target.host, own.host) and (upgrade or (own.scheme, own.port) == (target.scheme, target.port))


def _host_sections(target: Target, source: Source) -> list[HostOptions]:
    """The `http.hosts` entries that cover an address, the most specific last."""
    found = []
    for entry, section in source.http.hosts.items():
        host, port = parse_host(entry)
        if within_site(target.host, host) and port in (None, target.port):
            found.append(((len(host), port or 0), section))
    return [section for _, section in sorted(found, key=lambda pair: pair[0])]


def chosen_headers(target: Target, want: Want, options: Options) -> dict[str, str]:
    """The headers that site rules and the user ask for. The user's win."""
    rules = want.rule_headers(target.url) if want.rule_headers else {}
    return {name.title(): value for name, value in rules.items()} | options.headers


def default_headers(want: Want) -> dict[str, str]:
    """The headers of a plain request, under the chosen ones."""
    scraped = want.purpose == "article" or want.source.records is not None
    headers = {"Accept": _ACCEPT_PAGE if scraped else _ACCEPT_FEED}
    if want.etag:
        headers["If-None-Match"] = want.etag
    if want.last_modified:
        headers["If-Modified-Since"] = want.last_modified
    return headers


def proxy_for(target: Target, configured: str | None, environment: dict[str, str]) -> Target | None:
    """The source's proxy, else the one that `http_proxy`, `https_proxy` and `no_proxy` give."""
    proxy = configured or environment.get(target.scheme)
    if not proxy or (not configured and proxy_bypass_environment(f"{target.host}:{target.port}", environment)):
        return None
    try:
        return parse_target(proxy if "://" in proxy else f"http://{proxy}")
    except FetchError:
        setting = "`http.proxy`" if configured else f"{target.scheme}_proxy"
        raise FetchError("proxy", f"{setting} is not usable", "Write it as http://HOST:PORT.") from None
