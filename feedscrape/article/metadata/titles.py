"""Candidates for the title: headings, and declared titles with and without the site's name."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from feedscrape.article import linked_data
from feedscrape.article.metadata.evidence import LONGEST_LINE, Evidence, line_of, plain, squeeze
from feedscrape.article.metadata.ranking import Candidate, band
from feedscrape.article.wording import overlap, same_words, words
from feedscrape.markup.parsing import Element, visible_text

_DECLARED = ("og:title", "twitter:title", "title", "dc.title", "citation_title", "parsely-title", "headline")
_MAIN_SOURCES = ("<title>", "og:title", "ld")
_SEPARATOR = re.compile(r" (?:[-–—·•»«›/~>]|::|--|//) | ?[|｜ㅣ] ?|(?<=[^\x00-\u2fff])[-_]+(?=\S)|: ")
_MOST_HEADINGS = 5
_MOST_LESSER = 12  # lesser headings and elements named as titles, looked at
_SHARES = (0.01, 0.3, 0.5, 0.7, 0.85, 0.999)
_ANCHOR_MARKS = " ¶§\u200b\uf0c1"  # what documentation sites append to a heading as its permalink
_LIKE = 0.4  # overlap with a declared title, from which a lesser heading is considered

Heading = tuple[set[str], Element]  # its words


def evident_title(evidence: Evidence, expected: str | None) -> tuple[str, Element] | None:
    """The headline, where the item or the page's own declaration says just the same."""
    stated = (expected, linked_data.text_of(evidence.article, "headline") or evidence.meta.get("og:title"))
    titles = [plain(title[:LONGEST_LINE]) for title in stated if title]
    for node in islice(evidence.root.iter("h1"), _MOST_HEADINGS):
        text = _heading_text(node)
        if any(same_words(text, title) for title in titles):
            squeezed = squeeze(text)
            if not any(squeezed.endswith(site) for site in evidence.site_names):
                return text, node
    return None


def title_candidates(evidence: Evidence) -> tuple[list[Candidate[str]], list[Heading]]:
    """The candidates, and the elements that may be the headline."""
    found: dict[tuple[str, ...], Candidate[str]] = {}

    def add(text: str, *traits: str) -> set[str]:
        if key := tuple(words(text)):
            found.setdefault(key, Candidate(text)).traits.update(traits)
        return set(key)

    declared = dict(_declared(evidence))
    said = {text: set(words(text)) for text in declared.values()}
    headings = [(add(text, "shown", *traits), node) for text, node, traits in _headings(evidence, [*said.values()])]
    for text in said:
        sources = [source for source, value in declared.items() if value == text]
        for part, traits in _parts(text, evidence):
            add(part, *traits, *(f"{source} {traits[0]}" for source in sources))

    others: dict[str, set[str]] = {name: said[declared[name]] for name in _MAIN_SOURCES if name in declared}
    others["address"] = set(words(unquote(evidence.url.split("/", 3)[-1])))
    tops = [heading for heading, node in headings if node.tag == "h1"]
    types = " ".join(linked_data.types(evidence.article))
    genre = "news" if "News" in types else "article" if linked_data.rank(evidence.article) == 0 else "page"
    longest = max(map(len, found), default=1)
    for key, candidate in found.items():
        side = "shown" if "shown" in candidate.traits else "told"
        compared = [
            *_agreement(candidate.traits, declared, genre, len(tops)),
            *_likeness(set(key), others, tops),
            *_form(candidate.value, key, evidence.site_names),
            band(f"{genre} longest", len(key) / longest, (0.4, 0.7, 0.999)),
        ]
        candidate.traits.update(f"{side} {trait}" for trait in compared)
    return list(found.values()), headings


def _agreement(traits: set[str], declared: dict[str, str], genre: str, top_headings: int) -> Iterator[str]:
    """Which sources agree on a candidate says more than each of them alone."""
    stated = [
        "whole" if f"{name} whole" in traits else "start" if f"{name} start" in traits else str(name in declared)
        for name in _MAIN_SOURCES
    ]
    yield f"{min(top_headings, 2)} {' '.join(stated)}"
    yield f"{genre} {' '.join(stated[1:])}"
    yield f"{genre} {stated[2]}"
    yield band("agreeing", sum(trait.endswith((" whole", " start")) for trait in traits), (1, 2, 3, 4))


def _likeness(own: set[str], others: dict[str, set[str]], tops: list[set[str]]) -> Iterator[str]:
    for name, other in others.items():
        yield band(f"like {name}", overlap(own, other), _SHARES)
    yield band("in address", len(own & others["address"]) / len(own), _SHARES)
    yield band("like h1", max((overlap(own, top) for top in tops), default=-1), (0, *_SHARES))
    if any(own < top for top in tops):
        yield "within h1"
    elif any(own > top for top in tops):
        yield "holds h1"


def _form(text: str, key: tuple[str, ...], sites: set[str]) -> Iterator[str]:
    yield band("words", len(key), (2, 3, 5, 9, 16, 25))
    yield from (f"has {mark}" for mark in ("|", " - ", " – ", ": ", "..", "…") if mark in text)
    squeezed = "".join(key)
    if any(site in squeezed for site in sites):
        yield "is site" if squeezed in sites else "has site"


def _declared(evidence: Evidence) -> Iterator[tuple[str, str]]:
    values = [(name, evidence.meta.get(name)) for name in _DECLARED]
    values.append(("ld", linked_data.text_of(evidence.article, "headline")))
    values.append(("ld name", linked_data.text_of(evidence.article, "name")))
    titles = (node for node in evidence.root.iter("title") if next(node.iterancestors("svg"), None) is None)
    values.append(("<title>", next((node.text for node in titles), None)))
    return ((source, text) for source, value in values if value and (text := plain(value[: 2 * LONGEST_LINE])))


def _heading_text(node: Element) -> str:
    text = line_of(node)
    if text and len(node):
        text = visible_text(node)
        if node[-1].text == "#":
            text = text.removesuffix("#")
    return text.strip(_ANCHOR_MARKS)


def _headings(evidence: Evidence, declared: list[set[str]]) -> Iterator[tuple[str, Element, list[str]]]:
    def likeness(text: str) -> float:
        own = set(words(text))
        return max((overlap(own, other) for other in declared), default=0)

    tops = [(text, node) for node in islice(evidence.root.iter("h1"), 20) if (text := _heading_text(node))]
    for order, (text, node) in enumerate(tops[:_MOST_HEADINGS]):
        traits = [f"h1 {min(order, 2)} of {min(len(tops), 3)}", *_heading_traits(node)]
        if len(node) and not same_words(spaced := line_of(node), text):
            yield spaced, node, [*traits, "spaced"]
            traits.append("run together")
        yield text, node, traits
        # A kicker or a subtitle often shares the heading with the headline.
        parts = [*map(line_of, node[:4]), node.text or "", node[-1].tail or ""] if len(node) else []
        for part in (" ".join(part.split()) for part in parts):
            if len(text) / 3 < len(part) < len(text) - 2:
                yield part, node, ["part of h1", band("part", len(part) / len(text), (0.5, 0.7))]
    if len(tops) == 1 and likeness(tops[0][0]) > _LIKE and len(words(tops[0][0])) > 3:
        return
    named = [evidence.nodes[place] for place in evidence.marked("title", "headline", "titel")[:_MOST_LESSER]]
    lesser = [*islice(evidence.root.iter("h2"), _MOST_LESSER), *islice(evidence.root.iter("h3"), 4), *named]
    for order, node in enumerate(dict.fromkeys(lesser)):
        if node.tag != "h1" and (text := line_of(node)) and (order < 2 or likeness(text) > _LIKE):
            yield _heading_text(node), node, [f"lesser {node.tag!s} {order == 0}", *_heading_traits(node)]


def _heading_traits(node: Element) -> list[str]:
    parent = node.getparent()
    traits = [f"within:{above.tag!s}" for above in node.iterancestors("article", "main", "header", "nav", "aside", "a")]
    for relation, part in (("own", node), ("above", node if parent is None else parent)):
        names = f"{part.get('class', '')} {part.get('id', '')} {part.get('itemprop', '')}"[:150].lower()
        traits += (f"{relation}:{name}" for name in re.findall("[a-z]{3,}", names))
    link = next(node.iter("a"), None)
    if link is not None:
        traits.append("links home" if link.get("href", "").rstrip("/").count("/") in (0, 2) else "links")
    return traits


def _parts(text: str, evidence: Evidence) -> Iterator[tuple[str, list[str]]]:
    """The whole, and what is left with leading or trailing segments cut off."""
    cuts = list(_SEPARATOR.finditer(text))[-4:]
    yield text, ["whole", *(["divisible"] if any(":" not in cut[0] for cut in cuts) else [])]
    for cut in cuts:
        before, after, mark = text[: cut.start()], text[cut.end() :], cut[0].strip()
        for kind, kept, lost in (("start", before, after), ("end", after, before)):
            is_site = evidence.is_site(lost)
            if is_site or 4 * len(kept) > len(text):
                traits = [kind, f"{kind} at {mark}", band(f"{kind} keeps", len(kept) / len(text), (0.3, 0.5, 0.7))]
                yield kept, [*traits, f"{kind} loses {'site' if is_site else 'other at ' + mark}"]
    if len(cuts) > 1:
        yield text[cuts[0].end() : cuts[1].start()], ["middle"]
