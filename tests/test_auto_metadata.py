import json

import pytest

from feedscrape.article.metadata import Evidence, read_metadata
from feedscrape.article.metadata.names import names_in
from feedscrape.items import Hints
from feedscrape.markup.parsing import outer_html, parse_html
from tests.articles import PARAGRAPHS, TITLE, URL, page


def read(html, url=URL, json_ld=True, **hints):
    return read_metadata(Evidence(parse_html(html), html, url, json_ld=json_ld), Hints(**hints))


def linked(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


STORY = {"@type": "NewsArticle", "author": {"@id": "#ann"}, "datePublished": "2026-05-03T08:30:00+02:00"}
GRAPH = linked({"@graph": [{"@type": "Person", "@id": "#ann", "name": "Ann Lee"}, STORY]})
STATEMENTS = {
    "JSON-LD": page(head=GRAPH),
    "Open Graph": page(
        head='<meta name="author" content="Ann Lee">'
        '<meta property="article:published_time" content="2026-05-03T08:30:00+02:00">'
    ),
    "microdata": page(
        byline='<span itemprop="author"><span itemprop="name">Ann Lee</span></span>'
        '<time itemprop="datePublished" datetime="2026-05-03T08:30:00+02:00">Sunday</time>'
    ),
    "BeyondWords": page(
        head=linked({"@type": "Article", "author": "Bo Chen", "datePublished": "2020-01-01"}),
        byline='<i data-beyondwords-author="Ann Lee" data-beyondwords-publish-date="2026-05-03T08:30:00+02:00"></i>',
    ),
    "marked byline": page(byline='<p class="byline">By Ann Lee, Staff Writer | 3 May 2026, 08:30 CEST</p>'),
    "plain byline": page(byline="<p>Von <b>Ann Lee</b></p><p>3. Mai 2026, 08:30 +02:00</p>"),
}


@pytest.mark.parametrize("kind", STATEMENTS)
def test_author_and_time_are_read(kind):
    article = read(STATEMENTS[kind])
    assert (article.author, article.published.isoformat()) == ("Ann Lee", "2026-05-03T08:30:00+02:00")


def test_a_page_that_names_no_author_or_date_gets_none():
    article = read(page())
    assert (article.author, article.published) == (None, None)


def test_json_ld_can_be_ignored():
    assert read(STATEMENTS["JSON-LD"], json_ld=False).author is None


@pytest.mark.parametrize(
    "html",
    [
        f"<title>{TITLE} | Harbour Post</title>",
        f"<title>Harbour Post » {TITLE}</title><meta property='og:site_name' content='Harbour Post'>",
        f"<title>{TITLE} - Harbour Post</title><h1><a href='/'>Harbour Post</a></h1><h2>{TITLE}</h2>",
        f"<meta property='og:title' content='{TITLE}'><h1>{TITLE}<a href='#top'>¶</a></h1>",
        f"<title>Home</title><body data-beyondwords-title='{TITLE}'><h1>Latest news from the harbour</h1>",
        linked({"@type": "BlogPosting", "headline": TITLE}),
    ],
)
def test_the_title_comes_without_the_sites_name(html):
    assert read(html).title == TITLE


def test_a_title_that_names_a_tag_stays_text():
    assert read("<title>Using &lt;dialog&gt; for menus</title>").title == "Using <dialog> for menus"


def test_the_items_title_picks_the_headline():
    assert read(f"<h1>{TITLE}</h1><h1>Thursday closure</h1>", title="Thursday closure").title == "Thursday closure"


@pytest.mark.parametrize(
    ("byline", "names"),
    [
        ("By Ann Lee and Bo Chen", ["Ann Lee", "Bo Chen"]),
        ("By Ann Lee, Bo Chen, and Cy Dunn", ["Ann Lee", "Bo Chen", "Cy Dunn"]),
        ("By Al King, Jr., and Bo Chen, Sr. Editor", ["Al King Jr.", "Bo Chen"]),
        ("By Ann Martin 3 May 2026", ["Ann Martin"]),
        ("By Ann Lee March 3, 2026", ["Ann Lee"]),
        ("BY ANN LEE AND BO LAST", ["ANN LEE", "BO LAST"]),
        ("Posted by ann on May 3, 2026", ["ann"]),
        ("Ein Kommentar von Ann Lee", ["Ann Lee"]),
        ("Ursula von Arx", ["Ursula von Arx"]),
        ("Di Wang", ["Di Wang"]),
        ("Ann Lee, Senior Editor", ["Ann Lee"]),
        ("Author: Ann Lee Updated 3 May", ["Ann Lee"]),
        ("Ann Lee1, Bo Chen2", ["Ann Lee", "Bo Chen"]),
        ("https://social.example/ann", []),
        ("Write a review", []),
    ],
)
def test_names_are_cut_out_of_a_byline(byline, names):
    assert names_in(byline) == names


def test_co_authors_are_joined():
    links = '<a rel="author" href="/author/ann">Ann Lee</a> <a rel="author" href="/author/bo">Bo Chen</a>'
    assert read(page(byline=f'<div class="meta">{links}</div>')).author == "Ann Lee, Bo Chen"


@pytest.mark.parametrize(
    "head",
    [
        linked({"@type": "NewsArticle", "author": {"@type": "Organization", "name": "Coast Media Group"}}),
        *(linked({"@type": "NewsArticle", "author": {"@type": "Person", "name": name}}) for name in ("admin", "null")),
        '<meta name="author" content="Harbour Post">',
        '<meta name="author" content="Acme Web Design Ltd">',
    ],
)
def test_a_byline_overrules_a_publisher_or_an_account_that_is_declared_as_the_author(head):
    assert read(page(head=head, byline='<p class="byline">By Ann Lee</p>')).author == "Ann Lee"


def test_a_time_with_no_zone_is_in_the_sources():
    html = page(byline='<time datetime="2026-05-03T08:30">Sunday</time>')
    assert read(html, timezone="Asia/Shanghai").published.isoformat() == "2026-05-03T08:30:00+08:00"


def test_an_ambiguous_date_is_settled_by_the_language_or_left_out():
    byline = '<span class="date">03/04/2026</span>'
    assert read(page(byline=byline)).published is None
    assert read(page(byline=byline, attributes='lang="en-GB"')).published.month == 4


def test_the_date_in_the_address_is_the_last_resort():
    assert read(page(), "https://harbour.example/2026/05/03/ferry").published.date().isoformat() == "2026-05-03"


def test_image_and_excerpt():
    head = '<meta property="og:image" content="/lead.jpg"><meta name="description" content="Boats &amp;amp; tides">'
    article = read(page(head=head))
    assert (article.image, article.summary) == ("https://harbour.example/lead.jpg", "Boats & tides")


@pytest.mark.parametrize(
    "script",
    [
        "{",
        "[" * 100_000 + "{}",
        "null",
        '{"@type": {"a": 1}, "@graph": 3}',
        '{"@type": "Article", "headline": [], "author": [3, null, {"name": {}}, {"@id": []}], "image": [{"url": 1}]}',
        '{"@type": "Article", "datePublished": 20260503, "author": "\\u0000\\ud800", "description": {"@value": 2}}',
    ],
    ids=range(6),
)
def test_broken_json_ld_costs_nothing_else(script):
    assert read(page(head=f'<script type="application/ld+json">{script}</script>')).title == TITLE


def test_the_tree_is_left_as_it_is():
    root = parse_html(page(byline="<p>By Ann Lee</p>"))
    before = outer_html(root)
    read_metadata(Evidence(root, before, URL), Hints(summary=PARAGRAPHS[0]))
    assert outer_html(root) == before
