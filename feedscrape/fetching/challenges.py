"""Recognising the pages that bot-protection services send in place of the real one."""

import re
from collections.abc import Mapping

SCAN_BYTES = 64 * 1024  # a page that answers 2xx and is longer than this has content of its own

# header, a word in its value, service
_HEADERS = [
    ("cf-mitigated", "challenge", "Cloudflare"),
    ("x-amzn-waf-action", "challenge", "AWS WAF"),
    ("x-amzn-waf-action", "captcha", "AWS WAF"),
    ("x-vercel-mitigated", "challenge", "Vercel"),
    ("sg-captcha", "challenge", "SiteGround"),
]
# Markup that only a challenge has. Each pattern includes a `<`, which an article that quotes it would escape.
_PAGES = {
    "Cloudflare": rb"<title>(?:just a moment\.\.\.|attention required! \| cloudflare)</title>"
    rb"|<script[^<>]{0,200}>\s*\(function\(\)\s*\{\s*window\._cf_chl_opt",
    "Anubis": rb"<script id=.anubis_challenge",
    "DDoS-Guard": rb"<title>ddos-guard</title>",
    "Imperva": rb"<iframe[^<>]{0,200}src=./_incapsula_resource|<title>pardon our interruption</title>",
    "Sucuri": rb"<script>[^<]{0,200}sucuri_cloudproxy_js",
    "Fastly": rb"<title>client challenge</title>",
    "Vercel": rb"<title>vercel security checkpoint</title>",
}
_ANY_PAGE = re.compile(b"|".join(_PAGES.values()))  # one pass over an ordinary page
# Ordinary pages load these scripts too, so they count only in a refusal.
_REFUSALS = {
    "Cloudflare": rb"_cf_chl_opt|cf-browser-verification|cf-turnstile",
    "DataDome": rb"captcha-delivery\.com",
    "PerimeterX": rb"px-captcha",
    "Imperva": rb"_incapsula_resource",
    "Akamai": rb"errors(?:\.|&#46;)edgesuite|sec-if-cpt-container",
    "AWS WAF": rb"awswaf\.com",
    "Kasada": rb"window\.kpsdk",
    "CAPTCHA": rb"class=.(?:g-recaptcha|h-captcha)",
}
_REFUSING = (401, 403, 405, 429, 503)
_DOCUMENT = re.compile(rb"<(?:(!doctype html|html|head|body|title|script|meta)|rss|feed|rdf)\b")


def challenge(status: int, headers: Mapping[str, str], body: bytes) -> str | None:
    """The name of the service whose bot challenge this reply is, if it is one."""
    headers = {name.lower(): value for name, value in headers.items()}
    for header, word, service in _HEADERS:
        if word in headers.get(header, ""):
            return service
    if status < 300 and len(body) > SCAN_BYTES:
        return None
    text = body[:SCAN_BYTES].lower()
    first = _DOCUMENT.search(text)
    if status < 300 and (not first or not first[1] or text.lstrip().startswith((b"{", b"["))):
        return None  # a feed or JSON may carry any markup in its entries
    if status not in _REFUSING and not _ANY_PAGE.search(text):
        return None
    signs = [*_PAGES.items(), *(_REFUSALS.items() if status in _REFUSING else ())]
    return next((service for service, pattern in signs if re.search(pattern, text)), None)
