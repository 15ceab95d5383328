import pytest

from feedscrape.article.extraction import extract_page
from feedscrape.article.rules.library import RuleLibrary
from feedscrape.article.rules.planning import Planner
from feedscrape.article.walls import about, block_hashes
from feedscrape.config.models import Source
from feedscrape.items import Article, Hints, Page
from tests.articles import PARAGRAPHS, TITLE, URL, page

TEASER = f"<p>{PARAGRAPHS[0]}</p>"
PAID = '<script type="application/ld+json">{"@type": "Article", "isAccessibleForFree": false, "wordCount": %d}</script>'


def extraction(html, title=TITLE, **hints):
    fetched = Page(URL, html.encode(), "text/html; charset=utf-8")
    return extract_page(fetched, Planner(Source(url=URL), RuleLibrary(None, None)), Hints(title, **hints))


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (
            "<h1>Before you continue</h1><p>We and our partners use cookies to measure audiences and to show you "
            "personalised advertising. You can accept them all, or manage your privacy settings.</p>",
            "consent",
        ),
        (
            "<h1>Willkommen</h1><p>Wir verwenden Cookies, um Inhalte und Werbung zu personalisieren. Ihre "
            "Einwilligung können Sie jederzeit in den Einstellungen widerrufen.</p>",
            "consent",
        ),
        ("<title>Just a moment...</title><p>This will only take a few seconds.</p>", "challenge"),
        ("<p>Please enable JavaScript and cookies to continue.</p>", "challenge"),
        ('<p>Un instant, s’il vous plaît.</p><form id="challenge-form"></form>', "challenge"),
        (page(body=f'{TEASER}<div class="paywall"><a href="/buy">Subscribe to continue reading</a></div>'), "paywall"),
        (page(body=TEASER, head=PAID % 900), "paywall"),
        (page(body=TEASER + PAID % 900), "paywall"),
    ],
)
def test_a_wall_is_named(html, cause):
    assert cause in extraction(html).failure


def test_a_wall_in_any_language_is_known_by_being_the_same_for_other_items():
    html = """<h1>Karibu</h1><p>Tafadhali kubali masharti yetu ya matumizi kabla ya kuendelea kusoma habari hizi.</p>
    <div><a href="/ndiyo">Ndiyo</a> <a href="/hapana">Hapana</a></div>"""
    first = extraction(html)
    assert first.failure is None
    assert "same text" in extraction(html, repeated=frozenset(first.blocks)).failure


@pytest.mark.parametrize(
    ("html", "title"),
    [
        (page(body="<p>No boats today.</p>"), TITLE),
        (page(body=TEASER, head=PAID % 35), TITLE),
        (page("<p>Subscribe to our newsletter to keep up with the boats.</p>" + 3 * TEASER), TITLE),
        (
            "<h1>Ginger cookies</h1><p>These cookies need an hour, and I agree that they are worth it.</p>",
            "Ginger cookies",
        ),
        ("<h1>Just a moment of calm</h1><p>The harbour at dawn, with no wind.</p>", "Just a moment of calm"),
        (page(body=f'{TEASER}<script src="/cdn-cgi/challenge-platform/main.js"></script>'), TITLE),
    ],
)
def test_a_short_real_post_is_no_wall(html, title):
    assert extraction(html, title).failure is None


def test_block_hashes_ignore_spacing_and_short_lines():
    assert block_hashes(f"Ingredients\n{PARAGRAPHS[0]}") == block_hashes(PARAGRAPHS[0].replace(" ", "  "))
    assert len(set(block_hashes("\n".join(PARAGRAPHS)))) == 4


@pytest.mark.parametrize(
    ("title", "text", "belongs"),
    [
        ("Islanders welcome their new ferry", PARAGRAPHS[0], True),
        ("School wins regional sailing cup", PARAGRAPHS[0], False),
        ("新しいフェリーが就航", "島の新しいフェリーが月曜日に就航した。", True),
        ("学校が優勝", "クッキーに同意してください。", False),
    ],
)
def test_whether_an_article_belongs_to_a_title(title, text, belongs):
    assert about(title, Article(text=text)) is belongs


@pytest.mark.parametrize(
    ("body", "is_shell"),
    [
        ('<div id="root"></div><p>© Harbour</p>', True),
        ('<div class="mount"></div><footer>Copyright 2026 Harbour Post. All rights reserved.</footer>', True),
        ("<app-root></app-root><div>Harbour Post</div>", True),
        ('<div id="app"></div>', True),
        ('<div id="app">Loading…</div>', True),
        ('<div id="app"></div><p>Back from holiday. More soon.</p>', False),
        ("<article><p>Gone fishing</p></article>", False),
        ('<img src="/strips/12.png" width="900"><p>© Harbour</p>', False),
    ],
)
def test_a_page_that_scripts_draw_is_told_from_a_short_post(body, is_shell):
    failure = extraction(f'<title>Harbour</title><body>{body}<script src="/app.js"></script>').failure
    assert "drawn by scripts; try `fulltext.browser: chromium`" in failure if is_shell else failure is None
