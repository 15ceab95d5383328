"""JSON, XML and sitemaps."""

import gzip
import json
from html import escape

import pytest

from feedscrape import find_records
from feedscrape.items import ReadError
from tests.listings import KNOWN, LINKS, TITLES, URL, column, days, read, repeat, site

POSTS = [
    {"id": 70 + n, "headline": title, "url": f"story-{n}", "createdAt": f"2026-05-{n + 12}T08:00:00Z", "text": "1 < 2"}
    for n, title in enumerate(TITLES, 1)
]
DATA = {"menu": [{"name": word, "url": f"/{word}"} for word in "abcdefgh"], "data": {"posts": POSTS}, "next": "c2"}
TEXT = json.dumps(DATA)
SITEMAP = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:n="urn:n" xmlns:i="urn:i">{}</urlset>'
GUESSED = {
    "an API": TEXT,
    "a byte order mark": f"\ufeff{TEXT}",
    "JSONP": f"show({TEXT});",
    "a bare list": json.dumps(POSTS),
    "edges": json.dumps({"edges": [{"node": post} for post in POSTS]}),
    "records by id": json.dumps({"posts": {str(post["id"]): post for post in POSTS}}),
    "sections": json.dumps({"sections": [{"posts": POSTS[:2]}, {"posts": POSTS[2:]}]}),
    "a page drawn by scripts": f'<html><div id="app"></div><script>window.state = {TEXT};</script>',
    "XML elements": '<?xml version="1.0"?><news xmlns="urn:x"><title>News</title>'
    + repeat("<story><Headline>{title}</Headline><URL>/news/{link}</URL><Date>{date}</Date></story>")
    + "</news>",
    "XML attributes": "<rows>" + repeat('<row title="{title}" href="./{link}" date="{date}"/>') + "</rows>",
}


@pytest.mark.parametrize("body", GUESSED.values(), ids=GUESSED)
def test_the_list_and_its_fields_are_guessed(body):
    listing = read(body)
    assert (column(listing, "title"), column(listing, "link"), days(listing)) == (TITLES, LINKS, [13, 14, 15, 16])


def test_jmespath_names_the_list_the_fields_and_the_next_page():
    fields = {"link": {"select": "id", "template": "/p/{}"}, "summary": ["missing", "text"], "content": False}
    listing = read(
        TEXT, start="data.posts[?id > `72`]", fields=fields, next_page={"select": "next", "template": "?c={}"}
    )
    assert column(listing, "link") == ["https://harbour.example/p/73", "https://harbour.example/p/74"]
    assert (listing.entries[0].summary, listing.entries[0].content) == ("1 &lt; 2", None)
    assert (listing.kind, listing.next_page) == ("json", f"{URL}?c=c2")


def test_a_wordpress_api():
    post = {"id": 5, "date": "2026-05-01T12:00:00", "date_gmt": "2026-05-01T10:00:00", "link": LINKS[0], "author": 3}
    post |= {"title": {"rendered": "Fish &amp; chips"}, "excerpt": {"rendered": "<p>Hot</p>"}, "categories": [4]}
    (entry,) = read(json.dumps([post])).entries
    assert (entry.id, entry.title, entry.summary, entry.published.hour) == ("5", "Fish & chips", "<p>Hot</p>", 10)
    assert (entry.author, entry.categories) == (None, [])


@pytest.mark.parametrize(
    ("embedded", "html"),
    [
        ("script#data", f'<script id="data" type="application/json">{TEXT}</script>'),
        ("<script>", f'<script>var a = {{"b": 1}};</script><script>s = JSON.parse({json.dumps(TEXT)})</script>'),
        ("#app::attr(data-page)", f'<div id="app" data-page="{escape(TEXT)}"></div>'),
    ],
)
def test_json_embedded_in_a_page(embedded, html):
    listing = read(site(html), embedded=embedded, start="data.posts")
    assert (column(listing, "link"), listing.channel.title, listing.problems) == (LINKS, "Harbour news", [])


def test_a_schema_org_list():
    items = [{"position": 1, "item": {"name": title, "url": link}} for title, link in zip(TITLES, LINKS, strict=True)]
    script = json.dumps({"@type": "ItemList", "itemListElement": items})
    assert [entry.link for entry in find_records(f"<script>{script}</script>", URL)] == LINKS
    assert find_records(f"<script>{script.replace('ItemList', 'BreadcrumbList')}</script>", URL) == []


def test_a_moved_json_list_heals():
    listing = read(TEXT, KNOWN, start="results")
    assert column(listing, "link") == LINKS
    assert 'start: "data.posts"' in listing.problems[0].advice


@pytest.mark.parametrize(
    ("body", "records", "cause"),
    [
        (TEXT[:-9], {}, "broken JSON"),
        ("[" * 100_000, {}, "nested too deeply"),
        (TEXT, {"start": "<div>"}, "JMESPath"),
        (site("Back soon"), {"start": "data.posts[]"}, "finds no records in a web page"),
        ('{"error": "bad key"}', {}, "No list of records was found in JSON"),
        (" ", {"allow_empty": True}, "answer is empty"),
    ],
    ids=range(6),
)
def test_unreadable_data_names_its_cause(body, records, cause):
    with pytest.raises(ReadError, match=cause):
        read(body, **records)


def test_xml_with_selectors():
    body = '<j xmlns="urn:j" xmlns:dc="urn:dc"><Job ref="9"><Role>Pilot</Role><dc:creator>Ann</dc:creator></Job></j>'
    (entry,) = read(body, start="<job>", fields={"title": "./Role", "author": "<dc:creator>", "id": "@ref"}).entries
    assert (entry.id, entry.title, entry.author) == ("9", "Pilot", "Ann")


def test_xml_entities_are_not_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    entities = f'<!DOCTYPE a [<!ENTITY file SYSTEM "{secret.as_uri()}"><!ENTITY own "more">]>'
    listing = read(f'<?xml version="1.0"?>{entities}<a><b><title>Fish &amp; &file;&own;chips</title></b></a>')
    assert column(listing, "title") == ["Fish & chips"]


def test_a_sitemap_gives_its_newest_pages_first():
    urls = repeat(f"<url><loc>{URL}{{link}}</loc><lastmod>2026-05-0{{n}}</lastmod></url>")
    listing = read(SITEMAP.format(urls))
    assert (listing.kind, column(listing, "link"), days(listing)) == ("sitemap", LINKS[::-1], [4, 3, 2, 1])


def test_a_news_sitemap():
    news = "<n:publication><n:name>Quay</n:name></n:publication><n:title>Fog</n:title><n:keywords>a, b</n:keywords>"
    news += "<n:publication_date>2026-05-02</n:publication_date>"
    listing = read(
        SITEMAP.format(f"<url><i:image><i:loc>/f.jpg</i:loc></i:image><loc>/f</loc><n:news>{news}</n:news></url>")
    )
    (entry,) = listing.entries
    assert (entry.title, entry.link, entry.image) == (
        "Fog",
        "https://harbour.example/f",
        "https://harbour.example/f.jpg",
    )
    assert (entry.categories, days(listing), listing.channel.title) == (["a", "b"], [2], "Quay")


def test_a_sitemap_index_names_its_parts():
    parts = repeat("<sitemap><loc>/{n}.xml</loc><lastmod>2026-05-0{n}</lastmod></sitemap>")
    listing = read(f"<sitemapindex>{parts}</sitemapindex>")
    assert (listing.parts, listing.entries) == ([f"https://harbour.example/{n}.xml" for n in (4, 3, 2, 1)], [])


def test_a_gzipped_sitemap_reaches_the_reader_unpacked(project):
    packed = gzip.compress(SITEMAP.format(f"<url><loc>{LINKS[0]}</loc></url>").encode())
    for name, body in (("whole", packed), ("cut", packed[:-9])):
        project.write(f"{name}.xml.gz", body)
        project.write(name, f"url: {name}.xml.gz")
    project.crawl(status=1)
    assert [item["url"] for item in project.items("whole")] == LINKS[:1]
    assert "damaged or cut short" in project.problems("cut")
