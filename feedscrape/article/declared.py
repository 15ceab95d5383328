"""What a page declares about itself, in its `meta` tags and its JSON-LD."""

from dataclasses import dataclass

from feedscrape.article import linked_data
from feedscrape.markup.parsing import Element


@dataclass(frozen=True, slots=True)
class Declared:
    pairs: list[tuple[str, str]]  # each tag's name, in lower case, and its value
    meta: dict[str, str]  # the first value of each name
    things: list[linked_data.Thing]


def read_declared(root: Element) -> Declared:
    pairs, scripts = [], []
    for node in root.iter("meta", "script"):
        if node.tag == "script":
            scripts.append(node)
        elif (name := node.get("property") or node.get("name") or node.get("itemprop")) and (
            value := node.get("content") or node.get("value")
        ):
            pairs.append((name.lower(), value))
    return Declared(pairs, dict(reversed(pairs)), linked_data.things(scripts))
