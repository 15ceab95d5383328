import json

from feedscrape.authoring.choosing import pointed_at
from feedscrape.authoring.previewing import matches
from feedscrape.config.models import Source
from feedscrape.markup.parsing import parse_html
from tests.pages import article, listing, publish, rss, story

TOKEN = "a81f3c9d77e24b05"


def test_json_is_what_a_run_publishes_and_nothing_is_stored(project, site):
    url = publish(site, 4, 3, 2, 1)
    site.pages["/3.html"] = article(3, "<p>This story is brought to you by a maker of rope and sails.</p>")
    project.write("news", f"url: {url}\nfulltext: true\nfilters: {{drop: {{text: rope}}}}\noutput: {{max_items: 2}}")

    feed = json.loads(project.run("preview", "news", "--json").stdout)

    assert sorted(path.name for path in project.root.iterdir()) == ["records", "scrapy.cfg"]
    assert [(item["id"], item["reason"]) for item in feed["_feedscrape"]["dropped"]] == [
        ("story-3", "matches the drop filter at records/news.yaml:3"),
        ("story-1", "beyond `output.max_items`"),
    ]
    project.crawl()
    published = project.items("news")
    for item in published:
        item["_feedscrape"].pop("restore", None)
    assert feed["items"] == published


def test_the_table_and_the_page_show_hits_and_reasons(project, site):
    hostile = '<script>document.title = "ran"</script><img src="/x.png" onerror="go()">'
    site.pages["/news"] = listing(3, 2, 1, more=hostile).replace("number 3", "number 3 \x9b2J &lt;script&gt;")
    config = project.root / "draft.yaml"
    config.write_text(
        "records:\n  start: <div class=post>\n  fields: {title: h2, author: .byline}\nfilters: {drop: {title: '2'}}"
    )

    result = project.run("preview", config, "--url", site.url("/news"), "--html", "page.html")

    words = " ".join(result.stdout.split())
    assert "title 3/3 h2" in words
    assert "author 0/3 .byline" in words
    assert "dropped: matches the drop filter at draft.yaml:4" in words
    assert "\x9b" not in result.stdout
    assert "draft.yaml:3" in result.stderr
    page = parse_html((project.root / "page.html").read_text(encoding="utf-8"))
    assert not page.xpath("//script | //img | //@onerror")
    assert page.xpath("//*[@id='source']/a/@href") == [f"#{name}" for name in page.xpath("//article/@id")]
    assert page.xpath("//*[@class='record'][b='title']/mark/text()") == ["<h2>"] * 3


def test_a_failing_source_exits_1_and_its_page_can_be_searched(project, site):
    site.pages["/news"] = f"<title>Hello</title>\n<p class=Lead>Your key is {TOKEN}</p>\n<p>Bye</p>"
    project.write("news", f"url: {site.url('/news?key=${KEY}')}\nrecords: {{start: .post}}")

    failed = project.run("preview", "records/news.yaml", status=1, env={"KEY": TOKEN})
    found = project.run("preview", "news", "--source", "--find", "class=lea", env={"KEY": TOKEN})

    assert "records/news.yaml:2" in failed.stderr
    assert found.stdout == "2: <p class=Lead>Your key is ${KEY}</p>\n"


def test_an_address_needs_no_config(project, site):
    site.pages["/feed.xml"] = rss(story(1))
    assert "Story number 1" in project.run("preview", site.url("/feed.xml")).stdout


def test_a_merge_is_previewed_with_only_the_newest_articles(project, site):
    project.write("a", f"url: {publish(site, 3, 2, path='/a.xml')}\nfulltext: true")
    project.write("b", f"url: {publish(site, 1, path='/b.xml')}")
    project.write("all", "merge: [a, b]")
    assert "all: 3 items" in project.run("preview", "all", "--articles", "1").stdout
    assert [site.hits(f"/{number}.html") for number in (3, 2, 1)] == [1, 0, 0]


def test_another_address_gets_no_cookie_of_the_configs_site():
    source = Source(url="https://a.example/", http={"headers": {"Cookie": "x", "User-Agent": "y"}})
    assert pointed_at(source, "https://b.example/").http.headers == {"User-Agent": "y"}
    assert pointed_at(source, "https://a.example/other").http.headers == source.http.headers


def test_a_match_in_a_long_line_is_shown_with_its_surroundings():
    found = list(matches("first\n" + ("x" * 1000 + "Needle") * 2, "needle"))
    assert found == [f"2: …{'x' * 100}Needle{'x' * 100}…", f"2: …{'x' * 100}Needle"]


def test_a_saved_copy_stands_for_the_configs_address(project, site):
    site.pages["/1.html"] = article(1)
    project.write("news", f"url: {site.url('/news')}\nfulltext: true\nrecords: {{start: <div class=post>}}")
    (project.root / "saved.html").write_text(listing(1))
    [item] = json.loads(project.run("preview", "news", "--url", "saved.html", "--json").stdout)["items"]
    assert (item["url"], "Full text 1" in item["content_html"]) == (site.url("/1.html"), True)
    assert site.hits("/news") == 0
