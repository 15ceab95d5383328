"""Plain requests against loopback servers."""

import gzip
import time
from itertools import chain, repeat

import pytest
import trustme

from feedscrape import limits
from feedscrape.fetching.wants import FetchError
from tests.fetching.driver import PUBLIC, driver, want
from tests.server import Raw, Reply, Tunnel, redirect

OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
FREE = {"robots": False}


def test_conditional_requests(fetch, site):
    site.pages["/feed.xml"] = "<rss/>"
    first = fetch(want(site.url("/feed.xml"), "source"))
    again = fetch(want(site.url("/feed.xml"), "source", etag=first.etag, last_modified="yesterday"))
    assert (first.body, again.status, again.etag) == (b"<rss/>", 304, first.etag)
    assert site.requests[1].headers["If-Modified-Since"] == "yesterday"
    assert "feedscrape" in site.requests[0].headers["User-Agent"]
    assert not site.hits("/robots.txt")


def test_two_requests_at_a_time_and_one_robots_txt(fetch, site):
    site.pages["/a"] = Reply("text", delay=0.05)
    pages = fetch.all(*(want(site.url(f"/a?{n}")) for n in range(8)))
    assert [page.body for page in pages] == [b"text"] * 8
    assert (site.most_at_once, site.hits("/robots.txt")) == (2, 1)


@pytest.mark.parametrize(("http", "robots"), [({"delay": 0.2}, ""), ({}, "User-agent: *\nCrawl-delay: 0.2")])
def test_delays(fetch, site, http, robots):
    times = []
    site.pages |= {"/robots.txt": robots, "/a": lambda _: times.append(time.monotonic()) or "text"}
    started = time.monotonic()
    fetch.all(*(want(site.url(f"/a?{n}"), http=http) for n in range(3)))
    assert len(times) == 3
    assert times[-1] - started >= 0.6


def test_robots_txt_applies_to_each_hop_of_a_found_address(fetch, site):
    site.pages["/robots.txt"] = "\ufeffUser-agent: feedscrape\r\nDisallow: /closed\r\n\r\nUser-agent: *\r\nDisallow: /"
    site.pages |= {"/open": "text", "/closed": "text", "/detour": redirect("/closed")}
    found, closed, detour = fetch.all(*(want(site.url(path)) for path in ("/open", "/closed", "/detour")))
    assert (found.body, closed.kind, detour.kind, site.hits("/closed")) == (b"text", "robots", "robots", 0)
    assert "robots: false" in closed.advice
    named, excused = fetch.all(want(site.url("/closed"), "source"), want(site.url("/closed"), http=FREE))
    assert named.body == excused.body == b"text"


def test_a_failing_robots_txt_postpones_pages(fetch, site):
    site.pages |= {"/robots.txt": Reply(status=500), "/a": "text"}
    error = fetch(want(site.url("/a")))
    assert error.host_down
    assert "robots.txt" in error.text


def test_redirects(fetch, site):
    site.pages |= {
        "/old": redirect("/older", 301),
        "/older": redirect("/caf\xc3\xa9", 308),
        "/caf%C3%A9": "text",
        "/temporary": redirect("/old"),
        "/stub": '<meta http-equiv="Refresh" content="0; URL=/old">Moved',
        "/live": '<meta http-equiv="refresh" content="5; url=/old">' + "News. " * 200,
        "/loop": redirect("/loop"),
        "/endless": lambda request: redirect(f"/endless?{len(site.requests)}"),
    }
    paths = ("/old", "/temporary", "/stub", "/live", "/loop", "/endless")
    old, temporary, stub, live, loop, endless = fetch.all(*(want(site.url(path)) for path in paths))
    assert old.moved_to == old.url == temporary.url == stub.url == site.url("/caf%C3%A9")
    assert (temporary.moved_to, stub.moved_to, live.url) == (None, None, site.url("/live"))
    assert (loop.kind, endless.kind, site.hits("/endless")) == ("redirects", "redirects", limits.REDIRECTS + 1)


def test_cookies_last_for_one_chain(fetch, site):
    def gate(request):
        cookies = request.headers["Cookie"] or ""
        return cookies if "seen" in cookies else redirect("/gate", Set_Cookie=["seen=1", "mine=theirs"])

    site.pages |= {"/gate": gate, "/echo": lambda request: request.headers["Cookie"] or "none"}
    own = {"headers": {"Cookie": "mine=1"}}
    gated, later = fetch.all(want(site.url("/gate"), http=own), want(site.url("/echo")), together=False)
    assert (gated.body, later.body) == (b"mine=1; seen=1", b"none")


def test_secrets_do_not_follow_a_redirect_to_another_site(fetch, public):
    away = f"http://other.test:{public.port}/there"
    public.pages |= {"/here": redirect(away, 301, Set_Cookie="s=1"), "/there": "text"}
    http = {"headers": {"X-Key": "k", "Cookie": "c=1", "Accept-Language": "de"}}
    page = fetch(want(f"http://me:p%40ss@public.test:{public.port}/here", "source", http=http))
    here, there = (request.headers for request in public.requests)
    assert (here["Authorization"], here["X-Key"], here["Cookie"]) == ("Basic bWU6cEBzcw==", "k", "c=1")
    assert [there[name] for name in ("Authorization", "X-Key", "Cookie", "Accept-Language")] == [None, None, None, "de"]
    assert page.url == away


BAD_SERVERS = {
    "silence": (Reply(delay=30), "timeout", True),
    "drip": (Raw(chain([OK + b"\r\n"], repeat(b"x")), pause=0.05), "timeout", True),
    "dripping headers": (Raw(chain([OK], repeat(b"X: y\r\n")), pause=0.05), "timeout", True),
    "hang-up": (Raw(), "reset", True),
    "not http": (Raw([b"SSH-2.0\r\n\r\n"]), "protocol", True),
    "cut short": (Raw([OK + b"Content-Length: 100\r\n\r\nshort"]), "truncated", True),
    "cut chunks": (Raw([OK + b"Transfer-Encoding: chunked\r\n\r\n5\r\nshort\r\n"]), "truncated", True),
    "bad chunks": (Raw([OK + b"Transfer-Encoding: chunked\r\n\r\n", b"zz\r\nshort\r\n"]), "truncated", True),
    "cut gzip": (Reply(gzip.compress(b"text" * 99)[:-9], headers={"Content-Encoding": "gzip"}), "truncated", True),
    "bomb": (
        Reply(gzip.compress(b" " * 21 * limits.MEGABYTE), headers={"Content-Encoding": "gzip"}),
        "too_large",
        False,
    ),
    "flood": (Raw(chain([OK + b"\r\n"], repeat(b"x" * limits.MEGABYTE))), "too_large", False),
    "flood of headers": (Raw(chain([OK], repeat(b"X: y\r\n" * 10_000))), "protocol", True),
    "endless error": (Raw(chain([b"HTTP/1.1 500 No\r\n\r\n"], repeat(b"x" * 65536))), "status", True),
    "gone": (Reply(status=410), "gone", False),
    "missing": (Reply(status=404), "status", False),
    "redirect to nowhere": (Reply(status=302), "status", False),
    "challenge": (Reply(status=403, headers={"cf-mitigated": "challenge"}), "challenge", False),
}


@pytest.mark.parametrize("name", BAD_SERVERS)
def test_bad_servers(fetch, site, name):
    site.pages["/a"], kind, host_down = BAD_SERVERS[name]
    error = fetch(want(site.url("/a?token=SECRET"), http=FREE), timeout=0.4 if kind == "timeout" else 20)
    assert (error.kind, error.host_down) == (kind, host_down)
    assert site.hits("/a") == (2 if kind == "reset" else 1)
    assert "SECRET" not in error.text


def test_one_dropped_connection_is_forgiven(fetch, site):
    replies = iter([Raw(), "text"])
    site.pages["/a"] = lambda _: next(replies)
    assert fetch(want(site.url("/a"), "source")).body == b"text"


def test_a_large_body_at_a_healthy_rate_outlasts_the_time_limit(fetch, site):
    site.pages["/big"] = Raw([OK + b"\r\n", *[b"x" * 100_000] * 15], pause=0.1)
    assert len(fetch(want(site.url("/big"), "source"), timeout=1).body) == 1_500_000


def test_media_is_left_on_the_server(fetch, site):
    head = b"HTTP/1.1 200 OK\r\nContent-Length: 900000000\r\nContent-Type: %s\r\n\r\n"
    site.pages["/talk"] = Raw([head % b"audio/mpeg"], pause=30)
    site.pages["/paper"] = Raw([head % b"text/html" + b"%PDF-1.7"], pause=30)
    site.pages["/page"] = Reply("<p>text", headers={"Content-Type": "application/octet-stream"})
    talk, paper, page = fetch.all(*(want(site.url(path)) for path in ("/talk", "/paper", "/page")))
    assert (talk.body, talk.content_type, talk.length) == (b"", "audio/mpeg", 900_000_000)
    assert (paper.body, paper.content_type, page.body) == (b"", "application/pdf", b"<p>text")


def test_a_gzipped_sitemap_is_unpacked(fetch, site):
    site.pages["/sitemap.xml.gz"] = gzip.compress(b"<urlset/>")
    assert fetch(want(site.url("/sitemap.xml.gz"), "listing")).body == b"<urlset/>"


def test_retry_after_holds_requests_that_were_already_waiting(fetch, site):
    site.pages["/a"] = Reply(status=503, headers={"Retry-After": "60"})
    errors = fetch.all(*(want(site.url(f"/a?{n}"), "source") for n in range(6)))
    assert [error.kind for error in errors] == ["status"] * 2 + ["held"] * 4
    assert errors[-1].held_until


def test_hanging_names_hold_up_no_other(fetch, public):
    public.pages["/a"] = "text"
    hanging = [want(f"http://h{n}.hanging.test:{public.port}/a") for n in range(40)]
    *errors, page = fetch.all(*hanging, want(f"http://public.test:{public.port}/a"), timeout=1)
    assert ({error.kind for error in errors}, page.body) == ({"dns"}, b"text")


def test_certificates(fetch, serve, authority):
    certificates = [
        authority.issue_cert("public.test"),
        authority.issue_cert("other.test"),
        trustme.CA().issue_cert("public.test"),
    ]
    sites = [serve(PUBLIC, certificate) for certificate in certificates]
    sites[0].pages["/"] = "text"
    good, misnamed, untrusted = fetch.all(*(want(f"https://public.test:{site.port}/") for site in sites))
    assert (good.body, misnamed.kind, untrusted.kind) == (b"text", "certificate", "certificate")
    assert "another name" in misnamed.text
    assert "not trusted" in untrusted.text
    assert not sites[1].requests + sites[2].requests


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "localhost", "private.test"]
)
def test_the_guard_holds_however_a_private_address_is_reached(fetch, site, public, host):
    inside = f"http://{host}:{site.port}/inside"
    public.pages |= {
        "/redirect": redirect(inside),
        "/refresh": f'<meta http-equiv="refresh" content="0;url={inside}">',
        "/robots.txt": redirect(inside),
    }
    errors = fetch.all(
        want(inside, home=public.url()),
        want(public.url("/refresh")),
        want(public.url("/redirect")),
        want(public.url("/redirect"), "source"),
        want(inside, home=public.url(), http={"proxy": public.url()}),
    )
    assert [error.kind for error in errors] == ["blocked"] * 5
    assert not site.requests


def test_a_changing_dns_answer_does_not_move_a_request(fetch, site, serve):
    serve(PUBLIC, port=site.port).pages["/a"] = Reply("outside", headers={"Connection": "close"})
    url = f"http://a.rebinding.test:{site.port}/a"
    pages = fetch.all(want(url, "source"), want(url), want(url, home="http://public.test/"), together=False)
    assert [page.body for page in pages] == [b"outside"] * 3
    assert not site.requests


def test_one_sources_connection_and_permission_do_not_serve_another(fetch, site, serve):
    site.pages["/a"] = "inside"
    serve(PUBLIC, port=site.port).pages["/a"] = "outside"
    mixed, stranger = f"http://mixed.test:{site.port}/a", "http://public.test/"
    allowed, other, own, refused = fetch.all(
        want(mixed, home=stranger, http={"allow_private": "mixed.test"}),
        want(mixed, home=stranger),
        want(site.url("/a")),
        want(site.url("/a"), home=stranger),
        together=False,
    )
    assert (allowed.body, other.body, own.body, refused.kind) == (b"inside", b"outside", b"inside", "blocked")
    assert "allow_private" in refused.advice


def test_proxies(fetch, site, serve, authority):
    secure = serve(PUBLIC, authority.issue_cert("only-the-proxy-knows.test"))
    secure.pages["/a"] = "tunnelled"
    site.pages |= {"http://public.test/a": "proxied", "only-the-proxy-knows.test:443": Tunnel(secure)}
    http = {"proxy": f"http://me:secret@{site.address}"}
    urls = ("http://public.test/a", "https://only-the-proxy-knows.test/a", "https://other.test/")
    plain, tunnelled, refused = fetch.all(*(want(url, http=http) for url in urls))
    assert (plain.body, tunnelled.body, refused.kind) == (b"proxied", b"tunnelled", "proxy")
    assert {request.headers["Proxy-Authorization"] for request in site.requests} == {"Basic bWU6c2VjcmV0"}
    assert secure.requests[0].headers["Proxy-Authorization"] is None
    assert "secret" not in refused.text


def test_proxies_from_the_environment(site, public):
    site.pages["http://public.test/a"], public.pages["/a"] = "proxied", "direct"
    with driver(http_proxy=site.url(), no_proxy="other.test") as fetch:
        pages = fetch.all(want("http://public.test/a"), want(f"http://other.test:{public.port}/a"))
    assert [page.body for page in pages] == [b"proxied", b"direct"]


@pytest.mark.parametrize("cut", [0, 20, -13, -11, -10, -9, -2])
def test_an_answer_may_arrive_in_any_two_pieces(fetch, site, cut):
    answer = OK + b"Content-Length: 9\r\n\r\n\r\n\r\nfirst"
    site.pages["/a"] = Raw([answer[:cut], answer[cut:]], pause=0.02)
    assert fetch(want(site.url("/a"), http=FREE)).body == b"\r\n\r\nfirst"


def test_interim_answers_count_towards_the_limit_on_headers(fetch, site):
    hint = b"HTTP/1.1 103 Early Hints\r\nLink: " + b"x" * 1000 + b"\r\n\r\n"
    site.pages["/a"] = Raw([*[hint * 100] * 12, OK + b"Content-Length: 4\r\n\r\ntext"], pause=0.02)
    assert isinstance(fetch(want(site.url("/a"), http=FREE)), FetchError)
