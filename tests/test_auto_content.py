import json
import os
import random
import subprocess
import sys

import pytest

from feedscrape import extract_article
from feedscrape.article.auto import model
from feedscrape.article.auto.clues import read_clues
from feedscrape.article.auto.content import find_content
from feedscrape.article.declared import read_declared
from feedscrape.article.finishing import finish
from feedscrape.article.media import repair_media
from feedscrape.article.walls import block_hashes
from feedscrape.items import Hints, Page
from feedscrape.markup.parsing import outer_html, parse_html
from tests.articles import PARAGRAPHS, TITLE, URL, content, page, paragraphs


def test_the_article_is_kept_and_the_rest_of_the_page_is_not():
    article = extract_article(page(), URL)
    assert article.text.split("\n") == list(PARAGRAPHS)
    assert article.title == TITLE
    assert "<img" not in article.html


MARKUP = {
    "heading": "<h2>What it costs</h2>",
    "list": "<ul><li>Two decks</li><li>Forty cars</li><li>A café</li></ul>",
    "nested list": "<ol><li>Board<ul><li>On foot</li><li>By car</li></ul></li><li>Pay</li></ol>",
    "definitions": "<dl><dt>Draught</dt><dd>Two metres</dd><dt>Beam</dt><dd>Twelve metres</dd></dl>",
    "table": "<table><tr><th>Day</th><th>Boats</th></tr><tr><td>Monday</td><td>12</td></tr>"
    "<tr><td>Sunday</td><td></td></tr></table>",
    "code": '<pre><code>def fare(age):\n    if age &lt; 5:\n\n        return <span class="n">0</span>\n</code></pre>',
    "quotation": "<blockquote><p>She turns like a dinghy.</p><footer>The captain</footer></blockquote>",
    "figure": '<figure><img src="https://cdn.example/deck.jpg"><figcaption>The upper deck</figcaption></figure>',
    "maths": '<math display="block"><mi>v</mi><mo>=</mo><mfrac><mi>d</mi><mi>t</mi></mfrac></math>',
    "video": '<video controls src="https://cdn.example/launch.mp4"></video>',
    "embedded video": '<iframe src="https://www.youtube.com/embed/abcdefghijk"></iframe>',
    "embedded post": '<blockquote class="twitter-tweet"><p>Afloat!</p>'
    '<a href="https://x.example/1">3 May</a></blockquote>',
    "inline markup": '<p>Timetables are <a href="https://harbour.example/times">on the quay</a>, and they are '
    "<em>not</em> the same as last year's,<br>so check before you set out.</p>",
    "rule": "<hr>",
}


@pytest.mark.parametrize("kind", MARKUP)
def test_the_pages_own_markup_is_kept(kind):
    assert MARKUP[kind] in extract_article(page(MARKUP[kind]), URL).html


@pytest.mark.parametrize(
    "clutter",
    [
        '<div class="ad-slot">Advertisement<img src="/promo.jpg"></div>',
        '<aside class="related"><h3>Read more</h3><a href="/c"><img src="/c.jpg">Lifeboat crew honoured</a></aside>',
        '<div class="teaser"><figure><a href="/c"><img src="/c.jpg"></a></figure><a href="/c">Crew honoured</a></div>',
        '<form class="newsletter"><p>Sign up for our newsletter</p><input><button>Subscribe</button></form>',
        '<img src="https://count.example/p.gif" width="1" height="1">',
        "<script>track()</script><style>p {color: red}</style>",
    ],
)
def test_clutter_between_paragraphs_is_dropped(clutter):
    assert extract_article(page(clutter), URL).html == extract_article(page(), URL).html


def test_footnotes_are_kept_with_links_that_stay_in_the_article():
    noted = f'<p>{PARAGRAPHS[0]}<sup><a href="#fn1">1</a></sup></p>{paragraphs(PARAGRAPHS[1:])}'
    notes = '<section class="footnotes"><ol><li id="fn1"><a href="/minutes">Council minutes</a></li></ol></section>'
    tree = content(page(body=noted + notes))
    assert tree.xpath("//sup/a/@href") == ["#fn1"]
    assert tree.xpath("string(//li[@id='fn1'])") == "Council minutes"


def test_right_to_left_text_keeps_its_direction():
    text = "بدأت العبارة الجديدة رحلتها الأولى صباح يوم الاثنين، بعد ثلاث سنوات من طلبها من حوض لبناء السفن في البر."
    tree = content(page(body=paragraphs(f"{text} {n}" for n in range(3)), attributes='dir="rtl" lang="ar"'))
    assert tree[0].get("dir") == "rtl"
    assert len(tree.xpath("//p")) == 3


def test_text_parted_only_by_line_breaks_is_found_in_a_layout_table():
    menu = "".join(f'<a href="/{n}">Section {n}</a><br>' for n in range(12))
    html = f"<table><tr><td>{menu}</td><td><h1>{TITLE}</h1>{'<br><br>'.join(PARAGRAPHS)}</td></tr></table>"
    article = extract_article(html, URL)
    assert article.text.split("\n") == list(PARAGRAPHS)
    assert "<td" not in article.html


def test_bare_text_stays_apart_where_clutter_stood_between():
    html = page(body='<div class="ad-slot">Advertisement</div>'.join(PARAGRAPHS))
    assert extract_article(html, URL).text.split("\n") == list(PARAGRAPHS)


def test_divisions_that_serve_as_paragraphs_become_paragraphs():
    tree = content(page(body="".join(f"<div>{text}</div>" for text in PARAGRAPHS)))
    assert tree.xpath("//p/text()") == list(PARAGRAPHS)


def test_a_post_whose_text_is_its_title_keeps_that_text():
    post = "Saw the new ferry go past the lighthouse this morning, and it made no sound at all."
    html = f'<title>{post}</title><nav><a href="/">Home</a></nav><article><p>{post}</p></article>'
    assert extract_article(html, URL).text == post


def test_the_lead_picture_is_kept_and_the_authors_portrait_is_not():
    byline = '<div class="byline"><img src="/ann.jpg"> By Ann Lee</div><figure><img src="lead.jpg"></figure>'
    assert content(page(byline=byline)).xpath("//img/@src") == [f"{URL}lead.jpg"]


def test_the_declared_picture_is_found_above_the_article():
    html = page(head='<meta property="og:image" content="https://cdn.example/ferry-bow-1200x630.jpg">')
    html = html.replace("<main>", '<div class="hero"><img src="/ferry-bow.jpg"></div><main>')
    assert content(html).xpath("//img/@src") == ["https://harbour.example/ferry-bow.jpg"]


def test_a_press_photos_caption_becomes_its_title():
    tree = content(page('<figure><img src="a.jpg"><figcaption>The bow. Photo: Bo Chen</figcaption></figure>'))
    assert tree.xpath("//img/@title") == ["The bow. Photo: Bo Chen"]
    assert not tree.xpath("//figcaption")


@pytest.mark.parametrize(
    "strip",
    [
        '<div id="comic"><img src="/files/gulls.png" title="They never pay."></div>',
        '<div><a href="/next"><img src="/comics/gulls.png"></a></div>',
        '<div><img src="/files/gulls.png" width="900" height="300"></div>',
    ],
)
@pytest.mark.parametrize("note", ["<p>Sorry that this one is late. I was at a convention all weekend.</p>", ""])
def test_a_webcomic_keeps_its_strip(strip, note):
    html = f"""<title>Gulls</title><div id="top"><a href="/"><img src="/logo.png"></a></div><h1>Gulls</h1>{strip}
    <div class="pager"><a href="/1"><img src="/first.png" width="40"></a> <a href="/9">Previous</a></div>
    <div class="post">{note}</div>"""
    article = extract_article(html, URL)
    assert article.html.count("<img") == 1
    assert "/gulls.png" in article.html
    assert note in article.html


@pytest.mark.parametrize("body", ["\n".join(PARAGRAPHS), paragraphs(PARAGRAPHS), PARAGRAPHS])
@pytest.mark.parametrize("shell", ['<div id="app"></div>', "<p>Loading…</p>"])
def test_an_article_that_exists_only_in_json_ld_is_found(body, shell):
    data = json.dumps({"@type": "NewsArticle", "headline": TITLE, "articleBody": body}).replace("</", "<\\/")
    article = extract_article(f'<script type="application/ld+json">{data}</script><body>{shell}', URL)
    assert article.text.split("\n") == list(PARAGRAPHS)


def test_a_how_to_that_exists_only_in_json_ld_is_found():
    section = {"@type": "HowToSection", "itemListElement": [{"name": "The old ferry…", "text": PARAGRAPHS[3]}]}
    steps = [PARAGRAPHS[1], {"@type": "HowToStep", "name": "Pay", "text": PARAGRAPHS[2]}, section]
    data = json.dumps({"@type": "HowTo", "name": TITLE, "description": PARAGRAPHS[0], "step": steps})
    html = f'<script type="application/ld+json">{data}</script><body><p>Please update your browser.</p>'
    assert extract_article(html, URL).text.split("\n") == [*PARAGRAPHS[:2], "Pay", *PARAGRAPHS[2:]]


@pytest.mark.parametrize(
    ("headline", "address", "is_used"),
    [
        ("School wins sailing cup", "https://harbour.example/sport/cup/", False),
        ("School wins sailing cup", "https://amp.harbour.example/new-ferry?from=feed", True),
        (TITLE, "https://harbour.example/story/1041", True),
    ],
)
def test_json_ld_is_not_used_if_its_headline_and_its_address_are_another_pages(headline, address, is_used):
    thing = {"@type": "NewsArticle", "headline": headline, "url": address, "author": "Bo Chen", "articleBody": OTHER}
    head = f'<script type="application/ld+json">{json.dumps(thing)}</script>'
    article = extract_article(page(head=head, body=paragraphs(PARAGRAPHS[:1])), URL)
    assert (article.text.split("\n")[0], article.author) == (
        (OTHER[0], "Bo Chen") if is_used else (PARAGRAPHS[0], None)
    )


@pytest.mark.parametrize(
    "teaser",
    [
        {"headline": "Old ferry leaves service on the island route", "url": "https://harbour.example/old-ferry"},
        {"headline": "Old ferry leaves service on the island route"},
        {"headline": "School wins sailing cup", "url": f"{URL}?id=99"},
    ],
)
def test_the_pages_own_json_ld_outranks_a_teasers_that_comes_first(teaser):
    own = {"@type": "NewsArticle", "headline": TITLE, "author": "Ann Lee"}
    things = [{"@type": "NewsArticle", "author": "Bo Chen", "articleBody": OTHER, **teaser}, own]
    head = f'<script type="application/ld+json">{json.dumps(things)}</script>'
    article = extract_article(page(head=head, body=paragraphs(PARAGRAPHS[:1])), URL)
    assert (article.text, article.author) == (PARAGRAPHS[0], "Ann Lee")


def test_bytes_are_refused_with_the_reason():
    with pytest.raises(TypeError, match="decode it first"):
        extract_article(page().encode(), URL)


STORY = (
    *PARAGRAPHS,
    "The route has carried islanders since 1890, and its first steamer took well over two hours. " * 2,
)
STORY = tuple(map(str.strip, STORY))
OTHER = ("The school's sailing team won the regional cup on Saturday, after three races in a rising wind.",) * 12


def scripted(*stories, shell='<div id="app"></div>', wrap=lambda data: f"window.state = {data}"):
    data = json.dumps({"posts": [{"id": 1, "body": paragraphs(story)} for story in stories]}).replace("<", "\\u003c")
    return f"<title>{TITLE}</title><body>{shell}<script>{wrap(data)}</script>"


@pytest.mark.parametrize(
    "html",
    [
        scripted(STORY),
        scripted(STORY, shell="<p>Loading…</p>"),
        scripted(STORY, STORY, OTHER[:3]),
        scripted(STORY, wrap=lambda data: f"state = JSON.parse({json.dumps(data)})"),
    ],
)
def test_an_article_that_exists_only_in_a_scripts_data_is_found(html):
    assert extract_article(html, URL).text.split("\n") == list(STORY)


@pytest.mark.parametrize(
    "html",
    [
        scripted(OTHER),
        scripted(STORY, OTHER[:9]),
        scripted(STORY).replace(TITLE, "Island Ferry"),
        scripted(STORY, shell="<article><p>The first crossing is today!</p></article>"),
    ],
)
def test_a_scripts_data_is_not_used_where_it_may_be_another_article(html):
    text = extract_article(html, URL).text
    assert STORY[0] not in text
    assert OTHER[0] not in text


def test_an_article_that_exists_only_in_noscript_is_found():
    html = f'<div id="app"></div><noscript><h1>{TITLE}</h1><img src="a.jpg">{paragraphs(PARAGRAPHS)}</noscript>'
    assert extract_article(f"<body>{html}", URL).text.split("\n") == list(PARAGRAPHS)


def test_an_anchor_that_is_left_open_is_no_link():
    html = page(body=f'{paragraphs(PARAGRAPHS[:3])}<a name="more">{paragraphs(PARAGRAPHS[3:])}')
    assert extract_article(html, URL).text.split("\n") == list(PARAGRAPHS)


def test_footnotes_in_a_footer_after_the_article_are_kept():
    html = page(body=f'{paragraphs(PARAGRAPHS[:3])}<p>{PARAGRAPHS[3]}<sup><a href="#n1">1</a></sup></p>')
    notes = '</main><footer class="footnotes"><ol><li id="n1">Council minutes.</li></ol></footer>'
    assert extract_article(html.replace("</main>", notes), URL).text.endswith("Council minutes.")


def test_a_short_sentence_between_two_paragraphs_is_kept():
    html = page('<p class="aside">Write to <a href="https://port.example">me@port.example</a> today.</p>')
    assert extract_article(html, URL).text.split("\n")[2] == "Write to me@port.example today."


def found_text(html, hints, title=TITLE):
    root = parse_html(html)
    clues = read_clues(read_declared(root, URL), URL, hints, title, None)
    return finish(find_content(root, Page(URL, html.encode()), clues, hints, repair_media), URL, title)[1]


def test_the_headline_is_left_out_when_the_title_differs_from_it():
    assert found_text(page(), Hints(), "Quicker crossings").split("\n") == list(PARAGRAPHS)


def test_text_that_the_sources_other_articles_share_is_dropped():
    standing = "The harbour has been served by a ferry since 1887, and this column has followed the boats for years."
    html = page(f"<p>{standing}</p>")
    assert standing in found_text(html, Hints())
    assert found_text(html, Hints(repeated=frozenset(block_hashes(standing)))).split("\n") == list(PARAGRAPHS)


def test_the_items_title_and_summary_point_to_a_short_post_beside_a_longer_text():
    post = "No boats will sail on Thursday, because the slipway on the island side is being repaired after the storm."
    html = f"<div><h2>Thursday closure</h2><p>{post}</p></div><div>{paragraphs(PARAGRAPHS)}</div>"
    hints = Hints("Thursday closure", post, repeated=frozenset(block_hashes("\n".join(PARAGRAPHS))))
    assert found_text(html, hints, hints.title) == post


@pytest.mark.parametrize(
    "html",
    [
        "",
        " \n",
        "<html><head><title>Nothing</title></head></html>",
        "<script>alert(1)</script>",
        "<div>" * 100_000,
        "<div>" * 100_000 + "Too deep",
        random.Random(1).randbytes(200_000).decode(errors="replace"),
        random.Random(2).randbytes(200_000).decode("latin-1"),
    ],
    ids=["empty", "blank", "head", "script", "nested", "nested text", "binary", "binary as Latin-1"],
)
def test_input_that_is_no_page_gives_an_empty_result(html):
    article = extract_article(html, URL)
    assert (article.html, article.text) == ("", "")


def test_an_article_is_found_under_deep_nesting():
    assert extract_article("<div>" * 1500 + paragraphs(PARAGRAPHS), URL).text.split("\n") == list(PARAGRAPHS)


@pytest.mark.parametrize("length", [70, 130, 200, 300, 500, 3000])
def test_a_very_long_article_is_whole(length):
    texts = [f"{PARAGRAPHS[n % 4]} That was day {n}." for n in range(length)]
    assert extract_article(page(body=paragraphs(texts)), URL).text.split("\n") == texts


def test_a_very_long_article_keeps_the_quotations_and_lists_of_its_sections():
    def section(number):
        texts = paragraphs(f"{text} That was in week {number}." for text in PARAGRAPHS * 3)
        aside = f"<blockquote><p>Said {number} times.</p></blockquote><ul><li>Rope {number}</li><li>Tar</li></ul>"
        return f"<section><h2>Week {number}</h2>{texts}{aside}<p>{PARAGRAPHS[0]} So ended {number}.</p></section>"

    lines = extract_article(page(body="".join(map(section, range(60)))), URL).text.split("\n")
    assert {line for n in range(60) for line in (f"Said {n} times.", f"Rope {n}")} <= set(lines)


def test_an_article_after_a_drawing_that_is_never_closed_is_found():
    html = f'<svg><path d="M0 0"/><article><h1>{TITLE}</h1>{paragraphs(PARAGRAPHS)}</article>'
    assert extract_article(html, URL).text.split("\n") == list(PARAGRAPHS)


def test_the_result_is_the_same_in_every_process():
    html = page("".join(MARKUP.values()), byline='<p class="byline">By Ann Lee and Bo Chen, 3 May 2026</p>')
    script = f"import sys, feedscrape; print(ascii(feedscrape.extract_article({html!a}, {URL!r})))"
    for seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, check=True)
        assert result.stdout.decode().strip() == ascii(extract_article(html, URL))


def test_content_from_a_rule_is_finished_too():
    html = f'<td><h2>{TITLE}!</h2><script>x()</script><p>One <a href="../b">two</a></p><p>Three</p></td>'
    cell = parse_html(f"<table><tr>{html}").find(".//td")
    assert finish(cell, URL, TITLE)[1] == "One two\nThree"
    assert outer_html(cell) == '<div><p>One <a href="https://harbour.example/news/b">two</a></p><p>Three</p></div>'


def test_the_weights_are_small():
    assert model.WEIGHTS.stat().st_size < 2_500_000


@pytest.mark.parametrize("post", ["We moved the meeting to Friday.", PARAGRAPHS[0][:128]])
@pytest.mark.parametrize(
    "beside",
    [
        '</article><section id="comments">{}</section></main>',
        '<div id="comments">{}</div></article></main>',
        '</article></main><aside class="x">{}</aside>',
        '</article></main><div class="sidebar">{}</div>',
    ],
)
def test_a_short_post_is_not_padded_with_the_longer_text_beside_it(post, beside):
    html = f"<title>Meeting moved</title><main><article><h1>Meeting moved</h1><p>{post}</p>"
    assert extract_article(html + beside.format(paragraphs(PARAGRAPHS[1:])), URL).text == post
