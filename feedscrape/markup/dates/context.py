"""What goes into reading a date, and what comes out."""

from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo


@dataclass(frozen=True, slots=True)
class DateContext:
    """All that a date's meaning depends on; the machine's clock and zone play no part."""

    now: datetime  # aware
    timezone: str = "UTC"  # for times that name no zone
    language: str | None = None  # a tag such as "de" or "en-GB"
    date_format: str | None = None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def today(self) -> date:
        return self.now.astimezone(self.zone).date()


@dataclass(frozen=True, slots=True)
class Reading:
    """A date found in a text."""

    value: datetime | None  # None only when ambiguous
    relative: bool = False  # the value depends on when it was read: "3 hours ago", "28 Dec"
    ambiguous: bool = False  # nothing settles whether the day or the month comes first
    span: tuple[int, int] = (0, 0)  # where it stands in the text, with its time of day
