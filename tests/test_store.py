"""Stored data outlives releases, corruption and its own loss."""

import asyncio
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from feedscrape import limits
from feedscrape.project import Fatal
from feedscrape.store import database
from feedscrape.store.store import Store
from tests.pages import article, listing, publish, rss, story
from tests.world import DOWN

VERSION_1 = Path(__file__).with_name("fixtures") / "state-v1.sql"


def feeds(world):
    return {name: data for name, (data, _) in world.files().items() if not name.startswith("index")}


def version_1_sources(world):
    """What the committed fixture was crawled from."""
    world.web.pages |= {"/feed.xml": rss(story(3), story(2, pubDate=None), story(1, title="Advert"))}
    world.web.pages |= {"/3.html": article(3), "/2.html": DOWN}
    world.write("news", f"url: {world.web.url('/feed.xml')}\nfulltext: true\nfilters: {{drop: {{title: advert}}}}")
    world.write("all", "merge: [news]")


def test_a_version_1_store_opens_whole(world):
    world.paths.state.mkdir()
    with closing(sqlite3.connect(world.paths.state / "state.db")) as connection:
        connection.executescript(VERSION_1.read_text())
    with closing(Store(world.paths.state / "state.db")) as store:
        assert [event.kind for event in store.events(source="news")] == ["problem", "new"]
        assert [message.channel for message in store.outbox()] == ["webhook"]
        assert list(store.holds) == ["busy.example"]
    version_1_sources(world)
    world.web.pages["/2.html"] = article(2)
    world.tick(days=2)
    assert (world.ids("news"), world.new, world.web.hits("/3.html")) == (["story-2", "story-3"], [], 0)
    assert world.items("news")[0]["date_published"] == "2026-02-01T12:10:00+00:00"
    assert ["Full text" in item["content_html"] for item in world.items("all")] == [True, True]


def test_a_newer_store_is_refused_and_left_alone(project):
    path = project.root / ".feedscrape" / "state.db"
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    assert "newer feedscrape" in project.crawl(status=2).stderr
    assert path.read_bytes() == before


def test_a_migration_happens_whole_or_not_at_all(tmp_path, monkeypatch):
    path = tmp_path / "state.db"
    Store(path).close()
    released = database.MIGRATIONS
    monkeypatch.setattr(database, "MIGRATIONS", (*released, "DROP TABLE items; SELECT no_such_column"))
    with pytest.raises(sqlite3.OperationalError):
        Store(path)
    monkeypatch.setattr(database, "MIGRATIONS", (*released, "ALTER TABLE items ADD COLUMN later TEXT"))
    Store(path).close()
    monkeypatch.setattr(database, "MIGRATIONS", released)
    with pytest.raises(Fatal, match="format 2"):
        Store(path)


@pytest.mark.parametrize("damage", [lambda data: b"not a database" * 99, lambda data: data[:9000] + b"\xff" * 30000])
def test_a_corrupt_store_is_set_aside_and_the_feeds_carry_on(world, damage):
    version_1_sources(world)
    world.tick()
    before, path = feeds(world), world.paths.state / "state.db"
    path.write_bytes(damaged := damage(path.read_bytes()))
    assert any("set aside" in line for line in world.tick().problems)
    assert [aside.read_bytes() for aside in world.paths.state.glob("state.db.corrupt-*[0-9]")] == [damaged]
    assert feeds(world) == before


@pytest.mark.parametrize("column", ["data", "html"])
def test_a_garbled_item_sets_the_store_aside_and_the_next_run_restores_it(project, site, column):
    publish(site, 1)
    project.write("news", f"url: {site.url('/feed.xml')}\nfulltext: true")
    project.crawl()
    with closing(sqlite3.connect(project.root / ".feedscrape" / "state.db")) as connection, connection:
        connection.execute(f"UPDATE items SET {column} = CAST(x'ff' AS TEXT)")
    publish(site, 2, 1)
    assert "set aside" in project.crawl(status=2).stderr
    project.crawl()
    assert ["Full text" in item["content_html"] for item in project.items("news")] == [True, True]


@pytest.mark.parametrize("options", ["{}", "{clean: true, formats: [json, atom]}", "{max_items: 2}", "{private: true}"])
def test_without_a_store_the_published_feeds_restore_it(world, options):
    def serve(*numbers):
        publish(world.web, *numbers)
        world.web.pages["/feed.xml"] = rss(*(story(n, pubDate=None, description=None) for n in numbers))
        world.web.pages["/"] = listing(*numbers)

    world.write("_defaults", f"output: {options}")
    world.write("news", f"url: {world.web.url('/feed.xml')}\nfulltext: true")
    world.write("page", f"url: {world.web.url()}")
    world.write("all", "merge: [news, page]")
    for numbers in ((3, 2, 1), (5, 4, 3, 2)):
        serve(*numbers)
        world.tick()
    before = feeds(world)
    shutil.rmtree(world.paths.state)
    world.web.wants.clear()
    world.tick(days=1)
    assert feeds(world) == before
    assert (world.new, [want.url for want in world.web.wants if want.purpose == "article"]) == ([], [])
    shutil.rmtree(world.paths.state)
    serve(6, 5, 4, 3)
    world.tick(days=1)
    assert sorted(world.new) == [world.web.url("/6.html"), "story-6"]


def test_after_a_restore_only_truly_new_items_are_announced(world, site):
    site.pages["/hook"] = "thanks"
    world.write("news", f"url: {publish(world.web, 2, 1)}\nnotify: {{webhook: '{site.url('/hook')}'}}")
    world.tick()
    shutil.rmtree(world.paths.state)
    publish(world.web, 3, 2, 1)
    world.tick()
    assert [b"story-3" in request.body for request in site.asked("/hook")] == [True]


def test_a_store_that_is_behind_the_published_feed_catches_up(world, tmp_path):
    world.write("news", f"url: {publish(world.web, 1)}")
    world.tick()
    shutil.copytree(world.paths.state, tmp_path / "backup")
    publish(world.web, 2)
    world.tick()
    shutil.copytree(tmp_path / "backup", world.paths.state, dirs_exist_ok=True)
    publish(world.web, 3)
    world.tick()
    assert (world.ids("news"), world.new) == (["story-3", "story-2", "story-1"], ["story-3"])


def test_the_event_log_is_bounded_and_routine_events_push_out_no_breakage():
    store, now = Store(), datetime.now(UTC)
    store.add_event(now, "news", "broke", "failed")
    for number in range(limits.EVENTS + 50):
        store.add_event(now, "news", "new", str(number))
    store.trim_events()
    events = store.events()
    assert (len(events), events[0].text, events[-1].kind) == (limits.EVENTS + 1, str(limits.EVENTS + 49), "broke")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("dated", [True, False])
def test_entries_that_a_feed_had_no_room_for_do_not_return_as_new(world, site, order, dated):
    def serve(newest):
        stories = [story(number, **{} if dated else {"pubDate": None}) for number in range(1, newest + 1)]
        world.web.pages["/feed.xml"] = rss(story(0, pubDate=None, title="Pinned"), *stories[::order])

    site.pages["/hook"] = "thanks"
    config = f"output: {{max_items: 2}}\nnotify: {{webhook: '{site.url('/hook')}'}}"
    world.write("news", f"url: {world.web.url('/feed.xml')}\n{config}")
    for newest in (3, 4, 5):
        serve(newest)
        world.tick()
    ids, notified = world.ids("news"), site.hits("/hook")
    shutil.rmtree(world.paths.state)
    world.tick()
    assert (world.ids("news"), site.hits("/hook")) == (ids, notified)
    shutil.rmtree(world.paths.state)
    serve(6)
    world.tick()
    assert (world.new, site.hits("/hook")) == (["story-6"], notified + 1)


def test_an_outage_between_two_lost_stores_brings_nothing_back_and_hides_no_news(world, site):
    def undated(*numbers):
        return rss(*(story(number, pubDate=None) for number in numbers))

    site.pages["/hook"] = "thanks"
    config = f"output: {{max_items: 3}}\nnotify: {{webhook: '{site.url('/hook')}'}}"
    world.write("news", f"url: {world.web.url('/feed.xml')}\n{config}")
    for page in (undated(6, 5, 4, 3, 2, 1), DOWN, undated(6, 5, 4, 3, 2, 1)):
        world.web.pages["/feed.xml"] = page
        world.tick()
        assert (world.ids("news"), site.hits("/hook")) == (["story-6", "story-5", "story-4"], 0)
        shutil.rmtree(world.paths.state)
    world.web.pages["/feed.xml"] = undated(7)
    world.tick()
    assert site.hits("/hook") == 1


def test_of_the_transactions_that_share_a_commit_only_the_failing_one_is_undone(tmp_path):
    async def write(store, key):
        async with store.shared_transaction():
            store.save_note(key, "written")
            if key == "failing":
                raise TimeoutError

    async def fail_alone(store):
        with store.transaction():
            store.save_note("alone", "written")
            raise TimeoutError

    async def together(store):
        work = write(store, "first"), write(store, "failing"), write(store, "third"), fail_alone(store)
        await asyncio.gather(*work, write(store, "last"), return_exceptions=True)

    with closing(Store(tmp_path / "state.db")) as store:
        asyncio.run(together(store))
    with closing(Store(tmp_path / "state.db")) as store:
        kept = [key for key in ("first", "failing", "third", "alone", "last") if store.note(key)]
    assert kept == ["first", "third", "last"]
