"""From each block's probability to a choice that reads well."""

import numpy as np

from feedscrape.article.auto.beside import beside_article
from feedscrape.article.auto.model import certainty
from feedscrape.article.auto.outline import Flags, Floats, flagged, some
from feedscrape.article.auto.survey import PROSE_SIZE, Survey

# Probabilities that are enough for a block with chosen text around it.
_SENTENCE = 0.3
_HEADING = 0.25
_LONG_READ = 0.1
_PLAIN = 0.04
_CODE = 0.02

_POSTS = frozenset({"twitter-tweet", "instagram-media", "bluesky-embed", "mastodon-embed", "tiktok-embed"})
_MANY_PARAGRAPHS = 50  # few training pages have more, so the model doubts those that follow
_TABLE_SHARE = 0.3  # of a table's text: with this much chosen, all of it is
_LINKED_SENTENCE = 0.6  # of its text; with more in links, it only points elsewhere
_LARGEST_CELL = 600  # characters; a table with more in one block is a page's layout
_LONGEST_ITEM = 300  # characters; a longer list item stands on its own merits
_SHORTEST_ECHO = 80  # characters; shorter lines are repeated on purpose
_NOTE_MARK = 5  # characters of a link to a footnote, as in "[12]"


def threshold(chances: Floats, size: Floats) -> float:
    """The less sure the model is of a page as a whole, the more of the doubtful it pays to keep."""
    best_f1 = certainty(chances, size)
    return float(min(max(0.8 * best_f1 - 0.22, best_f1 / 3), 0.6 * chances.max()))


def choose_blocks(survey: Survey, chances: Floats, template: Flags, *, is_discussion: bool) -> Flags:
    """`template` marks the blocks that the site's other pages have too."""
    if survey.headline >= 0:
        chances[survey.headline] = 0
        chances[: survey.headline] *= (survey.linked < survey.size)[: survey.headline]  # menus and breadcrumbs
    elif len(tops := flagged(survey.boxed("h1"))) == 1 and not survey.prose[tops[0]]:
        chances[tops] = 0  # the headline, though the title was taken from elsewhere
    chosen = chances > threshold(chances, survey.size)
    if survey.headline >= 0 and survey.boxed("p")[survey.headline] and not survey.prose[chosen].any():
        chosen[survey.headline] = True  # a post with no title of its own, whose text stands for one
    if survey.size[chosen].sum() < PROSE_SIZE and (survey.linked == survey.size)[chosen].all():
        return np.zeros(len(chosen), bool)  # nothing, or only a stray link
    if not is_discussion:
        beside = beside_article(survey, chosen, chances > _PLAIN)
        if not some(chosen & ~beside):  # they have outshone a very short post
            chosen = chances > threshold(chances * ~beside, survey.size)
        chosen &= ~beside
    usual = survey.style == np.bincount(survey.style, survey.size * chosen).argmax()
    homes = _homes(survey, chosen & usual)
    is_long = np.count_nonzero(survey.prose[chosen]) >= _MANY_PARAGRAPHS
    if is_long:
        chosen |= _side_by_side(survey, usual, homes) & (chances > _LONG_READ)
    amid = np.zeros(len(chosen), bool)
    amid[chosen.argmax() : len(chosen) - chosen[::-1].argmax()] = True
    if some(gaps := amid & ~chosen & (is_long | (chances > _PLAIN))):
        chosen |= gaps & _is_plain(survey, chosen, homes)
    chosen |= _lone_sentences(survey, chosen, chances > _SENTENCE)
    if survey.page.has("blockquote math"):
        chosen |= amid & (_embedded_posts(survey) | survey.page.begins_under("math"))
    chosen = _whole_code(survey, chosen, amid & (chances > _CODE))
    chosen = _whole_tables(survey, _whole_lists(survey, chosen))
    chosen = _with_headings(survey, chosen, amid & (chances > _HEADING))
    return (_without_echoes(survey, chosen) | _footnotes(survey, chosen)) & ~template


def _homes(survey: Survey, paragraphs: Flags) -> Flags:
    """The elements that the article's paragraphs stand in: one, or one for each section."""
    homes = np.zeros(len(survey.page.tag), bool)
    homes[survey.container[paragraphs]] = True
    return homes


def _side_by_side(survey: Survey, usual: Flags, homes: Flags) -> Flags:
    """The blocks of the `usual` style, and the headings, that stand with the chosen ones and are not mostly links."""
    alike = usual | survey.boxed("h2 h3 h4")
    return alike & homes[survey.container] & (survey.linked < survey.size / 3)


def _is_plain(survey: Survey, chosen: Flags, homes: Flags) -> Flags:
    """Unadorned quotations, lists and tables that stand among the article's paragraphs are the author's."""
    page = survey.page
    part = page.nearest(homes[page.parent])[survey.box]
    authored = page.tagged("blockquote ul ol dl table")[part]
    plain = authored & (part > 0) & (survey.linked < survey.size / 3)
    for place in set(part[plain & ~chosen].tolist()):
        if page.nodes[place].tag in ("ul", "ol") and page.nodes[place].get("class"):
            plain[part == place] = False
    return plain


def _lone_sentences(survey: Survey, chosen: Flags, plausible: Flags) -> Flags:
    """A paragraph that ends as a sentence does, between two chosen ones, is the author's unless it is mostly a link."""
    found = np.zeros(len(chosen), bool)
    left_out = plausible & ~chosen & survey.boxed("p")
    for block in (flagged(left_out[1:-1] & chosen[:-2] & chosen[2:]) + 1).tolist():
        is_among = len(set(survey.container[block - 1 : block + 2])) == 1
        if is_among and survey.linked[block] < _LINKED_SENTENCE * survey.size[block]:
            found[block] = survey.page.text(block).endswith((".", "。"))
    return found


def _embedded_posts(survey: Survey) -> Flags:
    """The text around a quoted post refers to it, though it is mostly links."""
    page = survey.page
    posts = page.tagged("blockquote")
    for place in flagged(posts).tolist():
        posts[place] = not _POSTS.isdisjoint(page.nodes[place].get("class", "").split())
    return page.inside(posts)[page.first]


def _whole_code(survey: Survey, chosen: Flags, plausible: Flags) -> Flags:
    page = survey.page
    if not page.has("pre"):
        return chosen
    return chosen | page.inside(page.tagged("pre") & (page.block_totals(chosen | plausible) > 0))[page.first]


def _whole_lists(survey: Survey, chosen: Flags) -> Flags:
    items = survey.boxed("li")
    if not some(items & chosen):
        return chosen
    lists = survey.container * items
    mostly = 2 * np.bincount(lists, survey.size * chosen)[lists] > np.bincount(lists, survey.size)[lists]
    mended = np.where(items & (mostly | (survey.size < _LONGEST_ITEM)), mostly, chosen)
    return mended if some(mended) else chosen


def _whole_tables(survey: Survey, chosen: Flags) -> Flags:
    """A table with some cells missing misleads."""
    page = survey.page
    if not page.has("table"):
        return chosen
    tables = page.tagged("table")
    data = tables & (page.counts(tables) == 1) & (page.block_totals(survey.size > _LARGEST_CELL) == 0)
    data &= page.blocks <= 2 * page.counts(page.tagged("td th"))
    if survey.headline >= 0:
        data &= (page.begin > survey.headline) | (page.end <= survey.headline)
    wanted = page.block_totals(survey.size * chosen) >= _TABLE_SHARE * survey.size_within
    mended = (chosen & ~page.inside(data & ~wanted)[page.first]) | page.inside(data & wanted)[page.first]
    return mended if some(mended) else chosen


def _with_headings(survey: Survey, chosen: Flags, plausible: Flags) -> Flags:
    """A heading goes with the text under it."""
    headings = survey.boxed("h2 h3 h4 h5 h6")
    chosen = chosen.copy()
    chosen[:-1] |= headings[:-1] & plausible[:-1] & chosen[1:]
    places = flagged(chosen)
    level = np.where(headings, survey.box_tag, np.inf)[places]
    emptied = headings[places[:-1]] & (level[1:] <= level[:-1]) & (places[1:] > places[:-1] + 1)
    chosen[places[:-1][emptied]] = False
    text = flagged(chosen & ~headings)
    if len(text):
        chosen[text[-1] + 1 :] = False
    return chosen


def _without_echoes(survey: Survey, chosen: Flags) -> Flags:
    """Pages hold the same paragraph once for each screen size. Copies that are marked up alike are a refrain."""
    long = flagged(chosen & (survey.size > _SHORTEST_ECHO) & survey.boxed("p div"))
    first_of: dict[str, int] = {}
    chosen = chosen.copy()
    fingerprints = survey.phrase_slots[-1][long].tolist()
    if len(set(fingerprints)) < len(fingerprints):
        parents = survey.container
        for block in long.tolist():
            first = first_of.setdefault(survey.page.text(block), block)
            chosen[block] = parents[first] == parents[block]
    return chosen


def _footnotes(survey: Survey, chosen: Flags) -> Flags:
    """The notes that the chosen text's small numbered links point to."""
    page = survey.page
    marks = flagged(page.tagged("a") & chosen[page.block[page.enter]] & (page.totals(page.size) <= _NOTE_MARK))
    targets = set()
    for link in map(page.nodes.__getitem__, marks.tolist()):
        address = link.get("href", "")
        if address.startswith("#") and any(map(str.isdigit, "".join(link.itertext()))):
            targets.add(address[1:])
    if not targets:
        return np.zeros(len(chosen), bool)
    notes = page.tagged("li p div aside") & (page.blocks <= 5) & (page.enter > page.enter[marks[0]])
    for place in flagged(notes).tolist():
        notes[place] = page.nodes[place].get("id") in targets
    return page.inside(notes)[page.first]
