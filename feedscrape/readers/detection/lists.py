"""Finds a page's main list: the best group of repeated elements, and their like elsewhere on the page."""

from bisect import bisect_right

from feedscrape.markup.parsing import Element
from feedscrape.readers.detection.groups import Group, rank
from feedscrape.readers.detection.outline import Node, outline
from feedscrape.readers.detection.sections import more_records
from feedscrape.readers.records import HEADINGS

LEAST_SCORE = 0.8  # below this, the best group is a menu or an accident
LEAST_SCORE_IN_ARTICLE = 8.0  # below this, it is an article's related links or its subheadings
BARE_QUALITY = 1.1  # of links with nothing beside them
MOST_RELATED = 6  # links that an article offers at its end
ARTICLE_LETTERS = 1500  # of paragraphs


def find_starts(root: Element) -> list[Element]:
    """Where each record of the page's main list begins; nothing if the page has no list."""
    nodes = outline(root)
    best = _best(rank(nodes))
    if best is None or best.score < (LEAST_SCORE_IN_ARTICLE if _in_article(nodes, best) else LEAST_SCORE):
        return []
    own, others = [member.node for member in best.members], more_records(nodes, best)
    starts = _first_of_each(own + others)
    if others and starts[0] is own[0]:  # the other sections may have another template
        starts = _first_of_each(own) + others
    return [node.element for node in sorted(set(starts), key=lambda node: node.index)]


def _best(groups: list[Group]) -> Group | None:
    """The highest score wins, but bare links with no pager may be an unmarked menu, and give way to a fuller list."""
    if not groups or groups[0].quality > BARE_QUALITY or groups[0].paged or groups[0].dated:
        return next(iter(groups), None)
    for group in groups:
        if group.score < max(groups[0].score / 5, LEAST_SCORE):
            break
        fuller = group.quality > 2 * BARE_QUALITY or (group.dated and group.quality > BARE_QUALITY)
        if fuller and len(group.members) > 3 and group.members[0].node.weight == 1:
            return group
    return groups[0]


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
    for _ in range(2):
        before = [_previous(_wrapper(node)) for node in starts]
        earlier = [node for node in before if node and node not in taken and _may_open(node)]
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


def _previous(node: Node) -> Node | None:
    assert node.parent
    position = bisect_right(node.parent.children, node.index, key=lambda sibling: sibling.index) - 1
    return node.parent.children[position - 1] if position else None
