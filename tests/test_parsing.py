from urllib.parse import urljoin, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedscrape.items import Page
from feedscrape.markup.addresses import absolute, canonical, host_of
from feedscrape.markup.parsing import (
    decode,
    html_to_text,
    inner_html,
    parse_fragment,
    parse_html,
    remove_all,
    visible_text,
)


@pytest.mark.parametrize(
    "page",
    [
        "<title>T</title><article><p>one</p></article>two",
        "<body><p>one</p></body></html><p>two</p>",
        "<div>" * 1000 + "one" + "</div>" * 1000 + "two",
        "<p>o\x03n&#16;e</p><script>x</script>two",
    ],
)
def test_the_body_holds_all_that_a_browser_would_show(page):
    assert visible_text(parse_html(page).find("body")) == "one two"


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (Page("", "<p>café".encode("latin-1"), "text/html; charset=ISO-8859-1"), "café"),
        (Page("", '<meta charset="EUC-JP"><p>港'.encode("euc-jp"), "text/html"), "港"),
        (Page("", "<p>café".encode("cp850"), "text/html; charset=utf-8", encoding="cp850"), "café"),
        (Page("", "<p>①".encode("cp932"), encoding="Shift_JIS"), "①"),
        (Page("", "<p>it’s".encode("cp1252"), encoding="iso-8859-1"), "it’s"),
    ],
)
def test_a_page_is_decoded_as_it_is_declared_or_configured(page, text):
    assert html_to_text(decode(page)) == text


@pytest.mark.parametrize(
    ("other", "same"),
    [("https://www.A.example/p/?b=2&utm_source=x&a=1", True), ("http://a.example/p?a=1&b=2#part", False)],
)
def test_spellings_of_one_link_are_equal(other, same):
    assert (canonical(other) == canonical("http://a.example/p?a=1&b=2")) is same


@pytest.mark.parametrize("order", [list, reversed])
def test_removing_many_elements_keeps_the_text_between_them(order):
    body = parse_fragment("<i>x</i>1<i><i>x</i>x</i>2<b>3</b>4" + "<i>x</i>5" * 20_000)
    remove_all(order(body.findall(".//i")))
    assert inner_html(body) == "12<b>3</b>4" + "5" * 20_000


@given(
    st.sampled_from(
        ["https://a.example", "http://a.example:81/b/?c#d", "https://u:p@a.example/", "HTTP://A.example/b"]
    ),
    st.sampled_from(["/", "https://b.example/", "http://b.example"]),
    st.text("/.ab?#;%=", max_size=8),
)
def test_an_address_resolves_as_the_standard_library_has_it(base, start, rest):
    assert absolute(start + rest, base) == urljoin(base, start + rest)


@given(st.text("aA.-:1/@?", max_size=8))
def test_a_host_is_read_as_the_standard_library_has_it(rest):
    assert host_of(f"http://{rest}") == (urlsplit(f"http://{rest}").hostname or "").rstrip(".")


@pytest.mark.parametrize("end", ["</body>", "</html>", "</Body ></HTML>", "</body/>", '</html lang="en">'])
@pytest.mark.parametrize("rest", ["two", "<p>two</p>"])
def test_an_early_end_tag_closes_nothing(end, rest):
    root = parse_html(f"<html><body><div><p>one</p>{end}{rest}</div></body></html>")
    assert root.xpath("string(body/div)") == "onetwo"
