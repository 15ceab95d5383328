"""Taking a page's scripts, styles, drawings, menus and footer out before it is decoded and parsed.

They are over half of a typical page, and automatic extraction reads none of them. One pattern finds them all, since
Python would spend more on each small one than the parser does. It is no tokenizer: a tag's name may stand in an
attribute, and an end tag may be missing, so whatever is in doubt is left as it is, for the parser. Pages
in UTF-16 match nothing, and stay whole.
"""

import re

_SMALLEST_PAGE = 20_000  # bytes; a smaller one may be a challenge that only its scripts give away
_SHORTEST_FOOTER = 1500  # bytes; a shorter one may be a post's, with its byline
_NEEDED = "h1|article|main|H1|ARTICLE|MAIN|script[^<>]*ld.json"
_PLAIN_TAG_END = """(?>(?:[^<>"']++|"[^<>"]*+"|'[^<>']*+')*)>"""  # with no "<" or ">" in an attribute


def _up_to(tags: str) -> str:
    """A pattern for all that precedes the first of these tags. `*+` on a group is faulty before Python 3.11.5."""
    return f"[^<]*+(?>(?:<(?!{tags})[^<]*+)*)"


def _rest_of(name: str, *, holds_tags: bool = False) -> str:
    """If the next tag of an element's name is not its end tag, it is nested or never closed, or was only text."""
    stops = f"/{name}|{name}|/{name.upper()}|{name.upper()}|{_NEEDED}" if holds_tags else f"/?(?i:{name})"
    return rf"(?=[\s>]){_up_to(stops)}</{name}>"


# `[^>]*` is several times quicker than `[^<>]*`, but must follow a test that the tag ends, or it could read on and on.
_UNREAD = (
    rf"script(?={_PLAIN_TAG_END})(?![^>]*ld\+json)(?![^>]*math/tex){_rest_of('script')}",
    f"style{_rest_of('style')}",
    *(name + _rest_of(name, holds_tags=True) for name in ("svg", "nav", "select")),
    "link (?=[^<]*>)(?![^>]*substack)[^>]*href=[^>]*+(?<=[\"'/])>",  # that one tells the platform
)
# What these hold is text, whatever it looks like.
_VERBATIM = (
    "!--[^-]*+(?>(?:-(?!->)[^-]*+)*)",
    f"script{_up_to('/script')}",
    f"title{_rest_of('title')}",
    'meta (?![^<]*>)[^<]*+<[^"]*+',
)
_PARTS = re.compile(f"<(?=[!lmnst])(?:{'|'.join(_UNREAD)}|({'|'.join(_VERBATIM)}))".encode())
_FOOTER = re.compile(f"<footer{_rest_of('footer', holds_tags=True)}".encode())
_NOT_THE_END = re.compile(b"</(?i:article|main|blockquote|figure)")


def trimmed(html: bytes) -> bytes:
    if len(html) < _SMALLEST_PAGE:
        return html
    parts = _PARTS.split(html)
    parts[1::2] = [b"<" + verbatim if verbatim else b"" for verbatim in parts[1::2]]
    return _without_footer(b"".join(parts))


def _without_footer(html: bytes) -> bytes:
    footer = _FOOTER.match(html, html.rfind(b"<footer"))
    if not footer or len(footer[0]) < _SHORTEST_FOOTER or _NOT_THE_END.search(html, footer.end()):
        return html
    return html[: footer.start()] + html[footer.end() :]
