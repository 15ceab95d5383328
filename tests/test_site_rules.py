import json
import pickle
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedscrape import extract_article
from feedscrape.article.extraction import extract_page, filter_content
from feedscrape.article.rules import vetting
from feedscrape.article.rules.ftr import DIRECTIVES, compile_ftr
from feedscrape.article.rules.library import RuleLibrary
from feedscrape.article.rules.planning import Planner
from feedscrape.config.models import Source
from feedscrape.items import Hints, Page
from tests import corpus
from tests.articles import PARAGRAPHS

URL = "https://www.news.example/2026/wall"
EXAMPLES = Path(__file__).parents[1] / "records" / "rules"
PROSE = "".join(
    f"<p>The harbour wall reopened on day {day}, after the council had spent the winter mending what the storms broke, "
    "and the fishing boats came back to their moorings one by one.</p>"
    for day in range(8)
)
PAGE = f"""<html><head><title>Wall reopens</title><base href="/site/">
<meta property="og:image" content="/og.jpg"></head>
<body><nav class="pages"><a rel="next" href="two">Next</a></nav><h1>Wall reopens</h1>
<p class="byline">By <a rel="author">Ann Lee</a> and <a rel="author">Bo Park</a>, <time>3 March 2026</time></p>
<article class="has-share"><div id="story">{PROSE}<div class="share-bar">Share this</div> tail
<img data-full="real.jpg"><img src="/tracker/1.gif"></div></article>
<div id="note" data-promo><p>A <b title="t">short</b> note</p></div><div id="empty"> </div></body></html>"""


@pytest.fixture
def library(tmp_path):
    own, community = tmp_path / "records" / "rules", tmp_path / "community"
    own.mkdir(parents=True)
    community.mkdir()
    return RuleLibrary(own, community)


def extract(library=None, html=PAGE, url=URL, **fulltext):
    source = Source(url="https://news.example/feed", fulltext=fulltext or True)
    this_run = replace(library) if library else RuleLibrary(None, None)
    return extract_page(Page(url, html.encode()), Planner(source, this_run), Hints())


def degraded(extraction):
    return [str(problem) for problem in extraction.trace.problems if problem.level == "degraded"]


@pytest.mark.parametrize(
    ("rules", "kept", "gone"),
    [
        ("body: //div[@id='no']\nbody: //div[@id='empty']\nbody: //div[@id='note']", "short", "harbour"),
        ("body: //div[@id='story']\nstrip_id_or_class: 'share'", "tail", "Share this"),
        ("strip_id_or_class: share", "harbour", "Share this"),
        ("body: //article\nstrip_image_src: /tracker/\nsrc_lazy_load_attr: data-full", "/site/real.jpg", "tracker"),
        ("body: //div[@id='note']\nstrip_attr: //b/@title", "<b>short", "title"),
        ("body: //div[@id='note']\nstrip: //b/text()", "note", "short"),
        ("body: //div[@id='note']\ndissolve: //b | //div", "A short note", "<b"),
        ("body: //div[@id='note']\nwrap_in(i): //b", "</b></i> note", "harbour"),
        ("body: //div[@id='note']\nfind_string: short\nreplace_string: a:b\nreplace_string(a:b): long", "long", "a:b"),
        ("body: //*[@id='no'] | //*[@id='note']\nstrip: //b[not(@id='no')]", "note", "short"),
        ('replace_string(id="note"): id="aside"\nbody: //div[@id=\'aside\']', "short", "harbour"),
        ("\ufeffBody : //div[@id=“note”]\r\n", "short", "harbour"),
        ({"fields": {"content": [["#note", "#no"], [".byline", "#note"]]}}, "Ann Lee", "harbour"),
        ({"fields": {"content": "body"}, "exclude": [{"class": ".share-"}, {"id": "#note"}]}, "harbour", "Share this"),
        ({"fields": {"content": "body"}, "exclude": {"data": "promo"}}, "harbour", "short"),
        ({"fields": {"content": "body"}, "exclude": {"type": "p", "text": "short"}}, "short", "<h1"),
        ({"fields": {"content": "body"}, "exclude": {"type": "b", "text": "short"}}, "note", "short"),
        ({"include": {"id": "note"}}, "short", "harbour"),
        ({"mode": "manual"}, "short", "Next"),
        ({"mode": "manual", "manual_exclude": ["article"], "manual_include": []}, "Next", "harbour"),
        ({"fields": {"content": "#note"}, "transforms": {"select": "#note", "rename": "figure"}}, "<figure", "harbour"),
        (
            {
                "fields": {"content": "#note"},
                "transforms": {"select": "b", "set": {"lang": {"attr": "title", "template": "{}r"}}},
            },
            'lang="tr"',
            "harbour",
        ),
    ],
)
def test_content(rules, kept, gone):
    html = extract_article(PAGE, URL, rules).html
    assert kept in html
    assert gone not in html
    assert "feedscrape" not in html


@pytest.mark.parametrize("written", ["my_note", "my&lowbar;note", "my_&#110ote", "&#x6D;y_note"])
def test_a_name_matches_however_the_page_spells_it(written):
    html = PAGE.replace('id="note"', f'id="{written}"')
    assert extract_article(html, URL, "body: //div[@id='my_note']").text == "A short note"


def test_metadata_is_read_from_what_is_stripped():
    rules = "title: //b\nauthor: //a[@rel='author']\ndate: //h1\ndate: //time\nstrip: //p[@class='byline']"
    article = extract_article(PAGE, URL, rules)
    assert (article.title, article.author) == ("short", "Ann Lee, Bo Park")
    assert article.published == datetime(2026, 3, 3, tzinfo=UTC)
    assert article.summary.startswith("The harbour wall")


def test_only_the_image_has_no_fallback():
    article = extract_article(PAGE, URL, {"fields": {"title": ".no", "image": ".no"}})
    assert (article.title, article.image) == ("Wall reopens", None)


def test_the_next_page_survives_its_own_stripping():
    assert extract(rules="strip: //nav\nnext_page_link: //a[@rel='next']").next_page.endswith("example/site/two")


@pytest.mark.parametrize(("guard", "followed"), [("//nav", True), ("//table", False)])
def test_a_guarded_link(guard, followed):
    assert bool(extract(rules=f"single_page_link: //nav/a/@href\nif_page_contains: {guard}").single_page) == followed


def test_a_logged_out_page_is_a_failure():
    assert "not logged in" in extract(rules="not_logged_in_xpath: //nav").failure


def test_no_autodetection_when_the_rules_say_so():
    extraction = extract(rules="body: //table\nautodetect_on_failure: no")
    assert extraction.failure
    assert degraded(extraction)


def test_a_stale_rule_is_named_though_the_fallback_works(library):
    file = library.own / "news.example.txt"
    file.write_text("prune: no\nbody: //div[@id='old']\n")
    stale = extract(library)
    assert "harbour" in stale.article.text
    assert (stale.trace.method, stale.trace.fell_back) == ("auto", True)
    assert degraded(stale)[0].startswith("records/rules/news.example.txt:2: ")
    assert stale.trace.steps[0].note == "parsed, not applied"
    file.write_text("body: //div[@id='old']\nbody: //article\n")
    mended = extract(library).trace
    assert (mended.method, mended.rule, mended.problems) == ("rule", "records/rules/news.example.txt", [])


def test_a_community_rule_that_gives_far_less_is_stale_but_ones_own_is_obeyed(library):
    (library.community / "news.example.txt").write_text("body: //div[@id='note']")
    assert "community/news.example.txt:1" in degraded(extract(library))[0]
    assert not degraded(extract(library, community_rules=False))
    (library.own / "news.example.txt").write_text("body: //div[@id='note']")
    assert extract(library).article.text == "A short note"


def test_a_community_rule_may_choose_a_lone_picture(library):
    (library.community / "news.example.txt").write_text("body: //img[@id='strip']")
    extraction = extract(library, PAGE.replace("<h1>", '<img id="strip" src="/comic.png"><h1>'))
    assert "comic.png" in extraction.article.html
    assert extraction.trace.method == "rule"


def test_platform_and_global_rules_lie_underneath_and_are_never_stale(library):
    (library.community / ".wordpress.com.txt").write_text(
        "body: //table\nstrip: //article\nstrip: //p[contains(., '7')]"
    )
    (library.community / "global.txt").write_text("replace_string(council): parish\ntitle: //b")
    extraction = extract(library, PAGE.replace("<title>", '<meta name="generator" content="WordPress 6"><title>'))
    assert "parish" in extraction.article.text
    assert "day 7" not in extraction.article.text
    assert (extraction.article.title, extraction.trace.problems) == ("Wall reopens", [])


def test_the_users_own_file_for_a_platform_sees_the_whole_page(library):
    (library.own / ".wordpress.com.txt").write_text("next_page_link: //nav/a")
    html = PAGE.replace("<title>", '<meta name="generator" content="WordPress 6"><title>')
    extraction = extract(library, html.replace("</nav>", "<i>page</i>" * 100 + "</nav>"))
    assert extraction.next_page.endswith("/site/two")


def test_an_unpaired_find_string_harms_no_other_pair(library):
    (library.own / "news.example.txt").write_text("find_string: wall\nfind_string: boats\nreplace_string: ships")
    (library.community / "global.txt").write_text("find_string: council\nreplace_string: parish")
    extraction = extract(library)
    assert all(word in extraction.article.text for word in ("wall", "ships", "parish"))
    assert degraded(extraction)[0].startswith("records/rules/news.example.txt:1: `find_string` has no")


def test_lookup_order(library):
    host = "www.a.news.example"
    own, community = library.own, library.community
    files = [own / f"{host}.txt", own / f".{host}.txt", community / f"{host}.txt", own / "a.news.example.yaml"]
    files += [own / ".a.news.example.txt", community / "a.news.example.txt", community / ".news.example.txt"]
    for file in reversed(files):
        file.write_text("exclude: p" if file.suffix == ".yaml" else "")
        found = replace(library).for_host(host)
        assert [rules.file for rules in found] == [file.relative_to(own.parents[1]).as_posix()]


@pytest.mark.parametrize("host", ["../secret", "..", "", "a" * 5000, "a\0b"])
def test_a_host_cannot_name_other_files(library, host):
    (library.own.parent / "secret.txt").write_text("body: //p")
    assert library.for_host(host) == []


def test_the_fingerprint_follows_the_hosts_own_files(library):
    def fingerprint():
        return "".join(pickle.loads(pickle.dumps(library)).fingerprints(["https://www.news.example/"]))

    (library.own / "other.example.txt").write_text("body: //p")
    (library.community / "news.example.txt").write_text("body: //p")
    seen = [fingerprint()]
    for text in ("body: //p", "body: //b"):
        (library.own / "news.example.txt").write_text(text)
        seen.append(fingerprint())
    assert seen[0] == ""
    assert len(set(seen)) == 3


def test_headers(library):
    (library.community / "paper.example.txt").write_text("http_header(User-Agent): Googlebot\nhttp_header(cookie): a=1")

    def headers(url, **fulltext):
        return library.headers(url, Source(url="https://news.example/feed", fulltext=fulltext))

    assert headers("https://paper.example/a") == {"Cookie": "a=1"}
    assert headers("https://paper.example/a", crawler_agents=True)["User-Agent"] == "Googlebot"
    inline = "http_header(cookie): mine=1\nhttp_header(authorization): x"
    assert headers(URL, rules=inline) == {"Cookie": "mine=1"}
    assert headers("https://other.example/", rules=inline) == {}


def test_faulty_files_are_reported_with_their_lines(library):
    (library.own / "a.example.txt").write_text("titl: //h1\nbody: //div[")
    (library.own / "b.example.yaml").write_text("exclude:\n  - #ad")
    texts = [problem.text for problem in library.problems()]
    assert [text.split(": ")[0].rpartition("/")[2] for text in texts] == [
        "a.example.txt:1",
        "a.example.txt:2",
        "b.example.yaml:2",
    ]
    assert "did you mean `title`" in texts[0]


def test_code_is_called_from_the_project_folder(library, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (library.own.parents[1] / "shouting.py").write_text("def shout(element):\n    element.text = element.text.upper()")
    transforms = "[{select: b, call: shouting.shout}, {select: p, call: shouting.absent}]"
    (library.own / "news.example.yaml").write_text(f"fields: {{content: '#note'}}\ntransforms: {transforms}")
    extraction = extract(library)
    assert extraction.article.text == "A SHORT note"
    assert "shouting.absent" in degraded(extraction)[0]


def test_filters_apply_to_a_feeds_content():
    source = Source(url=URL, fulltext={"exclude": ".ad", "include": {"id": "story"}})
    assert filter_content("a<p class=ad>x</p><script>y</script> b", source) == "a b"
    assert filter_content("a<div><p id=story>b</p><p>c</p></div>", source) == '<div><p id="story">b</p></div>'


def test_the_examples_are_valid_and_show_every_directive():
    assert RuleLibrary(EXAMPLES, None).problems() == []
    text = (EXAMPLES / "news.example.txt").read_text()
    assert [name for name in DIRECTIVES if f"\n{name}" not in text] == []


def test_start_up_stays_light():
    code = """import sys
import feedscrape.article.rules.library
assert 'numpy' not in sys.modules
feedscrape.extract_article('<p>Text', 'https://news.example/')
assert 'pydantic' not in sys.modules"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


_VALUES = ["", "//*", "//p", "/html", "//body", "//@*", "//text()", "1", "//p[", "a", "no", "//p[f()]", "\0", "'"]
_LINES = st.builds(
    "{}{}: {}".format, st.sampled_from(DIRECTIVES), st.sampled_from(["", "", "(p)", "()"]), st.sampled_from(_VALUES)
)


@given(st.lists(_LINES | st.text(max_size=9), max_size=6), st.sampled_from([PAGE, "", "<p>", "<frameset>"]))
@settings(deadline=None, max_examples=150)
def test_no_rules_raise(lines, html):
    extraction = extract(html=html, rules="\n".join(lines))
    assert extraction.article.html or extraction.failure


def test_every_community_file_loads_and_runs():
    files = {name: data for name, data in corpus.pack("ftr-site-config").items() if name.endswith(".txt")}
    assert len(files) >= 2040
    for name, data in files.items():
        assert not compile_ftr(data.decode(), name, "community").problems
        rules = {"mode": "manual", "rules": data.decode()}
        assert isinstance(extract_article("<h1>Wall</h1><article><p>Text</p></article>", URL, rules).html, str)


def _as_fields(selectors):
    def alternatives(name):
        return [
            {"select": each[0], "attr": each[1]} if isinstance(each, list) and name != "content" else each
            for each in selectors.get(name) or []
            if each
        ]

    names = {"date_published": "published", "lead_image_url": "image", "dek": "summary"}
    fields = {names.get(name, name): alternatives(name) for name in ("title", "author", "content", *names)}
    return {name: specs for name, specs in fields.items() if specs}


def test_css_parsers_give_their_expected_titles():
    files = corpus.pack("css-parsers")
    right = []
    for name in sorted(name for name in files if name.endswith(".json"))[::4]:
        case = json.loads(files[name])
        fields = _as_fields({"title": case["selectors"].get("title")})
        if fields and case["expected"]["title"] and "title" not in case["caveats"]:
            html = files[name.removesuffix("json") + "html"].decode(errors="replace")
            title = extract_article(html, case["url"], {"fields": fields}).title
            right.append(" ".join(case["expected"]["title"].split()) in title)
    assert sum(right) >= 0.95 * len(right) > 0


def test_a_community_rule_that_has_grown_too_wide_loses_its_clutter(library):
    (library.community / "news.example.txt").write_text("body: //body")
    extraction = extract(library)
    assert (extraction.trace.method, extraction.trace.problems) == ("rule", [])
    assert "day 7" in extraction.article.text
    assert "Next" not in extraction.article.text


def test_a_community_rule_that_misses_paragraphs_gives_way_without_alarm(library):
    (library.community / "news.example.txt").write_text("body: //article/p[position() <= 10]")
    extraction = extract(library, f"<article>{PROSE}{PROSE.replace('day', 'night')}</article>")
    assert "night 7" in extraction.article.text
    assert (extraction.trace.method, extraction.trace.problems) == ("auto", [])


def test_a_rule_and_automatic_extraction_agree_however_they_cut_the_text_into_lines():
    assert vetting.agrees("\n".join(PARAGRAPHS), " ".join(PARAGRAPHS))
    assert not vetting.agrees(PARAGRAPHS[0], " ".join(PARAGRAPHS))


def test_json_ld_that_a_rule_removes_does_not_give_the_content():
    html = f'<script type="application/ld+json">{json.dumps({"articleBody": " ".join(PARAGRAPHS)})}</script>'
    html += "<article><p>Back from holiday. More soon.</p></article>"
    assert PARAGRAPHS[0] in extract_article(html, URL).text
    for rules in ({"exclude": "script"}, {"transforms": [{"select": "script", "remove": True}]}):
        assert extract_article(html, URL, rules).text == "Back from holiday. More soon."
