"""A web site on a loopback address, for tests.

with Site() as site:
    site.pages["/feed.xml"] = "<rss>...</rss>"
    site.pages["/busy"] = Reply("later", status=429, headers={"Retry-After": "60"})
    site.pages["/echo"] = lambda request: request.headers["User-Agent"]
    crawl(site.url("/feed.xml"))
    assert site.hits("/feed.xml") == 1
"""

import hashlib
import select
import socket
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from socketserver import TCPServer

TYPES = {
    ".xml": "application/xml",
    ".rss": "application/rss+xml",
    ".atom": "application/atom+xml",
    ".json": "application/json",
    ".txt": "text/plain",
    ".js": "text/javascript",
    ".css": "text/css",
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".mp3": "audio/mpeg",
    ".gz": "application/gzip",
}


@dataclass
class Reply:
    """An answer. A header's value may be a list, to repeat it, or None, to leave a default one out."""

    body: str | bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0  # seconds


@dataclass
class Raw:
    """Bytes written to the socket as they are, with a pause after each piece. The connection then closes."""

    pieces: Iterable[bytes] = ()
    pause: float = 0  # seconds


@dataclass
class Tunnel:
    """A proxy's answer to CONNECT, which joins the client to another site."""

    site: "Site"


@dataclass
class Request:
    method: str
    path: str  # with the query; a whole address when the site is used as a proxy
    headers: Message
    body: bytes


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location} | {k.replace("_", "-"): v for k, v in headers.items()})


class Site:
    """`pages` maps a path, with or without its query, to a body, a Reply, a Raw or a function of the Request."""

    def __init__(self, host="127.0.0.1", tls=None, port=0):
        self.pages = {}
        self.requests = []
        self.most_at_once = 0
        self._at_once = 0
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._connections = set()
        self._server = _Server((host, port), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
        self.host, self.port = self._server.server_address
        self.address = f"{self.host}:{self.port}"
        self.scheme = "https" if tls else "http"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def url(self, path="/"):
        return f"{self.scheme}://{self.address}{path}"

    def asked(self, path):
        """The requests for a path, with or without its query."""
        return [request for request in self.requests if path in (request.path, request.path.partition("?")[0])]

    def hits(self, path):
        return len(self.asked(path))

    def _answer(self, request):
        with self._lock:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            missing = Reply("Not found", status=404)
            page = self.pages.get(request.path, self.pages.get(request.path.partition("?")[0], missing))
            page = page(request) if callable(page) else page
            if isinstance(page, str | bytes):
                return _with_etag(page, request)
            if isinstance(page, Reply) and page.delay:
                self._closing.wait(page.delay)
            return page
        finally:
            with self._lock:
                self._at_once -= 1


def _encoded(body):
    return body.encode() if isinstance(body, str) else body


def _with_etag(body, request):
    etag = f'"{hashlib.sha1(_encoded(body)).hexdigest()[:16]}"'
    if request.headers["If-None-Match"] == etag:
        return Reply(status=304, headers={"ETag": etag})
    return Reply(body, headers={"ETag": etag})


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def server_bind(self):
        TCPServer.server_bind(self)  # HTTPServer would look the host's name up


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        connections = self.server.site._connections
        connections.add(self.connection)
        with suppress(OSError):  # the client hung up, as it may
            super().handle()
        connections.discard(self.connection)

    def do_GET(self):
        site = self.server.site
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        reply = site._answer(Request(self.command, self.path, self.headers, body))
        if isinstance(reply, Reply):
            return self._send(reply)
        self.close_connection = True
        if isinstance(reply, Tunnel):
            return self._join(reply.site)
        for piece in reply.pieces:
            self.wfile.write(piece)
            if site._closing.wait(reply.pause):
                break
        return None

    do_POST = do_HEAD = do_PUT = do_CONNECT = do_OPTIONS = do_GET

    def _join(self, site):
        with socket.create_connection((site.host, site.port)) as far:
            self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            other_end = {self.connection: far, far: self.connection}
            while data := (ready := select.select(list(other_end), [], [])[0][0]).recv(65536):
                other_end[ready].sendall(data)

    def _send(self, reply):
        body = _encoded(reply.body)
        content_type = TYPES.get(PurePosixPath(self.path.partition("?")[0]).suffix, "text/html")
        if isinstance(reply.body, str):
            content_type += "; charset=utf-8"
        headers = {"content-type": content_type, "content-length": len(body)}
        self.send_response(reply.status)
        for name, values in (headers | {name.lower(): value for name, value in reply.headers.items()}).items():
            for value in values if isinstance(values, list) else [values]:
                if value is not None:
                    self.send_header(name.title(), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass
