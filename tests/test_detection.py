"""Records found with no selectors."""

import json
from datetime import UTC

import pytest
from w3lib.encoding import html_to_unicode

from feedscrape import find_records
from feedscrape.config.models import Source
from feedscrape.items import ReadError
from feedscrape.markup.addresses import canonical
from feedscrape.readers.discovery import advertised_feeds
from feedscrape.readers.listing import read_page
from tests.corpus import pack
from tests.listings import LINKS, MENU, NOW, TITLES, URL, column, days, page, read, repeat, site

A = '<a href="{link}">{title}</a>'
PAGER = '<div><a href="?page=2">2</a> <a href="?page=3">3</a> <a href="?page=2">Next</a></div>'
OTHERS = "".join(f'<li><a href="/old/{n}">An older story that many people read, number {n}</a>' for n in range(9))
PROSE = "<p>" + "The tide came in over the flats, and the boats stood up one by one. " * 2 + "</p>"
TEMPLATES = {
    "cards": '<article><a href="/category/port">Port</a><h2>{A}</h2><time>{date}</time>'
    '<a href="{link}">More</a></article>',
    "generated classes": '<div class="css-1x9ab"><div class="sc-bdVaJa">{A}</div>'
    '<span class="aB3dE">{date}</span></div>',
    "a link around the card": '<a href="{link}"><div>Port</div><div>{title}</div><div>{date}</div></a>',
    "a link over the card": '<div class="c"><h3>{title}</h3><p>{date}</p><a href="{link}" aria-label="Open"></a></div>',
    "read more": "<div><h3>{title}</h3><p>Posted {date}</p>"
    '<a href="/author/ann">Ann</a> <a href="{link}">Read</a></div>',
    "a flat run": "<h3>{A}</h3><p>{date}</p><p>Some words about story {n}.</p>",
    "a flat run, dates first": '<p class="d">{date}</p><h3>{A}</h3><p>Some words about story {n}.</p>',
    "lines": "{date} - {A}<br>",
    "a number for a link": '<p><a href="{link}">26-10{n}</a> {title} - {date}</p>',
    "lines, dates last": "{A} ({date})<br>",
    "a date inside the link": '<p><a href="{link}"><span>{date}</span> {title}</a></p>',
    "a calendar leaf": "<div><div><b>1{day}</b><i>2026-05</i></div><h4>{A}</h4></div>",
    "a leaf in lines": "<div><p>1{day}<br>May<br>2026</p><div>{A}</div></div>",
    "dates on lines of their own": "{date}<br>{A}<br><br>",
    "labelled dates": "<p><b>{A}</b><br>Submitted: 1 March 2026<br>Filed: {date}</p>",
    "a date spread over links": '<div><h2>{A}</h2><p><a href="/05/">May</a> 1{day}, <a href="/y">2026</a></p></div>',
    "dates over the records": "<h3>{date}</h3><ul><li>{A}</li></ul>",
    "cut titles": '<p><a href="{link}" title="{title}">{title:.20}...</a> {date}</p>',
    "microformats": '<div class="h-entry"><span class="p-name">{title}</span><a class="u-url" href="{link}">'
    '<time class="dt-published" datetime="2026-05-1{day}">#</time></a></div>',
    "microdata": '<div itemscope><span itemprop="headline">{title}</span><a itemprop="url" href="{link}">Open</a>'
    '<meta itemprop="dateModified" content="2026-05-30"><meta itemprop="datePublished" content="2026-05-1{day}"></div>',
}
WRAPPED = {
    "definitions": ("<dl>{}</dl>", "<dt>{date}</dt><dd>{A}</dd>"),
    "a list": ("<ul>{}<li><a href='/all'>All news</a></ul>", "<li>{A} <span>{date}</span></li>"),
    "a table": ("<table><tr><th><a href='?sort'>Date</a><th>Story{}</table>", "<tr><td>{date}<td>{A}"),
    "a table of documents": (
        "<table><tr><td>Number<td>Argued<td>Filed<td>Name<td>Summary{}</table>",
        '<tr><td><a href="{link}">26-10{n}</a>'
        "<td>1 March 2026<td>{date}<td>{title}<td>On appeal from the ruling in {n}",
    ),
    "a table with no header": (
        "<table>{}</table>",
        '<tr><td>{date}<td>{title}<td><a href="{link}"><img src="d.gif"></a>',
    ),
    "two rows each": ("<table>{}</table>", "<tr class=s><td>{n}.<td>{A}<tr><td><td>{date} by <a href='/user/a'>a</a>"),
}


def listing_of(wrapper, template):
    rows = repeat(template.replace("{A}", A).replace("1{day}", "{date:.2}"))
    return site(f'{wrapper.format(rows)}{PAGER}</div><div class="sidebar"><ul>{OTHERS}</ul>')


PAGES = {name: listing_of("{}", template) for name, template in TEMPLATES.items()}
PAGES |= {name: listing_of(*parts) for name, parts in WRAPPED.items()}


def suggested(html, url=URL):
    return read_page(page(html, url), Source(url=url), NOW).selectors()


@pytest.mark.parametrize("name", PAGES)
def test_records_are_found_and_their_selectors_give_them_again(name):
    section = suggested(PAGES[name])
    assert not any(generated in str(section) for generated in ("css-", "sc-", "aB3dE"))
    for listing in (read(PAGES[name]), read(PAGES[name], **section)):
        assert (column(listing, "title"), column(listing, "link"), days(listing)) == (TITLES, LINKS, [13, 14, 15, 16])
        assert listing.problems == []


def test_the_lesser_fields():
    card = """<div class="post"><img src="/bullet.png" width="16"><img src="data:," data-src="{n}.jpg"><h2>{A}</h2>
    <span class="byline">By <a href="/author/a">Ann Reed</a></span> <a rel="tag" href="/t/port">Port</a>
    <p class="excerpt">What <em>happened</em> on day {n}.</p><audio src="{n}.mp3"></audio>
    <time class="updated" datetime="2026-05-30"></time><time datetime="2026-05-02"></time></div>"""
    entry = find_records(listing_of("{}", card), URL)[0]
    assert (entry.author, entry.image, entry.categories) == ("Ann Reed", f"{URL}1.jpg", ["Port"])
    assert (entry.enclosures[0].url, entry.published.day, entry.updated.day) == (f"{URL}1.mp3", 2, 30)
    assert entry.summary == "What <em>happened</em> on day 1."
    assert suggested(listing_of("{}", card))["start"] == "div.post"


def test_a_front_gives_every_section_and_each_story_once():
    def section(name, template):
        return f'<section class="{name}"><h2><a href="/{name}">{name}</a></h2>{repeat(template)}</section>'

    cards = '<article><img src="{n}.jpg"><h3><a href="/NAME/{link}">{title} (NAME)</a></h3></article>'
    html = "".join(section(name, cards.replace("NAME", name)) for name in ("port", "town", "port"))
    html += section("sea", '<div><h4><a href="/sea/{link}">{title} (sea)</a></h4></div>')
    links = [entry.link for entry in find_records(site(f"<main>{html}</main>"), URL)]
    assert links == [
        f"https://harbour.example/{name}/story-{n}" for name in ("port", "town", "sea") for n in range(1, 5)
    ]


def test_an_archive_of_months_is_not_the_list():
    months = "".join(f'<li><a href="/{year}/03/">March {year}</a> (4)</li>' for year in range(1990, 2026))
    html = site(f"<div>{repeat(f'<h2>{A}</h2>')}</div><div><ul>{months}</ul></div>")
    assert [entry.link for entry in find_records(html, URL)] == LINKS


def test_a_date_in_the_link_serves_where_none_is_printed():
    html = listing_of("{}", '<h2><a href="/2024/03/0{n}/story">{title}</a></h2>')
    assert [f"{entry.published:%F}" for entry in find_records(html, URL)] == [f"2024-03-0{n}" for n in range(1, 5)]


@pytest.mark.parametrize(
    ("wrapper", "over", "record"),
    [
        ("{}", "<h3>{}</h3>", "<p>{}</p>"),
        ("{}", "<p><b>{}</b></p>", "<ul><li>{}</li></ul>"),
        ("<dl>{}</dl>", "<dt>{}</dt>", "<dd>{}</dd>"),
        ("{}", "<b>{}</b><br>", "{}<br>"),
        ("{}", '<div><h4><a href="#day">{}</a></h4></div>', "<div><p>{}</p></div>"),
        ("<table>{}</table>", "<tr><td colspan=2>{}", "<tr><td>{}<td>Notice"),
    ],
)
def test_a_date_stands_over_several_records(wrapper, over, record):
    second = '<a href="{link}-b">More on this: {title}</a>'
    listing = read(listing_of(wrapper, over.format("{date}") + record.format(A) + record.format(second)))
    assert (column(listing, "link")[::2], days(listing)) == (LINKS, [13, 13, 14, 14, 15, 15, 16, 16])


def links_in(html):
    return [entry.link for entry in find_records(html, URL)]


def test_the_rows_of_each_days_table_are_the_records():
    rows = "".join(f'<tr><td>26-{{n}}{k}<td><a href="/{{n}}{k}.pdf">State v. Reed {{n}}{k}</a>' for k in range(3))
    entries = find_records(site(repeat(f"<table><caption>{{date}}</caption>{rows}</table>")), URL)
    assert [entry.published.day for entry in entries] == [day for day in (13, 14, 15, 16) for _ in range(3)]


def test_a_cases_name_is_its_title():
    row = '<tr><td>{date}<td><a href="{link}">26-10{n}</a><td>Reed v. Pier {n}<td>Affirmed in part, on the ground {n}'
    titles = [entry.title for entry in find_records(listing_of("<table>{}</table>", row), URL)]
    assert titles == [f"Reed v. Pier {n}" for n in range(1, 5)]


def test_a_menu_in_the_same_markup_is_no_part_of_the_list():
    menu = "".join(f'<tr><td><img src="dot.gif"><td><a href="/m{n}">Harbour office {n}</a>' for n in range(20))
    rows = repeat(f"<tr><td>{{date}}<td>{A}")
    assert links_in(f"<table><tr><td><table>{menu}</table><td><table>{rows}</table></table>") == LINKS


def test_a_short_dated_list_beats_a_long_bare_one():
    two = "".join(f'<p><a href="story-{n}">{TITLES[n]}</a> {n} May 2026</p>' for n in (1, 2))
    assert links_in(site(f"<div class=a>{two}</div><div class=b><ul>{OTHERS}</ul></div>")) == LINKS[:2]


def test_a_pager_closes_the_list():
    lines = repeat(f"<li>{A}</li>")
    assert links_in(site(f"<div class=a><ul>{lines}</ul>{PAGER}</div><div class=b><ul>{OTHERS}</ul></div>")) == LINKS


def test_a_lead_story_with_the_lists_template_joins_it():
    card = f"<article><header><h2>{A}</h2><time>{{date}}</time></header></article>"
    lead = card.format(link="story-0", title="The harbour wall is to be raised by a metre", date="20 May 2026")
    assert links_in(site(f"<div class=a>{lead}</div><div class=b>{repeat(card)}</div>")) == [f"{URL}story-0", *LINKS]


def test_a_link_may_close_its_record():
    listing = read(site(repeat('<p><b>{title}</b></p><p>{date}</p><p><a href="{link}">Read the whole release</a></p>')))
    assert (column(listing, "title"), column(listing, "link"), days(listing)) == (TITLES, LINKS, [13, 14, 15, 16])


@pytest.mark.parametrize(
    "record", ["<div class=r><h3>{A}</h3>{date}", "<font><b>{A}</b> {date}<br>", "<div>{A} {date}"]
)
def test_records_need_no_end_tags(record):
    rows = repeat(record.replace("{A}", A))
    listing = read(site(rows + rows.replace("story-", "old-")))
    assert (column(listing, "link")[:4], days(listing)) == (LINKS, [13, 14, 15, 16] * 2)


@pytest.mark.parametrize(
    ("heading", "printed", "first"),
    [("2021", "May {n}", "2021-05-01"), ("May 2021", "{n} May", "2021-05-01"), ("2021", "{n} days ago", "2026-05-31")],
)
def test_a_heading_gives_the_year(heading, printed, first):
    listing = read(site(f"<h2>{heading}</h2><ul>{repeat(f'<li><i>{printed}</i> {A}</li>')}</ul>"))
    assert f"{listing.entries[0].published:%F}" == first


@pytest.mark.parametrize(
    "printed", ["[2026-05-1{n}]", "05-1{n}", "05.1{n}", "26-05-1{n}", "<b>1{n}</b><i>2026年05月</i>"]
)
def test_chinese_dates(printed):
    rows = repeat(f'<li><a href="{{link}}">港口冬季检修完成后夜间渡轮恢复运行（{{n}}）</a><span>{printed}</span></li>')
    dates = column(read(f"<ul>{rows}</ul>"), "published")
    assert [f"{date:%F}" for date in dates] == [f"2026-05-1{n}" for n in range(1, 5)]


def test_records_need_no_links():
    entries = find_records(listing_of("{}", "<h2>Version 1.{n}</h2><p>{date}</p><ul><li>{title}</li></ul>"), URL)
    assert [(entry.title, entry.link) for entry in entries] == [(f"Version 1.{n}", None) for n in range(1, 5)]


@pytest.mark.parametrize(
    "html",
    [
        "",
        "\x00<<<",
        "<div>" * 5000,
        site(f"<h1>Sorry</h1><p>Something went wrong.</p><ul>{MENU}</ul>"),
        site(f"<h1>Nothing here</h1></div><aside><ul>{OTHERS}</ul></aside><div>"),
        site("".join(f'<a href="/tag/{n}">topic{n}</a> ' for n in range(80))),
        site(f"<h1>Tides</h1>{PROSE * 20}" + repeat(f"<div><img src='{{n}}.jpg'><h3>{A}</h3></div>")),
        '<meta property="article:published_time" content="2026-05-02">' + repeat(f"<h2>{A}</h2>{PROSE * 8}"),
    ],
    ids=["empty", "junk", "deep", "menus", "sidebar", "tag cloud", "article", "an article's sections"],
)
def test_a_page_with_no_list_gives_none(html):
    assert find_records(html, URL) == []
    with pytest.raises(ReadError):
        suggested(html)


def test_advertised_feeds_come_likeliest_first():
    html = """<link rel="alternate" type="application/rss+xml" title="Comments" href="/comments/feed/">
    <link rel="alternate" type="application/json" href="/wp-json/"><link rel="alternate" hreflang="de" href="/de">
    <link rel="Alternate" type="application/atom+xml" href="atom.xml"><a href="feed://harbour.example/rss">RSS</a>"""
    feeds = [f"{URL}atom.xml", "http://harbour.example/rss", "https://harbour.example/comments/feed/"]
    assert advertised_feeds(page(html)) == feeds


def test_real_listings():
    files = pack("listings")
    right, titles, dates, repeated = [], [], [], []
    for name in (name for name in files if name.endswith(".json")):
        truth = json.loads(files[name])
        html = html_to_unicode("charset=utf-8", files[name.replace(".json", ".html")])[1]
        found = {canonical(entry.link or ""): entry for entry in find_records(html, truth["url"])}
        pairs = [(found[key], want) for want in truth["records"] if (key := canonical(want["link"])) in found]
        right.append(2 * len(pairs) / (len(found) + len(truth["records"])) >= 0.9)
        section = suggested(html, truth["url"])
        again = read(html, url=truth["url"], **section).entries if section else []
        repeated.append({(e.link, e.title) for e in again} == {(e.link, e.title) for e in found.values()})
        titles += [got.title.split() == want["title"].split() for got, want in pairs]
        dates += [
            bool(got.published) and want["date"][:10] in f"{got.published} {got.published.astimezone(UTC)}"
            for got, want in pairs
            if want["date"]
        ]
    assert min(sum(results) / len(results) for results in (right, titles, dates)) >= 0.95
    assert sum(repeated) >= 0.9 * len(repeated)
