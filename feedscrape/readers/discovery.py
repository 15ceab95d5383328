"""The feeds that a page advertises."""

import re

from feedscrape.items import Page
from feedscrape.markup.addresses import base_of, destination
from feedscrape.markup.parsing import Element, decode, parse_html, visible_text

_FEED_TYPE = re.compile(r"(?:rss|atom|rdf)\+xml|feed\+json")
_FEED_NAME = re.compile(r"\b(?:rss|atom|feed)\b", re.I)
_FEED_ADDRESS = re.compile(
    r"(?:/(?:feed|rss2?|atom)(?:\.\w+)?|\.(?:rss|atom)|[?&](?:feed|format)=(?:rss2?|atom))/?$", re.I
)
_COMMENTS = re.compile(r"\bcomments?\b", re.I)


def advertised_feeds(page: Page) -> list[str]:
    """Addresses, likeliest first: those in the head, then visible links; comment feeds come last."""
    return feeds_in(parse_html(decode(page)), page.url)


def feeds_in(root: Element, url: str) -> list[str]:
    base = base_of(root, url)
    links = [link for link in root.iter("link") if _is_declared(link)] + [a for a in root.iter("a") if _is_shown(a)]
    links.sort(key=lambda link: bool(_COMMENTS.search(f"{link.get('title', '')} {link.get('href')}")))
    addresses = (re.sub(r"^feed:(?://)?(?:https?://)?", _scheme, link.get("href", "").strip()) for link in links)
    return list(dict.fromkeys(filter(None, (destination(address, base) for address in addresses))))


def _scheme(prefix: re.Match[str]) -> str:
    return "https://" if "https" in prefix[0] else "http://"


def _is_declared(link: Element) -> bool:
    kind = link.get("type", "").lower()
    if {"alternate", "feed"}.isdisjoint(link.get("rel", "").lower().split()):
        return False
    vague = kind in ("application/json", "application/xml", "text/xml")
    return bool(_FEED_TYPE.search(kind) or (vague and _FEED_NAME.search(f"{link.get('title')} {link.get('href')}")))


def _is_shown(anchor: Element) -> bool:
    address = anchor.get("href", "")
    if _FEED_ADDRESS.search(address) or _FEED_TYPE.search(anchor.get("type", "")):
        return True
    return address.endswith(".xml") and bool(_FEED_NAME.search(f"{address} {visible_text(anchor)}"))
