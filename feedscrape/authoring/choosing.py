"""From what is typed on a command line to a source."""

import os
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from feedscrape.config.loader import Broken, Catalog
from feedscrape.config.models import Source
from feedscrape.config.secrets import is_harmless, redact
from feedscrape.config.values import BARE_HOST, source_address
from feedscrape.fetching.options import shares_secrets
from feedscrape.fetching.targets import web_targets
from feedscrape.project import Fatal

NO_ADDRESS = "https://address.invalid/"  # for loading a config whose address is given later


def web_address(text: str) -> str | None:
    """The http(s) address that a person means, with or without its scheme. Never a local file."""
    text = text.strip().strip("\"'“”‘’").removeprefix("//")
    try:
        address = source_address(f"https://{text}" if BARE_HOST.match(text) else text, Path())
    except (ValueError, OSError):
        return None
    return address if web_targets([address]) else None


def is_file(text: str) -> bool:
    return os.path.isfile(text)  # noqa: PTH113 (`Path` raises for an address too long to be a file's name)


def web_or_file(text: str) -> str:
    """An http(s) address, or the `file:` address of a file that exists."""
    if is_file(text):
        return Path(text).resolve().as_uri()
    if address := web_address(text):
        return address
    raise Fatal(f"{text} is neither a file nor an http(s) address.")


def path_of(address: str) -> Path:
    return Path(url2pathname(urlsplit(address).path))


def defaults(records: Path) -> Source:
    """What a config with nothing but `url` would be."""
    source = Catalog(records).load("", url=NO_ADDRESS)
    if isinstance(source, Broken):
        raise Fatal(source.error)
    return source


def pointed_at(source: Source, address: str) -> Source:
    """The same config with another `url`. Its cookies and keys stay with the site that they are for."""
    homes = web_targets(source.url)
    at_home = source.url == [NO_ADDRESS] or any(
        shares_secrets(home, target) for home in homes for target in web_targets([address])
    )
    headers = {name: value for name, value in source.http.headers.items() if at_home or is_harmless(name)}
    folder = source.folder
    if address.startswith("file:") and not path_of(address).is_relative_to(folder.resolve()):
        folder = path_of(address).parent
    secrets = source.secrets | {target.password: "***" for target in [urlsplit(address)] if target.password}
    http = source.http.model_copy(update={"headers": headers})
    return source.model_copy(update={"url": [address], "http": http, "folder": folder, "secrets": secrets})


def invited(source: Source) -> Source:
    """For fetching one address that the user, or the site itself, asked us to: robots.txt is for crawling."""
    hosts = {host: options.model_copy(update={"robots": None}) for host, options in source.http.hosts.items()}
    http = source.http.model_copy(update={"robots": False, "hosts": hosts})
    return source.model_copy(update={"http": http})


def with_fulltext(source: Source, **options: object) -> Source:
    return source.model_copy(update={"fulltext": source.fulltext.model_copy(update={"enabled": True, **options})})


def without_login(address: str) -> str:
    return redact(address, {})
