"""Recognising the publishing platform behind a page."""

from feedscrape.article.declared import Declared
from feedscrape.markup.parsing import Element

_BY_META = {
    ("generator", "wordpress"): "fingerprint.wordpress.com",
    ("generator", "blogger"): "fingerprint.blogspot.com",
    ("al:ios:app_name", "medium"): "fingerprint.medium.com",
}
_NAMES = {name for name, _ in _BY_META}


def platform_of(root: Element, declared: Declared, html: bytes) -> str | None:
    """The made-up host under which ftr-site-config files the platform's rules."""
    for name, value in declared.pairs:
        if name in _NAMES and (host := _BY_META.get((name, value.lower().partition(" ")[0].removesuffix(".com")))):
            return host
    if any("substackcdn.com" in link.get("href", "") and link.get("rel") == "stylesheet" for link in root.iter("link")):
        return "fingerprint.substack.com"
    return "fingerprint.ippen.media" if b"de.ippen-digital.story.onlineId" in html else None
