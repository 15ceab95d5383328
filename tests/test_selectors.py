import contextlib

import pytest
from cssselect import HTMLTranslator
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from feedscrape.markup.parsing import parse_html
from feedscrape.markup.selectors import check_selector, check_xpath, compile_selector

PAGE = parse_html(
    """<meta property="og:title" content="Tides"><meta name="author" value="Ann">
    <div id="a" class="post lead" data-n="7"><h2 id="h">High <b id="b">water</b></h2>
      <p id="p1" class="by md:wide">By Ann</p><p id="p2" style="color:red; margin:0">Price 12.50 a day</p>
      <div id="ad"><span id="s">Advertisement</span></div></div>
    <div id="c" class="post"><p id="p3"><a id="l" rel="next nofollow" href="/x?a=1&amp;b=2">More</a></p></div>
    <table id="t1"><tr id="r1"><td><table id="t2"><tbody><tr id="r2"><td id="d">x</td></tr></tbody></table></td></tr>
    </table>"""
)


def picked(spec, root=PAGE):
    check_selector(spec)
    return " ".join(
        found if isinstance(found, str) else found.get("id") for found in compile_selector(spec).values(root)
    )


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("<p>", "p1 p2 p3"),
        ('<DIV CLASS="post">', "a c"),
        ("<div class='lead post'>", "a"),
        ("<div class=”post lead”>", "a"),
        ("<div class=post id=c>", "c"),
        ("<div class=pos>", ""),
        ("<div data-n>", "a"),
        ('<a rel="next"/>', "l"),
        ('<a href="/x?a=1&amp;b=2">', "l"),
        ('<p style="color: red;">', "p2"),
        ("p:first", "p1"),
        (".post p:last", "p3"),
        ("p:eq(1)", "p2"),
        ("p:eq(-1)", "p3"),
        ("p:gt(0)", "p2 p3"),
        ("p:lt(2)", "p1 p2"),
        ("p:odd", "p2"),
        (".post:last p", "p3"),
        ("p:not(:first)", "p2 p3"),
        ("p:not(#a p)", "p3"),
        ("p:not(.by, [style])", "p3"),
        ("div:has(a[rel~=next], b)", "a c"),
        ("div:has(> span)", "ad"),
        ("h2:has(+ p.by)", "h"),
        ("#a > :first-of-type", "h p1 ad"),
        ("h2 ~ p", "p1 p2"),
        ("#p3, :header", "h p3"),
        (r".md\:wide", "p1"),
        ("[DATA-N=7]", "a"),
        ("[class^='BY' i]", "p1"),
        ("div:contains('Advertisement')", "a ad"),
        ("div:contains(advertisement)", ""),
        ("div:content(‘Advertisement’)", "ad"),
        (":content('Advertisement')", "s"),
        ("h2::text", "High"),
        ("h2 ::text", "High water"),
        ("meta[name=og:title]::attr(value)", "Tides"),
        ('meta[property="author"]::attr(content)', "Ann"),
        ("#t1 > tbody > tr", "r1"),
        ("#t1 > tbody:nth-child(1) > tr > td > table > tbody > tr > td", "d"),
        ("/html/body/table/tbody/tr/td/table/tbody/tr", "r2"),
        ('//*[@id="t1"]/tbody/tr[1]', "r1"),
        ("id('c')/p", "p3"),
        ("//div[@id=“c”]", "c"),
        ("(//p)[2]", "p2"),
        ("substring-after(//p, 'By ')", "Ann"),
        ({"select": "#p2", "match": r"[\d.]+"}, "12.50"),
        ({"select": "<div>", "attr": "data-n", "match": r"(\d)", "template": "/item/{}"}, "/item/7"),
        ({"value": "Ann"}, "Ann"),
    ],
)
def test_selects(spec, expected):
    assert picked(spec) == expected


@pytest.mark.parametrize(
    ("spec", "expected"),
    [("//p", "p3"), ("//div", "c"), ("(//p)[1]", "p3"), ("@id", "c"), ("div", "c"), ("<div>", "c"), ("> p", "p3")],
)
def test_a_record_is_the_whole_world(spec, expected):
    assert picked(spec, PAGE.find(".//div[@id='c']")) == expected


@pytest.mark.parametrize("spec", ["<pubdate>", "pubDate", "<dc:date>", "dc|date", "//dc:date"])
def test_names_in_xml(spec):
    root = etree.fromstring('<r xmlns:dc="urn:dc"><pubDate id="x"/><dc:date id="x"/></r>')
    assert picked(spec, root) == "x"


def test_an_article_is_not_the_nearest_element_to_one_of_its_paragraphs():
    assert picked("div:content('Advert')", parse_html(f"<div id=a><p>{'word ' * 200}</p><p>Advert</p></div>")) == ""


@pytest.mark.parametrize(
    ("spec", "hint"),
    [
        (None, "quotes"),
        ("", "quotes"),
        ({"select": ""}, "quotes"),
        (["itemprop"], "quotes"),
        ('<div class="a>', "not closed"),
        ("<h2><a>", "more than one"),
        ("div[", "unexpected"),
        ("div >", "ends too early"),
        ("div.", "unexpected"),
        (".md:wide", "colon"),
        ("p:eq(x)", "whole number"),
        ("a::href", "::attr"),
        (":not(" * 500 + "a" + ")" * 500, "too deeply"),
        ("//div[", "XPath"),
        ("//div[contain(@id, 'a')]", "contain"),
        ("//div[contains(@id='a')]", "arguments"),
        ({"selct": "a"}, "not a key"),
        ({"select": "a", "before": "b"}, "not both"),
        ({"select": "a", "match": "("}, "regular expression"),
        ({"select": "a", "template": "x"}, "{}"),
    ],
)
@pytest.mark.parametrize("json", [False, True])
def test_refuses(spec, hint, json):
    with pytest.raises(ValueError, match=hint):
        check_selector(spec, json=json)


@pytest.mark.parametrize("spec", ["data.items[*]", "[0].name", "@", "join(', ', tags)", "a || b"])
def test_jmespath_is_accepted_only_where_json_is(spec):
    check_selector(spec, json=True)
    with pytest.raises(ValueError, match="is not a"):
        check_selector(spec)


def test_valid_functions_pass_the_check():
    for expression in ("//p[position() < last() and (text() or @a)]", "//p[re:test(., 'a')]/text()"):
        check_xpath(expression)
        assert compile_selector(expression).select(PAGE)


_COMPOUNDS = st.sampled_from(
    [
        "div",
        "p",
        "*",
        ".post",
        "[id]",
        "p:first-child",
        ":not(p)",
        "#a",
        "p:nth-of-type(2)",
        ":nth-last-child(-n + 2)",
        ":nth-child(odd)",
        "div:only-of-type",
        "p:last-child",
    ]
)


@given(_COMPOUNDS, st.lists(st.tuples(st.sampled_from([" ", " > ", "+", " ~ ", ", "]), _COMPOUNDS), max_size=3))
@settings(deadline=None)
def test_standard_css_agrees_with_cssselect(first, rest):
    css = first + "".join(map("".join, rest))
    assert compile_selector(css).select(PAGE) == PAGE.xpath(HTMLTranslator().css_to_xpath(css))


_PIECES = [*"<>/.#[]()'\"“:,*@=\\| -1\0é", "p", "div", ":not(", ":has(", ":eq(", "::attr(", "tbody", ":nth-child("]


@given(st.lists(st.sampled_from(_PIECES), max_size=8).map("".join))
@settings(deadline=None, max_examples=500)
def test_any_text_is_refused_or_selects(text):
    with contextlib.suppress(ValueError):
        check_selector(text)
        assert isinstance(compile_selector(text).select(PAGE), list)
