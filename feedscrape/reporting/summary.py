"""The table that ends a run."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from feedscrape.reporting.terminal import counted, table

_ROWS = 20


class Row(NamedTuple):
    source: str
    state: str
    new: int
    items: int
    file: str
    note: str


def summary(rows: Sequence[Row], seconds: float) -> str:
    """With many sources, only those with a problem or with news get a row."""
    if not rows:
        return "No sources to run here. `feedscrape add URL` adds one."
    shown = list(rows)
    if len(rows) > _ROWS:
        notable = (row for row in rows if row.state != "ok" or row.new)
        shown = sorted(notable, key=lambda row: (row.state != "failed", row.state != "degraded", -row.new))[:_ROWS]
    states = Counter(row.state for row in rows)
    tally = ", ".join(f"{states[state]} {state}" for state in ("ok", "degraded", "failed") if states[state])
    new = sum(row.new for row in rows)
    total = f"{counted(len(rows), 'source')}: {tally}; {counted(new, 'new item')}; {seconds:.1f} s"
    columns = len(Row._fields) - (not any(row.note for row in shown))
    return f"{table(Row._fields[:columns], (row[:columns] for row in shown))}\n{total}" if shown else total
