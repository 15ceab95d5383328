"""When a source is checked."""

from datetime import datetime, timedelta

from feedscrape.config.models import Source
from feedscrape.store.state import SourceState

_FREE_FAILURES = 3  # in a row, before any back-off
_FIRST_BACK_OFF = timedelta(minutes=10)
_LONGEST_BACK_OFF = timedelta(hours=6)
_CRON_JITTER = 0.02  # of the interval; without it, `every: 1h` on an hourly job would skip every other run


def next_check(source: Source, state: SourceState, *, back_off: bool = True) -> float:
    """A timestamp; the most overdue source has the smallest."""
    if state.checked_at is None:
        return 0
    wait = source.every or timedelta()
    if back_off and state.failures > _FREE_FAILURES:
        doublings = min(state.failures - _FREE_FAILURES - 1, 10)
        wait = max(wait, min(_FIRST_BACK_OFF * 2**doublings, _LONGEST_BACK_OFF))
    return state.checked_at.timestamp() + wait.total_seconds() * (1 - _CRON_JITTER)


def is_due(source: Source, state: SourceState, now: datetime, *, back_off: bool = True) -> bool:
    # A check in the future means that the clock was wrong then.
    return next_check(source, state, back_off=back_off) <= now.timestamp() or (state.checked_at or now) > now
