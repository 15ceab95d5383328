"""A page measured once: what each element holds, and where it stands."""

import re
from collections import Counter
from functools import lru_cache

from feedscrape.markup.parsing import Element
from feedscrape.readers.detection import regions, signals
from feedscrape.readers.records import HEADINGS

PARAGRAPH_LETTERS = 120
LEAF_LETTERS = 18  # in a date whose day, month and year each have an element
DATE_REACH = 4  # levels below a date heading that its records may lie, as in div > table > tbody > tr
RIVAL_SHARE = 0.75  # a link that scores this share of the best one competes with it for the title
LAYOUT_SHARE = 0.6  # an element with this share of the page's text is its frame, whatever it is called
LEAST_BULLETS = 4  # showings of one picture that make it a decoration

_PAGER_NAME = re.compile(r"pagina|pager|paging|page-?nav|page-?numbers|nav-previous|older")
_PAGER_TEXT = re.compile(r"\W*(?:next(?: page)?|older(?: \w+)?|previous (?:entries|posts)|下一?页|次へ)\W*", re.I)
_DATE_NAME = re.compile(r"(?<![a-z])date|date\b|timestamp")
_STATE = re.compile(r"(?:^|[-_])(?:odd|even|first|last|active|alt|current|selected)(?:$|[-_])|^(?:has|no|is|with)-")
_NUMBER = re.compile(r"\d+")
_NO_DOCUMENT = ("javascript:", "mailto:", "tel:")


class Node:
    """An element, with totals for all that it holds."""

    __slots__ = (
        *("children", "classes", "dates", "element", "entries", "heading", "headings", "href", "images", "in_heading"),
        *("in_link", "index", "inline", "kind", "last", "lead", "letters", "linked", "pages", "parent", "path"),
        *("prose", "rivals", "score", "tag", "tail", "tail_dated", "under_date", "weight"),
    )

    def __init__(self, element: Element, tag: str, parent: "Node | None", index: int) -> None:
        self.element = element
        self.tag = tag
        self.classes = element.get("class", "")
        self.parent = parent
        self.index = self.last = index  # its own place in document order, and that of its last descendant
        self.children: list[Node] = []
        self.in_heading: bool = tag in HEADINGS or (parent is not None and parent.in_heading)
        self.in_link: bool = tag == "a" or (parent is not None and parent.in_link)
        self.letters = self.linked = self.tail = 0  # of all text, of link text, and of the text after it
        self.dates = self.images = self.headings = 0
        self.prose = 0  # letters of its own text, if that is a paragraph
        self.entries = 0  # cards in it that could each be a record
        self.pages = 0  # signs of a pager: 1 for a link that is a bare number, 2 for one that says "Next"
        self.under_date = 0  # above 0 shortly below a date that heads a group
        self.tail_dated = False
        self.inline = False  # a link on a few words of a sentence
        self.heading = 0.0  # the headline fit of its best heading
        self.lead: Node | None = None  # the link most like a headline
        self.href = ""  # of that link
        self.score = 0.0  # of that link
        self.rivals = 0  # other links nearly as good
        self.kind = ""  # the class that it shares with its siblings
        self.path = 0  # equal for elements with the same tags and kinds all the way up
        self.weight = 1.0  # below 1 in menus and margins


def outline(root: Element) -> list[Node]:
    """The visible elements of a page, in document order."""
    nodes = [Node(root, str(root.tag), None, 0)]
    known = {root: nodes[0]}
    for element in root.iterdescendants():
        tag, parent = element.tag, known.get(element.getparent())  # type: ignore[arg-type]
        if parent and tag not in signals.UNSEEN_TAGS and isinstance(tag, str):
            known[element] = node = Node(element, tag, parent, len(nodes))
            nodes.append(node)
            parent.children.append(node)
    pictures = {node: tuple(node.element.values()) for node in nodes if node.tag == "img"}
    uses = Counter(pictures.values())
    for node, picture in pictures.items():
        node.images = int(uses[picture] < LEAST_BULLETS)
    for node in reversed(nodes):
        _total(node)
    _place(nodes)
    return nodes


def is_pager(node: Node) -> bool:
    if node.lead is None or node.letters > PARAGRAPH_LETTERS:
        return False
    return (node.pages > 1 and not (node.dates or node.headings) and node.score < 0.6) or _roles(node.classes)[2]


def _measure(text: str) -> tuple[int, bool]:
    """A text's width, and whether it is a dateline."""
    text = " ".join(text.split()) if "\n" in text else text.strip()
    return signals.width(text), len(text) < signals.BYLINE_LETTERS and signals.looks_dated(text)


def _total(node: Node) -> None:
    element = node.element
    if (text := element.text) and not text.isspace():
        node.letters, node.dates = _measure(text)
    if (text := element.tail) and not text.isspace():
        node.tail, node.tail_dated = _measure(text)
    own = node.letters
    for child in node.children:
        node.letters += child.letters + child.tail
        node.dates += child.dates + child.tail_dated
        node.images += child.images
        node.linked += child.linked
        node.last = child.last
        own += child.tail
        if child.headings:
            node.headings += child.headings
            node.heading = max(node.heading, child.heading)
        if child.lead:
            node.entries += child.entries
            node.pages += child.pages
            _take_lead(node, child)
    if own > PARAGRAPH_LETTERS and not node.in_link:
        node.prose = own
    _note_role(node)
    if node.lead and node.headings and not node.entries and not node.lead.inline:
        node.entries = int(node.score > 1 or node.images > 0 or node.dates > 0)


def _note_role(node: Node) -> None:
    tag, letters = node.tag, node.letters
    prop = node.element.get("itemprop")
    titled, named_date, _ = _roles(f"{node.classes} {prop}" if prop else node.classes)
    if tag == "time" or (named_date and (4 < letters < 40 or tag == "meta")):
        node.dates = 1
    elif letters and (tag in HEADINGS or (titled and not node.headings and letters < 200)):
        node.headings += 1
        node.heading = signals.headline_fit(letters)
        if node.lead and tag not in HEADINGS and node.linked > letters / 2:
            node.score *= 1.4
    elif 3 < letters <= LEAF_LETTERS and node.children and not (node.dates or node.lead):
        node.dates = letters > node.children[0].letters and signals.calendar_leaf(node.element) is not None
    if tag == "a":
        _score_link(node)


@lru_cache(maxsize=4096)
def _roles(name: str) -> tuple[bool, bool, bool]:
    """Whether a name is that of a title, of a date, and of a pager."""
    name = name.lower()
    return bool(signals.TITLE_NAME.search(name)), bool(_DATE_NAME.search(name)), bool(_PAGER_NAME.search(name))


def _take_lead(node: Node, child: Node) -> None:
    if node.lead is None or child.score * RIVAL_SHARE > node.score:
        node.rivals = child.rivals
    elif child.score >= node.score * RIVAL_SHARE:
        node.rivals += child.rivals + (child.href != node.href)
    if child.score > node.score:
        node.lead, node.href, node.score = child.lead, child.href, child.score


def _score_link(node: Node) -> None:
    element = node.element
    href = element.get("href", "").strip()
    node.linked = node.letters
    if not href or href in ("#", "#!") or href[:11].lower().startswith(_NO_DOCUMENT):
        return
    letters = node.letters or 0.7 * len(element.get("aria-label", ""))  # an empty link laid over its card
    text = element.text or ""
    if text.endswith(("...", "…")):
        letters *= 2  # cut to fit
    elif node.letters < 4 and text.strip().isdigit():
        node.pages = 1
    elif node.letters < 20 and (element.get("rel") == "next" or _PAGER_TEXT.fullmatch(text)):
        node.pages = 2
    score = 0.1 + 0.9 * min(letters / signals.HEADLINE_WIDTH, 1.0)
    if node.letters and (node.in_heading or node.headings):
        score += 1.0
    elif signals.in_sentence(element):
        node.inline = True
        score *= 0.3
    if signals.is_side_address(href) or (href[0] == "#" and (node.dates or not node.in_heading)):
        score *= 0.2
    if score > node.score:
        node.lead, node.href, node.score, node.rivals = node, href, score, 0


def _place(nodes: list[Node]) -> None:
    paths: dict[tuple[int, str, str], int] = {}
    frame = LAYOUT_SHARE * nodes[0].letters
    for node in nodes:
        if not (children := node.children):
            continue
        if node.tag == "main" or (node.letters > PARAGRAPH_LETTERS and node.element.get("role") == "main"):
            node.weight = 1.0
        classes = [_classes(child.classes or child.element.get("id", "")) for child in children]
        choice = len(children) > 1 and max(map(len, classes)) > 1
        shared = Counter(name for names in classes for name in names) if choice else None
        weight = node.weight
        for child, names in zip(children, classes, strict=True):
            if names:
                child.kind = max(names, key=shared.__getitem__) if shared else names[0]
            child.path = paths.setdefault((node.path, child.tag, child.kind), len(paths) + 1)
            if child.headings and child.letters < 30 and not child.entries:
                marginal = node.letters < frame and regions.MARGIN_TITLE.match(signals.text_of(child.element))
                weight = min(node.weight, regions.TITLED) if marginal else node.weight
            child.weight = weight
            if weight > regions.MENU and (child.lead or child.headings):
                child.weight = min(weight, _weight(child, frame))
        if node.under_date or node.dates:
            _mark_dated_groups(node)
        if 1 < len(children) < 5 and node.letters > frame / 2:
            for child, narrow in zip(children, regions.narrow_columns([c.classes for c in children]), strict=True):
                child.weight = min(child.weight, regions.HIDDEN) if narrow else child.weight


def _mark_dated_groups(node: Node) -> None:
    lines = [c for c in node.children if c.dates and c.letters < signals.DATE_LINE_WIDTH and c.href[:1] in ("", "#")]
    if not (lines or node.under_date):
        return
    repeated = len({line.path for line in lines}) < len(lines)
    heads = {line for line in lines if line.headings or line.tag == "caption" or (repeated and line.tag != "td")}
    reach = max(node.under_date - 1, 0)
    for child in node.children:
        if child in heads:
            reach = DATE_REACH
        child.under_date = reach


@lru_cache(maxsize=4096)
def _classes(names: str) -> tuple[str, ...]:
    """Without what differs from one record to the next: states and serial numbers."""
    stable = (name for name in names.split() if not _STATE.search(name))
    return tuple(dict.fromkeys(name if regions.GRID_SPAN.match(name) else _NUMBER.sub("", name) for name in stable))


def _weight(node: Node, frame: float) -> float:
    if node.tag == "header" and node.parent and node.parent.tag == "article":
        return 1.0
    declared = regions.declared_weight(node.element, node.tag)
    if node.letters > frame:  # it may still be a menu, but not if its links are dated
        return declared if node.linked > 0.7 * node.letters and node.dates < 5 else 1.0
    if node.letters < 3 * PARAGRAPH_LETTERS and not node.headings and _roles(node.classes)[2]:
        return regions.MENU
    return min(declared, regions.named_weight(node.element, node.tag, node.classes))
