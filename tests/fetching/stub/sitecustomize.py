"""A closed network for a process under test, loaded through PYTHONPATH.

Names resolve from the table below and nowhere else. 127.0.0.9 plays the part of a public address.
"""

import socket
import time

PUBLIC, PRIVATE = "127.0.0.9", "127.0.0.1"
_getaddrinfo = socket.getaddrinfo
_seen = set()


def _addresses(name):
    first = name not in _seen
    _seen.add(name)
    if name.endswith(".hanging.test"):
        time.sleep(60)
    if name.endswith(".rebinding.test"):
        return [PUBLIC if first else PRIVATE]
    if name == "mixed.test":
        return [PUBLIC, PRIVATE]
    if name.endswith("private.test"):
        return [PRIVATE]
    if name.endswith(("public.test", "other.test")) or name == "news.google.com":
        return [PUBLIC]
    raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")


def getaddrinfo(host, *arguments, **options):
    addresses = [host] if host.startswith("127.") else _addresses(host)
    return [record for address in addresses for record in _getaddrinfo(address, *arguments, **options)]


def _install():
    from feedscrape.fetching import guard

    guard.is_public = lambda address: address == PUBLIC
    socket.getaddrinfo = getaddrinfo


_install()
