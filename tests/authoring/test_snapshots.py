import json
import shutil
from pathlib import Path

import jsonschema
import pytest
import yaml

from feedscrape.authoring.changes import changes
from feedscrape.config import schema
from tests.pages import article, listing, publish, rss, story
from tests.project import Project
from tests.server import Reply

TOKEN = "a81f3c9d77e24b05"
RECORDS = Path(__file__).parents[2] / "records"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_replay_needs_no_network_or_checkout_and_shows_what_an_edit_changes(project, site):
    site.pages["/news"] = listing(3, 2, 1).replace("</h2>", "</h2><time>3 hours ago</time>")
    site.pages |= {f"/{number}.html": article(number, f"<p class=tip>Tip {number} for you.</p>") for number in (3, 2)}
    community = project.root / ".feedscrape" / "rules"
    community.mkdir(parents=True)
    (community / f"{site.host}.txt").write_text("body: //div[@class='story']\n")
    config = f"url: {site.url('/news')}\nfulltext: true\nrecords:\n  start: .post\n"
    project.write("news", config)
    project.run("snapshot", "news")
    saved = contents(project.records / "snapshots")
    assert {"news/pages/news.html", "news/pages/3.html", f"news/community-rules/{site.host}.txt"} < saved.keys()

    site.pages["/news"] = Reply("", status=500)
    project.run("snapshot", "news", status=1)
    assert contents(project.records / "snapshots") == saved

    shutil.rmtree(community)
    site.requests.clear()
    project.write("news", f"# A comment moves every line.\n{config}")
    assert "1 snapshot: unchanged" in project.run("validate").stdout

    project.write("news", f"{config}  fields: {{id: h2}}")
    project.write(f"rules/{site.host}.txt", "body: //div[@class='story']\nstrip_id_or_class: tip\n")
    lines = [line.strip() for line in project.run("validate", status=1).stdout.splitlines()]
    assert lines[1].startswith("id changed")
    assert lines[2] == f"{site.url('/3.html')} -> Story number 3"
    assert "content changed: 2" in lines
    assert any(line.startswith("- ") and "Tip 3" in line for line in lines)
    assert not site.requests


@pytest.mark.parametrize("url", ["${FEED}", "${SITE}/members/quietword/feed.xml?key=${KEY}"])
def test_a_snapshot_holds_no_secrets_and_replays_without_them(project, site, url):
    path = f"/members/quietword/feed.xml?key={TOKEN}"
    entries = story(2, link="2.html", guid=None), story(1, link=f"/1.html?key={TOKEN}", guid=None)
    site.pages[path] = rss(*entries, channel=f"<link>{site.url(path)}</link>")
    site.pages["/members/quietword/2.html"] = article(2)
    site.pages["/1.html"] = article(1, "<p>Your session is opensesame, as the cookie that you sent us says.</p>")
    http = "http:\n  delay: ${DELAY}\n  headers:\n    Cookie: ${COOKIE}"
    project.write("paid", f"url: {url}\nfulltext: true\n{http}\nnotify:\n  webhook: ${{HOOK}}\n  email: ${{ME}}")
    env = {"FEED": site.url(path), "SITE": site.url(""), "KEY": TOKEN, "COOKIE": "sid=opensesame", "DELAY": "0"}
    env |= {"HOOK": site.url("/hook"), "ME": "ann@example.org"}

    project.run("snapshot", "paid", env=env)

    saved = contents(project.records / "snapshots")
    everything = b"".join(saved.values()).decode() + "".join(saved)
    for secret in (TOKEN, "opensesame", "ann@", "quietword" if url == "${FEED}" else site.address):
        assert secret not in everything
    items = json.loads(saved["paid/items.json"])["items"]
    assert [item["_feedscrape"]["method"] for item in items] == ["auto", "auto"]
    shown = project.run("validate").stdout
    assert "stand-in values: COOKIE, DELAY" in shown
    assert "1 snapshot: unchanged" in shown


def test_a_local_source_replays_in_another_folder(project, tmp_path):
    shutil.copytree(RECORDS / "demo", project.records / "demo")
    shutil.copy(RECORDS / "demo-gazette.yaml", project.records)
    project.run("snapshot", "demo-gazette")
    assert str(tmp_path).encode() not in b"".join(contents(project.records / "snapshots").values())
    moved = Project(tmp_path / "elsewhere")
    shutil.copytree(project.records, moved.records, dirs_exist_ok=True)
    assert "1 snapshot: unchanged" in moved.run("validate").stdout


def test_every_mistake_is_listed_with_its_place(project, site):
    project.write("good", f"url: {publish(site, 1)}")
    project.write("draft", "url: a.example\ndraft: true\nfulltxt: true")
    project.write("inline", "url: a.example\nfulltext:\n  rules: |\n    body: //div[\n")
    project.write("local", "url: missing.xml")
    project.write("_unused", "records: {strat: li}")
    project.write("rules/a.example.txt", "title: //h1\nfind_string: x\n")
    project.write("snapshots/good/snapshot.json", "{")
    project.write("snapshots/renamed/snapshot.json", "{}")

    result = project.run("validate", status=1)

    places = ("draft.yaml:3", "inline.yaml:4", "local.yaml:1", "_unused.yaml:1", "a.example.txt:2", "renamed/")
    assert [place for place in places if place not in result.stderr] == []
    assert "good: its snapshot is damaged" in result.stdout
    assert not site.requests


def test_items_that_come_go_and_move_are_told_apart():
    def feed(*ids):
        items = [{"id": name, "content_html": "", "_feedscrape": {"fields": {}}} for name in ids]
        return {"feed": {}, "items": items}

    assert changes(feed(*"abc"), feed(*"abc")) == []
    expected = ["no longer published: 1", "  c", "newly published: 1", "  d", "the order of the items changed"]
    assert changes(feed(*"abc"), feed(*"bad")) == expected


def test_the_committed_schema_is_current_and_init_writes_it(project):
    project.run("init")
    assert (project.records / "_defaults.yaml").read_text().startswith(schema.EDITOR_LINE)
    written = (project.records / schema.FILE).read_text()
    assert written == (RECORDS / schema.FILE).read_text(), "run `feedscrape init` in the repository to update it"


def test_the_schema_takes_the_shipped_configs_and_refuses_mistakes():
    document = schema.source_schema()
    jsonschema.Draft202012Validator.check_schema(document)
    validator = jsonschema.Draft202012Validator(document)
    for path in RECORDS.glob("*.yaml"):
        validator.validate(yaml.safe_load(path.read_text(encoding="utf-8")))
    validator.validate({"title": 2026, "http": {"delay": "${DELAY}"}, "filters": None, "fulltext": {"exclude": ".ad"}})
    mistakes = [{"ulr": "x"}, {"name": "x"}, {"fulltext": {"mode": "fast"}}, {"output": {"formats": ["pdf"]}}]
    assert not any(map(validator.is_valid, mistakes))
