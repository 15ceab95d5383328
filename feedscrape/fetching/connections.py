"""Connecting to the addresses that the guard approved, and to no others."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Any

from scrapy.core.downloader.handlers import http11
from twisted.internet._sslverify import ClientTLSOptions
from twisted.internet.defer import Deferred
from twisted.internet.endpoints import TCP4ClientEndpoint, TCP6ClientEndpoint, wrapClientTLS
from twisted.internet.error import ConnectError
from twisted.internet.interfaces import IProtocol, IProtocolFactory, IStreamClientEndpoint
from twisted.internet.ssl import AcceptableCiphers, CertificateOptions, platformTrust
from twisted.python.failure import Failure
from twisted.web._newclient import HEADER, STATUS
from twisted.web.client import URI, Agent
from twisted.web.iweb import IPolicyForHTTPS, IResponse
from zope.interface import implementer  # type: ignore[import-untyped]

ATTEMPT_SECONDS = 4  # for an address that has others behind it
READ_BYTES = 256 * 1024  # at once; with Twisted's 64 kB, most pages take several turns of the event loop
HEADER_BYTES = 512 * 1024  # in one response; Twisted would collect headers without end


@implementer(IPolicyForHTTPS)
class SharedTrust:
    """Verifies certificates with one TLS context. Scrapy's policy loads every authority again for each connection."""

    @cached_property
    def _options(self) -> CertificateOptions:
        ciphers = AcceptableCiphers.fromOpenSSLCipherString("DEFAULT")  # type: ignore[no-untyped-call]
        roots = platformTrust()  # type: ignore[no-untyped-call]
        options = CertificateOptions(trustRoot=roots, acceptableCiphers=ciphers, fixBrokenPeers=True)
        if not (os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")):
            import certifi

            # OpenSSL finds no authorities on macOS, on Windows or in a bare container.
            options.getContext().load_verify_locations(certifi.where())
        return options

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        return ClientTLSOptions(self._options._makeTLSConnection, hostname.decode("ascii"))


@implementer(IStreamClientEndpoint)
class _FirstToAnswer:
    def __init__(self, reactor: Any, addresses: tuple[str, ...], port: int, timeout: float) -> None:
        self._reactor, self._addresses, self._port, self._timeout = reactor, addresses, port, timeout

    def connect(self, protocolFactory: IProtocolFactory) -> Deferred[IProtocol]:
        return Deferred.fromCoroutine(self._connect(protocolFactory))

    async def _connect(self, factory: IProtocolFactory) -> Any:
        for address in self._addresses[:-1]:
            try:
                return await self._attempt(address, factory, ATTEMPT_SECONDS)
            except ConnectError:
                continue
        return await self._attempt(self._addresses[-1], factory, self._timeout)

    async def _attempt(self, address: str, factory: IProtocolFactory, seconds: float) -> Any:
        endpoint: Any = TCP6ClientEndpoint if ":" in address else TCP4ClientEndpoint
        protocol = await endpoint(self._reactor, address, self._port, seconds).connect(factory)
        protocol.transport.bufferSize = READ_BYTES
        return protocol


class PinnedAgent(Agent):
    """An agent that never looks a name up."""

    def __init__(self, reactor: Any, pool: Any, trust: SharedTrust, addresses: tuple[str, ...], timeout: float) -> None:
        self._reactor, self._pool = reactor, pool
        self._trust, self._addresses, self._timeout = trust, addresses, timeout

    def _getEndpoint(self, uri: URI) -> Any:
        endpoint: Any = _FirstToAnswer(self._reactor, self._addresses, uri.port, self._timeout)
        if uri.scheme == b"https":
            return wrapClientTLS(self._trust.creatorForNetloc(uri.host, uri.port), endpoint)
        return endpoint

    def _requestWithEndpoint(self, key: Any, *arguments: Any) -> Deferred[IResponse]:
        # A connection that one source was allowed to open must not serve a source that was not.
        pooled: Any = (*key, self._addresses)
        return super()._requestWithEndpoint(pooled, *arguments)


class _Connection(http11._TrackedHTTP11ClientProtocol):
    _header_bytes = 0

    def request(self, request: Any) -> Deferred[IResponse]:
        self._header_bytes = 0
        return super().request(request)

    def _awaits_headers(self) -> bool:
        return self._parser is not None and self._parser.state in (STATUS, HEADER)

    def dataReceived(self, data: bytes) -> None:
        receive: Callable[[bytes], None] = super().dataReceived
        if not self._awaits_headers():
            receive(data)
            return
        # For each line that it reads, Twisted copies all that follows, so it gets the headers by themselves.
        end = data.find(b"\r\n\r\n")
        size = end + 4 if end >= 0 else len(data)
        self._header_bytes += size
        if self._header_bytes > HEADER_BYTES:
            self._giveUp(Failure(ValueError("too many headers")))  # type: ignore[no-untyped-call]
            return
        receive(data[:size])
        if self._awaits_headers():  # those were an interim answer's
            self._header_bytes += len(data) - size
        if size < len(data) and self._parser is not None:
            receive(data[size:])


class _ConnectionFactory(http11._BoundedHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> Any:
        connection = super().buildProtocol(addr)
        connection.__class__ = _Connection  # Scrapy's factory has no hook for the class
        return connection


class Pool(http11._BoundedHTTPConnectionPool):
    _factory = _ConnectionFactory
    retryAutomatically = False  # the handler decides
