"""The download handler for http and https: one request, within limits of time and size."""

import asyncio
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers import http11
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.internet.defer import Deferred
from twisted.internet.protocol import Protocol, connectionDone
from twisted.python.failure import Failure
from twisted.web.client import ResponseDone
from twisted.web.http import PotentialDataLoss
from twisted.web.http_headers import Headers

from feedscrape.fetching import bodies
from feedscrape.fetching.connections import PinnedAgent, Pool, SharedTrust
from feedscrape.fetching.failures import explain
from feedscrape.fetching.targets import Target
from feedscrape.fetching.wants import FetchError, timed_out, too_large

HEALTHY_RATE = 100_000  # bytes a second; a body earns time at this rate, so large feeds finish and slow drips do not
REFUSAL_BYTES = 256 * 1024  # read from an error page or a redirect: enough to recognise a challenge


@dataclass(frozen=True, slots=True)
class Transfer:
    """The terms of one request, under `transfer` in its meta."""

    target: Target
    addresses: tuple[str, ...]  # approved by the guard; empty behind a proxy
    proxy: Target | None
    seconds: float
    limit: int  # bytes, decompressed
    documents_only: bool = False  # leave media files on the server


class GuardedHandler(http11.HTTP11DownloadHandler):
    """Sends only requests that carry a `Transfer`. A media file's response is flagged `media`, and has no body."""

    def __init__(self, crawler: Crawler) -> None:
        from twisted.internet import reactor

        super().__init__(crawler)
        self._reactor: Any = reactor
        self._trust = SharedTrust()
        self._pool = Pool(self._reactor, self._pool_size_total, self._keepalive_timeout)
        self._pool.maxPersistentPerHost = self._pool_size_per_host
        self._fresh = Pool(self._reactor, limit=0, keepalive_timeout=0)

    async def download_request(self, request: Request) -> Response:
        transfer: Transfer | None = request.meta.get("transfer")
        if transfer is None:
            raise FetchError("blocked", "A request that had not passed the address guard was not sent")
        started = asyncio.get_running_loop().time()
        try:
            return await _Download(transfer, started).run(self._send(request, transfer, self._pool))
        except FetchError as error:
            if error.kind != "reset":
                raise
        # Servers drop idle connections without notice, so a drop earns one more try on a new one.
        return await _Download(transfer, started).run(self._send(request, transfer, self._fresh))

    def _send(self, request: Request, transfer: Transfer, pool: Any) -> Deferred[Any]:
        target, proxy = transfer.target, transfer.proxy
        headers = Headers(dict(request.headers))
        headers.setRawHeaders("Accept-Encoding", [bodies.ACCEPT_ENCODING])
        agent: Any
        if proxy is None:
            agent = PinnedAgent(self._reactor, pool, self._trust, transfer.addresses, transfer.seconds)
        elif target.scheme == "https":
            login = (("Proxy-Authorization", proxy.credentials),) if proxy.credentials else ()
            agent = http11._TunnelingAgent(
                reactor=self._reactor,
                proxyConf=(proxy.host, proxy.port, login, proxy.scheme == "https"),
                contextFactory=self._trust,
                connectTimeout=transfer.seconds,
                pool=pool,
            )
        else:
            if proxy.credentials:
                headers.setRawHeaders("Proxy-Authorization", [proxy.credentials])
            agent = http11._ScrapyProxyAgent(self._reactor, proxy.origin.encode(), self._trust, pool=pool)
        body = http11._RequestBodyProducer(request.body) if request.body else None
        url = target.origin + target.path
        sent: Deferred[Any] = agent.request(request.method.encode(), url.encode(), headers, body)
        return sent


class _Download(Protocol):
    """Receives one response."""

    def __init__(self, transfer: Transfer, started: float) -> None:
        self._transfer = transfer
        self._loop = asyncio.get_running_loop()
        self._started = self._last_heard = started
        self._ended: asyncio.Future[FetchError | None] = self._loop.create_future()
        self._status = 0
        self._headers = Headers()
        self._body = BytesIO()
        self._media = False

    async def run(self, sent: Deferred[Any]) -> Response:
        self._watch_clock()
        sent.addCallback(self._begin).addErrback(self._fail)
        try:
            error = await self._ended
        finally:
            self._timer.cancel()
            sent.cancel()
            self._hang_up()
        with self._body:  # the connection may keep this object for a while
            if error:
                raise error
            body = self._content()
        headers = list(self._headers.getAllRawHeaders())
        flags = ["media"] if self._media else None
        return Response(self._transfer.target.url, self._status, headers, body, flags)

    @property
    def _success(self) -> bool:
        return 200 <= self._status < 300

    def _header(self, name: bytes) -> str:
        return b", ".join(self._headers.getRawHeaders(name, [])).decode("latin-1")

    def _watch_clock(self) -> None:
        seconds = self._transfer.seconds
        deadline = seconds + min(self._started + self._body.tell() / HEALTHY_RATE, self._last_heard)
        self._timer = self._loop.call_at(deadline, self._watch_clock)
        if deadline <= self._loop.time():
            self._end(timed_out(self._transfer.target.key, seconds))

    def _begin(self, response: Any) -> None:
        self._status, self._headers = response.code, response.headers
        length = response.length if isinstance(response.length, int) else None
        if length is not None:
            self._headers.setRawHeaders(b"Content-Length", [b"%d" % length])
        if self._success and self._transfer.documents_only:
            # A file that is too large may still prove to be media, which its first bytes will tell.
            self._media = bodies.is_media_type(self._header(b"Content-Type"))
        elif self._success and length and length > self._transfer.limit:
            self._end(too_large(self._transfer.limit))
        if self._media or length == 0:
            self._end()
        response.deliverBody(self)

    def dataReceived(self, data: bytes) -> None:
        if self._ended.done():
            return
        if before := self._body.tell():
            self._body.write(data)
        else:  # often the whole body, which this does not copy
            self._body = BytesIO(data)
        size = self._body.seek(before + len(data))
        self._last_heard = self._loop.time()
        if not self._success:
            if size > REFUSAL_BYTES:
                self._end()
        elif (
            before < bodies.SNIFF_BYTES and not self._header(b"Content-Encoding") and self._sniff(self._body.getvalue())
        ):
            self._end()
        elif size > self._transfer.limit:
            self._end(too_large(self._transfer.limit))

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        self.transport = None
        # PotentialDataLoss is the normal end of a body that has no announced length.
        if isinstance(reason.value, ResponseDone | PotentialDataLoss) or not self._success:
            self._end()
        else:
            text = f"The answer from {self._transfer.target.key} was cut short"
            self._end(FetchError("truncated", text, host_down=True))

    def _fail(self, failure: Failure) -> None:
        transfer = self._transfer
        proxy = transfer.proxy.key if transfer.proxy else None
        self._end(explain(failure.value or Exception(), transfer.target.key, proxy, transfer.seconds))

    def _end(self, error: FetchError | None = None) -> None:
        if not self._ended.done():
            self._ended.set_result(error)

    def _hang_up(self) -> None:
        """Drop the connection if the body is still arriving."""
        if connection := getattr(self.transport, "_producer", None):
            connection.abortConnection()

    def _sniff(self, body: bytes) -> bool:
        """Notice a media file that was sent under another type."""
        if self._transfer.documents_only and (
            media := bodies.sniff_media(self._header(b"Content-Type"), body, self._transfer.target.url)
        ):
            self._headers.setRawHeaders("Content-Type", [media])
            self._media = True
        return self._media

    def _content(self) -> bytes:
        if self._media:
            return b""
        limit = self._transfer.limit if self._success else REFUSAL_BYTES
        try:
            body = bodies.decompress(self._body.getvalue(), self._header(b"Content-Encoding"), limit)
        except FetchError:
            if self._success:
                raise
            return b""  # the status says more than a damaged error page
        if self._success and self._sniff(body):
            self._headers.setRawHeaders(b"Content-Length", [b"%d" % len(body)])
            return b""
        return body
