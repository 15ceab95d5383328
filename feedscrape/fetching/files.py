"""Reading the pages of a local source."""

import mimetypes
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from feedscrape.fetching import bodies
from feedscrape.fetching.wants import FetchError, Want, too_large
from feedscrape.items import Page

_CONFIG_SUFFIXES = (".yaml", ".yml")
_TYPES = {".html": "text/html", ".htm": "text/html", ".xml": "application/xml", ".json": "application/json"}


def is_file(url: str) -> bool:
    return url[:5].lower() == "file:"


def read_file(want: Want) -> Page:
    name = Path(url2pathname(want.url.partition("?")[0].partition("#")[0])).name
    try:
        return _read(want, _locate(want))
    except (OSError, ValueError, RuntimeError) as error:  # the last two: a NUL in the name, a loop of links
        cause = getattr(error, "strerror", None) or "its name is not usable"
        raise FetchError("file", f"The file {name!r} cannot be read: {cause}") from None


def _locate(want: Want) -> Path:
    source = want.source
    if want.purpose != "source" and not (source.url and all(map(is_file, source.url))):
        raise FetchError("blocked", "A `file:` address is read only for a source that is itself a local file")
    parts = urlsplit(want.url)
    folder = source.folder.resolve()
    path = Path(url2pathname(parts.path)).resolve()
    if parts.netloc not in ("", "localhost") or not path.is_relative_to(folder):
        text = f"The file {path.name!r} is outside {folder.name}/, and was not read"
        raise FetchError("blocked", text, f"Move it into {folder.name}/.")
    if path.suffix.lower() in _CONFIG_SUFFIXES or path.is_relative_to(folder / "rules"):
        raise FetchError("blocked", f"The file {path.name!r} is a config, and was not read as a page")
    return path


def _read(want: Want, path: Path) -> Page:
    url = want.url
    if path.is_dir():
        # A saved site links to folders, as a web server would serve them.
        return read_file(replace(want, url=(path / "index.html").as_uri()))
    size = path.stat().st_size
    if not path.is_file():  # reading a pipe would never end
        raise FetchError("file", f"{path.name!r} is not a regular file")
    content_type = _TYPES.get(path.suffix.lower()) or mimetypes.guess_type(path)[0] or ""
    with path.open("rb") as file:
        start = file.read(bodies.SNIFF_BYTES)
        if want.purpose == "article":
            media = content_type if bodies.is_media_type(content_type) else bodies.sniff_media(content_type, start, url)
            if media:
                return Page(url, b"", media, length=size)
        if size > want.limit:
            raise too_large(want.limit)
        body = start + file.read()
    return Page(url, bodies.unpack(body, want.limit), content_type, want.source.http.encoding)
