"""Following one request from address to address."""

import re
import string
from email.message import Message
from http.cookiejar import CookieJar
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote
from urllib.request import Request

from w3lib.html import get_meta_refresh

from feedscrape import limits
from feedscrape.fetching.targets import Target, parse_target
from feedscrape.fetching.wants import Answer, FetchError
from feedscrape.items import Page
from feedscrape.markup.addresses import absolute
from feedscrape.markup.parsing import decode, html_to_text

REDIRECTS = (301, 302, 303, 307, 308)
PERMANENT = (301, 308)
# A page with more than this is there to be read, and its refresh is a reload or a session time-out.
STUB_BYTES = 16 * 1024
STUB_CHARACTERS = 500  # of visible text
STUB_SECONDS = 10
_REFRESH = re.compile(rb"http-equiv\s*=\s*.?refresh", re.IGNORECASE)


class Chain:
    """The state of one fetch. Its cookies last only as long as it does, so no two sources share any."""

    def __init__(self, start: Target) -> None:
        self.target = start
        self.hops = 0
        self.permanent = True
        self._jar: CookieJar | None = None
        self._visited = {(start.url, "")}

    def cookies(self) -> str:
        """The Cookie header that earlier hops earned for the present one."""
        if self._jar is None:
            return ""
        request = Request(self.target.url)
        self._jar.add_cookie_header(request)
        return request.get_header("Cookie", "")

    def follow(self, answer: Answer) -> bool:
        """Move to where the answer points; False if it is the end of the chain."""
        address = _location(answer) if answer.status in REDIRECTS else _refresh(answer)
        if address is None:
            return False
        previous = self.target
        self._keep_cookies(answer)
        self.target = parse_target(address)
        self.hops += 1
        self.permanent &= answer.status in PERMANENT
        # Coming back with a new cookie is how sites test for cookies, not a loop.
        visit = (self.target.url, self.cookies())
        if visit in self._visited:
            raise FetchError("redirects", f"{previous.key} redirects in a loop")
        if self.hops > limits.REDIRECTS:
            raise FetchError("redirects", f"{previous.key} redirects more than {limits.REDIRECTS} times")
        self._visited.add(visit)
        return True

    def _keep_cookies(self, answer: Answer) -> None:
        if not answer.cookies:
            return
        headers = Message()
        for cookie in answer.cookies:
            headers["Set-Cookie"] = cookie
        if self._jar is None:
            self._jar = CookieJar()
        response: Any = SimpleNamespace(info=lambda: headers)
        self._jar.extract_cookies(response, Request(self.target.url))


def _location(answer: Answer) -> str | None:
    # Headers are read as Latin-1, so this escapes the very bytes that the server sent.
    location = quote(answer.headers.get("location", ""), string.punctuation, "latin-1", "replace")
    return absolute(location, answer.url)


def _refresh(answer: Answer) -> str | None:
    """Where a page that holds nothing but a meta refresh leads."""
    if answer.status != 200 or len(answer.body) > STUB_BYTES or not _REFRESH.search(answer.body):
        return None
    content_type = answer.headers.get("content-type", "text/html")
    if "html" not in content_type.lower():
        return None
    html = decode(Page(answer.url, answer.body, content_type))
    try:
        seconds, address = get_meta_refresh(html, answer.url)
    except ValueError:
        return None
    if seconds is None or seconds > STUB_SECONDS or address == answer.url:
        return None
    return address if len(html_to_text(html)) <= STUB_CHARACTERS else None
