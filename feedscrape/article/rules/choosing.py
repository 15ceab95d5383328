"""Decides what gives the content: a rule, the element filters, or automatic extraction."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lxml import etree

from feedscrape.article.finishing import finish
from feedscrape.article.media import repair_media
from feedscrape.article.rules import edits, stripping, vetting
from feedscrape.article.rules.model import Rule, RuleSet
from feedscrape.article.rules.tracing import Tracer
from feedscrape.markup.css import hides
from feedscrape.markup.matching import in_order, outermost
from feedscrape.markup.parsing import Element, parse_fragment, part_of, printable
from feedscrape.markup.selectors import Found

# Outside their parents these are stray markup, or are not shown.
_STRAY = ("html", "body", "td", "th", "tr", "tbody", "li", "dd", "form", "noscript", "template")

Repair = Callable[[Element], None]  # of a tree's media
Detect = Callable[[Repair], Element | None]  # automatic extraction


class Content(NamedTuple):
    html: str = ""
    text: str = ""


@dataclass
class Chooser:
    """One page, after its `strip`, `exclude` and `include` rules have run."""

    tracer: Tracer
    root: Element
    base: str
    title: str | None
    detect: Detect | None  # None in manual mode
    included: bool  # an `include` matched, so what is left of the page is content
    manual: RuleSet | None  # manual mode's default filters

    def choose(self) -> Content:
        tracer, trace = self.tracer, self.tracer.trace
        sets = [rules for rules in tracer.sets if rules.of("content") and (self.detect or rules.tier != "generic")]
        # Selected before the transforms run, since selectors are written for the page as the site sends it.
        selections = {rule: self._select(rule, rules) for rules in sets for rule in rules.of("content")}
        stripping.transform(tracer, self.root)
        # All are copied first, since vetting one runs automatic extraction, which cuts the page down.
        copies = {rule: self._copy(selection) for rule, selection in selections.items() if selection}
        missed = False
        for rules in sets:
            if (content := self._by_rules(rules, copies)).html:
                trace.method, trace.rule = rules.method, rules.file
                return content
            if not missed and rules.tier != "generic":
                trace.rule, missed = rules.file, True
            if rules.autodetect is False:
                return Content()
        content = self._without_rules()
        trace.fell_back = trace.fell_back or (missed and bool(content.html))
        return content

    def _select(self, rule: Rule, rules: RuleSet) -> list[Found]:
        found = self.tracer.find(rule, self.root, refined=True)
        chosen = edits.elements(found)
        if not chosen:
            return found if rules.method == "fields" else []  # to ftr-site-config, text is no body
        if len(rule.selectors) > 1:
            chosen = in_order(chosen, self.root)
        unstripped = [node for node in chosen if not any(map(_is_marked, (node, *node.iterancestors())))]
        return [*outermost(unstripped or chosen)]

    def _by_rules(self, rules: RuleSet, copies: dict[Rule, Element]) -> Content:
        """The first alternative that gives an article. If none does, the first that matched is reported stale."""
        verdicts: dict[Rule, str] = {}
        for rule in filter(copies.__contains__, rules.of("content")):
            if rules.tier == "generic" and vetting.is_article(self._automatic.text):
                self.tracer.note(rule, "not used: a guess for many sites, and automatic extraction finds an article")
                continue
            content, verdict = self._complete(copies[rule]), "gives the content"
            if not content.html:
                verdict = "what it matches is empty"
            elif rules.tier != "own" and self.detect:
                if vetting.falls_short(*content, self._automatic.text):
                    sizes = f"{len(content.text):,} characters, and automatic extraction {len(self._automatic.text):,}"
                    content, verdict = Content(), f"it gives {sizes}"
                else:
                    content, verdict = self._compared(content)
                    if not content.html:  # the rule still finds the article, so it is not stale
                        self.tracer.note(rule, verdict)
                        return content
            self.tracer.note(rule, verdict)
            if content.html:
                return content
            verdicts[rule] = verdict
        if rules.tier != "generic":
            self.tracer.stale(*next(iter(verdicts.items()), (rules.of("content")[0], "it matches nothing")))
        return Content()

    def _compared(self, content: Content) -> tuple[Content, str]:
        """A borrowed rule's content without its clutter; none, if automatic extraction does the same job better."""
        automatic, dropped = self._automatic.text, 0
        if vetting.agrees(content.text, automatic):
            tree = parse_fragment(content.html)
            if dropped := vetting.drop_clutter(tree, automatic):
                content = Content(*finish(tree, self.base, None))
            if vetting.is_cluttered(content.text, automatic):
                return Content(), "not used: automatic extraction finds the same article with less around it"
        if vetting.is_part(content.text, automatic):
            return Content(), "not used: automatic extraction finds more of the same article"
        return content, f"gives the content, less {dropped} blocks of clutter" if dropped else "gives the content"

    def _without_rules(self) -> Content:
        trace = self.tracer.trace
        if self.detect and self._automatic.html:
            trace.method = "auto"
            return self._automatic
        if self.manual and not any(map(self.tracer.is_own, self.tracer.each("content", "include"))):
            self._repair(self.root)  # while `noscript` still holds the images
            self.tracer.add(self.manual)
            stripping.exclude(self.tracer, self.root, self.manual.of("exclude"))
            self.included = stripping.include(self.tracer, self.root) or not self.manual.of("include")
        if self._remainder.html:
            trace.method = "manual"
            return self._remainder
        return Content()

    @cached_property
    def _automatic(self) -> Content:
        assert self.detect
        self._remainder  # noqa: B018 - read before automatic extraction cuts the page down
        found = self.detect(self._repair)
        return Content() if found is None else self._finish(found, [])

    @cached_property
    def _remainder(self) -> Content:
        body = part_of(self.root, "body")
        return self._complete(self._copy([body])) if self.included and body is not None else Content()

    def _copy(self, selection: list[Found]) -> Element:
        """Copies the selection, so that the page stays whole for whatever is tried next."""
        holder = self.root.makeelement("div")
        for found in selection:
            if isinstance(found, str):
                etree.SubElement(holder, "p").text = printable(found)
            elif found is self.root or self.root in found.iterancestors():
                holder.append(_lift(found))
        return holder

    def _complete(self, holder: Element) -> Content:
        chosen = list(holder)
        for element in holder.iterdescendants():
            if hides(element):
                element.set(stripping.MARK, "")
        self._repair(holder)
        return self._finish(holder, chosen)

    def _repair(self, root: Element) -> None:
        if any(self.tracer.each("transform")):
            edits.finish_unwrapping(root)
        repair_media(root, [rule.value for rule in self.tracer.each("lazy")])

    def _finish(self, content: Element, chosen: list[Element]) -> Content:
        etree.strip_elements(content, "script", "style", with_tail=False)  # their text must not count as the article's
        stripping.sweep(self.tracer, content, chosen)
        return Content(*finish(content, self.base, self.title))


def _is_marked(element: Element) -> bool:
    return element.get(stripping.MARK) is not None


def _lift(element: Element) -> Element:
    copy = deepcopy(element)
    copy.tail = "\n"
    if copy.tag in _STRAY:
        copy.tag = "div"
        etree.strip_elements(copy, "head", with_tail=False)
        etree.strip_tags(copy, "body")
    if element.xpath("ancestor-or-self::*[@dir][1]/@dir = 'rtl'"):
        copy.set("dir", "rtl")
    return copy
