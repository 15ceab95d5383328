"""From a page to its article: site rules where there are any, automatic extraction for the rest."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lxml import etree

from feedscrape.article.auto.clues import read_clues
from feedscrape.article.declared import Declared, read_declared
from feedscrape.article.metadata import Evidence, read_metadata
from feedscrape.article.metadata.reading import date_context
from feedscrape.article.rules import fields, stripping
from feedscrape.article.rules.choosing import Chooser, Repair
from feedscrape.article.rules.ftr import compile_ftr
from feedscrape.article.rules.model import RuleSet, in_force
from feedscrape.article.rules.parsers import compile_parser
from feedscrape.article.rules.planning import Plan, Planner, own_plan
from feedscrape.article.rules.platforms import platform_of
from feedscrape.article.rules.tracing import STALE, Tracer
from feedscrape.article.rules.values import Reader
from feedscrape.article.trimming import trimmed
from feedscrape.article.walls import block_hashes, is_shell, wall
from feedscrape.config.origins import Origins
from feedscrape.items import Article, Extraction, Hints, Page
from feedscrape.markup.addresses import base_of
from feedscrape.markup.parsing import Element, decode, inner_html, parse_fragment, parse_html

if TYPE_CHECKING:
    from feedscrape.config.models import Source

EXCERPT = 300  # characters

logger = logging.getLogger(__name__)


def extract_article(html: str, url: str, rules: str | Mapping[str, Any] | None = None) -> Article:
    """The article on a page; its `html` and `text` are empty if there is none.

    `rules` is ftr-site-config text, or a mapping with the keys of a source's `fulltext` section. An invalid mapping
    raises ValueError; faulty lines and stale rules are logged.
    """
    if not isinstance(html, str):
        raise TypeError(f"html must be a str, not {type(html).__name__}; decode it first")
    plan = Plan()
    if isinstance(rules, str):
        plan = Plan([compile_ftr(rules, "rules", "own")])
    elif rules:
        from feedscrape.config.models import Fulltext

        plan = own_plan(Fulltext.model_validate(rules), Origins({(): ("rules", 1)}), Path.cwd())
    extraction, _, _ = _extract(Page(url, html.encode(errors="ignore"), encoding="utf-8"), plan, Hints())
    for problem in extraction.trace.problems:
        logger.warning("%s", problem.text)
    return extraction.article


def extract_page(page: Page, planner: Planner, hints: Hints) -> Extraction:
    """One page of an article, with a trace of the rules, the addresses of further pages, and why it is no article."""
    extraction, root, declared = _extract(page, planner.plan(page.url), hints)
    article, trace = extraction.article, extraction.trace
    extraction.blocks = block_hashes(article.text)
    extraction.failure = extraction.failure or wall(root, declared, article, hints)
    if not extraction.failure and trace.method in (None, "auto") and is_shell(page, article, hints):
        advice = "" if planner.source.fulltext.browser else "; try `fulltext.browser: chromium`"
        extraction.failure = f"the page has no text of its own and seems to be drawn by scripts{advice}"
    if extraction.failure:  # rules cannot be expected to match a wall
        trace.problems = [problem for problem in trace.problems if not problem.kind.startswith(STALE)]
    elif not article.html:
        extraction.failure = "no article was found on the page"
    return extraction


def filter_content(html: str, source: "Source") -> str:
    """Apply a source's element filters to content that its feed supplies. An `include` with no match keeps it all."""
    body = parse_fragment(html)
    page = body.getroottree().getroot()
    etree.strip_elements(body, "script", "style", with_tail=False)
    tracer = Tracer([compile_parser(source.fulltext, source.origins, source.folder.parent, "fulltext")])
    stripping.exclude(tracer, page)
    stripping.include(tracer, page)
    return inner_html(body)


def _extract(page: Page, plan: Plan, hints: Hints) -> tuple[Extraction, Element, Declared]:
    tracer, root, declared = _parse(page, plan)
    base = base_of(root, url := page.url)
    reader = Reader(base, replace(date_context(root, hints), date_format=plan.date_format))
    json_ld = next((rules.json_ld for rules in tracer.sets if rules.json_ld is not None), True)
    evidence = Evidence(root, tracer.source or "", url, declared, json_ld=json_ld, page=page)
    article, headline = read_metadata(evidence, hints), evidence.heading
    del evidence  # lxml is slow to remove the elements that Python still refers to
    result = Extraction(article, tracer.trace)
    result.trace.rule = next((rules.file for rules in plan.sets if rules.names_host), None)

    # Read first, since rules often strip the byline and the pager.
    result.single_page = fields.read_link(tracer, "single_page", root, reader, url)
    result.next_page = fields.read_link(tracer, "next_page", root, reader, url)
    if sign := next((rule for rule in tracer.each("logged_out") if tracer.find(rule, root)), None):
        result.failure = f"the page is for visitors who are not logged in, according to {sign.origin}"
    settled = hints.known | {name for name in fields.FIELDS if getattr(article, name)}
    values = fields.read_fields(tracer, root, reader, settled, {})
    if any(tracer.each("exclude")):
        stripping.exclude(tracer, root)
        values = fields.read_fields(tracer, root, reader, settled, values)
    fields.fill_fields(tracer, article, values)

    stripping.strip(tracer, root)
    included = _include(tracer, root)
    # A rule may have taken a misleading declaration out of the page.
    standing = None if any(tracer.each("exclude", "include", "strip", "transform")) else declared

    def detect(repair: Repair) -> Element | None:
        from feedscrape.article.auto.content import find_content  # numpy and the model

        clues = read_clues(standing or read_declared(root, url), url, hints, article.title, headline)
        return find_content(root, page, clues, hints, repair)

    chooser = Chooser(tracer, root, base, article.title, None if plan.manual else detect, included, plan.manual)
    article.html, article.text = chooser.choose()
    article.summary = article.summary or excerpt(article.text)
    return result, root, declared


def _parse(page: Page, plan: Plan) -> tuple[Tracer, Element, Declared]:
    tracer = Tracer(in_force(plan.sets + plan.underneath))
    if plan.headers:
        for rule, objection in plan.headers(tracer.sets).items():
            tracer.note(rule, f"not sent: {objection}" if objection else "sent")
    replacements = list(tracer.each("replace"))

    def parse(body: bytes) -> Element:
        html = decode(replace(page, body=body))
        for rule in replacements:
            tracer.count(rule, hits := html.count(rule.name))
            html = html.replace(rule.name, rule.value) if hits else html
        tracer.source = html
        return parse_html(html)

    # Rules that were written for the site may select any part of the page.
    whole = plan.manual or tracer.is_specific
    root = parse(page.body if whole else trimmed(page.body))
    declared = read_declared(root, page.url)
    open_to_more = all(rules.autodetect is not False for rules in tracer.sets)
    if plan.for_platform and open_to_more and (platform := platform_of(root, declared, page.body)):
        _add_platform(tracer, plan.for_platform(platform))
        if tracer.is_specific and not whole:
            root = parse(page.body)
    return tracer, root, declared


def _add_platform(tracer: Tracer, sets: list[RuleSet]) -> None:
    loaded = {rules.file for rules in tracer.sets}
    for rules in sets:
        if rules.file not in loaded:
            tracer.add(rules)
            for rule in rules.of("replace"):
                tracer.note(rule, "not applied: the platform is known only once the page is parsed")


def _include(tracer: Tracer, root: Element) -> bool:
    included = stripping.include(tracer, root)
    if not included and (rule := next(tracer.each("include"), None)):
        tracer.stale(rule, "it matches nothing")
        tracer.trace.fell_back = True
    return included


def excerpt(text: str) -> str | None:
    """The opening of a text, cut at a word."""
    opening = " ".join(text[: 2 * EXCERPT].split())
    if len(opening) <= EXCERPT:
        return opening or None
    space = opening.rfind(" ", EXCERPT // 2, EXCERPT)
    return opening[: space if space > 0 else EXCERPT].rstrip(" ,;:") + "…"
