"""Decompressing bodies within a limit, and telling documents from media files."""

import mimetypes
import re
import zlib
from urllib.parse import urlsplit

from feedscrape.fetching.wants import FetchError, too_large

ACCEPT_ENCODING = "gzip, deflate, br"
GZIP_MAGIC = b"\x1f\x8b"
SNIFF_BYTES = 512
_STEP_BYTES = 1 << 16  # of compressed input at a time
# Each costs time whatever its size, so a small body must not hold any number of them.
_MOST_MEMBERS, _MOST_LAYERS = 5000, 3
_GZIP, _ZLIB, _RAW_DEFLATE = 31, 15, -15  # zlib's `wbits`

_MEDIA_TYPE = re.compile(r"(?:image|audio|video|font|model)/|application/(?:pdf|ogg|msword|(?:epub\+|g)?zip)\b")
_SIGNATURES = {
    rb"%PDF-": "application/pdf",
    rb"\x89PNG": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8[79]a": "image/gif",
    rb"RIFF....WEBP": "image/webp",
    rb"ID3[\x02-\x04]|\xff[\xfb\xf3\xf2]": "audio/mpeg",
    rb"OggS\0": "audio/ogg",
    rb"....ftypM4A": "audio/mp4",
    rb"....ftyp(?:isom|mp4)": "video/mp4",
}
_SIGNATURE = re.compile(b"|".join(b"(%s)" % pattern for pattern in _SIGNATURES), re.DOTALL)
_MARKUP_START = re.compile(rb"\xff\xfe|\xfe\xff|(?:\xef\xbb\xbf)?[\s\0]*<")


def is_media_type(content_type: str) -> bool:
    return bool(_MEDIA_TYPE.match(content_type.lower()))


def sniff_media(content_type: str, start: bytes, url: str) -> str | None:
    """The type of a file that is no document, whatever its header claims; None for a document."""
    if match := _SIGNATURE.match(start):
        return list(_SIGNATURES.values())[(match.lastindex or 1) - 1]
    if b"\0" not in start[:SNIFF_BYTES] or _MARKUP_START.match(start):
        return None
    if content_type.startswith("application/") and not re.search("octet-stream|html", content_type):
        return content_type
    guess = mimetypes.guess_type(urlsplit(url).path)[0] or ""
    return guess if is_media_type(guess) else "application/octet-stream"


def decompress(body: bytes, content_encoding: str, limit: int) -> bytes:
    """Undo a Content-Encoding. Names that are no compression, such as `utf-8` or `none`, are ignored."""
    for name in reversed(content_encoding.lower().replace(",", " ").split()[-_MOST_LAYERS:] if body else []):
        if name in ("gzip", "x-gzip"):
            body = _inflate(body, _GZIP, limit)
        elif name == "deflate":  # some servers leave out the zlib header
            wrapped = body[:1] and body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
            body = _inflate(body, _ZLIB if wrapped else _RAW_DEFLATE, limit)
        elif name == "br":
            body = _unbrotli(body, limit)
    return body


def unpack(body: bytes, limit: int) -> bytes:
    """The content of a `.gz` file, as sitemaps often are; any other body as it is."""
    return _inflate(body, _GZIP, limit) if body.startswith(GZIP_MAGIC) else body


def _damaged() -> FetchError:
    return FetchError("truncated", "The compressed body is damaged or cut short", host_down=True)


def _inflate(body: bytes, wbits: int, limit: int) -> bytes:
    parts: list[bytes] = []
    position = size = members = 0
    stream = zlib.decompressobj(wbits)
    while position < len(body):
        if stream.eof:  # a gzip file may hold several members; anything else after the end is padding
            if not body.startswith(GZIP_MAGIC, position):
                break
            if (members := members + 1) > _MOST_MEMBERS:
                raise _damaged()
            stream = zlib.decompressobj(wbits)
        step = body[position : position + _STEP_BYTES]
        try:
            parts.append(stream.decompress(step, limit + 1 - size))
        except zlib.error:
            raise _damaged() from None
        position += len(step) - len(stream.unused_data)
        size += len(parts[-1])
        if size > limit:
            raise too_large(limit)
    if not stream.eof:
        raise _damaged()
    return b"".join(parts)


def _unbrotli(body: bytes, limit: int) -> bytes:
    import brotli  # type: ignore[import-untyped]

    stream = brotli.Decompressor()
    try:
        data: bytes = stream.process(body, output_buffer_limit=limit + 1)
    except brotli.error:
        raise _damaged() from None
    if len(data) > limit:
        raise too_large(limit)
    if not stream.is_finished():
        raise _damaged()
    return data
