"""What is taken out before parsing, and above all what is not."""

import pytest

from feedscrape import extract_article
from feedscrape.article import trimming
from feedscrape.article.extraction import extract_page
from feedscrape.article.rules.library import RuleLibrary
from feedscrape.article.rules.planning import Planner
from feedscrape.config.models import Source
from feedscrape.items import Hints, Page
from tests.articles import PARAGRAPHS, URL, page, paragraphs

LONG = "filler " * 400
PADDING = " " * 20_000  # small pages are not trimmed
STORY = paragraphs(PARAGRAPHS)


def trimmed(html):
    return trimming.trimmed(html.encode()).decode()


@pytest.mark.parametrize(
    "element",
    [
        *(f'<{tag} onclick="a => b">{LONG}</{tag}>' for tag in ("style", "svg", "nav", "select", "footer")),
        '<script src="app.js"></script>',
        '<script>if (a<b) write("<p>")</script>',
        '<nav><ul><li><a href="/"><svg><path/></svg>Home</a></ul></nav>',
        '<link rel="preload" href="font.woff2">',
    ],
)
def test_what_is_never_read_is_taken_out(element):
    assert trimmed(f"{PADDING}a{element}b") == f"{PADDING}ab"
    assert trimmed(element) == element


@pytest.mark.parametrize(
    "html",
    [
        f'<script type="application/ld+json">{LONG}</script>',
        '<script type="application/ld+json">{"articleBody": "<nav>Home</nav> <style>p {}</style>"}</script>',
        f'<script data-k="a>b" type="application/ld+json">{LONG}</script>',
        """<script data-x="a>b" data-y="</script>">write("<p>A")</script>""",
        '<link href="a.css" title="a>b">',
        f'<script type="math/tex">{LONG}</script>',
        "<title><script>alert(1)</script></title>",
        f"<!-- <svg> -->{STORY}<!-- </svg> -->",
        f"<svg />{STORY}<SVG></SVG></svg>",
        f"<nav><h1>Never closed</h1>{STORY}</nav>",
        f"<svg><article>{STORY}</article></svg>",
        f"<nav>{STORY}",
        f'<footer>{LONG}<script type="application/ld+json">{{}}</script></footer>',
        f"<navigator>{STORY}</navigator></nav>",
        f"<article>{STORY}<footer>{LONG}</footer></article>",
        f"<footer>{LONG}</footer><footer>The site's</footer>",
        '<link rel="stylesheet" href="https://substackcdn.com/theme.css">',
    ],
)
def test_what_is_read_or_in_doubt_stays(html):
    assert trimmed(PADDING + html) == PADDING + html


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<title>The <script> tag</title>", "<script>go()</script>"),
        ('<meta name="description" content="On <style> and <nav>">', "<style>p {}</style><nav>Home</nav>"),
        ('<img alt="The <select> menu">', "<select><option>One</select>"),
        ("<script>write('<script src=x>'); write('<nav>')</script>", "<script>write('</nav>')</script>"),
        ("<script>go()</SCRIPT>", "<SCRIPT>go()</script>"),
        ("<svg />", "<svg></svg>"),
    ],
)
def test_a_tag_that_only_seems_open_does_not_swallow_the_story(before, after):
    assert STORY in trimmed(PADDING + before + STORY + after)


def test_a_date_that_only_a_script_holds_is_found():
    html = page(head=f'{PADDING}<script>data = {{"publishedAt": "2026-03-04T08:00:00Z"}}</script>')
    assert extract_article(html, URL).published.isoformat() == "2026-03-04T08:00:00+00:00"


def test_an_article_within_a_drawing_that_closes_too_late_is_found():
    html = f"{PADDING}<body><svg><article>{STORY}</article></svg>"
    assert extract_article(html, URL).text.split("\n") == list(PARAGRAPHS)


@pytest.mark.parametrize("encoding", ["shift_jis", "euc-jp", "iso-2022-jp", "utf-16"])
def test_a_page_in_another_encoding_is_read_alike(encoding):
    line = "新しいフェリーは月曜日の朝、約二百人の乗客を乗せて初めて島へ渡り、所要時間は十五分短くなりました。" * 3
    script = '<script>say("表示能力")</script>'
    html = page(f"{script}<p>{line}</p><nav>ソフト</nav>", head=f'<meta charset="{encoding}">{PADDING}{script}')
    fetched = Page(URL, html.encode(encoding, "xmlcharrefreplace"))
    article = extract_page(fetched, Planner(Source(url=URL), RuleLibrary(None, None)), Hints()).article
    assert article.text.split("\n") == [*PARAGRAPHS[:2], line, *PARAGRAPHS[2:]]


def test_rules_see_the_whole_page():
    html = page(f"{PADDING}<nav><b>Ann Lee</b></nav>")
    assert extract_article(html, URL, "author: //nav/b").author == "Ann Lee"
