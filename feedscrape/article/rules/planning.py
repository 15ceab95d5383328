"""Which rule sets apply to a page."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from feedscrape.article.rules.headers import header_rules
from feedscrape.article.rules.library import RuleLibrary
from feedscrape.article.rules.model import Rule, RuleSet
from feedscrape.article.rules.parsers import manual_rules, source_rules
from feedscrape.config.origins import Origins
from feedscrape.markup.addresses import host_of

if TYPE_CHECKING:
    from feedscrape.config.models import Fulltext, Source


@dataclass(frozen=True)
class Plan:
    """The rules for one page."""

    sets: list[RuleSet] = field(default_factory=list)  # the source's, then the host's
    underneath: list[RuleSet] = field(default_factory=list)  # for every host
    for_platform: Callable[[str], list[RuleSet]] | None = None
    manual: RuleSet | None = None  # in manual mode, its default filters
    headers: Callable[[list[RuleSet]], Mapping[Rule, str]] | None = None
    date_format: str | None = None


@dataclass
class Planner:
    """For one source's articles, whose selectors it compiles once."""

    source: "Source"
    library: RuleLibrary

    def plan(self, url: str) -> Plan:
        shared, community = self._shared, self.source.fulltext.community_rules
        sets = shared.sets + self.library.for_host(host_of(url), community=community)
        return replace(shared, sets=sets, headers=partial(header_rules, url=url, source=self.source))

    @cached_property
    def _shared(self) -> Plan:
        source, library, community = self.source, self.library, self.source.fulltext.community_rules
        return replace(
            own_plan(source.fulltext, source.origins, source.folder.parent),
            underneath=library.for_all(community=community),
            for_platform=partial(library.for_platform, community=community) if library.has_folder else None,
            date_format=source.date_format,
        )


def own_plan(options: "Fulltext", origins: Origins, project: Path) -> Plan:
    """What a `fulltext` section says by itself."""
    manual = manual_rules(options, origins) if options.mode == "manual" else None
    return Plan(source_rules(options, origins, project), manual=manual)
