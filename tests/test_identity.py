"""An item keeps one id, and one date, for life."""

import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedscrape.items import Entry
from feedscrape.store.identity import new_id, recognise, sightings
from feedscrape.store.state import StoredItem
from tests.pages import article, listing, rss, story

BARE = {"guid": None, "pubDate": None}


@pytest.fixture
def serve(world):
    """Serve a page as the source `news`, run, and give the feed's ids."""
    world.write("news", f"url: {world.web.url('/news')}")

    def run(page, **later):
        world.web.pages["/news"] = page
        world.tick(**later)
        return world.ids("news")

    return run


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param({"guid": None}, {"guid": None, "title": "Edited"}, id="edited title"),
        pytest.param({}, {"guid": "x{}"}, id="every guid changes"),
        pytest.param({"pubDate": None}, {"pubDate": None, "guid": "x{}", "title": "Edited {}"}, id="guid and title"),
        pytest.param({}, {"link": "/renamed-{}", "title": "Edited {}"}, id="link and title change, guid stays"),
        pytest.param(BARE, BARE | {"link": "/{}.html?utm_source=x", "title": "Edited {}"}, id="tracking parameter"),
        pytest.param(BARE | {"link": "http://a.example/{}"}, BARE | {"link": "https://a.example/{}"}, id="https"),
        pytest.param({"guid": None}, {"guid": None, "link": "https://moved.example/{}"}, id="the site moves"),
        pytest.param({"guid": "same"}, {"guid": "same", "title": "Edited {}"}, id="one guid for all"),
        pytest.param({"link": "/"}, {"link": "/", "title": "Edited {}"}, id="one link for all"),
        pytest.param({"link": "/"}, {"link": "/", "guid": "x{}"}, id="one link for all, and new guids"),
        pytest.param(
            {"link": None, "guid": None}, {"link": None, "guid": None, "description": "Edited"}, id="no guid or link"
        ),
    ],
)
def test_an_edit_makes_no_new_item(world, serve, before, after):
    def feed(changes):
        return rss(*(story(n, **{key: text and text.format(n) for key, text in changes.items()}) for n in (3, 2, 1)))

    ids = serve(feed(before))
    assert len(set(ids)) == 3
    assert serve(feed(after)) == ids
    assert world.new == []
    assert world.titles("news")[0] == after.get("title", "Story number 3").format(3)


def test_a_list_that_gains_a_record_at_the_top_gains_one_item(world, serve):
    ids = serve(listing(3, 2, 1))
    assert serve(listing(4, 3, 2, 1)) == [world.web.url("/4.html"), *ids]
    assert world.new == [world.web.url("/4.html")]


def test_ids_that_are_positions_do_not_overwrite_items(world, serve):
    def feed(*numbers):
        return rss(*(story(number, guid=position, pubDate=None) for position, number in enumerate(numbers)))

    serve(feed(2, 1))
    serve(feed(3, 2))
    assert len(set(serve(feed(5, 4)))) == 5
    assert world.titles("news") == [f"Story number {number}" for number in (5, 4, 3, 2, 1)]


def test_a_standing_link_with_a_new_id_and_date_is_a_new_item(serve):
    serve(rss(story(1, link="/forecast")))
    assert serve(rss(story(2, link="/forecast"))) == ["story-2", "story-1"]


def test_entries_that_share_a_link_do_not_get_that_page_as_their_text(world):
    world.web.pages |= {"/news": rss(story(2, link="/1.html"), story(1)), "/1.html": article(1)}
    world.write("news", f"url: {world.web.url('/news')}\nfulltext: true")
    world.tick()
    assert [item["content_html"] for item in world.items("news")] == ["Summary of story 2.", "Summary of story 1."]
    assert world.web.hits("/1.html") == 0


@pytest.mark.parametrize("date", [None, "3 hours ago"])
def test_the_first_date_stays(world, serve, date):
    serve(rss(story(1, pubDate=date)))
    first = world.items("news")[0]["date_published"]
    serve(rss(story(1, pubDate=date, title="Edited")), hours=5)
    assert (world.titles("news"), world.items("news")[0]["date_published"]) == (["Edited"], first)


def test_a_date_ahead_of_the_clock_sorts_as_first_seen(serve):
    future = story(1, pubDate="Tue, 01 Jan 2030 00:00:00 GMT")
    serve(rss(future))
    assert serve(rss(future, story(2, pubDate=None))) == ["story-2", "story-1"]


def test_ties_keep_the_order_of_the_source(serve):
    assert serve(rss(*(story(n, pubDate="5 Jan 2026") for n in (2, 7, 1)))) == ["story-2", "story-7", "story-1"]


def test_history_forgets_only_what_has_left_and_nothing_comes_back_as_new(world, serve):
    world.write("news", f"url: {world.web.url('/news')}\nhistory: 60d")
    serve(rss(story(2), story(1)))
    assert serve(rss(story(2))) == ["story-2", "story-1"]
    assert serve(rss(story(2)), days=90) == ["story-2"]
    assert serve(rss(story(2), story(1))) == ["story-2", "story-1"]
    assert world.new == []


def test_the_feed_holds_a_hundred_items_or_all_that_are_listed(serve):
    assert len(serve(rss(*map(story, range(150))))) == 150
    assert serve(rss(*map(story, range(140, 160)))) == [f"story-{n}" for n in range(159, 59, -1)]


def test_several_addresses_give_each_item_once_and_one_may_fail(world):
    world.web.pages |= {"/a": rss(story(2), story(1, guid="1")), "/b": rss(story(3, guid="1"), story(2))}
    world.write("news", f"url: [{world.web.url('/a')}, {world.web.url('/b')}, {world.web.url('/c')}]")
    world.tick()
    assert world.titles("news") == ["Story number 3", "Story number 2", "Story number 1"]
    assert world.health("news")["state"] == "degraded"
    assert "/c" in world.problems("news")


def test_local_items_have_the_same_ids_wherever_the_project_is(world, tmp_path):
    world.write("site/feed.xml", rss(story(1, guid=None, link="1.html")))
    world.write("news", "url: site/feed.xml")
    world.crawl()
    assert world.ids("news") == ["site/1.html"]
    moved = shutil.copytree(world.root, tmp_path / "moved")
    world.output = moved / "output"
    world.crawl(cwd=moved)
    assert world.ids("news") == ["site/1.html"]


few = st.sampled_from([None, "a", "b", "c"])
entries = st.lists(st.builds(Entry, id=few, link=few, title=few, summary=few), max_size=8)


@given(entries, st.randoms())
@settings(deadline=None)
def test_any_listing_is_recognised_in_any_order(listed, random):
    stored, taken = [], set()
    for seen in sightings(listed):
        item_id = new_id(seen, taken.__contains__)
        assert item_id not in taken
        taken.add(item_id)
        stored.append(StoredItem("news", item_id, seen.entry, seen.marks, None, 0, "here", True, seen.shared_link))
    again = sightings(random.sample([item.entry for item in stored], len(stored)))
    recognise(again, stored, "here", renumbers=False)
    assert all(seen.item.entry is seen.entry for seen in again)


@pytest.mark.parametrize("change", ["date_format: '%d/%m/%Y'", "timezone: Europe/Berlin", "settled by a new record"])
def test_records_without_links_survive_a_new_reading_of_their_dates(world, change):
    def notices(*dates):
        return "".join(f"<div class=n><h2>Notice {date[:2]}</h2><time>{date}</time></div>" for date in dates)

    dates = ["20 Dec 2025 10:00", "19 Dec 2025 10:00"] if "zone" in change else ["03/04/2025", "02/04/2025"]
    config = f"url: {world.web.url()}\nrecords: {{start: .n, fields: {{title: h2, published: time}}}}\n"
    world.web.pages["/"] = notices(*dates)
    world.write("news", config)
    world.tick()
    ids = world.ids("news")
    if ":" in change:
        world.write("news", config + change)
    else:
        world.web.pages["/"] = notices("13/04/2025", *dates)
    world.tick()
    assert [item_id for item_id in world.ids("news") if item_id not in world.new] == ids
    assert len(world.new) == (":" not in change)


def test_one_empty_answer_expires_nothing(world, serve):
    world.write("news", f"url: {world.web.url('/news')}\nhistory: 1d")
    assert serve(rss(story(1))) == serve(rss()) == ["story-1"]
