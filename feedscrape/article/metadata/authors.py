"""Candidates for the authors: declared ones, elements marked as bylines, and "By..." near the headline."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from feedscrape.article import linked_data
from feedscrape.article.metadata.evidence import LONGEST_LINE, Evidence, line_of, plain
from feedscrape.article.metadata.names import LEAD_IN, names_in
from feedscrape.article.metadata.ranking import Candidate, band
from feedscrape.article.wording import words
from feedscrape.markup.addresses import host_of

_META = re.compile(r"author(?!.*(?:id|url|image|email|institution|affiliation|link|twitter))|creator$|^byl")
_CLASSES = (
    "author",
    "autor",
    "auteur",
    "byline",
    "by-line",
    "writer",
    "username",
    "user-name",
    "poster",
    "posted",
    "contributor",
    "signature",
    "creator",
)
_PROFILE = re.compile(
    r"/(?:authors?|autor(?:en|in|es|e)?|auteurs?|profiles?|by|staff|people|team|users?|u|members?|contributors?|writers?|journalists?)/.|/@|[?&]author="
)
_MOST_MARKED = 14
_TOGETHER = 25  # elements, within which names that are marked alike are co-authors
_MOST_AUTHORS = 30

Statement = tuple[list[str], set[str]]


def author_candidates(evidence: Evidence) -> list[Candidate[str]]:
    found: dict[frozenset[str], Candidate[str]] = {}
    counts: dict[frozenset[str], int] = {}
    for names, traits in (*_declared(evidence), *_shown(evidence)):
        text = ", ".join(list(dict.fromkeys(names))[:_MOST_AUTHORS])
        if key := frozenset(words(text)):
            known = found.setdefault(key, Candidate(text, _shape(names, text)))
            # Where a name first stands says the most; later mentions only add to the count.
            known.traits |= traits if "shown" not in known.traits else {t for t in traits if t.startswith("from")}
            counts[key] = counts.get(key, 0) + 1
    site = "".join(words(f"{evidence.meta.get('og:site_name', '')} {host_of(evidence.url)}"))
    first_shown = next((candidate for candidate in found.values() if "shown" in candidate.traits), None)
    for key, candidate in found.items():
        traits = candidate.traits
        traits.add(band("stated", counts[key], (2, 3, 4, 6)))
        if "".join(words(candidate.value)) in site:
            traits.add("is site")
        if candidate is first_shown:
            traits.add("first shown")
        if {"shown", "told"} <= traits:
            traits.add("shown and told")
        several = "names:0" not in traits
        for other, rival in found.items():
            if other < key:
                traits.add(f"holds {'told' if 'told' in rival.traits else 'shown'} {several}")
            elif key < other:
                traits.add(f"part of {'one' if 'names:0' in rival.traits else 'several'} {'told' in rival.traits}")
    return list(found.values())


def _shape(names: list[str], text: str) -> set[str]:
    parts = [name.split() for name in names]
    capitals = sum(word[0].isupper() for name in parts for word in name) / sum(map(len, parts))
    return {
        band("names", len(set(names)), (2, 3, 5)),
        band("longest", max(map(len, parts)), (2, 3, 4, 5)),
        band(f"shortest {len(parts) > 1}", min(map(len, parts)), (2, 3)),
        band("capitals", capitals, (0.01, 0.6, 0.99)),
        band("length", len(text), (3, 6)),
        *(f"word:{word}" for word in words(text)[:6]),
        *(f"has {mark}" for mark in ":.?!" if mark in text),
    }


def _declared(evidence: Evidence) -> Iterator[Statement]:
    by_id = {linked_data.text_of(thing, "@id"): thing for thing in evidence.things if "name" in thing}
    for thing in islice((thing for thing in evidence.things if thing.get("author") or thing.get("creator")), 2):
        people = [
            by_id.get(linked_data.text_of(person, "@id") or "none", person)
            if isinstance(person, dict) and "name" not in person
            else person
            for person in linked_data.as_list(thing.get("author") or thing.get("creator"))[:_MOST_AUTHORS]
        ]
        kinds = {f"ld {kind}" for person in people if isinstance(person, dict) for kind in linked_data.types(person)}
        yield (
            [name for person in people for name in _person(person)],
            {"told", f"ld rank {linked_data.rank(thing)}", *kinds},
        )
    by_tag: dict[str, list[str]] = {}
    for name, value in evidence.pairs:
        if (("author" in name or "creator" in name or "byl" in name) and _META.search(name)) or (
            name == "twitter:data1" and LEAD_IN.search(evidence.meta.get("twitter:label1", "")[:LONGEST_LINE])
        ):
            by_tag.setdefault(name, []).extend(_person(value))
    for name, names in islice(by_tag.items(), _MOST_MARKED):
        yield names, {"told", "meta", f"meta {name}"}


def _person(person: Any) -> list[str]:
    if isinstance(person, dict):
        name = person.get("name")
        person = ", ".join(filter(lambda part: isinstance(part, str), linked_data.as_list(name)))
    return names_in(plain(person[:LONGEST_LINE])) if isinstance(person, str) else []


def _shown(evidence: Evidence) -> Iterator[Statement]:
    start = evidence.headline or 0
    places = sorted(_marked(evidence).items(), key=lambda item: (item[0] < start - 40, abs(item[0] - start)))
    statements = [
        (place, names, traits | _wording(text))
        for place, traits in places[:_MOST_MARKED]
        if (
            names := names_in(
                text := line_of(evidence.nodes[place]) or evidence.nodes[place].get("content", "")[:LONGEST_LINE]
            )
        )
    ]
    statements += _introduced(evidence)
    groups: dict[tuple[Any, ...], list[tuple[int, list[str], set[str]]]] = {}
    for place, names, traits in statements:
        traits |= {"shown", *evidence.setting(place)}
        yield names, traits
        node = evidence.nodes[place]
        group = groups.setdefault((node.tag, node.get("class"), "from link" in traits), [])
        if not group or 0 < place - group[-1][0] < _TOGETHER:
            group.append((place, names, traits))
    for group in groups.values():
        together = list(dict.fromkeys(name for _, names, _ in group for name in names))
        if len(together) > len(group[0][1]):
            yield together, {"from group", *group[0][2]}


def _marked(evidence: Evidence) -> dict[int, set[str]]:
    marked = {place: {"from class"} for place in evidence.marked(*_CLASSES)}
    for place in sorted(marked)[:_MOST_MARKED]:
        # The name is often a link or a bold run within a longer byline.
        inner = next(evidence.nodes[place].iterdescendants("a", "strong", "b", "h3", "h4"), None)
        if inner is not None and inner in (near := evidence.nodes[place : place + _TOGETHER]):
            marked.setdefault(place + near.index(inner), set()).add("from inner")
    start = max(0, (evidence.headline or 0) - 30)
    for place, node in enumerate(evidence.nodes[start : start + 150], start):
        if node.tag == "a" and (node.get("rel") == "author" or _PROFILE.search(node.get("href", ""))):
            marked.setdefault(place, set()).add("from link")
        elif (
            "author" in node.get("itemprop", "")
            or "author" in (named := node.get("data-testid", "").lower())
            or "byline" in named
        ):
            marked.setdefault(place, set()).add("from microdata")
    return marked


def _wording(text: str) -> set[str]:
    lead = LEAD_IN.search(text)
    return {"from lead", *(f"lead:{word}" for word in words(lead[0]))} if lead else set()


def _introduced(evidence: Evidence) -> Iterator[tuple[int, list[str], set[str]]]:
    """Names after "By", whether in the same run of text or the next."""
    lines = list(evidence.lines_near_headline())
    for order, (place, text) in enumerate(lines):
        if len(text) < 100 and (lead := LEAD_IN.search(text)) and place != evidence.headline:
            rest = " ".join(text[lead.end() :].split())
            if not rest and order + 1 < len(lines):
                place, rest = lines[order + 1]
            if names := names_in(" ".join(rest.split())):
                yield place, names, {"from text", *_wording(text)}
