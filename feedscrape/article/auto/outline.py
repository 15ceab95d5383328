"""A page's tree as flat arrays, so that everything after this is array arithmetic rather than tree walking.

Reading a page from top to bottom takes two *steps* for each element, one into it and one out of it. Each step is
followed by a *piece* of text, often empty. A *block* is a run of pieces with no block-level tag between them.
"""

from dataclasses import dataclass
from functools import cache
from itertools import repeat
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from feedscrape.markup.parsing import BLOCK_TAGS, Element, one_line

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# The model knows a tag by its place here, so changing the order means retraining. The first stands for all others.
# Each has a bit in `Outline.lineage`, so there is room for 63.
TAGS = (
    *("other", "body", "main", "article", "section", "div", "center", "p", "blockquote", "pre", "h1", "h2", "h3", "h4"),
    *("h5", "h6", "ul", "ol", "li", "dl", "dt", "dd", "table", "caption", "tr", "th", "td", "details", "summary"),
    *("figure", "figcaption", "header", "footer", "aside", "nav", "address", "form", "fieldset", "dialog", "label"),
    *("button", "a", "time", "span", "small", "cite", "em", "i", "strong", "b", "code", "sup", "math", "br", "hr"),
    *("img", "iframe", "video", "audio", "embed", "object"),
)
CODES: dict[object, int] = {tag: code for code, tag in enumerate(TAGS)}
_BITS = 1 << np.arange(len(TAGS))
BREAKING = " ".join(BLOCK_TAGS - {"br"} | {"body", "center", "form", "fieldset", "dialog"})

SEPARATOR = "\0"  # between pieces; parsed text never holds it
# Spelled the ASCII way, the common marks of all scripts are counted by the same byte tables.
_PLAIN_MARKS = (
    *(("\xa0", " "), ("\u3000", " "), ("\u200b", " "), ("\ufeff", " "), ("’", "'"), ("“", '"'), ("”", '"')),
    *(("„", '"'), ("«", '"'), ("»", '"'), ("」", '"'), ("。", "."), ("।", "."), ("、", ","), ("，", ","), ("،", ",")),
    *(("！", "!"), ("？", "?"), ("：", ":"), ("–", "-"), ("—", "-")),
)
_SPACE_AND_CONTINUATION_BYTES = b" \t\r\n" + bytes(range(0x80, 0xC0))


@dataclass(slots=True)
class Outline:
    # For each element, in document order. The first is the body, which is its own parent.
    nodes: list[Element]
    tag: Ints
    parent: Ints
    depth: Ints
    enter: Ints  # the step into it
    leave: Ints
    begin: Ints  # the blocks that start within it are range(begin, end)
    end: Ints
    blocks: Ints  # their number
    beyond: Ints  # the first element after its descendants
    # For each step.
    pieces: list[str]
    holder: Ints  # the element that its piece lies directly in
    lineage: Ints  # a bit for the tag of that element, and of each of its ancestors
    size: Ints  # characters in its piece, white space aside
    run: Ints  # shared by the steps between two breaks, whether or not they have text
    block: Ints  # the block that it belongs to, or else the last one before it
    # For each block.
    first: Ints  # its first step with text
    last: Ints
    owner: Ints  # the deepest element that holds all of it
    opening: Ints  # the lineage of its first step
    # For the page.
    doublings: int  # of a stride up the tree, until it passes the root from anywhere
    present: int  # a bit for each tag that it has
    # All the pieces, separated.
    data: bytes  # as UTF-8
    initials: bytes  # the first byte of each visible character

    def text(self, block: int) -> str:
        return one_line("".join(self.pieces[self.first[block] : self.last[block] + 1]))

    def tagged(self, tags: str) -> Flags:
        """Which elements have one of these space-separated tags."""
        return tag_table(tags).take(self.tag)

    def has(self, tags: str) -> bool:
        return bool(self.present & tag_bits(tags).item())

    def under(self, tags: str) -> Flags:
        """Which steps lie in an element with one of these tags."""
        return (self.lineage & tag_bits(tags)).astype(bool)

    def begins_under(self, tags: str) -> Flags:
        """Which blocks do."""
        return (self.opening & tag_bits(tags)).astype(bool)

    def elements(self, chosen: Flags) -> list[Element]:
        return list(map(self.nodes.__getitem__, flagged(chosen).tolist()))

    def totals(self, by_step: Ints | Floats | Flags) -> Floats:
        """For each element, the sum of a quantity over the steps within it."""
        running = running_total(by_step)
        return running[self.leave] - running[self.enter]

    def block_totals(self, by_block: Ints | Floats | Flags) -> Floats:
        """For each element, the sum of a quantity over the blocks that start within it."""
        running = running_total(by_block)
        return running[self.end] - running[self.begin]

    def counts(self, chosen: Flags) -> Floats:
        """For each element, how many of the chosen ones it is or holds."""
        running = running_total(chosen)
        return running[self.beyond] - running[:-1]

    def by_block(self, by_step: Ints) -> Floats:
        """For each block, the sum of a quantity that only steps with text have."""
        return np.add.reduceat(by_step, self.first, axis=-1).astype(np.float64)

    def inside(self, chosen: Flags) -> Flags:
        """Which steps lie in one of the chosen elements."""
        places = flagged(chosen)
        if not len(places):
            return np.zeros(len(self.size), bool)
        change = np.zeros(len(self.size), np.intp)
        change[self.enter[places]] = 1
        change[self.leave[places]] = -1
        return np.add.accumulate(change) > 0

    def in_runs_of(self, blocks: Flags) -> Flags:
        """Which steps share a line with one of these blocks."""
        runs = np.zeros(self.run[-1] + 1, bool)
        runs[self.run[self.first[blocks]]] = True
        return runs[self.run]

    def nearest(self, chosen: Flags) -> Ints:
        """For each element, the nearest chosen one among itself and its ancestors, or else the body."""
        found = np.where(chosen, np.arange(len(chosen)), self.parent)
        for _ in range(self.doublings):
            found = found[found]
        return found

    def common_ancestor(self, first_step: int, last_step: int) -> int:
        return int(flagged((self.enter <= first_step) & (self.leave > last_step))[-1])


def running_total(values: Ints | Floats | Flags) -> Floats:
    """The sums of the first 0, 1, 2... values."""
    running = np.zeros(len(values) + 1)
    running[1:] = values
    return np.add.accumulate(running, out=running)


def with_ancestors(combine: np.ufunc, values: NDArray[Any], parent: Ints, doublings: int) -> NDArray[Any]:
    """For each element, its row combined with all its ancestors'. `combine` may meet a row more than once."""
    above = parent
    for _ in range(doublings):
        values = combine(values, values.take(above, axis=0))
        above = above[above]
    return values


def flagged(flags: Flags | Ints) -> Ints:
    """The places that are set. On a page's short arrays, `np.flatnonzero` takes three times as long."""
    return flags.nonzero()[0]


def some(flags: Flags) -> bool:
    """`flags.any()`, which on a page's short arrays takes several times as long."""
    return 1 in flags.tobytes()


def encode(pieces: list[str]) -> bytes:
    """Texts as UTF-8, each followed by the separator."""
    text = SEPARATOR.join(pieces) + SEPARATOR
    if not text.isascii():
        for mark, plain in _PLAIN_MARKS:
            text = text.replace(mark, plain)
    return text.encode(errors="ignore")


def outline(nodes: list[Element]) -> Outline:
    """`nodes` is the body and all its descendants, in document order."""
    parent, depth, final = _shape(nodes)
    codes = bytes(map(CODES.get, map(attrgetter("tag"), nodes), repeat(0)))
    tag = np.frombuffer(codes, np.uint8).astype(np.intp)
    doublings = int(depth.max()).bit_length()
    places, beyond = np.arange(len(nodes)), final + 1
    enter, leave = places + places - depth, final + beyond - depth

    lines = enter[tag == CODES["br"]]
    pieces = _pieces(nodes, enter, leave, lines)
    holder = np.empty(len(pieces), np.intp)
    holder[enter], holder[leave] = places, parent
    data = encode(pieces)
    initials = data.translate(None, _SPACE_AND_CONTINUATION_BYTES)
    size = (np.frombuffer(initials, np.uint8) == 0).nonzero()[0]
    size[1:] -= size[:-1] + 1

    breaks = np.zeros(len(pieces), np.intp)
    breaking = flagged(tag_table(BREAKING)[tag])
    breaks[enter[breaking]] = breaks[leave[breaking]] = 1
    # One line break is within a paragraph; two in a row part paragraphs.
    breaks[lines[1:][(lines[1:] - lines[:-1] == 2) & (size[lines[:-1] + 1] == 0)]] = 1
    run = breaks.cumsum()

    written = flagged(size)
    edges = np.ones(len(written) + 1, bool)
    edges[1:-1] = run[written[1:]] != run[written[:-1]]
    first, last = written[edges[:-1]], written[edges[1:]]
    begun = np.zeros(len(pieces) + 1, np.intp)
    begun[first + 1] = 1
    begun = begun.cumsum()
    owner = holder[first]
    while len(outgrown := flagged(leave[owner] <= last)):
        owner[outgrown] = parent[owner[outgrown]]
    for place in flagged((tag == CODES["a"]) & (run[leave] > run[enter])).tolist():
        if nodes[place].get("href") is None:  # an anchor that was left open, and so holds paragraphs, is no link
            tag[place] = CODES["div"]
    begin, end, bits = begun[enter], begun[leave], _BITS[tag]
    lineage = with_ancestors(np.bitwise_or, bits, parent, doublings)[holder]
    return Outline(
        nodes=nodes,
        tag=tag,
        parent=parent,
        depth=depth,
        enter=enter,
        leave=leave,
        begin=begin,
        end=end,
        blocks=end - begin,
        beyond=beyond,
        pieces=pieces,
        holder=holder,
        lineage=lineage,
        size=size,
        run=run,
        block=np.maximum(begun[1:] - 1, 0),
        first=first,
        last=last,
        owner=owner,
        opening=lineage[first],
        doublings=doublings,
        present=int(np.bitwise_or.reduce(bits)),
        data=data,
        initials=initials,
    )


def _pieces(nodes: list[Element], enter: Ints, leave: Ints, line_breaks: Ints) -> list[str]:
    pieces = [""] * (2 * len(nodes))
    for node, into, out_of in zip(nodes, enter.tolist(), leave.tolist(), strict=True):
        if text := node.text:
            pieces[into] = " " if text.isspace() else text
        if text := node.tail:
            pieces[out_of] = " " if text.isspace() else text
    for step in line_breaks.tolist():
        pieces[step] = " "
    pieces[-1] = ""
    return pieces


def _shape(nodes: list[Element]) -> tuple[Ints, Ints, Ints]:
    """Each element's parent, depth and last descendant (itself, if it has none)."""
    places: dict[Element | None, int] = dict(zip(nodes, range(len(nodes)), strict=True))
    places[nodes[0].getparent()] = 0
    parent = np.fromiter(map(places.__getitem__, map(Element.getparent, nodes)), np.intp, len(nodes))
    own = np.arange(len(nodes))
    last = own.copy()
    np.maximum.at(last, parent, own)
    # Strides that double each time: up to the body, and down through last children to the last descendant.
    depth, above = np.minimum(own, 1), parent
    while np.count_nonzero(above):
        depth += depth[above]
        above, last = above[above], last[last]
    return parent, depth, last


@cache
def tag_bits(tags: str) -> Ints:
    return np.array([_BITS[tag_table(tags)].sum()])


@cache
def tag_table(tags: str) -> Flags:
    table = np.zeros(len(TAGS), bool)
    table[[CODES[tag] for tag in tags.split()]] = True
    return table
