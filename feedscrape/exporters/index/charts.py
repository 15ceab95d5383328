"""Items a day, as inline SVG."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from feedscrape.exporters.index.elements import day_name, tag
from feedscrape.markup.parsing import Element
from feedscrape.reporting.overview import ACTIVITY_DAYS
from feedscrape.reporting.terminal import counted

_STEP, _HEIGHT = 10, 100  # of one day's column, in the drawing's units; the style sheet stretches it
_LOWEST = 4  # so that one item shows beside hundreds


def days_until(today: date) -> list[str]:
    """As ISO dates, oldest first."""
    return [(today - timedelta(days=back)).isoformat() for back in reversed(range(ACTIVITY_DAYS))]


def sparkline(activity: Mapping[str, int], days: Sequence[str]) -> Element:
    counts = [activity.get(day, 0) for day in days]
    most = max(counts)
    bars = "".join(_bar(index, count, most) for index, count in enumerate(counts) if count)
    return _drawing("spark", counts, tag("path", d=bars) if bars else None)


def chart(activity: Mapping[str, int], days: Sequence[str]) -> Element:
    """With its range of days, and each day's count as a tooltip."""
    counts = [activity.get(day, 0) for day in days]
    most = max(counts)
    names = [day_name(day, day) for day in map(date.fromisoformat, days)]
    bars = (
        tag("path", tag("title", f"{names[index]}: {counted(count, 'item')}"), d=_bar(index, count, most))
        for index, count in enumerate(counts)
        if count
    )
    peak = tag("span", f"peak: {most:,} a day") if most else None
    axis = tag("figcaption", tag("span", names[0]), peak, tag("span", names[-1]))
    return tag("figure", _drawing("chart", counts, *bars), axis)


def _bar(index: int, count: int, most: int) -> str:
    return f"M{index * _STEP + _STEP // 2} {_HEIGHT}v-{max(_LOWEST, _HEIGHT * count // most)}"


def _drawing(kind: str, counts: Sequence[int], *bars: Element | None) -> Element:
    label = f"{counted(sum(counts), 'item')} in {ACTIVITY_DAYS} days"
    box = f"0 0 {ACTIVITY_DAYS * _STEP} {_HEIGHT}"
    return tag(f"svg.{kind}", *bars, viewBox=box, preserveAspectRatio="none", role="img", aria_label=label)
