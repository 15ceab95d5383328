"""Asking a Firecrawl endpoint for a page's rendered HTML."""

import json
from typing import Any

from scrapy.settings import BaseSettings

from feedscrape.config.secrets import is_harmless
from feedscrape.fetching import bodies
from feedscrape.fetching.client import Client
from feedscrape.fetching.guard import Reach
from feedscrape.fetching.handler import Transfer
from feedscrape.fetching.statuses import may_pass
from feedscrape.fetching.targets import Target, parse_target
from feedscrape.fetching.wants import Answer, FetchError, Want, too_large
from feedscrape.markup.parsing import one_line

HOSTED = "https://api.firecrawl.dev"
WAIT_MILLISECONDS = 3000  # for `wait_for`: a self-hosted Firecrawl can wait for a time, but not for a selector
SCROLLS = 5
SCROLL_MILLISECONDS = 500
SPARE_SECONDS = 10  # we outwait Firecrawl's own limit, so that its error arrives
JSON_GROWTH = 2  # how much larger a page may be once it is escaped

_ADVICE = {
    401: "Check FEEDSCRAPE_FIRECRAWL_KEY.",
    402: "The Firecrawl account is out of credits.",
    404: "Check FEEDSCRAPE_FIRECRAWL_URL.",
    429: "Its rate limit was reached: raise `http.delay`, or the plan's limit.",
}


async def scrape(
    client: Client, settings: BaseSettings, want: Want, target: Target, headers: dict[str, str], delay: float
) -> Answer:
    """The page's own answer, as Firecrawl saw it. Reads FEEDSCRAPE_FIRECRAWL_URL and FEEDSCRAPE_FIRECRAWL_KEY."""
    key = (settings.get("FEEDSCRAPE_FIRECRAWL_KEY") or "").strip()
    endpoint = _endpoint(settings.get("FEEDSCRAPE_FIRECRAWL_URL"), key)
    proxy = client.proxy(endpoint, None)
    addresses = await client.approve(endpoint, Reach.ANY, indirect=bool(proxy))
    own_headers = {"Content-Type": "application/json"}
    if login := f"Bearer {key}" if key else endpoint.credentials:
        own_headers["Authorization"] = login
    job = _job(want, target, headers, client.timeout)
    transfer = Transfer(endpoint, addresses, proxy, job["timeout"] / 1000 + SPARE_SECONDS, want.limit * JSON_GROWTH)
    # The site is owed its manners whoever makes the request. One on the endpoint's own host shares its turn.
    site = target.key if target.key != endpoint.key else f"{target.key} via Firecrawl"
    async with client.manners.turn(site, delay):
        reply = await client.send(transfer, own_headers, body=json.dumps(job).encode())
    answer = _read_reply(reply, target, key)
    if len(answer.body) > want.limit:
        raise too_large(want.limit)
    return answer


def _endpoint(base: str | None, key: str) -> Target:
    advice = "Set FEEDSCRAPE_FIRECRAWL_KEY for the hosted service, or FEEDSCRAPE_FIRECRAWL_URL for your own."
    if not base and not key:
        raise FetchError("browser", "`browser: firecrawl` has no endpoint", advice)
    base = (base or HOSTED).strip().rstrip("/").removesuffix("/scrape").removesuffix("/v2").removesuffix("/v1")
    try:
        return parse_target(f"{base}/v2/scrape")
    except FetchError:
        raise FetchError("browser", "FEEDSCRAPE_FIRECRAWL_URL is not an http or https address", advice) from None


def _job(want: Want, target: Target, headers: dict[str, str], seconds: float) -> dict[str, Any]:
    job: dict[str, Any] = {
        "url": target.url,
        "formats": ["rawHtml"],
        "onlyMainContent": False,
        "maxAge": 0,  # or it may answer from a cache that is days old
        "storeInCache": False,
        "skipTlsVerification": False,
        "parsers": [],  # or it reads PDFs, and charges by the page
        "timeout": max(round(seconds * 1000), 1000),
    }
    # Cookies and keys are for the site alone, and Firecrawl is another party.
    if harmless := {name: value for name, value in headers.items() if is_harmless(name)}:
        job["headers"] = harmless
    if want.wait_for:
        job["waitFor"] = WAIT_MILLISECONDS
        job["timeout"] += 2 * WAIT_MILLISECONDS  # it refuses a wait of more than half the limit
    if want.scroll:
        step = [{"type": "scroll", "direction": "down"}, {"type": "wait", "milliseconds": SCROLL_MILLISECONDS}]
        job["actions"] = step * SCROLLS
        job["timeout"] += SCROLLS * SCROLL_MILLISECONDS
    return job


def _read_reply(reply: Answer, target: Target, key: str) -> Answer:
    try:
        result = json.loads(reply.body)
    except (ValueError, RecursionError):
        result = None
    match result:
        case {"success": True, "data": {"metadata": dict(metadata), **data}} if reply.status == 200:
            return _page_answer(data.get("rawHtml"), metadata, target)
        case {"error": str(message)}:
            cause = one_line(message.replace(target.url, target.key).replace(key or "\0", "***"))[:200]
        case _:
            cause = "its reply is not a scrape result"
    text = f"Firecrawl gave no page (HTTP {reply.status}): {cause}"
    raise FetchError("firecrawl", text, _ADVICE.get(reply.status, ""), may_pass(reply.status), reply.status)


def _page_answer(html: object, metadata: dict[str, Any], target: Target) -> Answer:
    status, url, content_type = (metadata.get(name) for name in ("statusCode", "url", "contentType"))
    status = status if isinstance(status, int) else 200
    url = url if isinstance(url, str) and url else target.url
    if isinstance(content_type, str) and bodies.is_media_type(content_type):
        return Answer(url, status, {}, media=True)
    if not isinstance(html, str) and status < 300:
        raise FetchError("firecrawl", "Firecrawl's reply holds no HTML")
    body = html.encode(errors="replace") if isinstance(html, str) else b""
    return Answer(url, status, {"content-type": "text/html; charset=utf-8"}, body)
