"""Which of the headers that rules ask for are sent."""

import re
from typing import TYPE_CHECKING

from feedscrape.article.rules.model import Rule, RuleSet
from feedscrape.markup.addresses import host_of, within_site

if TYPE_CHECKING:
    from feedscrape.config.models import Source

_CRAWLER = re.compile(
    r"google|bingbot|msnbot|slurp|baiduspider|yandex|duckduckbot|applebot|facebookexternalhit|twitterbot", re.I
)


def header_rules(sets: list[RuleSet], url: str, source: "Source") -> dict[Rule, str]:
    """Each header rule, with the reason why it is not sent to `url`; empty for one that is."""
    verdicts: dict[Rule, str] = {}
    sent: set[str] = set()
    for rules in sets:
        for rule in reversed(rules.of("header")):  # within a file, the last line wins
            verdicts[rule] = (
                "another rule sets this header" if rule.name in sent else _objection(rule, rules, url, source)
            )
            if not verdicts[rule]:
                sent.add(rule.name)
    return verdicts


def _objection(rule: Rule, rules: RuleSet, url: str, source: "Source") -> str:
    poses = rule.name == "User-Agent" and rules.tier != "own" and _CRAWLER.search(rule.value)
    if poses and not source.fulltext.crawler_agents:
        return "it poses as a crawler; `fulltext.crawler_agents: true` allows that"
    # A source may link anywhere, so only a file that names the host may send it a cookie.
    at_home = any(within_site(host_of(url), host_of(address)) for address in source.url)
    if rule.name == "Cookie" and not (rules.names_host or at_home):
        return f"cookies go only to the source's own site; put this line in records/rules/{host_of(url)}.txt"
    return ""
