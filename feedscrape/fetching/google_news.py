"""Finding the publisher's address behind a Google News link.

Old links hold the address in their id. Newer ones hold a token, which Google exchanges for the address
given a signature from the article's page. None of this is documented.
"""

import json
import re
from base64 import urlsafe_b64decode
from urllib.parse import parse_qsl, urlencode, urlsplit

from feedscrape.fetching.targets import parse_target
from feedscrape.fetching.wants import FetchError
from feedscrape.markup.addresses import host_of, within_site
from feedscrape.markup.parsing import parse_html

HOST = "news.google.com"
_LINK = re.compile(
    r"(https?://news\.google\.com(?::\d+)?)/(?:rss/|__i/rss/rd/)?(?:articles|read)/([\w-]+)", re.ASCII | re.IGNORECASE
)
_ADDRESS_FIELD = re.compile(rb"\x08.\x22([\x00-\x7f]|[\x80-\xff][\x00-\x7f])(?=https?://)", re.DOTALL)
_EDITION = {"hl": "en-US", "gl": "US", "ceid": "US:en"}
_RPC = "Fbv4je"
# The client description that the call requires. Google does not look at the placeholders.
_CLIENT = [
    ["X", "X", ["X", "X"], None, None, 1, 1, "US:en", None, 1, None, None, None, None, None, 0, 1],
    *("X", "X", 1, [1, 1, 1], 1, 1, None, 0, 0, None, 0),
]


def is_google_news(url: str) -> bool:
    return bool(_LINK.match(url))


def _split(url: str) -> tuple[str, str]:
    """A link's origin and article id."""
    match = _LINK.match(url)
    if not match:
        raise FetchError("google_news", "The address is not a Google News link")
    return match[1], match[2]


def embedded_address(url: str) -> str | None:
    """The address inside an old link: its id is a protocol buffer, in base64."""
    try:
        message = urlsafe_b64decode(_split(url)[1] + "==")
    except ValueError:
        return None
    field = _ADDRESS_FIELD.match(message)
    if not field:
        return None
    length = sum((byte & 0x7F) << (7 * place) for place, byte in enumerate(field[1]))
    address = message[field.end() : field.end() + length]
    return _web_address(address.decode(errors="replace")) if len(address) == length else None


def signing_page(url: str) -> str:
    origin, article = _split(url)
    # Without an edition, Google first redirects to add one.
    edition = _EDITION | {name: value for name, value in parse_qsl(urlsplit(url).query) if name in _EDITION}
    return f"{origin}/rss/articles/{article}?{urlencode(edition, safe=':')}"


def redirected_address(final_url: str) -> str | None:
    """The publisher's address, if the signing page simply redirected there."""
    return None if within_site(host_of(final_url), "google.com") else final_url


def decoding_call(url: str, html: str) -> tuple[str, bytes]:
    """The address and form of the call that gives the publisher's address."""
    origin, article = _split(url)
    signed = parse_html(html).find(".//*[@data-n-a-sg][@data-n-a-ts]")
    if signed is None or not re.fullmatch(r"[0-9]{1,18}", signed.get("data-n-a-ts", "")):
        raise FetchError("google_news", "its page holds no signature; Google may be asking for consent")
    call = ["garturlreq", _CLIENT, article, int(signed.get("data-n-a-ts", "")), signed.get("data-n-a-sg")]
    envelope = [[[_RPC, json.dumps(call, separators=(",", ":")), None, "generic"]]]
    form = urlencode({"f.req": json.dumps(envelope, separators=(",", ":"))})
    return f"{origin}/_/DotsSplashUi/data/batchexecute", form.encode()


def decoded_address(reply: str) -> str:
    """Read the call's reply: a guard line, then JSON rows, one of which holds more JSON."""
    try:
        rows, _ = json.JSONDecoder().raw_decode(reply, reply.index("["))
        result = next(json.loads(row[2]) for row in rows if row[:2] == ["wrb.fr", _RPC])
        address = _web_address(result[1]) if result[0] == "garturlres" and isinstance(result[1], str) else None
    except (ValueError, LookupError, TypeError, StopIteration, RecursionError):
        address = None
    if address is None:
        raise FetchError("google_news", "Google's reply holds no address")
    return address


def _web_address(address: str) -> str | None:
    try:
        return parse_target(address).url
    except FetchError:
        return None


def explain(error: FetchError) -> FetchError:
    """The same failure, as a failure to resolve a link."""
    cause, advice = error.text, error.advice
    if error.kind == "robots":
        cause = f"the robots.txt of {HOST} disallows it"
        advice = f"To resolve these links anyway, set `http: {{hosts: {{{HOST}: {{robots: false}}}}}}`."
    text = f"A Google News link was not resolved: {cause}"
    return FetchError(error.kind, text, advice, error.host_down, error.status, error.held_until)
