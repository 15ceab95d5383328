"""The files in `records/` to sources. A mistake stops only the sources that it touches."""

import os
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from feedscrape.config.checks import check_defaults, check_merge, check_source
from feedscrape.config.documents import Node, flatten, merge, read_document
from feedscrape.config.errors import ConfigError, explain
from feedscrape.config.models import Parser, Source
from feedscrape.config.origins import Origins
from feedscrape.config.secrets import Secrets, expand, redact
from feedscrape.config.values import source_address, suggest

M = TypeVar("M", bound=BaseModel)

DEFAULTS = "_defaults"
_SUFFIX = re.compile(r"\.ya?ml$", re.IGNORECASE)
RESERVED = re.compile(r"index(-\d+-of-\d+)?", re.IGNORECASE)
READ_ENVIRONMENT = ("url", "http", "notify")


@dataclass(slots=True)
class Broken:
    """A source whose config cannot be used, with what can still be told about it."""

    name: str
    error: str
    draft: bool = False
    private: bool = False
    failures: list[str] = field(default_factory=list)  # `notify.failures`, so that the breakage is still told
    secrets: Secrets = field(default_factory=dict)


Configs = Mapping[str, Source | Broken]  # by name


class Catalog:
    """The YAML files of one folder."""

    def __init__(self, folder: Path, environment: Mapping[str, str] = os.environ) -> None:
        self.folder = folder
        self._environment = environment
        self._bases: dict[str, Node] = {}
        self._files: dict[str, list[str]] = {}
        for file in sorted(os.listdir(folder)) if folder.is_dir() else ():  # noqa: PTH208
            if _SUFFIX.search(file) and not file.startswith("."):
                self._files.setdefault(source_name(file), []).append(file)

    @cached_property
    def names(self) -> list[str]:
        return [name for name in self._files if not name.startswith("_")]

    @property
    def all_names(self) -> list[str]:
        """With the files that are no sources."""
        return list(self._files)

    def paths(self, name: str) -> list[Path]:
        """More than one if both `.yaml` and `.yml` exist, which is a mistake."""
        return [self.folder / file for file in self._files[name]]

    def load_all(self, names: Iterable[str] | None = None) -> dict[str, Source | Broken]:
        """The named sources (default: all), and the members of those that merge."""
        loaded: dict[str, Source | Broken] = {}
        waiting = list(self.names if names is None else names)
        for name in waiting:
            if name not in loaded:
                source = loaded[name] = self.load(name)
                if isinstance(source, Source):
                    waiting.extend(member for member in source.merge if member in self._files)
        merges = {name: source for name, source in loaded.items() if isinstance(source, Source) and source.merge}
        for name, source in merges.items():
            try:
                check_merge(source, self.names, merges)
            except ConfigError as error:
                private, failures = source.output.private, source.notify.failures
                loaded[name] = Broken(name, str(error), source.draft, private, failures, source.secrets)
        return loaded

    def load(self, name: str, file: Path | None = None, *, url: str = "") -> Source | Broken:
        """One source by its name, or from a file elsewhere, with this folder's defaults.

        `url` is used if the files give none. With it, an empty name gives the defaults alone.
        """
        layers = [Node({"url": Node(url, "config", 1)}, "config", 1)] if url else []
        secrets: Secrets = {}
        try:
            if DEFAULTS in self._files:
                layers.append(self._base(DEFAULTS))
            if name or file:
                layers.append(_switched(read_document(file, file.name) if file else self._read(name)))
                layers[-1:] = self._with_bases(layers[-1], (name,))
            if RESERVED.fullmatch(name):
                raise layers[-1].error(f"the name `{name}` belongs to the status page; rename the file")
            return self._build(name, _stack(layers), file.parent if file else self.folder, secrets)
        except ConfigError as error:
            return self._broken(name, redact(str(error), secrets), layers)

    def _read(self, name: str) -> Node:
        file, *others = self._files[name]
        shown = f"{self.folder.name}/{file}"
        if others:
            raise ConfigError(f"{shown}:1: {others[0]} has the same name; remove or rename one of them")
        return read_document(self.folder / file, shown)

    def _base(self, name: str) -> Node:
        if name not in self._bases:
            node = self._read(name)
            if name == DEFAULTS:
                check_defaults(node)
            self._bases[name] = _switched(node, implied=name != DEFAULTS)
        return self._bases[name]

    def _with_bases(self, node: Node, chain: tuple[str, ...]) -> list[Node]:
        layers = []
        for reference in extends.members() if (extends := node.get("extends")) else ():
            name = source_name(str(reference.value))
            if name not in self._files:
                hint = suggest(name, list(self._files))
                raise reference.error(f"`extends` names {name}, but there is no {self.folder.name}/{name}.yaml{hint}")
            if name in chain:
                raise reference.error(f"`extends` goes in a circle: {' -> '.join((*chain, name))}")
            if name != DEFAULTS:
                layers += self._with_bases(self._base(name), (*chain, name))
        return [*layers, node]

    def _build(self, name: str, node: Node, folder: Path, secrets: Secrets) -> Source:
        for key in READ_ENVIRONMENT:
            if section := node.get(key):
                node = node.updated(**{key: expand(section, self._environment, secrets)})
        origins = Origins()
        data = flatten(node, origins)
        if url := node.get("url"):
            data["url"] = [_address(member, folder) for member in url.members()]
        if "fulltext" in data and isinstance(data["fulltext"], dict):
            data["fulltext"].setdefault("enabled", False)
        own = {"name": name, "folder": folder, "origins": origins, "secrets": secrets}
        for key in own.keys() & data.keys():
            hint = "; a source is named by its file, and `title` names its feed" if key == "name" else ""
            raise ConfigError(f"{origins.where(key)}: unknown key `{key}`{hint}")
        source = _validate(Source, data | own, origins)
        check_source(source)
        return source

    def _broken(self, name: str, error: str, layers: list[Node]) -> Broken:
        broken = Broken(name, error)
        if layers:
            node = _stack(layers)
            broken.draft, broken.private = _is_true(node.get("draft")), _is_true(node.get("output", "private"))
            for target in failures.members() if (failures := node.get("notify", "failures")) else ():
                try:
                    broken.failures.append(str(expand(target, self._environment, broken.secrets).value))
                except ConfigError:
                    continue  # this may be the very mistake being reported
        return broken


def source_name(file: str) -> str:
    # macOS spells accents in file names apart from their letters; editors do not.
    return unicodedata.normalize("NFC", _SUFFIX.sub("", file))


def load_parser(path: Path, shown_as: str) -> tuple[Parser, Origins]:
    """Read a `records/rules/HOST.yaml` file."""
    node = read_document(path, shown_as)
    if isinstance(node.value, dict) and list(node.value) == ["fulltext"]:  # pasted whole from a source
        node = node.value["fulltext"]
    origins = Origins()
    return _validate(Parser, flatten(node, origins), origins), origins


def _validate(model: type[M], data: Any, origins: Origins) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise explain(error, model, data, origins) from None


def _stack(layers: list[Node]) -> Node:
    node = layers[0]
    for layer in layers[1:]:
        node = merge(node, layer)
    return node


def _switched(node: Node, *, implied: bool = True) -> Node:
    """Spell `fulltext` as a map with `enabled`, so that `true` in one file merges with options in another."""
    fulltext = node.get("fulltext")
    if fulltext and isinstance(fulltext.value, str):
        return node.updated(fulltext=replace(fulltext, value={"enabled": fulltext}))
    if fulltext and isinstance(fulltext.value, dict) and implied and not fulltext.get("enabled"):
        return node.updated(fulltext=fulltext.updated(enabled=replace(fulltext, value="true")))
    return node


def _address(node: Node, folder: Path) -> str:
    try:
        return source_address(node.value, folder)
    except ValueError as error:
        raise node.error(f"`url`: {error}") from None


def _is_true(node: Node | None) -> bool:
    return node is not None and str(node.value).lower() in ("true", "yes", "on", "y", "1")
