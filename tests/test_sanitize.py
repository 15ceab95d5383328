import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedscrape.markup.parsing import parse_fragment
from feedscrape.markup.sanitize import sanitize

BASE = "https://h.example/post/"
VIDEO = "https://www.youtube.com/embed/abcdefghijk"


@pytest.mark.parametrize(
    "html",
    [
        '<figure><img src="https://h.example/a.png" alt="A" width="9"><figcaption>A</figcaption></figure>',
        '<img src="https://h.example/a" srcset="https://h.example/w_1,h_2/a 1x, https://h.example/w_2,h_4/a 2x">',
        '<picture><source srcset="https://h.example/a.avif" type="image/avif"><img src="https://h.example/a"></picture>',
        '<img src="data:image/png;base64,AAAA">',
        '<table><tbody><tr><th scope="row">a</th><td colspan="2">b</td></tr></tbody></table>',
        '<pre><code class="language-c">if (a &lt; b)\n    c();</code></pre>',
        '<math display="block"><mfrac><mi>a</mi><mn>2</mn></mfrac></math>',
        '<p dir="rtl" lang="he">א<sup><a href="#fn1">1</a></sup></p><ol><li id="fn1">ב</li></ol>',
        '<video poster="https://h.example/p.jpg" controls=""><source src="https://h.example/v.mp4">Old</video>',
        '<a href="mailto:ann@h.example">Ann</a>',
    ],
)
def test_article_markup_is_kept(html):
    assert sanitize(html, BASE) == html


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<p onclick="x()" style="color:red" class="a" id="b">a<script>x()</script><!-- c --></p>', "<p>a</p>"),
        ('<a href=" jav\tascript:x()">a</a><a href="data:text/html,x">b</a>', "<a>a</a><a>b</a>"),
        ('<img src="data:image/svg+xml,x"><svg onload="x()"><text>a</text></svg><base href="//e.example">', ""),
        ('<img src="./a.png"><a href="#more">a</a>', f'<img src="{BASE}a.png"><a href="{BASE}#more">a</a>'),
        ('<a href="https://ann:pw@h.example/a b">a</a>', '<a href="https://h.example/a%20b">a</a>'),
        ('<a href="file:///etc/passwd">a</a>', "<a>a</a>"),
        ('<iframe src="/map" title="Map">x</iframe>b', '<a href="https://h.example/map">Map</a>b'),
        (
            '<iframe src="https://youtube.com.e.example/embed/x" title="x"></iframe>',
            '<a href="https://youtube.com.e.example/embed/x">x</a>',
        ),
        ('<iframe srcdoc="<script>x()</script>"></iframe><iframe src="javascript:x()"></iframe>', ""),
        ('<embed src="a.pdf" title="Plan">b', f'<a href="{BASE}a.pdf">Plan</a>b'),
        ('<p><img src="/count" width="1" height="1"></p>', ""),
        ('a <img class="wp-smiley" src="/s.png" alt="🙂">', "a 🙂"),
        (
            '<picture><source srcset="/a.png 2x"><img></picture>',
            '<picture><source srcset="https://h.example/a.png 2x"><img src="https://h.example/a.png"></picture>',
        ),
        ("<center>a</center><center>b</center>", "<div>a</div><div>b</div>"),
        ("<tr><th>a</th><td>b</td></tr>", "<div>a</div><div>b</div>"),
        ("a\x03 > b&#16;", "a &gt; b"),
        ("a<img>&&#1;#1;b<img>&#</body>1;c", "a bc"),
    ],
)
def test_what_is_changed(html, expected):
    assert sanitize(html, BASE) == expected


def test_known_players_are_kept_in_a_sandbox():
    [frame] = parse_fragment(sanitize(f'<iframe src="{VIDEO[6:]}" sandbox="allow-top-navigation"></iframe>', BASE))
    assert frame.get("src") == VIDEO
    assert "allow-scripts" in frame.get("sandbox") and "navigation" not in frame.get("sandbox")


def test_clean_leaves_plain_article_markup():
    html = f'<div><div><span title="t">a</span></div><div>b</div><iframe src="{VIDEO}" title="Film"></iframe></div>'
    assert (
        sanitize(html, BASE, clean=True)
        == '<p>a</p><p>b</p><a href="https://www.youtube.com/watch?v=abcdefghijk">Film</a>'
    )


def test_without_images():
    html = '<a href="/big"><img src="/a"></a><picture><source srcset="/b"><img src="/c"></picture><video poster="/d">'
    assert sanitize(html, BASE, images=False) == '<video controls=""></video>'


def test_file_addresses_are_kept_only_for_local_sources():
    assert sanitize('<img src="a.png">', "file:///site/", local=True) == '<img src="file:///site/a.png">'
    assert sanitize('<img src="a.png">', "file:///site/") == sanitize('<img src="a.png">', None) == ""


def test_absurd_nesting_keeps_the_text_before_it():
    assert sanitize("<p>kept</p>" + "<div>" * 50_000, BASE).startswith("<p>kept</p>")


TAGS = "a b p div pre table tbody tr td li h2 img iframe object embed video source "
TAGS += "math mtext svg style script noscript xmp form"
ATTRIBUTES = ["", 'href="javascript:x()"', "src=data:text/html,x", "onerror=x()", 'href="#a"', "id=a", "src=/a"]
ATTRIBUTES += [f"src={VIDEO}", 'srcset="a, javascript:x() 2x"', 'title="</style><img src=a onerror=x()>"']
PIECES = (
    st.builds("<{} {}>".format, st.sampled_from(TAGS.split()), st.sampled_from(ATTRIBUTES))
    | st.sampled_from(
        [*(f"</{tag}>" for tag in TAGS.split()), "<!--", "-->", "<![CDATA[", "\n", "&#13;", "&nbsp;", "<"]
    )
    | st.text(max_size=3)
)


@settings(deadline=None, max_examples=300)
@given(st.lists(PIECES, max_size=12).map("".join), st.booleans(), st.booleans())
def test_any_markup_comes_out_safe_and_settled(html, clean, images):
    safe = sanitize(html, BASE, clean=clean, images=images)
    assert sanitize(safe, BASE, clean=clean, images=images) == safe
    for node in parse_fragment(safe).iterdescendants():
        assert node.tag not in {"script", "style", "svg", "object", "embed", "form", "" if images else "img"}
        assert node.tag != "iframe" or node.get("src") == VIDEO
        for name, value in node.items():
            assert not name.startswith("on")
            assert name not in {"href", "src", "srcset"} or (
                value.startswith(("https:", "#")) and "script:" not in value
            )
