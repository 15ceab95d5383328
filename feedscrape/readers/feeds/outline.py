"""One pass over the text of an XML feed, which readies it for feedparser.

feedparser reads broken feeds well, but it cannot say which entry was cut off, takes ids for addresses, expands
entities, and blends iTunes and Media RSS elements into other fields, which is also most of its work on a podcast.
A tree would not do here, because what a parser recovers from a broken feed loses entries.
"""

import re
from dataclasses import dataclass, field
from html import escape
from html.entities import html5

from feedscrape.markup.extensions import NAMESPACES
from feedscrape.markup.parsing import printable

# Plain elements with these names are what feedparser finds in place of an id, and of a run of extension elements.
OWN_ID, PERMALINK, LIFTED = "ownid", "ownpermalink", "lifted"

_CDATA_OR_COMMENT = r"<!\[CDATA\[(?:[^\]]++|\](?!\]>))*+|<!--.*?(?:-->|\Z)"
_ATTRIBUTES = r"""(?:[^<>"'/]++|"[^"<]*+"|'[^'<]*+'|["']|/(?!>))*+"""
_FIRST_TAG = re.compile(rf"{_CDATA_OR_COMMENT}|<!ENTITY[^>]*|<((?:[\w.-]++:)?+([\w.-]++))({_ATTRIBUTES})", re.S)
# PHP's warnings, or the start of a page template, may come before the feed itself.
_SERVER_NOISE = frozenset({"br", "b", "p", "pre", "script", "html", "body"})
_UNUSUAL_REFERENCE = "&(?!(?:amp|lt|gt|quot|apos);)"
_AMPERSAND = re.compile(rf"{_CDATA_OR_COMMENT}|{_UNUSUAL_REFERENCE}(#\d{{1,7}};|#[xX][\da-fA-F]{{1,6}};|\w+;)?", re.S)
_DECLARATION = re.compile(r"""xmlns:([\w.-]+)\s*=\s*["']([^"'<>]*)""")
_NAMESPACE_MARKS = {"itunes.com/dtds/podcast": "itunes", "podcastindex": "podcast"}
_NAMESPACE_MARKS |= {"yahoo.com/mrss": "media", "rssboard.org/media-rss": "media"}
_ESSENTIALS = (
    "</title>",
    "</link>|<link [^<>]*/>",
    "</own(?:id|permalink)>",
    "</(?:pubDate|published|updated)>",
    "</(?:description|summary)>",
)
_NO_PERMALINK = re.compile(r"""ispermalink\s*=\s*["']false""", re.I)


@dataclass(slots=True)
class Outline:
    xml: str = ""  # from the root element on, so that no entity is declared
    runs: list[str] = field(default_factory=list)  # the extension elements that `<liftedN/>` stands for
    entries: int = 0
    cut_off: bool = False  # the text ends early; no unfinished element is in `xml`


def find_root(text: str) -> re.Match[str] | None:
    """The start tag of the root element, if it is a feed's."""
    for tag in _FIRST_TAG.finditer(text):
        name = (tag[2] or "").lower()
        if not name or name in _SERVER_NOISE:
            continue
        is_atom = name == "feed" and ("atom" in tag[3].lower() or "<entry" in text)
        is_rdf = name == "rdf" and ("purl.org/rss/1.0" in text or "netscape.com/rdf" in text)
        return tag if name == "rss" or is_atom or is_rdf else None
    return None


def outline(text: str) -> Outline:
    text = printable(text.replace("\x0b", " ").replace("\x0c", " "))
    root = find_root(text)
    if root is None:
        return Outline()
    text = text[root.start() :]
    if re.search(_UNUSUAL_REFERENCE, text):
        text = _AMPERSAND.sub(_mend_reference, text)
    return _Scan(text, root[1]).run()


def _mend_reference(match: re.Match[str]) -> str:
    """Spell `&nbsp;` and a bare `&` as XML needs them. An entity of the feed's own making stays as text."""
    if match[0][0] == "<":
        return match[0]
    name = match[1] or ""
    if not name.startswith("#"):
        return escape(html5.get(name) or match[0], quote=False)
    code = int(name[2:-1], 16) if name[1] in "xX" else int(name[1:-1])
    if 0xD800 <= code <= 0xDFFF or code > 0x10FFFF:
        return ""
    return f"&#{code};" if printable(chr(code)) else ""


def _extension_prefixes(text: str) -> dict[str, str]:
    """The feed's own prefixes for the extensions, with the usual ones. Feeds misspell the addresses, or omit them."""
    prefixes = {prefix: prefix for prefix in NAMESPACES}
    for prefix, address in set(_DECLARATION.findall(text)):
        for mark, usual in _NAMESPACE_MARKS.items():
            if mark in address.lower():
                prefixes[prefix] = usual
    return prefixes


def _whole_part(entry: str) -> str:
    """The finished elements of an entry that breaks off, if they include all that it needs to be published."""
    start = re.search(r"<(item|entry)[\s>]", entry)
    ends = [re.compile(essential).search(entry, start.end()) for essential in _ESSENTIALS] if start else []
    if not start or not all(ends):
        return ""
    part = entry[: max(end.end() for end in ends if end)]
    return f"{part}</{start[1]}>" if part.count("<![CDATA[") == part.count("]]>") else ""


class _Scan:
    def __init__(self, text: str, root: str) -> None:
        self.text = text
        self.root = root
        self.prefixes = _extension_prefixes(text)
        self.runs: list[list[str]] = []
        self.kept: list[str] = []
        self.position = 0  # everything before this has been dealt with
        self.open: list[str] = []  # the extension elements that have begun and not ended
        self.in_run = False
        self.id_tag = ""

    def run(self) -> Outline:
        own = re.escape(self.root[: self.root.find(":") + 1])
        tags = re.compile(
            rf"{_CDATA_OR_COMMENT}|<(?P<end>/)?(?P<name>(?P<entry>(?i:item)|(?:{own})?entry)|(?P<id>guid|(?:{own})?id)"
            rf"|{re.escape(self.root)}|channel|(?P<prefix>[\w.-]++):(?P<local>[\w.-]++))"
            rf"(?=[\s/>])(?P<attributes>{_ATTRIBUTES})(?P<empty>/)?>",
            re.S,
        )
        entries, whole, in_entry, closed = 0, 0, False, False
        for tag in tags.finditer(self.text):
            if not tag["name"]:
                continue
            if tag["prefix"] in self.prefixes:
                self._lift(tag)
            elif tag["id"] and not self.open:
                self._rename_id(tag)
            elif tag["entry"] and tag["empty"]:  # inside another entry, it would split that in two
                self._keep_through(tag.start())
                self.position = tag.end()
            elif tag["entry"] or tag["name"] in {self.root, "channel"}:
                self._keep_through(tag.end())
                if tag["entry"]:
                    in_entry = not tag["end"]
                    entries += in_entry
                    whole = whole if in_entry else len(self.kept)
                elif tag["name"] == self.root and (tag["end"] or tag["empty"]):
                    closed = True
                    break  # what follows is a cache's or a host's addition
                elif tag["end"] and self.root.lower() == "rss":
                    closed = True
        self.kept.append("" if closed else self.text[self.position :])
        runs = ["".join(run) for run in self.runs]
        if closed:
            return Outline("".join(self.kept), runs, entries)
        last = _whole_part("".join(self.kept[whole:])) if in_entry else ""
        return Outline("".join(self.kept[:whole]) + last, runs, entries - (in_entry and not last), cut_off=True)

    def _keep_through(self, end: int) -> None:
        if self.open:  # never closed, so where it ends is unknown
            self.runs[-1].clear()
            self.open.clear()
        self.kept.append(self.text[self.position : end])
        self.position, self.in_run = end, False

    def _rename_id(self, tag: re.Match[str]) -> None:
        self._keep_through(tag.start())
        if not tag["end"]:
            self.id_tag = OWN_ID if _NO_PERMALINK.search(tag["attributes"]) else PERMALINK
        self.kept.append("" if tag["empty"] else f"<{tag['end'] or ''}{self.id_tag or OWN_ID}>")
        self.position = tag.end()

    def _lift(self, tag: re.Match[str]) -> None:
        between = self.text[self.position : tag.start()]
        if self.open:
            self.runs[-1].append(between)
        elif not self.in_run or between.strip():
            self.kept.append(f"{between}<{LIFTED}{len(self.runs)}/>")
            self.runs.append([])
        self.position, self.in_run = tag.end(), True
        name = f"{self.prefixes[tag['prefix']]}:{tag['local']}"
        if not tag["end"]:
            attributes = re.sub(r"""xmlns(?::[\w.-]+)?\s*=\s*(?:"[^"]*"|'[^']*')""", "", tag["attributes"])
            self.runs[-1].append(f"<{name}{attributes}{tag['empty'] or ''}>")
            if not tag["empty"]:
                self.open.append(name)
        elif self.open:
            self.runs[-1].append(f"</{self.open.pop()}>")
