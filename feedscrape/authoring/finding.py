"""From an address to what its config should say."""

import re
import shlex
from dataclasses import dataclass, field, replace
from urllib.parse import urljoin, urlsplit

from feedscrape import limits
from feedscrape.authoring.choosing import invited, pointed_at
from feedscrape.authoring.examining import Examined, agreement, examine
from feedscrape.authoring.tokens import guard
from feedscrape.config.models import Browser, Source
from feedscrape.fetching.wants import FetchError, Want
from feedscrape.items import Problem
from feedscrape.markup.addresses import server_of
from feedscrape.running.context import Run
from feedscrape.running.worker import JobError

_USUAL_FEEDS = ("feed", "feed.xml", "rss.xml", "atom.xml", "index.xml", "rss", "feed.json")
_MOST_ADVERTISED = 6
_COMMENTS = re.compile(r"/comments?/|[=/]comments?[-_./]|^comments (?:on|for)\b|\bcomments feed$", re.IGNORECASE)


@dataclass(slots=True)
class Found:
    url: str  # what the config should read
    page: Examined = field(default_factory=Examined)
    other_feed: str | None = None  # advertised, but with other entries than the page


@dataclass
class Finder:
    run: Run
    defaults: Source
    use_feeds: bool = True
    browser: Browser | None = None

    async def find(self, address: str, *, is_feed: bool = False, guessed_scheme: bool = False) -> Found:
        """`is_feed`: the address has been a feed, so a page there is not scraped in its place."""
        # Advice names the source in a command, and `preview` takes an address.
        source = pointed_at(self.defaults, address).model_copy(update={"name": shlex.quote(address)})
        found, final = await self._look(Want(address, source, "source", browser=self.browser))
        page, kind = found.page, found.page.problem and found.page.problem.kind
        if guessed_scheme and kind in ("refused", "no-https") and not guard(address).variables:
            plain = await self.find(address.replace("https:", "http:", 1))
            return found if plain.page.problem and plain.page.problem.kind == kind else plain
        if not self.use_feeds or final is None or page.kind not in ("html", None):
            return found
        has_list = page.kind == "html" and not is_feed
        if better := await (self._same_entries(found, source) if has_list else self._any_feed(page, source, final)):
            return better
        if is_feed:
            found.page = Examined(problem=Problem("no-feed", "The address gives a web page, and not a feed"))
        return found

    async def _same_entries(self, found: Found, source: Source) -> Found | None:
        best, score, front = None, 0.0, _is_front(found.url)
        for address in found.page.feeds[:_MOST_ADVERTISED]:
            if feed := await self._feed(address, invited(source)):
                found.other_feed = found.other_feed or feed.url
                if (fit := agreement(found.page, feed.page, front=front)) > score:
                    best, score = feed, fit
                if score == 1:
                    break
        return best

    async def _any_feed(self, page: Examined, source: Source, final: str) -> Found | None:
        for address in page.feeds[:_MOST_ADVERTISED]:
            if feed := await self._feed(address, invited(source)):
                return feed
        folder = final if final.endswith("/") or "." in urlsplit(final).path else f"{final.partition('?')[0]}/"
        for path in _USUAL_FEEDS:
            if feed := await self._feed(urljoin(folder, path), source):
                return feed
        return None

    async def _feed(self, address: str, source: Source) -> Found | None:
        if _COMMENTS.search(address):
            return None
        # The page chose this address, so it gets no further than any other link in it.
        found, _ = await self._look(Want(address, source, "listing"))
        if found.page.kind != "feed" or _COMMENTS.search(found.page.title or ""):
            return None
        return replace(found, url=_with_login(found.url, source.url[0]))

    async def _look(self, want: Want) -> tuple[Found, str | None]:
        """What is at an address, and where redirects ended if it answered."""
        run = self.run
        try:
            async with run.gate(server_of(want.url)):
                page = await run.transport.fetch(want)
                examined = await run.workers.call(limits.SOURCE_SECONDS, examine, page, want.source, run.started)
        except FetchError as error:
            # An untrusted certificate is no reason to go on without one.
            kind = "no-https" if error.kind == "certificate" and error.host_down else error.kind
            return Found(want.url, Examined(problem=Problem(kind, error.text, error.advice))), None
        except JobError as error:
            return Found(want.url, Examined(problem=Problem("unread", f"The page could not be read: {error}"))), None
        # Where a secret leads may be a secret too, in a form that we cannot recognise.
        if page.moved_to and examined.kind and not guard(want.url).variables:
            return Found(page.moved_to, examined), page.url
        return Found(want.url, examined), page.url


def _is_front(address: str) -> bool:
    parts = urlsplit(address)
    return not parts.query and bool(re.fullmatch(r"/?(?:[a-z]{2}/?|index\.\w+)?", parts.path))


def _with_login(feed: str, page: str) -> str:
    """A feed that was read with the page's login needs it in its own address."""
    own, given = urlsplit(feed), urlsplit(page)
    same_server = (own.scheme, own.netloc) == (given.scheme, given.netloc.rpartition("@")[2])
    return own._replace(netloc=given.netloc).geturl() if same_server else feed
