import json
import re
import shlex
from datetime import UTC, datetime

import pytest
import yaml

from feedscrape.authoring import naming
from feedscrape.authoring.choosing import web_address
from feedscrape.authoring.examining import Examined, agreement, are_cut_short, examine
from feedscrape.authoring.opml import read_list, read_opml, read_text
from feedscrape.authoring.tokens import guard
from feedscrape.authoring.writing import config_text, scalar
from feedscrape.config.loader import Catalog
from feedscrape.config.models import Source
from feedscrape.items import Enclosure, Entry, Page
from feedscrape.readers.listing import read_listing
from tests.corpus import pack
from tests.pages import article, listing, prose, publish, rss, story
from tests.server import Reply, redirect

TOKEN = "a81f3c9d77e24b05"


def config(project, name):
    return yaml.safe_load((project.records / f"{name}.yaml").read_text(encoding="utf-8"))


def advert(path, title="Feed"):
    return f'<link rel="alternate" type="application/rss+xml" title="{title}" href="{path}">'


def exports(stdout):
    return dict(shlex.split(line)[1].split("=", 1) for line in stdout.splitlines() if line.startswith("  export "))


@pytest.mark.parametrize(
    ("fields", "start"), [({}, "div.post"), ({"summary": False}, "div.post"), ({"title": "p"}, None)]
)
def test_selectors_are_written_unless_they_would_undo_the_defaults(fields, start):
    page = Page("https://harbour.example/", listing(3, 2, 1).encode(), "text/html")
    examined = examine(page, Source(records={"fields": fields} if fields else None), datetime.now(UTC))
    assert (examined.records or {}).get("start") == start


def test_a_site_becomes_a_feed_in_an_empty_folder(project, site):
    project.records.rmdir()
    (project.root / "scrapy.cfg").unlink()
    feed = publish(site, 3, 2, 1)
    site.pages["/talk.xml"] = rss(story(3, title="Comment by Ann", link="/3.html#comment-1"))
    site.pages["/"] = listing(3, 2, 1, more=advert("/talk.xml") + advert("/feed.xml"))

    shown = project.run("add", site.address, program="feedscrape").stdout

    assert config(project, "harbour-news") == {"url": feed, "fulltext": True}
    assert "Story number 3" in shown
    project.crawl(program="feedscrape")
    assert "Full text 3" in project.items("harbour-news")[0]["content_html"]
    assert "already" in project.run("add", feed, program="feedscrape").stdout
    assert len(list(project.records.glob("*.yaml"))) == 1


def test_a_page_gets_selectors_when_the_advertised_feed_lists_other_entries(project, site):
    publish(site, 9, 8, 7)
    site.pages["/sport"] = listing(3, 2, 1, more=advert("/feed.xml"))
    site.pages |= {f"/{number}.html": article(number) for number in (1, 2, 3)}

    shown = project.run("add", site.url("/sport"), "--name", "sport").stdout

    assert config(project, "sport")["records"]["start"] == "div.post"
    assert "Story number 2" in shown
    assert site.url("/feed.xml") in shown
    before = (project.records / "sport.yaml").read_bytes()
    assert "exists already" in project.run("add", site.url("/feed.xml"), "--name", "Sport", status=2).stderr
    assert (project.records / "sport.yaml").read_bytes() == before


def test_a_front_with_no_list_leads_to_a_feed_at_a_usual_path(project, site):
    site.pages["/"] = "<title>Welcome</title><p>Hello.</p>"
    assert "No list of records" in project.run("add", site.url(), status=1).stderr
    assert not list(project.records.iterdir())

    site.pages["/atom.xml"] = rss(story(1, description=prose(1)))
    project.run("add", site.url(), "--name", "front")
    assert config(project, "front") == {"url": site.url("/atom.xml")}


def test_a_login_and_a_token_go_to_the_environment(project, site):
    site.pages["/feed.xml"] = rss(story(1, description=prose(1)), title=f"Feed for {TOKEN}")

    shown = project.run("add", f"http://ann:sesame77@{site.address}/feed.xml?key={TOKEN}&page=1").stdout

    [path] = project.records.glob("*.yaml")
    assert not re.search(f"{TOKEN}|sesame", path.name + path.read_text())
    assert not re.search(f"{TOKEN}|sesame", re.sub("  export .*", "", shown))
    [url] = Catalog(project.records, exports(shown)).load(path.stem).url
    assert url == f"http://ann:sesame77@{site.address}/feed.xml?key={TOKEN}&page=1"


def test_a_file_that_is_no_config_does_not_hold_an_address(project, site):
    url = publish(site, 1)
    project.write("news.yaml.original", f"url: {url}")
    assert project.run("add", url).stdout.startswith("Wrote records/")


def test_an_opml_import_can_be_repeated(project, site):
    site.pages["/feed"] = rss(story(1))
    site.pages["/old"] = redirect("/feed?moved", 301)
    site.pages["/parked"] = listing(1, 2, 3)
    site.pages["/broken"] = Reply("", status=500)
    titles = ["News", "news", "Новости", "港のニュース", "index", "../../etc/x", "a: b # c", "", "_defaults"]
    feeds = {f"/feed?n={number}&copy=1": title for number, title in enumerate(titles)}
    feeds |= {f"/feed?auth={TOKEN}": "Paid", f"/feed?auth={TOKEN[::-1]}": "Paid", "/old": "Moved"}
    feeds |= {"/gone": "Gone", "/parked": "Parked", f"/broken?token={TOKEN}": "Broken"}
    outlines = "".join(f'<outline text="{title}" xmlUrl="{site.url(path)}"/>' for path, title in feeds.items())
    others = f'<outline text="Local" xmlUrl="file:///feed.xml"/><outline xmlUrl="{site.url("/gone")}"/>'
    path = project.root / "feeds.opml"
    path.write_text(f'<opml><body><outline text="All">{outlines}</outline>{others}</body>', encoding="utf-8-sig")

    first = project.run("add", path)

    assert "17 feeds: 12 added, 3 written as drafts, 1 there already, 1 refused." in first.stdout
    assert "Refused Local" in first.stderr
    sources = Catalog(project.records, exports(first.stdout)).load_all()
    assert sources.keys() == {
        *("news", "news-2", "новости", "港のニュース", "index-feed", "etc-x", "a-b-c", "harbour-news", "defaults"),
        *("paid", "paid-2", "moved", "gone", "parked", "broken"),
    }
    assert {name for name, source in sources.items() if source.draft} == {"gone", "parked", "broken"}
    assert (sources["a-b-c"].title, sources["a-b-c"].url) == ("a: b # c", [site.url("/feed?n=6&copy=1")])
    assert sources["paid-2"].url == [site.url(f"/feed?auth={TOKEN[::-1]}")]
    written = {file.name: file.read_text(encoding="utf-8") for file in project.records.iterdir()}
    assert TOKEN not in "".join(written.values())

    site.requests.clear()
    assert "16 there already" in project.run("add", path).stdout
    assert {file.name for file in project.records.iterdir()} == written.keys()
    assert not site.requests


@pytest.mark.parametrize(
    "data",
    [
        b'<opml><title/><body><outline TEXT="Caf&#233; &amp; bar" XMLURL=" http://a.example/?a=1&reg=2 "/>',
        '<?xml version="1.0" encoding="ISO-8859-1"?><outline text="Café & bar" xmlUrl="http://a.example/?a=1&amp;reg=2">'.encode(
            "latin-1"
        ),
        "<opml><!-- <outline xmlUrl='x'/> --><outline title='Café & bar' xmlUrl='http://a.example/?a=1&reg=2'/>".encode(
            "utf-16"
        ),
        ("<outline>" * 5000 + '<outline text="Café & bar" xmlUrl="http://a.example/?a=1&reg=2"/>').encode(),
    ],
    ids=["upper case", "latin-1", "utf-16", "deep"],
)
def test_opml_is_read_as_readers_write_it(tmp_path, data):
    (tmp_path / "list").write_bytes(data)
    found = read_opml(read_text(tmp_path / "list"))
    assert [(each.title, each.address) for each in found] == [("Café & bar", "http://a.example/?a=1&reg=2")]


def test_entities_that_an_opml_file_declares_stay_as_written():
    [found] = read_opml('<!DOCTYPE opml [<!ENTITY big "more">]><opml><outline text="&big;" xmlUrl="a.example"/></opml>')
    assert found.title == "&big;"


def test_a_plain_list_may_have_comments():
    found = read_list("# mine\r\n\r\n a.example/feed  # daily\r\nhttps://b.example/#x\r\n")
    assert [each.address for each in found] == ["a.example/feed", "https://b.example/#x"]


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("harbour.example/news", "https://harbour.example/news"),
        (" “HTTP://harbour.example” ", "http://harbour.example"),
        ("feed://harbour.example/rss", "https://harbour.example/rss"),
        *((text, None) for text in ("file:///feed.xml", "javascript:go()", "ftp://a.example/", "feed.xml", "", "news")),
    ],
)
def test_addresses_as_people_type_them(typed, address):
    assert web_address(typed) == address


@pytest.mark.parametrize(
    "address",
    [
        "https://www.youtube.com/feeds/videos.xml?channel_id=UCx9K2mQ7pL4vR8sT1wY3zAb",
        "https://news.google.com/rss/topics/CAAqJggKIiBDQkFTRWdvSUwyMHZNRGRqTVhZ?hl=en-US&ceid=US:en",
        "https://feeds.example/TheDailyHarbourNewsFeed",
        "https://a.example/2026/03/top-10-ferries-of-2026/feed?author=ann&keyword=tide&q=%D0%BF%D0%BE%D1%80%D1%82",
    ],
)
def test_public_addresses_stay_whole(address):
    assert guard(address).text == address


@pytest.mark.parametrize("shape", ["a.example/rss/{}.xml", "a.example/{}/feed", "a.example/?u={}", "{}@a.example/"])
def test_a_token_is_found_anywhere_in_an_address(shape):
    guarded = guard(f"https://{shape.format(TOKEN)}")
    [(name, value)] = guarded.variables.items()
    assert (guarded.text, value) == (f"https://{shape.format('${' + name + '}')}", TOKEN)


def test_two_accounts_on_one_host_get_a_variable_each():
    ann, bob = (guard(f"https://a.example/rss?user={user}&password={user}1") for user in ("ann", "bob"))
    assert list((ann.variables | bob.variables).values()) == ["ann1", "bob1"]


@pytest.mark.parametrize(
    ("address", "taken", "name"),
    [
        ("https://www.harbour.co.uk/news/feed.xml", [], "harbour"),
        ("https://www.harbour.co.uk/news/feed.xml", ["harbour"], "harbour-news"),
        ("https://harbour.example/feed", ["harbour"], "harbour-2"),
        ("https://xn--e1afmkfd.example/", [], "пример"),
        ("https://con.example/", [], "con-feed"),
        ("https://index.example/", [], "index-example"),
    ],
)
def test_names_come_from_the_site(address, taken, name):
    assert naming.free_name(naming.from_address(address), taken) == name


def test_a_name_is_short_and_keeps_its_script():
    assert [naming.slug(text) for text in ("Ann’s Café ❤️", "हिन्दी समाचार")] == ["anns-cafe", "हिन्दी-समाचार"]
    assert len(naming.slug("港" * 500).encode()) <= 60
    assert all(map(naming.objection, ["../x", "_x", "index", "a,b", "NUL", ""]))


@pytest.mark.parametrize(
    "text",
    ["#main a", "a: b", "no", "null", "1:30", "*", "[x]", "it's", ".inf", "a #b", "“x”", "x\u2028\x85\n😀", "a "],
)
def test_any_text_survives_as_yaml(tmp_path, text):
    (tmp_path / "a.yaml").write_text(f"url: a.example\ntitle: {scalar(text)}\n", encoding="utf-8")
    assert Catalog(tmp_path).load("a").title == yaml.safe_load(scalar(text)) == text


def test_google_news_gets_full_text_and_leaves_robots_to_the_user():
    url = "https://news.google.com/rss"
    text = config_text(url, Examined("feed", google_news=True), origin=url)
    assert yaml.safe_load(text) == {"url": url, "fulltext": True}
    assert yaml.safe_load(text.replace("# http:", "http:"))["http"]["hosts"]["news.google.com"] == {"robots": False}


@pytest.mark.parametrize(
    ("fields", "cut_short"),
    [
        ({"summary": "A line."}, True),
        ({}, True),
        ({"content": prose(1)}, False),
        ({"content": prose(1) + '<a href="/1">Continue reading</a>'}, True),
        ({"summary": "A line.", "enclosures": [Enclosure("https://a.example/1.mp3", "audio/mpeg")]}, False),
        ({"summary": "A note with no title.", "title": None}, False),
        ({"summary": "A line.", "link": "https://a.example/#one"}, False),
    ],
)
def test_which_items_are_cut_short(fields, cut_short):
    entry = Entry(**{"title": "Title", "link": "https://a.example/1"} | fields)
    assert are_cut_short([entry], "https://a.example/") == cut_short


@pytest.mark.parametrize(
    ("page", "feed", "front", "fits"),
    [
        (range(10), range(50), False, True),
        (range(40), range(10), False, True),
        (range(0, 50, 5), range(50), False, False),
        (range(0, 50, 5), range(50), True, True),
        (range(10), range(9, 20), True, False),
        (range(10), [], True, False),
    ],
)
def test_which_feeds_stand_in_for_a_page(page, feed, front, fits):
    page, feed = (Examined(entries=[(f"/{number}", None) for number in numbers]) for numbers in (page, feed))
    assert bool(agreement(page, feed, front=front)) == fits


def test_written_configs_give_the_detected_records_of_real_pages(tmp_path):
    files, now = pack("listings"), datetime.now(UTC)
    outcomes = []
    for name in [name for name in files if name.endswith(".html")]:
        url = json.loads(files[name.replace(".html", ".json")])["url"]
        page, bare = Page(url, files[name], "text/html; charset=utf-8"), Source(url=url)
        if (examined := examine(page, bare, now)).kind:
            (tmp_path / "a.yaml").write_text(config_text(url, examined, origin=url), encoding="utf-8")
            detected, written = (
                [(entry.link, entry.title, entry.published) for entry in read_listing(page, source, now).entries]
                for source in (bare, Catalog(tmp_path).load("a"))
            )
            outcomes.append(bool(examined.records) and detected == written)
    assert sum(outcomes) >= 0.9 * len(outcomes) > 0
