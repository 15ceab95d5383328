import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import etree

from feedscrape.exporters.jsonfeed import read_items
from feedscrape.exporters.preparing import prepare
from feedscrape.exporters.render import render
from feedscrape.items import Channel, Enclosure, Feed, Item, Page
from feedscrape.markup.dates import DateContext
from feedscrape.readers.feeds import read_feed
from tests.feed_checks import ATOM, FORMATS, check_output

WHEN = datetime(2024, 3, 3, 8, 57, tzinfo=ZoneInfo("Europe/Berlin"))
SITE = "https://harbour.example"
BARE = Item("17", "harbour", None, None, WHEN)
FULL = Item(
    id=f"{SITE}/ferry",
    source="harbour",
    title="Using <dialog> & more",
    link=f"{SITE}/ferry",
    published=WHEN,
    summary="A <b>short</b> one",
    content='<p>The whole story ]]></p><img src="/boat.jpg" alt="Boat"><script>alert(1)</script>',
    author="Ann Lee",
    contributors=["Bo"],
    image=f"{SITE}/lead.jpg",
    categories=["Boats"],
    enclosures=[Enclosure(f"{SITE}/ferry.mp3", None, 1234)],
    fields={"price": "12"},
    extensions=["<itunes:duration>90</itunes:duration>"],
    method="rule",
    rule="records/rules/harbour.example.txt",
    restore={"own": ["17"]},
)


def feed(*items, **options):
    return Feed("harbour", options.pop("channel", Channel("Harbour", link=SITE)), list(items), **options)


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_carries_every_field_in_order(name):
    data = check_output(feed(FULL, BARE))[name]
    entry, _ = read_feed(Page(SITE, data), DateContext(WHEN)).entries
    assert (entry.id, entry.title, entry.link, entry.published) == (FULL.id, FULL.title, FULL.link, WHEN)
    assert (entry.author, entry.categories, entry.image) == ("Ann Lee", ["Boats"], FULL.image)
    assert entry.enclosures == [Enclosure(f"{SITE}/ferry.mp3", "audio/mpeg", 1234)]
    assert entry.content == (
        "<!-- feedscrape: rule records/rules/harbour.example.txt -->"
        f'<p>The whole story ]]&gt;</p><img src="{SITE}/boat.jpg" alt="Boat">'
    )
    assert b"<itunes:duration>90</itunes:duration>" in data


def test_json_extension_keys():
    [item] = json.loads(render(feed(FULL), ["json"])["json"])["items"]
    assert item["summary"] == "A short one"
    assert item["_feedscrape"] == {
        "status": "done",
        "final_url": None,
        "method": "rule",
        "rule": FULL.rule,
        "restore": {"own": ["17"]},
        "fields": {"price": "12", "contributors": ["Bo"]},
        "summary_html": FULL.summary,
        "extensions": FULL.extensions,
    }


def test_a_published_json_feed_gives_its_items_back():
    assert read_items(render(feed(FULL), ["json"])["json"], "harbour")[1] == [prepare(FULL)]


@pytest.mark.parametrize("data", [b"", b"[]", b'{"title": "x", "items": [{"id": "1"}]}'])
def test_other_json_restores_nothing(data):
    with pytest.raises(ValueError, match="feedscrape wrote"):
        read_items(data, "harbour")


@pytest.mark.parametrize("items", [(), (BARE,)])
def test_required_elements_are_there_when_the_source_gave_none(items):
    files = check_output(feed(*items, channel=Channel()))
    assert etree.fromstring(files["rss"]).findtext("channel/title") == "harbour"


def test_the_feeds_date_is_its_newest_items():
    files = render(feed(replace(BARE, updated=datetime(2025, 1, 1, tzinfo=UTC)), FULL), FORMATS)
    assert b"<lastBuildDate>Wed, 01 Jan 2025 00:00:00 +0000<" in files["rss"]
    assert etree.fromstring(files["atom"]).findtext(f"{ATOM}updated") == "2025-01-01T00:00:00+00:00"


def test_ids():
    files = render(feed(FULL, BARE, replace(BARE, source="other")), FORMATS)
    assert etree.fromstring(files["rss"]).xpath("//guid/@isPermaLink") == ["true", "false", "false"]
    first, second, third = (node.text for node in etree.fromstring(files["atom"]).iterfind(f"{ATOM}entry/{ATOM}id"))
    # Pinned: were it to change, readers would show every such entry again.
    assert (first, second) == (FULL.id, "urn:uuid:83430169-1fb2-5b0b-a5e4-0472072b56a6")
    assert third != second


def test_self_links_come_only_from_the_feeds_addresses():
    addresses = {name: f"https://me.example/harbour.{name}" for name in FORMATS}
    for name, data in check_output(feed(FULL, addresses=addresses)).items():
        assert data.count(b"me.example") == data.count(addresses[name].encode()) == 1
    assert not any(b'"self"' in data or b"feed_url" in data for data in render(feed(FULL), FORMATS).values())


def test_summary_stands_in_for_missing_content():
    assert prepare(replace(BARE, summary="Short", content="<script>x</script>")).content == "Short"


def test_a_rules_name_cannot_leave_its_comment():
    content = prepare(replace(FULL, rule="x---><script>--!>")).content
    assert (content.count("--"), "<script" in content) == (2, False)


def test_no_password_or_unsafe_scheme_is_published():
    secret = "https://ann:hunter2@harbour.example/a"
    item = replace(
        FULL,
        id=secret,
        link=secret,
        final_url=secret,
        image="javascript:alert(1)",
        enclosures=[Enclosure(secret), Enclosure("file:///etc/passwd")],
        extensions=[
            f'<itunes:image href="{secret}" onload="alert(1)"/><media:player url="javascript:alert(1)"/>',
            "<itunes:summary>&lt;script&gt;alert(1)&lt;/script&gt;Safe</itunes:summary>",
            '<media:text><script xmlns="http://www.w3.org/1999/xhtml">alert(1)</script></media:text>',
            "<itunes:new-feed-url>https://original.example/</itunes:new-feed-url>",
        ],
    )
    for data in check_output(feed(item, channel=Channel(link=secret, image=secret))).values():
        assert not [word for word in (b"hunter2", b"alert", b"passwd", b"original") if word in data]
        assert b"<itunes:summary>Safe<" in data


def test_images_can_be_left_out_everywhere():
    cover = [f'<itunes:image href="{SITE}/c.jpg"/>', f'<media:group><media:content url="{SITE}/c.jpg"/></media:group>']
    item = replace(FULL, enclosures=[Enclosure(f"{SITE}/e.jpg"), *FULL.enclosures], extensions=cover)
    for data in check_output(
        feed(item, channel=Channel(image=f"{SITE}/c.jpg", extensions=cover), images=False)
    ).values():
        assert (b".jpg" in data, b".mp3" in data) == (False, True)


def test_rss_keeps_further_enclosures_as_media_and_the_recording_first():
    item = replace(BARE, enclosures=[Enclosure(f"{SITE}/e.jpg"), Enclosure(f"{SITE}/e.m4a")])
    root = etree.fromstring(check_output(feed(item))["rss"])
    assert root.xpath("//item/*[@url]/@type") == ["audio/mp4", "image/jpeg"]
    assert root.xpath("//enclosure/@type") == ["audio/mp4"]


TEXT = st.lists(
    st.sampled_from(["\x03", "\x10", "\ud800", "\ufffe", "\r", "\xa0", "\x85", "<b>", "&", "]]>", "-", " ", f"{SITE}/"])
    | st.text(max_size=3),
    max_size=5,
).map("".join)


@settings(deadline=None)
@given(TEXT, TEXT, st.booleans())
@example("  ", "\ufeff", False)
def test_any_text_in_any_field_gives_valid_feeds_that_restore(one, other, clean):
    item = replace(
        FULL,
        **dict.fromkeys(("id", "title", "summary", "image", "rule"), one),
        **dict.fromkeys(("link", "content", "author", "final_url"), other),
        contributors=[one],
        categories=[one, other],
        enclosures=[Enclosure(one, other)],
        fields={one: other},
    )
    check_output(feed(item, channel=Channel(one, other, one, other, one, other), clean=clean))


@pytest.mark.skipif(not shutil.which("newsboat"), reason="newsboat is not installed")
@pytest.mark.parametrize("name", ["rss", "atom"])
def test_newsboat_shows_content_authors_images_and_enclosures(name, tmp_path):
    (tmp_path / "feed").write_bytes(render(feed(FULL), [name])[name])
    (tmp_path / "urls").write_text((tmp_path / "feed").as_uri())
    subprocess.run(
        ["newsboat", "-u", "urls", "-c", "cache.db", "-C", os.devnull, "-x", "reload"],
        cwd=tmp_path,
        env={"HOME": str(tmp_path), "PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"},
        check=True,
        timeout=60,
    )
    with closing(sqlite3.connect(tmp_path / "cache.db")) as cache:
        [(*shown, content)] = cache.execute("SELECT title, author, url, pubDate, enclosure_url, content FROM rss_item")
    assert shown == [FULL.title, "Ann Lee", FULL.link, WHEN.timestamp(), f"{SITE}/ferry.mp3"]
    assert "The whole story" in content and f'<img src="{SITE}/boat.jpg"' in content
