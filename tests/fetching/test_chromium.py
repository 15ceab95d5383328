"""Rendering in a real Chromium."""

import gzip
import shutil
from importlib.util import find_spec

import pytest
import trustme

from feedscrape import limits
from tests.fetching.driver import PUBLIC, want
from tests.server import Reply, Tunnel, redirect

needs_chromium = pytest.mark.skipif(
    not (shutil.which("chromium") and find_spec("scrapy_playwright")), reason="needs Chromium and the browser extra"
)
pytestmark = needs_chromium

TEXT = "<p>" + "The harbour wall is being mended. " * 10 + "</p>"
PATIENT = {"timeout": 60}


def rendered(url, **options):
    return want(url, browser="chromium", **options)


def test_scripts_scrolling_and_waiting(fetch, site):
    site.pages["/more"] = "fetched"
    site.pages["/script"] = Reply(
        (TEXT + "<p id=a>é</p><script>fetch('/more').then(r => r.text()).then(t => a.append(t))</script>").encode(
            "cp1252"
        ),
        headers={"Content-Type": "text/html; charset=windows-1252", "ETag": '"shell"'},
    )
    site.pages["/late"] = TEXT + "<script>setTimeout(() => document.body.className = 'is ready', 1500)</script>"
    site.pages["/lazy"] = f"""{TEXT}<div style="height: 5000px"></div><p id=end></p><script>
        let n = 0;
        new IntersectionObserver(([seen]) => seen.isIntersecting && n < 2 &&
            end.insertAdjacentHTML("beforebegin", `<div style="height: 3000px">part ${{++n}}</div>`)).observe(end)
        </script>"""
    script, late, lazy = fetch.all(
        rendered(site.url("/script")),
        rendered(site.url("/late"), wait_for="<body class=ready>"),
        rendered(site.url("/lazy"), scroll=True),
        **PATIENT,
    )
    assert ("éfetched".encode() in script.body, script.encoding, script.etag) == (True, "utf-8", None)
    assert b'class="is ready"' in late.body
    assert b"part 2" in lazy.body


def test_nothing_in_a_page_reaches_a_private_address(fetch, site, public):
    inside = site.url("/inside")
    public.pages |= {
        "/detour": redirect(inside),
        "/worker.js": f"fetch('{inside}')",
        "/control": "ok",
        "/leave": f"{TEXT}<script>location = '{inside}'</script>",
        "/page": f"""{TEXT}<link rel=prefetch href="{inside}"><img src="{inside}"><img src="/detour">
            <iframe src="http://localhost:{site.port}/"></iframe><script src="http://private.test:{site.port}/"></script>
            <script>
            fetch("{inside}"); fetch("/detour"); navigator.sendBeacon("{inside}"); new Worker("/worker.js");
            new WebSocket("ws://{site.address}/"); open("{inside}"); fetch("/control");
            </script>""",
    }
    page, detour, leave = fetch.all(*(rendered(public.url(p)) for p in ("/page", "/detour", "/leave")), **PATIENT)
    assert (page.status, public.hits("/control"), public.hits("/worker.js")) == (200, 1, 1)
    assert (detour.kind, leave.kind) == ("blocked", "blocked")
    assert not site.requests


def test_headers_and_cookies_stay_with_their_site(fetch, public):
    home, away = f"http://public.test:{public.port}", f"http://other.test:{public.port}"
    public.pages |= {
        "/page": f"{TEXT}<script src='/own.js'></script><script src='/detour'></script>",
        "/detour": redirect(f"{away}/away.js"),
        "/moved": redirect(f"{away}/stranger"),
        "/stranger": f"{TEXT}<script src='{home}/borrowed.js'></script>",
    }
    http = {"headers": {"X-Key": "k", "Cookie": "a=1; b=2", "User-Agent": "mine", "Referer": "http://r.test/"}}
    _, moved = fetch.all(rendered(f"{home}/page", http=http), rendered(f"{home}/moved", http=http), **PATIENT)

    def sent(path):
        return [public.asked(path)[0].headers[name] for name in ("X-Key", "Cookie", "User-Agent")]

    assert sent("/page") == sent("/own.js") == ["k", "a=1; b=2", "mine"]
    assert sent("/away.js") == sent("/stranger") == sent("/borrowed.js") == [None, None, "mine"]
    assert public.asked("/page")[0].headers["Referer"] == "http://r.test/"
    assert moved.url == f"{away}/stranger"


def test_a_feed_behind_a_scripted_check_and_a_media_file(fetch, site):
    check = Reply("<script>document.cookie = 'passed=1'; location.reload()</script>", status=403)
    site.pages["/feed"] = lambda request: (
        Reply("<rss/>", headers={"Content-Type": "text/xml"}) if request.headers["Cookie"] else check
    )
    site.pages["/paper.pdf"] = b"%PDF-1.7"
    feed, paper = fetch.all(rendered(site.url("/feed"), purpose="source"), rendered(site.url("/paper.pdf")), **PATIENT)
    assert (feed.body, paper.body, paper.content_type) == (b"<rss/>", b"", "application/pdf")


def test_failures_are_named(fetch, site, serve):
    bomb = gzip.compress(b"<!--" + b" " * 21 * limits.MEGABYTE)
    site.pages |= {"/bomb": Reply(bomb, headers={"Content-Encoding": "gzip"}), "/gone": Reply(TEXT, status=410)}
    untrusted = serve(PUBLIC, trustme.CA().issue_cert(PUBLIC))
    errors = fetch.all(*map(rendered, (site.url("/bomb"), site.url("/gone"), untrusted.url())), **PATIENT)
    assert [error.kind for error in errors] == ["too_large", "gone", "certificate"]


def test_a_page_that_never_yields_times_out_alone(fetch, site, public):
    site.pages["/spin"], public.pages["/fine"] = "<script>for (;;);</script>", TEXT
    assert fetch(rendered(site.url("/spin")), timeout=1).kind == "timeout"
    assert b"harbour" in fetch(rendered(public.url("/fine")), **PATIENT).body


def test_the_browser_uses_the_sources_proxy(fetch, site, serve):
    untrusted = serve(PUBLIC, trustme.CA().issue_cert("public.test"))
    site.pages |= {"http://public.test/page": TEXT, "public.test:443": Tunnel(untrusted)}
    http = {"proxy": f"http://me:secret@{site.address}", "robots": False}
    plain, secure = fetch.all(*(rendered(f"{s}://public.test/page", http=http) for s in ("http", "https")), **PATIENT)
    assert b"harbour" in plain.body
    assert secure.kind == "certificate"  # so the tunnel reached the site
    assert {request.headers["Proxy-Authorization"] for request in site.requests} == {"Basic bWU6c2VjcmV0"}
