"""The addresses inside content: resolving them, and which are safe to publish."""

import re
from collections.abc import Callable

from feedscrape.markup.addresses import absolute
from feedscrape.markup.parsing import Element, printable

_ATTRIBUTES = {"a": ("href",), "video": ("src", "poster"), "object": ("data",)}
_ATTRIBUTES |= dict.fromkeys(("img", "iframe", "audio", "source", "track", "embed"), ("src",))
_ATTRIBUTES |= dict.fromkeys(("blockquote", "q", "ins", "del"), ("cite",))
# An address runs to the next space, so it may hold commas; only those at its end separate candidates.
_CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,|\s*([^,]*))")
LINK_SCHEMES = frozenset({"ftp", "gemini", "gopher", "magnet", "mailto", "tel"})  # besides the web's
_PLAIN_ADDRESS = re.compile(r"https?://[a-zA-Z0-9.-]+(?::\d+)?(?:[/?#][!#-;=?-\[\]_a-z~]*)?")
_PARTS = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):(?:(//)(?:[^/?#\\]*@)?)?(.*)", re.S)
_UNWRITABLE = re.compile(r'[\s"<>\\]')


def srcset_candidates(srcset: str) -> list[tuple[str, str]]:
    """The addresses of a `srcset`, each with its descriptor, such as "800w"."""
    return [(address, descriptor.strip()) for address, descriptor in _CANDIDATE.findall(srcset)]


def is_on_web(address: str) -> bool:
    return address.startswith(("http://", "https://"))


def resolved(address: str | None, base: str) -> str | None:
    """`absolute`, but quick for the many addresses that need no resolving."""
    return address.strip() if address and is_on_web(address) else absolute(address, base)


def rewrite_addresses(root: Element, rewrite: Callable[[str, str], str | None]) -> None:
    """Replace each address by `rewrite(tag, address)`; None removes it. A plain one on the web stays as it is."""
    for node in root.iter(*_ATTRIBUTES):
        tag = str(node.tag)
        for name in _ATTRIBUTES[tag]:
            if (address := node.get(name)) is not None and not _PLAIN_ADDRESS.fullmatch(address):
                _replace(node, name, address, rewrite(tag, address))
        if srcset := node.get("srcset"):
            candidates = ((rewrite(tag, address), size) for address, size in srcset_candidates(srcset))
            _replace(node, "srcset", srcset, ", ".join(f"{to} {size}".rstrip() for to, size in candidates if to))


def _replace(node: Element, name: str, old: str, new: str | None) -> None:
    if not new:
        del node.attrib[name]
    elif new != old:
        node.set(name, new)


def safe_address(address: str | None, *, local: bool = False, link: bool = False) -> str | None:
    """An absolute address as it may be published: of a harmless scheme, without user name or password.

    `local` admits `file:`; `link` admits schemes such as `mailto:`, which can be followed but not loaded.
    """
    if not address:
        return None
    if _PLAIN_ADDRESS.fullmatch(address):
        return address
    parts = _PARTS.fullmatch(re.sub("[\t\r\n]", "", printable(address)).strip())
    if not parts:
        return None
    scheme, slashes, rest = parts[1].lower(), parts[2] or "", parts[3]
    on_web = scheme in {"http", "https"} and slashes and rest[:1] not in "/?#\\"
    if not (on_web or (local and scheme == "file") or (link and scheme in LINK_SCHEMES)):
        return None
    rest = _UNWRITABLE.sub(lambda found: _escaped(found[0]), rest)
    return f"{scheme}:{slashes}{rest}"


def _escaped(character: str) -> str:
    """Browsers take a backslash for a slash, so it must not become part of the host."""
    return "/" if character == "\\" else "".join(f"%{byte:02X}" for byte in character.encode())
