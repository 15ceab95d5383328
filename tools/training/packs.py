"""Reading the corpus: tars that hold `ID.html` and `ID.json`, the page's truth."""

import json
import tarfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

from w3lib.encoding import html_to_unicode

from feedscrape.markup.addresses import host_of, suffix_length

PACKS = ("articles/mixed", "articles/news", "articles/segments", "articles/media", "css-parsers")


@dataclass(frozen=True)
class Sample:
    pack: str
    id: str
    html: str
    truth: dict[str, Any]

    @property
    def url(self) -> str:
        return str(self.truth["url"])

    @property
    def site(self) -> str:
        """The host without its subdomains, which share templates. Pages with no real address stand alone."""
        parts = host_of(self.url).split(".")
        if len(parts) < 2:
            return self.id.split("-")[0]
        return ".".join(parts[-suffix_length(parts) - 1 :])


def fold_of(site: str, folds: int, salt: str) -> int:
    return crc32(f"{salt} {site}".encode()) // 7 % folds


def read_corpus(folder: Path) -> list[Sample]:
    return [sample for pack in PACKS for sample in _read_pack(folder / f"{pack}.tar.xz")]


def _read_pack(path: Path) -> list[Sample]:
    with tarfile.open(path, "r|*") as tar:
        files = {member.name: file.read() for member in tar if (file := tar.extractfile(member))}
    names = sorted(name.removesuffix(".html") for name in files if name.endswith(".html"))
    pack = path.name.removesuffix(".tar.xz")
    return [Sample(pack, name, _decode(files[f"{name}.html"]), json.loads(files[f"{name}.json"])) for name in names]


def _decode(body: bytes) -> str:
    # Many pages were saved as UTF-8 with their old charset tag left in.
    try:
        return body.decode("utf-8-sig")
    except UnicodeDecodeError:
        return html_to_unicode(None, body, default_encoding="cp1252")[1]
