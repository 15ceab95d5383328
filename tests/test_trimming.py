"""What is taken out before parsing, and above all what is not."""

import pytest

from feedscrape import extract_article
from feedscrape.article import trimming
from tests.articles import PARAGRAPHS, URL, page, paragraphs

LONG = "filler " * 400
PADDING = " " * 20_000  # small pages are not trimmed
STORY = paragraphs(PARAGRAPHS)


def trimmed(html):
    return trimming.trimmed(html.encode()).decode()


@pytest.mark.parametrize(
    "element",
    [
        *(f'<{tag} onclick="a => b">{LONG}</{tag}>' for tag in ("script", "style", "svg", "nav", "select", "footer")),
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


def test_rules_see_the_whole_page():
    html = page(f"{PADDING}<nav><b>Ann Lee</b></nav>")
    assert extract_article(html, URL, "author: //nav/b").author == "Ann Lee"
