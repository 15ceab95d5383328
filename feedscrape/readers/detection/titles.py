"""Each record's title and link. The records of a list vote, since they come from one template."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from feedscrape.markup.addresses import destination
from feedscrape.markup.parsing import BLOCK_TAGS, Element, one_line, own_text
from feedscrape.readers.detection import signals
from feedscrape.readers.detection.signals import Found, name_of, text_of
from feedscrape.readers.records import BOX, HEADINGS

MOST_CANDIDATES = 30  # per record: a title comes early
_SPOKEN_ONLY = re.compile(r"sr-only|visually-?hidden|screen-?reader")
_SUMMARY_NAME = re.compile(r"summary|excerpt|desc|\bdek\b|intro|snippet|subtit")
_PICTURE_ADDRESS = re.compile(r"\.(?:jpe?g|png|gif|webp)(?:\?|$)", re.I)
_TITLE_COLUMN = re.compile(r"\b(?:title|name|subject|headline|caption|style|parties|titel|titre)\b|^case$|标题|名称")
_ASIDE_COLUMN = re.compile(r"summary|descr|author|judge|categor|type|status|date|number|\bno\b|#|location")
_VERSION = re.compile(r"v?\d+(?:\.\d+)+\S*")
_CASE_NAME = re.compile(r" v\.? [A-Z]|^(?:In [Rr]e|(?:In the )?Matter of|Ex [Pp]arte)\b")
_SEPARATORS = " -–—|:,·"
_CUT = ("...", "…", "..")


@dataclass(slots=True)
class _Candidate:
    element: Element
    slot: str  # its place in the template
    text: str
    score: float
    anchor: Element | None = None


@dataclass(slots=True)
class _Place:
    """What an element inherits from those above it in the record."""

    slot: str = ""
    anchor: Element | None = None
    heading: int = 0  # its level
    titled: bool = False
    aside: bool = False
    opening: bool = False  # in the record's header


def find_titles(boxes: Sequence[Element]) -> list[Found | None]:
    columns = signals.Columns()
    candidates = [list(_title_candidates(box, columns)) for box in boxes]
    chosen = _vote(candidates)
    labels = _labels([c.element for c in chosen if c])
    return [Found(c.element, _title_text(c, labels)) if c else None for c in chosen]


def find_links(boxes: Sequence[Element], titles: Sequence[Found | None], base: str) -> list[Found | None]:
    """The title's link, else the record's main one."""
    own = [_title_link(title.element, base) if title and title.element is not None else None for title in titles]
    if all(own):
        return own
    # Where titles are links as a rule, one that is not has no page, and its record's other links lead elsewhere.
    usual = sum(map(bool, own)) > len(own) / 2
    chosen = _vote([list(_link_candidates(box, base)) for box in boxes])
    taken = {link.value for link in own if link}
    folders = set(map(_folder, taken))
    links = []
    for link, main in zip(own, chosen, strict=True):
        if link is None and main is not None:
            like_the_rest = main.text not in taken and _folder(main.text) in folders
            if main.score > (1.0 if usual and not like_the_rest else 0.0):
                link = Found(main.element, main.text)
        links.append(link)
    return links


def _folder(link: str) -> str:
    return link.rstrip("/").rpartition("/")[0]


def _vote(candidates: list[list[_Candidate]]) -> list[_Candidate | None]:
    """The best candidate of each record, judged on its own and by how its slot does in all records."""
    uses = Counter(text for record in candidates for text in {c.text for c in record})
    totals: defaultdict[str, float] = defaultdict(float)
    filled: Counter[str] = Counter()
    for record in candidates:
        for c in record:
            # "Read more" and category names come again and again; titles and links do not.
            if (others := uses[c.text] - 1) > 0:
                c.score -= 0.3 + 1.7 * others / (len(candidates) - 1)
        best: dict[str, float] = {}
        for c in record:
            best[c.slot] = max(c.score, best.get(c.slot, c.score))
        for slot, score in best.items():
            totals[slot] += score
            filled[slot] += 1

    def merit(c: _Candidate) -> float:
        return 0.35 * c.score + 0.65 * totals[c.slot] / filled[c.slot] + 0.8 * filled[c.slot] / len(candidates)

    return [max(record, key=merit, default=None) for record in candidates]


def _walk(box: Element, columns: signals.Columns | None = None) -> Iterator[tuple[Element, _Place]]:
    stack = [(box, _Place(), 0)]
    while stack:
        element, above, cell = stack.pop()
        tag = str(element.tag)
        name = name_of(element)
        if tag in signals.UNSEEN_TAGS or (name and _SPOKEN_ONLY.search(name) and tag not in HEADINGS):
            continue
        if tag in ("td", "th") and columns is not None and (header := columns.header(element)):
            name = "summary" if _ASIDE_COLUMN.search(header) else "title" if _TITLE_COLUMN.search(header) else name
        titled, aside, opening = _roles(name if element is not box else "")
        place = _Place(
            "" if tag == BOX else f"{above.slot[-60:]}/{tag}{cell or ''}",
            element if tag == "a" and element.get("href") else above.anchor,
            int(tag[1]) if tag in HEADINGS else above.heading,
            above.titled or titled,
            aside or (above.aside and tag not in BLOCK_TAGS),
            above.opening or opening or tag == "header",
        )
        yield element, place
        if len(element):
            stack += reversed([(child, place, n if tag == "tr" else 0) for n, child in enumerate(element, 1)])


@lru_cache(maxsize=4096)
def _roles(name: str) -> tuple[bool, bool, bool]:
    """Whether a name is that of a title, of another field, and of a header."""
    patterns = (signals.ASIDE_NAME, signals.AUTHOR_NAME, signals.DATE_NAME, _SUMMARY_NAME)
    return bool(signals.TITLE_NAME.search(name)), any(pattern.search(name) for pattern in patterns), "header" in name


def _title_candidates(box: Element, columns: signals.Columns) -> Iterator[_Candidate]:
    count = 0
    for element, place in _walk(box, columns):
        tag = element.tag
        named = place.titled and (tag in ("td", "th") or _roles(name_of(element))[0])
        if not (named or tag == "a" or tag in HEADINGS or own_text(element)):
            continue
        text = text_of(element)
        score = 0.0
        if not text and tag == "a":
            text, score = _spoken_text(element), -0.6
        if not any(map(str.isalnum, text)):
            continue
        score += _title_score(element, place, text, named) - 0.04 * count
        yield _Candidate(element, place.slot + ("." if named else ""), text, score, place.anchor)
        if (count := count + 1) == MOST_CANDIDATES:
            return


def _title_score(element: Element, place: _Place, text: str, named: bool) -> float:
    letters = signals.width(text)
    score = signals.headline_fit(letters) - 0.5 * (letters > signals.PROSE_WIDTH)
    whole = element.tag in HEADINGS or element.tag == "a"
    if place.heading:
        score += (1.25 if whole or named else 0.9) - 0.06 * place.heading
    if place.titled or element.get("itemprop") == "name":
        score += 0.8 if named or whole else 0.5
    if place.anchor is not None:
        score += (0.2 if signals.in_sentence(place.anchor) and not place.heading else 0.9) - 1.2 * bool(
            signals.is_side_address(place.anchor.get("href", ""))
        )
    elif element.tag in ("b", "strong"):
        score += 0.3
    if letters < 30 and sum(map(str.isdigit, text)) > 0.35 * len(text):  # a serial number, unless it names a release
        score += 0.3 if _VERSION.fullmatch(text) else -0.3 if place.heading else -0.8
    score += 0.25 * place.opening + 0.7 * (not place.aside and letters < 300 and bool(_CASE_NAME.search(text)))
    if not (place.heading or named):  # a sentence is more likely the summary
        score -= 0.25 * (letters > 90) + 0.3 * (text.endswith((".", "。")) and letters > 50)
    if place.aside:
        score -= 0.5 if named else 0.9
    if (
        letters < 40
        and (date := signals.date_hint(text))
        and (len(date[0]) > 0.4 * len(text) or ":" in text[: date.start()][-2:])
    ):
        score -= 1.6
    # A link around a whole card, or a title bar with more in it, is not the title itself.
    parts = sum(child.tag in BLOCK_TAGS and child.tag != "br" for child in element)
    if len(element) and not (element.text or "").strip():
        parts += sum(child.tag == "span" and bool(child.text or len(child)) for child in element) > 1
    if parts and not (element.text or "").strip():
        score -= 0.3 if element.tag in HEADINGS else 1.0
    return score


def _spoken_text(anchor: Element) -> str:
    """The words of a link that shows none."""
    names = [anchor.get("title"), anchor.get("aria-label"), *(image.get("alt") for image in anchor.iter("img"))]
    return one_line(next(filter(None, names), ""))


def _labels(titles: list[Element]) -> set[str]:
    """Texts such as "Title:" that the template puts inside every title."""
    counts = Counter(text for title in titles for text in {text_of(child) for child in title})
    return {text for text, count in counts.items() if text and count >= max(3, 0.8 * len(titles))}


def _title_text(title: _Candidate, labels: set[str]) -> str:
    text = title.text
    parts = [text_of(child) for child in title.element]
    if "".join(parts) == text and min(map(len, parts)) > 3:  # a style sheet sets them apart
        text = " ".join(parts)
    for child, part in zip(title.element, parts, strict=True):
        if not part or len(part) >= len(text):
            continue
        date = signals.date_hint(part)
        if part in labels or (date and len(date[0]) > 0.5 * len(part)) or _SPOKEN_ONLY.search(name_of(child)):
            text = (text.removeprefix(part) if text.startswith(part) else text.removesuffix(part)).strip()
    if title.anchor is None and title.element.tag not in HEADINGS:
        text = _without_trimmings(text, title.element)
    if text.endswith(_CUT):
        for element in (title.element, title.anchor):
            whole = one_line(element.get("title", "")) if element is not None else ""
            if whole.startswith(text.rstrip(".… ")):
                return whole
    return text


def _without_trimmings(line: str, element: Element) -> str:
    """A line such as "24-102 State v. Li, June 2, 2024 PDF", less the short links and the date at its ends."""
    text = line
    for label in map(text_of, element.iterchildren("a")):
        if len(label) < len(line) / 2:
            text = text.removeprefix(label).removesuffix(label).strip(_SEPARATORS)
    if (date := signals.date_hint(text)) and text != line:
        if not date.start():
            text = re.sub(r"^,? ?\d{4}", "", text[date.end() :])
        elif re.fullmatch(r"[\W\d]*", text[date.end() :]):
            text = text[: date.start()].rstrip("([")
    return text.strip(_SEPARATORS) if text != line and text.strip(_SEPARATORS) else line


def _title_link(title: Element, base: str) -> Found | None:
    inside = [a for a in title.iterdescendants("a") if a.get("href")]
    if inside:
        # A link on a few words of a sentence is not where the sentence leads; a heading's pilcrow is.
        longest = max(inside, key=lambda a: len(text_of(a)))
        inside = [longest] if title.tag in HEADINGS or len(text_of(longest)) >= len(text_of(title)) / 2 else []
    for anchor in (title, *title.iterancestors("a"), *inside):
        if anchor.tag == "a" and (link := destination(anchor.get("href"), base)):
            return Found(anchor, link)
    return None


def _link_candidates(box: Element, base: str) -> Iterator[_Candidate]:
    found: list[tuple[Element, _Place, str]] = []
    for element, place in _walk(box):
        address = element.get("href") if element.tag in ("a", "link") else element.get("data-href")
        if link := destination(address, base):
            found.append((element, place, link))
            if len(found) == MOST_CANDIDATES:
                break
    repeats = Counter(link for _, _, link in found)
    seen: Counter[str] = Counter()
    for position, (element, place, link) in enumerate(found):
        score = 0.8 + 0.4 * (repeats[link] > 1) - 0.1 * position
        score += 0.8 * (element.get("rel") == "bookmark" or bool(re.search(r"more|url|permalink", name_of(element))))
        score -= 1.2 * bool(signals.is_side_address(link)) + 0.5 * bool(_PICTURE_ADDRESS.search(link))
        score += 0.3 * (".pdf" in link.lower() if box.tag == "tr" else signals.headline_fit(len(text_of(element))))
        score -= 0.4 * place.aside + signals.in_sentence(element) * (
            1.0 if len((element.tail or "").strip()) > 3 else 0.4
        )
        seen[place.slot] += 1
        yield _Candidate(element, f"{place.slot}#{seen[place.slot]}", link, score)
