"""Sources whose pages change under their configs."""

import pytest
import yaml

from feedscrape.items import ReadError
from tests.listings import KNOWN, LINKS, MENU, TITLES, column, days, read, repeat, site

OLD = {"start": "div.post", "fields": {"title": "h2", "published": ".date", "summary": False}}
REDESIGN = site(repeat('<article class="card"><h3><a href="{link}">{title}</a></h3><time>{date}</time></article>'))
RENAMED = site(repeat('<div class="post"><h3><a href="{link}">{title}</a></h3><i class="date">{date}</i></div>'))
STRANGERS = frozenset({"harbour.example/other"})
NOT_FOUND = site(repeat('<p><a href="{link}">{title}</a></p>'), title="Page not found | Harbour")


def committed(problem):
    return yaml.safe_load(problem.advice[problem.advice.index("records: ") : problem.advice.rindex("}") + 1])["records"]


def test_a_redesign_heals_and_prints_selectors_that_work():
    listing = read(REDESIGN, KNOWN, **OLD)
    assert (column(listing, "link"), column(listing, "title"), days(listing)) == (LINKS, TITLES, [13, 14, 15, 16])
    (problem,) = listing.problems
    assert problem.level == "degraded"
    assert committed(problem) == {"start": "article.card", "fields": {"title": "h3 a", "published": "time"}}
    again = read(REDESIGN, KNOWN, **committed(problem))
    assert (column(again, "link"), again.problems) == (LINKS, [])


def test_a_start_that_now_matches_only_the_menu_heals():
    assert column(read(REDESIGN, KNOWN, start="<li>"), "link") == LINKS


def test_a_stale_field_is_found_again():
    listing = read(RENAMED, KNOWN, **OLD)
    assert column(listing, "title") == TITLES
    assert [committed(problem) for problem in listing.problems] == [{"fields": {"title": "h3 a"}}]


def test_a_list_that_turned_over_is_no_problem():
    assert read(REDESIGN, STRANGERS, start=".card").problems == []


@pytest.mark.parametrize(("known", "body", "cause"), [
    (STRANGERS, REDESIGN, "`start: div.post` finds no records"),
    (frozenset(), REDESIGN, "`start: div.post` finds no records"),
    (STRANGERS, RENAMED, "`h2` gives no record its title"),
    (KNOWN, NOT_FOUND, "error page"),
], ids=["strangers", "first run", "field", "error page"])  # fmt: skip
def test_without_known_links_in_a_list_the_source_fails(known, body, cause):
    with pytest.raises(ReadError, match=cause) as failure:
        read(body, known, **OLD)
    assert failure.value.problem.level == "failed"
    assert failure.value.problem.advice


def test_a_field_that_never_matched_is_reported():
    listing = read(REDESIGN, start=".card", fields={"published": ".date", "price": ".price"})
    assert [problem.level for problem in listing.problems] == ["degraded", "notice"]


def test_a_list_can_be_declared_empty():
    assert read(site("<p>No vacancies.</p>"), KNOWN, start=".job", allow_empty=True).entries == []


def test_a_list_that_may_be_empty_still_heals():
    listing = read(REDESIGN, KNOWN, start=".job", allow_empty=True)
    assert (column(listing, "link"), [problem.level for problem in listing.problems]) == (LINKS, ["degraded"])
    assert read(REDESIGN, STRANGERS, start=".job", allow_empty=True).entries == []


def test_a_feed_that_became_a_page_needs_known_links():
    assert [problem.kind for problem in read(REDESIGN, KNOWN, was="feed").problems] == ["no-longer-a-feed"]
    for body, known in ((REDESIGN, STRANGERS), (NOT_FOUND, KNOWN), (site(f"<ul>{MENU}</ul>"), KNOWN)):
        with pytest.raises(ReadError, match="gave a feed and now gives a web page"):
            read(body, known, was="feed")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (site("<p>Welcome.</p>"), "records.start"),
        ('<html><div id="app"></div><script src="app.js"></script>', "records.browser"),
        ('<html><link rel="alternate" type="application/rss+xml" href="/rss">', "https://harbour.example/rss"),
        ("<html><title>Just a moment...</title><script>window._cf_chl_opt={}</script>", "bot challenge"),
    ],
    ids=range(4),
)
def test_a_page_with_no_list_fails_with_advice(body, words):
    with pytest.raises(ReadError) as failure:
        read(body)
    assert words in str(failure.value.problem)
