import json
import shutil
import socket
from contextlib import ExitStack, suppress
from urllib.request import ProxyHandler, build_opener

import pytest

from feedscrape.config.models import Source
from feedscrape.running.shards import Shard
from feedscrape.store.store import Store
from tests.pages import publish
from tests.project import PROGRAMS
from tests.server import Reply, Site
from tests.test_crashes import wait_until


def test_each_source_is_in_one_shard_with_its_site_and_its_merge():
    configs = {f"s{number}": Source(url=f"https://site{number}.example/") for number in range(200)}
    configs |= {"blog": Source(url="https://blog.site1.example/"), "all": Source(merge=["s2", "s3", "s4"])}
    shards = [set(Shard(number, 4).select(configs, Store())) for number in (1, 2, 3, 4)]
    assert sorted(name for shard in shards for name in shard) == sorted(configs)
    assert all(30 < len(shard) < 70 for shard in shards)
    for together in ({"s1", "blog"}, {"all", "s2", "s3", "s4"}):
        assert any(together <= shard for shard in shards)


def test_items_keep_their_ids_and_dates_when_the_number_of_shards_changes(world):
    for number in range(4):
        world.write(f"s{number}", f"url: https://site{number}.example/feed.xml")
    for number, shards in enumerate((["1/1"], ["1/2", "2/2"], ["1/1"])):
        publish(world.web, number)
        new = []
        for shard in shards:
            world.tick(shard)
            new += world.new
        assert new == [f"story-{number}"] * 4
    assert [world.ids(f"s{number}") for number in range(4)] == [["story-2", "story-1", "story-0"]] * 4


def test_two_shards_on_scrapyd_give_the_feeds_of_one_run(project):
    if not (PROGRAMS / "scrapyd").exists():
        pytest.skip("Scrapyd is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def ask(path, form=None):
        with suppress(OSError):
            return json.load(build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/{path}", form, timeout=60))
        return None

    def items():
        keys = ("id", "date_published", "content_html")
        return {name: [[item[key] for key in keys] for item in project.items(name)] for name in names}

    with ExitStack() as stack:
        names = [f"news{number}" for number in range(6)]
        for number, name in enumerate(names):
            site = stack.enter_context(Site(f"127.0.0.{number + 1}"))
            project.write(name, f"url: {publish(site, number, number + 10)}\nfulltext: true")
        project.crawl()
        unsharded = items()
        shutil.rmtree(project.output)
        shutil.rmtree(project.root / ".feedscrape")
        (project.root / "scrapyd.conf").write_text(f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.2\n")
        log = stack.enter_context((project.root / "scrapyd.log").open("w"))
        scrapyd = stack.enter_context(project.start(program="scrapyd", stdout=log, stderr=log))
        stack.callback(scrapyd.terminate)
        wait_until(lambda: ask("daemonstatus.json"))
        for shard in (b"1/2", b"2/2"):
            assert ask("schedule.json", b"project=default&spider=feeds&shard=" + shard)["status"] == "ok"
        wait_until(lambda: ask("daemonstatus.json")["finished"] == 2)
    assert items() == unsharded
    first, second = (list(project.feed(f"index-{number}-of-2")["sources"]) for number in (1, 2))
    assert first
    assert second
    assert sorted(first + second) == names


def test_a_config_that_breaks_moves_no_source_to_another_shard(world, site):
    def run():
        return [[row.source for row in world.tick(f"{number}/3").rows] for number in (1, 2, 3)]

    site.pages["/"] = "thanks"
    publish(world.web, 1)
    configs = {f"s{number}": f"url: https://site{number}.example/feed.xml" for number in range(6)}
    configs["all"] = "merge: [s0, s1, s2, s3]"
    for name, config in configs.items():
        world.write(name, f"{config}\nnotify: {{failures: 'json://{site.address}/'}}")
    before = run()
    for name in ("s0", "s4", "s5", "all"):
        world.write(name, "url: [")
    assert run() == before
    assert all(any(name.encode() in request.body for request in site.requests) for name in ("s0", "s4", "s5"))


def test_waiting_messages_are_sent_after_their_source_has_moved(world, site):
    for number, (host, answer) in enumerate((("site0", "yes"), ("site0", Reply(status=503)), ("site1", "yes"))):
        site.pages["/"] = answer
        publish(world.web, min(number, 1))
        world.write("news", f"url: https://{host}.example/feed.xml\nnotify: {{webhook: '{site.url()}'}}")
        world.tick("1/2")
        world.tick("2/2")
    assert len(site.requests) == 2
