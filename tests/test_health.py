"""When a source is checked, and how it is judged against its history."""

from dataclasses import replace

import pytest

from feedscrape.items import Page
from tests.pages import listing, publish, rss, story
from tests.world import DOWN


@pytest.fixture
def news(world):
    world.write("news", f"url: {publish(world.web, *range(12))}")
    world.tick()
    return world


def test_every_skips_a_source_but_not_for_the_jitter_of_cron(world):
    world.write("news", f"url: {publish(world.web, 1)}\nevery: 1h")
    hits = []
    for later in ({"minutes": 0}, {"minutes": 30}, {"minutes": 29, "seconds": 55}):
        world.tick(**later)
        hits.append(world.web.hits("/feed.xml"))
    assert hits == [1, 1, 2]


def test_validators_are_left_out_once_a_day(news):
    news.tick(hours=23)
    news.tick(hours=2)
    news.tick()
    assert [want.etag is not None for want in news.web.wants] == [False, True, False, True]


def test_a_changed_records_section_discards_the_validators(world):
    world.web.pages["/"] = listing(2, 1)
    for title in ("h2", "p"):
        world.write("news", f"url: {world.web.url()}\nrecords: {{start: .post, fields: {{title: {title}}}}}")
        world.tick()
    assert world.titles("news")[0].startswith("Summary of story 2")


def test_back_off_begins_after_the_fourth_failure_and_ends_with_success(news):
    news.web.pages["/feed.xml"] = DOWN
    for _ in range(6):
        assert news.tick(minutes=1).failed
    assert news.web.hits("/feed.xml") == 1 + 4
    assert len(news.items("news")) == 12
    publish(news.web, *range(12))
    assert not news.tick(minutes=10).failed


def test_a_problem_is_printed_when_it_starts_and_then_daily(news):
    news.web.pages["/feed.xml"] = DOWN
    assert [len(news.tick(hours=hours).problems) for hours in (1, 1, 12, 12, 1)] == [1, 0, 0, 1, 0]


def test_a_collapsed_count_degrades_until_it_recovers_or_lasts(news):
    states = []
    for numbers, days in (([1, 2], 1), (range(12), 1), ([1, 2], 1), ([1, 2], 15)):
        publish(news.web, *numbers)
        news.tick(days=days)
        states.append(news.health("news")["state"])
    assert states == ["degraded", "ok", "degraded", "ok"]
    assert len(news.items("news")) == 12


def test_a_field_that_stops_filling_degrades_and_stored_values_stay(news):
    dates = [item["date_published"] for item in news.items("news")]
    news.web.pages["/feed.xml"] = rss(*(story(number, pubDate=None) for number in range(12)))
    news.tick()
    assert "`published`" in news.problems("news")
    assert [item["date_published"] for item in news.items("news")] == dates


def test_silence_is_judged_by_the_source_s_own_pace(news):
    for number in range(12, 20):
        publish(news.web, *range(number - 11, number + 1))
        news.tick(days=2)
    news.tick(days=5)
    assert news.health("news")["state"] == "ok"
    news.tick(days=2)
    assert "nothing new since" in news.problems("news")


def test_a_permanent_redirect_is_reported_with_the_line_to_change(news):
    moved = Page("https://new.example/feed", news.web.pages["/feed.xml"].encode())
    news.web.pages["/feed.xml"] = replace(moved, moved_to=moved.url)
    news.tick()
    assert "https://new.example/feed. Commit it at records/news.yaml:1" in news.problems("news")


def test_a_feed_that_turns_into_an_error_page_keeps_its_last_good_files(news):
    before = news.files()["news.xml"]
    news.web.pages["/feed.xml"] = "<title>Maintenance</title><h1>Back soon</h1>" + listing(101, 102, 103, 104)
    assert news.tick().failed
    assert news.files()["news.xml"] == before
    assert "HTML" in news.problems("news") or "web page" in news.problems("news")


def test_a_redesign_is_healed_where_known_links_are_found_and_fails_where_not(world):
    world.write("news", f"url: {world.web.url()}\nrecords: {{start: <div class=post>}}")
    world.web.pages["/"] = listing(3, 2, 1)
    world.tick()
    ids = world.ids("news")
    world.web.pages["/"] = listing(4, 3, 2, 1, wrapper='article class="card"')
    world.tick()
    assert (world.ids("news")[1:], world.health("news")["state"]) == (ids, "degraded")
    assert "start:" in world.problems("news")
    world.web.pages["/"] = listing(14, 13, 12, 11, wrapper='article class="advert"')
    assert world.tick().failed
    assert len(world.ids("news")) == 4


def test_next_page_stops_at_max_pages_loops_and_known_items(world):
    def pages(*groups):
        for index, numbers in enumerate(groups):
            world.web.pages[f"/p{index}"] = listing(
                *numbers, more=f'<a rel="next" href="/p{(index + 1) % 4}">Older</a>'
            )

    config = f"url: {world.web.url('/p0')}\nrecords: {{start: .post, next_page: <a rel=next>, max_pages: %d}}"
    pages((8, 7), (6, 5), (4, 3), (2, 1))
    world.write("news", config % 2)
    world.tick()
    assert len(world.ids("news")) == 4
    world.write("news", config % 9)
    world.tick()
    assert (len(world.ids("news")), len(world.web.wants)) == (8, 2 + 4)
    pages((11, 10), (9, 8), (7, 6), (5, 4))
    world.tick()
    assert (len(world.new), len(world.web.wants)) == (3, 6 + 2)
    assert world.titles("news") == [f"Story number {number}" for number in range(11, 0, -1)]


def test_a_sitemap_index_is_read_through_its_parts(world):
    space = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    world.web.pages["/map"] = (
        f"<sitemapindex {space}><sitemap><loc>{world.web.url('/part')}</loc></sitemap></sitemapindex>"
    )
    world.write("news", f"url: {world.web.url('/map')}\nfulltext: true")
    for numbers in ([1], [2, 1]):
        publish(world.web, *numbers)
        urls = "".join(f"<url><loc>{world.web.url(f'/{number}.html')}</loc></url>" for number in numbers)
        world.web.pages["/part"] = f"<urlset {space}>{urls}</urlset>"
        world.tick()
    assert world.titles("news") == ["Story number 2", "Story number 1"]


def test_files_of_a_deleted_source_are_reported_and_left(news):
    (news.records / "news.yaml").unlink()
    [line] = news.tick().problems
    assert "news.xml" in line
    assert (news.output / "news.xml").exists()
    assert news.feed("index")["sources"] == {}


def test_naming_a_source_skips_its_back_off(news):
    news.web.pages["/feed.xml"] = DOWN
    for _ in range(5):
        news.tick(minutes=1)
    assert "not checked until" in news.outcome.rows[0].note
    publish(news.web, *range(12))
    assert not news.tick(minutes=1, only=["news"]).failed


def test_pages_that_were_not_read_again_still_count_as_listed(world):
    def serve(newest):
        for page in range(3):
            numbers = range(newest - 50 * page, newest - 50 * page - 50, -1)
            world.web.pages[f"/p{page}"] = listing(*numbers, more=f'<a rel="next" href="/p{page + 1}">Older</a>')

    world.write("news", f"url: {world.web.url('/p0')}\nrecords: {{start: .post, next_page: <a rel=next>}}")
    sizes = []
    for newest, hours in ((200, 1), (201, 1), (202, 24)):
        serve(newest)
        world.tick(hours=hours)
        sizes.append(len(world.ids("news")))
    assert sizes == [150, 151, 150]


def test_a_field_that_a_redesign_takes_away_stays_on_stored_items(world):
    config = "records: {start: .post, fields: {note: .note}}\nfilters: {keep: {note: summary}}"
    world.write("news", f"url: {world.web.url()}\n{config}")
    world.web.pages["/"] = listing(3, 2, 1).replace("<p>", "<p class=note>")
    world.tick()
    world.web.pages["/"] = listing(3, 2, 1, wrapper='article class="card"')
    world.tick()
    assert (len(world.ids("news")), world.health("news")["state"]) == (3, "degraded")


def test_news_is_told_on_the_run_that_changes_the_address(world, site):
    site.pages["/hook"] = "thanks"
    for path, numbers in (("/old", (2,)), ("/new", (3, 2, 1))):
        world.write(
            "news", f"url: {publish(world.web, *numbers, path=path)}\nnotify: {{webhook: '{site.url('/hook')}'}}"
        )
        world.tick()
    assert [b"story-3" in request.body for request in site.asked("/hook")] == [True]


def test_a_new_item_on_the_last_page_of_an_oldest_first_list_is_news(world):
    world.write("news", f"url: {world.web.url('/p0')}\nrecords: {{start: .post, next_page: <a rel=next>}}")
    world.web.pages["/p0"] = listing(1, 2, 3, more='<a rel="next" href="/p1">Later</a>')
    for numbers in ((4, 5), (4, 5, 6)):
        world.web.pages["/p1"] = listing(*numbers)
        world.tick(hours=25)
    assert world.new == world.ids("news")[:1] == [world.web.url("/6.html")]
