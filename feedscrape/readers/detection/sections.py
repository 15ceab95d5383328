"""The records beyond a page's best group: a front's other sections, and the featured story."""

import re
from collections import Counter
from collections.abc import Iterator

from feedscrape.readers.detection.groups import Group, Member, link_shape, member_of
from feedscrape.readers.detection.outline import Node, is_pager

MOST_FEATURED = 5  # stories above a list that belong to it


def more_records(nodes: list[Node], main: Group) -> list[Node]:
    members = [member for member in main.members if member.lead]
    if len(members) < len(main.members) / 2:
        return []
    weight = min(member.node.weight for member in members)
    shapes = {shape for shape, n in Counter(link_shape(m.href) for m in members).items() if n >= len(members) / 5}
    looks = {_look(member.lead, len(member.place)) for member in members if member.lead}
    depths = {len(member.place) for member in members}
    dated = sum(member.dated for member in members) > 0.8 * len(members)
    seen = {member.href for member in members}
    twins: list[Node] = []
    others: list[Node] = []
    lesser: list[Member] = []  # bare headlines, and those of another part of the site
    hosts = {shape[0] for shape in shapes}
    region = _region(members[0].node)
    end = main.members[-1].last if main.paged else region.last  # a pager closes the list
    for card in _cards(nodes[region.index : end + 1], main):
        assert card.lead
        if card.href in seen or _weight(card) < weight:
            continue
        usual_link = link_shape(card.href) in shapes
        twin = next((depth for depth in depths if _look(card.lead, depth) in looks), None)
        as_good = card.quality > 0.6 * main.quality and (card.dated or not dated)
        if twin and as_good and (usual_link or card.score > 1 or card.dated):
            twins.append(max(_above(card.lead, twin - 1), card.node, key=lambda node: node.index))
        elif usual_link and card.heading > 0.6 and (card.score > 1 or card.pictured or card.dated):
            others.append(card.node)
        elif (usual_link and card.score > 0.95) or (card.score > 1.7 and link_shape(card.href)[0] in hosts):
            lesser.append(card)
            continue
        else:
            continue
        seen.add(card.href)
    paged = bool(others) and any(map(is_pager, nodes[members[-1].node.last :]))
    if not paged and len(others) >= len(members) / 2:  # a front, which has no one list
        return twins + others + [card.node for card in lesser if card.href not in seen]
    stems = {re.sub(r"\d.*", "", member.href.rstrip("/").rpartition("/")[0]) for member in members}
    featured = [node for node in others if node.index < members[0].node.index and node.href.startswith((*stems,))]
    featured = [node for node in featured if node.dates or not dated]
    return twins + (featured if len(featured) <= (1 if paged else MOST_FEATURED) else [])


def _weight(card: Member) -> float:
    """That of the innermost element with all the card's text: its link may be in a header, which weighs little."""
    node = card.lead or card.node
    while node.parent and node.letters < 0.9 * card.letters:
        node = node.parent
    return node.weight


def _region(node: Node) -> Node:
    while node.parent and node.tag != "main":
        node = node.parent
    return node


def _cards(nodes: list[Node], main: Group) -> Iterator[Member]:
    """The largest elements outside the main list that each hold one headline."""
    taken = {member.node for member in main.members}
    holders: set[Node] = set()
    for member in main.members:
        node = member.node.parent
        while node and node not in holders:
            holders.add(node)
            node = node.parent
    # A record with no wrapper owns the siblings after it.
    flat = {m.node.parent for m in main.members if m.letters > m.node.letters + m.node.tail}
    done = -1
    for node in nodes:
        if node.index <= done or node in holders:
            continue
        if node in taken or node.lead is None or node.parent in flat:
            done = node.last
        elif node.entries <= 1 and (node.rivals == 0 or node.tag in ("tr", "article")) and not _is_list(node):
            done = node.last
            yield member_of(node, [], flat=False)


def _is_list(node: Node) -> bool:
    return node.dates > 2 and node.tag not in ("article", "li", "tr")


def _above(node: Node, steps: int) -> Node:
    for _ in range(steps):
        node = node.parent or node
    return node


def _look(lead: Node, depth: int) -> tuple[str, ...]:
    """A link's template: the tags up to its record, and the classes of the link, the record or its list."""
    chain = [_above(lead, steps) for steps in range(depth)]
    names = [_first_class(node) for node in chain[:-1]]
    if not any(names) and "article" not in (node.tag for node in chain) and not lead.in_heading:
        names = [_first_class(chain[-1]) or _first_class(_above(lead, depth)) or _first_class(_above(lead, depth + 1))]
    return (*(node.tag for node in chain), *names)


def _first_class(node: Node) -> str:
    return re.sub(r"\d+", "", node.classes.strip().partition(" ")[0])
