"""Runs rules' selectors, and records what each did."""

import re
from collections.abc import Iterator
from functools import cached_property
from html import unescape

from feedscrape.article.rules.model import Action, Rule, RuleSet
from feedscrape.items import Problem, Step, Trace
from feedscrape.markup.parsing import Element
from feedscrape.markup.selectors import Found

STALE = "stale-rule:"
_NOT_NEEDED = "not needed"
_REFERENCE = re.compile(r"&(?:#\w{1,12}|lowbar|UnderBar|fjlig);?")
_IN_NAMES = re.compile(r"[\w-]", re.ASCII)


class Tracer:
    """The rule sets in force for one page, most trusted first."""

    def __init__(self, sets: list[RuleSet]) -> None:
        self.sets: list[RuleSet] = []
        self.trace = Trace()
        self.source: str | None = None  # of the page, as it was parsed
        self._steps: dict[Rule, Step] = {}
        self._own: set[Rule] = set()
        for rules in sets:
            self.add(rules)

    def add(self, rules: RuleSet) -> None:
        self.sets.append(rules)
        self.trace.problems += rules.problems
        if rules.tier == "own":
            self._own.update(rules.rules)
        for rule in rules.rules:
            step = self._steps[rule] = Step(rule.origin, rule.text, note=rule.note or _NOT_NEEDED)
            self.trace.steps.append(step)
            if rule.action in ("setting", "lazy"):
                self.note(rule, "in force")

    @property
    def is_specific(self) -> bool:
        """Whether any set is more than a guess for many sites."""
        return any(rules.tier != "generic" for rules in self.sets)

    def each(self, *actions: Action) -> Iterator[Rule]:
        return (rule for rules in self.sets for rule in rules.of(*actions))

    def has_matched(self, action: Action) -> bool:
        return any(self._steps[rule].hits for rule in self.each(action))

    def is_own(self, rule: Rule) -> bool:
        return rule in self._own

    def count(self, rule: Rule, hits: int) -> None:
        step = self._steps[rule]
        step.hits, step.note = hits, ""

    def note(self, rule: Rule, note: str) -> None:
        self._steps[rule].note = note

    def fail(self, rule: Rule, error: ValueError) -> None:
        self.note(rule, f"failed: {error}")
        problem = Problem(f"rule-error:{rule.origin}", f"{rule.origin}: {error}", "The rule is ignored.")
        if self.is_own(rule) and problem not in self.trace.problems:
            self.trace.problems.append(problem)

    def find(self, rule: Rule, root: Element, *, refined: bool = False) -> list[Found]:
        """What a rule's selectors match; nothing unless all of them do."""
        if self.source is not None and rule.needs not in self.source and self._is_plainly_spelled:
            self.count(rule, 0)
            return []
        try:
            if rule.guard and not rule.guard.nodes(root):
                self.note(rule, "its `if_page_contains` does not match")
                return []
            groups = [selector.values(root) if refined else selector.nodes(root) for selector in rule.selectors]
        except ValueError as error:
            self.fail(rule, error)
            return []
        found = [node for group in groups for node in group] if all(groups) else []
        self.count(rule, len(found))
        if any(groups) and not found:
            self.note(rule, f"`{rule.selectors[groups.index([])].expression}` matches nothing")
        return found

    @cached_property
    def _is_plainly_spelled(self) -> bool:
        """Whether the source writes no part of a name as a character reference, as in `my&#95;story`."""
        references = set(_REFERENCE.findall(self.source or ""))
        return not any(_IN_NAMES.match(unescape(reference)) for reference in references)

    def stale(self, rule: Rule, what: str, *, harmless: bool = False) -> None:
        text = f"{rule.origin}: the rule `{rule.text}` is stale: {what}"
        advice = "Mend the rule; `feedscrape extract ADDRESS --site NAME` shows what matches."
        if not self.is_own(rule):
            file = rule.origin.rpartition(":")[0].rpartition("/")[2]
            advice = f"Replace it by writing records/rules/{file}, or set `fulltext.community_rules: false`."
        self.trace.problems.append(Problem(STALE + rule.origin, text, advice, "notice" if harmless else "degraded"))
