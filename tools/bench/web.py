"""Many sites on loopback addresses, each with a feed of saved articles."""

import asyncio
import multiprocessing
import re
import socket
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import escape, unescape
from pathlib import Path

HOSTS = 200
_TITLE = re.compile(rb"<title[^>]*>([^<]+)", re.IGNORECASE)


def read_pages(paths: list[Path]) -> list[tuple[str, bytes]]:
    """Title and body of each `.html` file in some folders or tar files."""
    bodies = []
    for path in paths:
        if path.is_dir():
            bodies += [file.read_bytes() for file in sorted(path.rglob("*.html"))]
            continue
        with tarfile.open(path, "r|*") as tar:
            bodies += [tar.extractfile(member).read() for member in tar if member.name.endswith(".html")]
    titled = ((_TITLE.search(body), body) for body in bodies)
    return [(" ".join(unescape(title[1].decode(errors="replace")).split()), body) for title, body in titled if title]


class _Sites:
    def __init__(self, pages: list[tuple[str, bytes]], items: int, latency: float) -> None:
        self.pages, self.items, self.latency = pages, items, latency

    def answer(self, request: str) -> tuple[int, bytes]:
        path = re.match(r"GET /(\d+)/(?:feed|(\d+)) ", request)
        if not path:
            return 404, b""
        first = int(path[1]) * self.items
        if path[2]:
            return 200, self.pages[(first + int(path[2])) % len(self.pages)][1]
        if "if-none-match" in request.lower():
            return 304, b""
        host = re.search(r"(?im)^host: (\S+)", request)[1]
        titles = (escape(self.pages[(first + number) % len(self.pages)][0]) for number in range(self.items))
        entries = "".join(
            f"<item><link>http://{host}/{path[1]}/{number}</link><title>{title}</title>"
            f"<description>{title}</description><pubDate>Sun, 01 Mar 2026 08:00:00 GMT</pubDate></item>"
            for number, title in enumerate(titles)
        )
        return 200, f'<rss version="2.0"><channel><title>Site {path[1]}</title>{entries}</channel></rss>'.encode()

    async def talk(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                status, body = self.answer((await reader.readuntil(b"\r\n\r\n")).decode())
                await asyncio.sleep(self.latency)
                kind = "application/rss+xml" if body.startswith(b"<rss") else "text/html"
                head = (
                    f'HTTP/1.1 {status} -\r\nETag: "1"\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n'
                )
                writer.write(head.encode() + body)
                await writer.drain()
        writer.close()

    def serve(self, sockets: list[socket.socket]) -> None:
        async def forever() -> None:
            servers = [await asyncio.start_server(self.talk, sock=listener) for listener in sockets]
            await servers[0].serve_forever()

        asyncio.run(forever())


@contextmanager
def serving(pages: list[tuple[str, bytes]], feeds: int, items: int, latency: float) -> Iterator[list[str]]:
    """Gives the feeds' addresses."""
    sockets = [socket.create_server((f"127.0.2.{number + 1}", 0)) for number in range(min(feeds, HOSTS))]
    server = multiprocessing.get_context("fork").Process(target=_Sites(pages, items, latency).serve, args=[sockets])
    server.start()
    try:
        hosts = [":".join(map(str, listener.getsockname())) for listener in sockets]
        yield [f"http://{hosts[number % HOSTS]}/{number}/feed" for number in range(feeds)]
    finally:
        server.kill()
        server.join()
