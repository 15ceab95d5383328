"""HTML records with a configured start and field table."""

import pytest

from feedscrape import limits
from feedscrape.config.models import Source
from feedscrape.items import ReadError
from feedscrape.readers.inspection import locate_records
from tests.listings import LINKS, NOW, TITLES, URL, column, days, page, read, repeat, site

PAGER = '<p><a href="?page=2">Older posts »</a></p><p>© 2026 Harbour</p>'
CARD = '<div class="post"><h2><a href="{link}">{title}</a></h2><time>{date}</time><p>Text {n}</p></div>'
SHAPES = {
    "cards": ('<div class="post">', repeat(CARD) + PAGER),
    "a heading inside a card": ("<h2>", repeat(CARD) + PAGER),
    "unclosed cards": (".post", repeat(CARD.removesuffix("</div>")) + "</div>" * 4),
    "no wrapper": ("<h2>", repeat('<h2><a href="{link}">{title}</a></h2><p>{date}</p><p>Text {n}</p>') + PAGER),
    "loose text": ("#content a.t", repeat('<a class=t href="{link}">{title}</a> {date} <i>Text {n}</i><br>') + PAGER),
    "rules": ("<hr>", repeat('<hr><h3><a href="{link}">{title}</a></h3><p>{date}</p><p>Text {n}</p>') + PAGER),
    "date first": ("p.d", repeat('<p class=d>{date}</p><p>Text {n}</p><h3><a href="{link}">{title}</a></h3>')),
    "definitions": (
        "<dt>",
        repeat('<dt>{date}</dt><dd><a href="{link}">{title}</a> Text {n}</dd>').join(["<dl>", "</dl>"]),
    ),
    "rows": (
        "<tr>",
        "<table><tr><th>Day<th>Story<th>Note"
        + repeat('<tr><td>{date}<td><a href="{link}">{title}</a><td>Text {n}')
        + '<tr><td colspan=3><a href="?page=2">Older</a></table>',
    ),
    "two rows": (
        "tr.story",
        "<table>"
        + repeat('<tr class=story><td><a href="{link}">{title}</a><tr><td>{date}<td>Text {n}')
        + '<tr><td><a href="?page=2">Older</a></table>',
    ),
}


@pytest.mark.parametrize(("start", "content"), SHAPES.values(), ids=SHAPES)
def test_a_record_runs_to_the_next_start(start, content):
    listing = read(site(content), start=start)
    assert (column(listing, "title"), column(listing, "link"), days(listing)) == (TITLES, LINKS, [13, 14, 15, 16])
    for n, html in enumerate(column(listing, "content"), 1):
        assert f"Text {n}" in html
        assert html.count("Text") == 1
        assert not any(word in html for word in ("Older", "©", "feedscrape"))


def test_each_field_takes_what_it_needs():
    html = """<base href="/b/"><div class="post" data-id="7"><h2>Tide &lt;tables&gt;</h2>
    <a class="more" href="x">More</a>
    <time datetime="2026-05-01T10:00+02:00">Friday</time><span class="by">Ann</span>
    <div class="s">A <b>bold</b> step</div>
    <figure><img src="data:," data-src="p.jpg"></figure><i>Tides</i><i>Charts</i><u>From £4.50 each</u>
    <audio><source src="a.mp3"></audio></div>"""
    fields = {
        "id": "@data-id",
        "title": ["<h1>", "<h2>"],
        "link": '<a class="more">',
        "published": "<time>",
        "author": ".by",
        "summary": ".s",
        "image": "figure",
        "categories": "<i>",
        "enclosure": "audio",
        "price": {"select": "u", "match": r"[\d.]+"},
        "port": {"value": "Leith"},
        "content": False,
    }
    listing = read(html, start=".post", fields=fields)
    (entry,) = listing.entries
    assert (entry.id, entry.title, entry.link) == ("7", "Tide <tables>", "https://harbour.example/b/x")
    assert entry.published.isoformat() in ("2026-05-01T10:00:00+02:00", "2026-05-01T08:00:00+00:00")
    assert (entry.author, entry.summary, entry.content) == ("Ann", "A <b>bold</b> step", None)
    assert (entry.image, entry.categories) == ("https://harbour.example/b/p.jpg", ["Tides", "Charts"])
    assert (entry.enclosures[0].url[-4:], entry.fields) == (".mp3", {"price": "4.50", "port": "Leith"})
    assert (listing.hits["price"], listing.hits["content"], listing.problems) == (1, 0, [])


def test_a_heading_stands_over_several_records():
    html = "<h3>Ferries</h3><p class=n>One<p class=n>Two</p><h3>Cargo</h3><p class=n>Three</p><h3>Archive</h3>"
    listing = read(html, start="p.n", fields={"categories": {"before": "<h3>"}})
    assert column(listing, "categories") == [["Ferries"], ["Ferries"], ["Cargo"]]
    assert not any("h3" in content for content in column(listing, "content"))


def test_selectors_see_a_record_without_a_wrapper_as_a_whole():
    html = repeat('<h2 id="s{n}">{title}</h2><p>First</p><p>Second {n}</p>')
    listing = read(html, start="<h2>", fields={"summary": "p:eq(1)", "link": {"attr": "id", "template": "#{}"}})
    assert column(listing, "summary") == [f"Second {n}" for n in range(1, 5)]
    assert listing.entries[0].link == f"{URL}#s1"


def test_rows_that_the_start_passes_over_belong_to_no_record():
    rows = "<tr><td><a href=a>One</a><td>1<tr><td>Skipped<td>2<tr><td><a href=b>Three</a><td>3"
    rows += "<tr><td><a href=c>Four</a><td>4"
    listing = read(f"<table>{rows}</table>", start="tr:has(a)", fields={"n": "td:last"})
    assert column(listing, "fields") == [{"n": "1"}, {"n": "3"}, {"n": "4"}]


def test_a_list_inside_a_record_does_not_split_it():
    html = repeat('<li><a href="{link}">{title}</a><ul><li>x</li><li>y</li></ul></li>')
    assert column(read(f"<ul>{html}</ul>", start="<li>"), "title") == TITLES


@pytest.mark.parametrize("address", ["javascript:open(1)", " JavaScript:x", "mailto:a@b.example", "#", "file:///etc/x"])
def test_a_link_that_leads_to_no_page_is_no_link(address):
    listing = read(f'<li><a href="{address}">Notice to mariners</a></li>', start="<li>")
    assert (column(listing, "title"), column(listing, "link")) == (["Notice to mariners"], [None])


def test_a_local_page_links_to_files():
    assert read(repeat(CARD), url="file:///site/index.html", start=".post").entries[0].link == "file:///site/story-1"


def test_the_body_is_one_record_and_the_page_describes_the_channel():
    listing = read(site(repeat(CARD)), start="<body>")
    assert (column(listing, "title"), column(listing, "link")) == (["Harbour news"], [None])
    assert (listing.channel.description, listing.channel.language) == ("From the quay", "en-GB")


@pytest.mark.parametrize(("second", "months", "problems"), [("25/04/2026", [4, 4], 0), ("05/04/2026", [None, None], 1)])
def test_dates_settle_each_other_or_are_reported(second, months, problems):
    listing = read(f"<li>One <i>03/04/2026</i><li>Two <i>{second}</i>", start="<li>", fields={"published": "i"})
    assert [date and date.month for date in column(listing, "published")] == months
    assert ["date_format" in str(problem) for problem in listing.problems] == [True] * problems


def test_the_next_page():
    listing = read(repeat(CARD) + '<a rel="next" href="?page=2">Next</a>', start=".post", next_page='<a rel="next">')
    assert listing.next_page == f"{URL}?page=2"


def test_too_many_records_fail(monkeypatch):
    monkeypatch.setattr(limits, "ENTRIES", 3)
    with pytest.raises(ReadError, match="limit is 3"):
        read(repeat(CARD), start=".post")


def test_records_and_fields_are_located_in_the_page():
    start, content = SHAPES["no wrapper"]
    root, located = locate_records(page(site(content)), Source(url=URL, records={"start": start}), NOW)
    assert [element.tag for element in located[0].elements] == ["h2", "p", "p"]
    assert located[0].elements[0].getparent() is root.find(".//*[@id='content']")
    assert located[3].fields["published"][0].text == "16 May 2026"
