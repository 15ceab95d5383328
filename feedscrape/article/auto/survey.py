"""What can be measured on a page before anything learned is applied."""

from dataclasses import dataclass
from itertools import repeat

import numpy as np

from feedscrape.article.auto.clues import Clues
from feedscrape.article.auto.columns import Column, group_totals
from feedscrape.article.auto.outline import BREAKING, TAGS, Flags, Floats, Ints, Outline, encode, flagged, tag_table
from feedscrape.article.auto.tokens import SLOTS, Hashes, joined, name_tokens, prose_tokens, slots
from feedscrape.markup.parsing import CLASS, Element

PROSE_SIZE = 60  # characters outside links, from which a block reads as a sentence
_LONGEST_LABEL = 160  # characters of an element's attributes that are read
_DESCRIBED = "div section article main aside header footer form ul table p figure"  # read for more than their class
_HEADLINE_FIT = 0.6
_HEADLINE_TAGS = 0.2 * tag_table("h2 h3") - 0.1 * tag_table("li")
_TOPIC_WORD = 5  # bytes; shorter words are mostly grammar
_TOPIC_SHIFT = 4  # bits dropped from a slot: counting one page's words needs no large table

# The separator, kinds of punctuation, digits, capitals, and the first bytes of ideographs.
_MARKS = (
    b"\0",
    b".!?",
    b",;",
    b":",
    b"\"'",
    b"0123456789",
    bytes(range(65, 91)),
    b"|/-()[]<>@#*&+=_$%",
    bytes(range(0xE3, 0xEE)),
)
_MARK_KINDS = np.zeros(256, np.uint8)
for _kind, _members in enumerate(_MARKS):
    _MARK_KINDS[list(_members)] = _kind
_UNMARKED = bytes(set(range(256)) - set(b"".join(_MARKS)))
_PHRASE_KINDS = np.array([[1], [2], [3], [4]], np.uint64) << np.uint64(20)
_IDEOGRAPH_SIZE = 3  # letters that one Chinese, Japanese or Korean character stands for


@dataclass(slots=True)
class Survey:
    page: Outline
    headline: int  # a block, or -1
    # For each block.
    size: Floats
    linked: Floats  # the part of `size` that is in links
    prose: Floats  # the part of `size` that reads as sentences
    box: Ints  # the block-level element that it lies in
    box_tag: Ints
    container: Ints  # the parent of that
    style: Ints  # shared by blocks that are marked up alike
    text_features: list[Column]
    # For each element, the sums over its blocks.
    size_within: Floats
    linked_within: Floats
    prose_within: Floats
    # For each word, and for the phrases of each block: how it opens, how it closes, and all of it.
    word_slots: Ints
    word_blocks: Ints
    phrase_slots: Ints  # a row for each kind of phrase
    # Elements whose tag and attributes read the same share a label.
    label: Ints
    name_slots: Ints
    name_labels: Ints  # ascending

    def boxed(self, tags: str) -> Flags:
        """Which blocks have a box with one of these tags."""
        return tag_table(tags).take(self.box_tag)


def survey(page: Outline, clues: Clues) -> Survey:
    count = len(page.first)
    marks, characters = _marks(page), page.by_block(page.size)
    size = characters + (_IDEOGRAPH_SIZE - 1) * marks[-1]
    in_link = page.under("a")
    linked = page.by_block(page.size * in_link) * size / characters
    unlinked = size - linked
    prose = unlinked * (unlinked >= PROSE_SIZE)
    box = page.nearest(page.tagged(BREAKING))[page.owner]
    box_tag, container = page.tag[box], page.parent[box]

    words = prose_tokens(page.data)
    word_blocks, word_slots = page.block[words.texts], slots(words.hashes)
    word_count = np.bincount(word_blocks, minlength=count)
    phrases = _phrases(words.hashes, word_count)
    echoes = _echoes(words.hashes, word_slots, word_blocks, word_count, clues)
    topical = flagged(words.lengths >= _TOPIC_WORD)
    text_features = [size, linked / size, unlinked, word_count, characters / (word_count + 1), marks[1]]
    text_features += [marks[1:-1] / characters, *_edges(page), in_link[page.first], in_link[page.last], *echoes]
    text_features += [_on_topic(word_slots[topical], word_blocks[topical], prose), *_copies(phrases[-1])]
    text_features.append(np.array([*clues.genre, bool(clues.body)], np.float32).repeat(count))

    label, kind, spelled = _labels(page)
    name_slots, name_labels = _names(spelled)
    styles = (kind[box] * len(kind) + kind[container]) * len(kind) + page.depth[box]
    return Survey(
        page=page,
        headline=_headline(page, box_tag, echoes[0]),
        size=size,
        linked=linked,
        prose=prose,
        box=box,
        box_tag=box_tag,
        container=container,
        style=_first_alike(styles),
        text_features=text_features,
        size_within=page.block_totals(size),
        linked_within=page.block_totals(linked),
        prose_within=page.block_totals(prose),
        word_slots=word_slots,
        word_blocks=word_blocks,
        phrase_slots=slots(phrases),
        label=label,
        name_slots=name_slots,
        name_labels=name_labels,
    )


def _edges(page: Outline) -> list[Column]:
    """How the block and its first piece begin and end, which tells "Read more: <link>" from a sentence."""
    initials = np.frombuffer(page.initials, np.uint8)
    ends = (page.size + 1).cumsum() - 1
    opening = page.size[page.first]
    places = (ends[page.first] - opening, ends[page.first] - 1, ends[page.last] - 1)
    return [*(_MARK_KINDS[initials[place]] for place in places), opening, page.by_block(np.sign(page.size))]


def _on_topic(word_slots: Ints, blocks: Ints, prose: Floats) -> Column:
    """The share of each block's words that recur in the page's prose."""
    coarse = word_slots >> _TOPIC_SHIFT
    in_prose = prose.astype(bool)[blocks]
    recurs = np.bincount(coarse[in_prose], minlength=SLOTS >> _TOPIC_SHIFT)[coarse] > in_prose
    return np.bincount(blocks, recurs, len(prose)) / (np.bincount(blocks, minlength=len(prose)) + 1)


def _copies(texts: Hashes) -> list[Column]:
    """How often each block's text is on the page, and whether it has come before."""
    first = _first_alike(texts)
    return [group_totals(first), first < np.arange(len(texts))]


def _first_alike(values: Column) -> Ints:
    """For each value, the first place that has it."""
    seen: dict[int, int] = {}
    return np.fromiter(map(seen.setdefault, values.tolist(), range(len(values))), np.intp, len(values))


def _names(spelled: bytes) -> tuple[Ints, Ints]:
    """The slots of each label's words and pairs of words, and the label that each belongs to."""
    names = name_tokens(spelled)
    paired = names.texts[1:] == names.texts[:-1]
    hashes = np.concatenate((names.hashes, joined(names.hashes[:-1], names.hashes[1:])[paired]))
    labels = np.concatenate((names.texts, names.texts[1:][paired]))
    order = labels.argsort(kind="stable")
    return slots(hashes[order]), labels[order]


def _marks(page: Outline) -> Floats:
    """For each kind of mark, how many each block has."""
    kinds = _MARK_KINDS.take(np.frombuffer(page.initials.translate(None, _UNMARKED), np.uint8))
    blocks = page.block.take((kinds == 0).cumsum(), mode="clip")
    counts = np.bincount(blocks * len(_MARKS) + kinds, minlength=len(page.first) * len(_MARKS))
    return counts.reshape(-1, len(_MARKS)).T.astype(np.float64)


def _phrases(hashes: Hashes, counts: Ints) -> Hashes:
    """For each block, hashes of its first word, its first two, its last two, and all of them."""
    running = np.zeros(len(hashes) + 1, np.uint64)
    hashes.cumsum(out=running[1:])
    ends = counts.cumsum()
    starts = ends - counts
    stops = (np.minimum(starts + 1, ends), np.minimum(starts + 2, ends), ends, ends)
    bounds = running[np.concatenate((*stops, starts, starts, np.maximum(ends - 2, starts), starts))].reshape(2, 4, -1)
    return joined(bounds[0] - bounds[1], _PHRASE_KINDS)


def _echoes(words: Hashes, word_slots: Ints, blocks: Ints, counts: Ints, clues: Clues) -> list[Floats]:
    """How much of each block is also in the title, the summary and the declared body."""
    told = prose_tokens(encode([clues.title, clues.summary, clues.body or clues.description]))
    title_end, summary_end = told.texts.searchsorted((1, 2)).tolist()
    pairs, told_pairs = (slots(joined(hashes[:-1], hashes[1:])) for hashes in (words, told.hashes))
    known = np.zeros(SLOTS, bool)

    def shared(own: Ints, marked: Ints) -> Floats:
        if not len(marked):
            return np.full(len(counts), -1.0)
        known[marked] = True
        found = blocks[flagged(known[own])]
        known[marked] = False
        return np.bincount(found, minlength=len(counts)).astype(np.float64)

    title_words, shares = shared(word_slots, slots(told.hashes[:title_end])), counts + 1.0
    summary_pairs = told_pairs[title_end : max(summary_end - 1, 0)]
    return [
        np.minimum(title_words, title_end) * 2 / (counts + title_end + 0.01),
        title_words / shares,
        shared(pairs, summary_pairs) / np.minimum(shares, summary_end - title_end + 1),
        shared(pairs, told_pairs[summary_end:]) / shares,
    ]


def _headline(page: Outline, box_tag: Ints, in_title: Floats) -> int:
    """The block most like the title. A heading needs less likeness, and a breadcrumb more."""
    fit = in_title + 0.45 * page.begins_under("h1") + _HEADLINE_TAGS[box_tag]
    best = int(fit.argmax())
    return best if fit[best] > _HEADLINE_FIT else -1


def _labels(page: Outline) -> tuple[Ints, Ints, bytes]:
    """For each element, a number for its tag and attributes and one for its tag and class; and the former, spelled."""
    # Nothing is learned from the body, whose classes describe the whole page.
    named = page.blocks.astype(bool)
    named[0] = False
    kinds: dict[tuple[int, str | None], int] = {(0, None): 0}
    classes = map(Element.get, page.elements(named), repeat(CLASS))
    kind = np.zeros(len(named), np.intp)
    kind[named] = [kinds.setdefault(key, len(kinds)) for key in zip(page.tag[named].tolist(), classes, strict=True)]
    spelled = [f"{TAGS[tag]} {(name or '')[:_LONGEST_LABEL]}" for tag, name in kinds]
    label = kind.copy()
    described: dict[str, int] = {}
    for place in flagged(page.tagged(_DESCRIBED) & named).tolist():
        node = page.nodes[place]
        if (attributes := node.keys()) and attributes != ["class"]:
            spelling = " ".join([str(node.tag), *node.values(), *attributes])[:_LONGEST_LABEL]
            label[place] = described.setdefault(spelling, len(spelled) + len(described))
    return label, kind, encode([*spelled, *described])
