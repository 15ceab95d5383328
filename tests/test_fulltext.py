"""Attempts at full text, and what they do to an item."""

import subprocess
from dataclasses import replace

import pytest

from feedscrape.fetching.wants import FetchError
from feedscrape.items import Page
from tests.pages import article, prose, publish, rss, story
from tests.world import DOWN

# A wall in a language that no list of words would know.
CONSENT = f"<title>Harbour news</title><article><h1>Before you go on</h1>{prose('wall')}</article>"


def source(world, *numbers, config="fulltext: true"):
    world.write("news", f"url: {publish(world.web, *numbers)}\n{config}")


def contents(world):
    return [item["content_html"] for item in world.items("news")]


def test_the_article_replaces_content_and_fills_only_empty_fields(world):
    source(world, 2, 1)
    head = (
        '<meta name="author" content="Page Desk"><meta property="article:published_time" content="2026-01-01T09:00Z">'
    )
    world.web.pages["/1.html"], world.web.pages["/2.html"] = article(1, head=head), article(2, head=head)
    bare = story(1, title=None, description=None, pubDate=None)
    world.web.pages["/feed.xml"] = rss(story(2, title="Own title", author="Feed Desk"), bare)
    world.tick()
    own, filled = world.items("news")
    assert (own["title"], own["summary"], own["authors"]) == (
        "Own title",
        "Summary of story 2.",
        [{"name": "Feed Desk"}],
    )
    assert (filled["title"], filled["authors"]) == ("Story number 1", [{"name": "Page Desk"}])
    assert filled["date_published"].startswith("2026-01-01T09:00")
    assert filled["summary"].startswith("Full text 1")
    assert "Full text 2" in own["content_html"]
    assert "All rights" not in own["content_html"]


def test_three_attempts_on_three_runs_even_when_the_feed_is_unchanged(world):
    source(world, 1)
    del world.web.pages["/1.html"]
    seen = []
    for _ in range(5):
        world.tick(hours=12)
        seen += world.statuses("news")
    assert seen == ["processing", "processing", "failed", "failed", "failed"]
    assert world.web.hits("/1.html") == 3
    assert contents(world) == ["Summary of story 1."]
    assert world.health("news")["state"] == "degraded"
    assert "404" in world.problems("news")


def test_an_item_whose_host_was_down_gets_one_more_attempt_hours_later(world):
    source(world, 1)
    world.web.pages["/1.html"] = DOWN
    for _ in range(4):
        world.tick()
    assert (world.statuses("news"), world.web.hits("/1.html")) == (["failed"], 3)
    world.web.pages["/1.html"] = article(1)
    world.tick(hours=7)
    assert world.statuses("news") == ["done"]
    assert world.health("news")["state"] == "ok"


def test_waiting_for_a_host_costs_no_attempt(world):
    source(world, 1)
    world.web.pages["/1.html"] = FetchError("held", "The host asked for a pause")
    for _ in range(5):
        world.tick()
    assert world.statuses("news") == ["processing"]


def test_on_failure_drop_withholds_an_item_until_it_has_its_text(world):
    source(world, 2, 1, config="fulltext: {on_failure: drop}")
    world.web.pages["/2.html"] = DOWN
    world.tick()
    assert world.ids("news") == ["story-1"]
    world.web.pages["/2.html"] = article(2)
    world.tick()
    assert (world.ids("news"), world.new) == (["story-2", "story-1"], ["story-2"])


def test_only_items_that_will_be_published_are_fetched(world):
    source(world, 4, 3, 2, 1, config="fulltext: true\noutput: {max_items: 2}\nfilters: {drop: {title: number 4}}")
    world.tick()
    assert [world.web.hits(f"/{number}.html") for number in (4, 3, 2, 1)] == [0, 1, 1, 0]


def test_an_item_dropped_for_its_text_makes_room_for_the_next(world):
    source(world, 3, 2, 1, config="fulltext: true\noutput: {max_items: 2}\nfilters: {drop: {text: full text 3}}")
    world.tick()
    assert (world.ids("news"), world.statuses("news")) == (["story-2", "story-1"], ["done", "done"])


@pytest.mark.parametrize("at_once", [True, False])
def test_one_page_for_every_item_is_a_wall(world, at_once):
    world.web.pages |= dict.fromkeys(("/1.html", "/2.html", "/3.html"), CONSENT)
    for numbers in [(3, 2, 1)] if at_once else [(1,), (2, 1), (3, 2, 1)]:
        source(world, *numbers)
        world.tick()
    assert contents(world) == [f"Summary of story {number}." for number in (3, 2, 1)]
    assert world.health("news")["state"] == "degraded"
    assert "consent" in world.problems("news")


NOTICE = f"<h1>Notice</h1>{prose('notice', 2)}"


@pytest.mark.parametrize("overwrite", ["title", "title,content"])
@pytest.mark.parametrize("titles", ["Story number", "Unlike its page:"])
def test_a_wall_met_by_refetch_changes_no_item(project, site, overwrite, titles):
    publish(site, 2, 1)
    site.pages["/feed.xml"] = rss(*(story(number, title=f"{titles} {number}") for number in (2, 1)))
    project.write("news", f"url: {site.url('/feed.xml')}\nfulltext: true")
    project.crawl()
    before = [(item["title"], item["content_html"]) for item in project.items("news")]
    site.pages |= dict.fromkeys(("/1.html", "/2.html"), NOTICE)
    assert "full text was not renewed" in project.run("refetch", "news", "--overwrite", overwrite, status=1).stderr
    assert [(item["title"], item["content_html"]) for item in project.items("news")] == before


def test_a_page_that_takes_an_articles_place_is_a_wall_for_the_next_item_too(world):
    publish(world.web, 1)
    source(world, 1)
    world.tick()
    [text] = contents(world)
    world.web.pages |= dict.fromkeys(("/1.html", "/2.html"), NOTICE)
    for numbers in ((1,), (2, 1)):
        source(world, *numbers, config="fulltext: {exclude: [.promo]}")
        world.tick()
    assert contents(world) == ["Summary of story 2.", text]


def test_the_same_stub_under_each_headline_is_a_wall(world):
    for number in (1, 2):
        world.web.pages[f"/{number}.html"] = f"<article><h1>Story number {number}</h1>{prose('stub', 1)}</article>"
    source(world, 2, 1)
    world.tick()
    assert contents(world) == ["Summary of story 2.", "Summary of story 1."]


@pytest.mark.parametrize("page", ["<h1>Story number 1</h1>" + prose("short", 1), "<p>Subscribe to read on.</p>", ""])
def test_a_feed_that_gives_more_than_the_page_keeps_its_text(world, page):
    source(world, 1, config="fulltext: {on_failure: drop}")
    world.web.pages |= {"/feed.xml": rss(story(1, description=prose("long"))), "/1.html": page}
    world.tick()
    assert (contents(world), world.statuses("news")) == ([prose("long")], ["done"])


def test_a_link_to_a_file_becomes_an_enclosure_or_an_image(world):
    source(world, 2, 1)
    world.web.pages["/2.html"] = Page(world.web.url("/report.pdf"), b"", "application/pdf", length=9000)
    world.web.pages["/1.html"] = Page(world.web.url("/strip.png"), b"", "image/png")
    world.tick()
    report, strip = world.items("news")
    assert report["attachments"] == [
        {"url": world.web.url("/report.pdf"), "mime_type": "application/pdf", "size_in_bytes": 9000}
    ]
    assert report["content_html"] == "Summary of story 2."
    assert strip["image"] == world.web.url("/strip.png")
    assert "strip.png" in strip["content_html"]


PAGED = "fulltext:\n  rules: |\n    body: //div[@class='story']\n    next_page_link: //a[@rel='next']\n    strip: //a\n"


def test_pages_are_joined_without_loops_though_a_rule_strips_their_links(world):
    source(world, 1, config=PAGED)
    for path, number, following in (("/1.html", 1, "/b"), ("/b", 2, "/c"), ("/c", 3, "/1.html")):
        world.web.pages[path] = article(number, f'<a rel="next" href="{following}">Next</a>')
    world.tick()
    assert [contents(world)[0].count(f"Full text {number}") for number in (1, 2, 3)] == [1, 1, 1]
    assert "Next" not in contents(world)[0]


def test_a_missing_later_page_is_reported_and_tried_again(world):
    source(world, 1, config=PAGED)
    world.web.pages["/1.html"] = article(1, '<a rel="next" href="/b">Next</a>')
    world.tick()
    assert "page 2 is missing" in world.problems("news")
    world.web.pages["/b"] = article(2)
    world.tick()
    assert "Full text 2" in contents(world)[0]
    assert world.problems("news") == ""


def test_a_stale_rule_degrades_the_source_until_it_is_mended(world):
    rule = "fulltext:\n  rules: |\n    body: //div[@class='story']\n"
    source(world, 1, config=rule)
    world.tick()
    assert world.health("news")["state"] == "ok"
    world.web.pages |= {"/1.html": article(1, container="text"), "/2.html": article(2, container="text")}
    source(world, 2, 1, config=rule)
    world.tick()
    world.tick()
    assert "Full text 2" in contents(world)[0]
    assert world.health("news")["state"] == "degraded"
    assert "records/news.yaml:4" in world.problems("news")
    source(world, 2, 1, config=rule.replace("story", "text"))
    world.tick()
    assert world.health("news")["state"] == "ok"
    assert [item["_feedscrape"]["method"] for item in world.items("news")] == ["rule", "rule"]


@pytest.mark.parametrize("page", [DOWN, CONSENT])
def test_a_changed_config_extracts_again_and_keeps_the_old_text_where_that_fails(world, page):
    source(world, 3, 2, 1)
    world.tick()
    world.web.pages |= {"/1.html": page, "/2.html": page, "/3.html": article(3, "<p>A correction was added.</p>")}
    source(world, 3, 2, 1, config="fulltext: {exclude: .advert}")
    world.tick()
    assert "A correction" in contents(world)[0]
    assert "Full text 2" in contents(world)[1]
    assert "Full text 1" in contents(world)[2]
    assert (world.statuses("news"), world.new) == (["done"] * 3, [])


def test_element_filters_apply_to_the_content_that_a_feed_supplies(world):
    world.write("_defaults", "fulltext: {exclude: [{type: p, text: Sponsored}]}")
    source(world, config="")
    world.web.pages["/feed.xml"] = rss(story(1, description="<p>News.</p><p>Sponsored by rope.</p>"))
    world.tick()
    assert contents(world) == ["<p>News.</p>"]


def test_the_community_rules_are_cloned_when_first_needed_and_their_mending_extracts_again(world, tmp_path):
    def commit(container):
        (origin / "harbour.example.txt").write_text(f"body: //div[@class='{container}']\n")
        for command in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m Rule"):
            subprocess.run(["git", *command.split()], cwd=origin, check=True, capture_output=True)

    origin = tmp_path / "origin"
    origin.mkdir()
    commit("old-design")
    world.paths = replace(world.paths, rules_repo=str(origin), rules_refresh_hours=24)
    source(world, 1, config="")
    world.tick()
    assert not world.paths.community_rules.exists()
    source(world, 1)
    world.tick()
    assert "community/harbour.example.txt:1" in world.problems("news")
    commit("story")
    world.run("rules", "update", env={"FEEDSCRAPE_RULES_REPO": str(origin)})
    world.tick()
    assert (world.health("news")["state"], world.items("news")[0]["_feedscrape"]["method"]) == ("ok", "rule")


@pytest.mark.parametrize("link", ["/1.html", "/again.html"])
def test_a_story_that_is_posted_again_keeps_its_text(world, link):
    page = article(1, "<p>This is story number one, as the headline says.</p>")
    world.web.pages |= {"/1.html": page, "/again.html": page}
    source(world, 1)
    world.tick()
    world.web.pages["/feed.xml"] = rss(story(2, link=link, title="Storm hits: update"), story(1))
    world.tick()
    assert "Full text 1" in contents(world)[1]
    assert world.health("news")["state"] == "ok"


@pytest.mark.parametrize(
    "config", ["fulltext: {on_failure: drop}", "fulltext: true\nfilters: {keep: {text: ferry}}", "fulltext: true"]
)
def test_items_that_wait_or_have_no_date_are_fetched_only_as_far_as_the_feed_has_room(world, config):
    source(world, config=config + "\noutput: {max_items: 2}")
    world.web.pages["/feed.xml"] = rss(*(story(number, pubDate=None) for number in range(28)))
    for number in range(28):
        dated = f'<meta property="article:published_time" content="2026-01-{number + 1:02}T09:00Z">'
        world.web.pages[f"/{number}.html"] = article(number, head=dated)
    world.tick()
    assert world.ids("news") == ["story-1", "story-0"]
    assert sum(want.purpose == "article" for want in world.web.wants) == 2


def test_a_full_feed_of_undated_entries_drops_its_oldest_article(world):
    source(world, config="fulltext: true\noutput: {max_items: 3}")
    for newest in (3, 4):
        for number in range(1, newest + 1):
            dated = f'<meta property="article:published_time" content="2026-01-0{number}T09:00Z">'
            world.web.pages[f"/{number}.html"] = article(number, head=dated)
        world.web.pages["/feed.xml"] = rss(*(story(number, pubDate=None) for number in range(1, newest + 1)))
        world.tick()
    assert world.ids("news") == ["story-4", "story-3", "story-2"]
