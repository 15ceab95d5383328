"""What ftr-site-config files, `fields` and element filters all compile to."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from feedscrape.items import Problem
from feedscrape.markup.parsing import Element
from feedscrape.markup.selectors import Selector

Field = Literal["title", "author", "published", "summary", "image"]
Link = Literal["single_page", "next_page"]
Action = (
    Field
    | Link
    | Literal[
        "content",
        "logged_out",  # a match means that the page is not the article
        "strip",  # removes elements, attributes or text
        "exclude",  # the same, and metadata is then read from what remains where it can be
        "include",
        "strip_named",  # removes elements whose id or class contains `value`
        "strip_image",  # removes images whose address contains `value`
        "transform",  # calls `edit` on each match
        "replace",  # replaces `name` by `value` in the page's source
        "header",
        "lazy",  # `value` is an attribute that holds an image's real address
        "setting",  # has been read into the `RuleSet`
        "unapplied",  # `note` says why
    ]
)
# How far rules are trusted: the user's own are obeyed; the community's for a host are checked against automatic
# extraction; those written for a whole platform, or for every site, are guesses.
Tier = Literal["own", "community", "generic"]


@dataclass(frozen=True, slots=True, eq=False)
class Rule:
    action: Action
    origin: str  # FILE:LINE
    text: str  # as a person would recognise it
    selectors: tuple[Selector, ...] = ()  # all must match
    name: str = ""
    value: str = ""
    every: bool = False  # the value joins all matches, rather than being the first
    guard: Selector | None = None  # the rule applies only where this matches
    needs: str = ""  # text without which a page's source cannot match; looking for it is quicker than selecting
    edit: Callable[[Element], object] | None = None
    note: str = ""


@dataclass(slots=True, eq=False)
class RuleSet:
    """The rules of one file, or of one section of a source."""

    file: str  # relative, since it is published
    tier: Tier
    method: Literal["fields", "rule"]
    rules: list[Rule] = field(default_factory=list)
    autodetect: bool | None = None  # False: a field whose rules all miss stays empty, and no later set applies
    json_ld: bool | None = None
    names_host: bool = False  # the file was chosen by the host of the page
    problems: list[Problem] = field(default_factory=list)

    def of(self, *actions: Action) -> list[Rule]:
        return [rule for rule in self.rules if rule.action in actions]


def in_force(sets: list[RuleSet]) -> list[RuleSet]:
    """The sets down to the first that says `autodetect_on_failure: no`."""
    last = next((index for index, rules in enumerate(sets) if rules.autodetect is False), len(sets))
    return sets[: last + 1]
