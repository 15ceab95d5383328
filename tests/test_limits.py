"""Input that strangers control, in one real run under a cap on memory and CPU time."""

import gzip
import json
import resource

from feedscrape import limits
from tests.pages import article, publish, rss, story
from tests.server import Reply

LAUGHS = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def test_past_a_limit_that_source_or_item_alone_fails_and_says_why(project, site):
    secret = project.root / "secret.txt"
    secret.write_text("not for publication")
    bomb = Reply(gzip.compress(b" " * 2**24) * 128, headers={"Content-Encoding": "gzip"})
    entities = f'<!DOCTYPE rss [<!ENTITY e0 "ha">{LAUGHS}<!ENTITY file SYSTEM "{secret.as_uri()}">]>'
    site.pages |= {
        "/bomb": bomb,
        "/many": rss(*({"title": number} for number in range(limits.ENTRIES + 1))),
        "/entities": rss(story(1)).replace("<rss", entities + "<rss").replace("Summary", "&e10; &file;"),
        "/deep": rss(story(1, description="<div>" * 50_000 + "Deep")),
        "/odd.json": json.dumps(
            {"version": "https://jsonfeed.org/version/1.1", "items": [{"id": "\ud800", "title": "a\ud800\x00b"}]}
        ),
        "/1.html": bomb,
        "/2.html": "<div>" * 200_000,
        "/3.html": article(3, "<p>\x03\x10 Control characters do not cost the reader this paragraph.</p>"),
    }
    for name in ("bomb", "many", "entities", "deep", "odd.json"):
        project.write(name.removesuffix(".json"), f"url: {site.url('/' + name)}")
    project.write("news", f"url: {publish(site, 3, 2, 1)}\nfulltext: true")
    project.crawl(status=1, preexec_fn=capped)

    failed = {name for name, source in project.feed("index")["sources"].items() if source["state"] == "failed"}
    assert failed == {"bomb", "many"}
    assert "100 MB" in project.problems("bomb")
    assert "50,000" in project.problems("many")
    assert project.items("entities")[0]["summary"] == "&e10; &file; of story 1."
    assert (project.titles("deep"), project.titles("odd")) == (["Story number 1"], ["ab"])
    assert [item["_feedscrape"]["status"] for item in project.items("news")] == ["done", "processing", "processing"]
    assert "20 MB" in project.run("items", "news").stdout
