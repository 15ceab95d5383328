"""Fetching one article, over as many pages as it has."""

import asyncio
import ipaddress
from dataclasses import dataclass, replace
from functools import partial
from html import escape

from feedscrape import limits
from feedscrape.config.models import Source
from feedscrape.fetching.wants import FetchError, Want
from feedscrape.items import Article, Enclosure, Extraction, Hints, Page, Problem
from feedscrape.markup.addresses import canonical, host_of
from feedscrape.running import jobs
from feedscrape.running.context import Run, Track
from feedscrape.running.worker import JobError

_LOCAL_SUFFIXES = (".localhost", ".local", ".lan", ".internal", ".home.arpa")


@dataclass(slots=True)
class Fetched:
    extraction: Extraction
    final_url: str
    body: str | None = None  # this and the next: see `Extracted`
    on_topic: bool = False
    media: Enclosure | None = None
    cut_short: str | None = None  # why a later page is missing


async def fetch_article(track: Track, url: str, hints: Hints) -> Fetched:
    """Raises FetchError or JobError if the first page gives nothing."""
    await _ensure_rules(track.run, track.source, url)
    fetched = await _fetch_page(track, url, hints)
    if not (fetched.extraction.single_page or fetched.extraction.next_page):
        return fetched
    visited = {canonical(url), canonical(fetched.final_url)}
    single = fetched.extraction.single_page
    if single and canonical(single) not in visited:
        try:
            whole = await _fetch_page(track, single, hints)
        except (FetchError, JobError):
            pass  # the ordinary pages will do
        else:
            if whole.extraction.article.html and not whole.extraction.failure:
                _fill_metadata(whole.extraction.article, fetched.extraction.article)
                return replace(whole, final_url=fetched.final_url)
    if not fetched.extraction.failure:
        fetched.cut_short = await _add_pages(track, fetched.extraction, visited, replace(hints, summary=None))
    return fetched


async def _add_pages(track: Track, first: Extraction, visited: set[str], hints: Hints) -> str | None:
    url, texts = first.next_page, {first.article.text}
    for number in range(2, limits.ARTICLE_PAGES + 1):
        if not url or canonical(url) in visited:
            break
        visited.add(canonical(url))
        try:
            page = (await _fetch_page(track, url, hints)).extraction
        except (FetchError, JobError) as error:
            return f"page {number} is missing: {error}"
        if page.failure:
            return f"page {number} is missing: {page.failure}"
        if page.article.text and page.article.text in texts:  # the same page under another address
            break
        texts.add(page.article.text)
        first.article.html += page.article.html
        first.article.text += f"\n\n{page.article.text}"
        url = page.next_page
    return None


async def _fetch_page(track: Track, url: str, hints: Hints) -> Fetched:
    run, source, options = track.run, track.source, track.source.fulltext
    want = Want(
        url,
        source,
        "article",
        browser=options.browser,
        scroll=options.scroll,
        wait_for=options.wait_for,
        rule_headers=partial(run.library.headers, source=source),
    )
    page = await run.transport.fetch(want)
    if media := _media(page):
        is_image = (media.type or "").startswith("image/")
        article = (
            Article(html=f'<p><img src="{escape(page.url)}" alt=""></p>', image=page.url) if is_image else Article()
        )
        return Fetched(Extraction(article), page.url, media=None if is_image else media)
    result = await run.workers.call(limits.ARTICLE_SECONDS, jobs.extract, page, track.planner, hints)
    return Fetched(result[0], page.url, *result[1:])


def _media(page: Page) -> Enclosure | None:
    kind = page.content_type.partition(";")[0].strip().lower()
    if page.body or not kind or kind.startswith("text/") or "html" in kind:
        return None
    return Enclosure(page.url, kind, page.length)


def _fill_metadata(article: Article, fallback: Article) -> None:
    for name in ("title", "author", "published", "image"):
        setattr(article, name, getattr(article, name) or getattr(fallback, name))


async def _ensure_rules(run: Run, source: Source, url: str) -> None:
    """Clone or update the community rules, once a run, when an article first needs them."""
    project = run.project
    if not (project.rules_refresh_hours and source.fulltext.community_rules):
        return
    if run.rules_refresh is None:
        if not (_is_public(host_of(url)) or (project.community_rules / ".git").exists()):
            return
        run.rules_refresh = asyncio.create_task(_refresh_rules(run))
    await asyncio.shield(run.rules_refresh)


async def _refresh_rules(run: Run) -> None:
    from feedscrape.article.rules.community import refresh

    project = run.project
    problem: Problem | None = await asyncio.to_thread(
        refresh, project.community_rules, project.rules_repo, project.rules_refresh_hours, run.started
    )
    run.library = replace(run.library)  # without what it remembers of the files that were there
    if problem:
        run.notices.append(problem)


def _is_public(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        return "." in host and not host.endswith(_LOCAL_SUFFIXES)
