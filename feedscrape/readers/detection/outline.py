"""A page measured once: what each element holds, and where it stands."""

import re
from collections import Counter
from functools import lru_cache

from feedscrape.markup.parsing import Element
from feedscrape.readers.detection import signals
from feedscrape.readers.records import HEADINGS

PARAGRAPH_LETTERS = 120
DATE_REACH = 3  # levels below a date heading that its records may lie, as in table > tbody > tr
RIVAL_SHARE = 0.75  # a link that scores this share of the best one competes with it for the title
LAYOUT_SHARE = 0.6  # an element with this share of the page's text is its frame, whatever it is called

# How much a list counts in a part of the page.
_MENU, _MARGIN, _NAMED, _TITLED, _HIDDEN = 0.03, 0.15, 0.25, 0.4, 0.5
_TAG_WEIGHTS = {"nav": _MENU, "footer": _MENU, "aside": _MARGIN, "header": _NAMED, "dialog": _MENU}
_ROLE_WEIGHTS = {
    **dict.fromkeys(("navigation", "menu", "menubar", "contentinfo", "dialog", "banner"), _MENU),
    "complementary": _MARGIN,
}
_MENU_NAME = re.compile(
    r"menu|(?<![a-z])(?:main|top|sub|site|side|global)?nav(?:bar|igation|i)?\b|foot(?:er)?\b|breadcrumb|pagina|pager"
    r"|tag-?cloud|dropdown|cookie|consent|blogroll|\bcomments?\b|commentlist|\btoc\b|facet"
)
_MARGIN_NAME = re.compile(
    r"side-?(?:bar|col)|\b(?:a?side|rail|secondary|header|masthead|widget|rank(?:ing)?|hot)\b|related|popular|trending"
    r"|most-?(?:read|viewed)|recommend|ticker|marquee|breaking"
)
_MARGIN_TITLE = re.compile(
    r"(?:most |top )?(?:popular|trending|related)|most (?:read|viewed)|recent comments|you (?:may|might)|see also"
    r"|meistgelesen|les plus lus|lo más|più lett|热门|排行|相关|人気",
    re.I,
)
_PAGER_NAME = re.compile(r"pagina|pager|paging|page-?nav|page-?numbers|nav-previous|older", re.I)
_SPAN = re.compile(r"(?:\bcol-(?:md|lg|sm|xl)-|\bcol-|\bspan-?|\b(?:large|medium)-|\bgrid_)(\d\d?)\b")
_STATE = re.compile(r"(?:^|[-_])(?:odd|even|first|last|active|alt|current|selected)(?:$|[-_])|^(?:has|no|is|with)-")
_NUMBER = re.compile(r"\d+")
_NO_DOCUMENT = ("javascript:", "mailto:", "tel:")


class Node:
    """An element, with totals for all that it holds."""

    __slots__ = (
        *("children", "dates", "element", "heading", "headings", "images", "in_heading", "in_link", "index", "kind"),
        *("last", "lead", "letters", "linked", "parent", "path", "rivals", "score", "tag", "tail", "tail_dated"),
        *("entries", "inline", "pages", "under_date", "marginal", "prose", "weight"),
    )

    def __init__(self, element: Element, tag: str, parent: "Node | None", index: int) -> None:
        self.element = element
        self.tag = tag
        self.parent = parent
        self.index = self.last = index  # its own place in document order, and that of its last descendant
        self.children: list[Node] = []
        self.in_heading: bool = tag in HEADINGS or (parent is not None and parent.in_heading)
        self.in_link: bool = tag == "a" or (parent is not None and parent.in_link)
        self.letters = self.linked = self.tail = 0  # of all text, of link text, and of the text after it
        self.dates = self.images = self.headings = 0
        self.prose = 0  # letters of its own text, if that is a paragraph
        self.entries = 0  # cards in it that could each be a record
        self.pages = 0  # links in it that are bare numbers
        self.under_date = 0  # above 0 shortly below a date that heads a group
        self.tail_dated = False
        self.inline = False  # a link on a few words of a sentence
        self.marginal = False  # a heading such as "Most read"
        self.heading = 0.0  # the headline fit of its best heading
        self.lead: Node | None = None  # the link most like a headline
        self.score = 0.0  # of that link
        self.rivals = 0  # other links nearly as good
        self.kind = ""  # the class that it shares with its siblings
        self.path = 0  # equal for elements with the same tags and kinds all the way up
        self.weight = 1.0  # below 1 in menus and margins

    @property
    def href(self) -> str:
        return self.lead.element.get("href", "") if self.lead else ""


def outline(root: Element) -> list[Node]:
    """The visible elements of a page, in document order."""
    nodes: list[Node] = []
    stack: list[tuple[Element, Node | None]] = [(root, None)]
    while stack:
        element, parent = stack.pop()
        tag = element.tag
        if tag in signals.UNSEEN_TAGS or not isinstance(tag, str):
            continue
        nodes.append(node := Node(element, tag, parent, len(nodes)))
        if parent:
            parent.children.append(node)
        if len(element):
            stack += [(child, node) for child in reversed(element)]
    for node in reversed(nodes):
        _total(node)
    _place(nodes)
    return nodes


def is_pager(node: Node) -> bool:
    if node.lead is None or node.letters > PARAGRAPH_LETTERS:
        return False
    numbers = node.pages > 1 and not (node.dates or node.headings) and node.score < 0.6
    return numbers or node.element.get("rel") == "next" or bool(_PAGER_NAME.search(node.element.get("class", "")))


def _measure(text: str | None) -> tuple[int, bool]:
    """A text's width, and whether it is a dateline."""
    if not text or not (text := text.strip()):
        return 0, False
    if "\n" in text:
        text = " ".join(text.split())
    return signals.width(text), len(text) < signals.BYLINE_LETTERS and signals.looks_dated(text)


def _total(node: Node) -> None:
    element = node.element
    node.letters, dated = _measure(element.text)
    node.tail, node.tail_dated = _measure(element.tail)
    node.dates = int(dated)
    own = node.letters
    for child in node.children:
        node.letters += child.letters + child.tail
        node.linked += child.linked
        node.dates += child.dates + child.tail_dated
        node.images += child.images
        node.last = child.last
        node.entries += child.entries
        node.pages += child.pages
        own += child.tail
        if child.headings:
            node.headings += child.headings
            node.heading = max(node.heading, child.heading)
        if child.lead:
            _take_lead(node, child)
    if own > PARAGRAPH_LETTERS and not node.in_link:
        node.prose = own
    _note_role(node)
    if node.lead and node.headings and not node.entries and not node.lead.inline:
        node.entries = int(node.score > 1 or node.images > 0 or node.dates > 0)
    if 0 < node.letters < 30 and node.headings:
        node.marginal = bool(_MARGIN_TITLE.match(signals.text_of(element)))


def _note_role(node: Node) -> None:
    element = node.element
    titled, named_date = _roles(element.get("class", ""), element.get("itemprop", ""))
    if node.tag == "time" or (named_date and (4 < node.letters < 40 or node.tag == "meta")):
        node.dates = 1
    elif node.tag == "img":
        node.images = 1
    elif node.letters and (node.tag in HEADINGS or (titled and not node.headings and node.letters < 200)):
        node.headings += 1
        node.heading = signals.headline_fit(node.letters)
        if node.lead and node.tag not in HEADINGS and node.linked > node.letters / 2:
            node.score *= 1.4
    if node.tag == "a":
        _score_link(node)


@lru_cache(maxsize=4096)
def _roles(classes: str, prop: str) -> tuple[bool, bool]:
    name = f"{classes} {prop}".lower()
    return bool(signals.TITLE_NAME.search(name)), bool(re.search(r"(?<![a-z])date|date\b|timestamp", name))


def _take_lead(node: Node, child: Node) -> None:
    if node.lead is None or child.score * RIVAL_SHARE > node.score:
        node.lead, node.score, node.rivals = child.lead, child.score, child.rivals
    elif child.score >= node.score * RIVAL_SHARE:
        node.rivals += child.rivals + (child.href != node.href)
        if child.score > node.score:
            node.lead, node.score = child.lead, child.score


def _score_link(node: Node) -> None:
    href = node.element.get("href", "").strip()
    node.linked = node.letters
    if not href or href in ("#", "#!") or href.lower().startswith(_NO_DOCUMENT):
        return
    letters = node.letters or 0.7 * len(node.element.get("aria-label", ""))  # an empty link laid over its card
    text = node.element.text or ""
    if text.endswith(("...", "…")):
        letters *= 2  # cut to fit
    elif node.letters < 4 and text.strip().isdigit():
        node.pages = 1
    score = 0.1 + 0.9 * min(letters / signals.HEADLINE_WIDTH, 1.0)
    if node.letters and (node.in_heading or node.headings):
        score += 1.0
    elif signals.in_sentence(node.element):
        node.inline = True
        score *= 0.3
    if signals.SIDE_ADDRESS.search(href) or (href[0] == "#" and not node.in_heading):
        score *= 0.2
    if score > node.score:
        node.lead, node.score, node.rivals = node, score, 0


def _place(nodes: list[Node]) -> None:
    paths: dict[tuple[int, str, str], int] = {}
    frame = LAYOUT_SHARE * nodes[0].letters if nodes else 0
    for node in nodes:
        if node.tag == "main" or node.element.get("role") == "main":
            node.weight = 1.0
        children = node.children
        classes = [_classes(child.element.get("class") or child.element.get("id") or "") for child in children]
        shared = Counter(name for names in classes for name in names) if len(children) > 1 else None
        weight = node.weight
        for child, names in zip(children, classes, strict=True):
            if names:
                child.kind = max(names, key=shared.__getitem__) if shared else names[0]
            child.path = paths.setdefault((node.path, child.tag, child.kind), len(paths) + 1)
            if child.headings and child.letters < 30 and not child.entries:
                weight = min(node.weight, _TITLED) if child.marginal and node.letters < frame else node.weight
            child.weight = weight
            if child.lead or child.headings:
                child.weight = min(weight, _weight(child, is_frame=child.letters > frame))
        if node.under_date or node.dates:
            _mark_dated_groups(node)
        if 1 < len(children) < 5 and node.letters > frame / 2:
            _weigh_columns(children)


def _mark_dated_groups(node: Node) -> None:
    lines = {c for c in node.children if c.dates and not c.lead and c.letters < signals.DATE_LINE_WIDTH}
    repeated = len({line.path for line in lines}) < len(lines)
    reach = max(node.under_date - 1, 0)
    for child in node.children:
        if child in lines and (child.tag in HEADINGS or (repeated and child.tag != "td")):
            reach = DATE_REACH
        child.under_date = reach


def _weigh_columns(columns: list[Node]) -> None:
    """In a twelve-column grid, a narrow column beside a wide one is a sidebar."""
    spans = [min(map(int, _SPAN.findall(column.element.get("class", ""))), default=0) for column in columns]
    if any(6 <= span <= 10 for span in spans):
        for column, span in zip(columns, spans, strict=True):
            if 2 <= span <= 4:
                column.weight = min(column.weight, _HIDDEN)


@lru_cache(maxsize=4096)
def _classes(names: str) -> tuple[str, ...]:
    """Without what differs from one record to the next: states and serial numbers."""
    stable = (name for name in names.split() if not _STATE.search(name))
    return tuple(dict.fromkeys(name if _SPAN.match(name) else _NUMBER.sub("", name) for name in stable))


def _weight(node: Node, *, is_frame: bool) -> float:
    get = node.element.get
    weight = _TAG_WEIGHTS.get(node.tag) or _ROLE_WEIGHTS.get(get("role", ""), 1.0)
    if is_frame:
        return weight if node.linked > 0.7 * node.letters else 1.0
    if node.tag not in ("body", "article") and (name := f"{get('class', '')} {get('id', '')}") != " ":
        weight = min(weight, _name_weight(name))
    return min(weight, _HIDDEN) if signals.is_hidden(node.element) else weight


@lru_cache(maxsize=4096)
def _name_weight(name: str) -> float:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", name).lower().replace("_", "-")
    # These describe what stands beside an element, or what it is about, and not what it is.
    name = re.sub(
        r"\S*(?:\b(?:has|no|with|without|tag|category)-(?!cloud)|content-sidebar|sidebar-content|[:\[])\S*", "", name
    )
    name = re.sub(r"elementor-widget\S*", "", name)
    if _MENU_NAME.search(name):
        return _MENU
    return _NAMED if _MARGIN_NAME.search(name) else 1.0
