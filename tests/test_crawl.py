"""The main job, through the real command and real servers."""

import json
import os
import pty
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import feedparser
import pytest

from tests.pages import article, listing, publish, rss, story
from tests.server import Reply, Site, redirect

REPOSITORY = Path(__file__).parents[1]


def test_a_run_makes_full_text_feeds_and_the_next_changes_nothing(project, site):
    site.pages["/list"] = listing(2, 1)
    project.write("news", f"url: {publish(site, 2, 1)}\nfulltext: true\noutput: {{formats: [rss, json, atom]}}")
    project.write("twin", f"url: {site.url('/feed.xml')}")
    project.write("page", f"url: {site.url('/list')}")
    project.write("later", f"url: {site.url('/draft')}\ndraft: true")
    first = project.crawl("-O", "new.jsonl", cwd=project.records)
    assert first.stderr == ""
    assert "3 sources: 3 ok; 6 new items" in first.stdout
    for name in ("news.xml", "news.atom"):
        parsed = feedparser.parse((project.output / name).read_bytes())
        assert not parsed.bozo
        assert ["Full text" in entry.content[0].value for entry in parsed.entries] == [True, True]
    assert project.titles("twin") == project.titles("page") == ["Story number 2", "Story number 1"]
    assert project.health("news") | {"state": "ok", "problems": [], "items": 2} == project.health("news")
    assert len((project.records / "new.jsonl").read_text().splitlines()) == 6
    assert site.hits("/draft") == 0

    files = project.files()
    site.requests.clear()
    project.crawl()
    assert project.files() == files
    assert sorted(request.path for request in site.requests) == ["/feed.xml", "/feed.xml", "/list"]
    assert all(request.headers["If-None-Match"] for request in site.requests)

    publish(site, 3, 2, 1)
    project.crawl("-a", "only=news", "-O", "new.jsonl")
    [new] = map(json.loads, (project.root / "new.jsonl").read_text().splitlines())
    assert (new["id"], new["source"], "Full text 3" in new["content"]) == ("story-3", "news", True)
    assert (len(project.items("twin")), site.hits("/2.html")) == (2, 0)
    assert sorted(project.feed("index")["sources"]) == ["news", "page", "twin"]

    feeds = {name: data for name, (data, _) in project.files().items()}
    shutil.rmtree(project.output)
    site.requests.clear()
    project.run("rebuild")
    assert {name: data for name, (data, _) in project.files().items()} == feeds
    assert site.requests == []


def test_one_source_never_stops_another_and_cron_hears_of_it_once(project, site):
    site.pages["/gone"] = Reply(status=500)
    project.write("good", f"url: {publish(site, 1)}")
    project.write("down", f"url: {site.url('/gone')}")
    project.write("typo", f"url: {site.url('/feed.xml')}\nfilters:\n  keep: {{title: '/[/'}}")
    first = project.crawl(status=1)
    assert "records/typo.yaml:3" in first.stderr
    assert "500" in first.stderr
    assert [project.health(name)["state"] for name in ("good", "down", "typo")] == ["ok", "failed", "failed"]
    assert project.titles("good") == ["Story number 1"]
    assert not (project.output / "down.xml").exists()
    assert project.crawl(status=1).stderr == ""


def test_articles_follow_redirects_and_take_the_rules_of_their_final_host(project, site):
    with Site("127.0.0.2") as other:
        site.pages |= {"/feed.xml": rss(story(1)), "/1.html": redirect(other.url("/post"))}
        other.pages["/post"] = redirect("/post/")
        other.pages["/post/"] = article(1, '<p class="plug">Buy rope.</p><p><img src="./a.png"></p>')
        project.write("rules/127.0.0.2.txt", "body: //div[@class='story']\nstrip_id_or_class: plug")
        project.write("news", f"url: {site.url('/feed.xml')}\nfulltext: true\nhttp: {{allow_private: [127.0.0.2]}}")
        project.crawl()
        [item] = project.items("news")
        assert item["url"] == site.url("/1.html")
        assert item["_feedscrape"]["final_url"] == other.url("/post/")
        assert other.url("/post/a.png") in item["content_html"]
        assert "Buy rope" not in item["content_html"]
        assert "<!-- feedscrape: rule records/rules/127.0.0.2.txt -->" in item["content_html"]
        project.write("rules/127.0.0.2.txt", "body: //div[@class='story']")
        project.crawl()
        assert "Buy rope" in project.items("news")[0]["content_html"]


def test_times_do_not_depend_on_the_machine_s_zone(project, site):
    site.pages["/feed.xml"] = rss(story(1, pubDate="2026-01-05 08:00"))
    project.write("news", f"url: {site.url('/feed.xml')}\ntimezone: Asia/Shanghai")
    project.crawl(env={"TZ": "America/Denver", "LC_ALL": "C"})
    assert feedparser.parse((project.output / "news.xml").read_bytes()).entries[0].published_parsed[:4] == (
        2026,
        1,
        5,
        0,
    )


def test_items_events_and_refetch(project, site):
    site.pages["/1.html"] = Reply(status=404)
    project.write("news", f"url: {publish(site, 3, 2, 1)}\nfulltext: true\nfilters: {{drop: {{text: retracted}}}}")
    site.pages["/feed.xml"] = rss(story(3), story(2, title="Story \x9b31m number 2"), story(1))
    project.crawl()
    listed = project.run("items", "news").stdout
    assert ("processing" in listed, "404" in listed, "\x9b" in listed) == (True, True, False)
    assert "3 new items" in project.run("events", "news").stdout

    site.pages |= {"/1.html": article(1), "/3.html": article(3, "<p>This story has been retracted in full.</p>")}
    project.run("refetch", "news", "--failed")
    assert [site.hits(f"/{number}.html") for number in (3, 2, 1)] == [1, 1, 2]
    assert "Full text 1" in project.items("news")[2]["content_html"]
    site.pages["/2.html"] = article(2, "<p>A later correction was added to the story.</p>")
    project.run("refetch", "news", "story-2", "--overwrite", "title")
    assert project.items("news")[1]["title"] == "Story number 2"
    assert "later correction" not in project.items("news")[1]["content_html"]
    project.run("refetch", "news")
    assert project.titles("news") == ["Story number 2", "Story number 1"]
    assert "later correction" in project.items("news")[0]["content_html"]


def test_refetch_reads_the_author_and_date_that_a_run_had_no_need_of(project, site):
    project.write("news", f"url: {publish(site, 1)}\nfulltext: true")
    head = '<meta name="author" content="Ann Lee"><meta property="article:published_time" content="2020-01-01T09:00Z">'
    site.pages |= {"/feed.xml": rss(story(1, author="Feed Desk")), "/1.html": article(1, head=head)}
    project.crawl()
    assert project.items("news")[0]["authors"] == [{"name": "Feed Desk"}]
    project.run("refetch", "news", "--overwrite", "author,published")
    project.write("news", f"url: {site.url('/feed.xml')}\nfulltext: {{exclude: aside}}")  # extracts again
    project.crawl()
    [item] = project.items("news")
    assert (item["authors"], item["date_published"][:10]) == ([{"name": "Ann Lee"}], "2020-01-01")


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["crawl", "feeds", "--fast"], "unknown option --fast"),
        (["crawl", "feeds", "-a", "olny=news"], "Unknown argument -a olny"),
        (["crawl", "feeds", "-a", "only=nws"], "did you mean `news`?"),
        (["crawl", "feeds", "-a", "deadline=soon"], "not a duration"),
        (["crawl", "feeds", "-a", "shard=0/2"], "I from 1 to N"),
    ],
)
def test_a_run_that_cannot_work_says_why_and_exits_2(project, args, words):
    project.write("news", "url: feed.xml")
    assert words in project.run(*args, status=2).stderr


def test_a_terminal_gets_a_progress_bar(project, site):
    site.pages["/1.html"] = Reply(article(1), delay=0.6)
    project.write("news", f"url: {publish(site, 1)}\nfulltext: true")
    ours, theirs = pty.openpty()
    with project.start("crawl", "feeds", stdout=theirs, stderr=theirs, env={"TERM": "xterm"}):
        os.close(theirs)
        screen = b""
        with suppress(OSError):  # how a terminal says that the other side has closed
            while chunk := os.read(ours, 65536):
                screen += chunk
    os.close(ours)
    assert b"Articles" in screen
    assert b"1 source: 1 ok" in screen


def test_the_demo_gives_full_text_with_no_network(project):
    shutil.copytree(REPOSITORY / "records", project.records, dirs_exist_ok=True)
    assert project.crawl(env={"FEEDSCRAPE_RULES_REFRESH_HOURS": "24"}).stderr == ""
    assert not (project.root / ".feedscrape" / "rules").exists()
    gazette, notices = project.items("demo-gazette"), project.items("demo-notices")
    assert [len(item["content_html"]) > 500 for item in gazette + notices] == [True] * 6
    assert "<table>" in gazette[0]["content_html"]
    assert "lighthouse.svg" in gazette[1]["content_html"]
    assert [item["tags"] for item in notices] == [["Works"], ["Works"], ["Charges"]]


def test_init_starts_a_folder_and_overwrites_nothing(project, tmp_path):
    folder = tmp_path / "mine"
    folder.mkdir()
    (folder / ".gitignore").write_text("notes.txt")
    assert "feedscrape init" in project.crawl(program="feedscrape", cwd=folder, status=2).stderr
    project.run("init", program="feedscrape", cwd=folder)
    (folder / "records" / "_defaults.yaml").write_text("every: 1h")
    project.run("init", program="feedscrape", cwd=folder)
    assert (folder / "records" / "_defaults.yaml").read_text() == "every: 1h"
    assert (folder / ".gitignore").read_text() == "notes.txt\n.feedscrape/\noutput/\n"
    assert "No sources" in project.crawl(cwd=folder).stdout


def test_many_sources_are_served_by_workers_that_start_early(project, site):
    feed = publish(site, 1)
    for number in range(32):
        project.write(f"news-{number}", f"url: {feed}\nfulltext: true")
    assert "Unknown argument" in project.crawl("-a", "colour=red", status=2).stderr
    first = project.crawl()
    assert (first.stderr, "32 sources: 32 ok; 32 new items" in first.stdout) == ("", True)
    assert "Full text" in project.items("news-31")[0]["content_html"]


@pytest.mark.parametrize("program", ["scrapy", "feedscrape"])
def test_help_names_the_program_that_was_run(project, program):
    assert f"  {program} extract URL" in project.run("extract", "--help", program=program).stdout


@pytest.mark.parametrize("program", ["scrapy", "feedscrape"])
def test_a_pipeline_of_your_own_gets_each_item_with_its_full_text(project, site, program):
    project.write("news", f"url: {publish(site, 2, 1)}\nfulltext: true")
    (project.root / "scrapy.cfg").write_text("[settings]\ndefault = mine\n")
    (project.root / "mine.py").write_text(
        "from feedscrape.settings import *\n"
        "ITEM_PIPELINES = {'mine.Telling': 50}\n"
        "class Telling:\n"
        "    def process_item(self, item):\n"
        "        print('got', 'Full text' in item['content'])\n"
        "        return item\n"
    )
    assert project.crawl(program=program).stdout.count("got True") == 2


@pytest.mark.parametrize("target", ["scrapy.cfg/new.jsonl", "records:jsonl"])
def test_an_export_that_cannot_be_written_stops_the_run_while_its_items_are_still_new(project, site, target):
    project.write("news", f"url: {publish(site, 2, 1)}")
    assert "Cannot write" in project.crawl("-O", target, status=2).stderr
    project.crawl("-O", "later/new.jsonl")
    assert len((project.root / "later" / "new.jsonl").read_text().splitlines()) == 2


def test_an_unknown_log_level_is_named(project):
    assert "LOUD" in project.crawl("-L", "LOUD", status=2).stderr


def test_another_scrapy_projects_settings_are_left_alone(project, site):
    project.write("news", f"url: {publish(site, 1)}")
    (project.root / "scrapy.cfg").write_text("[settings]\ndefault = shop\n")
    (project.root / "shop.py").write_text("raise SystemExit('these are not to be loaded')\n")
    assert "1 new item" in project.crawl(program="feedscrape").stdout
    assert "another Scrapy project" in project.run("init", program="feedscrape").stdout


def test_settings_that_build_on_ours_through_another_module_are_used(project, site):
    project.write("news", f"url: {publish(site, 1)}")
    (project.root / "scrapy.cfg").write_text("[settings]\ndefault = shop\nfeeds = conf.live\n")
    (project.root / "conf").mkdir()
    (project.root / "conf" / "common.py").write_text("from feedscrape.settings import *\n")
    (project.root / "conf" / "live.py").write_text("from .common import *\nprint('live settings')\n")
    assert "no such key" in project.crawl(program="feedscrape", env={"SCRAPY_PROJECT": "feds"}, status=2).stderr
    chosen = {"SCRAPY_PROJECT": "feeds"}
    assert "live settings" in project.crawl(program="feedscrape", env=chosen).stdout
    assert "another Scrapy project" not in project.run("init", program="feedscrape", env=chosen).stdout


@pytest.mark.parametrize(
    ("cfg", "cause"),
    [
        ("default = feedscrape.settings", "scrapy.cfg cannot be read"),
        ("[settings]\ndefault = mnie.settings", "mnie.settings, which cannot be found"),
        ("[settings]\ndefault = mine", "No module named 'absent'"),
    ],
)
def test_settings_that_cannot_be_loaded_stop_the_run(project, cfg, cause):
    (project.root / "scrapy.cfg").write_text(cfg)
    (project.root / "mine.py").write_text("from feedscrape.settings import *\nimport absent\n")
    assert cause in project.crawl(program="feedscrape", status=2).stderr


@pytest.mark.parametrize("module", ["scrapy.cmdline", "feedscrape.running.job"])
def test_ctrl_c_during_start_up_ends_the_command_quietly(project, module):
    script = (
        "import signal, sys\n"
        f"sys.addaudithook(lambda name, args: name == 'import' and args[0] == {module!r} and signal.raise_signal(2))\n"
        "from feedscrape.cli import main\n"
        "main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "crawl", "feeds"], cwd=project.root, capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")
