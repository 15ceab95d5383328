"""Emptying a page's scripts, styles, drawings, menus and footer before it is parsed.

They are over half of a typical page, and automatic extraction reads none of them. This is no tokenizer: a tag's name
may stand in an attribute or a title, so whatever is in doubt is left as it is, for the parser.
"""

import re

_START = re.compile(r"<(?:(script|style|svg|nav|footer)(?=[\s>])[^<>]*|!(?=--))")
_NEEDED = "h1|article|main|script[^<>]*ld.json"
# If the first of these is not the element's end tag, its start tag was only text, or it is nested or never closed.
_NEXT_TAG = {name: re.compile(f"</?(?i:{name})") for name in ("script", "style")}
_NEXT_TAG |= {name: re.compile(f"<(?i:/?{name}|{_NEEDED})") for name in ("svg", "nav", "footer")}
_NOT_THE_END = re.compile("<(?i:footer|/article|/main|/blockquote|/figure)")
_SHORTEST = 300  # characters of content; less is not worth it, and may be markup that a title quotes
_SHORTEST_FOOTER = 2000  # characters; a shorter one may be a post's, with its byline


def trimmed(html: str) -> str:
    parts: list[str] = []
    kept_from = position = 0
    while start := _START.search(html, position):
        name, inside = start[1], start.end()
        following = _NEXT_TAG[name].search(html, inside) if name else None
        position = html.find(f"</{name}>" if name else "-->", following.start() if following else inside)
        if position < 0:
            break
        if following and following.start() == position >= inside + _SHORTEST and _is_unread(start, position):
            parts += html[kept_from : start.start()], f"<{name}>"
            kept_from = position
    return "".join([*parts, html[kept_from:]])


def _is_unread(start: re.Match[str], end: int) -> bool:
    if start[1] == "footer":
        return end - start.end() >= _SHORTEST_FOOTER and not _NOT_THE_END.search(start.string, end)
    return "ld+json" not in start[0] and "math/tex" not in start[0]
