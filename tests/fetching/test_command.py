"""Fetching through `scrapy crawl feeds`."""

import json
from base64 import urlsafe_b64encode
from itertools import chain, repeat
from urllib.parse import parse_qs

import pytest
import trustme

from tests.fetching.driver import PUBLIC, STUB
from tests.fetching.test_chromium import needs_chromium
from tests.server import Raw, Reply, Tunnel, redirect

SENTENCE = "The harbour wall will be mended before the winter storms arrive, the council said on Monday."
BODY = "".join(f"<p>{SENTENCE} This is paragraph {n} of the report, which runs on for a while.</p>" for n in range(8))
ARTICLE = f"<html><title>Harbour wall</title><body><article><h1>Harbour wall</h1>{BODY}</article>"


@pytest.fixture(autouse=True)
def closed_network(project):
    project.env |= STUB


def feed(*links):
    items = "".join(
        f"<item><title>Harbour wall {n}</title><link>{link}</link><description>In brief.</description></item>"
        for n, link in enumerate(links)
    )
    return f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'


def whole(project, name):
    """For each item, whether it has the full text."""
    return [SENTENCE in item["content_html"] for item in project.items(name)]


def test_bad_servers_fail_alone_and_say_why(project, serve):
    head = b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n<rss>"
    cases = {
        "silent": (Reply(delay=60), "timed out"),
        "dripping": (Raw(chain([head], repeat(b" ")), pause=0.2), "timed out"),
        "dropped": (Raw(), "closed the connection"),
        "truncated": (Raw([head]), "cut short"),
        "huge": (Raw([head.replace(b"9999", b"999999999")], pause=60), "larger than"),
        "looping": (redirect("/feed?token=hush-hush"), "loop"),
        "gone": (Reply(status=410), "410"),
        "challenged": (Reply("<title>Just a moment...</title>", status=403), "bot challenge (Cloudflare"),
        "untrusted": (feed(), "certificate"),
        "mistyped": (Reply(feed("/a"), headers={"Content-Type": "image/png"}), None),
    }
    for name, (reply, _) in cases.items():
        site = serve(certificate=trustme.CA().issue_cert("127.0.0.1") if name == "untrusted" else None)
        site.pages["/feed"] = reply
        project.write(name, f"url: {site.url('/feed')}?token=${{TOKEN}}")
    result = project.crawl(status=1, env={"FEEDSCRAPE_TIMEOUT": "3", "TOKEN": "hush-hush"})
    for name, (_, cause) in cases.items():
        assert project.health(name)["state"] == ("failed" if cause else "ok"), name
        assert (cause or "") in project.problems(name)
    assert "hush-hush" not in result.stdout + result.stderr + str(project.files())


def test_retry_after_lasts_across_runs_and_sources(project, site, serve):
    other = serve()
    site.pages |= {"/feed": Reply(status=429, headers={"Retry-After": "3600"}), "/a": ARTICLE}
    other.pages["/feed"] = feed(site.url("/a"))
    project.write("busy", f"url: {site.url('/feed')}")
    project.crawl(status=1)
    project.write("linking", f"url: {other.url('/feed')}\nfulltext: true\nhttp: {{allow_private: '{site.address}'}}")
    project.crawl(status=None)
    assert len(site.requests) == 1
    assert "Retry-After" in project.problems("busy")
    assert project.items("linking")[0]["_feedscrape"]["status"] == "processing"


def test_the_guard_and_proxies(project, site, public, serve):
    allowed, proxy = serve(), serve()
    site.pages["/a"] = public.pages["/a"] = ARTICLE
    allowed.pages["/a"] = ARTICLE.replace("report", "story")  # one text at two addresses would be taken for a wall
    secret = project.write("secret.html", ARTICLE)
    private = [site.url("/a"), f"http://0x7f.1:{site.port}/a", f"http://private.test:{site.port}/a"]
    public.pages |= {
        "/feed": feed("/a", allowed.url("/a"), "/detour", "/to-file", *private),
        "/detour": redirect(site.url("/a")),
        "/to-file": redirect(secret.as_uri()),
    }
    proxy.pages |= {"http://other.test/feed": feed("/a", site.url("/a")), "http://other.test/a": ARTICLE}
    project.write("direct", f"url: {public.url('/feed')}\nfulltext: true\nhttp: {{allow_private: '{allowed.address}'}}")
    project.write("proxied", f"url: http://other.test/feed\nfulltext: true\nhttp: {{proxy: '{proxy.url()}'}}")
    project.crawl()
    assert whole(project, "direct") == [True, True, False, False, False, False, False]
    assert whole(project, "proxied") == [True, False]
    assert "allow_private" in project.problems("direct")
    assert not site.requests
    assert all(request.path.startswith("http://other.test/") for request in proxy.requests)


def google_link(payload):
    article = urlsafe_b64encode(b'\x08\x13"' + bytes([len(payload)]) + payload.encode()).decode().rstrip("=")
    return f"https://news.google.com/rss/articles/{article}?oc=5"


def test_google_news_links_become_the_publishers(project, site, serve, authority):
    google, proxy = serve(PUBLIC, authority.issue_cert("news.google.com")), serve()
    old, new, broken = google_link(site.url("/old")), google_link("AU_yqLfirst"), google_link("AU_yqLsecond")
    path = new.removeprefix("https://news.google.com").partition("?")[0]

    def decode(request):
        [[[rpc, call, *_]]] = json.loads(parse_qs(request.body.decode())["f.req"][0])
        name, _, *signed = json.loads(call)
        if (rpc, name, signed) != ("Fbv4je", "garturlreq", [path.rpartition("/")[2], 1767225600, "SIGNED"]):
            return Reply(status=400)
        return ")]}'\n\n" + json.dumps([["wrb.fr", rpc, json.dumps(["garturlres", site.url("/new"), 1])], ["di", 9]])

    google.pages |= {
        "/robots.txt": "User-agent: *\nDisallow: /",
        path: '<c-wiz><div data-n-a-sg="SIGNED" data-n-a-ts="1767225600"></div></c-wiz>',
        "/_/DotsSplashUi/data/batchexecute": decode,
    }
    proxy.pages["news.google.com:443"] = Tunnel(google)
    site.pages |= {"/feed": feed(old, new, broken), "/old": ARTICLE, "/new": ARTICLE.replace("report", "story")}
    common = f"url: {site.url('/feed')}\nfulltext: true\n"
    project.write("obedient", common)
    project.write("allowed", common + "http: {hosts: {news.google.com: {robots: false}}}")
    with authority.cert_pem.tempfile() as trusted:
        for _ in range(2):
            project.crawl(env={"https_proxy": proxy.url(), "SSL_CERT_FILE": trusted})
    assert [item["url"] for item in project.items("allowed")] == [site.url("/old"), site.url("/new"), broken]
    assert whole(project, "allowed") == [True, True, False]
    assert "Google News" in project.problems("allowed")
    assert [item["url"] for item in project.items("obedient")] == [site.url("/old"), new, broken]
    assert "robots: false" in project.problems("obedient")
    assert google.hits(path) == 1


def test_firecrawl(project, site, serve):
    firecrawl = serve()

    def scrape(request):
        url = json.loads(request.body)["url"]
        if request.headers["Authorization"] != "Bearer fc-key":
            return Reply(json.dumps({"success": False, "error": "Unauthorized: Invalid token"}), 401)
        if url.endswith("/broken"):
            return Reply(json.dumps({"success": False, "error": "All scraping engines failed"}), 500)
        if url.endswith("/limited"):
            return Reply(json.dumps({"success": False, "error": "Rate limit exceeded"}), 429, {"Retry-After": "600"})
        metadata = {
            "statusCode": 404 if url.endswith("/missing") else 200,
            "url": firecrawl.url("/private") if url.endswith("/moved") else url,
        }
        return json.dumps({"success": True, "data": {"rawHtml": ARTICLE, "metadata": metadata}})

    firecrawl.pages["/v2/scrape"] = scrape
    settings = {"FEEDSCRAPE_FIRECRAWL_URL": firecrawl.url(), "FEEDSCRAPE_FIRECRAWL_KEY": "fc-key"}

    def add(name):
        site.pages[f"/{name}.xml"] = feed(f"/{name}")
        options = "fulltext: {browser: firecrawl}\nhttp: {headers: {Cookie: mine=1}}"
        project.write(name, f"url: {site.url(f'/{name}.xml')}\n{options}")

    causes = {"missing": "404", "broken": "All scraping engines failed", "moved": "private address"}
    for name in ("fine", *causes):
        add(name)
    project.crawl(env=settings)
    assert whole(project, "fine") == [True]
    for name, cause in causes.items():
        assert whole(project, name) == [False]
        assert cause in project.problems(name)
    job = json.loads(firecrawl.requests[0].body)
    assert (job["formats"], job["maxAge"], job["skipTlsVerification"]) == (["rawHtml"], 0, False)
    assert not site.hits("/fine")
    assert not any(b"mine=1" in request.body or request.headers["Cookie"] for request in firecrawl.requests)

    add("limited")
    project.crawl("-a", "only=limited", env=settings)
    assert "Rate limit exceeded" in project.problems("limited")
    asked = len(firecrawl.requests)
    project.crawl(env=settings)
    assert len(firecrawl.requests) == asked


def written_by_script(html):
    return f"<body><script>document.body.innerHTML = {json.dumps(html)}</script>"


@needs_chromium
def test_chromium_renders_listings_and_articles(project, site):
    site.pages["/"] = written_by_script(f'<div class="post"><h2><a href="/a">Harbour wall</a></h2></div>{"Text " * 50}')
    site.pages["/a"] = written_by_script(ARTICLE)
    records = "records: {start: div.post, browser: chromium, wait_for: div.post}"
    project.write("rendered", f"url: {site.url()}\n{records}\nfulltext: {{browser: chromium}}")
    result = project.crawl(env={"FEEDSCRAPE_TIMEOUT": "60"})
    assert (project.titles("rendered"), whole(project, "rendered"), result.stderr) == (["Harbour wall"], [True], "")


@pytest.mark.parametrize("missing", ["browser", "extra"])
def test_a_missing_browser_fails_its_source_with_the_command_that_installs_one(project, site, tmp_path, missing):
    site.pages["/feed"] = feed("/a")
    project.write("rendered", f"url: {site.url()}\nrecords: {{browser: chromium}}")
    project.write("plain", f"url: {site.url('/feed')}")
    env = {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    if missing == "extra":
        (tmp_path / "playwright.py").write_text("raise ImportError")
        env["PYTHONPATH"] = f"{tmp_path}:{STUB['PYTHONPATH']}"
    project.crawl(status=1, env=env)
    assert "playwright install" in project.problems("rendered")
    assert project.health("plain")["state"] == "ok"
