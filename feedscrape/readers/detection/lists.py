"""Finds a page's main list: the repeated elements that look most like entries, and their like elsewhere."""

from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise, takewhile
from statistics import median_low

from feedscrape.markup.parsing import Element
from feedscrape.readers.detection.outline import Node, outline
from feedscrape.readers.records import HEADINGS, is_header_row

LEAST_SCORE = 1.0  # below this, the best list is a menu or an accident
MOST_FOLLOWERS = 12  # siblings after a start that count towards its record
_NEVER_RECORDS = frozenset({"body", "br", "hr", "img", "td", "th", "tbody", "thead", "header", "footer", "nav", "main"})


@dataclass(slots=True)
class Member:
    """A possible record: an element, and the siblings up to the next one like it."""

    node: Node
    lead: Node | None
    score: float
    rivals: int
    letters: int
    linked: int
    dated: bool
    pictured: bool
    heading: float

    @property
    def href(self) -> str:
        return self.lead.element.get("href", "") if self.lead else ""


@dataclass(slots=True)
class Group:
    members: list[Member]
    quality: float  # of the average member
    score: float


def find_starts(root: Element) -> list[Element]:
    """Where each record of the page's main list begins; nothing if the page has no list."""
    nodes = outline(root)
    groups = rank(nodes)
    if not groups or groups[0].score < LEAST_SCORE or _is_article(nodes, groups[0]):
        return []
    starts = _first_of_each([member.node for member in groups[0].members])
    return [node.element for node in sorted([*starts, *_more_sections(nodes, groups)], key=lambda node: node.index)]


def rank(nodes: list[Node]) -> list[Group]:
    by_path: defaultdict[int, list[Node]] = defaultdict(list)
    by_tag: defaultdict[tuple[int, str], list[Node]] = defaultdict(list)
    content = 1
    for node in nodes:
        if node.weight == 1:
            content += node.letters - sum(child.letters for child in node.children)
        if node.parent and (node.lead or node.headings or node.dates) and node.tag not in _NEVER_RECORDS:
            by_path[node.path].append(node)
            by_tag[node.parent.path, node.tag].append(node)
    mixed = [same for same in by_tag.values() if len(same) > len(by_path[same[0].path])]
    groups = [_group(same, content) for same in (*by_path.values(), *mixed) if len(same) > 1]
    return sorted(filter(None, groups), key=lambda group: -group.score)


def _group(nodes: list[Node], content: int) -> Group | None:
    members = _members([node for node in nodes if node.tag != "tr" or not is_header_row(node.element)])
    linked = [member for member in members if member.lead]
    if len(linked) >= len(members) / 2:
        members = _alike(linked)
    if len(members) < 2:
        return None
    count = len(members)
    distinct = len({member.href or id(member) for member in members}) / count
    quality = sum(map(_quality, members)) / count * distinct
    weight = sum(member.node.weight for member in members) / count
    coverage = min(sum(member.letters for member in members) / content, 1.0)
    return Group(members, quality, quality**1.5 * (count - 1) ** 0.6 * weight * (0.15 + coverage) ** 0.8)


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
        members.append(_member(node, run, flat))
    return members


def _followers(node: Node, starts: set[Node]) -> list[Node]:
    assert node.parent
    siblings = node.parent.children
    first = bisect_right(siblings, node.index, key=lambda sibling: sibling.index)
    return list(takewhile(lambda sibling: sibling not in starts, siblings[first : first + MOST_FOLLOWERS]))


def _member(node: Node, run: list[Node], flat: bool) -> Member:
    member = Member(
        node,
        node.lead,
        node.score,
        node.rivals,
        node.letters,
        node.linked,
        node.dates > 0,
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
        if part.lead and part.score > member.score and (member.lead is None or node.tag not in HEADINGS):
            member.lead, member.score, member.rivals = part.lead, part.score, member.rivals + part.rivals
        elif part.lead and part.score >= member.score:
            member.rivals += part.rivals + 1
    return member


def _alike(members: list[Member]) -> list[Member]:
    """Drop the odd ones out, such as a pager among the rows."""
    if len(members) < 3:
        return members
    kinds = Counter(member.node.kind for member in members)
    places = [_place(member) for member in members]
    usual = Counter(places)
    dated = sum(member.dated for member in members) > 0.7 * len(members)
    headed = sum(member.heading > 0 for member in members) > 0.7 * len(members)
    common = max(2, len(members) / 10)
    kept = []
    for member, place in zip(members, places, strict=True):
        marks = [member.dated] * dated + [member.heading > 0] * headed
        if usual[place] >= common or (marks and all(marks) and kinds[member.node.kind] >= common):
            if any(marks) or not marks or (member.score >= 0.8 and usual[place] >= common):
                kept.append(member)
    return kept


def _place(member: Member) -> tuple[str, ...]:
    """The tags above a member's main link."""
    tags: list[str] = []
    node = member.lead
    while node and node is not member.node.parent and len(tags) < 3:
        tags.append(node.tag)
        node = node.parent
    return tuple(tags)


def _quality(member: Member) -> float:
    """About 0.3 for a menu item, 1 for a bare headline, and up to 4 for a card with a date and a summary."""
    if member.lead is None:
        return 1.2 * member.dated * bool(member.heading) + 0.1
    title = max(min(member.score, 1.0), 0.8 * member.heading, 0.6 * member.dated)
    if member.heading and member.score > 1:
        title = max(title, 0.5 + 0.5 * member.heading)
    prose = min((member.letters - member.linked) / 120, 1.0)
    if member.score < 0.45 and not member.heading and not member.dated:
        prose *= 0.3
    extras = 1.4 * member.dated + 0.7 * bool(member.heading) + 0.5 * member.pictured + 0.5 * prose
    extras += 0.4 * (member.node.tag == "article")
    # Several headlines of one rank make a section, not an entry. Rows and bylines have a few short links.
    rivals = member.rivals if member.score > 0.8 else member.rivals / 6
    return float(title * (1 + extras) / (1 + rivals) ** 0.7)


def _first_of_each(starts: list[Node]) -> list[Node]:
    """In a flat run, move each start back to the date or picture that opens its record."""
    taken = set(starts)
    for _ in range(2):
        before = [_previous(node) for node in starts]
        earlier = [node for node in before if node and node not in taken and (node.dates or node.images)]
        if len(earlier) < len(starts) or len({node.path for node in earlier}) > 1:
            break
        starts = earlier
    return starts


def _previous(node: Node) -> Node | None:
    assert node.parent
    position = bisect_right(node.parent.children, node.index, key=lambda sibling: sibling.index) - 1
    return node.parent.children[position - 1] if position else None


def _is_article(nodes: list[Node], best: Group) -> bool:
    return False


def _more_sections(nodes: list[Node], groups: list[Group]) -> list[Node]:
    return []
