"""What is cut away around a long article before it is measured, and above all what is not."""

import pytest

from feedscrape import extract_article
from feedscrape.article.auto.clues import read_clues
from feedscrape.article.auto.narrowing import narrow
from feedscrape.article.declared import read_declared
from feedscrape.items import Hints
from feedscrape.markup.parsing import outer_html, parse_html
from tests.articles import PARAGRAPHS, TITLE, URL, paragraphs

TEXTS = [f"On day {day}: {text}" for day in range(1, 4) for text in PARAGRAPHS]
HEADLINE, STORY = f"<h1>{TITLE}</h1>", paragraphs(TEXTS)
MENU = "<ul>" + "".join(f'<li><a href="/{number}">Section {number}</a></li>' for number in range(40)) + "</ul>"
TEASERS = '<div class="more"><a href="/storm">Storm closes the coast road</a></div>'


def narrowed(html, url=URL):
    root = parse_html(html)
    narrow(read_clues(read_declared(root, url), url, Hints(), TITLE, next(root.iter("h1"), None)))
    return outer_html(root)


def test_what_is_far_above_the_headline_or_after_the_text_goes():
    left = narrowed(f'<body>{MENU}<img src="lead.jpg"><div>{HEADLINE}{STORY}</div>Elsewhere{TEASERS}')
    assert f'<img src="lead.jpg"><div>{HEADLINE}{STORY}</div></body>' in left
    assert "Section 0" not in left


@pytest.mark.parametrize(
    "body",
    [
        pytest.param(f"{MENU}<div>{STORY}</div>{TEASERS}", id="no headline"),
        pytest.param(f"{MENU}<div>{HEADLINE}{paragraphs(PARAGRAPHS)}</div>{TEASERS}", id="little text"),
        pytest.param(f"{paragraphs(PARAGRAPHS)}{MENU}<div>{HEADLINE}{STORY}</div>{TEASERS}", id="text above"),
        pytest.param(f"<p>A standfirst.</p><article>{HEADLINE}{STORY}</article>", id="standfirst"),
        pytest.param(f"<div>{HEADLINE}{STORY}</div><div><pre>{'sail()' * 20}</pre></div>", id="closing code"),
        pytest.param(f"<article>{MENU}<div>{HEADLINE}{STORY}</div><ol><li>Stir</li></ol></article>", id="one article"),
        pytest.param(f'<div>{HEADLINE}<p><a href="#n1">1</a></p>{STORY}</div><div id="n1">A note</div>', id="footnote"),
        pytest.param(f"<div>{HEADLINE}{STORY}</div>{TEASERS}<div>{paragraphs(PARAGRAPHS[:1])}</div>", id="sequel"),
    ],
)
def test_a_page_that_leaves_any_doubt_stays_whole(body):
    assert narrowed(f"<body>{body}") == f"<html><body>{body}</body></html>"


def test_a_thread_keeps_its_replies():
    assert TEASERS in narrowed(f"<body><div>{HEADLINE}{STORY}</div>{TEASERS}", "https://harbour.example/forum/12")


def test_an_article_in_two_parts_is_found_whole_with_its_author():
    first, second = (
        f"<section>{HEADLINE}{paragraphs(TEXTS[:-2])}</section>",
        f"<section>{paragraphs(TEXTS[-2:])}</section>",
    )
    article = extract_article(f'<body>{MENU}<div>{first}{second}</div><div class="author">By Ann Lee</div>', URL)
    assert article.text.split("\n") == TEXTS
    assert article.author == "Ann Lee"
