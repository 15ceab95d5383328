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
from feedscrape.reporting.notifications import joined
from feedscrape.store.state import Message
from feedscrape.store.store import Store

Queue = list[tuple[list[Message], Callable[[], None]]]  # what is sent as one, and how

_TRIES_PER_RUN = 3  # refusals in a row at one address, after which the rest wait for the next run
_DAY = timedelta(days=1)


async def deliver(
    store: Store, project: Project, configs: Configs, now: datetime, out_of_time: Callable[[], bool] = lambda: False
) -> list[Problem]:
    """Returns a problem for each address that still has messages waiting. Each gets one try, even when out of time."""
    batches: dict[str, dict[object, list[Message]]] = defaultdict(lambda: defaultdict(list))
    for message in store.outbox():
        config = configs.get(message.source)
        target = _target(message, config)
        if now - message.queued_at > timedelta(days=limits.OUTBOX_DAYS):
            _drop(store, message, f"given up after {limits.OUTBOX_DAYS} days", now)
        elif target:
            # A run's breakages often have one cause, such as this machine's network.
            batch = (message.queued_at, message.health == "ok") if message.health else message.number
            batches[target][batch].append(message)
        elif isinstance(config, Source):
            _drop(store, message, f"dropped, because its address is no longer in `notify.{message.channel}`", now)
    sending = []
    for target, theirs in batches.items():
        queue = [
            (each, _sender(joined(each), target, configs.get(each[0].source), project)) for each in theirs.values()
        ]
        sending.append(_send_all(store, queue, digest(target), now, out_of_time))
    return list(filter(None, await asyncio.gather(*sending)))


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


async def _send_all(
    store: Store, queue: Queue, address: str, now: datetime, out_of_time: Callable[[], bool]
) -> Problem | None:
    refused: list[tuple[Message, senders.SendError]] = []
    held: set[str] = set()  # sources whose recovery must not overtake their breakage
    sent = in_a_row = 0
    for batch, send in queue:
        if (sent or refused) and out_of_time():
            break
        message, sources = batch[0], {each.source for each in batch}
        if held & sources:
            held |= sources
            continue
        try:
            await asyncio.to_thread(send)
        except senders.SendError as error:
            refused.append((message, error))
            if message.channel == "failures":
                held |= sources
            if error.outage or (in_a_row := in_a_row + 1) >= _TRIES_PER_RUN:
                break
        else:
            sent, in_a_row = sent + 1, 0
            with store.transaction():
                for each in batch:
                    store.unqueue(each)
                    store.add_event(now, each.source, "delivered", _described(each))
    if sent == len(queue):
        return None
    waiting = f"Messages waiting: {len(queue) - sent}; they are tried again on every run."
    if not refused:
        first = queue[sent][0][0]
        text = f"{first.source}: the run was stopped before `notify.{first.channel}` had taken everything"
        return Problem(f"delivery:{address}", text, waiting, "notice")
    first, cause = refused[0]
    text = f"`notify.{first.channel}` failed: {cause}"
    with store.transaction():
        _log_daily(store, first.source, text, now)
        for message, refusal in refused:
            # In an outage the order stays; if others got through, or it has lasted, the fault may be this message's.
            if message.channel != "failures" and ((sent and not refusal.outage) or now - message.queued_at > _DAY):
                store.postpone(message)
    advice = f"{cause.advice} {waiting}".lstrip()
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
