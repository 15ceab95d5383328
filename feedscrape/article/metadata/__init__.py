"""An article's title, authors, date, lead image and excerpt."""

from feedscrape.items import Article, Hints
from feedscrape.markup.addresses import absolute
from feedscrape.markup.parsing import Element, visible_text


def read_metadata(root: Element, url: str, hints: Hints, *, json_ld: bool = True) -> Article:
    """What the page says about its article. The tree is left as it is."""
    meta = {node.get("property") or node.get("name"): node.get("content") for node in root.iter("meta")}
    heading = next(root.iter("h1"), None)
    return Article(
        title=(heading is not None and visible_text(heading)) or meta.get("og:title") or root.findtext(".//title"),
        author=meta.get("author"),
        summary=meta.get("og:description") or meta.get("description"),
        image=absolute(meta.get("og:image"), url),
    )
