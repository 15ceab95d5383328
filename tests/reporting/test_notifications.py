"""Webhooks, email and failure notifications, through the real command."""

import hmac
import json
import socket
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller

from tests.pages import article, publish, rss, story
from tests.server import Reply, Site
from tests.world import DOWN


class Receiver:
    """Takes JSON by POST, as a webhook or as Apprise's `json://` service."""

    def __init__(self, site):
        self.status, self.accepted = 200, []
        self.url, self.apprise = site.url("/hook/Zq81xT4mW0pL"), f"json://{site.address}/hook/Zq81xT4mW0pL"
        site.pages["/hook/Zq81xT4mW0pL"] = self._answer

    def _answer(self, request):
        if self.status == 200:
            self.accepted.append(request)
        self.last = request
        return Reply(status=self.status)

    @property
    def bodies(self):
        return [json.loads(request.body) for request in self.accepted]

    @property
    def titles(self):
        return [body.get("item", body)["title"] for body in self.bodies]


class Mailbox:
    def __init__(self):
        self.mails, self.recipients = [], []

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
        self.recipients += envelope.rcpt_tos
        return "250 OK"


@pytest.fixture
def hook():
    with Site() as site:
        yield Receiver(site)


@pytest.fixture
def mailbox():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    box = Mailbox()
    box.url = f"mailto://127.0.0.1:{port}?from=feeds@harbour.example"
    server = Controller(box, hostname="127.0.0.1", port=port, server_hostname="mail.example")
    server.start()
    yield box
    server.stop()


def test_a_webhook_gets_each_new_item_once_signed_and_in_order_despite_an_outage(project, site, hook):
    project.env |= {"HOOK": hook.url, "KEY": "shared-key-77"}
    config = f"url: {publish(site, 1)}\nnotify:\n  webhook: ${{HOOK}}\n  webhook_secret: ${{KEY}}\nfulltext: "
    project.write("news", config + "true")
    project.crawl()
    assert hook.accepted == []

    hook.status = 503
    letter = "Letters to {} were answered within a day, and most of them asked when the ferry would sail again."
    marked_up = letter.format('<a href="https://port.example">me@port.example</a>')
    site.pages["/2.html"] = article(2, f'<p class="text">{marked_up}</p>')
    publish(site, 3, 2, 1)
    outage = project.crawl()
    refused_id = hook.last.headers["X-Feedscrape-Delivery"]
    assert "`notify.webhook` failed: it answered HTTP 503. Messages waiting: 2" in outage.stderr
    assert "Zq81xT4mW0pL" not in outage.stderr + outage.stdout
    assert len(project.items("news")) == 3

    hook.status = 200
    publish(site, 4, 3, 2, 1)
    assert project.crawl().stderr == ""
    assert hook.titles == ["Story number 2", "Story number 3", "Story number 4"]
    request, body = hook.accepted[0], hook.bodies[0]
    assert request.headers["X-Feedscrape-Delivery"] == body["delivery_id"] == refused_id
    assert len({body["delivery_id"] for body in hook.bodies}) == 3
    signature = hmac.new(b"shared-key-77", request.body, "sha256").hexdigest()
    assert request.headers["X-Feedscrape-Signature"] == f"sha256={signature}"
    item = body["item"]
    assert (body["source"]["name"], body["source"]["title"]) == ("news", "Harbour news")
    assert (item["id"], item["link"], item["status"]) == (project.items("news")[2]["id"], site.url("/2.html"), "done")
    assert f'<p class="text">{marked_up}</p>' in item["content"]
    assert "<p>Letters to " in item["content_clean"]
    assert item["content_text"].startswith("Full text 2 begins here")
    assert letter.format("me@port.example") in item["content_text"].splitlines()

    project.write("news", config + "{exclude: [.text]}")
    project.crawl()
    assert site.hits("/2.html") == 2
    assert len(hook.accepted) == 3


def test_an_item_is_announced_once_done_or_failed_and_failures_make_a_digest(project, site, hook):
    with Site() as other:
        owner = Receiver(other)
        notify = f"notify: {{webhook: '{hook.url}', failures: '{owner.apprise}'}}"
        project.write("news", f"url: {publish(site, 1, 2, 3)}\nfulltext: true\n{notify}")
        project.crawl()
        site.pages["/4.html"] = site.pages["/5.html"] = Reply(status=404)
        publish(site, 5, 4, 3, 2, 1)
        project.crawl()
        assert hook.titles == owner.titles == []
        del site.pages["/4.html"]
        publish(site, 5, 4, 3, 2, 1)
        project.crawl()
        assert hook.titles == ["Story number 4"]
        project.crawl()
    assert [body["item"]["status"] for body in hook.bodies] == ["done", "failed"]
    assert hook.bodies[1]["item"]["content_text"] == "Summary of story 5."
    assert owner.titles == ["feedscrape digest: 1 extraction failure"]
    assert site.url("/5.html") in owner.bodies[0]["message"]


def test_email_waits_for_a_server_and_holds_sites_text_as_text(project, site, mailbox):
    project.write("news", f"url: {publish(site, 1)}\nfulltext: true\nnotify: {{email: me+news@example.org}}")
    project.crawl()
    title = "The <dialog> élément 港\r\nBcc: other@example.org =?utf-8?q?=0AX-Extra:_1?="
    publish(site, 2, 1)
    site.pages["/feed.xml"] = rss(story(2, title=title, description="Long " * 200 + "end."), story(1))
    stderr = project.crawl().stderr
    assert "FEEDSCRAPE_SMTP_URL is not set" in stderr
    assert "Messages waiting: 1" in stderr

    publish(site, 4, 3)
    assert project.crawl(env={"FEEDSCRAPE_SMTP_URL": mailbox.url}).stderr == ""
    one, two = mailbox.mails
    assert mailbox.recipients == ["me+news@example.org"] * 2
    line = " ".join(title.split())
    assert one["Subject"].replace("\N{WORD JOINER}", "") == f"Harbour news: {line}"
    assert (one["Bcc"], one["X-Extra"], one.get_content_type()) == (None, None, "text/plain")
    assert one.get_content().splitlines() == [line, site.url("/2.html"), ("Long " * 60)[:299] + "…"]
    assert two["Subject"] == "Harbour news: 2 new items"
    assert "Summary of story 3." in two.get_content()
    assert "Full text" not in two.get_content()
    assert "Full text 3" in project.items("news")[1]["content_html"]


def test_a_lasting_breakage_and_its_mending_are_each_told_once(project, site, hook):
    address = publish(site, 1)
    project.env["TOKEN"] = "t0k3n9x8y7z6"
    project.write("news", f"url: {address}?key=${{TOKEN}}\nnotify: {{failures: '{hook.apprise}'}}")
    site.pages["/feed.xml"] = Reply(status=404)
    assert "HTTP 404" in project.crawl(status=1).stderr
    assert hook.titles == []
    for _ in range(2):
        assert project.crawl(status=1).stderr == ""
        assert hook.titles == ["feedscrape: news has failed"]
    assert "HTTP 404" in hook.bodies[0]["message"]
    assert "t0k3n9x8y7z6" not in hook.bodies[0]["message"]
    publish(site, 1)
    project.crawl()
    assert hook.titles == ["feedscrape: news has failed", "feedscrape: news works again"]


def test_a_broken_config_is_told_at_once_even_if_its_yaml_cannot_be_read(project, site, hook):
    project.env["ALERTS"] = hook.apprise
    config = f"url: {publish(site, 1)}\nnotify:\n  failures: ${{ALERTS}}\n"
    project.write("misspelt", config + "fultext: true")
    project.write("unreadable", config)
    project.crawl(status=1)
    assert hook.titles == ["feedscrape: misspelt has failed"]
    assert "records/misspelt.yaml:4" in hook.bodies[0]["message"]
    project.write("unreadable", config + "filters: {drop: [")
    project.crawl(status=1)
    assert hook.titles[1:] == ["feedscrape: unreadable has failed"]
    for file in (project.root / ".feedscrape").glob("state.db*"):
        assert b"Zq81xT4mW0pL" not in file.read_bytes()


def test_no_message_holds_a_secret_of_its_source_or_of_a_merged_one(project, site, hook, mailbox):
    project.env |= {"TOKEN": "t0k3n9x8y7z6", "HOST": site.address, "FEEDSCRAPE_SMTP_URL": mailbox.url}
    publish(site, 1)
    project.write("_defaults", f"notify: {{webhook: '{hook.url}', email: me@example.org}}")
    project.write("paid", "url: http://me:hunter2@${HOST}/feed.xml?key=${TOKEN}")
    project.write("all", "merge: [paid]")
    project.crawl()
    description = '<a href="/more?key=t0k3n9x8y7z6">Your key is t0k3n9x8y7z6</a>'
    site.pages["/feed.xml"] = rss(story(2, link="/2.html?key=t0k3n9x8y7z6", description=description), story(1))
    project.crawl()
    messages = [request.body.decode() for request in hook.accepted] + [mail.get_content() for mail in mailbox.mails]
    assert len(messages) == 4
    for message in messages:
        assert site.url("/2.html?key=${TOKEN}") in message
        assert "t0k3n9x8y7z6" not in message
        assert "hunter2" not in message


def test_refetch_sends_nothing_and_loses_no_announcement(project, site, hook):
    project.write("news", f"url: {publish(site, 1)}\nfulltext: true\nnotify: {{webhook: '{hook.url}'}}")
    project.crawl()
    site.pages["/2.html"] = Reply(status=404)
    publish(site, 2, 1)
    project.crawl()
    site.pages["/2.html"] = article(2)
    project.run("refetch", "news")
    assert hook.titles == []
    project.crawl()
    assert hook.titles == ["Story number 2"]


def test_the_breakages_of_one_run_are_one_message_and_so_are_its_recoveries(world, hook):
    world.write("_defaults", f"notify: {{failures: '{hook.apprise}'}}")
    for name in "abc":
        world.write(name, f"url: {world.web.url('/feed.xml')}")
    world.web.pages["/feed.xml"], hook.status = DOWN, 503
    world.tick()
    world.tick()
    publish(world.web, 1)
    hook.status = 200
    world.tick()
    world.tick()
    assert hook.titles[:-1] == ["feedscrape: 3 sources have failed", "feedscrape: 3 sources work again"]
    assert "digest" in hook.titles[-1]
    assert hook.bodies[0]["message"].startswith("a, b, c\n")
    assert hook.bodies[0]["message"].count("refused") == 3


def test_sending_ends_at_the_deadline_and_the_outbox_keeps_the_rest(world, site):
    site.pages["/hook"] = "thanks"
    world.write("news", f"url: {publish(world.web, 1)}\nnotify: {{webhook: '{site.url('/hook')}'}}")
    world.tick()
    site.pages["/hook"] = Reply(status=503)
    publish(world.web, 4, 3, 2, 1)
    world.tick()
    site.pages["/hook"] = "thanks"
    site.requests.clear()
    assert "Messages waiting: 2" in "".join(world.tick(deadline=0, days=1).problems)
    assert site.hits("/hook") == 1
    world.tick()
    assert [json.loads(request.body)["item"]["id"] for request in site.requests] == ["story-2", "story-3", "story-4"]
