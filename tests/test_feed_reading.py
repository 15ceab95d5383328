import json
from datetime import UTC, datetime
from urllib.parse import urljoin

import pytest

from feedscrape import limits
from feedscrape.items import Enclosure, Page, ReadError
from feedscrape.markup.dates import DateContext
from feedscrape.readers.feeds import read_feed
from tests import corpus
from tests.feed_checks import as_feed, check_output

ADDRESS = "https://harbour.example/news/feed"
NOW = datetime(2027, 1, 2, tzinfo=UTC)


def read(body, **page):
    return read_feed(Page(ADDRESS, body if isinstance(body, bytes) else body.encode(), **page), DateContext(NOW))


def rss(*items, channel="", root=""):
    inside = "".join(f"<item>{item}</item>" for item in items)
    head = f"<title>Harbour</title><link>https://harbour.example/</link>{channel}"
    return f'<rss version="2.0" {root}><channel>{head}{inside}</channel></rss>'


def atom(*entries, root=""):
    inside = "".join(entry if entry.startswith("<entry") else f"<entry>{entry}</entry>" for entry in entries)
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {root}><title>Harbour</title>{inside}</feed>'


def json_feed(*items, **members):
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "title": "Harbour", "items": items, **members})


@pytest.mark.parametrize(
    "body",
    [
        "",
        "<!doctype html><html><head><title>502</title></head><body><pre><rss></pre></body></html>",
        '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>/a</loc></url></urlset>',
        "<feed><product>Rope</product></feed>",
        '{"items": [{"title": "Rope"}]}',
        '{"about": {"version": "https://jsonfeed.org/version/1"}}',
        b"\x89PNG\r\n\x1a\n\x00",
    ],
)
def test_other_pages_are_no_feeds(body):
    assert read(body) is None


@pytest.mark.parametrize("body", [rss(), atom(), json_feed()])
def test_an_empty_feed_is_an_empty_listing(body):
    listing = read(body, content_type="text/html")
    assert (listing.channel.title, listing.entries, listing.problems) == ("Harbour", [], [])


def test_rss_fields():
    [entry] = read(
        rss(
            '<title>Ferry</title><link>/a?x=1&y=2&copy=3</link><guid isPermaLink="false">17</guid>'
            "<description>Short&nbsp;one</description><content:encoded><![CDATA[<p>Long</p>]]></content:encoded>"
            "<author>ann@harbour.example (Ann Lee)</author><category>Boats</category>"
            '<pubDate>Sun, 03 Mar 2024 08:57 CEST</pubDate><enclosure url="a.mp3" length="" type="audio/mpeg"/>'
        )
    ).entries
    assert (entry.id, entry.link) == ("17", "https://harbour.example/a?x=1&y=2&copy=3")
    assert (entry.summary, entry.content) == ("Short\xa0one", "<p>Long</p>")
    assert (entry.author, entry.categories) == ("Ann Lee", ["Boats"])
    assert entry.published == datetime(2024, 3, 3, 6, 57, tzinfo=UTC)
    assert entry.enclosures == [Enclosure("https://harbour.example/news/a.mp3", "audio/mpeg", None)]


def test_rss_1():
    [entry] = read(
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/" '
        'xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Harbour</title></channel>'
        '<item rdf:about="urn:a"><title>Ferry</title><dc:date>2024-03-03</dc:date></item></rdf:RDF>'
    ).entries
    assert (entry.id, entry.title, entry.published.day) == ("urn:a", "Ferry", 3)


def test_json_feed_fields_and_values_of_the_wrong_type():
    first, second = read(
        json_feed(
            {"id": 17, "url": "/a", "content_text": "1 < 2\n\nb", "attachments": [{"url": "a.mp3"}], "tags": ["x", 1]},
            "junk",
            {"id": "b", "title": [], "authors": 3, "content_html": '<img src="/i.png">', "date_published": {}},
            author={"name": "Ann"},
        )
    ).entries
    assert (first.id, first.content, first.categories) == ("17", "<p>1 &lt; 2</p><p>b</p>", ["x"])
    assert first.enclosures == [Enclosure("https://harbour.example/news/a.mp3")]
    assert (second.title, second.author, second.content) == (None, "Ann", '<img src="https://harbour.example/i.png">')


@pytest.mark.parametrize(
    ("body", "title"),
    [
        (rss("<title>Using &lt;dialog&gt;</title>"), "Using <dialog>"),
        (rss("<title><![CDATA[Using &lt;dialog&gt; &#8211; Vec<T>]]></title>"), "Using <dialog> – Vec<T>"),
        (rss("<title>A &lt;em&gt;big&lt;/em&gt;\n ship</title>"), "A big ship"),
        (rss("<title>R&D\x03 at&#16; sea</title>"), "R&D at sea"),
        (rss("<title>Ferry</title><author><name>Ann</name><title>Pilot</title></author>"), "Ferry"),
        (atom("<title>Using &lt;b&gt;x&lt;/b&gt;</title>"), "Using <b>x</b>"),
        (atom('<title type="html">Using &amp;lt;dialog&amp;gt;</title>'), "Using <dialog>"),
        (atom('<title type="xhtml"><div>Using <code>&lt;dialog&gt;</code></div></title>'), "Using <dialog>"),
        (json_feed({"title": "Using <dialog>"}), "Using <dialog>"),
    ],
)
def test_titles_are_plain_text(body, title):
    assert read(body).entries[0].title == title


def test_an_id_is_never_resolved_and_is_a_link_only_if_it_is_an_address():
    guids = (
        "<guid>123</guid>",
        "<guid>https://h.example/a</guid>",
        '<guid isPermaLink="false">https://h.example/b</guid>',
    )
    entries = read(rss(*guids, root='xml:base="https://other.example/"')).entries
    assert [(entry.id, entry.link) for entry in entries] == [
        ("123", None),
        ("https://h.example/a", "https://h.example/a"),
        ("https://h.example/b", None),
    ]


def test_xml_base_applies_to_its_own_entry_only():
    inside = '<link href="post/"/><content type="html">&lt;img src="./a.png"&gt;</content>'
    based, plain = read(atom(f'<entry xml:base="/2024/">{inside}</entry>', inside)).entries
    assert based.link == "https://harbour.example/2024/post/"
    assert based.content == '<img src="https://harbour.example/2024/a.png">'
    assert plain.content == '<img src="https://harbour.example/news/post/a.png">'


def test_content_of_an_entry_that_links_elsewhere_is_resolved_against_its_own_site():
    [entry] = read(
        rss('<link>https://other.example/x</link><description>&lt;img src="/a.png"&gt;</description>')
    ).entries
    assert entry.summary == '<img src="https://harbour.example/a.png">'


def test_lazy_images_are_put_in_place():
    [entry] = read(
        rss('<description><![CDATA[<img src="data:image/gif;base64,R0" data-src="/a.png">]]></description>')
    ).entries
    assert ' src="https://harbour.example/a.png"' in entry.summary


def test_podcast_elements_are_kept_under_any_prefix_but_never_the_way_to_the_original():
    listing = read(
        rss(
            "<title>One</title><it:duration>1:30</it:duration><it:summary>Fish & chips</it:summary>"
            '<it:image href="1.jpg"/><podcast:transcript url="/1.vtt" type="text/vtt"/>',
            channel='<it:category text="News"><it:category text="Daily"/></it:category><it:author>Ann</it:author>'
            f"<it:new-feed-url>{ADDRESS}</it:new-feed-url><podcast:guid>a</podcast:guid>"
            f'<atom:link rel="self" href="{ADDRESS}"/>',
            root='xmlns:it="http://www.itunes.com/DTDs/Podcast-1.0.dtd"',
        )
    )
    [entry] = listing.entries
    assert listing.channel.extensions == [
        '<itunes:category text="News"><itunes:category text="Daily"/></itunes:category>',
        "<itunes:author>Ann</itunes:author>",
    ]
    assert entry.extensions[0] == "<itunes:duration>1:30</itunes:duration>"
    assert entry.extensions[3] == '<podcast:transcript url="https://harbour.example/1.vtt" type="text/vtt"/>'
    assert (entry.summary, entry.image) == ("Fish &amp; chips", "https://harbour.example/news/1.jpg")
    assert ADDRESS not in repr(listing)


def test_a_video_feed_with_only_media_rss():
    [entry] = read(
        atom(
            "<media:group><media:title>Docking</media:title><media:description>Bow\n1 &lt; 2</media:description>"
            '<media:content url="/d.mp4" type="video/mp4"/><media:thumbnail url="/s.jpg" width="9"/>'
            '<media:thumbnail url="/d.jpg" width="480"/></media:group>'
        )
    ).entries
    assert (entry.title, entry.summary) == ("Docking", "<p>Bow<br>1 &lt; 2</p>")
    assert (entry.image, entry.enclosures[0].url) == ("https://harbour.example/d.jpg", "https://harbour.example/d.mp4")


def test_an_unclosed_extension_costs_no_other_field_or_entry():
    first, second = read(rss("<itunes:summary>x<title>One</title>", "<title>Two</title>")).entries
    assert (first.title, second.title) == ("One", "Two")


@pytest.mark.parametrize(
    ("prolog", "encoding", "page"),
    [
        ('<?xml version="1.0" encoding="ISO-8859-1"?>', "latin-1", {"content_type": "text/xml; charset=ISO-8859-1"}),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>', "latin-1", {"content_type": "text/xml"}),
        ('<?xml version="1.0" encoding="UTF-8"?>', "mac-roman", {"encoding": "macintosh"}),
        ("\r\n", "utf-8-sig", {}),
        ("", "utf-16", {}),
        ("", "latin-1", {}),
        ("<br />\n<b>Warning</b>: headers already sent<br />\n", "utf-8", {}),
    ],
)
def test_text_is_decoded_once(prolog, encoding, page):
    assert read((prolog + rss("<title>Fähre café</title>")).encode(encoding), **page).entries[0].title == "Fähre café"


def test_a_wrongly_declared_encoding_is_reported_with_its_setting():
    [problem] = read(
        rss("<title>Fähre café été</title>").encode("latin-1"), content_type="text/xml; charset=utf-8"
    ).problems
    assert "encoding: cp1252" in problem.advice


def test_entities_are_neither_expanded_nor_loaded(tmp_path):
    (tmp_path / "secret").write_text("hunter2")
    doctype = (
        f'<!DOCTYPE rss [<!ENTITY a "<x>aaaa</x>"><!ENTITY b "&a;&a;"><!ENTITY c SYSTEM "{tmp_path.as_uri()}/secret">]>'
    )
    [entry] = read(doctype + rss("<title>&b; &c;</title><itunes:title>&c;</itunes:title>")).entries
    assert (entry.title, entry.extensions) == ("&b; &c;", ["<itunes:title>&amp;c;</itunes:title>"])


def test_one_unreadable_date_costs_only_that_field_and_ambiguity_is_reported():
    listing = read(
        rss(*(f"<title>x</title><pubDate>{date}</pubDate>" for date in ("soon", "03/04/2026", "2024-03-03")))
    )
    assert [entry.published and entry.published.year for entry in listing.entries] == [None, None, 2024]
    assert "date_format" in listing.problems[0].advice


def test_a_feed_that_breaks_off_yields_no_unfinished_field():
    item = (
        "<title>Ferry</title><link>https://h.example/{0}</link><guid>id-{0}</guid><pubDate>2024-03-03</pubDate>"
        "<description>Short</description><content:encoded><![CDATA[<p>Long </item> text</p>]]></content:encoded>"
    )
    body = rss(item.format(1), item.format(2))
    whole = read(body).entries
    for end in range(body.index("<item>"), body.index("</channel>"), 3):
        try:
            listing = read(body[:end])
        except ReadError as error:
            assert error.problem.kind == "feed-cut-off"
            continue
        assert [problem.kind for problem in listing.problems] == ["feed-cut-off"]
        for entry, expected in zip(listing.entries, whole, strict=False):
            assert (entry.id, entry.link, entry.summary) == (expected.id, expected.link, expected.summary)
            assert entry.content in {None, expected.content}


def test_a_json_feed_that_breaks_off_is_an_error():
    with pytest.raises(ReadError, match="JSON feed is broken"):
        read(json_feed({"id": "1"})[:-5])


@pytest.mark.parametrize("body", [rss(*["<title>x</title>"] * 3), json_feed(*[{"id": "1"}] * 3)])
def test_entry_limit(body, monkeypatch):
    monkeypatch.setattr(limits, "ENTRIES", 2)
    with pytest.raises(ReadError, match="limit is 2"):
        read(body)


def test_real_feeds_are_read_and_republished():
    files = {name.rpartition("/")[2]: body for name, body in corpus.pack("feeds").items()}
    index = json.loads(files["index.json"])
    assert index
    for expected in index:
        listing = read(files[expected["file"]])
        assert len(listing.entries) == expected["entries"], expected["file"]
        if expected["first_title"]:
            assert listing.entries[0].title == expected["first_title"], expected["file"]
        if expected["first_link"]:
            assert listing.entries[0].link == urljoin(ADDRESS, expected["first_link"]), expected["file"]
        check_output(as_feed(listing, NOW))


@pytest.mark.parametrize("element", ["<links>x</links>", "<authors>x</authors>", '<created by="x"/>', '<logo a="b"/>'])
def test_a_feeds_own_elements_cost_no_entry(element):
    [entry] = read(rss(f"<title>Ferry</title><link>/a</link>{element}", channel=element)).entries
    assert (entry.title, entry.link) == ("Ferry", "https://harbour.example/a")
