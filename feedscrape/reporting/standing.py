"""A source's problems over time: what is printed, logged as an event, and told as a breakage or recovery."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from feedscrape.items import Problem
from feedscrape.store.state import Event, EventKind, Health, SourceState, Standing

HEADLINES = {"ok": "works again", "degraded": "is degraded", "failed": "has failed"}
_MENDED = "Its problems have cleared."
_REMINDER = timedelta(days=1, minutes=-5)  # a daily job does not start on the same second each day
# One failed fetch is not yet news, so these must outlast the run that first saw them.
_MAY_PASS = ("unread", "articles")


@dataclass(slots=True)
class Changes:
    to_print: list[Problem] = field(default_factory=list)
    events: list[tuple[EventKind, str]] = field(default_factory=list)
    news: tuple[Health, str] | None = None  # what the source has become, and why, if its owner should be told


def update_standing(state: SourceState, problems: Iterable[Problem], now: datetime) -> Changes:
    changes = Changes()
    before = {standing.problem.kind: standing for standing in state.standing}
    state.standing = []
    for kind, problem in {problem.kind: problem for problem in problems}.items():
        standing = before.pop(kind, None)
        # A config that is still broken, but differently, is being worked on.
        if (
            not standing
            or standing.problem.level != problem.level
            or (kind == "config" and standing.problem != problem)
        ):
            standing = Standing(problem, now, now)
            changes.events.append(("problem", str(problem)))
        if standing.printed_at == now or not timedelta() < now - standing.printed_at < _REMINDER:
            standing.printed_at = now
            changes.to_print.append(problem)
        standing.problem = problem
        state.standing.append(standing)
    changes.events += [("cleared", standing.problem.text) for standing in before.values()]
    _find_news(state, changes, now)
    return changes


def _find_news(state: SourceState, changes: Changes, now: datetime) -> None:
    serious = [standing for standing in state.standing if standing.problem.level != "notice"]
    lasting = [standing.problem for standing in serious if _has_lasted(standing, state, now)]
    if not serious and state.told != "ok":
        state.told, changes.news = "ok", ("ok", _MENDED)
        changes.events.append(("mended", HEADLINES["ok"]))
    elif lasting:
        health: Health = "failed" if any(problem.level == "failed" for problem in lasting) else "degraded"
        # Going from failed back to degraded is told too, or the next failure would be no news.
        if health != state.told and (health == state.health or state.told == "ok"):
            causes = "\n".join(map(str, lasting))
            state.told, changes.news = health, (health, causes)
            changes.events.append(("broke", f"{health}: {causes}"))


def told_by(event: Event) -> tuple[Health, str]:
    """The news in a `broke` or `mended` event."""
    if event.kind == "mended":
        return "ok", _MENDED
    health, _, causes = event.text.partition(": ")
    return "failed" if health == "failed" else "degraded", causes


def _has_lasted(standing: Standing, state: SourceState, now: datetime) -> bool:
    if not standing.problem.kind.startswith(_MAY_PASS):
        return True
    return (state.checked_at or now) > standing.since
