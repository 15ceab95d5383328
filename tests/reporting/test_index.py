"""The status page, and the index files for programs."""

import json
import re
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import feedparser
import pytest
from lxml import etree, html

from feedscrape.exporters.index import render_index
from feedscrape.exporters.index.page import DETAILED
from feedscrape.items import Problem
from feedscrape.reporting.overview import Overview, SourceReport
from feedscrape.store.state import Event, Recent
from tests.pages import publish
from tests.server import Reply

NOW = datetime(2026, 1, 5, 12, tzinfo=UTC)
MARKUP = '</title></style><script>document.title = "ran"</script><img src="/x.png"> & "é" 港'
GONE = Problem("unread", "the site is gone", "Run `feedscrape add <URL>` again.", "failed")
STALE = Problem("stale", "`body: //main` matches nothing", "Correct it.")


def recent(title="Night ferry", link="https://harbour.example/1", published=NOW):
    return Recent(title, link, published, "done", "rule", "community/harbour.example.txt")


def source(name, *problems, **more):
    state = next((problem.level for problem in problems if problem.level != "notice"), "ok")
    usual = {"feeds": {"rss": f"{name}.xml", "json": f"{name}.json"}, "recent": [recent()], "items": 1}
    return replace(SourceReport(name, name.title(), state, list(problems)), **usual | more)


def files(*sources, events=(), changes=(), base=""):
    return render_index(Overview("index", NOW.date(), base, list(sources), list(events), list(changes)))


def page(*sources, **more):
    return html.fromstring(files(*sources, **more)["index.html"])


def texts(root, selector):
    return [element.text_content() for element in root.cssselect(selector)]


def test_sources_in_trouble_are_counted_and_come_first_with_cause_and_cure():
    moved = Problem("moved", "it has moved", level="notice")
    root = page(source("a"), source("b", moved), source("c", STALE), source("d", GONE, since=NOW))
    assert texts(root, "h1") == ["2 of 4 sources need attention"]
    assert texts(root, ".key") == ["1 failed", "1 degraded", "2 ok"]
    assert texts(root, ".label b") == ["D", "C", "B", "A"]
    assert texts(root, "#source-d .problems p") == [
        "failed since 5 Jan, 12:00",
        "The site is gone",
        "What to do Run feedscrape add <URL> again.",
    ]
    assert texts(root, "#source-d .advice code") == ["feedscrape add <URL>"]
    assert not root.cssselect("details .problems, details[open]")


def test_an_unpaired_backtick_stays_text():
    root = page(source("a", Problem("page", "`start` met “It`s over”")))
    assert texts(root, ".problem p") == ["start met “It`s over”"]


def test_the_empty_page_says_how_to_begin():
    assert texts(page(), "h1") == ["No sources to show"]
    assert "feedscrape add" in texts(page(), "code")[0]


def test_totals_cover_thirty_days_and_count_merged_items_once():
    counted = {
        "activity": {"2026-01-05": 3, "2025-12-07": 1, "2025-12-06": 50},
        "counts": {"extracted": 2, "hidden": 1},
        "totals": {"extracted": 1500, "failed": 4, "hidden": 1},
    }
    root = page(source("a", **counted), source("b", **counted), source("all", merged=True, **counted))
    assert texts(root, ".figure") == ["8 items in 30 days"]
    assert texts(root, ".chart title") == ["7 Dec: 2 items", "5 Jan: 6 items"]
    assert texts(root, "#activity td") == ["4", "0", "2", "3,000", "8", "2"]
    assert texts(root, "#source-a td") == ["2", "0", "1", "1,500", "4", "1"]
    assert root.cssselect("#source-a .spark")[0].get("aria-label") == "4 items in 30 days"


def test_latest_items_are_newest_first_with_status_and_rule():
    early, ahead = recent("Early", published=NOW - timedelta(hours=1)), recent("Ahead", published=NOW + timedelta(9))
    root = page(source("a", recent=[ahead, early]), source("b"))
    assert texts(root, "#activity li > a") == ["Night ferry", "Early"]
    assert texts(root, "#activity li small")[0] == "B · 5 Jan, 12:00 · done · rule community/harbour.example.txt"


def hostile():
    text = f"{MARKUP}\x00\x0b\ud800"
    item = replace(recent(text, 'https://harbour.example/"><b>'), rule=text)
    report = source("a", Problem("page", text, text), title=text, recent=[item])
    return files(
        report, events=[Event(1, NOW, "a", "problem", text)], changes=[Event(2, NOW, "a", "broke", f"failed: {text}")]
    )


def test_text_from_sites_stays_text():
    written = hostile()
    root = html.fromstring(written["index.html"])
    assert len(root.cssselect("script")) == 1
    assert not root.cssselect("img")
    for selector in (".label b", ".problem p", ".more li > a", ".more code", ".event > span"):
        assert texts(root, selector)[0] == MARKUP
    assert etree.fromstring(written["index.opml"]).find("body/outline").get("text") == MARKUP
    description = etree.fromstring(written["index.xml"]).findtext("channel/item/description")
    assert html.fromstring(description).text_content() == MARKUP
    assert json.loads(written["index.json"])["sources"]["a"]["title"] == MARKUP


@pytest.mark.parametrize(
    "link", ["javascript:alert(1)", " JavaScript:x", "file:///home/me/a.html", "data:,x", "//x", None]
)
def test_only_web_addresses_become_links(link):
    written = files(source("a", recent=[recent(link=link)], site=link))
    addresses = set(html.fromstring(written["index.html"]).xpath("//a/@href"))
    assert addresses == {"index.opml", "index.xml", "index.json", "a.xml", "a.json", "#activity", "#source-a"}
    assert b"htmlUrl" not in written["index.opml"]


def test_passwords_in_addresses_are_in_no_file():
    address = "https://me:hunter2@harbour.example/"
    report = source(
        "a", Problem("page", address, address), site=address, title=address, recent=[recent(address, address)]
    )
    event = Event(1, NOW, "a", "broke", f"failed: {address}")
    for data in files(report, events=[event], changes=[event], base=address).values():
        assert b"hunter2" not in data
        assert b"https://harbour.example/" in data


def test_a_large_fleet_lists_every_source_but_details_only_the_first():
    healthy = [source(f"s{number}") for number in range(DETAILED + 100)]
    root = page(*healthy, source("z", GONE))
    assert len(root.cssselect(".source .feeds")) == DETAILED + 101
    assert len(root.cssselect(".source details")) == DETAILED
    assert root.cssselect("#source-z details")
    all_down = page(*(replace(each, state="failed", problems=[GONE]) for each in healthy))
    assert len(all_down.cssselect(".advice")) == DETAILED + 100


def test_opml_has_one_feed_for_each_source_that_has_any():
    written = files(source("a"), source("b", feeds={"json": "b.json", "atom": "b.atom"}), source("c", GONE, feeds={}))
    assert etree.fromstring(written["index.opml"]).xpath("//outline/@xmlUrl") == ["a.xml", "b.atom"]


def test_a_run_writes_the_index_and_follows_a_breakage_and_recovery(project, site):
    project.env["FEEDSCRAPE_BASE_URL"] = "https://me:hunter2@feeds.example/my"
    address = publish(site, 1, 2)
    project.write("harbour news", f"url: {address.replace('://', '://me:hunter2@')}\nfulltext: true")
    project.write("diary", f"url: {address}\noutput: {{private: true}}")

    def index(suffix):
        data = (project.output / f"index.{suffix}").read_bytes()
        assert not re.search(b"hunter2|diary", data)
        return data

    project.crawl()
    root = html.fromstring(index("html"))
    assert texts(root, "h1") == ["Your source is healthy"]
    assert root.xpath("//*[@class='more']//li/a/@href") == [site.url("/2.html"), site.url("/1.html")]
    assert texts(root, "#activity td") == ["2", "0", "0"] * 2
    assert texts(root, ".event > span") == ["2 new items"]
    assert etree.fromstring(index("opml")).xpath("//@xmlUrl") == ["https://feeds.example/my/harbour%20news.xml"]

    site.pages["/feed.xml"] = Reply(status=404)
    project.crawl(status=1)
    assert "HTTP 404" in texts(html.fromstring(index("html")), ".source.failed .problem")[0]
    assert not feedparser.parse(index("xml")).entries
    project.crawl(status=1)
    [broke] = feedparser.parse(index("xml")).entries
    assert (broke.title, broke.link) == ("harbour news has failed", "https://feeds.example/my/index.html")
    assert "HTTP 404" in broke.summary

    publish(site, 1, 2)
    project.crawl()
    feed = feedparser.parse(index("xml"))
    assert (feed.bozo, feed.version) == (False, "rss20")
    assert [entry.title for entry in feed.entries] == ["harbour news works again", "harbour news has failed"]
    assert feed.entries[0].id != feed.entries[1].id == broke.id
    assert json.loads(index("json"))["sources"]["harbour news"]["state"] == "ok"


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="needs the browser extra")
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with (
        api.sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=quiet) as running,
    ):
        yield running


@pytest.fixture
def show(browser, site):
    def show(written, now=NOW, **options):
        site.pages["/index.html"] = written["index.html"]
        tab = browser.new_page(**options)
        tab.on("console", lambda message: complaints.append(message.text))
        tab.on("pageerror", complaints.append)
        tab.clock.set_fixed_time(now)
        tab.goto(site.url("/index.html"))
        return tab

    complaints = []
    yield show
    assert complaints == []  # a style or script that the policy blocks would be among them
    assert {request.path for request in site.requests} == {"/index.html"}


def test_in_a_browser_rows_open_and_filter(show):
    tab = show(files(source("ferry", GONE), source("café"), source("tides")))
    assert not tab.locator("#stale").is_visible()
    tab.fill("#filter", "CAFE")
    assert tab.locator(".source:visible .label b").all_text_contents() == ["Café"]
    assert tab.text_content("#matches") == "1 of 3"
    assert not tab.get_by_role("heading", name="Needs attention", exact=True).is_visible()
    assert tab.locator(".more:visible").count() == 0
    tab.click("#activity >> text=Tides")
    assert tab.locator("#source-tides .more").is_visible()
    tab.fill("#filter", "site gone")
    assert tab.locator(".source:visible .label b").all_text_contents() == ["Ferry"]


def test_in_a_browser_the_page_works_without_scripts(browser, site):
    site.pages["/index.html"] = files(source("tides"))["index.html"]
    tab = browser.new_page(java_script_enabled=False)
    tab.goto(site.url("/index.html"))
    tab.click("#source-tides summary")
    assert tab.locator("#source-tides .more").is_visible()
    assert not tab.locator("#filter").is_visible()


def test_in_a_browser_an_old_page_warns_that_the_job_has_stopped(show):
    assert show(files(source("tides")), now=NOW + timedelta(days=4)).locator("#stale").is_visible()


@pytest.mark.parametrize("written", [hostile, files, lambda: files(source("w" * 300, replace(GONE, text="w" * 300)))])
def test_in_a_browser_the_page_fits_a_dark_phone(show, written):
    tab = show(written(), viewport={"width": 320, "height": 640}, color_scheme="dark")
    assert tab.title().endswith("feedscrape")
    assert tab.evaluate("document.documentElement.scrollWidth") == 320
    background = tab.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", background))) < 50
