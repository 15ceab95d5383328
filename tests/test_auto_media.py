import pytest

from feedscrape.article.media import repair_media
from feedscrape.markup.parsing import inner_html, parse_fragment
from tests.articles import URL, content, page

BLANK = "data:image/gif;base64,R0lGODlhAQABAAAAACw="
LAZY = {
    "data-src": f'<img src="{BLANK}" data-src="real.jpg">',
    "no src": '<img data-lazy-src="real.jpg">',
    "placeholder file": '<img src="/img/placeholder.png" data-original="real.jpg">',
    "unknown attribute": '<img src="/img/blank.gif" data-full-picture="real.jpg">',
    "lazy srcset": f'<img src="{BLANK}" data-srcset="small.jpg 320w, real.jpg 1200w, huge.jpg 4000w">',
    "only srcset": '<img srcset="small.jpg, real.jpg 2x">',
    "picture": '<picture><source srcset="real.jpg 800w"><img alt="Bow"></picture>',
    "picture without img": '<picture><source data-srcset="real.jpg"></picture>',
    "noscript after": f'<img src="{BLANK}"><noscript><img src="real.jpg"></noscript>',
    "noscript before": '<noscript><img src="real.jpg"></noscript><img data-src="real.jpg">',
    "noscript and data-src": f'<img src="{BLANK}" data-src="real.jpg"><noscript><img src="real.jpg"></noscript>',
    "noscript and preview": '<div><img src="blur.jpg" alt="Bow"></div>'
    '<noscript><img src="real.jpg" alt="Bow"></noscript>',
    "only noscript": '<noscript><img src="real.jpg"></noscript>',
    "amp": '<amp-img src="real.jpg"><noscript><img src="real.jpg"></noscript></amp-img>',
    "empty figure": '<figure><div data-image="real.jpg"></div></figure>',
    "flag, not an address": '<img src="real.jpg" data-lazy="true">',
    "template, not an address": '<img src="real.jpg" data-src="/img/{width}/a.jpg">',
}


@pytest.mark.parametrize("kind", LAZY)
def test_the_real_image_is_in_the_article_once(kind):
    assert content(page(LAZY[kind])).xpath("//img/@src") == [f"{URL}real.jpg"]


def test_commas_inside_srcset_addresses_are_kept():
    (image,) = content(page('<img srcset="/w_400,c_fill/a.jpg 400w,/w_800,c_fill/a.jpg 800w">')).iter("img")
    site = "https://harbour.example"
    assert image.get("src") == f"{site}/w_800,c_fill/a.jpg"
    assert image.get("srcset") == f"{site}/w_400,c_fill/a.jpg 400w, {site}/w_800,c_fill/a.jpg 800w"


@pytest.mark.parametrize(
    "embed",
    [
        '<div class="video"><iframe src="//www.youtube.com/embed/abcdefghijk"></iframe></div>',
        '<iframe src="about:blank" data-src="https://www.youtube.com/embed/abcdefghijk"></iframe>',
        '<div data-embed="&lt;iframe src=&quot;https://www.youtube.com/embed/abcdefghijk?rel=0&quot;&gt;"></div>',
        '<lite-youtube videoid="abcdefghijk"><a href="#">Play</a></lite-youtube>',
        '<noscript><iframe src="https://www.youtube.com/embed/abcdefghijk"></iframe></noscript>',
    ],
)
def test_an_embedded_video_is_kept(embed):
    assert content(page(embed)).xpath("//iframe/@src") == ["https://www.youtube.com/embed/abcdefghijk"]


def repaired(html, *attributes):
    body = parse_fragment(html)
    repair_media(body, attributes)
    return body


def test_a_named_lazy_attribute_comes_first():
    assert repaired('<img data-src="a.jpg" data-big="/b">', "data-big")[0].get("src") == "/b"


def test_a_different_image_beside_a_noscript_stays():
    body = repaired('<img src="a.jpg"><noscript><img src="b.jpg"></noscript> and text')
    assert inner_html(body) == '<img src="a.jpg"><img src="b.jpg"> and text'


def test_a_formula_is_there_once():
    typeset = '<span><math><mi>x</mi></math></span><span aria-hidden="true">x</span>'
    assert inner_html(repaired(typeset)) == "<span><math><mi>x</mi></math></span>"
    assert inner_html(repaired('<p><script type="math/tex">x^2</script></p>')) == "<p><code>x^2</code></p>"
