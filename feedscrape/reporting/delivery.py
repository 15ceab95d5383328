"""Emptying the outbox. A message leaves it only once it has been accepted."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from functools import partial

from feedscrape import limits
from feedscrape.config.loader import Broken
from feedscrape.config.models import Source
from feedscrape.digests import digest
from feedscrape.items import Problem
from feedscrape.project import Project
from feedscrape.reporting import senders
from feedscrape.reporting.notifications import digest_text
from feedscrape.store.state import Message
from feedscrape.store.store import Store

Configs = Mapping[str, Source | Broken]

_TRIES_PER_RUN = 3  # failures in a row at one address, after which the rest wait for the next run
_DIGEST_INTERVAL = timedelta(days=1)


def failure_targets(config: Source | Broken) -> list[str]:
    return config.failures if isinstance(config, Broken) else config.notify.failures


def queue_digests(store: Store, configs: Configs, now: datetime) -> None:
    """At most one a day for each `failures` address, however many sources share it."""
    followed: dict[str, list[str]] = defaultdict(list)
    for name, config in configs.items():
        for target in failure_targets(config):
            followed[target].append(name)
    for target, names in followed.items():
        key = f"digest {digest(target)}"
        sent_at, last_event = json.loads(store.note(key) or "[0, 0]")
        if now.timestamp() - sent_at < _DIGEST_INTERVAL.total_seconds():
            continue
        theirs = set(names)
        failures = store.events(kinds=("extraction-failed", "delivery-failed"), after=last_event)
        if events := [event for event in failures if event.source in theirs]:
            slot = failure_targets(configs[names[0]]).index(target)
            with store.transaction():
                store.queue(Message(names[0], "failures", digest(target), slot, *digest_text(events), now))
                store.save_note(key, json.dumps([now.timestamp(), events[0].number]))


async def deliver(store: Store, project: Project, configs: Configs, now: datetime) -> list[Problem]:
    """Returns a problem for each address that still has messages waiting."""
    queues: dict[str, list[tuple[Message, Callable[[], None]]]] = defaultdict(list)
    for message in store.outbox():
        config = configs.get(message.source)
        target = _target(message, config)
        if now - message.queued_at > timedelta(days=limits.OUTBOX_DAYS):
            _drop(store, message, f"given up after {limits.OUTBOX_DAYS} days", now)
        elif target:
            queues[target].append((message, _sender(message, target, config, project)))
        elif isinstance(config, Source):
            _drop(store, message, f"dropped, because `notify.{message.channel}` is no longer set", now)
    problems = await asyncio.gather(*(_send_all(store, queue, now) for queue in queues.values()))
    return list(filter(None, problems))


def _target(message: Message, config: Source | Broken | None) -> str | None:
    if isinstance(config, Source):
        targets: list[str] = getattr(config.notify, message.channel)
    else:
        targets = config.failures if config and message.channel == "failures" else []
    same = (target for target in targets if digest(target) == message.target)
    return next(same, targets[message.slot] if message.slot < len(targets) else None)


def _sender(message: Message, target: str, config: Source | Broken | None, project: Project) -> Callable[[], None]:
    if message.channel == "webhook" and isinstance(config, Source):
        return partial(senders.send_webhook, message, target, config.notify.webhook_secret, project.timeout)
    if message.channel == "email":
        return partial(senders.send_email, message, target, project.smtp_url)
    return partial(senders.send_apprise, message, target)


async def _send_all(store: Store, queue: list[tuple[Message, Callable[[], None]]], now: datetime) -> Problem | None:
    refused: list[tuple[Message, str]] = []
    sent = in_a_row = 0
    for message, send in queue:
        try:
            await asyncio.to_thread(send)
        except senders.SendError as error:
            refused.append((message, str(error)))
            if (in_a_row := in_a_row + 1) >= _TRIES_PER_RUN:
                break
        else:
            sent, in_a_row = sent + 1, 0
            with store.transaction():
                store.unqueue(message)
                store.add_event(now, message.source, "delivered", _described(message))
    if not refused:
        return None
    first, cause = refused[0]
    text = f"`notify.{first.channel}` failed: {cause}"
    with store.transaction():
        store.add_event(now, first.source, "delivery-failed", text)
        # In an outage the order stays; if others got through, or it has lasted, the fault may be these messages'.
        for message, _ in refused if sent or now - first.queued_at > _DIGEST_INTERVAL else ():
            store.postpone(message)
    advice = f"Messages waiting: {len(queue) - sent}; they are tried again on every run."
    return Problem(f"delivery:{first.channel}:{first.target}", f"{first.source}: {text}", advice, "notice")


def _described(message: Message) -> str:
    return f"{message.channel}: {message.subject}"


def _drop(store: Store, message: Message, why: str, now: datetime) -> None:
    with store.transaction():
        store.unqueue(message)
        store.add_event(now, message.source, "delivery-failed", f"{_described(message)}: {why}")
