"""Candidates for the date of publication, one for each day that the page names."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import islice

from feedscrape.article import linked_data
from feedscrape.article.metadata.evidence import LONGEST_LINE, Evidence, line_of
from feedscrape.article.metadata.ranking import Candidate, band
from feedscrape.article.wording import words
from feedscrape.markup.dates import DateContext, read_dates
from feedscrape.markup.parsing import decode, parse_html

_LINKED = ("datePublished", "dateCreated", "uploadDate", "datePosted", "dateModified")
_META = re.compile("date|time|publish|creat|issued|modified")
_CHANGED = re.compile("modif|updat|aktualis|revis|mis à jour|actualiz|geändert", re.I)
_IN_ADDRESS = re.compile(r"(?<!\d)((?:19|20)\d\d)[/_-]?([01]\d)[/_-]?([0-3]\d)(?!\d)")
_MONTH_IN_ADDRESS = re.compile(r"/((?:19|20)\d\d)/([01]\d)/")
_IN_SCRIPT = re.compile(
    r"""ublish(?:ed)?_?(?:[aA]t|[dD]ate|[tT]ime|[oO]n)?\\?["']\s?:\s?\\?["'](\d{4}-\d\d-\d\d[\d:.TZ+-]*)"""
)
_DATE_LIKE = re.compile(r"(?:19|20)\d\d(?!\d)|\d[./]\d\d?[./]\d\d")
_CLASSES = ("date", "datum", "time", "publish", "posted", "meta", "byline", "created")
_LONGEST_DATELINE = 120  # characters
_REWORKED = timedelta(days=30)
_MOST = 6  # statements of each kind
_EARLIEST_YEAR = 1991  # earlier ones are the zeros of databases, or the subject of the text

Statement = tuple[str, set[str]]


def evident_date(evidence: Evidence, context: DateContext) -> datetime | None:
    """The time of publication, where JSON-LD and Open Graph give one and do not contradict each other."""
    linked = linked_data.text_of(evidence.article, "datePublished") if linked_data.rank(evidence.article) == 0 else ""
    stated = (linked, evidence.meta.get("article:published_time", ""))
    days = _days([(text[:LONGEST_LINE], set()) for text in stated if text], context)
    if len(days) != 1:
        return None
    (only,) = days.values()
    changed = linked_data.text_of(evidence.article, "dateModified") or evidence.meta.get("article:modified_time", "")
    # A page that was reworked much later often shows another date than the one that it declares.
    later = _days([(changed[:LONGEST_LINE], set())], context) if changed[:7] not in ("", f"{only.value:%Y-%m}") else {}
    return None if any(other.value - only.value > _REWORKED for other in later.values()) else only.value


def date_candidates(evidence: Evidence, context: DateContext) -> list[Candidate[datetime]]:
    declared = list(_declared(evidence))
    found = _days([*declared, *_shown(evidence)], context)
    if not any("published" in candidate.traits or "shown" in candidate.traits for candidate in found.values()):
        found = _days([*declared, *_anywhere(evidence)], context)
    month = _MONTH_IN_ADDRESS.search(evidence.url)
    told = any("published" in candidate.traits for candidate in found.values())
    for order, (day, candidate) in enumerate(found.items()):
        traits = candidate.traits
        side = "published" if "published" in traits else f"rival {told}"
        traits.add(band(f"{side} order", order, (1, 2, 3)))
        if len(found) > 1:
            traits.add(
                f"{side} earliest" if day == min(found) else f"{side} latest" if day == max(found) else "between"
            )
        if month:
            traits.add(f"month of address {(day.year, day.month) == (int(month[1]), int(month[2]))}")
        traits.add(f"{side} {'shown' in traits} {'changed' in traits}")
    return list(found.values())


def _days(statements: list[Statement], context: DateContext) -> dict[date, Candidate[datetime]]:
    texts = list(dict.fromkeys(text for text, _ in statements))
    readings = dict(zip(texts, read_dates(texts, context), strict=True))
    found: dict[date, Candidate[datetime]] = {}
    for text, traits in statements:
        reading = readings[text]
        # A date that depends on when the page is read would change the result from run to run.
        if reading is None or reading.value is None or reading.relative or reading.value.year < _EARLIEST_YEAR:
            continue
        moment, (start, end) = reading.value, reading.span
        if "shown" in traits:
            traits |= {band("other text", len(text) - end + start, (1, 15, 40, 100))}
            traits |= {f"before:{word}" for word in words(text[:start])[-3:] if word.isalpha()}
        # The same instant may be stated in two zones, on two days.
        day = next((day for day, known in found.items() if known.value == moment), moment.date())
        known = found.setdefault(day, Candidate(moment))
        local_twin = moment == known.value and moment.utcoffset()
        if local_twin or (known.value.time() == time() and "changed" not in traits):
            known.value = moment
        known.traits |= {"shown again"} if "shown" in known.traits & traits else traits
    return found


def _declared(evidence: Evidence) -> Iterator[Statement]:
    for key in _LINKED:
        for thing in evidence.things[:_MOST]:
            if text := linked_data.text_of(thing, key)[:LONGEST_LINE]:
                yield text, {f"ld {key} {linked_data.rank(thing)}", _purpose(key)}
                break
    dated = [(name, value) for name, value in evidence.meta.items() if len(value) < 60 and _META.search(name)]
    for name, value in sorted(dated, key=lambda pair: _purpose(pair[0]), reverse=True)[: 2 * _MOST]:
        if _DATE_LIKE.search(value) or value.isdecimal():
            yield value, {f"meta {name}", _purpose(name)}
    if stated := _IN_ADDRESS.search(evidence.url):
        yield "-".join(stated.groups()), {"address"}


def _purpose(name: str) -> str:
    return "changed" if _CHANGED.search(name) else "published" if "pub" in name.lower() else "dated"


def _shown(evidence: Evidence) -> Iterator[Statement]:
    marked = {*evidence.places(list(islice(evidence.root.iter("time"), 60))), *evidence.marked(*_CLASSES)}
    statements: dict[int, str] = {}
    for place in sorted(marked, key=evidence.remoteness)[: 2 * _MOST]:
        node = evidence.nodes[place]
        for text in (node.get("datetime"), node.get("content"), node.get("title")):
            if text and _DATE_LIKE.search(text := text[:LONGEST_LINE]):
                break
        else:
            text = line_of(node) if len(node) < 4 else ""
        if _DATE_LIKE.search(text) and text not in statements.values():
            statements[place] = text
    for place, text in evidence.lines_near_headline:
        if (
            len(text) < _LONGEST_DATELINE
            and place not in marked
            and place != evidence.headline
            and _DATE_LIKE.search(text)
        ):
            statements.setdefault(place, text)
    for place in sorted(statements, key=evidence.remoteness)[:_MOST]:
        yield statements[place], _shown_traits(evidence, place)


def _shown_traits(evidence: Evidence, place: int) -> set[str]:
    node, previous = evidence.nodes[place], evidence.nodes[place - 1]
    around = f"{previous.text} {previous.tail} {node.text} {node.get('class')} {node.get('itemprop')}"[:LONGEST_LINE]
    return {"shown", *evidence.setting(place), *(["changed", "shown changed"] if _CHANGED.search(around) else [])}


def _anywhere(evidence: Evidence) -> Iterator[Statement]:
    """The last resort: any short line with a date, and the data that scripts carry."""
    dated = (
        (place, text.strip())
        for place, node in enumerate(evidence.nodes)
        for text in (node.text, node.tail)
        if text and "20" in text and len(text.strip()) < _LONGEST_DATELINE and _DATE_LIKE.search(text)
    )
    for place, text in islice((line for line in dated if "©" not in line[1]), _MOST):
        yield text, {"anywhere", *_shown_traits(evidence, place)}
    whole = decode(evidence.page) if evidence.page else evidence.source
    for script in parse_html(whole).iter("script") if _IN_SCRIPT.search(whole) else ():
        if "ld+json" not in script.get("type", "") and (stated := _IN_SCRIPT.search(script.text or "")):
            yield stated[1], {"script"}
            break
