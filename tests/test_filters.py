import pytest

from feedscrape.markup.patterns import compile_pattern
from tests.pages import article, publish, rss, story
from tests.world import DOWN


@pytest.mark.parametrize(
    ("value", "text", "matches"),
    [
        ("art", "Modern ART, today", True),
        ("art", "a party", False),
        ("night  ferry", "The Night Ferry returns", True),
        ("C++", "Why C++?", True),
        ("straße", "STRASSE", True),
        ("café", "cafe\u0301 open", True),
        ("it's", "It’s here", True),
        ("港", "新しい港湾の話", True),
        ("iPhone", "新しいiPhoneの話", True),
        ("कम", "कमी", False),
        ("/^sponsored\\b/i", "Sponsored: rope", True),
        ("/^sponsored\\b/", "Sponsored: rope", False),
        ("/sport/results", "https://a.example/sport/results/1", True),
    ],
)
def test_values_match_whole_words_in_any_case(value, text, matches):
    assert compile_pattern(value)(text) is matches


@pytest.mark.parametrize(
    ("filters", "kept"),
    [
        ("{keep: [{text: [ferry, bridge]}]}", [3, 1]),
        ("{keep: {text: ferry}, drop: {author: desk}}", [1]),
        ("{drop: {title: story, categories: sport}}", [3, 1]),
        ("{drop: {text: hidden}}", [3, 2, 1]),
        ("{keep: {link: '/[12]\\.html/'}}", [2, 1]),
        ("{drop: {older_than: 30d}}", [3, 2]),
    ],
)
def test_filters_choose_items(world, filters, kept):
    world.web.pages["/feed"] = rss(
        story(3, title="The ferry", author="Night desk"),
        story(2, category="Sport", description='<a href="/hidden">Results</a>'),
        story(1, description="A <b>ferry</b>", pubDate="1 Dec 2025"),
    )
    world.write("news", f"url: {world.web.url('/feed')}\nfilters: {filters}")
    world.tick()
    assert world.ids("news") == [f"story-{number}" for number in kept]


def test_a_keep_verdict_waits_for_the_full_text(world):
    world.write("news", f"url: {publish(world.web, 2, 1)}\nfulltext: true\nfilters: {{keep: {{text: lighthouse}}}}")
    world.web.pages["/2.html"] = DOWN
    world.tick()
    assert world.ids("news") == []
    world.web.pages["/2.html"] = article(2, "<p>The lighthouse is open to visitors again, from Easter onwards.</p>")
    world.tick()
    assert world.ids("news") == ["story-2"]


def test_a_changed_config_applies_to_stored_items_and_loses_none(world):
    config = f"url: {publish(world.web, 2, 1)}\nevery: 1d\n"
    for filters, expected in (("", 2), ("filters: {drop: {title: number 1}}", 1), ("", 2)):
        world.write("news", config + filters)
        world.tick()
        assert len(world.ids("news")) == expected
    assert world.web.hits("/feed.xml") == 1


def test_items_age_out_while_the_source_is_unchanged(world):
    world.write("news", f"url: {publish(world.web, 1)}\nfilters: {{drop: {{older_than: 30d}}}}")
    world.tick()
    assert world.ids("news") == ["story-1"]
    world.tick(days=10)
    assert world.ids("news") == []


def test_overrides_are_never_filtered_or_replaced(world):
    world.write(
        "news",
        f"""
        url: {publish(world.web, 3, 2, 1)}
        fulltext: true
        timezone: Asia/Shanghai
        filters: {{drop: {{title: number 1}}}}
        overrides:
          http://harbour.example/1.html?utm_source=x: {{title: A better title, published: 2026-01-20}}
          story-2: {{hide: true}}
          story-3: {{content: <p>Mine.</p>}}
        """,
    )
    world.tick()
    first, second = world.items("news")
    assert (first["title"], first["date_published"]) == ("A better title", "2026-01-20T00:00:00+08:00")
    assert second["content_html"] == "<p>Mine.</p>"
    assert world.web.hits("/2.html") == 0


def test_a_runaway_expression_fails_its_source_alone(world):
    world.web.pages["/slow"] = rss(story(1, title="a" * 60 + "!"))
    world.write("slow", f"url: {world.web.url('/slow')}\nfilters: {{drop: {{title: '/^(a|aa)+$/'}}}}")
    world.write("news", f"url: {publish(world.web, 1)}")
    assert world.tick().failed
    assert "records/slow.yaml:2" in world.problems("slow")
    assert world.ids("news") == ["story-1"]
