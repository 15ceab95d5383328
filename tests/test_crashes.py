"""Runs that are killed, stopped, overlapped or starved. FEEDSCRAPE_TEST_KILLS sets how many random kills are tried."""

import json
import os
import random
import resource
import shutil
import signal
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from lxml import etree

from tests.pages import article, publish, rss, story
from tests.server import Reply

KILLS = int(os.environ.get("FEEDSCRAPE_TEST_KILLS", "4"))
SOURCES, ITEMS = 4, 8
IN_FLIGHT = 3  # articles at once from one host
HANG = Reply(delay=60)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def fleet(project, site):
    for index in range(SOURCES):
        numbers = range(index * ITEMS, (index + 1) * ITEMS)
        project.write(f"news{index}", f"url: {publish(site, *numbers, path=f'/feed{index}.xml')}\nfulltext: true")


def published(project):
    keys = ("id", "title", "date_published", "content_html")
    return [[item[key] for key in keys] for index in range(SOURCES) for item in project.items(f"news{index}")]


def parse_every_file(project):
    for path in project.output.glob("[!.]*"):
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        elif path.suffix == ".html":
            assert path.read_text().rstrip().endswith("</html>")
        else:
            etree.fromstring(path.read_bytes())


def test_a_run_killed_at_any_moment_loses_and_doubles_nothing(project, site):
    fleet(project, site)
    with project.start("crawl", "feeds") as unbroken:
        wait_until(lambda: site.requests)
        began = time.monotonic()
        unbroken.wait()
    expected, duration = published(project), time.monotonic() - began
    for seed in range(KILLS):
        shutil.rmtree(project.output)
        shutil.rmtree(project.root / ".feedscrape")
        site.requests.clear()
        with project.start("crawl", "feeds", start_new_session=True) as run:
            # Most of a short run is Python starting, so moments are counted from when the store appears.
            wait_until((project.root / ".feedscrape" / "state.db").exists)
            kill_at = time.monotonic() + random.Random(seed).uniform(0, duration * 1.1)
            while time.monotonic() < kill_at:
                parse_every_file(project)
                time.sleep(0.005)
            with suppress(ProcessLookupError):
                (os.killpg if seed % 2 else os.kill)(run.pid, signal.SIGKILL)
        parse_every_file(project)
        assert project.crawl().stderr == "", seed
        assert published(project) == expected, seed
        assert not list(project.output.glob(".*")), seed
        fetched = Counter(request.path for request in site.requests if request.path.endswith(".html"))
        assert fetched.total() <= SOURCES * ITEMS + IN_FLIGHT, seed


def test_feeds_complete_though_every_run_is_killed(project, site):
    fleet(project, site)
    pages = dict(site.pages)
    allowance = [0]

    def rationed(request):
        allowance[0] -= 1
        return pages[request.path] if allowance[0] >= 0 else HANG

    site.pages |= {path: rationed for path in pages if path.endswith(".html")}
    for _ in range(SOURCES * ITEMS):
        allowance[0] = 12
        with project.start("crawl", "feeds") as run:
            wait_until(lambda: allowance[0] <= -2 or run.poll() is not None)
            if run.poll() is not None:
                break
            run.kill()
    assert ["Full text" in content for *_, content in published(project)] == [True] * SOURCES * ITEMS


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, "deadline"])
def test_a_stopped_run_publishes_what_is_finished(project, site, how):
    project.write("news", f"url: {publish(site, 3, 2, 1)}\nfulltext: true")
    project.write("quick", f"url: {publish(site, 4, path='/quick.xml')}")
    site.pages["/1.html"] = site.pages["/2.html"] = HANG
    options = ["-o", "new.jsonl"] + ["-a", "deadline=8s"] * (how == "deadline")
    with project.start("crawl", "feeds", *options, start_new_session=True, env={"FEEDSCRAPE_TIMEOUT": "50"}) as run:
        if how != "deadline":
            wait_until(lambda: site.hits("/1.html") and (project.output / "quick.xml").exists())
            wait_until(lambda: "done" in project.run("items", "news").stdout)
            os.killpg(run.pid, how)
        stdout, stderr = run.communicate(timeout=30)
    assert (run.returncode, stderr) == (0, "")
    assert "Stopped early" in stdout
    assert [item["_feedscrape"]["status"] for item in project.items("news")] == ["done", "processing", "processing"]
    site.pages |= {"/1.html": article(1), "/2.html": article(2)}
    project.crawl()
    assert [item["_feedscrape"]["status"] for item in project.items("news")] == ["done"] * 3
    assert site.hits("/3.html") == 1
    assert len((project.root / "new.jsonl").read_text().splitlines()) == 4


def test_the_most_overdue_sources_go_first(world):
    for name in "abc":
        world.write(name, f"url: {publish(world.web, 1, path='/' + name)}")
    world.tick(only=["c"])
    world.tick(only=["a"])
    world.web.wants.clear()
    world.tick()
    assert [want.source.name for want in world.web.wants] == ["b", "c", "a"]


def test_an_overlapping_run_says_one_line_and_a_killed_one_leaves_no_lock(project, site):
    site.pages["/feed.xml"] = HANG
    project.write("news", f"url: {site.url('/feed.xml')}")
    (project.root / "new.jsonl").write_text("kept")
    with project.start("crawl", "feeds", env={"FEEDSCRAPE_TIMEOUT": "50"}) as first:
        wait_until(lambda: site.requests)
        second = project.crawl("-O", "new.jsonl")
        first.kill()
    assert (len(second.stdout.splitlines()), second.stderr, site.hits("/feed.xml")) == (1, "", 1)
    assert (project.root / "new.jsonl").read_text() == "kept"
    publish(site, 1)
    project.crawl()
    assert project.titles("news") == ["Story number 1"]


def test_a_full_disk_is_a_clear_error_and_damages_nothing(project, site):
    project.write("news", f"url: {publish(site, 1)}")
    project.crawl()
    before = project.files()
    site.pages["/feed.xml"] = rss(story(2, description="A long story. " * 50_000), story(1))

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    assert "Check free space" in project.crawl(preexec_fn=little_room, status=2).stderr
    assert project.files() == before
    if Path("/dev/full").exists():
        (project.output / ".news.xml.tmp").symlink_to("/dev/full")
        assert "No space left" in project.crawl(status=2).stderr
        assert project.files() == before
    project.crawl()
    assert project.titles("news") == ["Story number 2", "Story number 1"]


def test_a_folder_that_cannot_be_written_is_a_clear_error(project, site):
    project.write("news", f"url: {publish(site, 1)}")
    if os.geteuid():
        project.output.mkdir(mode=0o555)
    else:  # permissions do not stop root
        project.output.write_text("in the way")
    assert "Cannot write" in project.crawl(status=2).stderr
    assert site.requests == []


def test_a_worker_that_dies_or_overruns_costs_only_its_item(project, site):
    (project.root / "hooks.py").write_text(
        "import os, signal\n"
        "def die(element): os.kill(os.getpid(), signal.SIGKILL)\n"
        "def overrun(element): \n"
        "    left, _ = signal.getitimer(signal.ITIMER_REAL)  # the worker's own time limit, brought forward\n"
        "    signal.setitimer(signal.ITIMER_REAL, left / 100)\n"
        "    signal.pause()\n"
    )
    site.pages |= {"/1.html": article(1, "<b>x</b>"), "/2.html": article(2, "<i>x</i>")}
    transforms = "[{select: b, call: hooks.die}, {select: i, call: hooks.overrun}]"
    project.write("news", f"url: {publish(site, 4, 3, 2, 1)}\nfulltext: {{transforms: {transforms}}}")
    project.crawl()
    errors = [json.loads(line)["error"] for line in project.run("items", "news", "--json").stdout.splitlines()]
    assert errors[:2] == [None, None]
    assert "limit of 20 s" in errors[2]
    assert "worker process died" in errors[3]


def test_a_run_killed_while_notifying_loses_no_notification(project, site):
    project.write("news", f"url: {publish(site, 1)}\nnotify: {{webhook: '{site.url('/hook')}'}}")
    project.crawl()
    publish(site, 4, 3, 2, 1)
    site.pages["/hook"] = lambda request: HANG if site.hits("/hook") == 2 else "thanks"
    with project.start("crawl", "feeds") as run:
        wait_until(lambda: site.hits("/hook") == 2)
        run.kill()
    project.crawl()
    deliveries = [json.loads(request.body) for request in site.asked("/hook")]
    assert [delivery["item"]["id"] for delivery in deliveries] == ["story-2", "story-3", "story-3", "story-4"]
    assert deliveries[1] == deliveries[2]
