"""What is told when, and how the outbox fares over days, with a supplied time."""

import asyncio
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from feedscrape.config.models import Source
from feedscrape.items import Problem
from feedscrape.project import Project
from feedscrape.reporting.delivery import deliver
from feedscrape.reporting.followers import queue_digests
from feedscrape.reporting.notifications import addressed
from feedscrape.reporting.standing import update_standing
from feedscrape.store.state import SourceState
from feedscrape.store.store import Store
from tests.server import Reply, Site, redirect

START = datetime(2026, 1, 5, tzinfo=UTC)
PROBLEMS = {
    "U": Problem("unread:a", "no answer", level="failed"),
    "A": Problem("articles", "no full text"),
    "S": Problem("stale-start", "a stale selector"),
    "C": Problem("config", "a mistake", level="failed"),
    "M": Problem("moved", "it has moved", level="notice"),
}


def hour(number):
    return START + timedelta(hours=number)


@pytest.mark.parametrize(
    ("runs", "told"),
    [
        ("U - U -", "- - - -"),
        ("U U U - -", "- failed - ok -"),
        ("A A -", "- degraded ok"),
        ("C C -", "failed - ok"),
        ("M M -", "- - -"),
        ("S U S M", "degraded - - ok"),
        ("S U U S U U", "degraded - failed degraded - failed"),
        ("C SU SU", "failed - -"),
    ],
)
def test_what_is_news(runs, told):
    state, news = SourceState(), []
    for number, letters in enumerate(runs.split()):
        state.checked_at = hour(number)
        changes = update_standing(state, [PROBLEMS[letter] for letter in letters.strip("-")], hour(number))
        news.append(changes.news[0] if changes.news else "-")
    assert news == told.split()


def test_a_run_that_skips_the_source_does_not_confirm_a_failed_fetch():
    state = SourceState(checked_at=hour(0))
    assert [update_standing(state, [PROBLEMS["U"]], hour(number)).news for number in range(3)] == [None] * 3


def test_a_problem_is_printed_when_it_starts_and_then_daily():
    state = SourceState()
    hours = [0, 1, 23, 24, 25, 47.99, 60]
    assert [at for at in hours if update_standing(state, [PROBLEMS["S"]], hour(at)).to_print] == [0, 24, 47.99]


def configs(names="a", **notify):
    return {name: Source(name=name, url="https://harbour.example/", notify=notify) for name in names}


def test_one_digest_a_day_holds_what_failed_since_the_last():
    store, followed = Store(), configs("ab", failures="json://alerts.example") | configs("c")

    def digests(at, *failures):
        for name, kind in failures:
            store.add_event(hour(at), name, kind, f"at {at}")
        queue_digests(store, followed, hour(at))
        return [(message.subject, message.body) for message in store.outbox() if message.queued_at == hour(at)]

    assert digests(0, ("a", "new"), ("c", "extraction-failed")) == []
    assert digests(1, ("a", "extraction-failed")) == [("feedscrape digest: 1 extraction failure", "a: at 1")]
    assert digests(2, ("a", "extraction-failed")) == digests(24, ("b", "delivery-failed")) == []
    assert digests(25) == [("feedscrape digest: 1 extraction failure, 1 delivery failure", "b: at 24\na: at 2")]
    assert digests(100) == []


class Outbox:
    def __init__(self, channel, targets, *bodies):
        self.store, self._channel, self._targets = Store(), channel, targets
        for body in bodies:
            for message in addressed("a", channel, targets, "subject", body, START):
                self.store.queue(message)

    def deliver(self, at=0, targets=None):
        project = Project(*[Path()] * 4, timeout=2)
        current = configs(**{self._channel: self._targets if targets is None else targets})
        return "\n".join(map(str, asyncio.run(deliver(self.store, project, current, hour(at)))))

    @property
    def waiting(self):
        return [message.body for message in self.store.outbox()]

    @property
    def failures(self):
        return [event.text for event in self.store.events(kinds=["delivery-failed"])]


def test_an_outage_is_one_event_a_day_and_messages_are_given_up_after_a_month():
    with Site() as closed:
        outbox = Outbox("webhook", [closed.url()], "1", "2")
    for at in (0, 1, 2):
        assert "no connection. Messages waiting: 2" in outbox.deliver(at)
    assert (outbox.waiting, len(outbox.failures)) == (["1", "2"], 1)
    outbox.deliver(24)
    assert len(outbox.failures) == 2
    assert outbox.deliver(31 * 24) == ""
    assert outbox.waiting == []
    assert "given up after 30 days" in outbox.failures[0]


def test_messages_that_are_always_refused_do_not_block_the_rest(site):
    site.pages["/"] = lambda request: Reply(status=413 if request.body == b"big" else 204)
    outbox = Outbox("webhook", [site.url()], "big", "1", "big", "big", "big", "2")
    outbox.deliver(0)
    assert "HTTP 413" in outbox.deliver(1)
    assert outbox.waiting == ["big"] * 4


def test_a_redirect_is_no_delivery(site):
    site.pages |= {"/": redirect("/new", 301), "/new": "fine"}
    outbox = Outbox("webhook", [site.url()], "1")
    assert "a redirect" in outbox.deliver()
    assert outbox.waiting == ["1"]


@pytest.mark.parametrize(("now_listed", "hits"), [("new good", (1, 1)), ("good", (0, 1)), ("", (0, 1))])
def test_waiting_messages_follow_a_corrected_address_but_not_a_removed_one(site, now_listed, hits):
    site.pages |= {"/good": "fine", "/new": "fine"}
    outbox = Outbox("webhook", [site.url("/wrong"), site.url("/good")], "1")
    assert "HTTP 404" in outbox.deliver()
    assert outbox.deliver(1, [site.url(f"/{path}") for path in now_listed.split()]) == ""
    assert (site.hits("/new"), site.hits("/good")) == hits
    assert outbox.waiting == []


def test_a_recovery_never_overtakes_its_breakage(site):
    statuses = iter([500, 200, 200])
    site.pages["/"] = lambda request: Reply(status=next(statuses))
    outbox = Outbox("failures", [f"json://{site.address}/"], "broke <dialog>", "mended")
    assert "Messages waiting: 2" in outbox.deliver(48)
    assert outbox.deliver(49) == ""
    assert [json.loads(request.body)["message"] for request in site.requests[1:]] == ["broke <dialog>", "mended"]


def test_a_message_is_cut_to_what_the_service_takes(site):
    site.pages["/"] = "fine"
    assert Outbox("failures", [f"json://{site.address}/"], "word " * 20_000).deliver() == ""
    assert 1000 < len(json.loads(site.requests[0].body)["message"]) <= 32_768


def test_an_unknown_service_is_named_as_the_cause_without_its_address():
    outbox = Outbox("failures", ["nosuchservice://s3cr3t"], "broke")
    problem = outbox.deliver()
    assert "Apprise does not understand the address" in problem
    assert "s3cr3t" not in problem
    assert outbox.waiting == ["broke"]
