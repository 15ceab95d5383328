"""A store that is lost, or left behind, while something else is going on."""

import json
import shutil

import pytest

from tests.pages import article, publish, rss, story
from tests.world import DOWN


@pytest.fixture
def announced(world, site):
    """Gives the items that a webhook for all sources has had."""
    site.pages["/hook"] = "thanks"
    world.write("_defaults", f"notify: {{webhook: '{site.url('/hook')}'}}")

    return lambda: sorted(json.loads(request.body)["item"]["id"] for request in site.requests)


def test_an_entry_that_a_filter_no_longer_hides_is_not_news(world, announced):
    address = publish(world.web, 3, 2, 1)
    world.write("news", f"url: {address}\nfilters: {{drop: {{link: 3.html}}}}")
    world.write("all", "merge: [news]\nfilters: {drop: {link: 2.html}}")
    world.tick()
    shutil.rmtree(world.paths.state)
    world.write("news", f"url: {publish(world.web, 4, 3, 2, 1)}")
    world.write("all", "merge: [news]")
    world.tick()
    assert len(world.ids("news")) == len(world.ids("all")) == 4
    assert announced() == ["news:story-4", "story-4"]


@pytest.mark.parametrize("on_failure", ["keep", "drop"])
def test_of_the_items_that_wait_for_their_text_only_the_news_is_announced(world, announced, on_failure):
    world.web.pages |= {"/2.html": DOWN, "/3.html": DOWN}
    world.write("news", f"url: {publish(world.web, 2, 1)}\nfulltext: {{on_failure: {on_failure}}}")
    world.write("all", "merge: [news]")
    world.tick()
    publish(world.web, 3, 2, 1)
    world.tick()
    shutil.rmtree(world.paths.state)
    world.web.pages |= {"/2.html": article(2), "/3.html": article(3)}
    world.tick()
    assert world.statuses("news") == ["done"] * 3
    assert announced() == ["news:story-3", "story-3"]


def test_the_backlog_of_an_added_address_is_not_news(world, announced):
    world.write("news", f"url: {publish(world.web, 5)}")
    world.tick()
    shutil.rmtree(world.paths.state)
    world.write("news", f"url: [{publish(world.web, 6, 5)}, {publish(world.web, 2, 1, path='/more')}]")
    world.tick()
    assert announced() == ["story-6"]


@pytest.mark.parametrize("private", ["false", "true"])
def test_a_run_of_one_source_restores_the_others_without_fetching_them(world, private):
    publish(world.web, 2, 1)
    world.web.pages["/other.xml"] = rss(story(3))
    world.write("news", f"url: {world.web.url('/feed.xml')}\nfulltext: true")
    world.write("other", f"url: {world.web.url('/other.xml')}")
    world.write("_defaults", f"output: {{private: {private}}}")
    world.write("all", "merge: [news, other]")
    world.tick()
    before = {name: data for name, (data, _) in world.files().items() if name.startswith(("other", "all"))}
    shutil.rmtree(world.paths.state)
    assert (world.tick(only=["news"]).problems, world.new, world.web.hits("/other.xml")) == ([], [], 1)
    assert {name: world.files()[name][0] for name in before} == before
    assert (b"other.xml" in world.files()["index.opml"][0]) == (private == "false")
    world.web.pages["/other.xml"] = rss(story(4), story(3))
    world.tick()
    assert world.new == ["story-4"]


def test_an_old_store_does_not_announce_what_a_later_one_has(world, announced):
    world.write("news", f"url: {publish(world.web, 1)}\nfulltext: true")
    world.write("all", "merge: [news]")
    world.tick()
    world.web.pages["/2.html"] = DOWN
    publish(world.web, 2, 1)
    world.tick()
    world.web.pages["/2.html"] = article(2)
    for shard in ("1/2", "2/2", "1/1"):
        world.tick(shard)
    assert (announced(), world.web.hits("/2.html")) == (["news:story-2", "story-2"], 2)


def test_an_old_store_notices_a_later_feed_of_the_same_size(world, announced):
    world.write("news", f"url: {world.web.url('/feed.xml')}\noutput: {{max_items: 1}}")
    for number, shards in enumerate((["1/1"], ["1/2", "2/2"], ["1/1"]), start=1):
        publish(world.web, min(number, 2))
        for shard in shards:
            world.tick(shard)
    assert announced() == ["story-2"]


def test_an_overridden_link_and_date_end_with_their_override(world):
    config = f"url: {publish(world.web, 2, 1)}\n"
    world.write("news", config)
    world.tick()
    before = [(item["url"], item["date_published"]) for item in world.items("news")]
    edit = "{link: 'https://other.example/', published: 2026-01-20}"
    world.write("news", config + f"overrides: {{story-2: {edit}, story-1: {edit}}}")
    publish(world.web, 2)
    world.tick()
    shutil.rmtree(world.paths.state)
    world.write("news", config)
    world.tick()
    assert [(item["url"], item["date_published"]) for item in world.items("news")] == before


def test_what_refetch_overwrote_stays_and_orders_the_feed(project, site):
    def shown():
        return [(item["title"], item["date_published"][:4]) for item in project.items("news")]

    project.write("news", f"url: {publish(site, 2, 1)}\nfulltext: true")
    head = '<meta property="article:published_time" content="2020-01-01T09:00Z">'
    site.pages |= {"/feed.xml": rss(story(2, title="Story number 2!!"), story(1)), "/2.html": article(2, head=head)}
    project.crawl()
    project.run("refetch", "news", "story-2", "--overwrite", "title,published")
    overwritten = shown()
    shutil.rmtree(project.root / ".feedscrape")
    project.crawl()
    assert shown() == overwritten == [("Story number 1", "2026"), ("Story number 2", "2020")]


def test_a_private_source_whose_file_is_unreadable_stays_out_of_the_index(world):
    world.write("diary", f"url: {publish(world.web, 1)}\noutput: {{private: true}}")
    world.write("all", "merge: [diary]")
    world.tick()
    world.write("diary", "url: [")
    for _ in range(2):
        world.tick()
        assert not any("diary" in path.read_text() for path in world.output.glob("index.*"))
        shutil.rmtree(world.paths.state)


def test_undated_items_keep_the_sources_order_whenever_their_text_arrives(world):
    def order():
        return [world.titles(name) for name in ("news", "all")]

    world.write("news", f"url: {publish(world.web, 3, 2, 1)}\nfulltext: true")
    world.write("all", "merge: [news]")
    world.web.pages |= {"/feed.xml": rss(*(story(number, pubDate=None) for number in (3, 2, 1))), "/2.html": DOWN}
    world.tick(seconds=0.5)
    first = order()
    shutil.rmtree(world.paths.state)
    world.web.pages["/2.html"] = article(2)
    world.tick()
    assert first == order() == [["Story number 3", "Story number 2", "Story number 1"]] * 2


def test_refetch_says_when_the_store_does_not_have_the_source(project):
    project.write("news", "url: feed.xml\nfulltext: true")
    assert "--shard" in project.run("refetch", "news", status=2).stderr
