"""Names for new sources: safe as files on any system, and in a feed's address."""

import re
import sys
import unicodedata
from collections.abc import Collection, Iterable
from itertools import count
from urllib.parse import unquote, urlsplit

from feedscrape.config.loader import RESERVED
from feedscrape.config.secrets import VARIABLE
from feedscrape.fetching.targets import is_literal
from feedscrape.markup.addresses import host_of, suffix_length

_LONGEST = 60  # bytes, which leaves room for the ending of a private feed's name
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)  # Windows has no such files
_PLAIN_WORDS = frozenset({"www", "feed", "feeds", "rss", "rss2", "atom", "xml", "json", "html", "php", "index"})


def slug(text: str) -> str:
    """Lower-case words joined by hyphens. Latin letters lose their accents; other scripts stay."""
    text = re.sub(r"(?<=[a-z])[\u0300-\u036f]+|['’]", "", unicodedata.normalize("NFKD", text).lower())
    text = unicodedata.normalize("NFC", re.sub("[\ufe00-\ufe0f]", "", text))
    encoding = sys.getfilesystemencoding()  # under an ASCII locale, no other letters can be in a file's name
    text = text.encode(encoding, "ignore").decode(encoding)
    words = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in text).split()
    return "-".join(words).encode()[:_LONGEST].decode(errors="ignore").rstrip("-")


def from_address(address: str) -> list[str]:
    """The site's name, then the same with its section. An IP address names nothing."""
    host = host_of(address)
    if is_literal(host) or host == "localhost":
        return []
    labels = [_unicode(label) for label in host.split(".")]
    labels = labels[: -suffix_length(labels)] or labels
    site = " ".join(label for label in labels if label not in _PLAIN_WORDS) or host
    path = VARIABLE.sub("", unquote(urlsplit(address).path))
    section = " ".join(word for word in re.split(r"[/.]", path) if word.lower() not in _PLAIN_WORDS)
    return [site, f"{site} {section}"]


def _unicode(label: str) -> str:
    try:
        return label.encode().decode("idna")
    except UnicodeError:
        return label


def free_name(wishes: Iterable[str], taken: Collection[str]) -> str:
    """The first wish that is free, or else the first with a number. `taken` is in lower case."""
    names = [name for name in map(slug, wishes) if name] or ["feed"]
    names = [f"{name}-feed" if RESERVED.fullmatch(name) or _DEVICE.fullmatch(name) else name for name in names]
    if free := next((name for name in names if name not in taken), None):
        return free
    return next(name for number in count(2) if (name := f"{names[0]}-{number}") not in taken)


def objection(name: str) -> str | None:
    """Why a name that the user chose cannot be a source's."""
    if RESERVED.fullmatch(name) or _DEVICE.fullmatch(name):
        return "it is reserved"
    if not name or name[0] in "_.-" or name != name.strip():
        return "it must begin with a letter or a digit"
    if re.search(r'[/\\:*?"<>|,]', name) or not name.isprintable():
        return 'it must not hold any of / \\ : * ? " < > | ,'
    return "it is too long" if len(name.encode()) > 3 * _LONGEST else None
