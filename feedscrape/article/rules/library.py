"""Finds and loads the rule files for a host."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from feedscrape.article.rules.ftr import compile_ftr
from feedscrape.article.rules.headers import header_rules
from feedscrape.article.rules.model import RuleSet, Tier, in_force
from feedscrape.article.rules.parsers import compile_parser, inline_rules
from feedscrape.digests import digest
from feedscrape.items import COMMUNITY, Problem
from feedscrape.markup.addresses import host_of

if TYPE_CHECKING:
    from feedscrape.config.models import Source

OWN = "records/rules"
_GLOBAL = "global"
_SUFFIXES = (".yaml", ".yml", ".txt")
_HOST = re.compile(r"(?=.{1,240}$)[\w-]+(?:\.[\w-]+)*")  # nothing that could lead out of a folder


@dataclass(frozen=True)
class RuleLibrary:
    """The user's rule folder and the community's, for one run. `draft` takes the place of any host's file."""

    own: Path | None
    community: Path | None
    draft: Path | None = None
    _found: dict[tuple[str, Tier | None, bool], list[RuleSet]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def __reduce__(self) -> tuple[Any, ...]:
        return RuleLibrary, (self.own, self.community, self.draft)  # without what it remembers

    @cached_property
    def has_folder(self) -> bool:
        return any(folder and folder.is_dir() for folder in (self.own, self.community))

    def for_host(self, host: str, *, community: bool = True) -> list[RuleSet]:
        """The first hit. A host's `.yaml` and `.txt` count as one."""
        if self.draft:
            return _load(self.draft, self.draft.name, "own", names_host=True)
        return self._first(host, "community" if community else None, names_host=True)

    def for_platform(self, pseudo_host: str, *, community: bool = True) -> list[RuleSet]:
        return self._first(pseudo_host, "generic" if community else None)

    def for_all(self, *, community: bool = True) -> list[RuleSet]:
        own, borrowed = self._global
        return own + borrowed if community else own

    def headers(self, url: str, source: "Source") -> dict[str, str]:
        community = source.fulltext.community_rules
        sets = [inline_rules(source.fulltext, source.origins), *self.for_host(host_of(url), community=community)]
        verdicts = header_rules(in_force(sets + self.for_all(community=community)), url, source)
        return {rule.name: rule.value for rule, objection in verdicts.items() if not objection}

    def fingerprints(self, links: Iterable[str]) -> Iterator[str]:
        """These change when the user's own files for the links' hosts do."""
        listing = self._listing
        for host in sorted(set(map(host_of, links))) if listing else ():
            nearest = next((name for name, _ in _names(host) if name in listing), "")
            if fingerprint := "".join(listing.get(name, "") for name in (nearest, _GLOBAL)):
                yield fingerprint

    def own_fingerprint(self) -> str:
        return digest(*self._listing.values()) if self._listing else ""

    def problems(self) -> list[Problem]:
        """What is wrong in any of the user's own files."""
        found = []
        for path in self._own_files():
            found += [problem for rules in _load(path, f"{OWN}/{path.name}", "own") for problem in rules.problems]
            if not _HOST.fullmatch(name := path.stem.removeprefix(".")) or name != name.lower():
                text = f"{OWN}/{path.name} applies to no host"
                found.append(Problem(f"rule-name:{path.name}", text, "Name it like example.org.txt, in lower case."))
        return found

    def _first(self, host: str, tier: Tier | None, *, names_host: bool = False) -> list[RuleSet]:
        if (key := (host, tier, names_host)) not in self._found:
            self._found[key] = self._search(*key)
        return self._found[key]

    def _search(self, host: str, tier: Tier | None, names_host: bool) -> list[RuleSet]:
        for name, shared in _names(host) if self.has_folder else ():
            sets = self._own_sets(name, names_host)
            if not sets and shared and tier:
                sets = self._community_sets(name, tier, names_host)
            if sets:
                return sets
        return []

    def _own_sets(self, name: str, names_host: bool = False) -> list[RuleSet]:
        if not self.own:
            return []
        files = (name + suffix for suffix in _SUFFIXES if _is_there(self.own, name + suffix))
        return [rules for file in files for rules in _load(self.own / file, f"{OWN}/{file}", "own", names_host)]

    def _community_sets(self, name: str, tier: Tier, names_host: bool = False) -> list[RuleSet]:
        file = f"{name}.txt"
        if not (self.community and _is_there(self.community, file)):
            return []
        # A link in someone else's repository could lead to any file of this machine.
        if (self.community / file).is_symlink():
            return []
        return _load(self.community / file, f"{COMMUNITY}/{file}", tier, names_host)

    def _own_files(self) -> list[Path]:
        paths = sorted(self.own.iterdir()) if self.own and self.own.is_dir() else []
        return [path for path in paths if path.suffix in _SUFFIXES and path.is_file()]

    @cached_property
    def _global(self) -> tuple[list[RuleSet], list[RuleSet]]:
        return self._own_sets(_GLOBAL), self._community_sets(_GLOBAL, "generic")

    @cached_property
    def _listing(self) -> dict[str, str]:
        """A digest of the user's files, by their name without its suffix."""
        digests: dict[str, str] = {}
        for path in self._own_files():
            content = path.read_bytes() if os.access(path, os.R_OK) else b""
            digests[path.stem] = digest(digests.get(path.stem, ""), path.name, content)
        return digests


def _names(host: str) -> Iterator[tuple[str, bool]]:
    """File names for a host, nearest first, each with whether the community's file of that name applies too."""
    if not _HOST.fullmatch(host):
        return
    for name in dict.fromkeys((host, host.removeprefix("www."))):
        yield name, False
        yield f".{name}", False
        yield name, True
    labels = host.split(".")
    for start in range(1, len(labels)):
        yield f".{'.'.join(labels[start:])}", True


def _is_there(folder: Path, file: str) -> bool:
    """Every host asks for a few dozen files that nearly never exist, and this is ten times quicker than pathlib."""
    return os.access(f"{folder}/{file}", os.F_OK)


def _load(path: Path, shown_as: str, tier: Tier, names_host: bool = False) -> list[RuleSet]:
    try:
        status = path.stat()
    except OSError:
        return []
    return [_read(path, shown_as, tier, names_host, (status.st_mtime_ns, status.st_size))]


@lru_cache(maxsize=512)
def _read(path: Path, shown_as: str, tier: Tier, names_host: bool, version: tuple[int, int]) -> RuleSet:
    rules = _read_yaml(path, shown_as) if path.suffix in (".yaml", ".yml") else _read_text(path, shown_as, tier)
    rules.names_host = names_host
    return rules


def _read_yaml(path: Path, shown_as: str) -> RuleSet:
    from feedscrape.config.errors import ConfigError
    from feedscrape.config.loader import load_parser

    try:
        parser, origins = load_parser(path, shown_as)
    except ConfigError as error:
        return _unusable(shown_as, "own", str(error))
    project = path.parents[2] if shown_as.startswith(OWN) else Path.cwd()
    rules = compile_parser(parser, origins, project)
    rules.file = shown_as
    return rules


def _read_text(path: Path, shown_as: str, tier: Tier) -> RuleSet:
    try:
        data = path.read_bytes()
        return compile_ftr(data.decode(json.detect_encoding(data)), shown_as, tier)
    except OSError as error:
        return _unusable(shown_as, tier, f"{shown_as}:1: cannot be read: {error.strerror}")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        return _unusable(shown_as, tier, f"{shown_as}:{line}: this is not UTF-8; save the file as UTF-8")


def _unusable(file: str, tier: Tier, why: str) -> RuleSet:
    problem = Problem(f"rule-error:{file}", why, "The file is ignored.", "degraded" if tier == "own" else "notice")
    return RuleSet(file, tier, "rule", problems=[problem])
