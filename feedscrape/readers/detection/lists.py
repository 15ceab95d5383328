"""Finds a page's main list: the best group of repeated elements, and their like elsewhere on the page."""

import re
from bisect import bisect_left

from feedscrape.markup.parsing import Element
from feedscrape.readers.detection.groups import Group, Member, link_shape, rank
from feedscrape.readers.detection.outline import Node, outline
from feedscrape.readers.detection.sections import more_records
from feedscrape.readers.records import HEADINGS

LEAST_SCORE = 0.8  # below this, the best group is a menu or an accident
LEAST_SCORE_IN_ARTICLE = 8.0  # below this, it is an article's related links or its subheadings
BARE_QUALITY = 1.1  # of links with nothing beside them
MOST_RELATED = 6  # links that an article offers at its end
MOST_BEFORE = 4  # siblings before a link that belong to its record
ARTICLE_LETTERS = 1500  # of paragraphs
SECTION_LETTERS = 700  # in an undated record, more than a teaser has
_ARTICLE_TYPE = re.compile(r'"@type":\s*\[?\s*"(?:\w*Article|BlogPosting)"')


def find_starts(root: Element) -> list[Element]:
    """Where each record of the page's main list begins; nothing if the page has no list."""
    nodes = outline(root)
    groups = rank(nodes)
    best = _best(groups) if groups else None
    if best is None or _are_parts(nodes, best):
        return []
    if best.score < (LEAST_SCORE_IN_ARTICLE if _in_article(nodes, best) else LEAST_SCORE):
        return []
    best = _finest(best, groups)
    own, others = [member.node for member in best.members], more_records(nodes, best)
    starts = _first_of_each(own + others)
    if others and starts[0] is own[0]:  # the other sections may have another template
        starts = _first_of_each(own) + others
    return [node.element for node in sorted(set(starts), key=lambda node: node.index)]


def _best(groups: list[Group]) -> Group:
    """The highest score wins, but bare links with no pager may be an unmarked menu, and give way to a fuller list."""
    first = groups[0]
    if first.quality > BARE_QUALITY or first.paged or first.dated:
        return first
    for group in groups:
        if group.score < max(first.score / 10, LEAST_SCORE):
            break
        fuller = group.quality > 2 * BARE_QUALITY or (group.dated and group.quality > BARE_QUALITY)
        sizeable = len(group.members) > 3 and group.score > first.score / 5
        apart = not group.members[0].node.index <= first.members[0].node.index <= group.members[-1].last
        central = group.paged or (fuller and group.members[0].node.weight == 1)
        if central and (sizeable or (group.dated and apart)):
            return group
    return first


def _finest(best: Group, groups: list[Group]) -> Group:
    """Groups of records, such as each day's table, repeat too. The records in them hold the same links, and more."""
    leads = {member.lead for member in best.members}
    kinds = set(map(_link_kind, best.members))
    for group in groups:
        members = group.members
        if group.score < best.score / 5:
            break
        if len(members) < 1.3 * len(leads) or group.quality < 0.5 * best.quality:
            continue
        same = sum(member.lead in leads for member in members) >= 0.9 * len(best.members)
        alike = set(map(_link_kind, members)) <= kinds
        whole = sum(member.letters for member in members) > 0.6 * sum(member.letters for member in best.members)
        if same and alike and whole and len({member.href for member in members}) > 0.9 * len(members):
            return group
    return best


def _link_kind(member: Member) -> object:
    return member.lead and (member.lead.path, link_shape(member.href))


def _are_parts(nodes: list[Node], best: Group) -> bool:
    """Whether these are the parts of one article: its head, body and foot, its sections, or the links at its end."""
    prose = sum(node.prose for node in nodes if node.weight == 1)
    if best.paged or prose < ARTICLE_LETTERS:
        return False
    sizes = [member.letters for member in best.members]
    if len(sizes) < 5 and max(sizes) > 0.6 * sum(sizes) and len({member.place for member in best.members}) > 1:
        return True
    sections = not best.dated and sum(sizes) > SECTION_LETTERS * len(sizes)
    return (sections or prose > 3 * sum(sizes)) and _says_article(nodes[0].element)


def _says_article(root: Element) -> bool:
    """Weak evidence alone: some site builders say so of every page."""
    data = (script.text or "" for script in root.iter("script") if script.get("type") == "application/ld+json")
    articles = sum(len(_ARTICLE_TYPE.findall(text)) for text in data)
    return articles == 1 or (not articles and root.find(".//meta[@property='article:published_time']") is not None)


def _in_article(nodes: list[Node], best: Group) -> bool:
    """Whether the page is mostly prose that these records do not account for."""
    members = best.members
    sound = best.quality > 1.5 and members[0].node.weight == 1
    # Text that follows a sound list, as a shop's advice does, says nothing against it.
    prose = sum(node.prose for node in nodes[: members[-1].node.last + 1 if sound else None] if node.weight == 1)
    if prose < ARTICLE_LETTERS:
        return False
    if not best.dated and sum(member.score > 0.8 for member in members) < 0.6 * len(members):
        return True
    if sound and len(members) > MOST_RELATED:
        return False
    likely = sound or best.dated or len(members) > 2 * MOST_RELATED
    return not likely or prose > 2.5 * sum(member.letters for member in members)


def _first_of_each(starts: list[Node]) -> list[Node]:
    """In a flat run, move each start back to the date, picture, heading or term that opens its record."""
    taken = set(map(_wrapper, starts))
    # Where nothing follows the last link, as with "Read more", the links close their records.
    closing = len(starts) > 2 and _sibling(starts[-1], 1) is None and starts[0].parent is starts[-1].parent
    for _ in range(MOST_BEFORE if closing else 2):
        before = [_sibling(_wrapper(node), -1) for node in starts]
        earlier = [
            node for node in before if node and node not in taken and (_may_open(node) or (closing and node.letters))
        ]
        if len(earlier) < len(starts) or len({(node.tag, node.kind) for node in earlier}) > 1:
            break
        starts = earlier
    return starts


def _may_open(node: Node) -> bool:
    return bool(node.dates or node.images or node.tag == "dt" or node.tag in HEADINGS)


def _wrapper(node: Node) -> Node:
    while node.parent and node.parent.parent and len(node.parent.children) == 1:
        node = node.parent
    return node


def _sibling(node: Node, step: int) -> Node | None:
    assert node.parent
    siblings = node.parent.children
    position = bisect_left(siblings, node.index, key=lambda sibling: sibling.index) + step
    return siblings[position] if 0 <= position < len(siblings) else None
