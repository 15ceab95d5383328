import json
import shutil

import pytest

from tests.pages import publish, rss, story
from tests.world import DOWN


@pytest.fixture
def merged(world):
    world.write("harbour", f"url: {publish(world.web, 3, 1, path='/a')}\nfulltext: true")
    world.write("ferries", f"url: {world.web.url('/b')}")
    world.web.pages["/b"] = rss(
        story(4, guid="story-1", title="Story number 1"), story(3, guid="other", link="/3.html?utm_source=b")
    )
    world.write("all", "merge: [ferries, harbour]")
    world.tick()
    return world


def links(world):
    return [item["url"].rpartition("/")[2] for item in world.items("all")]


def test_each_article_appears_once_by_link_and_never_by_title_or_id(merged):
    assert links(merged) == ["4.html", "3.html", "1.html"]
    assert len(set(merged.ids("all"))) == 3
    assert "Full text 3" in merged.items("all")[1]["content_html"]


def test_a_member_that_is_down_still_gives_its_stored_items(merged):
    ids = merged.ids("all")
    merged.web.pages["/b"] = DOWN
    publish(merged.web, 5, 3, 1, path="/a")
    merged.tick()
    assert merged.ids("all")[1:] == ids
    assert links(merged)[0] == "5.html"
    assert merged.health("all")["state"] == "degraded"
    assert "ferries" in merged.problems("all")


def test_a_member_whose_config_breaks_keeps_its_items_in_the_merge(merged):
    ids = merged.ids("all")
    merged.write("ferries", "url: [")
    merged.tick()
    assert merged.ids("all") == ids


def test_a_merge_has_its_own_filters_and_follows_its_members(merged):
    ids = merged.ids("all")
    merged.write("all", "merge: [ferries, harbour]\nfilters: {drop: {link: 4.html}}")
    merged.write("harbour", f"url: {merged.web.url('/a')}\nfilters: {{drop: {{text: story}}}}")
    merged.tick(only=["harbour"])
    assert merged.ids("all") == [ids[1]]
    assert len(merged.items("ferries")) == 2


def test_a_merge_of_a_private_source_is_private(world):
    world.write("paid", f"url: {publish(world.web, 1)}\noutput: {{private: true}}")
    world.write("all", "merge: [paid]")
    world.tick()
    public = [path for path in world.output.iterdir() if len(path.stem) < 32]
    assert {path.stem for path in public} == {"index"}
    assert not any("Story number" in path.read_text() for path in public)
    assert len(list(world.output.glob("all-*.xml"))) == 1


def test_a_merge_turns_private_with_its_member_and_stays_so_when_that_cannot_be_loaded(world):
    def public():
        return {path.stem for path in world.output.iterdir() if len(path.stem) < 32}

    world.env["TOKEN"] = "s3cr3t7t0k3n9"
    world.write("paid", f"url: {publish(world.web, 1)}?key=${{TOKEN}}")
    world.write("free", f"url: {publish(world.web, 2, path='/free')}")
    world.write("all", "merge: [paid, free]")
    world.tick()
    assert public() == {"all", "free", "index", "paid"}
    world.write("paid", f"url: {world.web.url('/feed.xml')}?key=${{TOKEN}}\noutput: {{private: true}}")
    world.tick()
    assert public() == {"free", "index"}
    del world.env["TOKEN"]
    world.write("all", "merge: [paid, free]\ntitle: Both")
    for _ in range(2):
        world.tick()
        assert public() == {"free", "index"}
        assert "Story number 1" not in (world.output / "index.html").read_text()
        shutil.rmtree(world.paths.state)


def test_a_merge_announces_only_what_is_news_in_its_member(world, site):
    site.pages["/hook"] = "thanks"
    world.write("all", f"merge: [news]\nnotify: {{webhook: '{site.url('/hook')}'}}")
    for most, numbers in ((2, (4, 3, 2, 1)), (4, (4, 3, 2, 1)), (5, (5, 4, 3, 2, 1))):
        world.write("news", f"url: {publish(world.web, *numbers)}\noutput: {{max_items: {most}}}")
        world.tick()
    assert [b"story-5" in request.body for request in site.asked("/hook")] == [True]


def test_a_merge_of_nothing_but_a_draft_says_so(world):
    world.write("later", f"url: {publish(world.web, 1)}\ndraft: true")
    world.write("all", "merge: [later]")
    assert world.tick().failed
    assert "draft" in world.problems("all")


def test_without_a_store_a_merge_keeps_the_items_of_a_member_that_cannot_be_restored(merged):
    merged.write("ferries", f"url: {merged.web.url('/b')}\noutput: {{formats: rss}}")
    merged.tick()
    ids = merged.ids("all")
    shutil.rmtree(merged.paths.state)
    merged.web.pages["/b"] = DOWN
    merged.tick()
    assert merged.ids("all") == ids


def test_a_removed_private_member_leaves_even_if_no_other_can_be_read(world):
    world.write("paid", f"url: {publish(world.web, 1)}\noutput: {{private: true}}")
    world.write("later", f"url: {publish(world.web, 2, path='/later')}\ndraft: true")
    for members in ("paid, later", "later"):
        world.write("all", f"merge: [{members}]")
        world.tick()
    assert world.items("all") == []


def test_a_change_of_members_announces_that_runs_news_and_no_backlog(world, site):
    site.pages["/hook"] = "thanks"
    for number, members in enumerate(("a", "a", "a, b"), start=1):
        world.write("a", f"url: {publish(world.web, number, path='/a')}")
        world.write("b", f"url: {publish(world.web, 10 + min(number, 2), path='/b')}")
        world.write("all", f"merge: [{members}]\nnotify: {{webhook: '{site.url('/hook')}'}}")
        world.tick()
    assert [json.loads(request.body)["item"]["id"] for request in site.requests] == ["a:story-2", "a:story-3"]
