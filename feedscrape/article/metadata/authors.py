"""Candidates for the authors: declared ones, elements marked as bylines, and names near the headline."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from feedscrape.article import linked_data
from feedscrape.article.linked_data import Thing
from feedscrape.article.metadata.evidence import LONGEST_LINE, Evidence, line_of, plain
from feedscrape.article.metadata.names import LEAD_IN, looks_personal, may_introduce, names_in
from feedscrape.article.metadata.ranking import Candidate, band
from feedscrape.article.wording import words
from feedscrape.markup.parsing import Element

_META = re.compile(r"author(?!.*(?:id|url|image|email|institution|affiliation|link|twitter))|creator$|^byl")
_CLASSES = ("author", "autor", "auteur", "byline", "by-line", "writer", "username", "user-name", "poster", "posted")
_PROFILE = re.compile(
    r"/(?:authors?|autor(?:en|in|es|e)?|auteurs?|profiles?|by|staff|people|team|users?|u|members?|contributors?"
    r"|writers?|journalists?)[/.].|/@|[?&]author="
)
_DATED = re.compile(r"20\d\d|min")
_JOINERS = frozenset({",", "&", "/", "and", ", and", "und", "et", "y", "e", "en", "och", "og"})
_MOST_MARKED = 10
_MOST_BARE = 3  # lines that only look like a name
_TOGETHER = 25  # elements, within which names that are marked alike are co-authors
_MOST_AUTHORS = 30

Statement = tuple[list[str], set[str]]  # names, traits
Sighting = tuple[int, list[str], set[str]]  # a place too


def evident_authors(evidence: Evidence) -> str | None:
    """The people whom the page declares as its article's authors, where what it shows would hardly overrule that."""
    linked, traits = _linked(evidence, evidence.article)
    tagged = _person(evidence.meta.get("author"))
    if linked:
        names = " ".join(linked)
        is_account = names.isascii() and " " not in names  # such as "admin"
        is_evident = linked == tagged or not (is_account or "ld Organization" in traits or evidence.is_site(names))
    else:
        is_evident = (
            len(tagged) == 1
            and looks_personal(tagged[0])
            and tagged[0].count(" ") < 3
            and not evidence.is_site(tagged[0])
        )
    return _listed(linked or tagged) if is_evident else None


def author_candidates(evidence: Evidence) -> list[Candidate[str]]:
    found: dict[frozenset[str], Candidate[str]] = {}
    counts: Counter[frozenset[str]] = Counter()
    for names, traits in (*_declared(evidence), *_shown(evidence)):
        text = _listed(names)
        if key := frozenset(words(text)):
            if key not in found:
                found[key] = Candidate(text, _shape(names, evidence))
            known = found[key].traits
            # Where a name first stands says the most; of later mentions, only their kind counts.
            known |= {trait for trait in traits if trait.startswith("from")} if "shown" in known else traits
            counts[key] += 1
    first_shown = next((candidate for candidate in found.values() if "shown" in candidate.traits), None)
    title = set(words("" if evidence.heading is None else line_of(evidence.heading)))
    for key, candidate in found.items():
        traits = candidate.traits
        traits.add(band("stated", counts[key], (2, 3, 4, 6)))
        traits.add(f"{'shown' in traits} {'told' in traits} {'personal' in traits} {candidate is first_shown}")
        if key <= title:
            traits.add("in title")
        for other, rival in found.items():
            if other < key:
                traits.add(f"holds {'told' in rival.traits} {'names:0' in traits} {'personal' in traits}")
            elif key < other:
                traits.add(f"part of {'told' in rival.traits} {'names:0' in rival.traits} {'personal' in rival.traits}")
    return list(found.values())


def _listed(names: list[str]) -> str:
    return ", ".join(islice(dict.fromkeys(names), _MOST_AUTHORS))


def _shape(names: list[str], evidence: Evidence) -> set[str]:
    text, parts = " ".join(names), [name.split() for name in names]
    capitals = sum(word[0].isupper() for name in parts for word in name) / sum(map(len, parts))
    return {
        band("names", len(set(names)), (2, 3, 5)),
        band("longest", max(map(len, parts)), (2, 3, 4, 5)),
        band(f"shortest {len(parts) > 1}", min(map(len, parts)), (2, 3)),
        band("capitals", capitals, (0.01, 0.6, 0.99)),
        band("length", len(text), (3, 6)),
        "personal" if all(map(looks_personal, names)) else "impersonal",
        "is site" if evidence.is_site(text) else "not site",
        *(f"word:{word}" for word in words(text)[:6]),
        *(f"has {mark}" for mark in ":.?!" if mark in text),
    }


def _declared(evidence: Evidence) -> Iterator[Statement]:
    for thing in islice((thing for thing in evidence.things if thing.get("author") or thing.get("creator")), 2):
        yield _linked(evidence, thing)
    by_tag: dict[str, list[str]] = {}
    labelled = may_introduce(evidence.meta.get("twitter:label1", ""))
    for name, value in evidence.pairs:
        if _META.search(name) or (labelled and name == "twitter:data1"):
            # Scholarly pages give each author a tag, surname first.
            stated = " ".join(reversed(value.split(", ", 1))) if name == "citation_author" else value
            by_tag.setdefault(name, []).extend(_person(stated))
    for name, names in islice(by_tag.items(), _MOST_MARKED):
        yield from _readings(names, {"told", "meta", f"meta {name}"})


def _linked(evidence: Evidence, thing: Thing) -> Statement:
    names: list[str] = []
    traits = {"told", f"ld rank {linked_data.rank(thing)}"}
    for person in linked_data.as_list(thing.get("author") or thing.get("creator"))[:_MOST_AUTHORS]:
        if isinstance(person, dict):
            if "name" not in person and "@id" in person:
                described = (other for other in evidence.things if other.get("@id") == person["@id"])
                person = next(described, person)
            traits.update(f"ld {kind}" for kind in linked_data.types(person))
            person = person.get("name")
        names += (name for value in linked_data.as_list(person)[:_MOST_AUTHORS] for name in _person(value))
    return names, traits


def _person(value: Any) -> list[str]:
    return names_in(plain(value[:LONGEST_LINE])) if isinstance(value, str) else []


def _readings(names: list[str], traits: set[str]) -> Iterator[Statement]:
    """What follows the last person may be an employer or a town rather than an author."""
    yield names, traits
    if 1 < len(names) <= 3:
        yield names[:-1], {"last left out", *traits}


def _shown(evidence: Evidence) -> Iterator[Statement]:
    marked = _marked(evidence)
    sightings = []
    for place in sorted(marked, key=evidence.remoteness)[:_MOST_MARKED]:
        node = evidence.nodes[place]
        text = line_of(node) or node.get("content", "")[:LONGEST_LINE]
        if names := names_in(text):
            sightings.append((place, names + _co_authors(node), marked[place] | _wording(text)))
    sightings += _introduced(evidence)
    sightings += islice(_bare(evidence), _MOST_BARE)

    groups: dict[tuple[Any, ...], list[Sighting]] = {}
    settings: dict[tuple[str, ...], set[str]] = {}
    for place, names, traits in sightings:
        if tuple(names) not in settings:
            settings[tuple(names)] = evidence.setting(place)
        traits |= {"shown", *settings[tuple(names)]}
        yield from _readings(names, traits)
        node = evidence.nodes[place]
        group = groups.setdefault((node.tag, node.get("class"), "from link" in traits, "from bare" in traits), [])
        if not group or 0 < place - group[-1][0] < _TOGETHER:
            group.append((place, names, traits))
    for group in groups.values():
        together = list(dict.fromkeys(name for _, names, _ in group for name in names))
        if len(together) > len(group[0][1]) and "from bare" not in group[0][2]:
            yield together, {"from group", *group[0][2]}


def _co_authors(node: Element) -> list[str]:
    """The names in the like links that follow a link, with only a comma or an "and" before each."""
    names: list[str] = []
    previous = node
    for other in islice(node.itersiblings(), _MOST_AUTHORS if node.tag == "a" else 0):
        alike = all(other.get(name) == node.get(name) for name in ("class", "rel"))
        between = (previous.tail or "").strip()
        if not (other.tag == "a" and alike and (between in _JOINERS or (not between and node.get("rel") == "author"))):
            break
        names += filter(looks_personal, names_in(line_of(other)))
        previous = other
    return names


def _marked(evidence: Evidence) -> dict[int, set[str]]:
    marked = {place: {"from class"} for place in evidence.marked(*_CLASSES)}
    for place in sorted(marked, key=evidence.remoteness)[:_MOST_MARKED]:
        # The name is often a link or a bold run within a longer byline.
        inner = next((n for n in evidence.nodes[place].iterdescendants("a", "strong", "b", "h3", "h4") if n.text), None)
        if inner is not None and inner in (near := evidence.nodes[place : place + _TOGETHER]):
            marked.setdefault(place + near.index(inner), set()).add("from inner")
    start = max(0, (evidence.headline or 0) - 30)
    for place, node in enumerate(evidence.nodes[start : start + 180], start):
        if node.tag == "a" and (node.get("rel") == "author" or _PROFILE.search(node.get("href", ""))):
            marked.setdefault(place, set()).add("from link")
        elif (name := node.get("itemprop") or node.get("data-testid")) and ("uthor" in name or "yline" in name):
            marked.setdefault(place, set()).add("from microdata")
    return marked


def _wording(text: str) -> set[str]:
    lead = LEAD_IN.search(text) if may_introduce(text) else None
    return {"from lead", *(f"lead:{word}" for word in words(lead[0]))} if lead else set()


def _introduced(evidence: Evidence) -> Iterator[Sighting]:
    """Names after "By", whether in the same run of text or the next."""
    lines = evidence.lines_near_headline
    for order, (place, text) in enumerate(lines):
        if len(text) < 120 and place != evidence.headline and may_introduce(text) and (lead := LEAD_IN.search(text)):
            rest = text[lead.end() :]
            if not rest and order + 1 < len(lines):
                place, rest = lines[order + 1]
            names = names_in(" ".join(rest.split()))
            # In running text "by" is an ordinary word; a user name in lower case needs it at the start of the line.
            if names and not (names[0][0].islower() and (" " in names[0] or len(lead[0].split()) > 2)):
                yield place, names, {"from text", *_wording(text)}


def _bare(evidence: Evidence) -> Iterator[Sighting]:
    """Lines under the headline that could be a name, with nothing to say so."""
    lines = [line for line in evidence.lines_near_headline if line[0] > (evidence.headline or len(evidence.nodes))][:12]
    dated = [_DATED.search(text, 0, 60) for _, text in lines]
    for order, (place, text) in enumerate(lines):
        if len(text) < 60 and text[0].isupper() and any(dated[max(0, order - 2) : order + 3]):
            names = names_in(" ".join(text.split()))
            if names and all(map(looks_personal, names)):
                yield place, names, {"from bare", band("bare line", order, (1, 2, 4, 7))}
