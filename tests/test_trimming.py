"""What is emptied before parsing, and above all what is not."""

import pytest

from feedscrape import extract_article
from feedscrape.article.trimming import trimmed
from tests.articles import PARAGRAPHS, URL, page, paragraphs

LONG = "filler " * 400
STORY = paragraphs(PARAGRAPHS)


@pytest.mark.parametrize("tag", ["script", "style", "svg", "nav", "footer"])
def test_what_is_never_read_is_emptied(tag):
    assert trimmed(f'a<{tag} onclick="a => b">{LONG}</{tag}>b') == f"a<{tag}></{tag}>b"


@pytest.mark.parametrize(
    "html",
    [
        f'<script type="application/ld+json">{LONG}</script>',
        f'<script type="math/tex">{LONG}</script>',
        f"<title>The <script> tag</title>{STORY}<script>go()</script>",
        f'<meta name="description" content="On <style> and <nav>">{STORY}<style>p {{}}</style><nav>Home</nav>',
        "<title><script>alert(1)</script></title>",
        f"<!-- <svg> -->{STORY}<!-- </svg> -->",
        f"<script>write('<script src=x>'); write('<nav>')</script>{STORY}<script>write('</nav>')</script>",
        f"<script>go()</SCRIPT>{STORY}<SCRIPT>go()</script>",
        f"<svg />{STORY}<svg></svg>",
        f"<nav><h1>Never closed</h1>{STORY}</nav>",
        f"<svg><article>{STORY}</article></svg>",
        f"<nav>{STORY}",
        f'<footer>{LONG}<script type="application/ld+json">{{}}</script></footer>',
        f"<navigator>{STORY}</navigator></nav>",
        f"<article>{STORY}<footer>{LONG}</footer></article>",
        f"<footer>{LONG}</footer><footer>The site's</footer>",
    ],
)
def test_what_is_read_or_in_doubt_stays(html):
    assert trimmed(html) == html


def test_a_date_that_only_a_long_script_holds_is_found():
    html = page(head=f'<script>data = {{"text": "{LONG}", "publishedAt": "2026-03-04T08:00:00Z"}}</script>')
    assert extract_article(html, URL).published.isoformat() == "2026-03-04T08:00:00+00:00"


def test_an_article_within_a_drawing_that_closes_too_late_is_found():
    assert extract_article(f"<body><svg><article>{STORY}</article></svg>", URL).text.split("\n") == list(PARAGRAPHS)


def test_rules_see_the_whole_page():
    html = page(f"<nav><b>Ann Lee</b>{LONG}</nav>")
    assert extract_article(html, URL, "author: //nav/b").author == "Ann Lee"
