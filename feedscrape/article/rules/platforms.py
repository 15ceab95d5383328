"""Recognising the publishing platform behind a page."""

from feedscrape.markup.parsing import Element

_BY_META = {
    ("generator", "wordpress"): "fingerprint.wordpress.com",
    ("generator", "blogger"): "fingerprint.blogspot.com",
    ("al:ios:app_name", "medium"): "fingerprint.medium.com",
}


def platform_of(root: Element, html: str) -> str | None:
    """The made-up host under which ftr-site-config files the platform's rules."""
    for node in root.iter("meta", "link"):
        if node.tag == "link":
            if "substackcdn.com" in node.get("href", "") and node.get("rel") == "stylesheet":
                return "fingerprint.substack.com"
            continue
        name, value = node.get("name") or node.get("property") or "", node.get("content", "")
        if host := _BY_META.get((name.lower(), value.lower().partition(" ")[0].removesuffix(".com"))):
            return host
    return "fingerprint.ippen.media" if "de.ippen-digital.story.onlineId" in html else None
