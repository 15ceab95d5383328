"""A page's groups of repeated elements, scored by how much they look like a list of entries."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile
from statistics import median_low

from feedscrape.readers.detection.outline import RIVAL_SHARE, Node, is_pager
from feedscrape.readers.detection.regions import HIDDEN, MENU
from feedscrape.readers.records import HEADINGS, is_header_row

ARCHIVE_WIDTH = 24  # letters in a link that is only a date
PAGER_REACH = 12  # elements between a list and the pager that marks it as the main one
TITLE_REACH = 12  # elements between the page's title and the list that it names
MENU_QUALITY = 0.8  # links below this may be a menu
MOST_FOLLOWERS = 12  # siblings after a start that count towards its record
_ADDRESS = re.compile(r"(?:(?:\w+:)?//([^/?#]*))?([^?#]*)(\?[^#]*)?")
_NUMBERED_PATH = re.compile(r"\d{4}(?:\d|[^/]*/)")
_NUMBERED_QUERY = re.compile(r"\d{4}|=\d")
_SUFFIX = re.compile(r"\.[a-z]{2,5}$")
_DOCUMENT = re.compile(r"\d.*\.(?:pdf|docx?)\b", re.I)
_NEVER_RECORDS = frozenset({"body", "br", "hr", "img", "th", "tbody", "thead", "header", "footer", "nav", "main"})


@dataclass(slots=True)
class Member:
    """A possible record: an element, and the siblings up to the next one like it."""

    node: Node
    lead: Node | None
    href: str
    score: float
    rivals: int
    letters: int
    linked: int
    dated: bool
    pictured: bool
    heading: float
    place: tuple[str, ...] = ()
    last: int = 0  # the index of its last element
    quality: float = 0.0


@dataclass(slots=True)
class Group:
    members: list[Member]
    quality: float  # of the average member
    score: float
    paged: bool  # a pager follows it

    @property
    def dated(self) -> bool:
        return sum(member.dated for member in self.members) >= 0.6 * len(self.members)


def rank(nodes: list[Node]) -> list[Group]:
    by_path: defaultdict[int, list[Node]] = defaultdict(list)
    by_tag: defaultdict[tuple[int, str], list[Node]] = defaultdict(list)
    content = 1
    for node in nodes:
        content += node.letters * ((node.weight == 1) - (node.parent is not None and node.parent.weight == 1))
        if node.weight == MENU and not (node.dates or node.headings):
            continue
        if node.tag == "td" and not (node.entries or (node.images and node.lead)):
            continue  # a cell is a record only in a grid of cards
        if node.parent and (node.lead or node.headings or node.dates) and node.tag not in _NEVER_RECORDS:
            by_path[node.path].append(node)
            by_tag[node.parent.path, node.tag].append(node)
    mixed = [same for same in by_tag.values() if len(same) > len(by_path[same[0].path])]
    pagers = [node.index for node in nodes if is_pager(node)]
    titles = [node.last for node in nodes if node.tag == "h1" and node.weight == 1 and node.letters > node.linked]
    groups = [_group(same, content, pagers, titles) for same in (*by_path.values(), *mixed) if len(same) > 1]
    return sorted(filter(None, groups), key=lambda group: -group.score)


def _group(nodes: list[Node], content: int, pagers: list[int], titles: list[int]) -> Group | None:
    members = _members([node for node in nodes if node.tag != "tr" or not is_header_row(node.element)])
    linked = [member for member in members if member.lead]
    if len(linked) >= len(members) / 2:
        members = _alike(_without_strays(linked))
    if len(members) < 2:
        return None
    count = len(members)
    distinct = len({member.href or id(member) for member in members}) / count
    places = Counter(member.place for member in members)
    uniform = (places.most_common(1)[0][1] - 1) / (count - 1)  # records come from one template
    average = _mean_quality(members) * distinct * (0.5 + 0.5 * uniform)
    weight = sum(member.node.weight for member in members) / count
    letters = sum(member.letters for member in members)
    coverage = min(letters / (content + letters * (weight < 1)), 1.0)
    first, end = members[0].node.index, members[-1].last
    paged = count > 2 and bisect_right(pagers, end + PAGER_REACH) > bisect_right(pagers, end)
    if paged and all(member.dated and member.score > 0.8 for member in members):
        weight = max(weight, HIDDEN)  # whatever its place is called
    if paged or (weight == 1 and bisect_left(titles, first) > bisect_left(titles, first - TITLE_REACH)):
        weight *= 1.5
    return Group(members, average, average**1.5 * (count - 1) ** 0.6 * weight * (0.15 + coverage) ** 0.8, paged)


def _members(nodes: list[Node]) -> list[Member]:
    starts = set(nodes)
    runs: dict[Node, list[Node]] = {}
    closed = []
    for node, following in pairwise(nodes):
        if node.parent and node.parent is following.parent and node.last + 1 < following.index:
            runs[node] = _followers(node, starts)
        if node.parent is following.parent:
            closed.append(len(runs.get(node, ())))
    usual = median_low(closed) if closed else 0
    flat = bool(closed) and nodes[0].tag not in ("article", "li", "section")
    members = []
    for node in nodes:
        run = (runs.get(node) or _followers(node, starts)[:usual]) if usual and flat else []
        members.append(member_of(node, run, flat))
    return members


def _followers(node: Node, starts: set[Node]) -> list[Node]:
    assert node.parent
    siblings = node.parent.children
    first = bisect_right(siblings, node.index, key=lambda sibling: sibling.index)
    return list(takewhile(lambda sibling: sibling not in starts, siblings[first : first + MOST_FOLLOWERS]))


def member_of(node: Node, run: list[Node], flat: bool) -> Member:
    member = Member(
        node,
        node.lead,
        node.href,
        node.score,
        node.rivals,
        node.letters,
        node.linked,
        node.dates > 0 or node.under_date > 0,
        node.images > 0,
        node.heading,
    )
    for part in (node, *run) if flat else ():
        member.letters += part.tail
        member.dated |= part.tail_dated
    for part in run:
        member.letters += part.letters
        member.linked += part.linked
        member.dated |= part.dates > 0
        member.pictured |= part.images > 0
        member.heading = max(member.heading, part.heading)
        if part.lead and member.lead and part.lead.path == member.lead.path and part.href != member.href:
            member.rivals += part.rivals + 1
        elif part.lead and part.score > member.score and (member.lead is None or node.tag not in HEADINGS):
            member.lead, member.href, member.score = part.lead, part.href, part.score
            member.rivals += part.rivals
        elif part.lead and part.score >= member.score * RIVAL_SHARE and part.href != member.href:
            member.rivals += part.rivals + 1
    if node.dates and member.letters < ARCHIVE_WIDTH and member.letters - member.linked < 7:
        member.dated = False  # "March 2026 (12)" leads to an archive
    member.place = place_of(member.lead, node)
    member.last = (run[-1] if run else node).last
    member.quality = _quality(member)
    return member


def _mean_quality(members: list[Member]) -> float:
    return sum(member.quality for member in members) / len(members)


def _without_strays(members: list[Member]) -> list[Member]:
    """Where no class tells them apart, as in a layout of tables, menus and boxes have the same path as the list."""
    if len(members) < 5 or members[0].node.parent is members[-1].node.parent:
        return members
    holders = [member.node for member in members]
    while len(set(holders)) == len(holders):
        holders = [holder.parent or holder for holder in holders]
    lists: defaultdict[Node, list[Member]] = defaultdict(list)
    for holder, member in zip(holders, members, strict=True):
        lists[holder].append(member)
    singles = [part[0] for part in lists.values() if len(part) == 1]
    best = max((part for part in (*lists.values(), singles) if len(part) > 1), key=_worth)
    usual, places = _mean_quality(best), {member.place for member in best}
    templated = len(best) > 3 and len(places) <= 2
    strays = set()
    for holder, part in lists.items():
        menu = len(part) > 2 and _mean_quality(part) < min(usual / 2, MENU_QUALITY)
        foreign = templated and places.isdisjoint(member.place for member in part)
        if menu or (foreign and _mean_quality(part) < 0.75 * usual):
            strays.add(holder)
    return [member for holder, member in zip(holders, members, strict=True) if holder not in strays]


def _worth(members: list[Member]) -> float:
    return float(_mean_quality(members) ** 1.5 * (len(members) - 1) ** 0.6)


def _alike(members: list[Member]) -> list[Member]:
    """Drop the odd ones out, such as a pager or an advertisement among the rows."""
    count = len(members)
    if count < 4:
        return members
    traits: list[tuple[Sequence[object], bool | None]] = [  # and what an entry must have, if anything
        ([member.dated for member in members], True),
        ([member.heading > 0 for member in members], True),
        ([link_shape(member.href) for member in members], None),
        ([member.place for member in members], None),
        ([member.node.kind for member in members], None),
        ([member.score > 0.6 for member in members], True),
    ]
    oddities = [0] * count
    for values, expected in traits:
        counts = Counter(values)
        usual, times = counts.most_common(1)[0]
        if times >= 0.7 * count and expected in (None, usual):
            for index, value in enumerate(values):
                oddities[index] += value != usual and (expected is not None or counts[value] <= max(1, count / 10))
    if all(member.dated for member in members[:-1]) and members[-1].letters < members[-2].letters / 2:
        oddities[-1] += not members[-1].dated  # "More articles"
    kept = []
    for member, odd in zip(members, oddities, strict=True):
        entry = member.dated and member.score > 0.8  # a featured one differs in much, and still is one
        if odd < 2 or (entry and odd < 4):
            kept.append(member)
    return kept


@lru_cache(maxsize=8192)
def link_shape(href: str) -> tuple[str, int, bool, str]:
    """What the addresses of one kind of page share: host, depth, a number, and the file type."""
    match = _ADDRESS.match(href.strip())
    assert match  # every part is optional
    host, path, query = match[1] or "", match[2].strip("/"), match[3] or ""
    numbered = bool(_NUMBERED_PATH.search(path) or _NUMBERED_QUERY.search(query))
    suffix = _SUFFIX.search(path)
    return ".".join(host.split(".")[-2:]), path.count("/"), numbered, suffix[0] if suffix else ""


def place_of(lead: Node | None, top: Node) -> tuple[str, ...]:
    """The tags from a link up to the record that holds it."""
    tags: list[str] = []
    while lead and lead is not top.parent and len(tags) < 8:
        tags.append(lead.tag)
        lead = lead.parent
    return tuple(tags)


def _quality(member: Member) -> float:
    """About 0.3 for a menu item, 1 for a bare headline, and up to 4 for a card with a date and a summary."""
    if member.lead is None or (member.lead.inline and not member.dated):
        return 1.2 * member.dated * bool(member.heading) + 0.15
    title = max(min(member.score, 1.0), 0.8 * member.heading, 0.7 * member.dated)
    if member.heading and member.score > 1:
        title = max(title, 0.5 + 0.5 * member.heading)
    prose = min((member.letters - member.linked) / 120, 1.0)
    if not member.heading and not member.dated and _DOCUMENT.search(member.href):
        title = max(title, 0.85)  # a menu leads to pages
    elif not member.heading and not member.dated:
        prose *= 0.3 if member.score < 0.45 else 1
        title **= 1 if member.pictured else 1.6  # bare links are a menu unless they are long
    if member.node.tag == "tr" and member.letters > member.linked + 8:
        title = max(title, 0.85)  # a number links to the document, and the next cell names it
    extras = 1.4 * member.dated + 0.7 * bool(member.heading) + 0.5 * member.pictured + 0.5 * prose
    extras += 0.4 * (member.node.tag == "article")
    # Several headlines of one rank make a section, not an entry. Rows and bylines have a few short links.
    few_count = member.score > 0.8 or member.node.lead is None
    rivals = max(member.rivals if few_count else member.rivals / 6, member.node.entries - 2)
    if member.node.tag in ("ul", "ol"):
        rivals = max(rivals, sum(item.lead is not None for item in member.node.children) - 1)
    return float(title * (1 + extras) / (1 + rivals) ** 0.7)
