"""Candidates for the title: headings, and declared titles with and without the site's name."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from feedscrape.article import linked_data
from feedscrape.article.metadata.evidence import LONGEST_LINE, Evidence, line_of, plain
from feedscrape.article.metadata.ranking import Candidate, band
from feedscrape.article.wording import overlap, words
from feedscrape.markup.addresses import host_of
from feedscrape.markup.parsing import Element

_DECLARED = ("og:title", "twitter:title", "title", "dc.title", "citation_title", "parsely-title", "headline")
_SEPARATOR = re.compile(r"\s+(?:[-–—·•»«›/~>]|::|--|//)\s+|\s*[|｜ㅣ]\s*|(?<=[^\x00-\u2fff])[-_](?=\S)|:\s+")
_MOST_HEADINGS = 5
_MOST_LESSER = 12  # lesser headings and elements named as titles, looked at
_SHARES = (0.01, 0.3, 0.5, 0.7, 0.85, 0.999)
_ANCHOR_MARKS = " #¶§\u200b\uf0c1"

Key = tuple[str, ...]


def title_candidates(evidence: Evidence) -> tuple[list[Candidate[str]], list[tuple[set[str], Element]]]:
    """The candidates, and the words of each element that may be the headline."""
    found: dict[Key, Candidate[str]] = {}

    def add(text: str, *traits: str) -> None:
        if key := tuple(words(text)):
            found.setdefault(key, Candidate(text)).traits.update(traits)

    declared = dict(_declared(evidence))
    declared_words = {text: set(words(text)) for text in set(declared.values())}
    headings = []
    for text, node, traits in _headings(evidence, list(declared_words.values())):
        add(text, *traits)
        headings.append((set(words(text)), node))
    sites = _site_names(evidence)
    for text in dict.fromkeys(declared.values()):
        sources = [source for source, value in declared.items() if value == text]
        for part, traits in _parts(text, sites):
            add(part, *traits, *(f"{source} {traits[0]}" for source in sources))

    path = set(words(unquote(evidence.url.split("/", 3)[-1])))
    others = {name: declared_words[declared[name]] for name in ("<title>", "og:title", "ld") if name in declared}
    shown = [heading for heading, node in headings if node.tag == "h1"]
    for key, candidate in found.items():
        own, traits = set(key), candidate.traits
        side = "shown" if "shown" in traits else "told"
        traits.update(band(f"{side} like {name}", overlap(own, other), _SHARES) for name, other in others.items())
        traits.add(band(f"{side} words", len(key), (2, 3, 5, 9, 16, 25)))
        traits.add(band("in address", len(own & path) / len(own), _SHARES))
        traits.add(band("like address", overlap(own, path), _SHARES))
        if side == "told":
            traits.add(band("like h1", max((overlap(own, heading) for heading in shown), default=-1), (0, *_SHARES)))
        if any(site in (squeezed := "".join(key)) for site in sites):
            traits.add(f"{side} is site" if squeezed in sites else f"{side} has site")
        traits.update(f"{side} has {mark}" for mark in ("|", " - ", " – ", ": ") if mark in candidate.value)
        traits.add(band("agreeing", sum(trait.endswith((" whole", " start")) for trait in traits), (1, 2, 3, 4)) + side)
    return list(found.values()), headings


def _declared(evidence: Evidence) -> Iterator[tuple[str, str]]:
    values = [(name, evidence.meta.get(name)) for name in _DECLARED]
    for thing in evidence.things[:1]:
        if linked_data.rank(thing) < 2:
            values.append(("ld", linked_data.text_of(thing, "headline")))
            values.append(("ld name", linked_data.text_of(thing, "name")))
    titles = (node for node in evidence.root.iter("title") if next(node.iterancestors("svg"), None) is None)
    values.append(("<title>", next((node.text for node in titles), None)))
    return ((source, text) for source, value in values if value and (text := plain(value[: 2 * LONGEST_LINE])))


def _headings(evidence: Evidence, declared: list[set[str]]) -> Iterator[tuple[str, Element, list[str]]]:
    tops = [(text, node) for node in islice(evidence.root.iter("h1"), 20) if (text := line_of(node))]
    fitting = False
    for order, (text, node) in enumerate(tops[:_MOST_HEADINGS]):
        fitting |= any(overlap(set(words(text)), other) > 0.6 for other in declared)
        traits = ["shown", f"h1 {min(order, 2)} of {min(len(tops), 3)}", *_heading_traits(node)]
        yield text.strip(_ANCHOR_MARKS), node, traits
        # A kicker or a subtitle often shares the heading with the headline.
        for part in (
            *(line_of(child) for child in node[:4]),
            node.text or "",
            node[-1].tail or "" if len(node) else "",
        ):
            if len(text) / 3 < len(part := " ".join(part.split())) < len(text) - 2:
                yield part, node, ["shown", "part of h1"]
    if fitting and len(tops) == 1:
        return
    named = (evidence.nodes[place] for place in evidence.marked("title", "headline")[:_MOST_LESSER])
    for order, node in enumerate(
        (*islice(evidence.root.iter("h2"), _MOST_LESSER), *islice(evidence.root.iter("h3"), 4), *named)
    ):
        if node.tag != "h1" and (text := line_of(node)):
            own = set(words(text))
            if order == 0 or any(overlap(own, other) > 0.4 for other in declared):
                yield text.strip(_ANCHOR_MARKS), node, ["shown", f"lesser {node.tag!s}", *_heading_traits(node)]


def _heading_traits(node: Element) -> list[str]:
    names = f"{node.get('class', '')} {node.get('id', '')} {node.get('itemprop', '')}"[:200].lower()
    traits = [f"own:{part}" for part in re.findall("[a-z]{3,}", names)]
    traits += (
        f"within:{above.tag!s}" for above in node.iterancestors("article", "main", "header", "nav", "aside", "a")
    )
    link = node.find(".//a")
    if link is not None:
        traits.append("links home" if link.get("href", "").rstrip("/").count("/") in (0, 2) else "links")
    return traits


def _site_names(evidence: Evidence) -> set[str]:
    """Each in lower case, with nothing between its words."""
    host = host_of(evidence.url).removeprefix("www.")
    names = [host, *host.split(".")[-2:-1], *host.split(".")[:1]]
    names += (evidence.meta.get(name, "") for name in ("og:site_name", "application-name"))
    for thing in evidence.things:
        if {"WebSite", "Organization", "NewsMediaOrganization"}.intersection(linked_data.types(thing)):
            names.append(linked_data.text_of(thing, "name"))
    return {squeezed for name in names[:10] if len(squeezed := "".join(words(name[:LONGEST_LINE]))) > 2}


def _parts(text: str, sites: set[str]) -> Iterator[tuple[str, list[str]]]:
    """The whole, and what is left with leading or trailing segments cut off."""
    cuts = list(_SEPARATOR.finditer(text))[-4:]
    yield text, ["whole", *(["divisible"] if any(":" not in cut[0] for cut in cuts) else [])]
    for cut in cuts:
        before, after, mark = text[: cut.start()], text[cut.end() :], cut[0].strip()
        for kind, kept, lost in (("start", before, after), ("end", after, before)):
            squeezed = "".join(words(lost))
            is_site = any(site in squeezed or (len(squeezed) > 3 and squeezed in site) for site in sites)
            traits = [kind, f"{kind} at {mark}", band(f"{kind} keeps", len(kept) / len(text), (0.3, 0.5, 0.7))]
            yield kept, [*traits, f"{kind} loses {'site' if is_site else 'other at ' + mark}"]
    if len(cuts) > 1:
        yield text[cuts[0].end() : cuts[1].start()], ["middle"]
