"""Splitting sources between machines."""

import json
import re
from dataclasses import dataclass
from typing import Self

from feedscrape.config.loader import Broken, Configs
from feedscrape.config.models import Source
from feedscrape.digests import digest
from feedscrape.markup.addresses import host_of, suffix_length
from feedscrape.project import Fatal
from feedscrape.store.store import Store


@dataclass(frozen=True, slots=True)
class Shard:
    number: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"(\d+)/(\d+)", text.strip())
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise Fatal(f"shard={text} must be I/N with I from 1 to N, such as shard=1/4")
        return cls(int(match[1]), int(match[2]))

    @property
    def suffix(self) -> str:
        return f"-{self.number}-of-{self.count}" if self.count > 1 else ""

    def select(self, configs: Configs, store: Store) -> dict[str, Source | Broken]:
        """Sources that share a site stay together, so that it is not crowded; so do a merge and its members."""
        if self.count == 1:
            return dict(configs)
        leaders: dict[str, str] = {}

        def leader(key: str) -> str:
            while (parent := leaders.setdefault(key, key)) != key:
                leaders[key] = key = leaders[parent]
            return key

        for name, others in _ties(configs, store).items():
            for other in others:
                # The least key leads, so a group is named after a site, whatever its sources are called.
                first, second = sorted((leader(f"source {name}"), leader(other)))
                leaders[second] = first
        return {
            name: config
            for name, config in configs.items()
            if int(digest(leader(f"source {name}")), 16) % self.count == self.number - 1
        }


def _ties(configs: Configs, store: Store) -> dict[str, list[str]]:
    """Each source's sites and members. A broken config keeps those that it had, so that no source leaves its store."""
    before = json.loads(store.note("ties") or "{}")
    ties = {name: before.get(name, []) for name in configs}
    for name, config in configs.items():
        if isinstance(config, Source):
            sites = [f"site {_site(url)}" for url in config.url if host_of(url)]
            ties[name] = [*sites, *(f"source {member}" for member in config.merge)]
    if ties != before:
        with store.transaction():
            store.save_note("ties", json.dumps(ties))
    return ties


def _site(url: str) -> str:
    labels = host_of(url).split(".")
    if labels[-1].isdigit():
        return ".".join(labels)
    return ".".join(labels[-suffix_length(labels) - 1 :])
