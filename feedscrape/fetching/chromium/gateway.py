"""A proxy on loopback that puts all of one page's connections through the address guard.

Playwright's own interception misses redirects, WebSockets and pop-ups; a proxy sees every connection.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from feedscrape import limits
from feedscrape.fetching.client import Client
from feedscrape.fetching.connections import ATTEMPT_SECONDS
from feedscrape.fetching.guard import reach_of
from feedscrape.fetching.options import options_for
from feedscrape.fetching.targets import Target, parse_target
from feedscrape.fetching.wants import FetchError, Want, too_large

_CHUNK_BYTES = 1 << 16
_HOP_HEADERS = (b"connection:", b"proxy-connection:", b"proxy-authorization:", b"keep-alive:")

Reader = asyncio.StreamReader
Writer = asyncio.StreamWriter


class Gateway:
    def __init__(self, client: Client, want: Want, give_up: Callable[[FetchError], None]) -> None:
        self._client, self._want, self._give_up = client, want, give_up
        self._tasks: set[asyncio.Task[None]] = set()
        self._received = 0
        self.failures: dict[str, FetchError] = {}  # by host; the browser learns only that the connection closed

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _accept(self, reader: Reader, writer: Writer) -> None:
        task = asyncio.create_task(self._serve(reader, writer))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: Reader, writer: Writer) -> None:
        with suppress(FetchError, OSError, ValueError, EOFError, asyncio.LimitOverrunError):
            first, *headers = (await reader.readuntil(b"\r\n\r\n")).rstrip().split(b"\r\n")
            method, address, _ = first.decode("latin-1").split()
            tunnel = method == "CONNECT"
            scheme = "http" if address.endswith(":80") else "https"  # WebSockets are tunnelled with or without TLS
            target = parse_target(f"{scheme}://{address}" if tunnel else address)
            try:
                proxy = self._client.proxy(target, options_for(target, self._want).proxy)
                far_reader, far_writer = await self._connect(target, proxy)
            except FetchError as error:
                self.failures[target.key] = error
                return
            if tunnel and not proxy:
                writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            else:
                far_writer.write(_head(method, address, headers, proxy))
            upload = asyncio.create_task(_upload(reader, far_writer, None if tunnel else _length(headers)))
            try:
                await self._download(far_reader, writer)
            finally:
                upload.cancel()
                far_writer.transport.abort()

    async def _connect(self, target: Target, proxy: Target | None) -> tuple[Reader, Writer]:
        addresses = await self._client.approve(target, reach_of(target, self._want.source), indirect=bool(proxy))
        if proxy:
            try:
                return await asyncio.open_connection(proxy.host, proxy.port, ssl=proxy.scheme == "https")
            except OSError:
                raise FetchError("proxy", f"The proxy {proxy.key} cannot be reached", host_down=True) from None
        for address in addresses:
            with suppress(OSError):
                async with asyncio.timeout(None if address == addresses[-1] else ATTEMPT_SECONDS):
                    return await asyncio.open_connection(address, target.port)
        raise FetchError("refused", f"{target.key} refused the connection", host_down=True)

    async def _download(self, far: Reader, browser: Writer) -> None:
        while data := await far.read(_CHUNK_BYTES):
            self._received += len(data)
            if self._received > limits.RENDER_BYTES:
                self._give_up(too_large(limits.RENDER_BYTES))
                return
            browser.write(data)
            await browser.drain()


def _head(method: str, address: str, headers: list[bytes], proxy: Target | None) -> bytes:
    """The request as it goes on to the site, or to the user's proxy."""
    path = address if proxy else "/" + address.split("/", 3)[3]
    lines = [f"{method} {path} HTTP/1.1".encode("latin-1")]
    lines += [header for header in headers if not header.lower().startswith(_HOP_HEADERS)]
    if method != "CONNECT":
        lines.append(b"Connection: close")
    if proxy and proxy.credentials:
        lines.append(f"Proxy-Authorization: {proxy.credentials}".encode())
    return b"\r\n".join([*lines, b"", b""])


def _length(headers: list[bytes]) -> int:
    return next((int(line.partition(b":")[2]) for line in headers if line.lower().startswith(b"content-length:")), 0)


async def _upload(browser: Reader, far: Writer, remaining: int | None) -> None:
    """Pass on a tunnel's bytes, or one request's body: a second request could be for another host."""
    with suppress(OSError):
        while data := await browser.read(_CHUNK_BYTES):
            if remaining is not None and (remaining := remaining - len(data)) < 0:
                break
            far.write(data)
            await far.drain()
    far.transport.abort()
