"""Emptying the outbox. A message leaves it only once it has been accepted."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from feedscrape import limits
from feedscrape.config.loader import Broken, Configs
from feedscrape.config.models import Source
from feedscrape.digests import digest
from feedscrape.items import Problem
from feedscrape.project import Project
from feedscrape.reporting import senders
from feedscrape.store.state import Message
from feedscrape.store.store import Store

Queue = list[tuple[Message, Callable[[], None]]]

_TRIES_PER_RUN = 3  # refusals in a row at one address, after which the rest wait for the next run
_DAY = timedelta(days=1)


async def deliver(store: Store, project: Project, configs: Configs, now: datetime) -> list[Problem]:
    """Returns a problem for each address that still has messages waiting."""
    queues: dict[str, Queue] = defaultdict(list)
    for message in store.outbox():
        config = configs.get(message.source)
        target = _target(message, config)
        if now - message.queued_at > timedelta(days=limits.OUTBOX_DAYS):
            _drop(store, message, f"given up after {limits.OUTBOX_DAYS} days", now)
        elif target:
            queues[target].append((message, _sender(message, target, config, project)))
        elif isinstance(config, Source):
            _drop(store, message, f"dropped, because its address is no longer in `notify.{message.channel}`", now)
    problems = await asyncio.gather(*(_send_all(store, queue, digest(target), now) for target, queue in queues.items()))
    return list(filter(None, problems))


def _target(message: Message, config: Source | Broken | None) -> str | None:
    """Its address, or the new one that has taken its place in the list."""
    if isinstance(config, Source):
        targets: list[str] = getattr(config.notify, message.channel)
    else:
        targets = config.failures if config and message.channel == "failures" else []
    same = [target for target in targets if digest(target) == message.target]
    corrected = [target for target in targets[message.slot : message.slot + 1] if digest(target) not in message.peers]
    return next(iter(same + corrected), None)


def _sender(message: Message, target: str, config: Source | Broken | None, project: Project) -> Callable[[], None]:
    if message.channel == "webhook" and isinstance(config, Source):
        return partial(senders.send_webhook, message, target, config.notify.webhook_secret, project.timeout)
    if message.channel == "email":
        return partial(senders.send_email, message, target, project.smtp_url)
    return partial(senders.send_failure, message, target)


async def _send_all(store: Store, queue: Queue, address: str, now: datetime) -> Problem | None:
    refused: list[tuple[Message, senders.SendError]] = []
    held: set[str] = set()  # sources whose recovery must not overtake their breakage
    sent = in_a_row = 0
    for message, send in queue:
        if message.source in held:
            continue
        try:
            await asyncio.to_thread(send)
        except senders.SendError as error:
            refused.append((message, error))
            if message.channel == "failures":
                held.add(message.source)
            if error.outage or (in_a_row := in_a_row + 1) >= _TRIES_PER_RUN:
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
        _log_daily(store, first.source, text, now)
        for message, refusal in refused:
            # In an outage the order stays; if others got through, or it has lasted, the fault may be this message's.
            if message.channel != "failures" and ((sent and not refusal.outage) or now - message.queued_at > _DAY):
                store.postpone(message)
    advice = f"{cause.advice} Messages waiting: {len(queue) - sent}; they are tried again on every run.".lstrip()
    return Problem(f"delivery:{address}", f"{first.source}: {text}", advice, "notice")


def _log_daily(store: Store, source: str, text: str, now: datetime) -> None:
    """An outage is one event a day, however often the job runs."""
    earlier = store.events(source=source, kinds=["delivery-failed"])
    if not any(event.text == text and now - event.at < _DAY for event in earlier):
        store.add_event(now, source, "delivery-failed", text)


def _described(message: Message) -> str:
    return f"{message.channel}: {message.subject}"


def _drop(store: Store, message: Message, why: str, now: datetime) -> None:
    with store.transaction():
        store.unqueue(message)
        store.add_event(now, message.source, "delivery-failed", f"a message for {message.channel} was {why}")
