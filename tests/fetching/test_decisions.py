"""The fetcher's decisions, as plain functions. No address here is ever connected to."""

import gzip
import os
import zlib
from base64 import urlsafe_b64encode
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedscrape.config.models import Source
from feedscrape.fetching import bodies, google_news
from feedscrape.fetching.challenges import challenge
from feedscrape.fetching.files import read_file
from feedscrape.fetching.guard import Reach, is_public, permitted, reach_of
from feedscrape.fetching.options import chosen_headers, options_for, proxy_for
from feedscrape.fetching.statuses import LONGEST_HOLD, retry_after
from feedscrape.fetching.targets import parse_target
from feedscrape.fetching.wants import Answer, FetchError, Want
from tests.fetching.driver import want

NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)


def kind_of(function, *arguments):
    with pytest.raises(FetchError) as caught:
        function(*arguments)
    return caught.value.kind


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "100.64.0.1", "198.18.0.1", "224.0.0.1"),
        *("169.254.169.254", "168.63.129.16", "192.0.0.192", "240.0.0.1", "255.255.255.255"),
        *("::", "::1", "fe80::1", "fec0::1", "fd00::1", "ff02::1", "ff0e::1", "2001::1", "2001:db8::1"),
        *("::ffff:127.0.0.1", "::127.0.0.1", "::ffff:0:10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:7f00:1::"),
    ],
)
def test_private_addresses(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"])
def test_public_addresses(address):
    assert is_public(address)


@pytest.mark.parametrize(
    ("url", "normal"),
    [
        ("HTTP://Example.ORG.:80", "http://example.org/"),
        ("http://2130706433/", "http://127.0.0.1/"),
        ("http://0x7f.1:81/", "http://127.0.0.1:81/"),
        ("http://0177.0.0.01/", "http://127.0.0.1/"),
        ("http://①②⑦。0。0。1/", "http://127.0.0.1/"),
        ("http://[0:0::1]:81/", "http://[::1]:81/"),
        ("https://bücher.example/ä b?q=ö#top", "https://xn--bcher-kva.example/%C3%A4%20b?q=%C3%B6#top"),
        ("http://me:secret@example.org/a", "http://example.org/a"),
    ],
)
def test_an_address_has_one_spelling(url, normal):
    assert parse_target(url).url == normal


@given(st.sampled_from(["http://Example.org.:80/", "https://0x7f.1:81/"]), st.text("/.ab~,+=-_&?%2e'", max_size=8))
def test_a_plain_address_is_read_like_any_other(origin, rest):
    assert parse_target(origin + rest) == replace(parse_target(f"{origin}{rest}#x"), fragment="")


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        *((url, "blocked") for url in ("ftp://example.org/", "data:text/html,x", "javascript:x", "file:///etc/hosts")),
        *((url, "address") for url in ("http://", "http://a b/", "http://[x/", "http://a:99999/", "http://1.2.3.4.5/")),
    ],
)
def test_unusable_addresses(url, kind):
    assert kind_of(parse_target, url) == kind


@pytest.mark.parametrize(
    ("url", "reach"),
    [
        ("http://wiki.lan:8080/a", Reach.LOCAL),
        ("http://wiki.lan/a", Reach.PUBLIC),
        ("http://sub.wiki.lan:8080/", Reach.PUBLIC),
        ("http://10.0.0.1/a", Reach.ANY),
        ("http://nas.lan:5000/", Reach.ANY),
        ("http://printer.lan:631/", Reach.ANY),
        ("http://printer.lan/", Reach.PUBLIC),
        ("http://[fd00::1]/", Reach.ANY),
    ],
)
def test_reach(url, reach):
    allowed = {"allow_private": ["NAS.lan", "printer.lan:631", "fd00::1"]}
    source = Source(url=["http://wiki.lan:8080/feed", "http://10.0.0.1/feed"], http=allowed)
    assert reach_of(parse_target(url), source) is reach


def test_a_sources_own_name_may_be_private_but_not_a_metadata_service():
    target = parse_target("http://feeds.example/")
    assert permitted(target, ("93.184.216.34", "10.0.0.1"), Reach.PUBLIC) == ("93.184.216.34",)
    assert permitted(target, ("93.184.216.34", "10.0.0.1"), Reach.LOCAL) == ("10.0.0.1", "93.184.216.34")
    assert kind_of(permitted, target, ("169.254.169.254",), Reach.LOCAL) == "blocked"


@pytest.mark.parametrize(
    ("url", "names"),
    [
        ("https://www.paper.example/a", {"Accept-Language", "X-Key", "Authorization"}),
        ("https://paper.example/a", {"Accept-Language", "X-Key"}),
        ("https://cdn.paper.example/a", {"Accept-Language", "X-Key"}),
        ("http://www.paper.example/a", {"Accept-Language"}),
        ("https://www.paper.example:8443/a", {"Accept-Language"}),
        ("https://newspaper.example/a", {"Accept-Language"}),
        ("https://paper.example.other.example/a", {"Accept-Language"}),
        ("https://a.partner.example/a", {"Accept-Language", "Cookie"}),
    ],
)
def test_headers_stay_with_their_site(url, names):
    http = {
        "headers": {"accept-language": "de", "x-key": "k"},
        "hosts": {"partner.example": {"headers": {"Cookie": "c"}}},
    }
    asked = want(url, home="https://me:pw@www.paper.example/feed", http=http)
    assert set(options_for(parse_target(url), asked).headers) == names


def test_the_most_specific_host_section_wins():
    hosts = {"b.a.example": {"delay": 0}, "a.example": {"delay": 5, "robots": False}}
    asked = want(
        "http://b.a.example/", home="http://home.example/", http={"delay": 2, "encoding": "cp1251", "hosts": hosts}
    )
    options = options_for(parse_target(asked.url), asked)
    assert (options.delay, options.robots, options.encoding) == (0, False, None)


def test_the_users_headers_win_over_rules():
    rules = {"user-agent": "rule", "referer": "http://r.example/"}
    asked = want("http://a.example/", http={"headers": {"User-Agent": "mine"}}, rule_headers=lambda url: rules)
    target = parse_target(asked.url)
    headers = chosen_headers(target, asked, options_for(target, asked))
    assert headers == {"User-Agent": "mine", "Referer": "http://r.example/"}


@pytest.mark.parametrize(
    ("url", "configured", "proxy"),
    [
        ("http://a.example/", None, "plain.lan:1"),
        ("https://a.example/", None, "secure.lan:2"),
        ("https://www.direct.example/", None, None),
        ("https://www.direct.example/", "http://own.lan:3", "own.lan:3"),
    ],
)
def test_choice_of_proxy(url, configured, proxy):
    environment = {"http": "plain.lan:1", "https": "http://secure.lan:2", "no": "localhost, .direct.example"}
    chosen = proxy_for(parse_target(url), configured, environment)
    assert (chosen and chosen.key) == proxy


@pytest.mark.parametrize(
    ("status", "value", "wait"),
    [
        (429, "3600", timedelta(hours=1)),
        (503, "Sun, 01 Mar 2026 12:30:00 GMT", timedelta(minutes=30)),
        (429, "9" * 400, LONGEST_HOLD),
        *((429, value, None) for value in ("0", "-5", "soon", "nan", "", "Sun, 01 Mar 2020 12:30:00 GMT")),
        (200, "60", None),
    ],
)
def test_retry_after(status, value, wait):
    assert retry_after(Answer("", status, {"retry-after": value}), NOW) == (wait and NOW + wait)


@pytest.mark.parametrize(
    ("status", "headers", "body", "service"),
    [
        (403, {"CF-Mitigated": "challenge"}, b"", "Cloudflare"),
        (200, {}, b"<html><title>Just a moment...</title>", "Cloudflare"),
        (200, {}, b'<html><script id="anubis_challenge">', "Anubis"),
        (202, {"x-amzn-waf-action": "challenge"}, b"", "AWS WAF"),
        (403, {}, b'<script src="https://ct.captcha-delivery.com/c.js">', "DataDome"),
        (200, {}, b'<html><title>Contact</title><div class="g-recaptcha">', None),
        (200, {}, b"<html><pre>&lt;title&gt;Just a moment...&lt;/title&gt; window._cf_chl_opt</pre>", None),
        (200, {}, b"<rss><channel><item><title>Just a moment...</title></item></channel></rss>", None),
        (403, {"server": "cloudflare"}, b"Forbidden", None),
    ],
)
def test_challenges(status, headers, body, service):
    assert challenge(status, headers, body) == service


PACKERS = [
    ("gzip", gzip.compress),
    ("gzip", lambda data: gzip.compress(data[:9]) + gzip.compress(data[9:])),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=1)),
]


@pytest.mark.parametrize(("name", "pack"), PACKERS)
def test_decompression_is_whole_and_bounded(name, pack):
    data = os.urandom(100_000) + bytes(200_000)
    assert bodies.decompress(pack(data), name, len(data)) == data
    assert kind_of(bodies.decompress, pack(data), name, len(data) - 1) == "too_large"
    assert kind_of(bodies.decompress, pack(data)[:-12], name, len(data)) == "truncated"


def test_unpacking_is_bounded():
    assert kind_of(bodies.unpack, gzip.compress(b" " * 2000), 1000) == "too_large"


@pytest.mark.parametrize(
    ("content_type", "start", "media"),
    [
        ("text/html", b"%PDF-1.7", "application/pdf"),
        ("application/octet-stream", b"ID3\x04\0", "audio/mpeg"),
        ("application/octet-stream", b"\0\1\2", "application/octet-stream"),
        ("application/octet-stream", b"<!doctype html>", None),
        ("text/html", "<html>".encode("utf-16"), None),
        ("text/html", b"<html>\0", None),
        ("text/plain", b"ID3 tags explained", None),
    ],
)
def test_media_is_known_by_its_bytes(content_type, start, media):
    assert bodies.sniff_media(content_type, start, "http://a.example/file") == media


@pytest.mark.parametrize("address", ["https://paper.example/a", "https://paper.example/" + "long-" * 40])
def test_an_old_google_news_link_holds_its_address(address):
    size = len(address)
    length = bytes([size]) if size < 128 else bytes([size & 127 | 128, size >> 7])
    article = urlsafe_b64encode(b'\x08\x13"' + length + address.encode() + b"\xd2\x01\0").decode().rstrip("=")
    link = f"https://news.google.com/rss/articles/{article}?oc=5"
    assert google_news.is_google_news(link)
    assert google_news.embedded_address(link) == address


@pytest.mark.parametrize("url", ["https://news.google.com/rss?q=a", "https://news.google.com.a.example/articles/x"])
def test_other_links_are_not_google_news(url):
    assert not google_news.is_google_news(url)


@pytest.mark.parametrize(
    "reply",
    ["", ")]}'\n\n[[", '[["wrb.fr","Fbv4je",null]]', '[["wrb.fr","Fbv4je","[\\"garturlres\\",\\"file:///x\\"]"]]'],
)
def test_a_google_news_reply_without_a_web_address(reply):
    assert kind_of(google_news.decoded_address, reply) == "google_news"


def test_local_files_stay_inside_the_folder(tmp_path):
    folder = tmp_path / "records"
    (folder / "post").mkdir(parents=True)
    for name in ("post/index.html", "é a.html", "site.yaml", "../outside.html"):
        (folder / name).write_text("<p>text")
    (folder / "talk.mp3").write_bytes(b"12345")
    (folder / "link.html").symlink_to(tmp_path / "outside.html")
    os.mkfifo(folder / "pipe.html")
    local = Source(url=(folder / "feed.xml").as_uri(), folder=folder)

    def read(name, source=local):
        return read_file(Want(f"{folder.as_uri()}/{name}", source, "article"))

    assert read("%C3%A9%20a.html#top").body == read("post/").body == b"<p>text"
    assert (read("talk.mp3").body, read("talk.mp3").length) == (b"", 5)
    for name in ("../outside.html", "%2e%2e/outside.html", "link.html", "site.yaml"):
        assert kind_of(read, name) == "blocked"
    for name in ("missing.html", "pipe.html", "%00"):
        assert kind_of(read, name) == "file"
    assert kind_of(read, "post/", Source(url="http://a.example/", folder=folder)) == "blocked"
