"""Secrets stay out of what we write."""

import shutil

import pytest

from tests.pages import listing, publish, rss, story
from tests.server import Reply, redirect

TOKEN = "s3cr3t7t0k3n9"


def test_no_secret_reaches_the_log_the_store_s_events_or_any_file(project, site):
    site.pages |= {"/list": listing(2, 1), "/down": Reply(status=500), "/old": redirect(f"/list?key={TOKEN}", 301)}
    project.write("list", f"url: {site.url('/list')}?key=${{TOKEN}}\nhttp: {{headers: {{Cookie: 'id=${{TOKEN}}'}}}}")
    project.write("down", f"url: {site.url('/down')}?key=${{TOKEN}}")
    project.write("moved", "url: ${WHOLE}")
    project.write("login", f"url: http://me:{TOKEN}@{site.address}/list")
    project.write("typo", "url: ftp://${TOKEN}/\nnotify: {webhook: '${TOKEN}'}")
    environment = {"TOKEN": TOKEN, "WHOLE": site.url(f"/old?key={TOKEN}")}
    run = project.crawl("-L", "DEBUG", "-O", "output/new.json", env=environment, status=1)
    assert TOKEN in site.asked("/down")[0].path
    assert [len(project.items(name)) for name in ("list", "moved", "login")] == [2, 2, 2]
    written = [run.stdout, run.stderr, project.run("events", env=environment).stdout]
    assert not [text for text in written + [path.read_text() for path in project.output.iterdir()] if TOKEN in text]
    assert "${TOKEN}" in project.problems("down")


@pytest.mark.parametrize("value", ["my hushed pass!", "pässhushed|=a'b@c", "a%2Bhushed+b"])
def test_a_secret_is_hidden_however_its_address_is_escaped(project, site, value):
    site.pages["/list"] = listing(2, 1)
    project.write("list", f"url: {site.url('/list')}?key=${{TOKEN}}")
    log = project.crawl("-L", "DEBUG", env={"TOKEN": value}).stderr
    assert "/list?key=${TOKEN}" in log
    project.run("snapshot", "list", env={"TOKEN": value})
    saved = [path.read_text() for path in (project.records / "snapshots").rglob("*.json")]
    assert saved and not [text for text in (log, *saved) if "hushed" in text]


def test_a_source_whose_items_repeat_its_token_is_published_only_as_private(world):
    world.env["TOKEN"] = TOKEN
    world.web.pages["/pod"] = rss(story(1, link=f"/1.html?auth={TOKEN}"))
    world.write("paid", f"url: {world.web.url('/pod')}?auth=${{TOKEN}}")
    for _ in range(2):
        world.tick()
        assert {len(path.stem) for path in world.output.iterdir() if TOKEN in path.read_text()} == {len("paid-") + 32}
        assert "private: true" in world.problems("paid")
    private = next(world.output.glob("paid-*.xml")).stem
    assert not any(private in path.read_text() for path in world.output.glob("index.*"))


def test_a_private_feed_has_one_address_for_life_and_no_mention_in_the_index(world):
    config = f"url: {publish(world.web, 1)}\n"
    world.write("diary", config)
    world.tick()
    world.write("diary", config + "output: {private: true}")
    world.tick()
    names = sorted(path.name for path in world.output.glob("diary*"))
    assert [len(name) for name in names] == [len("diary-.json") + 32, len("diary-.xml") + 32]
    assert names[1] in world.outcome.rows[0].file
    shutil.rmtree(world.paths.state)
    world.tick()
    assert sorted(path.name for path in world.output.glob("diary*")) == names
    for _ in range(2):
        assert not any("diary" in path.read_text() for path in world.output.glob("index.*"))
        world.write("diary", "url: [")
        world.tick()


@pytest.mark.parametrize("store_lost", [False, True])
def test_items_that_repeat_a_token_stay_private_after_it_has_left_the_config(world, store_lost):
    world.env["TOKEN"] = TOKEN
    world.web.pages["/pod"] = rss(story(1, link=f"/1.html?auth={TOKEN}"))
    world.write("paid", f"url: {world.web.url('/pod')}?auth=${{TOKEN}}\noutput: {{private: true}}")
    world.tick()
    if store_lost:
        shutil.rmtree(world.paths.state)
    world.write("paid", f"url: {publish(world.web, 2)}")
    world.tick()
    assert {len(path.stem) for path in world.output.iterdir() if TOKEN in path.read_text()} == {len("paid-") + 32}


def test_a_private_feed_with_no_secret_in_it_can_be_made_public_even_without_its_store(world):
    world.env["TOKEN"] = TOKEN
    config = f"url: {publish(world.web, 1)}?auth=${{TOKEN}}\n"
    world.write("diary", config + "output: {private: true}")
    world.tick()
    shutil.rmtree(world.paths.state)
    world.write("diary", config)
    world.tick()
    assert sorted(path.name for path in world.output.glob("diary*")) == ["diary.json", "diary.xml"]


def test_a_secret_that_has_left_the_config_is_still_kept_out_of_sight(world, site):
    def assert_hidden():
        public = [path.read_text() for path in world.output.iterdir() if len(path.stem) < 32]
        assert "0ld7t0k3n9x8" not in "".join(
            [*public, *world.outcome.problems, *(r.body.decode() for r in site.requests)]
        )

    site.pages["/hook"] = "thanks"
    world.env["TOKEN"] = "0ld7t0k3n9x8"
    config = f"fulltext: true\nnotify: {{webhook: '{site.url('/hook')}'}}\nurl: {publish(world.web, 1)}"
    world.write("paid", config + "?key=${TOKEN}")
    world.tick()
    world.web.pages["/feed.xml"] = rss(story(2, link="/gone.html?key=0ld7t0k3n9x8"))
    world.tick()
    publish(world.web, 3)
    for more in ("", "", "", "\noutput: {max_items: 1}", ""):
        world.write("paid", config + more)
        world.tick()
        assert_hidden()
    assert [b"gone.html?key=${TOKEN}" in request.body for request in site.requests] == [True]
