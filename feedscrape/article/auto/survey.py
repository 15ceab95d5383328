"""What can be measured on a page before anything learned is applied."""

from dataclasses import dataclass

import numpy as np

from feedscrape.article.auto.outline import BREAKING, CODES, Floats, Ints, Outline, encode
from feedscrape.article.auto.tokens import SLOTS, Hashes, Tokens, joined, name_tokens, prose_tokens, slots

PROSE_SIZE = 60  # characters outside links, from which a block reads as a sentence
_LONGEST_LABEL = 160  # characters of an element's attributes that are read
_TOPIC_WORD = 5  # bytes; shorter words are mostly grammar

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
_IDEOGRAPH_SIZE = 3  # letters that one Chinese, Japanese or Korean character stands for


@dataclass(frozen=True, slots=True)
class Clues:
    """What the page's metadata and the item say about the article."""

    title: str = ""
    summary: str = ""
    body: str = ""
    image: str = ""


@dataclass(slots=True)
class Survey:
    page: Outline
    headline: int  # a block, or -1
    # For each block.
    size: Floats
    linked: Floats  # the part of `size` that is in links
    prose: Floats  # the part of `size` that reads as sentences
    box: Ints  # the block-level element that it lies in
    style: Ints  # shared by blocks that are marked up alike
    text_features: list[Floats]
    # For each word, and for two more tokens of each block: how it opens, and all of it.
    word_slots: Ints
    word_blocks: Ints
    opening_slots: Ints
    whole_slots: Ints
    # Elements whose tag and attributes read the same share a label.
    label: Ints
    name_slots: Ints
    name_labels: Ints  # ascending


def survey(page: Outline, clues: Clues) -> Survey:
    count = len(page.first)
    marks = _marks(page)
    characters = page.by_block(page.size)
    size = characters + (_IDEOGRAPH_SIZE - 1) * marks[-1]
    linked = page.by_block(page.size * page.inside(page.tagged("a"))) * size / characters
    prose = np.where(size - linked >= PROSE_SIZE, size - linked, 0)
    box = page.nearest(page.tagged(BREAKING))[page.owner]

    words = prose_tokens(page.data)
    word_blocks, word_slots = page.block[words.texts], slots(words.hashes)
    word_count = np.bincount(word_blocks, minlength=count)
    opening, whole = _fingerprints(words.hashes, word_count)
    in_title, *echoes = _echoes(words, word_blocks, word_count, clues)
    headline = _headline(page, box, in_title)

    topical = words.lengths >= _TOPIC_WORD
    topic_slots, topic_blocks = word_slots[topical] >> 4, word_blocks[topical]
    in_prose = prose[topic_blocks] > 0
    recurs = np.bincount(topic_slots[in_prose], minlength=SLOTS >> 4)[topic_slots] > in_prose
    _, first_seen, same_text, copies = np.unique(whole, return_index=True, return_inverse=True, return_counts=True)
    ends = (page.size + 1).cumsum()
    initials = np.frombuffer(page.initials, np.uint8)
    text_features = [
        *(size, linked / size, size - linked, word_count, characters / (word_count + 1)),
        *(marks[1], *(marks[1:-1] / characters)),
        _MARK_KINDS[initials[ends[page.last] - 2]],
        _MARK_KINDS[initials[ends[page.first] - 1 - page.size[page.first]]],
        *(in_title, *echoes),
        np.bincount(topic_blocks, recurs, count) / (np.bincount(topic_blocks, minlength=count) + 1),
        *(copies[same_text], first_seen[same_text] < np.arange(count)),
        page.by_block(page.size > 0),
    ]

    label, kind, names = _labels(page)
    paired = names.texts[1:] == names.texts[:-1]
    name_hashes = np.concatenate((names.hashes, joined(names.hashes[:-1], names.hashes[1:])[paired]))
    name_labels = np.concatenate((names.texts, names.texts[1:][paired]))
    order = name_labels.argsort(kind="stable")
    styles = (kind[box] * len(kind) + kind[page.parent[box]]) * len(kind) + page.depth[box]
    return Survey(
        *(page, headline, size, linked, prose, box, np.unique(styles, return_inverse=True)[1], text_features),
        *(word_slots, word_blocks, slots(opening), slots(whole)),
        *(label, slots(name_hashes[order]), name_labels[order]),
    )


def _marks(page: Outline) -> Floats:
    """For each kind of mark, how many each block has."""
    kinds = _MARK_KINDS.take(np.frombuffer(page.initials.translate(None, _UNMARKED), np.uint8))
    blocks = page.block.take((kinds == 0).cumsum(), mode="clip")
    counts = np.bincount(blocks * len(_MARKS) + kinds, minlength=len(page.first) * len(_MARKS))
    return counts.reshape(-1, len(_MARKS)).T.astype(np.float64)


def _fingerprints(hashes: Hashes, counts: Ints) -> tuple[Hashes, Hashes]:
    """For each block, a hash of its first two words and one of all its words."""
    running = np.zeros(len(hashes) + 1, np.uint64)
    hashes.cumsum(out=running[1:])
    ends = counts.cumsum()
    starts = ends - counts
    opening = running[np.minimum(starts + 2, ends)] - running[starts]
    whole = running[ends] - running[starts]
    return joined(opening, opening), joined(whole, ~whole)


def _echoes(words: Tokens, blocks: Ints, counts: Ints, clues: Clues) -> list[Floats]:
    """How much of each block is also in the title, the summary and the declared body."""
    told = prose_tokens(encode([clues.title, clues.summary, clues.body]))
    in_title, in_summary, in_body = (told.hashes[told.texts == place] for place in range(3))
    pairs = joined(words.hashes[:-1], words.hashes[1:])

    def shared(own: Hashes, others: Hashes) -> Floats:
        if not len(others):
            return np.full(len(counts), -1.0)
        known = np.zeros(SLOTS, bool)
        known[slots(others)] = True
        return np.bincount(blocks[: len(own)][known[slots(own)]], minlength=len(counts)).astype(np.float64)

    title_words = shared(words.hashes, in_title)
    return [
        np.minimum(title_words, len(in_title)) * 2 / (counts + len(in_title) + 0.01),
        title_words / (counts + 1),
        shared(pairs, joined(in_summary[:-1], in_summary[1:])) / (np.minimum(counts, len(in_summary)) + 1),
        shared(pairs, joined(in_body[:-1], in_body[1:])) / (counts + 1),
    ]


def _headline(page: Outline, box: Ints, in_title: Floats) -> int:
    top_level = page.inside(page.tagged("h1"))[page.first]
    fit = in_title + 0.45 * top_level + 0.2 * page.tagged("h2 h3")[box] - 0.1 * (page.tag[box] == CODES["li"])
    best = int(fit.argmax())
    return best if fit[best] > 0.6 else -1


def _labels(page: Outline) -> tuple[Ints, Ints, Tokens]:
    """For each element, a number for its tag and attributes and one for its tag and class; and the former's words."""
    labels = {"": 0}
    kinds = {"": 0}
    label, kind = np.zeros((2, len(page.nodes)), np.intp)
    # Nothing is learned from the body, whose classes describe the whole page.
    with_text = np.flatnonzero(page.end > page.begin)[1:]
    label_list, kind_list = [], []
    for node in map(page.nodes.__getitem__, with_text.tolist()):
        tag = node.tag
        text = plain = f"{tag} {node.get('class', '')}"
        if tag != "a" and (names := node.keys()) and names != ["class"]:
            text = " ".join([tag, *node.values(), *names])
        label_list.append(labels.setdefault(text[:_LONGEST_LABEL], len(labels)))
        kind_list.append(kinds.setdefault(plain, len(kinds)))
    label[with_text], kind[with_text] = label_list, kind_list
    return label, kind, name_tokens(encode(["none", *list(labels)[1:]]))
