"""What a page declares in its `meta` tags."""

from feedscrape.markup.parsing import Element


def meta_pairs(root: Element) -> list[tuple[str, str]]:
    """Each tag's name, in lower case, and its value."""
    pairs = []
    for node in root.iter("meta"):
        name = node.get("property") or node.get("name") or node.get("itemprop")
        if name and (value := node.get("content") or node.get("value")):
            pairs.append((name.lower(), value))
    return pairs


def meta_tags(root: Element) -> dict[str, str]:
    """The first value of each name."""
    return dict(reversed(meta_pairs(root)))
