"""The one driver of all fetching: from a `Want` to a `Page`, hop by hop."""

from collections.abc import MutableMapping
from dataclasses import replace
from datetime import datetime

from scrapy.crawler import Crawler

from feedscrape.config.models import Source
from feedscrape.fetching import bodies, firecrawl, google_news
from feedscrape.fetching.client import Client
from feedscrape.fetching.files import is_file, read_file
from feedscrape.fetching.guard import Reach, reach_of
from feedscrape.fetching.handler import Transfer
from feedscrape.fetching.options import chosen_headers, default_headers, options_for
from feedscrape.fetching.redirects import Chain
from feedscrape.fetching.robots import Robots
from feedscrape.fetching.statuses import refusal
from feedscrape.fetching.targets import Target, parse_target
from feedscrape.fetching.wants import Answer, FetchError, Want
from feedscrape.items import Page
from feedscrape.markup.parsing import decode

SHORTEST_HOP = 0.25  # of FEEDSCRAPE_TIMEOUT: what a hop gets when earlier ones have used up the rest


class Fetcher:
    """`holds` maps hosts to the end of their Retry-After; back it with the store to honour that across runs."""

    def __init__(self, crawler: Crawler, holds: MutableMapping[str, datetime]) -> None:
        self._settings = crawler.settings
        self._client = Client(crawler, holds)
        self._robots = Robots()

    async def fetch(self, want: Want) -> Page:
        """Raises FetchError for anything but a 2xx answer, or a 304 for a source or listing."""
        if is_file(want.url):
            return read_file(want)
        return await self._fetch(want, polite=want.purpose != "source")

    async def resolve(self, url: str, source: Source) -> str:
        """The publisher's address behind a Google News link."""
        if address := google_news.embedded_address(url):
            return address
        try:
            page = await self.fetch(Want(google_news.signing_page(url), source, "article"))
            if address := google_news.redirected_address(page.url):
                return address
            call, form = google_news.decoding_call(url, decode(page))
            reply = await self._fetch(Want(call, source, "article"), polite=True, form=form)
            return google_news.decoded_address(decode(reply))
        except FetchError as error:
            raise google_news.explain(error) from None

    async def close(self) -> None:
        """Drop whatever is still in flight."""
        self._robots.close()
        await self._client.close()

    async def _fetch(self, want: Want, *, polite: bool, form: bytes = b"") -> Page:
        chain = Chain(parse_target(want.url))
        timeout = seconds = self._client.timeout
        while True:
            answer = await self._hop(want, chain, seconds, polite, b"" if chain.hops else form)
            if not chain.follow(answer):
                return _page(want, chain, answer)
            seconds = max(seconds - answer.seconds, timeout * SHORTEST_HOP)

    async def _hop(self, want: Want, chain: Chain, seconds: float, polite: bool, form: bytes) -> Answer:
        client, target = self._client, chain.target
        options = options_for(target, want)
        proxy = client.proxy(target, options.proxy)
        client.manners.check_hold(target.key)
        reach = Reach.ANY if want.purpose == "source" and not chain.hops else reach_of(target, want.source)
        addresses = await client.approve(target, reach, indirect=bool(proxy) or want.browser == "firecrawl")
        delay = options.delay or 0
        if polite and options.robots:
            delay = max(delay, await self._admit(target, proxy, want))

        transfer = Transfer(target, addresses, proxy, seconds, want.limit, documents_only=want.purpose == "article")
        headers = chosen_headers(target, want, options)
        _add_cookies(headers, [chain.cookies()])
        if form:
            headers["Content-Type"] = "application/x-www-form-urlencoded;charset=UTF-8"
        if want.browser:
            answer = await self._render(want, replace(transfer, seconds=client.timeout), headers, delay)
            reached = parse_target(answer.url)
            if (reached.origin, reached.path) != (target.origin, target.path):
                if answer.media:
                    return Answer(answer.url, 302, {"location": reached.url}, cookies=answer.cookies)
                await self._check_arrival(want, reached, polite)
            if not answer.media:
                return answer
            # A feed or a media file has nothing to render, but may need the cookies that the browser earned.
            _add_cookies(headers, answer.cookies)
            transfer = replace(transfer, addresses=await client.approve(target, reach, indirect=bool(proxy)))
        return await client.send(transfer, default_headers(want) | headers, delay, form)

    async def _render(self, want: Want, transfer: Transfer, headers: dict[str, str], delay: float) -> Answer:
        client = self._client
        if want.browser == "firecrawl":
            answer = await firecrawl.scrape(client, self._settings, want, transfer.target, headers, delay)
        else:
            answer = await client.send(transfer, headers, delay, download_handler="chromium", want=want, client=client)
        return replace(answer, rendered=True)

    async def _admit(self, target: Target, proxy: Target | None, want: Want) -> float:
        async def download() -> bytes:
            robots = Want(f"{target.origin}/robots.txt", want.source, "article", rule_headers=want.rule_headers)
            return (await self._fetch(robots, polite=False)).body

        try:
            return await self._robots.admit(target, proxy, download)
        except FetchError as error:
            # Firecrawl is for sites that this machine may be unable to reach.
            if want.browser == "firecrawl" and error.kind not in ("robots", "held"):
                return 0
            raise

    async def _check_arrival(self, want: Want, reached: Target, polite: bool) -> None:
        """A browser moves on by itself, so where it ended is checked before its page is used."""
        await self._client.approve(reached, reach_of(reached, want.source), indirect=True)
        options = options_for(reached, want)
        if polite and options.robots:
            await self._admit(reached, self._client.proxy(reached, options.proxy), want)


def _add_cookies(headers: dict[str, str], cookies: list[str]) -> None:
    """Add to the Cookie header. A cookie that is there already stays as it is."""
    by_name: dict[str, str] = {}
    for pair in filter(None, map(str.strip, ";".join([headers.get("Cookie", ""), *cookies]).split(";"))):
        by_name.setdefault(pair.partition("=")[0], pair)
    if any(cookies):
        headers["Cookie"] = "; ".join(by_name.values())


def _page(want: Want, chain: Chain, answer: Answer) -> Page:
    target, headers = parse_target(answer.url), answer.headers
    unchanged = answer.status == 304 and want.purpose != "article"
    if not unchanged and (error := refusal(answer, target.key)):
        raise error
    announced = headers.get("content-length", "")
    return Page(
        url=target.url,
        body=bodies.unpack(answer.body, want.limit),
        content_type=headers.get("content-type", ""),
        encoding="utf-8" if answer.rendered else options_for(target, want).encoding,
        status=answer.status,
        etag=headers.get("etag") or (want.etag if unchanged else None),
        last_modified=headers.get("last-modified") or (want.last_modified if unchanged else None),
        moved_to=chain.target.url if chain.hops and chain.permanent else None,
        length=int(announced) if answer.media and announced.isdecimal() else None,
    )
