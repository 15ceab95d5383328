"""Those who follow a source's failures: remembering their addresses, and their daily digest."""

import json
import os
import re
from collections import defaultdict
from datetime import datetime, timedelta

from feedscrape.config.loader import Broken, Configs
from feedscrape.config.models import Source
from feedscrape.config.secrets import VARIABLE
from feedscrape.digests import digest
from feedscrape.reporting.notifications import addressed, digest_text
from feedscrape.store.state import SourceState
from feedscrape.store.store import Store

_DIGEST_INTERVAL = timedelta(days=1)


def failure_targets(config: Source | Broken) -> list[str]:
    return config.failures if isinstance(config, Broken) else config.notify.failures


def keep_followers(config: Source | Broken, state: SourceState) -> None:
    """Remember who is told of failures, since a file with broken YAML no longer says. Variables stay unexpanded."""
    if isinstance(config, Source):
        state.followers = [_unexpanded(target, config) for target in config.notify.failures]
    elif not config.failures:
        targets = (VARIABLE.sub(lambda found: _value(found[0]) or found[0], each) for each in state.followers)
        config.failures = [target for target in targets if "${" not in target]


def _value(variable: str) -> str:
    return os.environ.get(variable.strip("${}"), "").strip()


def _unexpanded(target: str, source: Source) -> str:
    variables = {value: name for name in set(source.secrets.values()) if (value := _value(name))}
    values = "|".join(map(re.escape, sorted(variables, key=len, reverse=True)))
    return re.sub(values, lambda found: variables[found[0]], target) if variables else target


def queue_digests(store: Store, configs: Configs, now: datetime) -> None:
    """At most one a day for each `failures` address, however many sources share it."""
    followed: dict[str, list[str]] = defaultdict(list)
    for name, config in configs.items():
        for target in failure_targets(config):
            followed[target].append(name)
    failures = store.events(kinds=("extraction-failed", "delivery-failed")) if followed else []
    for target, names in followed.items() if failures else ():
        key, theirs = f"digest {digest(target)}", set(names)
        sent_at, last_event = json.loads(store.note(key) or "[0, 0]")
        if 0 <= now.timestamp() - sent_at < _DIGEST_INTERVAL.total_seconds():
            continue
        if events := [event for event in failures if event.number > last_event and event.source in theirs]:
            targets = failure_targets(configs[names[0]])
            with store.transaction():
                store.queue(addressed(names[0], "failures", targets, *digest_text(events), now)[targets.index(target)])
                store.save_note(key, json.dumps([now.timestamp(), events[0].number]))
