"""How extraction fares for many sources at once."""

from collections import Counter
from collections.abc import Iterable, Sequence

from feedscrape.article.rules.tracing import STALE
from feedscrape.authoring.choosing import pointed_at, web_address, with_fulltext
from feedscrape.authoring.opml import Subscription
from feedscrape.authoring.tokens import guard
from feedscrape.authoring.trial import Trial, try_sources
from feedscrape.config.loader import Broken
from feedscrape.config.models import Source
from feedscrape.config.secrets import VARIABLE
from feedscrape.items import Problem
from feedscrape.reporting.logs import hide_secrets
from feedscrape.reporting.terminal import counted, say, shorten, table
from feedscrape.running.context import Run

_STATES = ("stale", "failed", "degraded", "ok")


def listed_sources(subscriptions: Iterable[Subscription], defaults: Source) -> list[Source | Broken]:
    """A source with full text for each address, named by it."""
    sources: dict[str, Source | Broken] = {}
    for written in dict.fromkeys(each.address for each in subscriptions):
        if not (address := web_address(written)):
            name = shorten(written.partition("?")[0].rpartition("@")[2], 60)
            sources[written] = Broken(name, "this is not an http(s) address")
        elif address not in sources:
            guarded = guard(address)
            name = VARIABLE.sub("***", guarded.text).partition("://")[2]
            source = with_fulltext(pointed_at(defaults, address))
            secrets = source.secrets | dict.fromkeys(guarded.secrets, "***")
            name += f" ({len(sources) + 1})" * bool(guarded.variables)  # two may differ only in their tokens
            sources[address] = source.model_copy(update={"name": name, "secrets": secrets})
    return list(sources.values())


async def audit(run: Run, configs: Sequence[Source | Broken], articles: int | None) -> int:
    """Returns the exit status: 1 if a rule is stale, or if no source could be read."""
    hide_secrets(config.secrets for config in configs)
    trials = await try_sources(run, [config for config in configs if isinstance(config, Source)], articles)
    rows, details = [], []
    for config in configs:
        if isinstance(config, Broken):
            rows.append((config.name, "failed", "", "", ""))
            details.append(f"{config.name}: failed: {config.error}")
        else:
            trial = trials[config.name]
            rows.append(_row(trial))
            details += [trial.track.portable(f"{config.name}: {line}") for line in _details(trial)]
    rows.sort(key=lambda row: _STATES.index(row[1]))
    states = Counter(row[1] for row in rows)
    tally = ", ".join(f"{states[state]} {state}" for state in reversed(_STATES) if states[state])
    details += [f"notice: {problem}" for problem in run.notices]
    parts = table(("source", "state", "articles", "method", "rule"), rows), "\n".join(details)
    say("\n\n".join(filter(None, (*parts, f"{counted(len(rows), 'source')}: {tally}."))))
    return int(bool(states["stale"]) or states["failed"] == len(rows))


def _stale(trial: Trial) -> list[Problem]:
    """One for each article that a rule missed."""
    problems = (problem for trace in trial.traces for problem in trace.problems)
    return [problem for problem in problems if problem.kind.startswith(STALE) and problem.level != "notice"]


def _row(trial: Trial) -> tuple[str, str, str, str, str]:
    tried = [row for row in trial.rows if row.stored.progress.attempts]
    methods = Counter(f"{trace.method or 'none'}{' (fell back)' * trace.fell_back}" for trace in trial.traces)
    return (
        trial.track.name,
        "stale" if _stale(trial) else trial.state,
        f"{sum(not row.error for row in tried)}/{len(tried)}",
        ", ".join(method for method, _ in methods.most_common()),
        ", ".join(dict.fromkeys(trace.rule for trace in trial.traces if trace.rule)),
    )


def _details(trial: Trial) -> list[str]:
    stale = _stale(trial)
    misses = Counter(problem.kind for problem in stale)
    lines = [
        f"{problem.text} (on {misses[kind]} of {len(trial.traces)} articles). {problem.advice}"
        for kind, problem in {problem.kind: problem for problem in stale}.items()
    ]
    return lines + [f"{problem.level}: {problem}" for problem in trial.problems if problem.kind not in misses]
